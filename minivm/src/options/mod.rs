//! The options of the VM, as `JNI_CreateJavaVM` gets them.

// Lowest first: the machine, the options, and how to read them.
mod machine;
mod values;
mod parse;

pub use self::machine::{address_limit, is_containerized};
pub use self::parse::{DEFAULT_STACK, Lacking};
pub use self::values::{Collector, Execution, Options};
