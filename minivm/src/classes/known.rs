//! The JDK's own classes, by name.

use std::sync::OnceLock;

use vm_classfile::descriptor::Primitive;

use crate::model::{Class, registry};
use crate::state::{Result, Thread};

/// A class of the boot loader that is looked up only once.
pub struct Known(&'static str, OnceLock<Class>);

pub static OBJECTS: Known = Known::new("[Ljava/lang/Object;");
pub static STRINGS: Known = Known::new("[Ljava/lang/String;");

impl Known {
    pub const fn new(name: &'static str) -> Self {
        Self(name, OnceLock::new())
    }

    #[inline]
    pub fn get(&self, thread: &mut Thread) -> Result<Class> {
        if let Some(&class) = self.1.get() {
            return Ok(class);
        }
        let class = thread.boot_class(self.0)?;
        Ok(*self.1.get_or_init(|| class))
    }
}

impl Thread {
    pub fn boot_class(&mut self, name: &str) -> Result<Class> {
        registry().load(self, registry().boot(), name)
    }

    pub fn initialized_class(&mut self, name: &str) -> Result<Class> {
        let class = self.boot_class(name)?;
        self.initialize(class).map(|()| class)
    }

    #[inline]
    pub fn initialize(&mut self, class: Class) -> Result<()> {
        registry().initialize(self, class)
    }

    pub fn array_of(&mut self, component: Class) -> Result<Class> {
        registry().array_of(self, component)
    }

    pub fn primitive_array(&mut self, element: Primitive) -> Result<Class> {
        let element = registry().primitive(self, Some(element))?;
        self.array_of(element)
    }
}
