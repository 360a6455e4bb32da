//! The disassembler. Its layout is that of `javap -v -p`.

mod annotation;
mod attribute;
mod class;
mod code;
mod constant;
mod declaration;
mod flags;
mod module;
mod signature;
mod text;

use alloc::string::ToString;
use core::fmt::{self, Display};

use self::constant::Constants;
use crate::{ClassFile, Error};

/// A class as text, through [`Display`].
///
/// It shows as much of a broken class as can be read. Text from the class is escaped, so that it
/// can neither drive a terminal nor forge a line.
#[derive(Debug)]
pub struct Disassembly<'a> {
    class: ClassFile<'a>,
    error: Option<Error>,
}

impl<'a> Disassembly<'a> {
    /// Reads a class file as far as it can.
    pub fn new(bytes: &'a [u8]) -> Self {
        let (class, error) = ClassFile::parse_partly(bytes);
        Self { class, error }
    }

    /// Why the class does not [parse](ClassFile::parse). The text does not repeat it.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}

impl Display for Disassembly<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let constants = Constants(self.class.pool());
        Printer { out, class: &self.class, constants, depth: 0 }.class()
    }
}

struct Printer<'a> {
    out: &'a mut dyn fmt::Write,
    class: &'a ClassFile<'a>,
    constants: Constants<'a>,
    depth: usize,
}

impl Printer<'_> {
    fn line(&mut self, text: impl Display) -> fmt::Result {
        writeln!(self.out, "{:indent$}{text}", "", indent = 2 * self.depth)
    }

    /// A line with a comment in a column of its own.
    fn explained(&mut self, text: impl Display, comment: impl Display) -> fmt::Result {
        self.line(format_args!("{:39} // {comment}", text.to_string()))
    }

    fn indented(&mut self, print: impl FnOnce(&mut Self) -> fmt::Result) -> fmt::Result {
        self.depth += 1;
        let result = print(self);
        self.depth -= 1;
        result
    }

    /// A heading, and the rows under it.
    fn section<T>(
        &mut self,
        heading: impl Display,
        rows: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        self.line(heading)?;
        self.indented(|printer| rows.into_iter().try_for_each(|row| print(printer, row)))
    }
}
