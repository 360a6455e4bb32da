//! A ready VM for examples and tests: its objects are counted, and never move.

use std::sync::Arc;

use crate::header::Header;
use crate::vm::{Heap, Root, Vm};

/// A [`Vm`] whose threads have a name, and whose objects have nothing but a header.
#[derive(Debug)]
pub struct SimpleVm;

/// An object of [`SimpleVm`], and its own root. A clone is the same object.
///
/// Its monitor keeps it alive until that is [deflated](crate::World::deflate).
#[derive(Clone, Debug, Default)]
pub struct Object(Arc<Header>);

impl Object {
    /// An object that is neither locked nor hashed.
    pub fn new() -> Self {
        Self::default()
    }

    /// What tells it from other living objects.
    pub fn address(&self) -> u64 {
        Arc::as_ptr(&self.0).addr() as u64
    }
}

impl Root<SimpleVm> for Object {
    #[inline]
    fn get<'h>(&'h self, _heap: Heap<'h>) -> &'h Object {
        self
    }
}

impl Vm for SimpleVm {
    type Object<'h> = &'h Object;
    type Weak = Object;
    type ThreadData = String;

    #[inline]
    fn header<'h>(object: Self::Object<'h>) -> &'h Header {
        &object.0
    }

    fn downgrade(object: &Object) -> Object {
        object.clone()
    }
}
