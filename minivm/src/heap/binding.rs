//! What MMTk asks of the VM.
//!
//! `unsafe`: MMTk knows a thread by the address of its data, and uses its mutator while it is stopped.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::{mem, ptr, thread};

use mmtk::scheduler::GCWorker;
use mmtk::util::alloc::AllocationError;
use mmtk::util::copy::{CopySemantics, GCWorkerCopyContext};
use mmtk::util::heap::GCTriggerPolicy;
use mmtk::util::metadata::MetadataValue;
use mmtk::util::metadata::header_metadata::HeaderMetadataSpec;
use mmtk::util::options::{GCTriggerSelector, NurserySize, PlanSelector};
use mmtk::util::{
    Address, ObjectReference, OpaquePointer, VMMutatorThread, VMThread, VMWorkerThread,
};
use mmtk::vm::*;
use mmtk::{MMTKBuilder, Mutator, memory_manager};

use super::header_bits::{Bits, forwarding_word, narrow, widen};
use super::instance::{INSTANCE, address, from_mmtk, is_nursery_collection, mmtk, to_mmtk};
use super::references::{self, PENDING, REFERENT};
use super::sizing::Sizing;
use super::{address_space, pause, roots, synchronizers, weak};
use crate::console::warning;
use crate::model::{
    ARRAY_ELEMENTS, CLASS, ClassExt, Jvm, Object, Place, Shape, Slot, Storage, all_statics,
    registry, take_new_roots,
};
use crate::options::Collector;
use crate::process::options;
use crate::state::{ThreadData, java_vm};

/// How MMTk knows any of its own threads.
const WORKER: usize = 8;

/// Makes the heap.
pub fn start() {
    let mut builder = MMTKBuilder::new_no_env_vars();
    let settings = &mut builder.options;
    settings.plan.set(match options().collector {
        Collector::GenImmix => PlanSelector::GenImmix,
        Collector::StickyImmix => PlanSelector::StickyImmix,
        Collector::Immix => PlanSelector::Immix,
        Collector::SemiSpace => PlanSelector::SemiSpace,
    });
    // With little to do in each collection, waking a second thread is most of its time. And MMTk's
    // threads spin while one of them waits for a processor, so they must not need all.
    let workers = if options().collect_always { 1 } else { options().processors / 2 };
    settings.threads.set(workers.clamp(1, 8));
    settings.gc_trigger.set(GCTriggerSelector::Delegated);
    settings.nursery.set(NurserySize::ProportionalBounded { min: 0.2, max: 1.0 });
    settings.side_metadata_base_address.set(address(address_space::TABLES));
    settings.no_finalizer.set(true);
    settings.no_reference_types.set(true);
    INSTANCE.get_or_init(|| memory_manager::mmtk_init(&builder));
    mmtk().initialize_collection(VMThread::UNINITIALIZED);
    pause::publish_usage();
}

pub fn thread_for(data: &ThreadData) -> VMMutatorThread {
    VMMutatorThread(VMThread(OpaquePointer::from_address(address(data.address()))))
}

fn data_of(thread: VMMutatorThread) -> &'static ThreadData {
    ThreadData::at(thread.0.0.to_address().as_usize())
}

pub fn mutator_of(data: &ThreadData) -> &'static mut Mutator<Jvm> {
    // SAFETY: see the top of this file.
    unsafe { data.mutator.get().as_mut() }.expect("the thread may allocate")
}

impl VMBinding for Jvm {
    type VMObjectModel = Self;
    type VMScanning = Self;
    type VMCollection = Self;
    type VMActivePlan = Self;
    type VMReferenceGlue = Self;
    type VMSlot = Address;
    type VMMemorySlice = Range<Address>;

    const MIN_ALIGNMENT: usize = 8;
    const MAX_ALIGNMENT: usize = 8;
    const USE_ALLOCATION_OFFSET: bool = false;
}

impl ObjectModel<Self> for Jvm {
    const GLOBAL_LOG_BIT_SPEC: VMGlobalLogBitSpec =
        VMGlobalLogBitSpec::in_header(Object::REMEMBER_BIT as isize);
    const LOCAL_FORWARDING_POINTER_SPEC: VMLocalForwardingPointerSpec =
        VMLocalForwardingPointerSpec::in_header(CLASS as isize * 8);
    const LOCAL_FORWARDING_BITS_SPEC: VMLocalForwardingBitsSpec =
        VMLocalForwardingBitsSpec::in_header(CLASS as isize * 8);
    const LOCAL_MARK_BIT_SPEC: VMLocalMarkBitSpec = VMLocalMarkBitSpec::side_first();
    const LOCAL_LOS_MARK_NURSERY_SPEC: VMLocalLOSMarkNurserySpec =
        VMLocalLOSMarkNurserySpec::side_after(Self::LOCAL_MARK_BIT_SPEC.as_spec());

    const VM_WORST_CASE_COPY_EXPANSION: f64 = 1.0;
    const UNIFIED_OBJECT_REFERENCE_ADDRESS: bool = true;
    const OBJECT_REF_OFFSET_LOWER_BOUND: isize = 0;

    #[inline(always)]
    fn load_metadata_atomic<T: MetadataValue>(
        spec: &HeaderMetadataSpec,
        object: ObjectReference,
        mask: Option<T>,
        _: Ordering,
    ) -> T {
        let found = match Bits::of(object, spec) {
            Some(bits) => bits.load().into(),
            None => forwarding_word(object).load(Ordering::Acquire),
        };
        narrow(found & mask.map_or(u64::MAX, widen))
    }

    #[inline(always)]
    fn store_metadata_atomic<T: MetadataValue>(
        spec: &HeaderMetadataSpec,
        object: ObjectReference,
        value: T,
        mask: Option<T>,
        _: Ordering,
    ) {
        assert!(mask.is_none(), "the forwarding word is stored with its bits");
        match Bits::of(object, spec) {
            Some(bits) => bits.store(widen(value) as u8),
            None => forwarding_word(object).store(widen(value), Ordering::Release),
        }
    }

    #[inline(always)]
    fn compare_exchange_metadata<T: MetadataValue>(
        spec: &HeaderMetadataSpec,
        object: ObjectReference,
        expected: T,
        new: T,
        _: Option<T>,
        _: Ordering,
        _: Ordering,
    ) -> Result<T, T> {
        let bits = Bits::of(object, spec).expect("only bits are exchanged");
        let found = bits.exchange(widen(expected) as u8, widen(new) as u8);
        found.map(|it| narrow(it.into())).map_err(|it| narrow(it.into()))
    }

    #[inline]
    fn copy(
        from: ObjectReference,
        semantics: CopySemantics,
        context: &mut GCWorkerCopyContext<Self>,
    ) -> ObjectReference {
        let (original, size) = (from_mmtk(from), from_mmtk(from).size());
        let start = context.alloc_copy(from, size, Self::MIN_ALIGNMENT, 0, semantics);
        Place::at(start.as_usize()).copy_from(original.place(0), size);
        let copy = Self::get_reference_when_copied_to(from, start);
        context.post_copy(copy, size, semantics);
        copy
    }

    fn copy_to(_: ObjectReference, _: ObjectReference, _: Address) -> Address {
        unreachable!("no plan of ours compacts")
    }

    #[inline]
    fn get_reference_when_copied_to(_: ObjectReference, to: Address) -> ObjectReference {
        ObjectReference::from_raw_address(to).expect("memory is not at 0")
    }

    #[inline]
    fn get_current_size(object: ObjectReference) -> usize {
        from_mmtk(object).size()
    }

    fn get_size_when_copied(object: ObjectReference) -> usize {
        from_mmtk(object).size()
    }

    fn get_align_when_copied(_: ObjectReference) -> usize {
        Self::MIN_ALIGNMENT
    }

    fn get_align_offset_when_copied(_: ObjectReference) -> usize {
        0
    }

    fn get_type_descriptor(_: ObjectReference) -> &'static [i8] {
        unreachable!("MMTk does not ask")
    }

    #[inline]
    fn ref_to_object_start(object: ObjectReference) -> Address {
        object.to_raw_address()
    }

    #[inline]
    fn ref_to_header(object: ObjectReference) -> Address {
        object.to_raw_address()
    }

    fn dump_object(object: ObjectReference) {
        warning!("{object}: {}", from_mmtk(object).record_while_copied().class);
    }
}

impl Scanning<Self> for Jvm {
    #[inline]
    fn scan_object<V: SlotVisitor<Address>>(
        _: VMWorkerThread,
        object: ObjectReference,
        visitor: &mut V,
    ) {
        let (start, object) = (object.to_raw_address(), from_mmtk(object));
        let (record, mut passed_over) = (object.record(), 0);
        record.mark_in_use();
        match record.shape {
            Shape::Array(Storage::Reference) => {
                let first = start + ARRAY_ELEMENTS;
                return (0..object.length())
                    .for_each(|it| visitor.visit_slot(first + it * size_of::<Slot>()));
            }
            Shape::Plain | Shape::Array(_) => {}
            Shape::Reference(strength) if references::pass_over(object, strength) => {
                passed_over = object.field(&REFERENT).address();
            }
            Shape::Reference(_) => {}
            Shape::Mirror => object.as_class().record().mark_in_use(),
            Shape::Synchronizer => synchronizers::note(object),
            Shape::Loader => {
                object.known_loader().inspect(|it| it.data().mark.store(true, Ordering::Relaxed));
            }
        }
        let slots = record.references.iter().map(|&offset| start + offset as usize);
        slots
            .filter(|slot| slot.as_usize() != passed_over)
            .for_each(|slot| visitor.visit_slot(slot));
    }

    fn scan_roots_in_mutator_thread(
        _: VMWorkerThread,
        mutator: &'static mut Mutator<Self>,
        factory: impl RootsWorkFactory<Address>,
    ) {
        report_roots(factory, |visit| roots::of_thread(data_of(mutator.mutator_tls), visit));
    }

    fn scan_vm_specific_roots(_: VMWorkerThread, factory: impl RootsWorkFactory<Address>) {
        report_roots(factory, |visit| {
            visit(PENDING.address());
            java_vm().globals().visit(|slot| visit(ptr::from_ref(slot).expose_provenance()));
            let new_roots = take_new_roots();
            if is_nursery_collection() {
                new_roots.into_iter().for_each(&mut *visit);
                return all_statics(visit);
            }
            let lasting = registry().units().into_iter().filter(|&it| roots::mark_of(it).is_none());
            lasting.for_each(|unit| roots::of_unit(unit, &mut *visit));
        });
    }

    fn process_weak_refs(
        worker: &mut GCWorker<Self>,
        context: impl ObjectTracerContext<Self>,
    ) -> bool {
        let has_found_more = context.with_tracer(worker, |tracer| {
            weak::find_more(|root| {
                let root = address(root);
                // The inherent `load` and `store` are not those of a slot.
                if let Some(object) = <Address as slot::Slot>::load(&root) {
                    <Address as slot::Slot>::store(&root, tracer.trace_object(object));
                }
            })
        });
        if !has_found_more {
            weak::bury(&mut pause::current().world);
        }
        has_found_more
    }

    fn notify_initial_thread_scan_complete(_: bool, _: VMWorkerThread) {}

    fn supports_return_barrier() -> bool {
        false
    }

    fn prepare_for_roots_re_scanning() {}
}

/// Gives MMTk the roots that `find` shows, in packets that its threads can share.
fn report_roots(
    mut factory: impl RootsWorkFactory<Address>,
    find: impl FnOnce(&mut dyn FnMut(usize)),
) {
    const PACKET: usize = 2048;
    let mut slots = Vec::new();
    find(&mut |root| {
        if Place::at(root).read::<Slot>() != Slot::NULL {
            slots.push(address(root));
        }
        if slots.len() == PACKET {
            factory.create_process_roots_work(mem::take(&mut slots));
        }
    });
    if !slots.is_empty() {
        factory.create_process_roots_work(slots);
    }
}

impl Collection<Self> for Jvm {
    fn stop_all_mutators<F: FnMut(&'static mut Mutator<Self>)>(_: VMWorkerThread, visit: F) {
        pause::begin();
        pause::mutators().into_iter().map(mutator_of).for_each(visit);
    }

    fn resume_mutators(_: VMWorkerThread) {
        pause::end();
    }

    fn block_for_gc(thread: VMMutatorThread) {
        data_of(thread).borrow_lent(pause::wait);
    }

    fn spawn_gc_thread(_: VMThread, GCThreadContext::Worker(worker): GCThreadContext<Self>) {
        let own = VMWorkerThread(VMThread(OpaquePointer::from_address(address(WORKER))));
        let run = move || memory_manager::start_worker(mmtk(), own, worker);
        thread::Builder::new()
            .name("GC worker".into())
            .spawn(run)
            .expect("the VM is just starting");
    }

    /// The allocation gives null, and its caller throws.
    fn out_of_memory(_: VMThread, error: AllocationError) {
        assert!(matches!(error, AllocationError::HeapOutOfMemory), "the system has no more memory");
    }

    fn create_gc_trigger() -> Box<dyn GCTriggerPolicy<Self>> {
        Box::new(Sizing::new(options()))
    }
}

impl ActivePlan<Self> for Jvm {
    fn is_mutator(thread: VMThread) -> bool {
        thread.0.to_address().as_usize() > WORKER
    }

    fn mutator(thread: VMMutatorThread) -> &'static mut Mutator<Self> {
        mutator_of(data_of(thread))
    }

    fn mutators<'a>() -> Box<dyn Iterator<Item = &'a mut Mutator<Self>> + 'a> {
        Box::new(pause::mutators().into_iter().map(|thread| &mut *mutator_of(thread)))
    }

    fn number_of_mutators() -> usize {
        pause::current().mutators.len()
    }
}

/// MMTk's own processing of references is turned off.
impl ReferenceGlue<Self> for Jvm {
    type FinalizableType = ObjectReference;

    fn clear_referent(_: ObjectReference) {
        unreachable!()
    }

    fn get_referent(reference: ObjectReference) -> Option<ObjectReference> {
        from_mmtk(reference).reference(&REFERENT).map(to_mmtk)
    }

    fn set_referent(_: ObjectReference, _: ObjectReference) {
        unreachable!()
    }

    fn enqueue_references(_: &[ObjectReference], _: VMWorkerThread) {
        unreachable!()
    }
}
