//! A method, from its first use on.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicPtr, AtomicU64};
use std::{fmt, ptr};

use parking_lot::Mutex;
use vm_classfile::descriptor::MethodDescriptor;
use vm_classfile::{AccessFlags, CodeOffset, JavaStr, VmAnnotations};
use vm_cranelift::{Address, MethodWord};
use vm_stackwalk::MethodFlags;

use super::entry::{Entry, INVOKE_STUB, no_method, way_into_vm};
use super::program::{Op, Pc, Program};
use super::record::{Class, Jvm};
use super::slot::Storage;
use crate::process::options;

/// It is good for as long as its class.
pub type MethodRef = &'static Method;

/// Names the type of the VM's own natives, which take a thread.
pub trait Runs {
    type Builtin: Copy + Send + Sync;
}

/// What a method of C needs.
#[derive(Default)]
pub struct Native {
    pub function: AtomicPtr<c_void>,
    pub signature: OnceLock<Box<vm_jni::Signature>>,
}

/// How far a method has come with the compiler.
#[derive(Default)]
struct Standing {
    is_being_compiled: bool,
    has_failed: bool,
    /// How often code of it has been retired.
    retirements: u8,
    /// Each loop that has code, or cannot have any.
    loops: Vec<(CodeOffset, Option<Address>)>,
}

#[repr(C)]
pub struct Method {
    /// Where compiled code calls it. It comes first, so that the method's address is that of its cell.
    code: AtomicU64,
    /// Where the interpreter starts it.
    entry: AtomicPtr<Op>,
    /// The registers that a frame needs.
    pub frame_size: usize,
    pub class: Class,
    pub file: vm_classfile::Method<'static>,
    pub flags: AccessFlags,
    pub annotations: VmAnnotations,
    pub walk_flags: MethodFlags,
    /// With the receiver, if there is one.
    pub parameters: Box<[Storage]>,
    pub argument_slots: usize,
    pub result: Option<Storage>,
    /// Its place in its class's vtable, or its interface's itable, if it can be overridden.
    pub slot: Option<usize>,

    pub program: OnceLock<Program>,
    pub builtin: OnceLock<<Jvm as Runs>::Builtin>,
    pub native: Native,
    standing: Mutex<Standing>,
}

// SAFETY: all that changes is atomic, and classes are shared by all threads.
unsafe impl Send for Method {}
// SAFETY: likewise.
unsafe impl Sync for Method {}

impl Method {
    /// The registers beyond the operand stack: for an appendix, or to shuffle the stack.
    pub const SPARE_REGISTERS: usize = 2;

    pub(super) fn new(
        class: Class,
        file: vm_classfile::Method<'static>,
        slot: Option<usize>,
    ) -> Self {
        let descriptor = MethodDescriptor::parse(file.descriptor()).expect("it has been checked");
        let receiver = (!file.flags().is_static()).then_some(Storage::Reference);
        let parameters: Box<[_]> =
            receiver.into_iter().chain(descriptor.parameters().map(Storage::from)).collect();
        let argument_slots = parameters.iter().map(|it| it.slots()).sum();
        let slots = file.code().map_or(0, |code| code.max_locals() + code.max_stack());

        let annotations = VmAnnotations::of_method(file, class.loader().privilege());
        let flag_if = |condition, flag| if condition { flag } else { MethodFlags::NONE };
        let is_hidden = class.is_hidden() || annotations.contains(VmAnnotations::HIDDEN);
        let is_sensitive = annotations.contains(VmAnnotations::CALLER_SENSITIVE);
        // Generated accessors have names of their own.
        let named_by =
            class.superclass().filter(|it| it.name().package() == "jdk/internal/reflect");
        let walk_flags = MethodFlags::from_names(named_by.unwrap_or(class).name(), file.name())
            | MethodFlags::from_names(class.name(), file.name())
            | flag_if(is_hidden, MethodFlags::HIDDEN)
            | flag_if(is_sensitive, MethodFlags::CALLER_SENSITIVE);
        Self {
            entry: AtomicPtr::new(Pc::PREPARE.as_ptr()),
            frame_size: slots.max(argument_slots) + Self::SPARE_REGISTERS,
            code: AtomicU64::new(Self::way_into_vm().0),
            class,
            file,
            flags: file.flags(),
            annotations,
            walk_flags,
            parameters,
            argument_slots,
            result: descriptor.result().map(Storage::from),
            slot,
            program: OnceLock::new(),
            builtin: OnceLock::new(),
            native: Native::default(),
            standing: Mutex::default(),
        }
    }

    #[inline(always)]
    pub fn entry(&self) -> Pc {
        Pc::from_ptr(self.entry.load(Acquire))
    }

    pub fn set_entry(&self, entry: Pc) {
        self.entry.store(entry.as_ptr(), Release);
    }

    pub fn name(&self) -> JavaStr<'static> {
        self.file.name()
    }

    pub fn bytecode_size(&self) -> usize {
        self.file.code().map_or(0, |code| code.bytecode().len())
    }

    pub fn is_synchronized(&self) -> bool {
        self.flags.is_synchronized() && !self.file.is_class_initializer()
    }

    /// Whether it needs an interpreted frame: the security checks of Java 17 read its arguments there.
    pub fn is_inspected(&self) -> bool {
        self.name() == "executePrivileged" && self.class.name() == "java/security/AccessController"
    }

    pub fn descriptor(&self) -> MethodDescriptor<'static> {
        MethodDescriptor::parse(self.file.descriptor()).expect("it has been checked")
    }

    /// Its line as Java has it: -1 if that is unknown, and -2 in a native method.
    pub fn line(&self, offset: Option<u16>) -> i32 {
        if self.flags.is_native() {
            return -2;
        }
        let offset = CodeOffset(offset.unwrap_or(0).into());
        self.file.code().and_then(|code| code.line_at(offset)).map_or(-1, i32::from)
    }

    /// A number for it, which fits 48 bits.
    #[inline(always)]
    pub fn to_word(&'static self) -> u64 {
        ptr::from_ref(self).expose_provenance() as u64
    }

    /// The word is from [`to_word`](Self::to_word) or 0, and its keeper keeps the class alive.
    #[inline(always)]
    pub fn from_word(word: u64) -> Option<MethodRef> {
        // SAFETY: as said above.
        unsafe { ptr::with_exposed_provenance::<Self>(word as usize).as_ref() }
    }
}

/// Its compiled code. Where a function takes a loop, `None` is the whole method.
impl Method {
    pub fn set_way_into_vm(stub: Address) {
        INVOKE_STUB.store(stub.0, Release);
    }

    #[inline(always)]
    fn way_into_vm() -> Address {
        Address::of(way_into_vm as *const ())
    }

    /// The word that has the address of its code.
    #[inline(always)]
    pub fn cell(&'static self) -> Address {
        Address(self.to_word())
    }

    /// Without a method, a call through the cell has the VM look at its instruction.
    #[inline(always)]
    pub fn cell_of(method: Option<MethodRef>) -> Address {
        method.map_or(no_method(), Self::cell)
    }

    /// Undoes [`cell_of`](Self::cell_of). The cell may also be 0.
    #[inline(always)]
    pub fn from_cell(cell: Address) -> Option<MethodRef> {
        if cell == no_method() { None } else { Self::from_word(cell.0) }
    }

    #[inline]
    pub fn code(&self) -> Option<Address> {
        Some(Address(self.code.load(Acquire))).filter(|&code| code != Self::way_into_vm())
    }

    /// The method that a place in its code belongs to.
    #[inline]
    pub fn or_inlined(&'static self, inlined: Option<MethodWord>) -> MethodRef {
        inlined.and_then(|word| Self::from_word(word.0)).unwrap_or(self)
    }

    pub fn loop_code(&self, header: CodeOffset) -> Option<Address> {
        self.standing.lock().loops.iter().find(|it| it.0 == header)?.1
    }

    /// Has compiled code call a function of the VM's in its place.
    pub fn set_stand_in(&self, function: Address) {
        self.code.store(function.0, Release);
    }

    pub(super) fn set_code(&self, loop_entry: Option<CodeOffset>, code: Address) {
        let mut standing = self.standing.lock();
        if let Some(header) = loop_entry {
            standing.loops.retain(|it| it.0 != header);
            standing.loops.push((header, Some(code)));
            self.program.get().and_then(|it| it.counter(header)).inspect(|it| it.stop_after(0));
        } else {
            self.code.store(code.0, Release);
            self.set_entry(Pc::COMPILED);
        }
    }

    /// The interpreter then gathers a little more of a profile.
    pub(super) fn retire_code(&self, loop_entry: Option<CodeOffset>) {
        let (mut standing, program) = (self.standing.lock(), self.program.get());
        standing.retirements = standing.retirements.saturating_add(1);
        if let Some(header) = loop_entry {
            standing.loops.retain(|it| it.0 != header);
            let turns = options().turns_to_compile() / 4;
            program.and_then(|it| it.counter(header)).inspect(|it| it.stop_after(turns));
        } else {
            self.code.store(Self::way_into_vm().0, Release);
            self.set_entry(Pc::PREPARE);
            let calls = options().calls_to_compile / 4;
            program.and_then(Program::call_counter).inspect(|it| it.stop_after(calls));
        }
    }

    /// Whether the whole method has code, or cannot have any.
    pub fn is_settled(&self) -> bool {
        self.is_settled_at(None, &self.standing.lock())
    }

    fn is_settled_at(&self, loop_entry: Option<CodeOffset>, standing: &Standing) -> bool {
        match loop_entry {
            Some(header) => standing.loops.iter().any(|it| it.0 == header),
            None => standing.has_failed || self.code().is_some(),
        }
    }

    /// Says whether the caller is to have it compiled, and then to [end](Self::end_compilation) that.
    pub fn claim_compilation(&self, loop_entry: Option<CodeOffset>) -> bool {
        let mut standing = self.standing.lock();
        !self.is_settled_at(loop_entry, &standing)
            && !self.is_inspected()
            && !std::mem::replace(&mut standing.is_being_compiled, true)
    }

    pub fn end_compilation(&self) {
        self.standing.lock().is_being_compiled = false;
    }

    pub fn is_being_compiled(&self) -> bool {
        self.standing.lock().is_being_compiled
    }

    pub fn give_up_compiling(&self, loop_entry: Option<CodeOffset>) {
        let mut standing = self.standing.lock();
        match loop_entry {
            Some(header) => standing.loops.push((header, None)),
            None => standing.has_failed = true,
        }
    }

    pub fn retirements(&self) -> u8 {
        self.standing.lock().retirements
    }
}

/// As HotSpot's messages have it: `int a.B.size(java.lang.String)`.
impl fmt::Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.descriptor().declaration(format_args!("{}.{}", self.class, self.name())).fmt(out)
    }
}

impl Entry {
    #[inline(always)]
    pub fn method(&self) -> Option<MethodRef> {
        Method::from_cell(self.cell())
    }

    pub fn set(&self, method: MethodRef) {
        self.set_cell(method.cell());
    }
}
