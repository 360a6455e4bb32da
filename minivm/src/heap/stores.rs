//! Storing references, with the collector's barrier.

use mmtk::MutatorContext;
use mmtk::util::Address;

use super::binding::mutator_of;
use super::instance::to_mmtk;
use crate::model::{ARRAY_ELEMENTS, ClassExt, Locate, Object, Place, Slot, Storage};
use crate::state::{Handle, Thread, Value};

impl Thread {
    /// The write barrier, which goes with each store of a reference into an object.
    #[inline(always)]
    pub fn remember(&self, object: Object<'_>) {
        if object.must_be_remembered() {
            self.remember_slowly(object);
        }
    }

    #[cold]
    #[inline(never)]
    fn remember_slowly(&self, object: Object<'_>) {
        let barrier = mutator_of(self.data()).barrier();
        barrier.object_reference_write_slow(to_mmtk(object), Address::ZERO, None);
    }

    /// Writes a place of an object, or one outside the heap.
    #[inline(always)]
    pub fn store(
        &self,
        holder: Option<Object<'_>>,
        place: Place<'_>,
        storage: Storage,
        value: Slot,
    ) {
        place.store(storage, value);
        if let (Storage::Reference, Some(holder)) = (storage, holder) {
            self.remember(holder);
        }
    }

    #[inline]
    pub fn set_field(&self, object: Handle, field: impl Locate, value: impl Into<Value>) {
        let (spot, object) = (field.locate(object.class()), self.object(object));
        self.store(
            Some(object),
            object.place(spot.offset as usize),
            spot.storage,
            value.into().slot(),
        );
    }

    /// Writes an array, within its bounds and without a check of the value's class.
    pub fn set_element(&self, array: Handle, index: usize, value: impl Into<Value>) {
        let (array, storage) =
            (self.object(array), array.class().elements().expect("it is an array"));
        assert!(index < array.length());
        let place = array.place(ARRAY_ELEMENTS + index * storage.size());
        self.store(Some(array), place, storage, value.into().slot());
    }
}
