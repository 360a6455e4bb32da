//! Java exceptions as plain data.

use std::borrow::Cow;
use std::fmt;

/// The families of `Throwable` that loading, linking and initialising tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A `ClassNotFoundException`. From a loader it becomes a `NoClassDefFoundError`.
    ClassNotFound,
    /// A `LinkageError`. A constant that fails with one fails so for ever.
    Linkage,
    /// A `VirtualMachineError`. It is never swallowed or remembered.
    VirtualMachine,
    /// Any other `Error`.
    OtherError,
    /// Any other `Throwable`. An initialiser's or a bootstrap method's gets wrapped in an `Error`.
    Exception,
}

impl ErrorKind {
    /// The family that a class with this internal name founds, if it founds one.
    pub fn founded_by(class: &[u8]) -> Option<Self> {
        Some(match class {
            b"java/lang/ClassNotFoundException" => Self::ClassNotFound,
            b"java/lang/LinkageError" => Self::Linkage,
            b"java/lang/VirtualMachineError" => Self::VirtualMachine,
            b"java/lang/Error" => Self::OtherError,
            b"java/lang/Throwable" => Self::Exception,
            _ => return None,
        })
    }

    pub(crate) fn is_error(self) -> bool {
        !matches!(self, Self::ClassNotFound | Self::Exception)
    }
}

/// A Java exception to throw, in HotSpot's words, or the description of one that was thrown.
///
/// It prints as `Throwable.toString` does. Names in its text come from classes as they are: escape
/// the text before it reaches a terminal.
///
/// ```
/// use vm_loader::{Error, ErrorKind};
///
/// let error = Error::new(ErrorKind::Exception, "java/io/IOException").with_message("disk full");
/// assert_eq!(error.to_string(), "java.io.IOException: disk full");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    class: Cow<'static, str>,
    message: Option<String>,
    cause: Option<Error>,
}

impl Error {
    /// An exception of the class with this internal name, without a message.
    #[cold]
    pub fn new(kind: ErrorKind, class: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new(Details { kind, class: class.into(), message: None, cause: None }))
    }

    /// Sets what `getMessage` gives.
    #[must_use]
    pub fn with_message(mut self, message: impl fmt::Display) -> Self {
        self.0.message = Some(message.to_string());
        self
    }

    /// Sets or clears what `getCause` gives.
    #[must_use]
    pub fn with_cause(mut self, cause: impl Into<Option<Self>>) -> Self {
        self.0.cause = cause.into();
        self
    }

    pub(crate) fn linkage(kind: vm_classfile::ErrorKind, message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Linkage, kind.class_name()).with_message(message)
    }

    pub(crate) fn exception(class: &'static str, message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Exception, class).with_message(message)
    }

    pub(crate) fn stack_overflow() -> Self {
        Self::new(ErrorKind::VirtualMachine, "java/lang/StackOverflowError")
    }

    /// Its family.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The internal name of its class, such as `java/lang/NoSuchMethodError`.
    pub fn class_name(&self) -> &str {
        &self.0.class
    }

    /// Its message.
    pub fn message(&self) -> Option<&str> {
        self.0.message.as_deref()
    }

    /// Its cause.
    pub fn cause(&self) -> Option<&Self> {
        self.0.cause.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.class_name().replace('/', "."))?;
        self.message().map_or(Ok(()), |message| write!(out, ": {message}"))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.cause()?)
    }
}
