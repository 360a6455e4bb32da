//! How type checking fails.

use crate::Error;

/// Why type checking refuses a method.
pub(in crate::verify) struct Rejection {
    pub error: Error,
    /// Whether a class of version 50 gets a second chance by inference.
    pub may_fall_back: bool,
}

impl From<Error> for Rejection {
    fn from(error: Error) -> Self {
        Self { error, may_fall_back: true }
    }
}
