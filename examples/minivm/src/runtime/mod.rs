//! What running code needs, whoever runs it: a stack, calls, casts, monitors and exceptions.

mod casts;
mod exceptions;
mod invoke;
mod monitors;
mod stack;
mod upcalls;
mod walk;

pub use self::exceptions::Reserves;
pub use self::stack::{Activity, Frame, Stack};
pub use self::walk::{Cursor, JavaFrame, Position};
