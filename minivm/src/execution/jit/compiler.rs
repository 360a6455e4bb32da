//! Compiling a method, and calling its code.
#![allow(unsafe_code)]

use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Instant;

use parking_lot::Mutex;
use vm_classfile::descriptor::ValueKind;
use vm_cranelift::host::{Bits, CodeCache};
use vm_cranelift::{Address, Compiler, Options};

use super::answers::{Answers, LAYOUT};
use super::service::serve;
use crate::model::{CODE, ClassExt, Method, MethodRef, Pc, Slot, Storage};
use crate::options::Execution;
use crate::process::options;
use crate::state::{Frame, Result, Thread, Thrown};
use crate::telemetry::telemetry;

/// Before any class is loaded.
pub fn start_compiler() -> anyhow::Result<()> {
    if options().execution != Execution::Interpreted {
        let cache = CodeCache::new(CodeCache::<MethodRef>::MAX_CAPACITY, LAYOUT, serve)?;
        CODE.get_or_init(|| cache);
    }
    Ok(())
}

/// Says whether the method has code now.
pub fn compile(thread: &mut Thread, method: MethodRef) -> bool {
    // The security checks of Java 17 read this method's arguments from its frame.
    let is_inspected = method.class.is_named("java/security/AccessController")
        && method.name() == "executePrivileged";
    if !is_inspected {
        // A second thread waits here for the first.
        thread.blocked(|| method.resolutions.get_or_init(|| compile_now(method)));
    }
    method.code.load(Acquire) != Method::way_into_vm()
}

fn compile_now(
    method: MethodRef,
) -> Box<[(vm_classfile::CodeOffset, Box<vm_cranelift::Resolution>)]> {
    static IDLE: Mutex<Vec<Compiler>> = Mutex::new(Vec::new());
    let (Execution::Compiled(level), Some(cache)) = (options().execution, CODE.get()) else {
        unreachable!("the compiler has been started")
    };
    let idle = IDLE.lock().pop();
    let mut compiler = idle.unwrap_or_else(|| Compiler::new(Options::new().optimization(level)));
    let (started, mut answers) = (Instant::now(), Answers { method, resolutions: Vec::new() });
    let installed =
        compiler.compile(method.file, &mut answers).and_then(|it| cache.install(it, method));
    IDLE.lock().push(compiler);

    let counters = &telemetry().compiler;
    let (class, name) = (method.class.name().to_string_lossy(), method.name().to_string_lossy());
    counters.compile.record(started.elapsed());
    match installed {
        Ok(code) => {
            method.code.store(code.0 as usize, Release);
            counters.succeeded(
                &class,
                &name,
                method.file.code().map_or(0, |it| it.bytecode().len() as u32),
            );
        }
        Err(_) => counters.failed(&class, &name),
    }
    answers.resolutions.into()
}

/// Runs the code of the top frame's method. Meanwhile that frame stands for the compiled ones.
pub fn run(thread: &mut Thread, frame: &Frame, method: MethodRef) -> Result<Slot> {
    let kind = |storage: Storage| storage.primitive().map_or(ValueKind::Reference, |it| it.kind());
    let arguments = method.parameters.iter().scan(frame.registers, |next, &storage| {
        let argument = std::mem::replace(next, next.from(storage.slots())).slot(0);
        Some((kind(storage), Bits(argument.0)))
    });
    let (gate, code) =
        (CODE.get().expect("it is compiled").gate(), Address(method.code.load(Acquire) as u64));
    let data = ptr::with_exposed_provenance(thread.data().address());

    frame.method.set(None);
    // SAFETY: the code is this method's, which is verified or the JDK's, and these are its
    // arguments. `answers` and `service` follow the object model.
    let result =
        thread.lend(|| unsafe { gate.call(data, code, arguments, method.result.map(kind)) });
    frame.pc.set(Pc::CALLED);
    let result = result.map_err(|thrown| thread.data().exception.set(Slot(thrown.0.0)));
    let is_balanced = thread.exit_monitors(false);
    if result.is_err() || is_balanced.is_err() {
        thread.data().stack.pop();
    }
    let result = Slot(is_balanced.and(result.map_err(|()| Thrown))?.0);
    Ok(method.result.map_or(result, |storage| storage.narrow(result)))
}
