//! Why a method was not compiled or installed.

use std::fmt;
use std::sync::Arc;

use cranelift_codegen::CodegenError;

const TOO_LARGE: &str = "the method is too large to compile";

/// Why a call failed. The method is unharmed, and a VM may go on interpreting it.
///
/// What the analysis, Cranelift or the system said is its [`source`](std::error::Error::source).
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: Box<str>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The method has no code, or code that would not verify.
    Bytecode,
    /// The method exceeds a limit of this crate or of Cranelift.
    TooLarge,
    /// An answer of the [`Runtime`](crate::Runtime) does not fit its instruction.
    Answer,
    /// This machine is no target, or not the one that the code was compiled for.
    Unsupported,
    /// The code cache is full, or the system refused its memory.
    Memory,
    /// A bug in this crate or in Cranelift.
    Internal,
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string().into(), source: None }
    }

    pub(crate) fn because(self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { source: Some(Arc::new(source)), ..self }
    }

    #[cold]
    pub(crate) fn too_large(why: impl fmt::Display) -> Self {
        Self::new(ErrorKind::TooLarge, format_args!("{TOO_LARGE}: {why}"))
    }

    #[cold]
    pub(crate) fn internal(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Internal, message)
    }

    #[cold]
    pub(crate) fn from_cranelift(error: CodegenError) -> Self {
        match error {
            CodegenError::ImplLimitExceeded | CodegenError::CodeTooLarge => {
                Self::new(ErrorKind::TooLarge, TOO_LARGE).because(error)
            }
            CodegenError::Verifier(errors) => Self::internal("the IR is bad").because(errors),
            error => Self::internal("Cranelift failed").because(error),
        }
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl From<vm_classfile::Error> for Error {
    fn from(error: vm_classfile::Error) -> Self {
        match error.kind() {
            vm_classfile::ErrorKind::Linkage => Self::new(ErrorKind::TooLarge, TOO_LARGE),
            _ => Self::new(ErrorKind::Bytecode, "the method cannot be analysed"),
        }
        .because(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cranelifts_limits_mean_too_large_and_its_other_errors_are_internal() {
        let errors = [
            CodegenError::ImplLimitExceeded,
            CodegenError::CodeTooLarge,
            CodegenError::Verifier(Default::default()),
            CodegenError::Unsupported("an instruction".into()),
        ];
        let expected =
            [ErrorKind::TooLarge, ErrorKind::TooLarge, ErrorKind::Internal, ErrorKind::Internal];
        assert_eq!(errors.map(|error| Error::from_cranelift(error).kind()), expected);
    }
}
