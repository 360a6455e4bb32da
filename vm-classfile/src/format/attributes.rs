//! Which attributes count where, and the rules that hold in every place (JVMS 4.7).

use super::check::Check;
use crate::attribute::{Attribute, AttributeKind as Kind, Attributes, List};
use crate::error::ensure;
use crate::flaw::FormatFlaw::*;
use crate::flaw::{Place, Usage};
use crate::pool::Tag;
use crate::reader::{Decode, Reader};
use crate::{Error, PoolIndex, Result};

/// The first release whose classes are held to an attribute's rules in this place. Anywhere
/// else, and before then, it is skipped like an unknown one.
const fn counts_since(kind: Kind, place: Place) -> Option<u16> {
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

/// [`counts_since`] by place and kind, with a release that no class has for "never".
static COUNTS_SINCE: [[u16; Kind::ALL.len()]; Place::ALL.len()] = {
    let (mut table, mut cell) = ([[u16::MAX; Kind::ALL.len()]; Place::ALL.len()], 0);
    while cell < Kind::ALL.len() * Place::ALL.len() {
        let (place, kind) = (Place::ALL[cell / Kind::ALL.len()], Kind::ALL[cell % Kind::ALL.len()]);
        if let Some(since) = counts_since(kind, place) {
            table[place as usize][kind as usize] = since;
        }
        cell += 1;
    }
    table
};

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
    /// Applies the rules that hold in every place, and shows `rule` each attribute that counts.
    /// Returns where the table ends. The contents of annotations are left to reflection.
    #[inline(always)]
    pub(super) fn attributes(
        &mut self,
        mut table: Attributes<'a>,
        place: Place,
        mut rule: impl FnMut(&mut Self, Kind, Attribute<'a>) -> Result<()>,
    ) -> Result<usize> {
        let mut seen = 0_u32;
        while table.len() > 0 {
            let attribute = table.next_or_rest().ok_or_else(cut_off)?;
            let name = attribute.name_index();
            let known = self.facts.get(name.index()).and_then(|it| it.attribute);
            let kind = known.map_or_else(|| self.learn_kind(name, place), Ok)?;
            if self.release < COUNTS_SINCE[place as usize][kind as usize] {
                continue;
            }
            let is_new = seen & 1 << kind as u32 == 0;
            ensure!(is_new || may_repeat(kind), RepeatedAttribute(self.owned(name), place));
            seen |= 1 << kind as u32;
            match kind {
                _ if place == Place::Code => rule(self, kind, attribute)?,
                Kind::Synthetic | Kind::Deprecated => contents(attribute, place)?,
                Kind::Signature => {
                    self.expect(contents(attribute, place)?, Tag::Utf8, Usage::Signature(place))?
                }
                _ => rule(self, kind, attribute)?,
            }
        }
        table.file_offset().ok_or_else(cut_off)
    }

    #[inline(never)]
    fn learn_kind(&mut self, name: PoolIndex, place: Place) -> Result<Kind> {
        self.expect(name, Tag::Utf8, Usage::AttributeName(place))?;
        Ok(*self.facts[name.index()].attribute.insert(Kind::named(self.pool.text(name))))
    }

    /// HotSpot goes by the count, and looks at the length afterwards.
    #[inline(always)]
    pub(super) fn class_list(&self, attribute: Attribute<'_>, usage: Usage) -> Result<()> {
        let mut onward = attribute.onward();
        let mut classes: List<'_, PoolIndex> = onward.read().ok_or_else(cut_off)?;
        classes.try_for_each(|class| self.expect(class, Tag::Class, usage))?;
        if attribute.ends_at(onward) { Ok(()) } else { Err(attribute.malformed(None)) }
    }
}

/// Reads contents that must fill their attribute exactly.
#[inline(always)]
pub(super) fn contents<'a, T: Decode<'a>>(attribute: Attribute<'a>, place: Place) -> Result<T> {
    let mut reader = Reader::new(attribute.bytes());
    match reader.read() {
        Some(whole) if reader.rest().is_empty() => Ok(whole),
        _ => Err(attribute.malformed(Some(place))),
    }
}

#[cold]
pub(super) fn cut_off() -> Error {
    CutOff("an attribute").into()
}
