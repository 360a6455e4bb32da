//! Making strings.

use vm_classfile::JavaStr;
use vm_jni::Chars;

use super::known::Known;
use crate::heap;
use crate::model::{ARRAY_ELEMENTS, Field};
use crate::state::{Handle, Result, Thread};

impl Thread {
    pub fn new_bytes(&mut self, bytes: &[u8]) -> Result<Handle> {
        self.new_bytes_from(bytes)
    }

    /// A `byte[]` with the memory of the values.
    fn new_bytes_from<T: Copy>(&mut self, values: &[T]) -> Result<Handle> {
        static BYTES: Known = Known::new("[B");
        let class = BYTES.get(self)?;
        let array = self.new_array(class, size_of_val(values))?;
        self.object(array).place(ARRAY_ELEMENTS).fill_from(values);
        Ok(array)
    }

    /// The characters must be Latin-1 if they can be.
    pub fn new_string_of_chars(&mut self, chars: Chars<'_>) -> Result<Handle> {
        static STRING: Known = Known::new("java/lang/String");
        static VALUE: Field = Field::new("value");
        static CODER: Field = Field::new("coder");
        let (bytes, coder) = match chars {
            Chars::Latin1(bytes) => (self.new_bytes(bytes)?, 0),
            Chars::Utf16(units) => (self.new_bytes_from(units)?, 1),
        };
        let class = STRING.get(self)?;
        let string = self.new_object(class)?;
        self.set_field(string, &VALUE, bytes);
        self.set_field(string, &CODER, coder);
        Ok(string)
    }

    fn new_string_of_units(&mut self, units: impl Iterator<Item = u16> + Clone) -> Result<Handle> {
        match units.clone().map(u8::try_from).collect::<std::result::Result<Vec<_>, _>>() {
            Ok(bytes) => self.new_string_of_chars(Chars::Latin1(&bytes)),
            Err(_) => self.new_string_of_chars(Chars::Utf16(&units.collect::<Vec<_>>())),
        }
    }

    pub fn new_string(&mut self, text: &str) -> Result<Handle> {
        self.new_string_of_units(text.encode_utf16())
    }

    /// From modified UTF-8.
    pub fn new_java_string(&mut self, text: JavaStr<'_>) -> Result<Handle> {
        match text.as_bytes() {
            bytes if bytes.is_ascii() => self.new_string_of_chars(Chars::Latin1(bytes)),
            _ => self.new_string_of_units(text.utf16()),
        }
    }

    pub fn intern(&self, string: Handle) -> Handle {
        self.hold(heap::intern(self.object(string)))
    }

    pub fn interned_string(&mut self, text: JavaStr<'_>) -> Result<Handle> {
        let string = self.new_java_string(text)?;
        Ok(self.intern(string))
    }

    pub fn optional_string(&mut self, text: Option<JavaStr<'_>>) -> Result<Option<Handle>> {
        text.map(|text| self.interned_string(text)).transpose()
    }
}
