//! From the words that C or the interpreter passes to the types that natives take.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::ptr;

use vm_classfile::JavaStr;
use vm_jni::{Ref, RefKind};

use crate::model::{Class, Object, Place, Slot};
use crate::state::{Handle, Registers, Result, Thread};

/// A parameter that is no object.
pub trait Plain {
    const SLOTS: usize = 1;

    fn from_bits(bits: u64) -> Self;
}

/// A parameter of a native. For one that cannot be null, null throws `NullPointerException`.
pub trait Argument: Sized {
    /// An object comes as a `jobject`.
    fn from_word(thread: &mut Thread, word: u64) -> Result<Self>;

    /// Takes it from the first of the registers, and moves those on.
    #[inline(always)]
    fn from_registers(thread: &mut Thread, registers: &mut Registers) -> Result<Self> {
        let first = std::mem::replace(registers, registers.from(1));
        Self::from_word(thread, Handle::at(first.place()).map_or(0, |it| it.0.to_bits()))
    }
}

impl<T: Plain> Argument for T {
    #[inline(always)]
    fn from_word(_: &mut Thread, word: u64) -> Result<Self> {
        Ok(T::from_bits(word))
    }

    #[inline(always)]
    fn from_registers(_: &mut Thread, registers: &mut Registers) -> Result<Self> {
        Ok(T::from_bits(std::mem::replace(registers, registers.from(T::SLOTS)).slot(0).0))
    }
}

macro_rules! numbers {
    ($($number:ty: $slots:literal),*) => {$(
        impl Plain for $number {
            const SLOTS: usize = $slots;

            #[inline(always)]
            fn from_bits(bits: u64) -> Self {
                Slot(bits).get()
            }
        }
    )*};
}

numbers!(bool: 1, i8: 1, i32: 1, f32: 1, i64: 2, f64: 2);

/// What the native itself makes sense of.
impl Plain for Slot {
    fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// A pointer, which is good during the call.
impl Plain for Place<'static> {
    fn from_bits(bits: u64) -> Self {
        Self::at(bits as usize)
    }
}

/// A string of C, which is good during the call. Null is the empty one.
impl Plain for JavaStr<'static> {
    fn from_bits(bits: u64) -> Self {
        let pointer = ptr::with_exposed_provenance::<std::ffi::c_char>(bits as usize);
        if pointer.is_null() {
            return Self::default();
        }
        // SAFETY: the JDK's libraries pass such strings.
        Self::new(unsafe { CStr::from_ptr(pointer) }.to_bytes())
    }
}

impl Argument for Option<Handle> {
    #[inline(always)]
    fn from_word(thread: &mut Thread, word: u64) -> Result<Self> {
        Ok(Ref::from_bits(word).and_then(|reference| match reference.kind() {
            RefKind::Weak => {
                // SAFETY: C passes references that are in force.
                unsafe { reference.get() }.map(|word| thread.hold(Object::from_word(word)))
            }
            _ => Some(Handle(reference)),
        }))
    }
}

impl Argument for Handle {
    #[inline(always)]
    fn from_word(thread: &mut Thread, word: u64) -> Result<Self> {
        let object = Option::from_word(thread, word)?;
        thread.non_null(object)
    }
}

/// A `Class` object.
impl Argument for Class {
    #[inline(always)]
    fn from_word(thread: &mut Thread, word: u64) -> Result<Self> {
        Handle::from_word(thread, word).map(Handle::as_class)
    }
}

impl Argument for Option<Class> {
    fn from_word(thread: &mut Thread, word: u64) -> Result<Self> {
        Option::<Handle>::from_word(thread, word).map(|mirror| mirror.map(Handle::as_class))
    }
}

/// The [`Builtin`](crate::state::Builtin) that calls a native with these parameters. A leading `_`
/// passes over the receiver.
macro_rules! typed {
    (_, $($call:tt)*) => { typed!(@ 1, $($call)*) };
    (@ $skipped:literal, $($path:ident)::+($($argument:ident),*)) => {
        |thread, registers| {
            thread.scope(|thread| {
                let _registers = &mut registers.from($skipped);
                $(let $argument = $crate::natives::arguments::Argument::from_registers(thread, _registers)?;)*
                $($path)::+(thread, $($argument),*).map(|result| $crate::state::Value::from(result).slot())
            })
        }
    };
    ($($call:tt)*) => { typed!(@ 0, $($call)*) };
}

pub(super) use typed;
