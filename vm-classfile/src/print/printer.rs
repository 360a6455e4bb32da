//! Lines, comments and indentation.

use alloc::string::ToString;
use core::fmt::{self, Display};

use super::constant::Constants;
use crate::ClassFile;

pub(super) struct Printer<'a> {
    pub out: &'a mut dyn fmt::Write,
    pub class: &'a ClassFile<'a>,
    pub constants: Constants<'a>,
    pub depth: usize,
}

impl Printer<'_> {
    pub fn line(&mut self, text: impl Display) -> fmt::Result {
        writeln!(self.out, "{:indent$}{text}", "", indent = 2 * self.depth)
    }

    /// A line with a comment in a column of its own.
    pub fn explained(&mut self, text: impl Display, comment: impl Display) -> fmt::Result {
        self.line(format_args!("{:39} // {comment}", text.to_string()))
    }

    pub fn indented(&mut self, print: impl FnOnce(&mut Self) -> fmt::Result) -> fmt::Result {
        self.depth += 1;
        let result = print(self);
        self.depth -= 1;
        result
    }

    /// A heading, and the rows under it.
    pub fn section<T>(
        &mut self,
        heading: impl Display,
        rows: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        self.line(heading)?;
        self.indented(|printer| rows.into_iter().try_for_each(|row| print(printer, row)))
    }
}
