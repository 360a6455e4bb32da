//! Bytecode to Cranelift's IR, in one pass over the blocks of a method and of all that it inlines.
//!
//! The goals, ranked: right code; little IR, which is what compiling costs; fast code.
//!
//! - A reference that must outlive a collection gets a *home* in the frame. It is stored there once,
//!   and loaded again when it is next used. A fast path stores nothing: its slow side does (`sites`).
//! - A path that ends at a merge is left open. When all have arrived, each gets the moves that it
//!   needs, and what is known on all of them stays known (`paths`, `loops`).
//! - Exceptions unwind the stack, so a call has no check after it. Handlers take all their locals
//!   from the frame, so a call has no edge to them either (`sites`, `method`).
//! - What has never run is not translated: the code leaves for the interpreter there (`exits`).

// Lowest first: the translator's data, what all instructions use, each family of instructions, and
// the pass over a method. A file calls only methods that those before it add to the translator,
// except that `inlining` starts the pass anew.
mod tables;
mod state;
mod order;
mod translator;
mod symbols;
mod memory;
mod slots;
mod sites;
mod paths;
mod exits;
mod loops;
mod late;
mod narrow;
mod control;
mod switch;
mod arithmetic;
mod constants;
mod fields;
mod types;
mod allocation;
mod arrays;
mod monitors;
mod unsafes;
mod intrinsics;
mod routes;
mod inlining;
mod calls;
mod instructions;
mod method;

pub(crate) use self::method::translate;
pub(crate) use self::tables::{Check, Home, Tables};
