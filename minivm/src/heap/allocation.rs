//! Making objects.
#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicBool, fence};

use mmtk::util::alloc::{
    AllocationOptions, AllocatorSelector, BumpAllocator, BumpPointer, ImmixAllocator,
};
use mmtk::{AllocationSemantics, Mutator, MutatorContext, memory_manager};

use super::binding::{mutator_of, thread_for};
use super::instance::{address, is_large, mmtk, to_mmtk};
use super::pause::{self, REQUEST, Request};
use super::trimming;
use crate::model::{ARRAY_LENGTH, CLASS, Class, ClassExt, Jvm, Object, Record, array_size};
use crate::state::{Handle, Result, Thread, ThreadData, Upcalls};

/// No plan takes a larger object for small.
pub const LARGEST_SMALL: usize = 8 << 10;
/// As in HotSpot.
const MAX_LENGTH: usize = i32::MAX as usize - 2;

static COLLECTS_ALWAYS: AtomicBool = AtomicBool::new(false);

/// `-XX:+CollectAlways`, from now on.
pub fn collect_at_each_allocation(thread: &mut Thread) {
    COLLECTS_ALWAYS.store(true, Relaxed);
    // That empties each thread's memory, which nothing fills again.
    thread.collect();
}

impl ThreadData {
    /// Lets it allocate. The caller must be running, so that no collection is under way.
    pub fn bind_mutator(&self) {
        self.mutator.set(Box::into_raw(memory_manager::bind_mutator(mmtk(), thread_for(self))));
    }

    /// Undoes that, under the same condition.
    pub fn unbind_mutator(&self) {
        memory_manager::destroy_mutator(mutator_of(self));
        // SAFETY: it is the box from `bind_mutator`.
        let mut mutator = unsafe { Box::from_raw(self.mutator.replace(ptr::null_mut())) };
        // MMTk never drops its allocators, and each holds memory.
        use AllocationSemantics::*;
        let selectors = [Default, Immortal, Los, Code, ReadOnly, LargeCode, NonMoving]
            .map(|semantics| memory_manager::get_allocator_mapping(mmtk(), semantics));
        for selector in
            BTreeSet::from(selectors).into_iter().filter(|&it| it != AllocatorSelector::None)
        {
            // SAFETY: the mutator has the allocators that its mapping names, and is not used again.
            unsafe { ptr::drop_in_place(mutator.allocator_mut(selector)) };
        }
    }
}

impl Thread {
    /// A zeroed object, if the thread's own memory has room for it. `length` is an array's.
    #[inline(always)]
    pub fn try_allocate(&self, record: &Record, size: usize, length: usize) -> Option<Object<'_>> {
        let bump = &self.data().bump;
        let start = bump.cursor.get();
        if size > LARGEST_SMALL || start + size > bump.limit.get() {
            return None;
        }
        bump.cursor.set(start + size);
        Some(with_header(NonZeroUsize::new(start)?, record, length))
    }

    /// A zeroed instance. The class must be initialised, or be on its way.
    #[inline]
    pub fn new_object(&mut self, class: Class) -> Result<Handle> {
        self.allocate(class.record(), class.record().instance_size as usize, 0)
    }

    /// A zeroed array, of an array class.
    #[inline]
    pub fn new_array(&mut self, class: Class, length: usize) -> Result<Handle> {
        if length > MAX_LENGTH {
            return Err(Jvm::throw_out_of_memory(self, "Requested array size exceeds VM limit"));
        }
        let storage = class.elements().expect("it is an array class");
        self.allocate(class.record(), array_size(storage, length), length)
    }

    /// A copy with a header of its own.
    pub fn new_copy(&mut self, original: Handle) -> Result<Handle> {
        let (record, size) = (original.class().record(), self.object(original).size());
        let copy = self.allocate(record, size, 0)?;
        let [to, from] = [copy, original].map(|it| self.object(it).place(ARRAY_LENGTH));
        to.copy_from(from, size - ARRAY_LENGTH);
        self.remember(self.object(copy));
        Ok(copy)
    }

    #[inline]
    fn allocate(&mut self, record: &Record, size: usize, length: usize) -> Result<Handle> {
        match self.try_allocate(record, size, length) {
            Some(object) => Ok(self.hold(object)),
            None => self.allocate_slowly(record, size, length),
        }
    }

    #[inline(never)]
    fn allocate_slowly(&mut self, record: &Record, size: usize, length: usize) -> Result<Handle> {
        if size > crate::process::options().max_heap {
            return Err(Jvm::throw_out_of_memory(self, "Java heap space"));
        }
        let (data, collects_always) = (self.data(), COLLECTS_ALWAYS.load(Relaxed));
        let is_spared = !collects_always || data.is_serving_vm.get();
        // A collection would wait for this very thread.
        let must_not_wait = data.may_overcommit.get() || data.critical_regions.get() > 0;
        REQUEST.set(Request::Allocation(size));
        if collects_always && !must_not_wait {
            self.lend(|| mmtk().handle_user_collection_request(thread_for(data), true, false));
        }
        let semantics =
            if is_large(size) { AllocationSemantics::Los } else { AllocationSemantics::Default };
        let options = AllocationOptions {
            allow_overcommit: must_not_wait,
            at_safepoint: !must_not_wait,
            allow_oom_call: true,
        };

        // The rest of the thread's memory is MMTk's while it allocates, and then ours again.
        let (cursor, limit) = (data.bump.cursor.take(), data.bump.limit.take());
        if cursor != 0 {
            bump_pointer(mutator_of(data)).reset(address(cursor), address(limit));
        }
        let start =
            self.lend(|| mutator_of(data).alloc_with_options(size, 8, 0, semantics, options));
        if is_spared && !data.may_overcommit.get() {
            let rest = std::mem::take(bump_pointer(mutator_of(data)));
            data.bump.cursor.set(rest.cursor.as_usize());
            data.bump.limit.set(rest.limit.as_usize());
        } else {
            *bump_pointer(mutator_of(data)) = BumpPointer::default();
        }
        let taken = size + data.bump.limit.get() - data.bump.cursor.get();
        data.allocated_bytes.fetch_add(taken.wrapping_sub(limit - cursor) as u64, Relaxed);

        let Some(start) = NonZeroUsize::new(start.as_usize()) else {
            return Err(Jvm::throw_out_of_memory(self, "Java heap space"));
        };
        let object = with_header(start, record, length);
        mutator_of(data).post_alloc(to_mmtk(object), size, semantics);
        if is_large(size) {
            trimming::note_large(object, size);
        }
        pause::publish_usage();
        Ok(self.hold(object))
    }

    /// Has the JDK load a class or link a call site. That takes so many objects that
    /// `-XX:+CollectAlways` collects only when the thread needs new memory.
    pub fn serving_vm<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let data = self.data();
        let outer = data.is_serving_vm.replace(true);
        let result = work(self);
        data.is_serving_vm.set(outer);
        if !outer && COLLECTS_ALWAYS.load(Relaxed) {
            data.bump.limit.set(data.bump.cursor.get());
        }
        result
    }
}

#[inline(always)]
fn with_header<'h>(start: NonZeroUsize, record: &Record, length: usize) -> Object<'h> {
    let object = Object::from_word(start);
    object.place(CLASS).write(record.id());
    object.place(ARRAY_LENGTH).write(length as u32);
    fence(Release);
    object
}

fn bump_pointer(mutator: &mut Mutator<Jvm>) -> &mut BumpPointer {
    let selector = memory_manager::get_allocator_mapping(mmtk(), AllocationSemantics::Default);
    // SAFETY: the mutator has the allocators that its mapping names.
    unsafe {
        match selector {
            AllocatorSelector::Immix(_) => {
                &mut mutator.allocator_impl_mut::<ImmixAllocator<Jvm>>(selector).bump_pointer
            }
            _ => &mut mutator.allocator_impl_mut::<BumpAllocator<Jvm>>(selector).bump_pointer,
        }
    }
}
