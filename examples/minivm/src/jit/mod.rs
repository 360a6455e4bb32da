//! `-Xcomp`: `vm-cranelift` compiles each method when it is first called.
//!
//! Compiled methods call each other directly. On the Java stack, one frame stands for all those
//! between a call from the VM ([`run`]) and a call back into it (`service`).
#![allow(unsafe_code)]

mod answers;
mod frames;
mod records;
mod service;
mod words;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ptr;

use vm_classfile::descriptor::{MethodDescriptor, ValueKind};
use vm_cranelift::host::{CodeCache, Thrown};
use vm_cranelift::{Compiler, Helper, Optimization, Options, Resolution, Resolved, Thread};

use self::answers::Answers;
pub use self::frames::CompiledFrames;
use self::records::{InterfaceCall, Records};
use self::words::fixed;
use crate::classes::{Body, Bytecode, MethodRef, Site};
use crate::memory::{Address, Heap, Slot};
use crate::runtime::{Activity, Frame};
use crate::vm::{Result, Unwind, Vm};

/// How much of the native stack compiled code may use; and as much again to report an overflow.
const STACK_SIZE: usize = 16 << 20;

type Cache = CodeCache<&'static Bytecode>;

#[repr(C)]
pub struct Jit {
    /// It comes first, so that the service finds the rest from its address.
    thread: Thread,
    /// The VM, which is lent to the service while compiled code runs.
    vm: Cell<*mut Vm>,
    /// The status of an exit that is passing through compiled frames.
    exit: Cell<Option<u8>>,
    stack_start: Address,
    compiler: RefCell<Compiler>,
    cache: Cache,
    records: Records,
    interface_calls: RefCell<Vec<InterfaceCall>>,
    /// For the instructions that are resolved only when they first run.
    resolutions: RefCell<HashMap<*const Site, Box<Resolution>>>,
}

impl Jit {
    /// A compiler for the VM of this thread.
    pub fn new(heap: &mut Heap, level: Optimization) -> anyhow::Result<&'static Self> {
        let records = Records::new(heap);
        let cache = Cache::new(Cache::MAX_CAPACITY, records.layout(), service::serve)?;
        let stack_start = (&raw const cache).addr();
        Ok(Box::leak(Box::new(Self {
            thread: Thread::new(fixed(0)),
            vm: Cell::new(ptr::null_mut()),
            exit: Cell::new(None),
            stack_start,
            compiler: Compiler::new(Options::new().optimization(level)).into(),
            cache,
            records,
            interface_calls: RefCell::default(),
            resolutions: RefCell::default(),
        })))
    }

    /// Spares an instruction its helper from now on.
    fn set_resolved(&self, site: &'static Site, resolved: Resolved) {
        if let Some(resolution) = self.resolutions.borrow().get(&ptr::from_ref(site)) {
            resolution.set(resolved);
        }
    }

    /// Where a call goes while its method has no code.
    fn call_into_vm(&self) -> Address {
        self.cache.stub(Helper::Invoke).0 as Address
    }
}

impl Vm {
    /// Compiles a method, or leaves it to the interpreter if it is too large.
    pub fn compile(
        &mut self,
        jit: &'static Jit,
        method: MethodRef,
        bytecode: &'static Bytecode,
    ) -> Result<Body> {
        self.resolve_early(bytecode)?;
        let booleans = self.load_class("[Z")?;
        let installed = self.timed(
            |telemetry| &telemetry.compiler.compile,
            |vm| {
                let mut answers = Answers { vm, jit, bytecode, booleans };
                let compiled = jit.compiler.borrow_mut().compile(method.file, &mut answers)?;
                jit.cache.install(compiled, bytecode)
            },
        );
        let (class, name) =
            (method.class.name().to_string_lossy(), method.file.name().to_string_lossy());
        match installed {
            Ok(code) => {
                let length = bytecode.code.bytecode().len() as u32;
                self.telemetry.compiler.succeeded(&class, &name, length);
                jit.records.set_code(&mut self.heap, method, code.0 as Address);
                Ok(Body::Compiled(jit, code.0 as Address))
            }
            Err(error) => {
                eprintln!("minivm: {method} is interpreted: {:#}", anyhow::Error::new(error));
                self.telemetry.compiler.failed(&class, &name);
                Ok(Body::Interpreted(bytecode))
            }
        }
    }
}

/// Runs the method of the top frame, whose machine code is at this address.
pub fn run(vm: &mut Vm, jit: &'static Jit, code: Address) -> Result<Slot> {
    let Frame { method, base, .. } = *vm.stack.top();
    let (mut arguments, mut position) = (Vec::new(), base);
    for kind in kinds(method.descriptor, !method.flags.is_static()) {
        arguments.push((kind, vm.stack.slots[position].into()));
        position += kind.slots();
    }
    vm.stack.slots.truncate(base);

    let room = if vm.reserves.stack_is_open { 2 * STACK_SIZE } else { STACK_SIZE };
    let (outer_limit, outer_vm) = (jit.thread.stack_limit(), jit.vm.replace(vm));
    jit.thread.set_stack_limit(fixed(jit.stack_start - room));
    let (gate, result) = (jit.cache.gate(), method.descriptor.result().map(|it| it.kind()));
    // SAFETY: `jit` lives for good, and `code` is this method's. It is verified or the JDK's, and
    // its arguments are those of its descriptor. `answers` and `service` follow the heap's layout.
    let result = unsafe { gate.call(ptr::from_ref(jit).cast(), fixed(code), arguments, result) };
    jit.thread.set_stack_limit(outer_limit);
    jit.vm.set(outer_vm);
    // The compiled frames are gone.
    vm.stack.top().activity = Activity::Native;

    result.map(|bits| Slot(bits.0)).map_err(|Thrown(exception)| {
        vm.exception = exception.into();
        jit.exit.take().map_or(Unwind::Exception, Unwind::Exit)
    })
}

/// The kinds of a call's arguments.
fn kinds(
    descriptor: MethodDescriptor<'_>,
    has_receiver: bool,
) -> impl Iterator<Item = ValueKind> + Clone {
    let receiver = has_receiver.then_some(ValueKind::Reference);
    receiver.into_iter().chain(descriptor.parameters().map(|parameter| parameter.kind()))
}
