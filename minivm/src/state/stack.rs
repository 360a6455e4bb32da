//! A thread's Java stack.
//!
//! ```text
//! | registers, growing up ->                  <- frames, growing down |
//! ```
//!
//! A callee's first registers are the arguments on its caller's operand stack. Compiled code has its
//! frames on the native stack: here one frame without a method stands for a run of them.
//!
//! `unsafe`: [`Stack::push`] checks that a method's registers fit, and verified code names no others.
//! Only the stack's thread changes it, and another reads it only while that one is stopped.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::{io, ptr, slice};

use memmap2::{MmapOptions, MmapRaw};
use vm_cranelift::host::Position;

use super::locks::Holder;
use crate::model::{Method, MethodRef, Object, Pc, Place, Program, Register, Scalar, Site, Slot};

/// The registers of one frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Registers(*mut Slot);

impl Registers {
    #[inline(always)]
    pub fn slot(self, register: Register) -> Slot {
        // SAFETY: see the top of this file.
        unsafe { self.0.add(register.into()).read() }
    }

    #[inline(always)]
    pub fn get<T: Scalar>(self, register: Register) -> T {
        self.slot(register).get()
    }

    /// It is good until the next safepoint.
    #[inline(always)]
    pub fn object<'h>(self, register: Register) -> Option<Object<'h>> {
        Object::from_slot(self.slot(register))
    }

    #[inline(always)]
    pub fn set(self, register: Register, value: impl Into<Slot>) {
        // SAFETY: see the top of this file.
        unsafe { self.0.add(register.into()).write(value.into()) }
    }

    /// The registers from this one on.
    #[inline(always)]
    pub fn from(self, register: usize) -> Self {
        Self(self.0.wrapping_add(register))
    }

    #[inline(always)]
    pub fn place(self) -> Place<'static> {
        Place::at(self.0.expose_provenance())
    }
}

#[repr(C)]
pub struct Frame {
    pub method: Cell<Option<MethodRef>>,
    pub registers: Registers,
    /// Out of date while the interpreter's loop runs the frame.
    pub pc: Cell<Pc>,
}

/// What a frame stands for.
#[derive(Clone, Copy)]
pub enum Activity {
    Interpreted(MethodRef, &'static Program, Site),
    /// A native method, or one that has not started. Its registers have only its arguments.
    Outside(MethodRef),
    /// The compiled frames from this position to the nearest gate.
    Compiled(Position),
    /// The VM has called Java here.
    Boundary,
}

impl Frame {
    #[inline]
    pub fn activity(&self) -> Activity {
        let Some(method) = self.method.get() else {
            return match self.pc.get() {
                pc if pc == Pc::UPCALL => Activity::Compiled(self.registers.place().read()),
                _ => Activity::Boundary,
            };
        };
        let place = method.program.get().and_then(|it| Some((it, it.site(self.pc.get())?)));
        place
            .map_or(Activity::Outside(method), |(it, site)| Activity::Interpreted(method, it, site))
    }

    #[inline]
    pub fn holder(&self) -> Holder {
        Holder(ptr::from_ref(self).addr())
    }

    /// Has it stand for the compiled frames that have called the VM.
    #[inline]
    pub fn set_compiled(&self, position: Position) {
        const { assert!(size_of::<Position>() <= Method::SPARE_REGISTERS * size_of::<Slot>()) };
        self.registers.place().write(position);
        self.pc.set(Pc::UPCALL);
    }
}

pub struct Stack {
    /// The newest frame; the end of the memory if there is none.
    top: Cell<*mut Frame>,
    end: *mut Frame,
    start: Registers,
    memory: RefCell<Option<MmapRaw>>,
}

impl Stack {
    pub fn new(size: usize) -> io::Result<Self> {
        let size = size.next_multiple_of(size_of::<Frame>());
        let memory = MmapRaw::from(MmapOptions::new().len(size).no_reserve_swap().map_anon()?);
        let (start, end) =
            (memory.as_mut_ptr(), memory.as_mut_ptr().wrapping_add(size).cast::<Frame>());
        Ok(Self {
            top: end.into(),
            end,
            start: Registers(start.cast()),
            memory: Some(memory).into(),
        })
    }

    /// Gives the memory back, once the thread has ended.
    pub fn release(&self) {
        assert_eq!(self.depth(), 0, "the thread has no frames left");
        self.memory.take();
    }

    #[inline(always)]
    pub fn depth(&self) -> usize {
        (self.end.addr() - self.top.get().addr()) / size_of::<Frame>()
    }

    /// Newest first.
    pub fn frames(&self) -> &[Frame] {
        // SAFETY: see the top of this file.
        unsafe { slice::from_raw_parts(self.top.get(), self.depth()) }
    }

    /// There must be a frame.
    #[inline(always)]
    pub fn top(&self) -> &Frame {
        debug_assert_ne!(self.top.get(), self.end);
        // SAFETY: see the top of this file.
        unsafe { &*self.top.get() }
    }

    /// The registers that no frame uses.
    #[inline]
    pub fn unused(&self) -> Registers {
        self.frames().first().map_or(self.start, |top| {
            top.registers.from(top.method.get().map_or(Method::SPARE_REGISTERS, |it| it.frame_size))
        })
    }

    /// Whether this many bytes are left for more frames.
    #[inline]
    pub fn has_room(&self, bytes: usize) -> bool {
        self.unused().0.addr() + bytes <= self.top.get().addr()
    }

    /// Adds a frame that has this many registers, unless the stack is full.
    #[inline(always)]
    #[must_use]
    pub fn push(
        &self,
        method: Option<MethodRef>,
        registers: Registers,
        size: usize,
        pc: Pc,
    ) -> bool {
        let frame = self.top.get().wrapping_sub(1);
        if registers.from(size).0.addr() > frame.addr() {
            return false;
        }
        // SAFETY: it lies between the registers and the other frames.
        unsafe { ptr::write(frame, Frame { method: method.into(), registers, pc: pc.into() }) };
        self.top.set(frame);
        true
    }

    #[inline(always)]
    pub fn pop(&self) {
        self.top.set(self.top.get().wrapping_add(1));
    }
}
