//! Why a walk failed.

use core::convert::Infallible;
use core::fmt;

/// A failed walk. `E` is the VM's own error, which `?` turns into this.
///
/// The VM's error is its [`source`](core::error::Error::source), which `{:#}` prints too.
///
/// ```
/// let error = vm_stackwalk::Error::from(core::fmt::Error);
/// assert!(core::error::Error::source(&error).unwrap().is::<core::fmt::Error>());
/// assert_eq!(error.to_string(), "the VM failed");
/// assert_eq!(format!("{error:#}"), format!("the VM failed: {}", core::fmt::Error));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error<E = Infallible> {
    kind: ErrorKind,
    vm: Option<E>,
    filled: usize,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A callback of the VM's failed: see [`Error::into_vm`].
    Vm,
    /// The cursor cannot get past a frame.
    Unwalkable,
    /// A buffer has no room for what was asked.
    BufferTooSmall,
    /// Nothing called the method that asks for its caller.
    NoCaller,
    /// The method that asks for its caller is caller-sensitive.
    CallerSensitive,
    /// The token's walk has finished.
    StaleToken,
    /// The token is another thread's, or no token at all.
    ForeignToken,
    /// Walks are nested more deeply than their table allows.
    TooManyWalks,
    /// The output refused the text.
    Output,
}

impl ErrorKind {
    /// The internal name of the class that the JDK throws here. `None` for the VM's own error.
    pub const fn class_name(self) -> Option<&'static str> {
        Some(match self {
            Self::Vm => return None,
            Self::NoCaller => "java/lang/IllegalCallerException",
            Self::CallerSensitive => "java/lang/UnsupportedOperationException",
            Self::BufferTooSmall => "java/lang/IllegalArgumentException",
            Self::TooManyWalks => "java/lang/StackOverflowError",
            Self::Unwalkable | Self::StaleToken | Self::ForeignToken | Self::Output => {
                "java/lang/InternalError"
            }
        })
    }
}

impl<E> Error<E> {
    pub(crate) const fn new(kind: ErrorKind) -> Self {
        Self { kind, vm: None, filled: 0 }
    }

    pub(crate) fn after(self, filled: usize) -> Self {
        Self { filled, ..self }
    }

    /// The cause.
    pub const fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// How many whole frames the failed call had put into the buffers.
    pub const fn filled(&self) -> usize {
        self.filled
    }

    /// The VM's own error, if that is the cause.
    pub fn into_vm(self) -> Option<E> {
        self.vm
    }
}

impl<E> From<E> for Error<E> {
    #[cold]
    fn from(error: E) -> Self {
        Self { kind: ErrorKind::Vm, vm: Some(error), filled: 0 }
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Vm => "the VM failed",
            Self::Unwalkable => "the stack cannot be walked past this frame",
            Self::BufferTooSmall => "not enough space in buffers",
            Self::NoCaller => "no caller frame",
            Self::CallerSensitive => "getCallerClass called from a caller-sensitive method",
            Self::StaleToken => "this stack walk has finished",
            Self::ForeignToken => "this stack walk does not belong to this thread",
            Self::TooManyWalks => "stack walks are nested too deeply",
            Self::Output => "the stack trace could not be written",
        })
    }
}

impl<E: fmt::Display> fmt::Display for Error<E> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind.fmt(out)?;
        match &self.vm {
            Some(source) if out.alternate() => write!(out, ": {source}"),
            _ => Ok(()),
        }
    }
}

impl<E: core::error::Error + 'static> core::error::Error for Error<E> {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        Some(self.vm.as_ref()?)
    }
}
