//! Which attributes count where, and the rules for those of the class (JVMS 4.7).

use super::check::{Check, is_array};
use super::names::Role;
use super::{flags, inner_classes};
use crate::attribute::{
    Attribute, AttributeKind as Kind, AttributeValue, BootstrapMethod, InnerClass, List,
};
use crate::error::ensure;
use crate::pool::Tag;
use crate::reader::Reader;
use crate::{PoolIndex, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Class,
    Field,
    StaticField,
    Method,
    Code,
    RecordComponent,
}

/// The kinds of attribute that a table has had so far.
#[derive(Default)]
pub(super) struct Seen(u32);

impl Seen {
    fn has(&self, kind: Kind) -> bool {
        self.0 & 1 << kind as u32 != 0
    }
}

/// The first release whose classes are held to an attribute's rules in this place. Anywhere
/// else, and before then, it is skipped like an unknown one.
#[inline]
fn counts_since(kind: Kind, place: Place) -> Option<u16> {
    use Place::*;
    Some(match (kind, place) {
        (Kind::Code | Kind::Exceptions | Kind::MethodParameters, Method) => 1,
        (Kind::LineNumberTable | Kind::LocalVariableTable, Code) => 1,
        (Kind::LocalVariableTypeTable, Code) => 5,
        (Kind::StackMapTable, Code) => 6,
        (_, Code) => return None,
        (Kind::ConstantValue, StaticField) => 1,
        (Kind::Synthetic | Kind::Deprecated, Class | Field | StaticField | Method) => 1,
        (Kind::SourceFile | Kind::SourceDebugExtension | Kind::InnerClasses, Class) => 1,
        (
            Kind::Signature | Kind::RuntimeVisibleAnnotations | Kind::RuntimeInvisibleAnnotations,
            _,
        ) => 5,
        (Kind::RuntimeVisibleTypeAnnotations | Kind::RuntimeInvisibleTypeAnnotations, _) => 5,
        (
            Kind::RuntimeVisibleParameterAnnotations | Kind::RuntimeInvisibleParameterAnnotations,
            Method,
        ) => 5,
        (Kind::AnnotationDefault, Method) | (Kind::EnclosingMethod, Class) => 5,
        (Kind::BootstrapMethods, Class) => 7,
        (Kind::NestHost | Kind::NestMembers, Class) => 11,
        (Kind::Record, Class) => 16,
        (Kind::PermittedSubclasses, Class) => 17,
        _ => return None,
    })
}

#[inline]
fn may_repeat(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::LineNumberTable
            | Kind::LocalVariableTable
            | Kind::LocalVariableTypeTable
            | Kind::Synthetic
            | Kind::Deprecated
    )
}

impl<'a> Check<'a> {
    /// Applies the rules that hold in every place, and returns the kind that the attribute counts
    /// as. The contents of annotations are not checked: reflection reports those.
    #[inline(always)]
    pub(super) fn common_attribute(
        &mut self,
        attribute: Attribute<'_>,
        place: Place,
        seen: &mut Seen,
    ) -> Result<Kind> {
        let facts = &mut self.scratch.facts[attribute.name_index().index()];
        let kind = *facts.attribute.get_or_insert_with(|| Kind::named(attribute.name()));
        if counts_since(kind, place).is_none_or(|since| self.release < since) {
            return Ok(Kind::Unknown);
        }
        ensure!(
            !seen.has(kind) || may_repeat(kind),
            ClassFormat,
            "there are two {kind:?} attributes"
        );
        seen.0 |= 1 << kind as u32;
        match kind {
            Kind::Synthetic | Kind::Deprecated => _ = attribute.decode()?,
            Kind::Signature | Kind::SourceFile => {
                self.pool.expect(attribute.read_exactly()?, Tag::Utf8)?;
            }
            _ => {}
        }
        Ok(kind)
    }

    pub(super) fn class_list(&self, attribute: Attribute<'_>) -> Result<()> {
        let mut classes: List<'_, PoolIndex> = attribute.read_exactly()?;
        classes.try_for_each(|class| self.pool.expect(class, Tag::Class).map(drop))
    }

    pub(super) fn class_attributes(&mut self, bootstrap_methods_needed: usize) -> Result<()> {
        let mut seen = Seen::default();
        let mut bootstrap_methods = 0;
        for attribute in self.class.attributes() {
            match self.common_attribute(attribute, Place::Class, &mut seen)? {
                Kind::InnerClasses => self.inner_classes(attribute)?,
                Kind::EnclosingMethod => self.enclosing_method(attribute)?,
                Kind::BootstrapMethods => bootstrap_methods = self.bootstrap_methods(attribute)?,
                Kind::NestHost => _ = self.pool.expect(attribute.read_exactly()?, Tag::Class)?,
                Kind::NestMembers | Kind::PermittedSubclasses => self.class_list(attribute)?,
                Kind::Record => self.record(attribute)?,
                _ => {}
            }
        }
        let in_two_nests = seen.has(Kind::NestHost) && seen.has(Kind::NestMembers);
        ensure!(!in_two_nests, ClassFormat, "it has both NestHost and NestMembers");
        let sealed_and_final = seen.has(Kind::PermittedSubclasses) && self.class.flags().is_final();
        ensure!(!sealed_and_final, ClassFormat, "a final class has PermittedSubclasses");
        ensure!(
            bootstrap_methods >= bootstrap_methods_needed,
            ClassFormat,
            "its constants need {bootstrap_methods_needed} bootstrap methods, and it has {bootstrap_methods}"
        );
        Ok(())
    }

    fn inner_classes(&mut self, attribute: Attribute<'a>) -> Result<()> {
        let pool = self.pool;
        let rows: List<'_, InnerClass> = if self.release >= 5 {
            attribute.read_exactly()?
        } else {
            // In an old class HotSpot goes by the count, wherever the attribute ends.
            let onward = &pool.bytes[attribute.file_offset()..];
            Reader::new(onward).read().ok_or_else(|| attribute.malformed())?
        };
        self.scratch.keys.clear();
        for row in rows.clone() {
            pool.expect(row.class, Tag::Class)?;
            if let Some(outer) = row.outer_class {
                let name = pool.class_name(outer)?;
                ensure!(
                    !is_array(name),
                    ClassFormat,
                    "InnerClasses has the array {name} as an outer class"
                );
                ensure!(outer != row.class, ClassFormat, "InnerClasses has {name} inside itself");
            }
            self.optional(row.simple_name, Tag::Utf8)?;
            flags::check_class(row.flags, self.release)?;
            self.scratch.keys.push(inner_classes::key(row));
        }
        self.scratch.keys.sort_unstable();
        let distinct = self.release < 5 || self.scratch.keys.is_sorted_by(|a, b| a < b);
        ensure!(
            distinct || !inner_classes::meets_repeated_row(pool, rows),
            ClassFormat,
            "InnerClasses has the same row twice"
        );
        Ok(())
    }

    fn enclosing_method(&self, attribute: Attribute<'_>) -> Result<()> {
        if let AttributeValue::EnclosingMethod(class, method) = attribute.decode()? {
            self.pool.expect(class, Tag::Class)?;
            self.optional(method, Tag::NameAndType)?;
        }
        Ok(())
    }

    /// Returns how many there are.
    fn bootstrap_methods(&self, attribute: Attribute<'_>) -> Result<usize> {
        use Tag::*;
        let rows: List<'_, BootstrapMethod<'_>> = attribute.read_exactly()?;
        let count = rows.len();
        for row in rows {
            self.pool.expect(row.method, MethodHandle)?;
            for argument in row.arguments {
                let loadable = matches!(
                    self.pool.tag(argument),
                    Some(
                        Integer
                            | Float
                            | Long
                            | Double
                            | Class
                            | String
                            | MethodHandle
                            | MethodType
                            | Dynamic
                    )
                );
                ensure!(
                    loadable,
                    ClassFormat,
                    "the bootstrap argument {argument} is no loadable constant"
                );
            }
        }
        Ok(count)
    }

    fn record(&mut self, attribute: Attribute<'_>) -> Result<()> {
        let AttributeValue::Record(components) = attribute.decode()? else { return Ok(()) };
        for component in components {
            self.text_as(component.name, Role::FieldName)?;
            self.text_as(component.descriptor, Role::FieldDescriptor)?;
            let mut seen = Seen::default();
            for attribute in component.attributes {
                self.common_attribute(attribute, Place::RecordComponent, &mut seen)?;
            }
        }
        Ok(())
    }
}
