//! Errors that name the Java error to throw.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use core::fmt;

use crate::flaw::{CodeFlaw, Flaw, FormatFlaw};
use crate::opcode::Opcode;
use crate::violation::{Reason, Violation};
use crate::{CodeOffset, ErrorKind, JavaStr, JavaString};

/// Why a class cannot be read, defined or linked, and where.
///
/// It is one pointer wide, so that success pays nothing for the details. Names in its text come
/// from the class as they are: escape the text before it reaches a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    class: Option<JavaString>,
    method: Option<(JavaString, JavaString)>,
    offset: Option<CodeOffset>,
    opcode: Option<Opcode>,
    mismatch: Option<(String, String)>,
    file_offset: Option<usize>,
    flaw: Option<Flaw>,
    /// Another error, whose message HotSpot gives to this one.
    worded_as: Option<Error>,
    violation: Option<Box<Violation>>,
}

/// A result whose error is an [`Error`] unless stated.
pub type Result<T, E = Error> = core::result::Result<T, E>;

impl Error {
    /// An error that says nothing yet about where it arose.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.to_string(),
            class: None,
            method: None,
            offset: None,
            opcode: None,
            mismatch: None,
            file_offset: None,
            flaw: None,
            worded_as: None,
            violation: None,
        }))
    }

    /// Names the class at fault, unless one is named already.
    #[cold]
    #[must_use]
    pub fn in_class(mut self, name: JavaStr<'_>) -> Self {
        if !name.is_empty() {
            self.0.class.get_or_insert_with(|| name.into());
        }
        self
    }

    /// Names the method at fault, unless one is named already.
    #[cold]
    #[must_use]
    pub fn in_method(mut self, name: JavaStr<'_>, descriptor: JavaStr<'_>) -> Self {
        self.0.method.get_or_insert_with(|| (name.into(), descriptor.into()));
        self
    }

    /// Names the instruction at fault, unless one is named already.
    #[cold]
    #[must_use]
    pub fn at(mut self, offset: CodeOffset, opcode: Option<Opcode>) -> Self {
        if self.0.offset.is_none() {
            (self.0.offset, self.0.opcode) = (Some(offset), opcode);
        }
        self
    }

    #[cold]
    pub(crate) fn at_byte(mut self, file_offset: usize) -> Self {
        self.0.file_offset.get_or_insert(file_offset);
        self
    }

    /// Names the class as it was asked for, whatever its file says.
    #[cold]
    pub(crate) fn asked_as(mut self, name: Option<JavaStr<'_>>) -> Self {
        self.0.class = name.map(JavaString::from).or(self.0.class);
        self
    }

    /// Says which verifier has refused which code.
    #[cfg(feature = "verify")]
    #[cold]
    pub(crate) fn found_by(mut self, way: crate::flaw::Way, code: &[u8]) -> Self {
        if let Some(Flaw::Code(_, scene)) = &mut self.0.flaw {
            *scene = Some(Box::new(crate::flaw::Scene { way, code: code.into() }));
        }
        self
    }

    #[cfg(feature = "verify")]
    #[cold]
    pub(crate) fn worded_as(mut self, other: Option<Self>) -> Self {
        self.0.worded_as = other;
        self
    }

    /// The error whose flaw HotSpot names for this one.
    pub(crate) fn as_worded(&self) -> &Self {
        self.0.worded_as.as_ref().unwrap_or(self)
    }

    pub(crate) fn flaw(&self) -> Option<&Flaw> {
        self.0.flaw.as_ref()
    }

    #[cold]
    pub(crate) fn refusing_class(self, reason: Reason, class: JavaStr<'_>) -> Self {
        self.with_violation(Violation::new(reason, class, None))
    }

    pub(crate) fn with_violation(mut self, violation: Violation) -> Self {
        self.0.violation = Some(Box::new(violation));
        self
    }

    /// The Java error to throw.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The class at fault, if its name could be read. For a linkage error it is the class that
    /// made the reference, and the message names the target.
    pub fn class(&self) -> Option<JavaStr<'_>> {
        self.0.class.as_ref().map(JavaString::as_java_str)
    }

    /// The name and the descriptor of the method at fault.
    pub fn method(&self) -> Option<(JavaStr<'_>, JavaStr<'_>)> {
        let (name, descriptor) = self.0.method.as_ref()?;
        Some((name.as_java_str(), descriptor.as_java_str()))
    }

    /// The offset of the instruction at fault.
    pub fn offset(&self) -> Option<CodeOffset> {
        self.0.offset
    }

    /// The instruction at fault.
    pub fn opcode(&self) -> Option<Opcode> {
        self.0.opcode
    }

    /// The type that the verifier needed. The message has it too.
    pub fn expected(&self) -> Option<&str> {
        Some(&self.0.mismatch.as_ref()?.0)
    }

    /// The type that the verifier found instead. The message has it too.
    pub fn found(&self) -> Option<&str> {
        Some(&self.0.mismatch.as_ref()?.1)
    }

    /// The rule about supertypes, resolution, selection or loader constraints that was broken, if one was.
    pub fn refusal(&self) -> Option<&Violation> {
        self.0.violation.as_deref()
    }

    /// The position in the class file at which reading failed.
    pub fn file_offset(&self) -> Option<usize> {
        self.0.file_offset
    }
}

impl From<FormatFlaw> for Error {
    #[cold]
    #[inline(never)]
    fn from(flaw: FormatFlaw) -> Self {
        let mut error = Self::new(flaw.kind(), &flaw);
        error.0.flaw = Some(Flaw::Format(flaw));
        error
    }
}

impl From<CodeFlaw> for Error {
    #[cold]
    #[inline(never)]
    fn from(flaw: CodeFlaw) -> Self {
        let mut error = Self::new(flaw.kind(), &flaw);
        if let CodeFlaw::Mismatch(it) = &flaw {
            error.0.mismatch = Some((it.expected.to_string(), it.found.to_string()));
        }
        error.0.flaw = Some(Flaw::Code(flaw, None));
        error
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.kind())?;
        if let Some(class) = self.class() {
            write!(out, " in {class}")?;
        }
        if let Some((name, descriptor)) = self.method() {
            let separator = if self.class().is_some() { "." } else { " in " };
            write!(out, "{separator}{name}{descriptor}")?;
        }
        match (self.offset(), self.opcode(), self.file_offset()) {
            (Some(offset), Some(opcode), _) => write!(out, " at {offset} ({opcode})")?,
            (Some(offset), None, _) => write!(out, " at {offset}")?,
            (None, _, Some(byte)) => write!(out, " at byte {byte}")?,
            (None, _, None) => {}
        }
        write!(out, ": {}", self.message())
    }
}

impl core::error::Error for Error {}

/// The two ways in which a stage that calls back into the VM can fail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure<E> {
    /// The class breaks a rule: throw this.
    Java(Error),
    /// A callback failed. This is its error, untouched.
    Vm(E),
}

impl<E> From<Error> for Failure<E> {
    fn from(error: Error) -> Self {
        Self::Java(error)
    }
}

impl<E: From<Error>> Failure<E> {
    /// Folds both cases into the VM's own error type.
    pub fn flatten(self) -> E {
        match self {
            Self::Java(error) => error.into(),
            Self::Vm(error) => error,
        }
    }
}

impl<E: fmt::Display> fmt::Display for Failure<E> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Java(error) => error.fmt(out),
            Self::Vm(error) => error.fmt(out),
        }
    }
}

impl<E: core::error::Error> core::error::Error for Failure<E> {}

/// `error!(Verify, "text {value}")` makes an [`Error`] of that kind.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)+))
    };
}

/// Returns an [`Error`] unless the condition holds: for a flaw, or of a kind with a text.
macro_rules! ensure {
    ($holds:expr, $flaw:expr $(,)?) => {
        if !$holds {
            return Err($crate::Error::from($flaw).into());
        }
    };
    ($holds:expr, $kind:ident, $($message:tt)+) => {
        if !$holds {
            return Err($crate::error::error!($kind, $($message)+).into());
        }
    };
}

pub(crate) use {ensure, error};
