//! The format check (JVMS 4.8), with HotSpot's leniency towards old class versions.

// Lowest first: tests of text and flags, the state of a check, the rules from the parts of a
// class to the whole, and the entry points.
mod utf8;
mod names;
mod flags;
mod repeats;
mod inner_classes;
mod check;
mod constants;
mod attributes;
mod code;
mod members;
mod class_attributes;
mod class;
mod checker;
mod malformed;

pub use self::checker::FormatChecker;
pub use self::malformed::Malformed;
pub use crate::version::check_version;
