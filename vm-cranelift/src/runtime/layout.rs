//! The shape of a VM's objects.

use crate::{Address, ClassWord, HeaderOffset};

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
    /// a loop, and at the start of each method that calls another. A VM of one thread needs no polls.
    pub const fn polls(mut self, wanted: bool) -> Self {
        self.polls = wanted;
        self
    }
}

impl Default for Layout {
    fn default() -> Self {
        Self::new()
    }
}
