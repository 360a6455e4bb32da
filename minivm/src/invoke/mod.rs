//! `java.lang.invoke`. The JDK compiles method handles to bytecode itself, and calls their targets
//! through a `MemberName`. The VM resolves those, and asks the JDK to link each call site.

// Lowest first.
mod types;
mod members;
mod constants;

pub use self::constants::make_constant;
pub use self::members::{FieldRef, method_flags};
