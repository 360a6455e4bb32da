//! The rules that a class can break, as data, each with our words for it. `hotspot` has HotSpot's.

// Lowest first: how a flaw is declared, then those of a file and those of its code.
mod declare;
mod format;
#[cfg_attr(not(feature = "verify"), allow(dead_code, unused_imports))]
mod mismatch;
#[cfg_attr(not(feature = "verify"), allow(dead_code))]
mod code;

use alloc::boxed::Box;

pub(crate) use self::code::{CodeFlaw, Scene, Way};
pub(crate) use self::format::{Defect, FormatFlaw, Place, Role, Usage, wrong};
pub(crate) use self::mismatch::{Arrival, Mismatch, Operand, Site, TypeName, Wanted};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    Format(FormatFlaw),
    /// Only a verifier sets the scene.
    Code(CodeFlaw, Option<Box<Scene>>),
}
