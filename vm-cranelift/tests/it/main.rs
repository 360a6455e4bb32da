//! Compiles small methods, and runs them in a toy VM.

mod compiling;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod running;

use vm_classfile::build::{ClassBuilder, CodeBuilder};
use vm_classfile::{AccessFlags, OwnedClass};

/// A class whose only method has this code.
fn class_with(
    flags: AccessFlags,
    descriptor: &str,
    write: impl FnOnce(&mut CodeBuilder<'_>),
) -> OwnedClass {
    let bytes = ClassBuilder::new("T").release(5).method(flags, "f", descriptor, write).build();
    OwnedClass::parse(bytes.unwrap()).unwrap()
}

fn class(descriptor: &str, write: impl FnOnce(&mut CodeBuilder<'_>)) -> OwnedClass {
    class_with(AccessFlags::STATIC, descriptor, write)
}
