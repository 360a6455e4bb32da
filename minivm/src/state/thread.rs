//! The running thread.
//!
//! **A method that takes `&mut Thread` may reach a safepoint, where objects move.** An [`Object`]
//! borrows its thread, so the compiler refuses to keep it across such a call. A `Handle` may be kept.
//!
//! `unsafe`: C and compiled code call back with only the address of a [`ThreadData`], which has the
//! way back to its thread. Its cells are used by that thread, or by another while it is stopped.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::mem::offset_of;
use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::{io, ptr};

use parking_lot::Mutex;
use vm_cranelift::Address;
pub use vm_jni::Thrown;
use vm_jni::{Env, JavaVm};
use vm_threads::{Heap, Native, State, Threads, Words};

use super::locks::HeldLocks;
use super::measures::Waits;
use super::stack::Stack;
use crate::model::{Jvm, Object, Place, Root};
use crate::telemetry::telemetry;

/// On an error, the exception is pending in the thread.
pub type Result<T> = std::result::Result<T, Thrown>;
pub type ThreadHandle = vm_threads::Handle<Jvm>;
pub type Attachment = vm_threads::Attachment<Jvm>;
pub type World = vm_threads::World<Jvm>;

pub static JAVA_VM: OnceLock<JavaVm> = OnceLock::new();

pub fn java_vm() -> &'static JavaVm {
    JAVA_VM.get().expect("the VM has started")
}

pub fn threads() -> &'static Threads<Jvm> {
    static THREADS: OnceLock<Threads<Jvm>> = OnceLock::new();
    THREADS.get_or_init(|| Threads::with_counters(&telemetry().counters))
}

thread_local! {
    static CURRENT: Cell<*const ThreadData> = const { Cell::new(ptr::null()) };
}

/// The memory in which a thread allocates.
#[derive(Default)]
#[repr(C)]
pub struct Bump {
    pub cursor: Cell<usize>,
    pub limit: Cell<usize>,
}

#[repr(C)]
pub struct ThreadData {
    /// It comes first, as compiled code has its address. The interpreter polls it too.
    pub compiled: vm_cranelift::Thread,
    pub bump: Bump,
    /// The cell through which compiled code has last called.
    pub called: Cell<Address>,
    pub locks: HeldLocks,
    pub stack: Stack,
    /// The middle of the part of its native stack that Java may use.
    pub halfway: Cell<Address>,
    /// Past that: how many calls of compiled methods are still to be interpreted.
    pub refusals_left: Cell<u8>,
    pub env: Env,

    /// Its `java.lang.Thread`.
    pub object: Root,
    pub exception: Root,
    /// What `Thread.stop` has asked it to throw.
    pub stop: Root,
    pub scoped_value_cache: Root,
    /// Whether it owes an `InternalError`, for an access to a file that has been cut.
    pub has_faulted: Cell<bool>,
    pub is_suspended: AtomicBool,

    pub mutator: Cell<*mut mmtk::Mutator<Jvm>>,
    /// How many arrays it has in JNI's critical regions.
    pub critical_regions: Cell<usize>,
    /// Set while it makes an `OutOfMemoryError`.
    pub may_overcommit: Cell<bool>,
    /// Set while the JDK loads or links for the VM.
    pub is_serving_vm: Cell<bool>,
    pub allocated_bytes: AtomicU64,
    pub timers: std::cell::OnceCell<vm_perf::ThreadTimers>,
    pub started: std::time::Instant,
    /// The kernel's number for it.
    pub os_id: AtomicU64,
    pub waits: Mutex<Waits>,
    /// Those of `StackWalker` that are under way.
    pub stack_walks: RefCell<Option<Box<dyn std::any::Any>>>,

    attachment: Cell<*mut Attachment>,
    in_native: Cell<*mut Native<'static, Jvm>>,
    lent: Cell<*mut Thread>,
}

// SAFETY: see the top of this file.
unsafe impl Send for ThreadData {}
// SAFETY: likewise.
unsafe impl Sync for ThreadData {}

impl ThreadData {
    /// `stack_size` is as for `-Xss`.
    pub fn new(stack_size: usize) -> io::Result<Self> {
        Ok(Self {
            compiled: vm_cranelift::Thread::new(Address(0)),
            bump: Bump::default(),
            // Our frames are larger than those of HotSpot's compiled code, which programs rely on.
            stack: Stack::new(2 * stack_size)?,
            halfway: Cell::new(Address(0)),
            refusals_left: Cell::new(0),
            env: Env::new(java_vm()),
            called: Cell::new(Address(0)),
            locks: HeldLocks::new(),
            object: Root::new(),
            exception: Root::new(),
            stop: Root::new(),
            scoped_value_cache: Root::new(),
            has_faulted: Cell::new(false),
            is_suspended: AtomicBool::new(false),
            mutator: Cell::new(ptr::null_mut()),
            critical_regions: Cell::new(0),
            may_overcommit: Cell::new(false),
            is_serving_vm: Cell::new(false),
            allocated_bytes: AtomicU64::new(0),
            timers: std::cell::OnceCell::new(),
            started: std::time::Instant::now(),
            os_id: AtomicU64::new(0),
            waits: Mutex::default(),
            stack_walks: RefCell::default(),
            attachment: Cell::new(ptr::null_mut()),
            in_native: Cell::new(ptr::null_mut()),
            lent: Cell::new(ptr::null_mut()),
        })
    }

    /// That of the running thread, if it is attached.
    #[inline]
    pub fn current() -> Option<&'static Self> {
        // SAFETY: `detach` clears it before the data can end.
        unsafe { CURRENT.get().as_ref() }
    }

    #[inline]
    pub fn of_env(env: &Env) -> &'static Self {
        let address = ptr::from_ref(env).expose_provenance() - offset_of!(Self, env);
        Self::at(address)
    }

    /// The address is that of an attached thread's data.
    #[inline]
    pub fn at(address: usize) -> &'static Self {
        // SAFETY: as said above.
        unsafe { &*ptr::with_exposed_provenance(address) }
    }

    #[inline]
    pub fn address(&self) -> usize {
        ptr::from_ref(self).expose_provenance()
    }

    /// Makes it the running thread's, which is then in native state.
    pub fn adopt(attachment: Attachment) -> &'static Self {
        let data = Self::at(attachment.handle().data().address());
        data.attachment.set(Box::into_raw(Box::new(attachment)));
        CURRENT.set(data);
        data
    }

    /// Undoes [`adopt`](Self::adopt). The running thread is in native state, and has no frames.
    pub fn detach() {
        let data = Self::current().expect("the thread is attached");
        CURRENT.set(ptr::null());
        // SAFETY: it is the box from `adopt`, and nothing has entered it.
        drop(unsafe { Box::from_raw(data.attachment.replace(ptr::null_mut())) });
    }

    /// Takes the running thread, whose data this is, out of native state for a while.
    #[inline]
    pub fn enter<R>(&self, code: impl FnOnce(&mut Thread) -> R) -> R {
        let code = |thread: &mut vm_threads::Thread<Jvm>| code(Thread::wrap(thread));
        // SAFETY: whoever has the thread lends it for as long as it is in native state.
        unsafe {
            match self.in_native.get().as_mut() {
                Some(native) => native.enter(code),
                None => (*self.attachment.get()).enter(code),
            }
        }
    }

    /// A signal handler may ask.
    pub fn is_in_native(&self) -> bool {
        let words = self.address() - ThreadHandle::DATA_OFFSET;
        Place::at(words + Words::STATE).read::<u32>() == State::Native as u32
    }

    /// The running thread, whose data this is, from inside its [`lend`](Thread::lend).
    #[inline]
    pub fn borrow_lent<R>(&self, code: impl FnOnce(&mut Thread) -> R) -> R {
        // SAFETY: the lender does not use it meanwhile.
        code(unsafe { self.lent.get().as_mut() }.expect("the thread is lent"))
    }

    /// Another thread gets a figure that may be off by what this one has not used of its memory.
    pub fn bytes_allocated(&self) -> u64 {
        let is_own = Self::current().is_some_and(|own| ptr::eq(own, self));
        let unused = if is_own { self.bump.limit.get() - self.bump.cursor.get() } else { 0 };
        self.allocated_bytes
            .load(std::sync::atomic::Ordering::Relaxed)
            .saturating_sub(unused as u64)
    }

    pub fn roots(&self) -> [&Root; 4] {
        [&self.object, &self.exception, &self.stop, &self.scoped_value_cache]
    }

    /// Its `java.lang.Thread`, which it lacks only while it starts or ends.
    pub fn java_thread<'h>(&self, _: Heap<'h>) -> Option<Object<'h>> {
        Object::from_slot(self.object.get())
    }
}

/// The running thread, while it may touch the heap.
#[repr(transparent)]
pub struct Thread(vm_threads::Thread<Jvm>);

impl Deref for Thread {
    type Target = vm_threads::Thread<Jvm>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Thread {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl Thread {
    #[inline(always)]
    fn wrap(thread: &mut vm_threads::Thread<Jvm>) -> &mut Self {
        // SAFETY: it is transparent.
        unsafe { &mut *ptr::from_mut(thread).cast() }
    }

    /// It lasts for as long as the thread runs.
    #[inline(always)]
    pub fn data(&self) -> &'static ThreadData {
        ThreadData::at(self.0.handle().data().address())
    }

    /// Runs foreign code, which may [enter](ThreadData::enter) again.
    #[inline]
    pub fn in_native<R>(&mut self, code: impl FnOnce() -> R) -> R {
        let data = self.data();
        self.0.native(|native| {
            let outer = data.in_native.replace(ptr::from_mut(native).cast());
            let result = code();
            data.in_native.set(outer);
            result
        })
    }

    /// Runs compiled code or the collector's, which may [borrow](ThreadData::borrow_lent) the thread.
    #[inline]
    pub fn lend<R>(&mut self, code: impl FnOnce() -> R) -> R {
        let data = self.data();
        let outer = data.lent.replace(self);
        let result = code();
        data.lent.set(outer);
        result
    }
}
