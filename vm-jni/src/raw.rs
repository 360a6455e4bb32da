//! The types in which C's arguments arrive.
//!
//! `unsafe`: each type here is made only by C's calling a JNI function, or from a slot that this
//! crate has just filled, and none is kept past that function. So JNI's rules for the caller hold
//! for every value, and the functions that take them are safe Rust.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};
use std::num::NonZeroUsize;
use std::ptr::{self, NonNull};
use std::slice;

use vm_classfile::JavaStr;
use vm_classfile::descriptor::Primitive;

use crate::kind::Kind;
use crate::locals::Locals;
use crate::machine::VaList;
use crate::reference::{Ref, RefKind};
use crate::vm::Vm;

/// A `jobject`: null, or a reference of any kind.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Handle(Option<Ref>);

/// A strong reference that holds an object.
#[derive(Clone, Copy)]
pub(crate) struct Held(Ref);

impl Handle {
    pub fn reference(self) -> Option<Ref> {
        self.0
    }

    pub fn word(self) -> Option<NonZeroUsize> {
        // SAFETY: C may pass only references that are in force.
        unsafe { self.0?.get() }
    }

    pub fn object<V: Vm>(self) -> Option<V::Object> {
        // SAFETY: the collector keeps the slot up to date.
        self.word().map(|word| unsafe { V::object_from_word(word) })
    }

    /// Keeps the object of a weak reference from dying in the middle of a function.
    pub fn hold(self, locals: &Locals) -> Option<Held> {
        let (reference, word) = (self.0?, self.word()?);
        Some(Held(if reference.kind() == RefKind::Weak { locals.push(word) } else { reference }))
    }
}

impl Held {
    pub fn new<V: Vm>(locals: &Locals, object: V::Object) -> Self {
        Self(locals.push(V::object_to_word(object)))
    }

    pub fn reference(self) -> Ref {
        self.0
    }

    pub fn object<V: Vm>(self) -> V::Object {
        Handle(Some(self.0)).object::<V>().expect("a reference was deleted while it was in use")
    }
}

/// A `jmethodID`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct MethodId(Option<NonZeroUsize>);

impl MethodId {
    pub fn get<V: Vm>(self) -> V::Method {
        // SAFETY: C may pass only what it was given, while the class is loaded.
        unsafe { V::method_from_word(self.0.expect("a jmethodID is null")) }
    }
}

/// A `jfieldID`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct FieldId(Option<NonZeroUsize>);

impl FieldId {
    pub fn get<V: Vm>(self) -> V::Field {
        // SAFETY: C may pass only what it was given, while the class is loaded.
        unsafe { V::field_from_word(self.0.expect("a jfieldID is null")) }
    }
}

/// A C string in modified UTF-8, or null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Text(Option<NonNull<c_char>>);

impl Text {
    pub fn get(&self) -> Option<JavaStr<'_>> {
        // SAFETY: C must end it with a zero.
        self.0.map(|start| JavaStr::new(unsafe { CStr::from_ptr(start.as_ptr()) }.to_bytes()))
    }
}

/// An array of C's, whose length another argument gives.
#[repr(transparent)]
pub(crate) struct Input<T>(*const T);

impl<T> Input<T> {
    pub fn get(&self, length: usize) -> &[T] {
        if length == 0 {
            return &[];
        }
        assert!(!self.0.is_null(), "a buffer is null");
        // SAFETY: C must pass as many as it says.
        unsafe { slice::from_raw_parts(self.0, length) }
    }
}

/// Room of C's for a result, which JNI says is large enough.
#[repr(transparent)]
pub(crate) struct Output<T>(*mut T);

impl<T> Output<T> {
    /// Writes the values, unless this is null.
    pub fn fill(self, values: impl IntoIterator<Item = T>) {
        if !self.0.is_null() {
            // SAFETY: C must give room for the whole result.
            let write = |(index, value)| unsafe { self.0.add(index).write_unaligned(value) };
            values.into_iter().enumerate().for_each(write);
        }
    }
}

/// Memory on loan to C, which a `Release` function gets back: a copy, or a pinned array.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub(crate) struct Loan(Option<NonNull<u8>>);

impl Loan {
    pub const NULL: Self = Self(None);

    /// Room for some bytes, or null if there is no memory.
    fn allocate(size: usize) -> Self {
        // SAFETY: any size may be asked for.
        Self(NonNull::new(unsafe { libc::malloc(size.max(1)) }.cast()))
    }

    /// A copy of the first `length` values, and then a zero.
    pub fn terminated<T: Default>(length: usize, values: impl Iterator<Item = T>) -> Self {
        let copy = Self::allocate((length + 1) * size_of::<T>());
        Output(copy.as_ptr().cast()).fill(values.take(length).chain([T::default()]));
        copy
    }

    /// Ends the loan of a copy.
    pub fn free(self) {
        // SAFETY: C must give back what it was lent, once.
        unsafe { libc::free(self.as_ptr().cast()) }
    }

    fn as_ptr(self) -> *mut u8 {
        self.0.map_or(ptr::null_mut(), NonNull::as_ptr)
    }
}

/// Elements of a primitive array, where they are until the next safepoint.
///
/// Java may write them at any time, so they are never a slice.
pub(crate) struct Elements {
    start: NonNull<u8>,
    element_size: usize,
    length: usize,
}

impl Elements {
    pub fn of<V: Vm>(thread: &mut V::Thread<'_>, array: V::Object) -> Self {
        let (element, start) = V::elements(thread, array).expect("an array is not primitive");
        Self { start, element_size: element.size(), length: V::array_length(thread, array) }
    }

    pub fn len(&self) -> usize {
        self.length
    }

    fn size(&self) -> usize {
        self.length * self.element_size
    }

    fn address<T>(&self, start: usize, length: usize) -> *mut T {
        assert_eq!(size_of::<T>(), self.element_size, "an array has another type of element");
        assert!(start + length <= self.length);
        self.start.as_ptr().cast::<T>().wrapping_add(start)
    }

    pub fn read<T>(&self, start: usize, length: usize, to: Output<T>) {
        copy(self.address::<T>(start, length).cast(), to.0.cast(), length * size_of::<T>());
    }

    pub fn write<T>(&self, start: usize, length: usize, from: Input<T>) {
        copy(from.0.cast(), self.address::<T>(start, length).cast(), length * size_of::<T>());
    }

    pub fn in_place(&self) -> Loan {
        Loan(Some(self.start))
    }

    pub fn copy_out(&self) -> Loan {
        let loan = Loan::allocate(self.size());
        if loan != Loan::NULL {
            copy(self.start.as_ptr(), loan.as_ptr(), self.size());
        }
        loan
    }

    pub fn copy_in(&self, loan: Loan) {
        copy(loan.as_ptr(), self.start.as_ptr(), self.size());
    }
}

/// Copies between an array and C's memory, which may be a pinned part of the same array.
fn copy(from: *const u8, to: *mut u8, size: usize) {
    if size > 0 {
        assert!(!from.is_null() && !to.is_null(), "a buffer is null");
        // SAFETY: `Elements` keeps within the array, and C must give as much as it says.
        unsafe { ptr::copy(from, to, size) }
    }
}

/// The arguments of a Java method, in one of the forms that C has for them.
pub(crate) trait Arguments {
    /// A reader of the bits of each argument in turn, given its kind.
    fn reader(self) -> impl FnMut(Kind) -> u64;
}

/// A `va_list`.
#[repr(transparent)]
pub(crate) struct List(*const VaList);

impl Arguments for List {
    fn reader(self) -> impl FnMut(Kind) -> u64 {
        // SAFETY: C must pass a list. This is `va_copy`, so that the caller's stays as it is.
        let mut list = unsafe { self.0.read() };
        move |kind| {
            // SAFETY: C must pass the arguments of the method's descriptor.
            let bits = unsafe { list.next(kind.is_floating()) };
            match kind {
                Kind::Float => (f64::from_bits(bits) as f32).to_bits().into(),
                _ => bits,
            }
        }
    }
}

/// An array of `jvalue`.
#[repr(transparent)]
pub(crate) struct Array(*const u64);

impl Arguments for Array {
    fn reader(mut self) -> impl FnMut(Kind) -> u64 {
        move |kind| {
            let value = self.0;
            self.0 = value.wrapping_add(1);
            // SAFETY: C must set each value's member of that kind. The other bytes are not read.
            unsafe {
                match kind {
                    Kind::Boolean | Kind::Byte => value.cast::<u8>().read().into(),
                    Kind::Char | Kind::Short => value.cast::<u16>().read().into(),
                    Kind::Int | Kind::Float => value.cast::<u32>().read().into(),
                    _ => value.read(),
                }
            }
        }
    }
}

/// A C type that stands for a Java type.
pub(crate) trait Value: Copy {
    const KIND: Kind;

    fn from_bits(bits: u64) -> Self;

    /// What a field holds for it.
    fn to_field(self) -> u64;
}

/// The element of a primitive array.
pub(crate) trait Element {
    const PRIMITIVE: Primitive;
}

/// `jboolean`, in which C may pass any byte.
pub(crate) type Boolean = u8;

macro_rules! primitives {
    ($($type:ty: $kind:ident, $from_bits:expr, $to_field:expr;)*) => {$(
        impl Value for $type {
            const KIND: Kind = Kind::$kind;

            fn from_bits(bits: u64) -> Self {
                $from_bits(bits)
            }

            fn to_field(self) -> u64 {
                $to_field(self)
            }
        }

        impl Element for $type {
            const PRIMITIVE: Primitive = Primitive::$kind;
        }
    )*};
}

primitives! {
    // A field keeps the lowest bit, as with `putfield`.
    Boolean: Boolean, |bits| bits as u8, |value| u64::from(value & 1);
    i8: Byte, |bits| bits as i8, |value| value as u64;
    u16: Char, |bits| bits as u16, u64::from;
    i16: Short, |bits| bits as i16, |value| value as u64;
    i32: Int, |bits| bits as i32, |value| value as u64;
    i64: Long, |bits| bits as i64, |value| value as u64;
    f32: Float, |bits| f32::from_bits(bits as u32), |value: f32| value.to_bits().into();
    f64: Double, f64::from_bits, f64::to_bits;
}

impl Value for Handle {
    const KIND: Kind = Kind::Reference;

    fn from_bits(bits: u64) -> Self {
        Self(Ref::from_bits(bits))
    }

    fn to_field(self) -> u64 {
        self.word().map_or(0, |word| word.get() as u64)
    }
}

impl Value for () {
    const KIND: Kind = Kind::Void;

    fn from_bits(_: u64) {}

    fn to_field(self) -> u64 {
        0
    }
}
