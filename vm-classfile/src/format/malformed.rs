//! Which fault of a malformed class HotSpot meets first.

use alloc::vec::Vec;

use super::check::{Check, is_array};
use super::checker::FormatChecker;
use crate::flaw::{Flaw, FormatFlaw};
use crate::version::check_version;
use crate::{ClassFile, Error, JavaStr, JavaString, Options};

/// Why a class is malformed, and what HotSpot has loaded by the time it finds out.
///
/// HotSpot loads the superinterfaces in the middle of parsing. If one of them cannot be loaded, or
/// is no interface, it throws for that and never sees a fault further on in the file.
#[derive(Clone, Debug)]
pub struct Malformed {
    error: Error,
    interfaces: Vec<JavaString>,
}

impl Malformed {
    /// The superinterfaces that come before the fault, in the order of loading.
    pub fn interfaces(&self) -> impl ExactSizeIterator<Item = JavaStr<'_>> {
        self.interfaces.iter().map(JavaString::as_java_str)
    }

    pub(crate) fn interface(&self, position: usize) -> Option<JavaStr<'_>> {
        self.interfaces.get(position).map(JavaString::as_java_str)
    }

    pub(crate) fn class(&self) -> JavaStr<'_> {
        self.error.class().unwrap_or_default()
    }

    /// What to throw if all of those are fine.
    pub fn into_error(self) -> Error {
        self.error
    }
}

/// An error that comes before any interface.
impl From<Error> for Malformed {
    fn from(error: Error) -> Self {
        Self { error, interfaces: Vec::new() }
    }
}

impl FormatChecker {
    /// Explains bytes that did not parse, or failed [`check`](Self::check). `None` if they pass.
    ///
    /// A [`Definition`](crate::define::Definition) calls this, to throw the same error as HotSpot
    /// for a class with several faults. It reads the class again.
    #[cold]
    pub fn diagnose(
        &mut self,
        bytes: &[u8],
        name: Option<JavaStr<'_>>,
        options: Options,
    ) -> Option<Malformed> {
        let (class, unparsed) = ClassFile::parse_partly(bytes);
        let mut check = Check::new(&class, &mut self.scratch);
        let start = match (&unparsed, class.check_start()) {
            (None, _) | (_, Some(Ok(()))) => check.start(name, options).map(drop),
            (Some(error), start) => check_version(bytes, options)
                .and_then(|()| if options.trusted { Ok(()) } else { check.each_alone() })
                .and(start.unwrap_or(Ok(())))
                .and(Err(error.clone())),
        };
        let (error, interfaces) = match start {
            Err(error) => (error, Vec::new()),
            Ok(()) => (
                met_first(check.all(name, options).err(), unparsed)?,
                interfaces_before_fault(&class),
            ),
        };
        Some(Malformed { error: error.in_class(class.name()).asked_as(name), interfaces })
    }
}

/// The check goes through the file in HotSpot's order, and stops at any damage. Where the parser
/// has found the same, its error has the position too.
fn met_first(checked: Option<Error>, unparsed: Option<Error>) -> Option<Error> {
    let is_cut_off = |it: &Error| matches!(it.flaw(), Some(Flaw::Format(FormatFlaw::CutOff(_))));
    match (checked, unparsed) {
        (Some(a), Some(b)) if a.flaw() == b.flaw() || is_cut_off(&a) && is_cut_off(&b) => Some(b),
        (checked, unparsed) => checked.or(unparsed),
    }
}

fn interfaces_before_fault(class: &ClassFile<'_>) -> Vec<JavaString> {
    let name = |index| class.pool().class_name(index).ok().filter(|&name| !is_array(name));
    match class.superclass().and_then(name) {
        Some(_) => class.interfaces().map_while(name).map(JavaString::from).collect(),
        None => Vec::new(),
    }
}
