//! Bytecode to Cranelift's IR, in one pass over the blocks.
//!
//! What keeps the IR small:
//!
//! - A reference that must outlive a collection has a *home* in the frame. It is stored there at
//!   most once for each assignment, and loaded again when it is next used (`slots`, `sites`).
//! - Exceptions unwind the stack, so a call has no check after it. Handlers take all their locals
//!   from the homes, so a call has no edge to them either (`control`).
//! - Null and zero checks are single instructions (`sites`), and are left out where the answer is
//!   known.

// Lowest first: the translator's data, what all instructions use, each family of instructions, and
// the pass over a method. A file calls only methods that those before it add to the translator.
mod tables;
mod state;
mod translator;
mod slots;
mod sites;
mod late;
mod narrow;
mod control;
mod switch;
mod arithmetic;
mod fields;
mod objects;
mod arrays;
mod calls;
mod method;

pub(crate) use self::method::translate;
pub(crate) use self::tables::{Check, Tables};
