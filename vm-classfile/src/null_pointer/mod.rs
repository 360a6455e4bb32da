//! The text of a helpful `NullPointerException` (JEP 358).

// Lowest first: where the operands of an instruction come from, then the words for that.
mod origins;
mod message;

pub use self::message::null_pointer_message;
