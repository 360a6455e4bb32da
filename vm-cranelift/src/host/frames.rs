//! Walking compiled frames, for the collector, for stack traces and for exceptions.

use vm_classfile::CodeOffset;

use super::bits::Bits;
use crate::{Address, CallSite, ExitFrame, FrameOffset, Reference, Source};

/// A frame that waits for a call to return: a compiled method's, or that of a [`Gate`](super::Gate).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Position {
    // These two are laid out as a frame record is.
    pub(super) frame_pointer: Address,
    pub(super) return_address: Address,
}

impl Position {
    /// That of the frame, without looking up its method.
    #[inline]
    pub fn frame_pointer(self) -> Address {
        self.frame_pointer
    }
}

/// A place at which execution can go on with an exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Landing {
    pub(super) address: Address,
    pub(super) frame_pointer: Address,
    pub(super) stack_pointer: Address,
}

impl Landing {
    pub(super) fn new(address: Address, frame_pointer: Address, frame_size: usize) -> Self {
        Self { address, frame_pointer, stack_pointer: frame_pointer.plus(-(frame_size as i64)) }
    }
}

/// A compiled method's frame on the stack.
#[derive(Debug)]
pub struct Frame<'a, T> {
    pub(super) data: &'a T,
    pub(super) site: CallSite<'a>,
    pub(super) code: Address,
    pub(super) size: usize,
    pub(super) pointer: Address,
}

impl<'a, T> Frame<'a, T> {
    /// What the method was installed with.
    pub fn data(&self) -> &'a T {
        self.data
    }

    /// The address of the method's code, which may not be [freed](super::CodeCache::free) yet.
    pub fn code(&self) -> Address {
        self.code
    }

    /// The call that it waits for.
    pub fn site(&self) -> CallSite<'a> {
        self.site
    }

    /// Its frame pointer, by which it [holds locks](crate::ThinLocks).
    pub fn pointer(&self) -> Address {
        self.pointer
    }

    /// The interpreter's frames for the [exit](crate::CallSites::exit) with this number, oldest first.
    pub fn exit(&self, number: u32) -> Option<impl Iterator<Item = ExitFrame<'a>> + use<'a, T>> {
        self.site.table.exit(number)
    }

    /// A value at an exit. Above one of 32 bits there may be anything.
    ///
    /// # Safety
    /// The source is of the exit that this frame has taken.
    pub unsafe fn read(&self, source: Source) -> Bits {
        match source {
            // SAFETY: the frame is on the stack, and the exit has written there.
            Source::Frame(offset) => unsafe { self.word(offset).read() }.into(),
            Source::Small(number) => Bits(i64::from(number) as u64),
        }
    }

    /// The position of the next older frame.
    pub fn caller(&self) -> Position {
        // SAFETY: the frame is on the stack, and starts with a frame record.
        unsafe { self.pointer.as_ptr::<Position>().read() }
    }

    /// Where the frame's references lie, null or not, for a collector that queues them.
    pub fn roots(&self) -> impl Iterator<Item = Address> {
        self.site.roots().iter().map(|offset| self.pointer.plus(offset.0.into()))
    }

    /// Replaces each reference in the frame, null or not, with what `visit` makes of it.
    pub fn update_roots(&self, mut visit: impl FnMut(Reference) -> Reference) {
        for root in self.site.roots().iter().map(|&offset| self.word(offset)) {
            // SAFETY: the frame is on the stack and waits, and its stack map lists this word.
            unsafe { root.write(visit(root.read())) };
        }
    }

    /// The object whose [monitor](CallSite::monitor) must be left if an exception ends the frame.
    pub fn locked_object(&self) -> Option<Reference> {
        // SAFETY: as for any root.
        self.site.monitor().map(|offset| unsafe { self.word(offset).read() })
    }

    /// The handler that starts at this bytecode offset; `None` if it does not cover the call.
    pub fn handler(&self, target: CodeOffset) -> Option<Landing> {
        let address = self.code.plus(self.site.handler(target)?.0.into());
        Some(Landing::new(address, self.pointer, self.size))
    }

    fn word(&self, offset: FrameOffset) -> *mut Reference {
        self.pointer.plus(offset.0.into()).as_ptr()
    }
}
