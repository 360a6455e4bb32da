//! printf-style templates.

// Lowest first: what a template asks for, reading that back, and showing it.
mod spec;
mod value;
mod printf;

pub(crate) use printf::{Pointers, expand, pad};
pub use spec::ArgType;
pub(crate) use spec::{ASSERTION, Piece, Spec, announces_hex, arg_types, pieces};
pub use value::Value;
pub(crate) use value::{Decoder, NULL_TEXT, Wire};
