//! Calls from compiled code to the VM.

use std::fmt;
use std::mem::MaybeUninit;

use vm_classfile::descriptor::ValueKind;

use super::bits::Bits;
use super::frames::{Landing, Position};
use super::native::{INTEGER_REGISTERS, Places, REGISTERS};
use crate::{Helper, Thread};

/// The function that does the work of every [`Helper`].
///
/// It gives the helper's result or, after [`Upcall::throw_to`], the exception. The
/// stubs answer the helpers for casts and array stores themselves if the object is null, or is of
/// the very class that a cast names.
///
/// # Contract
///
/// - **Who calls:** the stubs of the [`CodeCache`](super::CodeCache), on the thread that runs the
///   code, inside [`Gate::call`](super::Gate::call). Several threads may be in it at once. It runs
///   on their stacks, and may be below the [limit](Thread::new).
/// - **It may** block, load classes, install and free code, call through a gate again, collect and throw,
///   unless its [`Helper`] says otherwise. Before objects move, it or a thread that it waits for
///   must [update the roots](super::Frame::update_roots) of each frame from [`Upcall::caller`] on,
///   and of those below each gate. Its own arguments are in no frame.
/// - **It must not** jump out, or keep the `Upcall` or a position after it returns. A panic that
///   leaves it aborts the process.
pub type Service = unsafe extern "C" fn(&mut Upcall) -> Bits;

/// One call of a helper. Its stub fills this in.
#[repr(C)]
pub struct Upcall {
    pub(super) helper: Helper,
    pub(super) thread: *const Thread,
    pub(super) caller: Position,
    pub(super) stack_arguments: *const Bits,
    /// Only the stub of [`Helper::Invoke`] sets the float registers.
    pub(super) registers: [MaybeUninit<Bits>; REGISTERS],
    /// Its address is 0 unless the helper throws.
    pub(super) landing: Landing,
}

impl Upcall {
    /// What is asked for.
    #[inline]
    pub fn helper(&self) -> Helper {
        self.helper
    }

    /// The pointer that [`Gate::call`](super::Gate::call) was given. A VM that puts its [`Thread`]
    /// first in a `#[repr(C)]` struct casts it back to that.
    #[inline]
    pub fn thread(&self) -> *const Thread {
        self.thread
    }

    /// The frame that calls, from which a walk of the stack starts.
    #[inline]
    pub fn caller(&self) -> Position {
        self.caller
    }

    /// The first three arguments of any helper but [`Helper::Invoke`]. An `int` is in the low
    /// half, under zeros. Those that the helper does not have are arbitrary.
    #[inline]
    pub fn words(&self) -> [Bits; 3] {
        const { assert!(3 <= INTEGER_REGISTERS) };
        let first_int = match self.helper {
            Helper::NewArray | Helper::ThrowIndexOutOfBounds | Helper::Resume => 0,
            Helper::NewObjectArray | Helper::NewMultiArray => 1,
            _ => 3,
        };
        [0, 1, 2].map(|position| {
            // SAFETY: each stub sets the integer registers.
            let word = unsafe { self.registers[position].assume_init() };
            if position < first_int { word } else { word.of_kind(ValueKind::Int) }
        })
    }

    /// The bits of all arguments, those of 32 bits in the low half.
    ///
    /// # Safety
    /// The caller must have passed arguments of these kinds.
    pub unsafe fn arguments(
        &self,
        kinds: impl IntoIterator<Item = ValueKind>,
    ) -> impl Iterator<Item = Bits> {
        let mut places = Places::default();
        kinds.into_iter().map(move |kind| {
            let place = places.next(kind);
            // SAFETY: the argument was passed, so its register was saved or it is on the stack.
            let word = unsafe {
                match self.registers.get(place) {
                    Some(register) => register.assume_init(),
                    None => self.stack_arguments.add(place - REGISTERS).read(),
                }
            };
            word.of_kind(kind)
        })
    }

    /// Makes the helper throw: what the service returns is the exception, and arrives there.
    ///
    /// # Safety
    /// The landing must have been found by a walk from [`caller`](Self::caller), and the helper
    /// must be one that may throw.
    #[inline]
    pub unsafe fn throw_to(&mut self, landing: Landing) {
        self.landing = landing;
    }
}

impl fmt::Debug for Upcall {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut upcall = out.debug_struct("Upcall");
        upcall.field("helper", &self.helper).field("caller", &self.caller).finish_non_exhaustive()
    }
}
