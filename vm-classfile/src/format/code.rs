//! The rules for a `Code` attribute and its tables (JVMS 4.7.3, 4.7.12 to 4.7.14).

use super::attributes::{Place, Seen};
use super::check::Check;
use super::names::Role;
use crate::Result;
use crate::attribute::{Attribute, AttributeKind, Code, LineNumber, List, LocalVariable};
use crate::error::ensure;
use crate::pool::Tag;

impl<'a> Check<'a> {
    pub(super) fn code(&mut self, code: &Code<'a>, parameter_slots: usize) -> Result<()> {
        let (length, max_locals) = (code.bytecode().len(), code.max_locals());
        ensure!(
            (1..=Code::MAX_LENGTH).contains(&length),
            ClassFormat,
            "its code has {length} bytes"
        );
        ensure!(
            parameter_slots <= max_locals,
            ClassFormat,
            "its parameters take {parameter_slots} slots, and max_locals is {max_locals}"
        );
        for handler in code.handlers() {
            let (start, end, target) = (handler.start, handler.end, handler.target);
            ensure!(
                start < end && end.index() <= length,
                ClassFormat,
                "a handler covers {start}..{end}"
            );
            ensure!(
                target.index() < length,
                ClassFormat,
                "a handler is at {target}, past the code"
            );
            self.optional(handler.catch_type, Tag::Class)?;
        }

        self.scratch.keys.clear();
        self.scratch.more_keys.clear();
        let mut seen = Seen::default();
        for attribute in code.attributes() {
            match self.common_attribute(attribute, Place::Code, &mut seen)? {
                AttributeKind::LineNumberTable => {
                    let rows: List<'_, LineNumber> = attribute.read_exactly()?;
                    let last = rows.map(|row| row.start).max().unwrap_or_default();
                    ensure!(
                        last.index() < length,
                        ClassFormat,
                        "a line starts at {last}, past the code"
                    );
                }
                AttributeKind::LocalVariableTable => self.variables(attribute, code, false)?,
                AttributeKind::LocalVariableTypeTable => self.variables(attribute, code, true)?,
                _ => {}
            }
        }
        self.variables_match()
    }

    /// Checks each row, and keeps a key for it: in `keys`, or for a generic one in `more_keys`.
    fn variables(&mut self, table: Attribute<'a>, code: &Code<'_>, generic: bool) -> Result<()> {
        let (pool, length) = (self.pool, code.bytecode().len());
        for row in table.read_exactly::<List<'_, LocalVariable>>()? {
            self.text_as(row.name, Role::FieldName)?;
            let (start, end) = (row.start.index(), row.start.index() + usize::from(row.length));
            ensure!(
                start < length && end <= length,
                ClassFormat,
                "the variable {} is live in {start}..{end}, past the code",
                pool.text(row.name)
            );
            let descriptor = pool.utf8(row.descriptor)?;
            let mut last_slot = row.slot.index();
            if !generic {
                self.text_as(row.descriptor, Role::FieldDescriptor)?;
                last_slot += usize::from(matches!(descriptor.as_bytes(), b"J" | b"D"));
            }
            ensure!(
                last_slot < code.max_locals(),
                ClassFormat,
                "the variable {} is in slot {last_slot}, past max_locals",
                pool.text(row.name)
            );
            let key = [row.slot.0, start as u16, row.length, row.name.0];
            let keys = if generic { &mut self.scratch.more_keys } else { &mut self.scratch.keys };
            keys.push(key.into_iter().fold(0, |key, part| key << 16 | u64::from(part)));
        }
        Ok(())
    }

    /// HotSpot ignores the generic rows of a method that has no plain ones.
    fn variables_match(&mut self) -> Result<()> {
        let (plain, generic) = (&mut self.scratch.keys, &mut self.scratch.more_keys);
        if self.release < 5 || plain.is_empty() {
            return Ok(());
        }
        for keys in [&mut *plain, &mut *generic] {
            keys.sort_unstable();
            ensure!(
                keys.is_sorted_by(|a, b| a < b),
                ClassFormat,
                "a local variable is listed twice"
            );
        }
        let matched = generic.iter().all(|key| plain.binary_search(key).is_ok());
        ensure!(
            matched,
            ClassFormat,
            "LocalVariableTypeTable has a variable that LocalVariableTable lacks"
        );
        Ok(())
    }
}
