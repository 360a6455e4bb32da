//! Walking compiled frames, for the collector, for stack traces and for exceptions.

use std::{iter, ptr};

use vm_classfile::CodeOffset;

use super::CodeCache;
use crate::CallSite;

/// A frame that waits for a call to return: a compiled method's, or that of a [`Gate`](super::Gate).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Position {
    // These two are laid out as a frame record is.
    pub(super) frame_pointer: u64,
    pub(super) return_address: u64,
}

/// A place at which execution can go on with an exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Landing {
    pub(super) address: u64,
    pub(super) frame_pointer: u64,
    pub(super) stack_pointer: u64,
}

impl Landing {
    fn new(address: u64, frame_pointer: u64, frame_size: usize) -> Self {
        Self { address, frame_pointer, stack_pointer: frame_pointer - frame_size as u64 }
    }
}

/// A compiled method's frame on the stack.
#[derive(Debug)]
pub struct Frame<'a, T> {
    data: &'a T,
    site: CallSite<'a>,
    code: u64,
    size: usize,
    pointer: u64,
}

impl<T> CodeCache<T> {
    /// The compiled frame at a position; `None` at that of a gate.
    ///
    /// # Safety
    /// The position comes from an [`Upcall`](super::Upcall) to this cache's service, or from a
    /// walk that started at one. That upcall must not return while the frame is used.
    pub unsafe fn frame(&self, position: Position) -> Option<Frame<'_, T>> {
        let after = self.methods.partition_point(|it| it.address < position.return_address);
        let method = &self.methods[after.checked_sub(1)?];
        Some(Frame {
            data: &method.data,
            site: method.call_sites.at((position.return_address - method.address) as usize)?,
            code: method.address,
            size: method.call_sites.frame_size(),
            pointer: position.frame_pointer,
        })
    }

    /// The compiled frames from a position to the nearest gate, newest first.
    ///
    /// # Safety
    /// As for [`frame`](Self::frame).
    pub unsafe fn frames(&self, position: Position) -> impl Iterator<Item = Frame<'_, T>> {
        // SAFETY: the caller vouches for the first position, and each other one follows from it.
        let frame = |position| unsafe { self.frame(position) };
        iter::successors(frame(position), move |callee| frame(callee.caller()))
    }

    /// Where the gate at this position takes an exception; `None` if no gate is there.
    pub fn exit(&self, position: Position) -> Option<Landing> {
        let mut entries = self.stubs.entries.iter();
        let entry = entries.find(|it| (it.address..it.end).contains(&position.return_address))?;
        Some(Landing::new(entry.handler, position.frame_pointer, entry.frame_size))
    }
}

impl<'a, T> Frame<'a, T> {
    /// What the method was installed with.
    pub fn data(&self) -> &'a T {
        self.data
    }

    /// The call that it waits for.
    pub fn site(&self) -> CallSite<'a> {
        self.site
    }

    /// The position of the next older frame.
    pub fn caller(&self) -> Position {
        // SAFETY: the frame is on the stack, and starts with a frame record.
        unsafe { ptr::with_exposed_provenance::<Position>(self.pointer as usize).read() }
    }

    /// Replaces each reference in the frame, null or not, with what `visit` makes of it.
    pub fn update_roots(&self, mut visit: impl FnMut(u64) -> u64) {
        for root in self.site.roots().iter().map(|&offset| self.word(offset)) {
            // SAFETY: the frame is on the stack and waits, and its stack map lists this word.
            unsafe { root.write(visit(root.read())) };
        }
    }

    /// The object whose [monitor](CallSite::monitor) must be left if an exception ends the frame.
    pub fn locked_object(&self) -> Option<u64> {
        // SAFETY: as for any root.
        self.site.monitor().map(|offset| unsafe { self.word(offset).read() })
    }

    /// The handler that starts at this bytecode offset; `None` if it does not cover the call.
    pub fn handler(&self, target: CodeOffset) -> Option<Landing> {
        let address = self.code + self.site.handler(target)? as u64;
        Some(Landing::new(address, self.pointer, self.size))
    }

    fn word(&self, offset: i32) -> *mut u64 {
        ptr::with_exposed_provenance_mut(self.pointer.wrapping_add_signed(offset.into()) as usize)
    }
}
