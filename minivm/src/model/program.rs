//! What the interpreter runs: a method's bytecode, translated to ops on registers.
//!
//! A register is a local variable, or a place on the operand stack. Loads of locals and constants
//! become operands of the op that uses them, so there are about half as many ops as instructions.
//!
//! `unsafe`: a [`Pc`] is a pointer into ops that end in a jump, a return or a throw, and only ever
//! follows the distances that the translator wrote.
#![allow(unsafe_code)]

use std::num::NonZeroU32;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, AtomicU64};
use std::{mem, ptr, slice};

use vm_classfile::CodeOffset;
use vm_classfile::frames::{CallPath, ReferenceMaps};

use super::record::RecordId;

/// A slot of a frame: the locals come first, and then the operand stack.
pub type Register = u16;

/// What an op does. Unless a comment says more, it puts into register `a` what the instruction of
/// that name makes of `b` and `c`. With a `K`, the op's constant takes the place of the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
#[rustfmt::skip]
pub enum Code {
    Move,
    /// Also moves the register that the operand names to `c`.
    MoveTwo,
    /// The operand is the value.
    Constant,

    Iadd, Isub, Imul, Idiv, Irem, Iand, Ior, Ixor, Ishl, Ishr, Iushr, Ineg,
    IaddK, ImulK, IandK, IshlK, IshrK, IushrK,
    Ladd, Lsub, Lmul, Ldiv, Lrem, Land, Lor, Lxor, Lshl, Lshr, Lushr, Lneg,
    Fadd, Fsub, Fmul, Fdiv, Frem, Fneg,
    Dadd, Dsub, Dmul, Ddiv, Drem, Dneg,
    I2l, I2f, I2d, L2i, L2f, L2d, F2i, F2l, F2d, D2i, D2l, D2f, I2b, I2c, I2s,
    Lcmp, Fcmpl, Fcmpg, Dcmpl, Dcmpg,

    // These jump forward by the op's distance.
    IfEq, IfNe, IfLt, IfGe, IfGt, IfLe,
    IfEqK, IfNeK, IfLtK, IfGeK, IfGtK, IfLeK,
    IfSame, IfNotSame, IfNull, IfNonNull,
    Jump,
    /// Each loop has one. It polls, and its site is that of its target.
    JumpBack,
    /// Jumps follow it: `c` for the keys from its constant on, and one for the default.
    TableSwitch,
    /// Jumps follow it: `c` in the order of their constants, and one for the default.
    LookupSwitch,

    /// Starts a block, and counts its runs in the operand's low half.
    Count,
    /// The same for the calls of a method and the turns of a loop. They stop at the high half.
    CountCall, CountTurn,
    /// Notes the class of the receiver in `b`. The operand has two records, and `c` is set by a third.
    Observe,

    Arraylength,
    Baload, Caload, Saload, Load32, Load64,
    // These store `a`.
    Bastore, Store16, Store32, Store64, Aastore,

    /// An instruction that the slow path resolves, and replaces with one of those below.
    Unresolved,
    // The operand is an offset in `b`. Those without a size have a `Storage` in `c`.
    GetField32, GetField64, GetField, PutField32, PutField64, PutReference, PutField, PutVolatile,
    // The operand is an address.
    GetStatic64, GetStatic, PutStatic, PutStaticVolatile,
    // The operand is a `Record`.
    New, NewArray, Checkcast, Instanceof,

    // The arguments start at `b`, and the result goes to `a`. The operand is a `Method`.
    InvokeStatic, InvokeDirect,
    /// `c` is an entry in the receiver's `Record`.
    InvokeVirtual,
    /// `c` is an entry for the interface in the operand's low half. The receiver must implement
    /// that in its high half too.
    InvokeInterface,
    /// Any other call with a receiver. The operand is a `CallLink`.
    InvokeChecked,
    /// The operand is a `Linked`.
    InvokeAdapter,
    InvokeBasic,
    /// `c` is the position of the `MemberName` among the arguments.
    LinkToStatic, LinkToSpecial, LinkToVirtual,
    /// `Object.<init>`, which has work only for an object with a finalizer.
    Construct,

    Return,
    /// Cuts `b` to the `Storage` in `c`.
    ReturnNarrow,

    // The slow path does these.
    Throw, Lock, Unlock,
    /// The start of a method that is synchronized or traced.
    Enter,
    /// Comes before each return of a method that may hold a lock, or is traced.
    Leave,

    // The bodies of methods that have no program, and the marks of frames that have no method.
    Prepare, Builtin, Native, Compiled,
    /// The VM has called Java. The result goes to register 0.
    Called,
    /// Follows `Called`, and ends the interpreter's loop.
    Finish,
    /// Compiled code has called the VM. The first two registers say from where.
    Upcall,
}

/// One step of the interpreter. Resolving replaces its code, `c` and operand, once and for all.
#[derive(Debug)]
#[repr(C)]
pub struct Op {
    code: AtomicU8,
    has_been_tried: AtomicBool,
    pub a: Register,
    pub b: Register,
    c: AtomicU16,
    operand: AtomicU64,
}

impl Op {
    pub const fn new(code: Code, [a, b, c]: [Register; 3], operand: u64) -> Self {
        let (c, operand) = (AtomicU16::new(c), AtomicU64::new(operand));
        Self {
            code: AtomicU8::new(code as u8),
            has_been_tried: AtomicBool::new(false),
            a,
            b,
            c,
            operand,
        }
    }

    /// An operand that has a constant, and room for a distance.
    pub const fn with_constant(constant: i32) -> u64 {
        (constant as u64) << 32
    }

    #[inline(always)]
    pub fn code(&self) -> Code {
        // SAFETY: only codes are stored.
        unsafe { mem::transmute(self.code.load(Acquire)) }
    }

    #[inline(always)]
    pub fn c(&self) -> Register {
        self.c.load(Relaxed)
    }

    #[inline(always)]
    pub fn operand(&self) -> u64 {
        self.operand.load(Relaxed)
    }

    #[inline(always)]
    pub fn constant(&self) -> i32 {
        (self.operand() >> 32) as i32
    }

    /// What [`operand_for`](Self::operand_for) was given. The op's code says which type that has.
    #[inline(always)]
    pub fn referent<T>(&self) -> &'static T {
        // SAFETY: a class keeps alive all that it has resolved.
        unsafe { &*ptr::with_exposed_provenance(self.operand() as usize) }
    }

    pub fn operand_for<T>(referent: &'static T) -> u64 {
        ptr::from_ref(referent).expose_provenance() as u64
    }

    /// Racing threads all write the same.
    pub fn resolve(&self, code: Code, c: u16, operand: u64) {
        self.c.store(c, Relaxed);
        self.operand.store(operand, Relaxed);
        self.code.store(code as u8, Release);
    }

    /// Aims a jump, by a number of ops.
    pub fn aim(&mut self, distance: isize) {
        *self.operand.get_mut() |= u64::from((distance * size_of::<Self>() as isize) as u32);
    }
}

/// The profile. Threads race on it, and may lose each other's counts.
impl Op {
    /// An operand for a count that stops after this many runs.
    pub const fn with_limit(runs: u32) -> u64 {
        (runs as u64) << 32
    }

    /// Counts a run, and says whether that has reached the limit.
    #[inline(always)]
    pub fn count(&self) -> bool {
        let runs = self.half(0).load(Relaxed).wrapping_add(1);
        self.half(0).store(runs, Relaxed);
        runs >= self.half(1).load(Relaxed)
    }

    pub fn runs(&self) -> u32 {
        self.half(0).load(Relaxed)
    }

    pub fn stop_after(&self, runs: u32) {
        self.half(1).store(self.runs().saturating_add(runs), Relaxed);
    }

    #[inline(always)]
    pub fn observe(&self, receiver: RecordId) {
        let (id, seen) = (receiver.0.get(), [0, 1].map(|it| self.half(it).load(Relaxed)));
        if seen[0] != id && seen[1] != id && self.c() == 0 {
            match seen.iter().position(|&it| it == 0) {
                Some(free) => self.half(free).store(id, Relaxed),
                None => self.c.store(1, Relaxed),
            }
        }
    }

    /// The classes that it has observed, which may have been unloaded; `None` if there were more.
    pub fn receivers(&self) -> Option<[Option<RecordId>; 2]> {
        (self.c() == 0)
            .then(|| [0, 1].map(|it| NonZeroU32::new(self.half(it).load(Relaxed)).map(RecordId)))
    }

    /// Whether the slow path has begun to resolve it.
    pub fn has_been_tried(&self) -> bool {
        self.has_been_tried.load(Relaxed)
    }

    pub fn set_tried(&self) {
        self.has_been_tried.store(true, Relaxed);
    }

    /// The low or the high half of the operand.
    #[inline(always)]
    fn half(&self, number: usize) -> &AtomicU32 {
        const { assert!(cfg!(target_endian = "little")) };
        // SAFETY: the operand of a profile's op is only ever used by halves.
        unsafe { AtomicU32::from_ptr(self.operand.as_ptr().cast::<u32>().add(number)) }
    }
}

/// The op that a frame is at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pc(*const Op);

impl Pc {
    pub const PREPARE: Self = Self::stub(0);
    pub const BUILTIN: Self = Self::stub(1);
    pub const NATIVE: Self = Self::stub(2);
    pub const COMPILED: Self = Self::stub(3);
    pub const UPCALL: Self = Self::stub(4);
    pub const CALLED: Self = Self::stub(5);

    const fn stub(position: usize) -> Self {
        const fn op(code: Code) -> Op {
            Op::new(code, [0; 3], 0)
        }
        static STUBS: [Op; 7] = {
            use Code::*;
            [op(Prepare), op(Builtin), op(Native), op(Compiled), op(Upcall), op(Called), op(Finish)]
        };
        Self((&raw const STUBS).cast::<Op>().wrapping_add(position))
    }

    #[inline(always)]
    pub(super) fn from_ptr(op: *mut Op) -> Self {
        Self(op)
    }

    pub(super) fn as_ptr(self) -> *mut Op {
        self.0.cast_mut()
    }

    #[inline(always)]
    pub fn op(self) -> &'static Op {
        // SAFETY: see the top of this file. A method that has a frame is not unloaded.
        unsafe { &*self.0 }
    }

    #[inline(always)]
    pub fn plus(self, ops: usize) -> Self {
        Self(self.0.wrapping_add(ops))
    }

    /// Where the op jumps to.
    #[inline(always)]
    pub fn target(self) -> Self {
        Self(self.0.wrapping_byte_offset(self.op().operand() as i32 as isize))
    }

    /// The jumps for the keys of a switch.
    #[inline(always)]
    pub fn cases(self) -> &'static [Op] {
        // SAFETY: see the top of this file.
        unsafe { slice::from_raw_parts(self.plus(1).0, self.op().c().into()) }
    }
}

/// Where an op is in the bytecode. Its frame is as before that instruction.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub offset: u16,
    pub path: CallPath,
    /// A bit for each place on the operand stack whose value has not been written there.
    pub unwritten: u32,
}

impl Site {
    pub fn offset(self) -> CodeOffset {
        CodeOffset(self.offset.into())
    }
}

/// The op at which code on a path goes on, for the handler at an offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Landing {
    pub path: CallPath,
    pub handler: CodeOffset,
    pub op: usize,
}

pub struct Program {
    pub ops: Box<[Op]>,
    pub sites: Box<[Site]>,
    /// Sorted.
    pub landings: Box<[Landing]>,
    /// The position of each block's count, in the order of the bytecode. Without a profile, or with
    /// subroutines, there are none.
    pub counters: Box<[u32]>,
    pub locals: usize,
    /// Made when a collection first finds the method on a stack.
    pub maps: OnceLock<Box<ReferenceMaps>>,
}

impl Program {
    pub fn start(&self) -> Pc {
        Pc(self.ops.as_ptr())
    }

    /// `None` if the op is not of this program.
    #[inline]
    pub fn site(&self, pc: Pc) -> Option<Site> {
        let distance = pc.0.addr().wrapping_sub(self.ops.as_ptr().addr());
        self.sites.get(distance / size_of::<Op>()).copied()
    }

    pub fn is_profiled(&self) -> bool {
        !self.counters.is_empty()
    }

    pub fn call_counter(&self) -> Option<&Op> {
        self.ops.first().filter(|op| op.code() == Code::CountCall)
    }

    pub fn calls(&self) -> u32 {
        self.call_counter().map_or(0, Op::runs)
    }

    /// The number of the block that has this offset.
    fn block_at(&self, offset: CodeOffset) -> Option<usize> {
        self.counters
            .partition_point(|&op| self.sites[op as usize].offset() <= offset)
            .checked_sub(1)
    }

    pub fn counter(&self, block: CodeOffset) -> Option<&Op> {
        Some(&self.ops[self.counters[self.block_at(block)?] as usize])
    }

    pub fn runs(&self, block: CodeOffset) -> Option<u32> {
        self.counter(block).map(Op::runs)
    }

    /// Those of one instruction, if it has a profile.
    pub fn ops_at(&self, offset: CodeOffset) -> impl Iterator<Item = &Op> {
        let positions = self.block_at(offset).map_or(0..0, |block| {
            self.counters[block] as usize
                ..self.counters.get(block + 1).map_or(self.ops.len(), |&it| it as usize)
        });
        positions.filter(move |&it| self.sites[it].offset() == offset).map(|it| &self.ops[it])
    }

    pub fn landing(&self, path: CallPath, handler: CodeOffset) -> Pc {
        let found =
            self.landings.binary_search_by_key(&(path, handler), |it| (it.path, it.handler));
        self.start().plus(self.landings[found.expect("the handler covers the instruction")].op)
    }
}
