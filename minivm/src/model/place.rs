//! Reading and writing a field, an element or foreign memory.
//!
//! `unsafe`: a place is a bare address. Whoever makes one has checked that it lies in its object, or
//! has the word of Java's `Unsafe` for it. Threads may race on it, as Java allows.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::sync::atomic::Ordering::{Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, AtomicU64, fence};
use std::{ptr, slice};

use super::slot::{Scalar, Slot, Storage};

/// An address that is good for `'h`: inside an object, until the next safepoint.
///
/// Writing a reference into an object takes the collector's barrier too, which is not here.
#[derive(Clone, Copy, Debug)]
pub struct Place<'h>(*mut u8, PhantomData<&'h ()>);

impl<'h> Place<'h> {
    #[inline(always)]
    pub fn at(address: usize) -> Self {
        Self(ptr::with_exposed_provenance_mut(address), PhantomData)
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.expose_provenance()
    }

    #[inline(always)]
    pub fn plus(self, bytes: usize) -> Self {
        Self(self.0.wrapping_add(bytes), PhantomData)
    }

    #[inline(always)]
    pub fn read<T: Copy>(self) -> T {
        // SAFETY: see the top of this file.
        unsafe { self.0.cast::<T>().read_unaligned() }
    }

    #[inline(always)]
    pub fn write<T: Copy>(self, value: T) {
        // SAFETY: see the top of this file.
        unsafe { self.0.cast::<T>().write_unaligned(value) }
    }

    #[inline(always)]
    pub fn get<T: Scalar>(self) -> T {
        self.load(T::STORAGE).get()
    }

    #[inline(always)]
    pub fn load(self, storage: Storage) -> Slot {
        match storage {
            Storage::Boolean => Slot(self.read::<u8>().into()),
            Storage::Byte => self.read::<i8>().into(),
            Storage::Char => self.read::<u16>().into(),
            Storage::Short => self.read::<i16>().into(),
            Storage::Int | Storage::Float => self.read::<i32>().into(),
            Storage::Long | Storage::Double | Storage::Reference => self.read(),
        }
    }

    #[inline(always)]
    pub fn store(self, storage: Storage, Slot(bits): Slot) {
        match storage {
            Storage::Boolean => self.write(bits as u8 & 1),
            Storage::Byte => self.write(bits as u8),
            Storage::Char | Storage::Short => self.write(bits as u16),
            Storage::Int | Storage::Float => self.write(bits as u32),
            Storage::Long | Storage::Double => self.write(bits),
            // Whoever finds the object must see its header and its final fields.
            Storage::Reference => self.atomic::<AtomicU64>().store(bits, Release),
        }
    }

    #[inline(always)]
    pub fn load_volatile(self, storage: Storage) -> Slot {
        match storage.size() {
            1 => storage.narrow(Slot(self.atomic::<AtomicU8>().load(SeqCst).into())),
            2 => storage.narrow(Slot(self.atomic::<AtomicU16>().load(SeqCst).into())),
            4 => Slot(self.atomic::<AtomicU32>().load(SeqCst).into()),
            _ => Slot(self.atomic::<AtomicU64>().load(SeqCst)),
        }
    }

    #[inline(always)]
    pub fn store_volatile(self, storage: Storage, value: Slot) {
        match storage.size() {
            1 => self.atomic::<AtomicU8>().store(storage.narrow(value).0 as u8, SeqCst),
            2 => self.atomic::<AtomicU16>().store(value.0 as u16, SeqCst),
            4 => self.atomic::<AtomicU32>().store(value.0 as u32, SeqCst),
            _ => self.atomic::<AtomicU64>().store(value.0, SeqCst),
        }
    }

    /// Stores `new` in 4 or 8 bytes if they have `expected`. It gives what was there either way.
    #[inline(always)]
    pub fn exchange(self, storage: Storage, expected: Slot, new: Slot) -> Result<Slot, Slot> {
        if storage.size() == 8 {
            let found =
                self.atomic::<AtomicU64>().compare_exchange(expected.0, new.0, SeqCst, SeqCst);
            return found.map(Slot).map_err(Slot);
        }
        let (word, widen) = (self.atomic::<AtomicU32>(), |found: u32| Slot(found.into()));
        word.compare_exchange(expected.0 as u32, new.0 as u32, SeqCst, SeqCst)
            .map(widen)
            .map_err(widen)
    }

    #[inline(always)]
    pub fn byte(self) -> &'h AtomicU8 {
        self.atomic()
    }

    #[inline(always)]
    pub fn word(self) -> &'h AtomicU64 {
        self.atomic()
    }

    pub fn flag(self) -> &'h AtomicBool {
        self.atomic()
    }

    /// The values from here on, which no other thread changes or may care about.
    #[inline]
    pub fn slice<T: Copy>(self, length: usize) -> &'h [T] {
        // SAFETY: see the top of this file.
        unsafe { slice::from_raw_parts(self.0.cast(), length) }
    }

    #[inline]
    pub fn fill_from<T: Copy>(self, values: &[T]) {
        // SAFETY: see the top of this file.
        unsafe { self.0.copy_from(values.as_ptr().cast(), size_of_val(values)) }
    }

    pub fn fill(self, byte: u8, length: usize) {
        // SAFETY: see the top of this file.
        unsafe { self.0.write_bytes(byte, length) }
    }

    /// The two may overlap. Aligned values of up to 8 bytes are never torn, as `memmove` has it.
    #[inline]
    pub fn copy_from(self, source: Place<'_>, bytes: usize) {
        fence(Release);
        // SAFETY: see the top of this file.
        unsafe { self.0.copy_from(source.0, bytes) }
    }

    #[inline(always)]
    fn atomic<A>(self) -> &'h A {
        // SAFETY: see the top of this file. Fields and elements are aligned.
        unsafe { &*self.0.cast() }
    }
}
