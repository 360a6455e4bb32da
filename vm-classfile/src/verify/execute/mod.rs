//! What each instruction does to a frame (JVMS 4.10.1.9). Both verifiers use this.

// Lowest first: the code, the machine, its operands, the groups of instructions, and the dispatch.
mod fetch;
mod machine;
mod operands;
mod arrays;
mod members;
mod step;

pub(super) use self::arrays::{nested_array_type, primitive_array_type, reference_array_type};
pub(super) use self::fetch::{Fetch, Window};
pub(super) use self::machine::{Driver, Flow, Machine, Rules};
pub(super) use self::members::{FIELD, callee, constant_type, instance_type};
pub(super) use self::step::checked_switch;
