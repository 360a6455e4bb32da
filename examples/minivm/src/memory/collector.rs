//! Cheney's copying collector. The layouts of `vm-classfile` say where the references in objects
//! are, and its reference maps where those in frames are.

use vm_gc_verbose::event::{self, Cause, CollectionEnd, CollectionKind, PauseEnd, PauseStart};

use super::heap::{ALIGNMENT, CLASS_ID, HASH};
use super::{ARRAY_ELEMENTS, Address, Global, Heap, Ref, Storage};
use crate::classes::Classes;
use crate::trace;
use crate::vm::Vm;

/// In place of a class id: the object has been copied, and its hash word says where to.
const FORWARDED: u32 = u32::MAX;

impl Vm {
    /// Collects garbage, to make room for an object of the `wanted` size or because the program
    /// asked for it.
    pub fn collect(&mut self, wanted: Option<usize>) {
        let (cause, cause_name) = match wanted {
            Some(size) => (Cause::allocation(size as u64), "Allocation Failure"),
            None => (Cause::explicit(), "System.gc()"),
        };
        let before = self.heap.used();
        self.telemetry.gc_log.report(PauseStart::new(cause, self.occupancy()));
        self.telemetry.gc.cause.set(cause_name);

        self.timed(|telemetry| &telemetry.gc.full, Self::copy_live_objects);
        self.heap.grow(wanted.unwrap_or(0));

        let telemetry = &self.telemetry;
        telemetry.gc_log.report(CollectionEnd::new(CollectionKind::Global, self.occupancy()));
        telemetry.gc_log.report(PauseEnd::new());
        telemetry.gc.cause.set("No GC");
        telemetry.gc.last_cause.set(cause_name);
        trace::Trc_VM_collected!(telemetry.trace, before, self.heap.used());
    }

    fn occupancy(&self) -> event::Heap {
        event::Heap::new(self.heap.used() as u64, self.heap.capacity() as u64)
    }

    fn copy_live_objects(&mut self) {
        let old = self.heap.flip();
        let mut copier = Copier { heap: &mut self.heap, classes: &self.classes };

        self.stack.for_each_root(|object| copier.forward(object));
        self.handles.for_each_root(|object| copier.forward(object));
        for root in [&mut self.thread, &mut self.exception].into_iter().chain(&mut self.monitors) {
            *root = copier.forward(*root);
        }
        for position in 0..copier.heap.globals.len() {
            let Global(address) = copier.heap.globals[position];
            copier.update(address);
        }
        copier.scan_copies();
        self.weakly_interned.retain(|_, string| {
            copier.copy_of(*string).inspect(|&survivor| *string = survivor).is_some()
        });

        self.heap.bytes_mut(old.start, old.len()).fill(0);
    }
}

struct Copier<'a> {
    heap: &'a mut Heap,
    classes: &'a Classes,
}

impl Copier<'_> {
    /// Where an object lives from now on. It is copied when it is first met.
    fn forward(&mut self, object: Ref) -> Ref {
        if object.is_null() {
            return object;
        }
        if let Some(copy) = self.copy_of(object) {
            return copy;
        }
        let space = self.heap.objects.start;
        let size = self.heap.size_of(object, self.classes);
        let copy = self.heap.bump(size);
        self.heap.copy(object.0, copy.0, size);
        self.heap.set_word(object.at(CLASS_ID), FORWARDED);
        self.heap.set_word(object.at(HASH), ((copy.0 - space) / ALIGNMENT) as u32);
        copy
    }

    fn copy_of(&self, object: Ref) -> Option<Ref> {
        let is_copied = self.heap.word(object.at(CLASS_ID)) == FORWARDED;
        let offset = self.heap.word(object.at(HASH)) as usize * ALIGNMENT;
        is_copied.then_some(Ref(self.heap.objects.start + offset))
    }

    fn update(&mut self, field: Address) {
        let moved = self.forward(self.heap.reference(field));
        self.heap.set_reference(field, moved);
    }

    /// Updates the references in the copies, which makes more copies, until none is left.
    fn scan_copies(&mut self) {
        let mut object = Ref(self.heap.objects.start);
        while object.0 < self.heap.objects.end {
            let class = self.classes.by_id(self.heap.class_id(object));
            for &offset in class.handle().layout().instance().references() {
                self.update(object.at(offset as usize));
            }
            if class.elements() == Some(Storage::Reference) {
                for index in 0..self.heap.length(object) {
                    self.update(object.at(ARRAY_ELEMENTS + index * size_of::<Ref>()));
                }
            }
            object.0 += self.heap.size_of(object, self.classes);
        }
    }
}
