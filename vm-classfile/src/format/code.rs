//! The rules for a `Code` attribute and its tables (JVMS 4.7.3, 4.7.12 to 4.7.14).

use super::attributes::{contents, cut_off};
use super::check::Check;
use super::repeats::surely_differ;
use crate::attribute::{
    Attribute, AttributeKind as Kind, Attributes, Code, LineNumber, List, LocalVariable,
};
use crate::error::ensure;
use crate::flaw::FormatFlaw::*;
use crate::flaw::{Place, Role, Usage};
use crate::pool::Tag;
use crate::{PoolIndex, Result};

/// What the rows of a method's variable tables have had so far.
#[derive(Clone, Copy, Default)]
struct Variables {
    /// One bit for each slot, modulo 64.
    slots: u64,
    /// Most methods have no generic row and use no slot twice, so that their rows cannot clash.
    may_clash: bool,
}

impl<'a> Check<'a> {
    #[inline(always)]
    pub(super) fn code(&mut self, attribute: Attribute<'a>, parameter_slots: usize) -> Result<()> {
        let [_, _, locals_high, locals_low, length @ ..] =
            attribute.onward().array::<8>().ok_or_else(cut_off)?;
        let max_locals = usize::from(u16::from_be_bytes([locals_high, locals_low]));
        let length = u32::from_be_bytes(length) as usize;
        ensure!(parameter_slots <= max_locals, TooFewLocals(parameter_slots, max_locals));
        ensure!((1..=Code::MAX_LENGTH).contains(&length), CodeLength(length));
        let code = Code::read_by_counts(attribute).ok_or_else(cut_off)?;
        for handler in code.handlers() {
            let (start, end, target) = (handler.start, handler.end, handler.target);
            ensure!(start < end && end.index() <= length, HandlerRange(start, end));
            ensure!(target.index() < length, HandlerTarget(target));
            self.optional(handler.catch_type, Tag::Class, Usage::CatchType)?;
        }

        let mut variables = Variables::default();
        let end = self.attributes(
            code.attributes(),
            Place::Code,
            #[inline(always)]
            |check, kind, table| match kind {
                Kind::LineNumberTable => lines(contents(table, Place::Code)?, length),
                Kind::LocalVariableTable => {
                    let rows = contents(table, Place::Code)?;
                    check.variables::<false>(rows, length, max_locals, &mut variables)
                }
                Kind::LocalVariableTypeTable => {
                    let rows = contents(table, Place::Code)?;
                    check.variables::<true>(rows, length, max_locals, &mut variables)
                }
                _ => Ok(()),
            },
        )?;
        if end != attribute.end() {
            return Err(attribute.malformed(Some(Place::Method)));
        }
        if variables.may_clash && self.release >= 5 {
            self.variables_match(code.attributes())
        } else {
            Ok(())
        }
    }

    #[inline(never)]
    fn variables<const GENERIC: bool>(
        &mut self,
        rows: List<'_, LocalVariable>,
        length: usize,
        max_locals: usize,
        before: &mut Variables,
    ) -> Result<()> {
        let (generic, mut seen) = (GENERIC, *before);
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
                last += usize::from(self.facts[row.descriptor.index()].slots) - 1;
            }
            let fits = last < max_locals;
            ensure!(fits, VariableSlot(self.owned(row.name), row.slot.index(), last, generic));
            let bit = 1 << (row.slot.0 % 64);
            seen.may_clash |= generic || seen.slots & bit != 0;
            seen.slots |= bit;
        }
        *before = seen;
        Ok(())
    }

    /// HotSpot ignores the generic rows of a method that has no plain ones.
    #[inline(never)]
    fn variables_match(&mut self, tables: Attributes<'_>) -> Result<()> {
        let (plain, generic) = (&mut *self.keys, &mut *self.more_keys);
        plain.clear();
        generic.clear();
        for table in tables {
            let keys = match self.facts[table.name_index().index()].attribute {
                Some(Kind::LocalVariableTable) => &mut *plain,
                Some(Kind::LocalVariableTypeTable) => &mut *generic,
                _ => continue,
            };
            for row in contents::<List<'_, _>>(table, Place::Code)? {
                keys.push(variable_key(row));
            }
        }
        // Both lists are short if this holds, so the search after it is too.
        let are_distinct = surely_differ(plain, u64::MAX) && surely_differ(generic, u64::MAX);
        if plain.is_empty() || are_distinct && generic.iter().all(|key| plain.contains(key)) {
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

#[inline(always)]
fn lines(rows: List<'_, LineNumber>, length: usize) -> Result<()> {
    let starts = rows.map(|row| row.start);
    let fit = starts.clone().all(|start| start.index() < length);
    ensure!(fit, LineStart(starts.max().unwrap_or_default()));
    Ok(())
}

/// Equal for rows of the same variable. The name is in the low bits.
fn variable_key(row: LocalVariable) -> u64 {
    let parts = [row.slot.0, row.start.0 as u16, row.length, row.name.0];
    parts.into_iter().fold(0, |key, part| key << 16 | u64::from(part))
}
