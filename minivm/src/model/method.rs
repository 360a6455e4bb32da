//! A method, from its first use on.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::{fmt, ptr};

use vm_classfile::descriptor::MethodDescriptor;
use vm_classfile::{AccessFlags, CodeOffset, JavaStr, VmAnnotations};
use vm_cranelift::host::CodeCache;
use vm_cranelift::{Address, Helper, Resolution};
use vm_stackwalk::MethodFlags;

use super::program::{Op, Pc, Program};
use super::record::{Class, Entry, Jvm};
use super::slot::Storage;

/// It is good for as long as its class.
pub type MethodRef = &'static Method;

/// All compiled code, unless the VM only interprets.
pub static CODE: OnceLock<CodeCache<MethodRef>> = OnceLock::new();

/// Names the type of the VM's own natives, which take a thread.
pub trait Runs {
    type Builtin: Copy + Send + Sync;
}

/// What a method of C needs.
#[derive(Default)]
pub struct Native {
    pub function: AtomicPtr<c_void>,
    pub signature: OnceLock<vm_jni::Signature>,
}

pub struct Method {
    /// Where the interpreter starts it.
    entry: AtomicPtr<Op>,
    /// The registers that a frame needs.
    pub frame_size: usize,
    /// Where compiled code calls it.
    pub code: AtomicUsize,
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
    /// For the instructions that were unresolved when it was compiled, by their offsets.
    pub resolutions: OnceLock<Box<[(CodeOffset, Box<Resolution>)]>>,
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
            code: AtomicUsize::new(Self::way_into_vm()),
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
            resolutions: OnceLock::new(),
        }
    }

    /// Where compiled code calls a method that has no code; 0 if nothing is compiled.
    pub fn way_into_vm() -> usize {
        CODE.get().map_or(0, |cache| cache.stub(Helper::Invoke).0 as usize)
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

impl Drop for Method {
    fn drop(&mut self) {
        if let Some(cache) = CODE.get() {
            // SAFETY: the class is being unloaded, with all that could call it.
            unsafe { cache.free(Address(*self.code.get_mut() as u64)) };
        }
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
        Method::from_word(self.method.load(Acquire) as u64)
    }

    /// Has it lead to a method, and to the code that the method has now.
    pub fn set(&self, method: MethodRef) {
        self.code.store(method.code.load(Acquire), Release);
        self.method.store(method.to_word() as usize, Release);
    }
}
