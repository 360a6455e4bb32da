//! Mirrors: the `java.lang.Class` objects.

use super::{ClassId, ClassRef};
use crate::memory::{Global, Ref};
use crate::vm::{Result, Vm};

impl Vm {
    /// Where the class's mirror is kept. It is made when it is first asked for.
    pub fn mirror_global(&mut self, class: ClassRef) -> Result<Global> {
        if self.heap.reference(class.statics).is_null() {
            let class_class = self.load_class("java/lang/Class")?;
            let component = class.component().map(|class| self.mirror_global(class)).transpose()?;
            let mirror = self.new_object(class_class)?;
            self.set(mirror, "<id>", class.id().0 as i32);
            if let Some(Global(component)) = component {
                self.set(mirror, "componentType", self.heap.reference(component));
            }
            self.heap.set_reference(class.statics, mirror);
        }
        Ok(Global(class.statics))
    }

    pub fn mirror(&mut self, class: ClassRef) -> Result<Ref> {
        self.mirror_global(class).map(|global| self.heap.reference(global.0))
    }

    /// The class that a mirror stands for.
    pub fn mirrored(&self, mirror: Ref) -> ClassRef {
        self.classes.by_id(ClassId(self.get::<i32>(mirror, "<id>") as u32))
    }
}
