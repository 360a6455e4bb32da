//! Classes. `vm-loader` loads, links, initialises and resolves them; here is what minivm adds.

mod class;
mod method;
mod table;
mod callbacks;
mod finding;
mod mirrors;
mod resolve;

pub use self::class::{Class, ClassId, ClassRef, Field};
pub use self::method::{Body, Bytecode, Method, MethodRef, Site};
pub use self::resolve::{CallSite, Constant, Link};
pub use self::table::Classes;
