//! The rules for a `Code` attribute and its tables (JVMS 4.7.3, 4.7.12 to 4.7.14).

use super::attributes::{contents, cut_off};
use super::check::Check;
use crate::attribute::{Attribute, AttributeKind as Kind, Code, LineNumber, List, LocalVariable};
use crate::error::ensure;
use crate::flaw::FormatFlaw::*;
use crate::flaw::{Place, Role, Usage};
use crate::pool::Tag;
use crate::{PoolIndex, Result};

impl<'a> Check<'a> {
    #[inline(always)]
    pub(super) fn code(&mut self, attribute: Attribute<'a>, parameter_slots: usize) -> Result<()> {
        let [_, _, locals_high, locals_low, length @ ..] =
            attribute.onward().array::<8>().ok_or_else(cut_off)?;
        let max_locals = usize::from(u16::from_be_bytes([locals_high, locals_low]));
        let length = u32::from_be_bytes(length) as usize;
        ensure!(parameter_slots <= max_locals, TooFewLocals(parameter_slots, max_locals));
        ensure!((1..=Code::MAX_LENGTH).contains(&length), CodeLength(length));
        let code = Code::read_until(attribute, self.pool.bytes.len()).ok_or_else(cut_off)?;
        for handler in code.handlers() {
            let (start, end, target) = (handler.start, handler.end, handler.target);
            ensure!(start < end && end.index() <= length, HandlerRange(start, end));
            ensure!(target.index() < length, HandlerTarget(target));
            self.optional(handler.catch_type, Tag::Class, Usage::CatchType)?;
        }

        self.scratch.keys.clear();
        self.scratch.more_keys.clear();
        let end =
            self.attributes(code.attributes(), Place::Code, |check, kind, table| match kind {
                Kind::LineNumberTable => {
                    let rows: List<'_, LineNumber> = contents(table, Place::Code)?;
                    let last = rows.map(|row| row.start).max().unwrap_or_default();
                    ensure!(last.index() < length, LineStart(last));
                    Ok(())
                }
                Kind::LocalVariableTable => {
                    check.variables::<false>(contents(table, Place::Code)?, length, max_locals)
                }
                Kind::LocalVariableTypeTable => {
                    check.variables::<true>(contents(table, Place::Code)?, length, max_locals)
                }
                _ => Ok(()),
            })?;
        if end != attribute.end() {
            return Err(attribute.malformed(Some(Place::Method)));
        }
        self.variables_match()
    }

    /// Checks each row, and keeps a key for it: in `keys`, or for a generic one in `more_keys`.
    #[inline(never)]
    fn variables<const GENERIC: bool>(
        &mut self,
        rows: List<'_, LocalVariable>,
        length: usize,
        max_locals: usize,
    ) -> Result<()> {
        let (pool, generic) = (self.pool, GENERIC);
        for row in rows {
            let (start, end) = (row.start.index(), row.start.index() + usize::from(row.length));
            ensure!(start < length, VariableStart(self.owned(row.name), start, generic));
            ensure!(end <= length, VariableEnd(self.owned(row.name), start, end, generic));
            self.name(row.name, Role::FieldName, Usage::VariableName { generic })?;
            let (usage, mut last) = (Usage::VariableDescriptor { generic }, row.slot.index());
            if generic {
                self.expect(row.descriptor, Tag::Utf8, usage)?;
            } else {
                self.descriptor(row.descriptor, Role::FieldDescriptor, usage, row.name)?;
                last += usize::from(matches!(pool.initial(row.descriptor), b'J' | b'D'));
            }
            let fits = last < max_locals;
            ensure!(fits, VariableSlot(self.owned(row.name), row.slot.index(), last, generic));
            let key = [row.slot.0, start as u16, row.length, row.name.0];
            let keys = if generic { &mut self.scratch.more_keys } else { &mut self.scratch.keys };
            keys.push(key.into_iter().fold(0, |key, part| key << 16 | u64::from(part)));
        }
        Ok(())
    }

    /// HotSpot ignores the generic rows of a method that has no plain ones.
    fn variables_match(&mut self) -> Result<()> {
        let (plain, generic) = (&mut self.scratch.keys, &mut self.scratch.more_keys);
        // Most methods list each slot once, and in order.
        let is_plain = generic.is_empty() && plain.is_sorted_by(|a, b| a < b);
        if is_plain || self.release < 5 || plain.is_empty() {
            return Ok(());
        }
        let name = |key: u64| self.pool.text(PoolIndex(key as u16)).into();
        for (keys, is_generic) in [(&mut *plain, false), (&mut *generic, true)] {
            keys.sort_unstable();
            if let Some(twins) = keys.windows(2).find(|pair| pair[0] == pair[1]) {
                return Err(RepeatedVariable(name(twins[0]), is_generic).into());
            }
        }
        match generic.iter().find(|key| plain.binary_search(key).is_err()) {
            Some(&alone) => Err(OnlyGenericVariable(name(alone)).into()),
            None => Ok(()),
        }
    }
}
