//! `java.lang.String`: a `byte[]` in Latin-1 if that will do, and otherwise in UTF-16.

use super::{ARRAY_ELEMENTS, Global, Handle, Ref};
use crate::vm::{Result, Vm};

impl Vm {
    pub fn new_string(&mut self, text: &str) -> Result<Ref> {
        self.string_of_units(&text.encode_utf16().collect::<Vec<_>>())
    }

    pub fn held_string(&mut self, text: &str) -> Result<Handle> {
        self.new_string(text).map(|string| self.hold(string))
    }

    fn string_of_units(&mut self, units: &[u16]) -> Result<Ref> {
        let latin1: Option<Vec<u8>> = units.iter().map(|&unit| unit.try_into().ok()).collect();
        let is_utf16 = latin1.is_none();
        let bytes = latin1.unwrap_or_else(|| units.iter().flat_map(|u| u.to_ne_bytes()).collect());

        let (array_class, class) = (self.load_class("[B")?, self.load_class("java/lang/String")?);
        let value = self.new_array(array_class, bytes.len() as i32)?;
        self.heap.bytes_mut(value.at(ARRAY_ELEMENTS), bytes.len()).copy_from_slice(&bytes);
        let value = self.hold(value);
        let string = self.new_object(class)?;
        self.set(string, "value", value.get());
        self.set(string, "coder", is_utf16);
        Ok(string)
    }

    fn units(&self, string: Ref) -> Vec<u16> {
        let bytes = self.heap.byte_array(self.get(string, "value"));
        if self.get(string, "coder") {
            bytes.as_chunks().0.iter().copied().map(u16::from_ne_bytes).collect()
        } else {
            bytes.iter().copied().map(u16::from).collect()
        }
    }

    /// What `String.valueOf` gives for a string, as Rust holds text.
    pub fn text(&self, string: Ref) -> String {
        if string.is_null() { "null".into() } else { String::from_utf16_lossy(&self.units(string)) }
    }

    /// The one string that all constants with this text share.
    pub fn intern(&mut self, text: impl Iterator<Item = u16>) -> Result<Global> {
        let units: Vec<u16> = text.collect();
        if let Some(&known) = self.interned.get(&units) {
            return Ok(known);
        }
        let string = match self.weakly_interned.remove(&units) {
            Some(known) => known,
            None => self.string_of_units(&units)?,
        };
        let global = self.new_global(string)?;
        self.interned.insert(units, global);
        Ok(global)
    }

    pub fn interned_string(&mut self, text: impl Iterator<Item = u16>) -> Result<Ref> {
        self.intern(text).map(|global| self.heap.reference(global.0))
    }

    /// `String.intern`, which keeps no string alive.
    pub fn intern_weakly(&mut self, string: Ref) -> Ref {
        let units = self.units(string);
        match self.interned.get(&units) {
            Some(constant) => self.heap.reference(constant.0),
            None => *self.weakly_interned.entry(units).or_insert(string),
        }
    }
}
