//! One block of memory: a part that never moves, and two spaces that objects are copied between.
//!
//! ```text
//! memory   | statics and globals | space | space |
//! object   | class id: u32 | hash: u32 | fields, where vm-classfile's layout puts them
//! array    | class id: u32 | hash: u32 | length: u32 | unused: u32 | elements
//! ```
//!
//! Addresses are real ones, so that machine code can use them. Here they are turned back into
//! indices, which needs no `unsafe`. All memory that is not in use is zero.

use std::ops::Range;

use vm_classfile::descriptor::Primitive;

use super::{Address, Ref, Slot, Storage};

pub const CLASS_ID: usize = 0;
pub const HASH: usize = 4;
pub const HEADER_SIZE: usize = 8;
pub const ARRAY_LENGTH: usize = 8;
pub const ARRAY_ELEMENTS: usize = 16;
pub const ALIGNMENT: usize = 8;

const PERMANENT_SIZE: usize = 32 << 20;
/// Room beyond `-Xmx` in each space, in which to make an `OutOfMemoryError`.
const RESERVE: usize = 256 << 10;
/// How far into its space the first object may be put.
const MAX_SHIFT: usize = 61 * ALIGNMENT;

/// The fixed address of a reference that the collector keeps up to date for good.
#[derive(Clone, Copy, Debug)]
pub struct Global(pub Address);

pub struct Heap {
    memory: Box<[u8]>,
    /// What is still free of the part that never moves.
    permanent: Range<Address>,
    /// Every reference in that part.
    pub globals: Vec<Global>,
    spaces: [Address; 2],
    /// Where the objects are. The next goes at the end.
    pub objects: Range<Address>,
    /// How many bytes of objects there may be before a collection.
    capacity: usize,
    pub max_capacity: usize,
    pub collect_always: bool,
    flips: usize,
    pub last_hash: u32,
}

impl Heap {
    pub const INITIAL_CAPACITY: usize = 1 << 20;

    pub fn new(max_capacity: usize, collect_always: bool) -> Self {
        let space_size = (max_capacity + RESERVE + MAX_SHIFT).next_multiple_of(ALIGNMENT);
        // The system hands out zeroed pages only as they are touched.
        let mut memory = vec![0; PERMANENT_SIZE + 2 * space_size].into_boxed_slice();
        let base = memory.as_mut_ptr().expose_provenance();
        let first_space = base + PERMANENT_SIZE;
        Self {
            memory,
            permanent: base..first_space,
            globals: Vec::new(),
            spaces: [first_space, first_space + space_size],
            objects: first_space..first_space,
            capacity: Self::INITIAL_CAPACITY,
            max_capacity,
            collect_always,
            flips: 0,
            last_hash: 0x2545_f491,
        }
    }

    pub fn used(&self) -> usize {
        self.objects.len()
    }

    pub fn capacity(&self) -> usize {
        self.capacity.max(self.used())
    }

    /// Takes memory for an object, unless it is time to collect.
    pub fn take(&mut self, size: usize) -> Option<Ref> {
        (self.used() + size <= self.capacity).then(|| self.bump(size))
    }

    /// Takes memory for an object that need not fit under `-Xmx`.
    pub fn take_from_reserve(&mut self, size: usize) -> Option<Ref> {
        (self.used() + size <= self.max_capacity + RESERVE).then(|| self.bump(size))
    }

    /// Takes memory that is known to be there.
    pub fn bump(&mut self, size: usize) -> Ref {
        let object = Ref(self.objects.end);
        self.objects.end += size;
        object
    }

    /// Takes memory that never moves, and has references at these offsets.
    pub fn take_permanent(&mut self, size: usize, references: &[u32]) -> Option<Address> {
        let start = self.permanent.start;
        if size > self.permanent.len() {
            return None;
        }
        self.permanent.start += size;
        self.globals.extend(references.iter().map(|&offset| Global(start + offset as usize)));
        Some(start)
    }

    /// Goes over to the empty space, and returns where the objects were.
    pub fn flip(&mut self) -> Range<Address> {
        self.flips += 1;
        // Start at a new place each time, so that a stale address does not become right again.
        let start = self.spaces[self.flips % 2] + self.flips * ALIGNMENT % MAX_SHIFT;
        std::mem::replace(&mut self.objects, start..start)
    }

    /// Makes room for `wanted` bytes, and for enough garbage that collections stay rare.
    pub fn grow(&mut self, wanted: usize) {
        self.capacity = (3 * self.used() + wanted).clamp(self.capacity, self.max_capacity);
    }

    fn indices(&self, address: Address, length: usize) -> Range<usize> {
        let start = address - self.memory.as_ptr().addr();
        start..start + length
    }

    pub fn bytes(&self, address: Address, length: usize) -> &[u8] {
        &self.memory[self.indices(address, length)]
    }

    pub fn bytes_mut(&mut self, address: Address, length: usize) -> &mut [u8] {
        let indices = self.indices(address, length);
        &mut self.memory[indices]
    }

    /// Copies bytes between places that may overlap.
    pub fn copy(&mut self, from: Address, to: Address, length: usize) {
        let (from, to) = (self.indices(from, length), self.indices(to, length));
        self.memory.copy_within(from, to.start);
    }

    fn read<const N: usize>(&self, address: Address) -> [u8; N] {
        self.bytes(address, N).try_into().expect("N bytes were asked for")
    }

    fn write<const N: usize>(&mut self, address: Address, bytes: [u8; N]) {
        self.bytes_mut(address, N).copy_from_slice(&bytes);
    }

    pub fn word(&self, address: Address) -> u32 {
        u32::from_ne_bytes(self.read(address))
    }

    pub fn set_word(&mut self, address: Address, word: u32) {
        self.write(address, word.to_ne_bytes());
    }

    pub fn reference(&self, address: Address) -> Ref {
        Ref(Address::from_ne_bytes(self.read(address)))
    }

    pub fn set_reference(&mut self, address: Address, object: Ref) {
        self.write(address, object.0.to_ne_bytes());
    }

    #[inline]
    pub fn load(&self, address: Address, storage: Storage) -> Slot {
        use Primitive::*;
        let Storage::Primitive(primitive) = storage else { return self.reference(address).into() };
        match primitive {
            Boolean | Byte => i32::from(i8::from_ne_bytes(self.read(address))).into(),
            Char => i32::from(u16::from_ne_bytes(self.read(address))).into(),
            Short => i32::from(i16::from_ne_bytes(self.read(address))).into(),
            Int | Float => i32::from_ne_bytes(self.read(address)).into(),
            Long | Double => i64::from_ne_bytes(self.read(address)).into(),
        }
    }

    #[inline]
    pub fn store(&mut self, address: Address, storage: Storage, value: Slot) {
        use Primitive::*;
        match storage {
            Storage::Reference => self.set_reference(address, value.get()),
            Storage::Primitive(Boolean) => self.write(address, [value.0 as u8 & 1]),
            Storage::Primitive(Byte) => self.write(address, [value.0 as u8]),
            Storage::Primitive(Char | Short) => self.write(address, (value.0 as u16).to_ne_bytes()),
            Storage::Primitive(Int | Float) => self.set_word(address, value.0 as u32),
            Storage::Primitive(Long | Double) => self.write(address, value.0.to_ne_bytes()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Heap;

    #[test]
    fn what_never_moves_has_32_mib() {
        let mut heap = Heap::new(1 << 20, false);
        assert!(heap.take_permanent(32 << 20, &[]).is_some());
        assert!(heap.take_permanent(8, &[]).is_none());
    }
}
