//! The rows of the attributes that are plain tables.

use super::list::records;
use super::{Attribute, Attributes, List};
use crate::pool::Pool;
use crate::reader::Reader;
use crate::{AccessFlags, CodeOffset, JavaStr, LocalSlot, PoolIndex};

records! {
    /// A row of `InnerClasses`.
    #[derive(Copy, PartialEq, Eq)]
    pub struct InnerClass {
        /// The nested class.
        pub class: PoolIndex,
        /// The class of which it is a member; none for a local or anonymous class.
        pub outer_class: Option<PoolIndex>,
        /// Its name in the source; none for an anonymous class.
        pub simple_name: Option<PoolIndex>,
        /// Its flags in the source.
        pub flags: AccessFlags,
    }

    /// A row of `LineNumberTable`.
    #[derive(Copy, PartialEq, Eq)]
    pub struct LineNumber {
        /// Where the line's code starts.
        pub start: CodeOffset,
        /// The line, from 1.
        pub line: u16,
    }

    /// A row of `LocalVariableTable` or `LocalVariableTypeTable`.
    #[derive(Copy, PartialEq, Eq)]
    pub struct LocalVariable {
        /// Where the variable starts to have a value.
        pub start: CodeOffset,
        /// For how many bytes of code it has one.
        pub length: u16,
        /// Its name.
        pub name: PoolIndex,
        /// Its descriptor or, in `LocalVariableTypeTable`, its generic signature.
        pub descriptor: PoolIndex,
        /// Where the frame holds it.
        pub slot: LocalSlot,
    }

    /// A row of `MethodParameters`.
    #[derive(Copy, PartialEq, Eq)]
    pub struct MethodParameter {
        /// Its name; none for an unnamed parameter.
        pub name: Option<PoolIndex>,
        /// `FINAL`, `SYNTHETIC` and `MANDATED`.
        pub flags: AccessFlags,
    }

    /// A row of `BootstrapMethods`.
    pub struct BootstrapMethod<'a> {
        /// The `MethodHandle` constant to call.
        pub method: PoolIndex,
        /// The constants to pass to it.
        pub arguments: List<'a, PoolIndex>,
    }
}

/// A row of `Record`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecordComponent<'a> {
    /// Its name.
    pub name: PoolIndex,
    /// Its field descriptor.
    pub descriptor: PoolIndex,
    /// Its signature and annotations.
    pub attributes: Attributes<'a>,
}

impl<'a> RecordComponent<'a> {
    /// The generic signature, unchecked, as reflection wants it.
    pub fn signature(&self) -> Option<JavaStr<'a>> {
        self.attributes.signature()
    }
}

/// The rows of `Record`.
#[derive(Clone, Debug)]
pub struct RecordComponents<'a> {
    pool: Pool<'a>,
    next: usize,
    remaining: u16,
}

impl<'a> RecordComponents<'a> {
    /// `None` unless the rows fill the attribute exactly.
    pub(super) fn read(record: Attribute<'a>) -> Option<Self> {
        let remaining = Reader::new(record.bytes).u16()?;
        let components = Self { pool: record.pool, next: record.file_offset() + 2, remaining };
        let mut rest = components.clone();
        (0..remaining).try_for_each(|_| rest.next().map(drop))?;
        (rest.next == record.end()).then_some(components)
    }
}

impl<'a> Iterator for RecordComponents<'a> {
    type Item = RecordComponent<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        self.remaining = self.remaining.checked_sub(1)?;
        let mut reader = Reader::new(self.pool.bytes.get(self.next..)?);
        let (name, descriptor) = (reader.read()?, reader.read()?);
        let attributes = Attributes::at(self.pool, self.next + 4);
        self.next = attributes.clone().checked_end()?;
        Some(RecordComponent { name, descriptor, attributes })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining.into(), Some(self.remaining.into()))
    }
}

impl ExactSizeIterator for RecordComponents<'_> {}
