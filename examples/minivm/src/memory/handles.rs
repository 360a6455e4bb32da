//! References that Rust code keeps across a collection.

use std::cell::Cell;
use std::rc::{Rc, Weak};

use super::Ref;
use crate::vm::Vm;

/// A root for as long as it lives.
pub struct Handle(Rc<Cell<Ref>>);

impl Handle {
    /// Where the object is now.
    pub fn get(&self) -> Ref {
        self.0.get()
    }
}

#[derive(Default)]
pub struct Handles(Vec<Weak<Cell<Ref>>>);

impl Handles {
    pub fn for_each_root(&mut self, mut visit: impl FnMut(Ref) -> Ref) {
        self.0.retain(|handle| handle.upgrade().inspect(|root| root.update(&mut visit)).is_some());
    }
}

impl Vm {
    pub fn hold(&mut self, object: Ref) -> Handle {
        let handles = &mut self.handles.0;
        while handles.pop_if(|handle| handle.strong_count() == 0).is_some() {}
        let root = Rc::new(Cell::new(object));
        handles.push(Rc::downgrade(&root));
        Handle(root)
    }
}
