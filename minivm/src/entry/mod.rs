//! The ways in: the `JVM_*` functions, JNI, `JNI_CreateJavaVM` and the `minivm` command.

// Lowest first.
mod upcalls;
mod crash;
mod exports;
mod startup;
mod jni;
mod invocation;
mod command_line;
mod launcher;

pub use self::launcher::launch;
