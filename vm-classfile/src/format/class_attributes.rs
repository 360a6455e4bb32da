//! The rules for the attributes of the class itself (JVMS 4.7).

use super::attributes::{contents, cut_off};
use super::check::{Check, is_array};
use super::repeats::surely_differ;
use super::{flags, inner_classes};
use crate::attribute::{
    Attribute, AttributeKind as Kind, Attributes, BootstrapMethod, InnerClass, List,
};
use crate::error::ensure;
use crate::flaw::FormatFlaw::*;
use crate::flaw::{Place, Role, Usage};
use crate::pool::{Tag, tag_set};
use crate::reader::Reader;
use crate::{AccessFlags, Error, PoolIndex, Result};

/// What the table has had so far. HotSpot reads the lists only when it has seen all attributes.
#[derive(Default)]
struct Found<'a> {
    bootstrap_methods: bool,
    nest_host: bool,
    inner_classes: Option<Attribute<'a>>,
    nest_members: Option<Attribute<'a>>,
    record: Option<Attribute<'a>>,
    permitted: Option<Attribute<'a>>,
}

impl<'a> Check<'a> {
    pub(super) fn class_attributes(&mut self, bootstrap_methods_needed: usize) -> Result<()> {
        let (mut found, place) = (Found::default(), Place::Class);
        self.attributes(
            self.class.attributes(),
            place,
            #[inline(always)]
            |check, kind, attribute| {
                match kind {
                    Kind::SourceFile => {
                        check.expect(contents(attribute, place)?, Tag::Utf8, Usage::SourceFile)?
                    }
                    Kind::EnclosingMethod => {
                        let (class, method) = contents(attribute, place)?;
                        check.expect(class, Tag::Class, Usage::EnclosingClass)?;
                        check.optional(method, Tag::NameAndType, Usage::EnclosingMethod)?;
                    }
                    Kind::BootstrapMethods => {
                        found.bootstrap_methods = true;
                        check.bootstrap_methods(attribute, bootstrap_methods_needed)?;
                    }
                    Kind::NestHost => {
                        found.nest_host = true;
                        let host = contents(attribute, place)?;
                        ensure!(found.nest_members.is_none(), TwoNests(false));
                        check.expect(host, Tag::Class, Usage::NestHost)?;
                    }
                    Kind::NestMembers => {
                        ensure!(!found.nest_host, TwoNests(true));
                        found.nest_members = Some(attribute);
                    }
                    Kind::PermittedSubclasses => {
                        ensure!(!check.class.flags().is_final(), SealedAndFinal);
                        found.permitted = Some(attribute);
                    }
                    Kind::InnerClasses => found.inner_classes = Some(attribute),
                    Kind::Record => found.record = Some(attribute),
                    _ => {}
                }
                Ok(())
            },
        )?;
        found.inner_classes.map_or(Ok(()), |it| self.inner_classes(it))?;
        found.nest_members.map_or(Ok(()), |it| self.class_list(it, Usage::NestMember))?;
        found.record.map_or(Ok(()), |it| self.record(it))?;
        found.permitted.map_or(Ok(()), |it| self.class_list(it, Usage::PermittedSubclass))?;
        let suffice = found.bootstrap_methods || bootstrap_methods_needed == 0;
        ensure!(suffice, TooFewBootstrapMethods(bootstrap_methods_needed, None));
        Ok(())
    }

    fn inner_classes(&mut self, attribute: Attribute<'a>) -> Result<()> {
        let (pool, mut onward) = (self.pool, attribute.onward());
        let rows: List<'_, InnerClass> = onward.read().ok_or_else(cut_off)?;
        self.keys.clear();
        for row in rows.clone() {
            self.expect(row.class, Tag::Class, Usage::InnerClass)?;
            self.optional(row.outer_class, Tag::Class, Usage::OuterClass)?;
            let outer = row.outer_class.and_then(|it| pool.class_name(it).ok()).unwrap_or_default();
            ensure!(!is_array(outer), ArrayAsOuterClass(outer.into()));
            self.optional(row.simple_name, Tag::Utf8, Usage::InnerName)?;
            ensure!(row.outer_class != Some(row.class), InsideItself(outer.into()));
            flags::check_class(row.flags, AccessFlags::OF_INNER_CLASS, self.release)?;
            self.keys.push(inner_classes::key(row));
        }
        // In an old class HotSpot allows repeats, and goes by the count wherever the attribute ends.
        if self.release < 5 {
            return Ok(());
        }
        let distinct = surely_differ(self.keys, u64::MAX) || {
            self.keys.sort_unstable();
            self.keys.is_sorted_by(|a, b| a < b)
        };
        ensure!(distinct || !inner_classes::meets_repeated_row(pool, rows), RepeatedInnerClass);
        if attribute.ends_at(onward) { Ok(()) } else { Err(attribute.malformed(None)) }
    }

    fn bootstrap_methods(&self, attribute: Attribute<'_>, needed: usize) -> Result<()> {
        const LOADABLE: u32 = {
            use Tag::*;
            tag_set(&[
                Integer,
                Float,
                Long,
                Double,
                Class,
                String,
                MethodHandle,
                MethodType,
                Dynamic,
            ])
        };
        if attribute.bytes().len() < attribute.declared_length() {
            return Err(cut_off());
        }
        let mut reader = Reader::new(attribute.bytes());
        let count = usize::from(reader.u16().ok_or_else(|| attribute.malformed(None))?);
        ensure!(count >= needed, TooFewBootstrapMethods(needed, Some(count)));
        for _ in 0..count {
            let mut onward = Reader::new(&self.pool.bytes[attribute.end() - reader.rest().len()..]);
            let (method, _): (PoolIndex, u16) = onward.read().ok_or_else(cut_off)?;
            self.expect(method, Tag::MethodHandle, Usage::BootstrapMethod)?;
            for argument in reader
                .read::<BootstrapMethod<'_>>()
                .ok_or_else(|| Error::from(BootstrapOverrun))?
                .arguments
            {
                ensure!(self.pool.slot(argument).is_any(LOADABLE), BootstrapArgument(argument));
            }
        }
        if reader.rest().is_empty() { Ok(()) } else { Err(attribute.malformed(None)) }
    }

    fn record(&mut self, attribute: Attribute<'_>) -> Result<()> {
        let mut position = attribute.file_offset() + 2;
        for _ in 0..attribute.onward().u16().ok_or_else(cut_off)? {
            let (name, descriptor) =
                Reader::new(&self.pool.bytes[position..]).read().ok_or_else(cut_off)?;
            self.name(name, Role::FieldName, Usage::ComponentName)?;
            self.descriptor(descriptor, Role::FieldDescriptor, Usage::ComponentDescriptor, name)?;
            let table = Attributes::at(self.pool, position + 4);
            position = self.attributes(table, Place::RecordComponent, |_, _, _| Ok(()))?;
        }
        if position == attribute.end() { Ok(()) } else { Err(attribute.malformed(None)) }
    }
}
