//! What a VM supplies, and the token that keeps its references from crossing a safepoint.

use std::marker::PhantomData;

use crate::header::{Header, Layout};
use crate::status::Status;
use crate::sync::AtomicBool;

/// Proof that no other thread moves an object during `'h`.
///
/// It borrows the running [`Thread`](crate::Thread), and whatever may reach a safepoint takes that
/// thread by `&mut`. So a [reference](Vm::Object) that was made with it ends before the safepoint:
///
/// ```
/// # use vm_threads::{Root, Thread, simple::{Object, SimpleVm}};
/// fn right(thread: &mut Thread<SimpleVm>, root: &Object) -> i32 {
///     thread.poll();
///     let object = root.get(thread.heap());
///     thread.identity_hash(object)
/// }
/// ```
/// ```compile_fail,E0502
/// # use vm_threads::{Root, Thread, simple::{Object, SimpleVm}};
/// fn wrong(thread: &mut Thread<SimpleVm>, root: &Object) -> i32 {
///     let object = root.get(thread.heap());
///     thread.poll();
///     thread.identity_hash(object)
/// }
/// ```
/// Nor can it enter native code:
/// ```compile_fail,E0502
/// # use vm_threads::{Root, Thread, simple::{Object, SimpleVm}};
/// fn wrong(thread: &mut Thread<SimpleVm>, root: &Object) {
///     let object = root.get(thread.heap());
///     thread.native(|_| println!("{object:?}"));
/// }
/// ```
///
/// It speaks for one [`Threads`](crate::Threads). A process with two heaps must keep them apart.
#[derive(Clone, Copy, Debug)]
pub struct Heap<'h>(PhantomData<&'h ()>);

impl Heap<'_> {
    pub(crate) fn new() -> Self {
        Self(PhantomData)
    }
}

/// A place that the collector keeps up to date: a handle, a slot of a frame, a JNI reference.
///
/// Calls that may block take one of these, since the object may move meanwhile.
pub trait Root<V: Vm> {
    /// Where the object is now. It is called on any thread, and must not block.
    fn get<'h>(&'h self, heap: Heap<'h>) -> V::Object<'h>;
}

/// A VM's objects and threads. [`SimpleVm`](crate::simple::SimpleVm) is a ready one.
///
/// Each function may run with a lock of this crate held. None may block, allocate in the heap,
/// panic or call this crate.
pub trait Vm: Sized + 'static {
    /// A direct reference to an object, good for as long as a [`Heap`]. It is never null.
    type Object<'h>: Copy;

    /// How an inflated monitor remembers its object: in most VMs, by its address. It need not keep
    /// the object alive, and the collector mends it in
    /// [`World::update_objects`](crate::World::update_objects).
    type Weak: Root<Self> + Clone + Send;

    /// What other threads need of a thread: its `java.lang.Thread`, its last frame, its roots.
    type ThreadData: Send + Sync;

    /// Which bits of a header are the VM's.
    const LAYOUT: Layout = Layout::new();

    /// The object's header.
    fn header<'h>(object: Self::Object<'h>) -> &'h Header;

    /// Called by the thread that inflates the object's monitor.
    fn downgrade(object: Self::Object<'_>) -> Self::Weak;

    /// Called by a thread that has just set the [poll word](crate::Words::POLL) of a running one.
    /// A VM whose compiled code polls something else, such as a guard page, arms that here.
    fn poll_requested(_thread: &Self::ThreadData) {}

    /// The thread's interrupt status, if the VM keeps it: the JDK's `Thread` sets and clears its
    /// field `interrupted` itself. The thread asks each time that it needs it.
    fn interrupt_status<'h>(
        _heap: Heap<'h>,
        _thread: &'h Self::ThreadData,
    ) -> Option<&'h AtomicBool> {
        None
    }

    /// Called at each change of a thread's status, by that thread or by one that notifies it. The
    /// JDK's `Thread.getState` needs [`Status::thread_status`] stored in a field.
    fn status_changed(_heap: Heap<'_>, _thread: &Self::ThreadData, _status: Status) {}
}
