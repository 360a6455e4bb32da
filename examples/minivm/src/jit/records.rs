//! What compiled code reads about a class. It lies in the part of the heap that never moves.
//!
//! ```text
//! table    | the address of each class's record, by its id |
//! record   | the code of its methods | class id: u32 | initialised: u32 | vtable |
//!                                    ^ its address
//! ```
//!
//! Each address of code starts as the way into the VM, which replaces it once there is code.

use vm_cranelift::{
    Callee, ClassField, ClassWord, HeaderOffset, Initialization, Layout, VtableOffset,
};

use super::Jit;
use super::words::fixed;
use crate::classes::{CallSite, ClassId, ClassRef, MethodRef};
use crate::memory::{ARRAY_ELEMENTS, ARRAY_LENGTH, Address, CLASS_ID, Heap, Ref};
use crate::vm::{Result, Vm};

const MAX_CLASSES: usize = 1 << 17;
const WORD: usize = size_of::<Address>();
const INITIALIZED: usize = 4;
const VTABLE: usize = 8;

pub struct Records {
    table: Address,
}

/// An `invokeinterface`, with what it selected for its last receiver.
#[derive(Clone, Copy)]
pub struct InterfaceCall {
    pub site: &'static CallSite,
    pub last: Option<(ClassId, MethodRef)>,
}

impl Records {
    pub fn new(heap: &mut Heap) -> Self {
        Self { table: heap.take_permanent(MAX_CLASSES * WORD, &[]).expect("the heap is new") }
    }

    pub fn layout(&self) -> Layout {
        let [offset, length, elements] =
            [CLASS_ID, ARRAY_LENGTH, ARRAY_ELEMENTS].map(|it| HeaderOffset(it as u16));
        let class = ClassField::Numbered { offset, table: fixed(self.table) };
        Layout::new().class(class).arrays(length, elements).polls(false)
    }

    /// `None` past the end of the table.
    fn entry(&self, ClassId(id): ClassId) -> Option<Address> {
        ((id as usize) < MAX_CLASSES).then(|| self.table + id as usize * WORD)
    }

    fn of(&self, heap: &Heap, class: ClassRef) -> Address {
        heap.reference(self.entry(class.id()).expect("the class has a record")).0
    }

    /// The word that compiled code knows a class by.
    pub fn word(&self, heap: &Heap, class: ClassRef) -> ClassWord {
        ClassWord(self.of(heap, class) as u64)
    }

    pub fn initialization(&self, heap: &Heap, class: ClassRef) -> Initialization {
        Initialization::new(self.word(heap, class), fixed(self.of(heap, class) + INITIALIZED))
    }

    pub fn set_initialized(&self, heap: &mut Heap, class: ClassRef) {
        heap.set_word(self.of(heap, class) + INITIALIZED, u32::MAX);
    }

    /// Where the address of a method's code is kept.
    pub fn cell(&self, heap: &Heap, method: MethodRef) -> Address {
        self.of(heap, method.class) - (method.file.position() + 1) * WORD
    }

    pub fn code(&self, heap: &Heap, method: MethodRef) -> Address {
        heap.reference(self.cell(heap, method)).0
    }

    pub fn set_code(&self, heap: &mut Heap, method: MethodRef, code: Address) {
        heap.set_reference(self.cell(heap, method), Ref(code));
    }

    pub fn vtable_call(slot: usize) -> Callee {
        Callee::in_vtable(VtableOffset((VTABLE + slot * WORD) as i32))
    }

    /// Has a slot of a class's vtable lead to the code that the method has now.
    pub fn update_vtable(&self, heap: &mut Heap, class: ClassRef, slot: usize, method: MethodRef) {
        heap.set_reference(
            self.of(heap, class) + VTABLE + slot * WORD,
            Ref(self.code(heap, method)),
        );
    }
}

impl Vm {
    /// Gives a new class its record.
    pub fn add_record(&mut self, jit: &Jit, class: ClassRef) -> Result<()> {
        let before = class.methods().len() * WORD;
        let size = before + VTABLE + self.tables(class).vtable().len() * WORD;
        let places = self.heap.take_permanent(size, &[]).zip(jit.records.entry(class.id()));
        let (start, entry) = places.ok_or_else(|| self.throw_out_of_memory("Metaspace"))?;
        let into_vm = Ref(jit.call_into_vm());
        for address in (start..start + size).step_by(WORD) {
            self.heap.set_reference(address, into_vm);
        }
        let record = start + before;
        self.heap.set_word(record, class.id().0);
        self.heap.set_word(record + INITIALIZED, 0);
        self.heap.set_reference(entry, Ref(record));
        if let Some(root) =
            class.declared_method("sqrt(D)D").filter(|_| class.name() == "java/lang/Math")
        {
            jit.records.set_code(&mut self.heap, root, square_root as *const () as Address);
        }
        Ok(())
    }

    pub(super) fn class_by_word(&self, word: ClassWord) -> ClassRef {
        self.classes.by_id(ClassId(self.heap.word(word.0 as Address)))
    }
}

/// Compiled code calls as C does, so a native that needs no VM can stand in a method's cell.
extern "C" fn square_root(x: f64) -> f64 {
    x.sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_ends_with_the_class_131_071() {
        let mut heap = Heap::new(1 << 20, false);
        let records = Records::new(&mut heap);
        let end = heap.take_permanent(0, &[]).unwrap();
        let entries = [131_071, 131_072].map(|id| records.entry(ClassId(id)));
        assert_eq!(entries, [Some(end - WORD), None]);
    }
}
