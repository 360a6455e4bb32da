//! `-Xtrace` options.

// Lowest first: the parts of an option, then the whole.
mod syntax;
mod selector;
mod setting;
mod parse;

pub(super) use parse::{HELP, parse};
pub(super) use selector::Selector;
pub(super) use setting::{OutputFile, Parsed, Setting, Startup, TriggerSpec};
pub(super) use syntax::{blame, invalid};
