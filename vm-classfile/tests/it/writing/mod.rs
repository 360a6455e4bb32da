//! The builder, the writer and the printer.

mod builder;
mod frames;
mod printer;

use vm_classfile::build::{ClassBuilder, CodeBuilder};
use vm_classfile::{AccessFlags, ClassFile, OwnedClass};

/// A class `A` with one static method `f`.
pub fn with_method(descriptor: &str, write: impl FnOnce(&mut CodeBuilder<'_>)) -> ClassBuilder {
    let mut class = ClassBuilder::new("A");
    class.method(AccessFlags::STATIC, "f", descriptor, write);
    class
}

/// Builds and parses a class, and makes sure that both ways of writing it give its bytes back.
pub fn built(class: &ClassBuilder) -> OwnedClass {
    let class = OwnedClass::parse(class.build().unwrap()).unwrap();
    assert_round_trip(&class);
    class
}

fn assert_round_trip(class: &ClassFile<'_>) {
    assert!(vm_classfile::write::encode(class) == class.bytes());
    assert!(ClassBuilder::from(class).build().unwrap() == class.bytes());
}

fn refusal(class: &ClassBuilder) -> String {
    class.build().unwrap_err().message().to_owned()
}
