//! Calls from compiled code to the VM.

use std::fmt;
use std::mem::MaybeUninit;
use std::ptr;

use vm_classfile::descriptor::ValueKind;

use super::native::{self, INTEGER_REGISTERS, Places, REGISTERS};
use super::{Landing, Position};
use crate::{Helper, Thread};

/// The function that does the work of every [`Helper`].
///
/// It gives the bits of the helper's result or, after [`Upcall::throw_to`], the exception. The
/// stubs answer the helpers for casts and array stores themselves if the object is null, or is of
/// the very class that a cast names.
pub type Service = unsafe extern "C" fn(&mut Upcall) -> u64;

/// One call of a helper. Its stub fills this in.
#[repr(C)]
pub struct Upcall {
    pub(super) helper: Helper,
    pub(super) thread: *const Thread,
    pub(super) caller: Position,
    pub(super) stack_arguments: u64,
    /// Only the stub of [`Helper::Invoke`] sets the float registers.
    pub(super) registers: [MaybeUninit<u64>; REGISTERS],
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
    pub fn words(&self) -> [u64; 3] {
        const { assert!(3 <= INTEGER_REGISTERS) };
        let first_int = match self.helper {
            Helper::NewArray | Helper::ThrowIndexOutOfBounds => 0,
            Helper::NewObjectArray | Helper::NewMultiArray => 1,
            _ => 3,
        };
        [0, 1, 2].map(|position| {
            // SAFETY: each stub sets the integer registers.
            let word = unsafe { self.registers[position].assume_init() };
            if position < first_int { word } else { native::clean(ValueKind::Int, word) }
        })
    }

    /// The bits of all arguments, those of 32 bits in the low half.
    ///
    /// # Safety
    /// The caller must have passed arguments of these kinds.
    pub unsafe fn arguments(
        &self,
        kinds: impl IntoIterator<Item = ValueKind>,
    ) -> impl Iterator<Item = u64> {
        let stack = ptr::with_exposed_provenance::<u64>(self.stack_arguments as usize);
        let mut places = Places::default();
        kinds.into_iter().map(move |kind| {
            let place = places.next(kind);
            // SAFETY: the argument was passed, so its register was saved or it is on the stack.
            let word = unsafe {
                match self.registers.get(place) {
                    Some(register) => register.assume_init(),
                    None => stack.add(place - REGISTERS).read(),
                }
            };
            native::clean(kind, word)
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
