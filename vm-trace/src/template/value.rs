//! Reading arguments back from their packed form.

use super::spec::{ArgType, arg_types};

/// What is stored for a null `%s`.
pub(crate) const NULL_TEXT: &[u8] = b"[Null Pointer]";

/// One argument of a record.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// `%c`.
    Char(u8),
    /// `%d` or `%i`, of any size.
    Signed(i64),
    /// `%u`, `%x`, `%X` or `%o`, of any size.
    Unsigned(u64),
    /// `%p`.
    Pointer(u64),
    /// `%f`, `%e` or `%g`.
    Double(f64),
    /// `%s` or `%.*s`.
    Text(&'a [u8]),
}

/// How the machine that wrote a trace stores numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Wire {
    pub big_endian: bool,
    pub pointer_size: usize,
}

impl Wire {
    pub const NATIVE: Self =
        Self { big_endian: cfg!(target_endian = "big"), pointer_size: size_of::<usize>() };

    pub fn decoder(self, bytes: &[u8]) -> Decoder<'_> {
        Decoder { rest: bytes, wire: self }
    }
}

/// A cursor over packed values. A read past the end gives `None` and takes nothing.
#[derive(Clone)]
pub(crate) struct Decoder<'a> {
    pub rest: &'a [u8],
    pub wire: Wire,
}

impl<'a> Decoder<'a> {
    pub fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..count)
    }

    pub fn unsigned(&mut self, size: usize) -> Option<u64> {
        let bytes = self.bytes(size)?.iter();
        let push = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        Some(if self.wire.big_endian { bytes.fold(0, push) } else { bytes.rfold(0, push) })
    }

    pub fn signed(&mut self, size: usize) -> Option<i64> {
        let unused_bits = 64 - 8 * size;
        Some((self.unsigned(size)? << unused_bits) as i64 >> unused_bits)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.unsigned(4).map(|number| number as u32)
    }

    pub fn u64(&mut self) -> Option<u64> {
        self.unsigned(8)
    }

    /// The bytes before the next NUL.
    pub fn text(&mut self) -> Option<&'a [u8]> {
        let length = self.rest.iter().position(|&byte| byte == 0)?;
        Some(&self.bytes(length + 1)?[..length])
    }

    pub fn value(&mut self, arg: ArgType) -> Option<Value<'a>> {
        let pointer_size = self.wire.pointer_size;
        Some(match arg {
            ArgType::Char => Value::Char(self.bytes(1)?[0]),
            ArgType::I16 => Value::Signed(self.signed(2)?),
            ArgType::I32 => Value::Signed(self.signed(4)?),
            ArgType::I64 => Value::Signed(self.signed(8)?),
            ArgType::Isize => Value::Signed(self.signed(pointer_size)?),
            ArgType::U16 => Value::Unsigned(self.unsigned(2)?),
            ArgType::U32 => Value::Unsigned(self.unsigned(4)?),
            ArgType::U64 => Value::Unsigned(self.unsigned(8)?),
            ArgType::Usize => Value::Unsigned(self.unsigned(pointer_size)?),
            ArgType::Pointer => Value::Pointer(self.unsigned(pointer_size)?),
            ArgType::Double => Value::Double(f64::from_bits(self.u64()?)),
            ArgType::LongDouble => return None,
            ArgType::Text => Value::Text(self.text()?),
            ArgType::CountedText => {
                let length = self.unsigned(2)?;
                Value::Text(self.bytes(length as usize)?)
            }
        })
    }

    /// The arguments that a template calls for, as far as they are there.
    pub fn values(mut self, template: &'a str) -> impl Iterator<Item = Value<'a>> {
        arg_types(template).map_while(move |arg| self.value(arg))
    }
}
