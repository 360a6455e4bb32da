//! The natives that the JDK leaves to its VM, in a file for each class or family of classes.
//!
//! The JDK's libraries reach most of them through the `JVM_*` functions of `entry`. The VM binds the
//! others itself, and also those that are called too often for that way: `builtins` lists them.

// Lowest first: their arguments, the natives, and the list.
mod arguments;
pub mod object;
pub mod array;
pub mod class;
pub mod class_loader;
pub mod module;
pub mod members;
pub mod reflection;
pub mod constant_pool;
mod method_handles;
pub mod throwable;
pub mod stack_walker;
pub mod security;
pub mod reference;
pub mod thread;
pub mod system;
pub mod host;
mod memory_access;
mod unsafe_services;
mod perf;
mod math;
pub mod management;
mod builtins;
mod shortcuts;

pub use self::arguments::{Argument, Plain};
pub use self::builtins::builtin;
pub use self::shortcuts::shortcut;
