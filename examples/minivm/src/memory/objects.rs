//! Making objects and arrays, and reaching into them.

use super::heap::{ALIGNMENT, ARRAY_LENGTH, CLASS_ID, HASH};
use super::{ARRAY_ELEMENTS, Address, Global, Heap, Ref, Slot, Storage, Value};
use crate::classes::{ClassId, ClassRef, Classes, Field};
use crate::vm::{Result, Vm};

/// HotSpot's limit, which the library's collections know.
const MAX_ARRAY_LENGTH: i32 = i32::MAX - 2;

impl Heap {
    pub fn class_id(&self, object: Ref) -> ClassId {
        ClassId(self.word(object.at(CLASS_ID)))
    }

    pub fn length(&self, array: Ref) -> usize {
        self.word(array.at(ARRAY_LENGTH)) as usize
    }

    pub fn size_of(&self, object: Ref, classes: &Classes) -> usize {
        let class = classes.by_id(self.class_id(object));
        match class.elements() {
            Some(storage) => array_size(storage, self.length(object)),
            None => class.handle().layout().instance().size() as usize,
        }
    }

    /// The contents of a `byte[]`.
    pub fn byte_array(&self, array: Ref) -> &[u8] {
        self.bytes(array.at(ARRAY_ELEMENTS), self.length(array))
    }

    /// `System.identityHashCode`, which is made up when it is first asked for.
    pub fn identity_hash(&mut self, object: Ref) -> i32 {
        while self.word(object.at(HASH)) == 0 {
            self.last_hash = self.last_hash.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            self.set_word(object.at(HASH), self.last_hash >> 1);
        }
        self.word(object.at(HASH)) as i32
    }
}

fn array_size(storage: Storage, length: usize) -> usize {
    (ARRAY_ELEMENTS + length * storage.size()).next_multiple_of(ALIGNMENT)
}

/// Allocation.
impl Vm {
    fn allocate(&mut self, class: ClassRef, size: usize) -> Result<Ref> {
        let at_once = if self.heap.collect_always { None } else { self.heap.take(size) };
        let object = match at_once {
            Some(object) => object,
            None => self.collect_and_take(size)?,
        };
        self.heap.set_word(object.at(CLASS_ID), class.id().0);
        self.telemetry.gc.old.set(self.heap.used(), self.heap.capacity());
        Ok(object)
    }

    #[cold]
    fn collect_and_take(&mut self, size: usize) -> Result<Ref> {
        self.collect(Some(size));
        let mut object = self.heap.take(size);
        if object.is_none() && self.reserves.heap_is_open {
            object = self.heap.take_from_reserve(size);
        }
        object.ok_or_else(|| self.throw_out_of_memory("Java heap space"))
    }

    /// An instance of an initialised class, whose constructor is yet to run.
    pub fn new_object(&mut self, class: ClassRef) -> Result<Ref> {
        self.allocate(class, class.handle().layout().instance().size() as usize)
    }

    /// An instance of an array class.
    pub fn new_array(&mut self, class: ClassRef, length: i32) -> Result<Ref> {
        self.check_array_length(length)?;
        let storage = class.elements().expect("it is an array class");
        let array = self.allocate(class, array_size(storage, length as usize))?;
        self.heap.set_word(array.at(ARRAY_LENGTH), length as u32);
        Ok(array)
    }

    /// An array of arrays, with a length for each of its first dimensions.
    pub fn new_multi_array(&mut self, class: ClassRef, lengths: &[i32]) -> Result<Ref> {
        lengths.iter().try_for_each(|&length| self.check_array_length(length))?;
        match (lengths, class.component()) {
            ([length, inner @ ..], Some(component)) if !inner.is_empty() => {
                self.new_array_from(class, 0..*length, |vm, _| vm.new_multi_array(component, inner))
            }
            _ => self.new_array(class, lengths[0]),
        }
    }

    /// An array with an element for each item. Making an element may allocate.
    pub fn new_array_from<T, E: Value>(
        &mut self,
        class: ClassRef,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut make: impl FnMut(&mut Self, T) -> Result<E>,
    ) -> Result<Ref> {
        let items = items.into_iter();
        let array = self.new_array(class, items.len() as i32)?;
        let array = self.hold(array);
        for (index, item) in items.enumerate() {
            let element = make(self, item)?;
            self.set_element(array.get(), index, element);
        }
        Ok(array.get())
    }

    fn check_array_length(&mut self, length: i32) -> Result<()> {
        match length {
            0..=MAX_ARRAY_LENGTH => Ok(()),
            ..0 => Err(self.throw("java/lang/NegativeArraySizeException", length)),
            _ => Err(self.throw_out_of_memory("Requested array size exceeds VM limit")),
        }
    }

    /// A shallow copy.
    pub fn clone_object(&mut self, object: Ref) -> Result<Ref> {
        let (class, size) = (self.class_of(object), self.heap.size_of(object, &self.classes));
        let original = self.hold(object);
        let copy = self.allocate(class, size)?;
        self.heap.copy(original.get().0, copy.0, size);
        self.heap.set_word(copy.at(HASH), 0);
        Ok(copy)
    }

    /// Keeps an object for good.
    pub fn new_global(&mut self, object: Ref) -> Result<Global> {
        let address = self.heap.take_permanent(size_of::<Ref>(), &[0]);
        let address = address.ok_or_else(|| self.throw_out_of_memory("Metaspace"))?;
        self.heap.set_reference(address, object);
        Ok(Global(address))
    }
}

/// Access for bytecode, with Java's checks.
impl Vm {
    pub fn class_of(&self, object: Ref) -> ClassRef {
        self.classes.by_id(self.heap.class_id(object))
    }

    #[inline]
    pub fn non_null(&mut self, object: Ref) -> Result<Ref> {
        if object.is_null() { Err(self.throw_null_pointer()) } else { Ok(object) }
    }

    #[inline]
    pub fn element_address(&mut self, array: Ref, index: i32, storage: Storage) -> Result<Address> {
        self.non_null(array)?;
        let length = self.heap.length(array);
        if index as usize >= length {
            return Err(self.throw_out_of_bounds(index, length));
        }
        Ok(array.at(ARRAY_ELEMENTS + index as usize * storage.size()))
    }
}

/// Access for the VM itself, which knows that the library's fields and elements are there.
impl Vm {
    pub fn get<T: Value>(&self, object: Ref, field: &str) -> T {
        let Field { offset, storage, .. } = self.class_of(object).library_field(field);
        self.heap.load(object.at(offset), storage).get()
    }

    pub fn set(&mut self, object: Ref, field: &str, value: impl Into<Slot>) {
        let Field { offset, storage, .. } = self.class_of(object).library_field(field);
        self.heap.store(object.at(offset), storage, value.into());
    }

    pub fn set_static(&mut self, class: ClassRef, field: &str, value: impl Into<Slot>) {
        let Field { offset, storage, .. } = class.library_field(field);
        self.heap.store(class.statics + offset, storage, value.into());
    }

    pub fn element<T: Value>(&self, array: Ref, index: usize) -> T {
        let (address, storage) = self.known_element(array, index);
        self.heap.load(address, storage).get()
    }

    pub fn set_element(&mut self, array: Ref, index: usize, value: impl Into<Slot>) {
        let (address, storage) = self.known_element(array, index);
        self.heap.store(address, storage, value.into());
    }

    fn known_element(&self, array: Ref, index: usize) -> (Address, Storage) {
        let storage = self.class_of(array).elements().expect("it is an array");
        assert!(index < self.heap.length(array));
        (array.at(ARRAY_ELEMENTS + index * storage.size()), storage)
    }
}
