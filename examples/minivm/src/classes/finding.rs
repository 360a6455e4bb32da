//! Classes by name, and ready for use.

use vm_classfile::JavaString;
use vm_classfile::build::ClassBuilder;
use vm_classfile::descriptor::Primitive;
use vm_classfile::link::Tables;
use vm_loader::{Class, HiddenOptions};

use super::ClassRef;
use crate::vm::{Result, Vm};

impl Vm {
    /// A class of the boot loader, by its internal name or array descriptor.
    pub fn load_class(&mut self, name: impl AsRef<[u8]>) -> Result<ClassRef> {
        let registry = self.classes.registry;
        registry.load(self, registry.boot(), name).map(Class::data)
    }

    /// The class with a name such as `Class.forName` takes, or `ClassNotFoundException`.
    pub fn class_for_name(&mut self, name: &str) -> Result<ClassRef> {
        let (registry, system) = (self.classes.registry, self.classes.system);
        let internal = JavaString::from(name.replace('.', "/"));
        let found =
            if name.contains('/') { None } else { registry.find(self, system, internal)? };
        found.map(Class::data).ok_or_else(|| self.throw("java/lang/ClassNotFoundException", name))
    }

    pub fn array_of(&mut self, component: ClassRef) -> Result<ClassRef> {
        self.classes.registry.array_of(self, component.handle()).map(Class::data)
    }

    /// The class of a primitive type, or of `void`.
    pub fn primitive(&mut self, primitive: Option<Primitive>) -> Result<ClassRef> {
        self.classes.registry.primitive(self, primitive).map(Class::data)
    }

    /// Defines a class that the VM has built for a call site of `host`.
    pub fn define_hidden(&mut self, host: ClassRef, file: &ClassBuilder) -> Result<ClassRef> {
        let bytes = file.build().map_err(|error| self.throw_linkage(error))?;
        let options = HiddenOptions::new().nestmate(true).strong(true);
        self.classes
            .registry
            .define_hidden(self, host.handle(), None, bytes.into(), options)
            .map(Class::data)
    }

    pub fn link(&mut self, class: ClassRef) -> Result<()> {
        self.classes.registry.link(self, class.handle())
    }

    #[inline]
    pub fn initialize(&mut self, class: ClassRef) -> Result<()> {
        self.classes.registry.initialize(self, class.handle())
    }

    pub fn initialized_class(&mut self, name: &str) -> Result<ClassRef> {
        let class = self.load_class(name)?;
        self.initialize(class)?;
        Ok(class)
    }

    /// A class's vtable and itables.
    pub fn tables(&self, class: ClassRef) -> &'static Tables<Class<Self>> {
        self.classes.registry.tables(class.handle())
    }

    /// The JDK module that a class is in.
    pub fn module_of(&self, class: ClassRef) -> Option<String> {
        Some(self.classes.registry.module_name(class.handle().module())?.to_string())
    }
}
