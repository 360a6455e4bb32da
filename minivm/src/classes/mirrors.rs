//! `Class` objects, and the `Module` objects that they name.

use vm_classfile::AccessFlags;
use vm_classfile::module::ModuleId;
use vm_loader::Unit;

use crate::model::{Class, ClassExt, Field, Loader, Place, registry};
use crate::process::release;
use crate::state::{Handle, Result, Thread, Value};

static MODULE: Field = Field::new("module");

/// What `Class.getModifiers` gives.
pub fn modifiers(class: Class) -> i32 {
    const VISIBILITY: AccessFlags =
        AccessFlags::PUBLIC.union(AccessFlags::PROTECTED).union(AccessFlags::PRIVATE);
    let element = class.element();
    let flags = element.file().map_or(element.flags(), |file| file.modifiers());
    let flags = match class.component() {
        Some(_) => flags & VISIBILITY | AccessFlags::ABSTRACT | AccessFlags::FINAL,
        None => flags,
    };
    flags.0.into()
}

impl Thread {
    pub fn mirror(&self, class: Class) -> Handle {
        self.hold_slot(class.data().mirror.get()).expect("the class has its Class object")
    }

    /// Makes a class's `Class` object, unless the class of those is not there yet. Its handle
    /// keeps a new hidden class alive.
    pub fn add_mirror(&mut self, class: Class) -> Result<()> {
        static LOADER: Field = Field::new("classLoader");
        static COMPONENT: Field = Field::new("componentType");
        static MODIFIERS: Field = Field::new("modifiers");
        let Some(class_class) = registry().boot().get("java/lang/Class") else { return Ok(()) };
        let mirror = self.new_object(class_class)?;
        self.object(mirror).class_place().write(class);
        class.data().mirror.set_once(mirror.slot());
        self.set_field(mirror, &LOADER, self.loader_object(class.loader()));
        self.set_field(mirror, &MODULE, self.module_object(class));
        self.set_field(mirror, &COMPONENT, class.component());
        if release().has_class_modifiers() {
            self.set_field(mirror, &MODIFIERS, modifiers(class));
            if class.is_primitive() {
                self.set_field(mirror, "primitive", true);
            }
        }
        Ok(())
    }

    /// Loads `Class`, and makes up for the classes that came before it.
    pub fn add_first_mirrors(&mut self) -> Result<()> {
        self.boot_class("java/lang/Class")?;
        let early = registry().classes_of(Unit::Loader(registry().boot()));
        early.into_iter().try_for_each(|class| self.add_mirror(class))
    }

    /// The boot loader has none.
    pub fn loader_object(&self, loader: Loader) -> Option<Handle> {
        self.hold_slot(loader.data().object.get())
    }

    /// `None` until the JDK has defined `java.base`.
    pub fn module_object(&self, class: Class) -> Option<Handle> {
        static UNNAMED: Field = Field::new("unnamedModule");
        let root = class.loader().data().modules.lock().get(&class.module()).copied();
        match root {
            Some(root) => self.hold_slot(root.read()),
            None => self.field(self.loader_object(class.loader())?, &UNNAMED),
        }
    }

    /// Also tells the classes that the module has already, as `java.base` does.
    pub fn set_module_object(&self, loader: Loader, module: ModuleId, object: Handle) {
        let root = loader.data().roots.add(object.slot());
        let mut modules = loader.data().modules.lock();
        modules.insert(module, root);
        let may_have_classes = loader == registry().boot() && modules.len() <= 2;
        drop(modules);
        for unit in may_have_classes.then(|| registry().units()).into_iter().flatten() {
            for class in registry().classes_of(unit).iter().filter(|it| it.module() == module) {
                Handle::at(Place::at(class.data().mirror.address()))
                    .inspect(|&mirror| self.set_field(mirror, &MODULE, Value::from(object)));
            }
        }
    }
}
