//! Small VMs over built classes.

use std::collections::HashMap;

use vm_classfile::build::ClassBuilder;
use vm_classfile::{AccessFlags, Bytes, ClassFile, JavaStr};
use vm_loader::LoaderOptions;
use vm_loader::simple::{SimpleVm, SimpleVmBuilder};

pub type Class = vm_loader::Class<SimpleVm>;
pub type Loader = vm_loader::Loader<SimpleVm>;

pub const STATIC: AccessFlags = AccessFlags::STATIC.union(AccessFlags::PUBLIC);

pub fn bytes(class: &mut ClassBuilder) -> Bytes {
    class.build().unwrap().into()
}

/// A VM whose boot loader makes up any class under `java/`.
pub fn builder() -> SimpleVmBuilder {
    SimpleVm::builder(|name| match name.as_bytes() {
        b"java/lang/Cloneable" | b"java/io/Serializable" => {
            Some(bytes(&mut ClassBuilder::new_interface(name)))
        }
        other => other.starts_with(b"java/").then(|| bytes(&mut ClassBuilder::new(name))),
    })
}

/// A loader that asks its parent, and then has these files.
pub fn loader(vm: &SimpleVm, parent: Loader, files: impl IntoIterator<Item = Bytes>) -> Loader {
    let named = |file: Bytes| (ClassFile::parse(&file).unwrap().name().to_string(), file);
    let files = HashMap::<_, _>::from_iter(files.into_iter().map(named));
    let source = move |name: JavaStr<'_>| files.get(&name.to_string()).cloned();
    vm.add_source(parent, LoaderOptions::new("'test'").parallel_capable(true), source)
}

pub fn names(classes: impl IntoIterator<Item = Class>) -> Vec<String> {
    let mut names = Vec::from_iter(classes.into_iter().map(|it| it.to_string()));
    names.sort();
    names
}
