//! The disassembler. Its layout is that of `javap -v -p`.

// Lowest first: pieces of text, the printer of lines, and the parts of a class up to the whole.
mod text;
mod flags;
mod signature;
mod constant;
mod declaration;
mod printer;
mod pool;
mod annotation;
mod module;
mod attribute;
mod code;
mod class;

use core::fmt::{self, Display};

use self::constant::Constants;
use self::printer::Printer;
use crate::{ClassFile, Error};

/// A class as text, through [`Display`].
///
/// It shows as much of a broken class as can be read. Text from the class is escaped, so that it
/// can neither drive a terminal nor forge a line.
///
/// ```
/// use vm_classfile::print::Disassembly;
/// # let bytes = vm_classfile::build::ClassBuilder::new("a/B").default_constructor().build()?;
///
/// assert!(Disassembly::new(&bytes).to_string().contains("0: aload_0"));
///
/// let cut_off = Disassembly::new(&bytes[..bytes.len() - 1]);
/// assert!(cut_off.error().is_some() && cut_off.to_string().contains("0: aload_0"));
/// # Ok::<(), vm_classfile::Error>(())
/// ```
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
