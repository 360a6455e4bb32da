//! Classes, from a name to code that may run: loading, linking, initialising and resolving.

mod class;
mod hierarchy;
mod initialize;
mod loader;
mod messages;
mod method;
mod resolve;

pub use self::class::{Class, ClassId, ClassRef, Field, Kind, Origin, State};
pub use self::loader::Classes;
pub use self::messages::source_form;
pub use self::method::{Body, Bytecode, Method, MethodRef, Site};
pub use self::resolve::{CallSite, Constant, Link};
