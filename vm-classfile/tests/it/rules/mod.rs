//! A small class that breaks each rule, mostly beside a twin that keeps it.
//!
//! `cargo xtask conformance --only verdicts` has HotSpot confirm every verdict that is expected here.

mod case;
mod world;

mod arrays;
mod assignability;
mod attributes;
mod calls;
mod constants;
mod constructors;
mod control;
mod flags;
mod frames;
mod limits;
mod members;
mod names;
mod operands;
mod other_tools;
mod protected;
mod reuse;
mod subroutines;
mod supertypes;
mod versions;
mod wording;
