//! The parser and its views. Every class that is [`built`] here goes through the writer too.

mod annotations;
mod attributes;
mod class;
mod constants;
mod damage;
mod instructions;
mod types;
mod vm_annotations;

use vm_classfile::attribute::{AttributeValue, Code};
use vm_classfile::build::{Attr, ClassBuilder};
use vm_classfile::{ClassFile, OwnedClass};

use crate::writing::{built, with_method};

/// A class `A` that has just this attribute.
fn with_attribute(attribute: Attr) -> OwnedClass {
    built(ClassBuilder::new("A").attribute(attribute))
}

fn only_attribute<'a>(class: &'a ClassFile<'a>) -> AttributeValue<'a> {
    class.attributes().next().unwrap().decode().unwrap()
}

fn first_body<'a>(class: &'a ClassFile<'a>) -> Code<'a> {
    class.method(0).unwrap().code().unwrap()
}
