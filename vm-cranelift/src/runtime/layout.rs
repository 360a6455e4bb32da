//! The shape of a VM's objects.

use crate::{Address, ClassWord, HeaderOffset, ThreadOffset, VtableOffset};

/// How an object leads to its [`ClassWord`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClassField {
    /// The object has the word at this offset.
    Word(HeaderOffset),
    /// The object has the word's low 32 bits at this offset, and the others are 0.
    Narrow(HeaderOffset),
    /// The object has a 32-bit number, which picks the word from a table.
    Numbered {
        /// Where the number lies in the object.
        offset: HeaderOffset,
        /// The address of the table, which never moves.
        table: Address,
    },
}

/// What the collector must learn when a reference is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum WriteBarrier {
    /// Nothing.
    #[default]
    None,
    /// After a store into an object, the byte at `base + (address >> shift)` is set to 0.
    /// Static fields are roots, and mark no card.
    Cards {
        /// The address of the card for address 0.
        base: Address,
        /// The logarithm of the bytes that a card covers.
        shift: u8,
    },
    /// [`Helper::StoreReference`](crate::Helper::StoreReference) makes each store.
    Helper,
    /// After a store into an object that has one of these bits set, the code calls
    /// [`Helper::Remember`](crate::Helper::Remember). It leaves that out for null, and for an
    /// object that it has [allocated](Layout::bump) since the last safepoint.
    Remember {
        /// The byte that has the bits.
        flags: HeaderOffset,
        /// The bits.
        mask: u8,
    },
}

/// The zeroed memory from which a thread takes objects, in multiples of 8 bytes.
///
/// The code writes the class, and an array's length. Without room it calls the usual helper.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bump {
    /// The address of the next object.
    pub cursor: ThreadOffset,
    /// The address at which the memory ends.
    pub limit: ThreadOffset,
    /// The most bytes that an object from there may have.
    pub largest: u32,
}

/// Locks that a thread takes by swapping its number for a 0 in the object, as `vm-threads` has them.
///
/// The thread also has a stack of what it holds. An entry is two words: the object, and the frame
/// pointer. Below the first lies one with a null object. The code calls the usual
/// helper if a swap fails, if the stack or the count is full, or to leave a lock that is not the newest.
/// While a lock has waiters, or holds that it does not count, the rest of its word must differ from
/// the owner's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ThinLocks {
    /// The object's 32 bits.
    pub word: HeaderOffset,
    /// The thread's 32-bit number.
    pub owner: ThreadOffset,
    /// The run of bits in the word that counts its owner's holds after the first, or 0.
    pub nesting: u32,
    /// The address of the next entry.
    pub cursor: ThreadOffset,
    /// The address at which the entries end.
    pub limit: ThreadOffset,
}

/// Where compiled code finds the parts of an object.
///
/// A reference is the 64-bit address of its object, or 0 for `null`. By default an object starts
/// with its class word, an array has its 32-bit length at 8 and its elements from 16, there are
/// no barriers, and the code polls.
///
/// ```
/// use vm_cranelift::{Address, ClassField, HeaderOffset, Layout, WriteBarrier};
///
/// // A mark word, the class, and then an array's length; a card for each 512 bytes.
/// const LAYOUT: Layout = Layout::new()
///     .class(ClassField::Word(HeaderOffset(8)))
///     .arrays(HeaderOffset(16), HeaderOffset(24))
///     .write_barrier(WriteBarrier::Cards { base: Address(0x7000_0000), shift: 9 });
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Layout {
    pub(crate) class: ClassField,
    pub(crate) array_length: HeaderOffset,
    pub(crate) array_elements: HeaderOffset,
    pub(crate) boolean_array: Option<ClassWord>,
    pub(crate) write_barrier: WriteBarrier,
    pub(crate) load_barrier: bool,
    pub(crate) polls: bool,
    pub(crate) bump: Option<Bump>,
    pub(crate) thin_locks: Option<ThinLocks>,
    pub(crate) element_probe: Option<VtableOffset>,
    pub(crate) called_cell: Option<ThreadOffset>,
    pub(crate) absolute_bit: Option<u8>,
}

impl Layout {
    /// The defaults.
    pub const fn new() -> Self {
        Self {
            class: ClassField::Word(HeaderOffset(0)),
            array_length: HeaderOffset(8),
            array_elements: HeaderOffset(16),
            boolean_array: None,
            write_barrier: WriteBarrier::None,
            load_barrier: false,
            polls: true,
            bump: None,
            thin_locks: None,
            element_probe: None,
            called_cell: None,
            absolute_bit: None,
        }
    }

    /// Sets how an object leads to its class.
    pub const fn class(mut self, class: ClassField) -> Self {
        self.class = class;
        self
    }

    /// Sets where an array has its length, and its first element.
    pub const fn arrays(mut self, length: HeaderOffset, elements: HeaderOffset) -> Self {
        (self.array_length, self.array_elements) = (length, elements);
        self
    }

    /// Gives the class word of `boolean[]`, so that `bastore` keeps one bit there, as the JVMS
    /// demands. Without it, it keeps eight: `javac` never stores any other value than 0 or 1.
    pub const fn boolean_array(mut self, class: ClassWord) -> Self {
        self.boolean_array = Some(class);
        self
    }

    /// Sets the barrier on stores of references.
    pub const fn write_barrier(mut self, barrier: WriteBarrier) -> Self {
        self.write_barrier = barrier;
        self
    }

    /// Has [`Helper::LoadReference`](crate::Helper::LoadReference) load each reference from a
    /// field, an array or a constant's root.
    pub const fn load_barrier(mut self, wanted: bool) -> Self {
        self.load_barrier = wanted;
        self
    }

    /// Sets whether the code looks for a [request](crate::Thread::request_poll): at each turn of
    /// a loop, and when a method that has called another returns. A VM of one thread needs no polls.
    pub const fn polls(mut self, wanted: bool) -> Self {
        self.polls = wanted;
        self
    }

    /// Has the code allocate small objects itself, unless its class field is
    /// [numbered](ClassField::Numbered).
    pub const fn bump(mut self, bump: Bump) -> Self {
        self.bump = Some(bump);
        self
    }

    /// Has the code enter and leave free monitors itself.
    pub const fn thin_locks(mut self, locks: ThinLocks) -> Self {
        self.thin_locks = Some(locks);
        self
    }

    /// Says where the class of an array of references has a [`Probe`](crate::Probe) that hits only
    /// for what the array may hold. If it misses, [`Helper::CanStore`](crate::Helper::CanStore) decides.
    pub const fn element_probe(mut self, offset: VtableOffset) -> Self {
        self.element_probe = Some(offset);
        self
    }

    /// Says that a vtable, an itable and a selection give the address of a method's
    /// [cell](crate::Callee::through), and not that of its code. So new code takes one store to put in
    /// place. Before each call the cell's address is left in the thread at `called`, where
    /// [`Helper::Invoke`](crate::Helper::Invoke) learns which method was meant; 0 if it is called directly.
    pub const fn cells(mut self, called: ThreadOffset) -> Self {
        self.called_cell = Some(called);
        self
    }

    /// Gives the number of a bit that makes an offset of [`Unsafe`](crate::Intrinsic::Unsafe) an
    /// address, whatever its object. So static fields can lie outside the heap.
    pub const fn absolute_bit(mut self, bit: u8) -> Self {
        self.absolute_bit = Some(bit);
        self
    }
}

impl Default for Layout {
    fn default() -> Self {
        Self::new()
    }
}
