//! Linking in a sweep: what any backend can ask for, and the backend that asks for all of it.

// Lowest first: the classes as the linker sees them, the words for its errors, a method's
// values, what handlers do with errors, then the backend.
mod classes;
mod copies;
pub(super) mod explain;
mod caught;
mod flow;
mod values;
mod trace;
mod errors;
mod kept;
mod guards;
mod references;
mod backend;

pub use self::backend::Link;
pub(super) use self::caught::Caught;
pub(super) use self::copies::Copies;
pub(super) use self::errors::Keeper;
pub(super) use self::flow::{after, callee, is_tried, returns};
pub(super) use self::guards::{Fate, Guards, catchers};
pub(super) use self::kept::thrown_later;
pub use self::references::LinkWorker;
pub(super) use self::references::{bootstrap_rows, lambda_at};
pub(super) use self::trace::{Fuel, Handlers, Outcome, Routine, Trace};
pub(super) use self::values::{May, State, Value};
