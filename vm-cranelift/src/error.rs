//! Why a method was not compiled or installed.

use std::fmt;

use cranelift_codegen::CodegenError;

/// What went wrong. The method is unharmed, and a VM may go on interpreting it.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: Box<str>,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The method has no code, or code that would not verify.
    Bytecode,
    /// The method exceeds a limit of this crate or of Cranelift.
    TooLarge,
    /// This machine is no target, or not the one that the code was compiled for.
    Unsupported,
    /// The code cache is full, or the system refused its memory.
    Memory,
    /// A fault in this crate or in Cranelift.
    Internal,
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string().into() }
    }

    #[cold]
    pub(crate) fn too_large(why: impl fmt::Display) -> Self {
        Self::new(ErrorKind::TooLarge, format_args!("the method is too large to compile: {why}"))
    }

    #[cold]
    pub(crate) fn internal(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Internal, message)
    }

    #[cold]
    pub(crate) fn from_cranelift(error: CodegenError) -> Self {
        match error {
            CodegenError::ImplLimitExceeded | CodegenError::CodeTooLarge => Self::too_large(error),
            CodegenError::Verifier(errors) => Self::internal(format_args!("bad IR: {errors}")),
            error => Self::internal(error),
        }
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl From<vm_classfile::Error> for Error {
    fn from(error: vm_classfile::Error) -> Self {
        match error.kind() {
            vm_classfile::ErrorKind::Linkage => Self::too_large(error.message()),
            _ => Self::new(ErrorKind::Bytecode, error),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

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
