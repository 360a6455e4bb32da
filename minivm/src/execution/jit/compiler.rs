//! The threads that compile.

use std::fs::File;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Arc, Once, OnceLock};
use std::time::Instant;
use std::{process, thread};

use anyhow::{bail, ensure};
use vm_cranelift::host::CodeCache;
use vm_cranelift::{Address, CompiledMethod, Compiler, ErrorKind, Helper, Optimization, Options};
use vm_loader::Unit;

use super::super::requests::{self, Request, Task};
use super::balance::has_balanced_locks;
use super::compilation::{CAN_SURVIVE_PANIC, Compilation};
use super::layout::LAYOUT;
use super::service::serve;
use crate::console::warning;
use crate::model::{CODE, ClassExt, Compiled, Method, Pc, note_code_cache_full, registry};
use crate::options::Execution;
use crate::process::options;
use crate::state::ThreadData;
use crate::telemetry::telemetry;
use crate::threads;

/// That so much code finds no gap does not show that the cache is full.
const LARGE_CODE: usize = 64 << 10;
const MOST_THREADS: usize = 4;
/// Inlining recurses.
const STACK_SIZE: usize = 4 << 20;

static THREADS: AtomicUsize = AtomicUsize::new(0);

/// The JDK's start-up has been interpreted.
pub fn compile_from_now_on() {
    requests::open(start_threads);
    if let Execution::Compiled(_) = options().execution {
        let classes = registry().classes_of(Unit::Loader(registry().boot()));
        classes
            .into_iter()
            .flat_map(ClassExt::used_methods)
            .for_each(|method| method.set_entry(Pc::PREPARE));
    }
}

/// Starts those that are missing. What the system refuses now is tried again at the next request.
fn start_threads() {
    let wanted = (options().processors / 2).clamp(1, MOST_THREADS);
    while THREADS.fetch_update(Relaxed, Relaxed, |it| (it < wanted).then_some(it + 1)).is_ok() {
        let builder = thread::Builder::new().name("Compiler".into()).stack_size(STACK_SIZE);
        if builder.spawn(answer_requests).is_err() {
            return note_missing_thread();
        }
    }
}

/// Without a thread the methods stay interpreted, unless someone is to wait for it.
fn note_missing_thread() {
    THREADS.fetch_sub(1, Relaxed);
    assert!(!options().waits_for_compiler, "no compiler can be started");
}

fn new_compiler() -> Compiler {
    let level = match options().execution {
        Execution::Compiled(level) => level,
        _ => Optimization::Speed,
    };
    Compiler::new(Options::new().optimization(level).native(true))
}

fn answer_requests() {
    static CACHE: Once = Once::new();
    CACHE.call_once(|| match CodeCache::new(options().code_cache_size, LAYOUT, serve) {
        Ok(cache) => Method::set_way_into_vm(CODE.get_or_init(|| cache).stub(Helper::Invoke)),
        Err(error) => warning!("minivm: nothing is compiled: {error}"),
    });
    let Ok(data) = threads::attach(true) else { return note_missing_thread() };
    let mut compiler = new_compiler();
    loop {
        let request = Request::take();
        let handles = data.enter(|_| data.env.locals().mark());
        if !request.has_cooled() {
            compile(data, &mut compiler, request.task);
        }
        data.enter(|thread| {
            data.env.locals().release(handles);
            request.close(thread);
        });
    }
}

fn compile(thread: &'static ThreadData, compiler: &mut Compiler, task: Task) {
    static NUMBER: AtomicU32 = AtomicU32::new(1);
    let Task { method, loop_entry } = task;
    let (started, mut compilation) = (Instant::now(), Compilation::new(thread, method));
    let code = translate(compiler, &mut compilation, task);
    let size = code.as_ref().map_or(0, |it| it.bytes().len());
    let compiled = Arc::new(Compiled {
        number: NUMBER.fetch_add(1, Relaxed),
        method,
        loop_entry,
        mortal: compilation.mortal,
        assumptions: compilation.assumptions,
        resolutions: compilation.resolutions,
        exits_taken: AtomicU32::new(0),
        was_running: AtomicBool::new(false),
    });
    let installed = code.and_then(|code| Ok(thread.enter(|_| compiled.install(code))?));

    let (counters, time) = (&telemetry().compiler, started.elapsed());
    let (class, name) = (method.class.name().to_string_lossy(), method.name().to_string_lossy());
    counters.compile.record(time);
    match installed {
        Ok(Some(address)) => {
            counters.succeeded(&class, &name, method.bytecode_size() as u32);
            compiled.report(format_args!("{size} bytes of code in {} us", time.as_micros()));
            name_for_perf(address, size, &compiled);
        }
        Ok(None) => compiled.report("COMPILE SKIPPED: a class was loaded meanwhile"),
        Err(error) => {
            counters.failed(&class, &name);
            compiled.report(format_args!("COMPILE SKIPPED: {error}"));
            let kind = error.downcast_ref().map(vm_cranelift::Error::kind);
            if kind == Some(ErrorKind::Memory) && size < LARGE_CODE {
                note_code_cache_full();
            } else {
                method.give_up_compiling(loop_entry);
            }
        }
    }
}

fn translate(
    compiler: &mut Compiler,
    compilation: &mut Compilation,
    Task { method, loop_entry }: Task,
) -> anyhow::Result<CompiledMethod> {
    ensure!(CODE.get().is_some(), "there is no code cache");
    ensure!(has_balanced_locks(method.file), "its locks may be unbalanced");
    let request = vm_cranelift::Request::new(method.file)
        .entered_at(loop_entry)
        .exits(compilation.has_exits());
    // Waiting for the compiler is for testing it, and then a fault must not pass.
    CAN_SURVIVE_PANIC.set(!options().waits_for_compiler);
    let outcome = catch_unwind(AssertUnwindSafe(|| compiler.compile(request, compilation)));
    CAN_SURVIVE_PANIC.set(false);
    let Ok(code) = outcome else {
        *compiler = new_compiler();
        bail!("the compiler has a fault");
    };
    Ok(code?)
}

/// Adds a line to the file in which Linux's `perf` looks for the names of code.
fn name_for_perf(Address(address): Address, size: usize, Compiled { method, .. }: &Compiled) {
    static MAP: OnceLock<Option<File>> = OnceLock::new();
    let create = || {
        options()
            .writes_perf_map
            .then(|| File::create_new(format!("/tmp/perf-{}.map", process::id())).ok())?
    };
    if let Some(mut map) = MAP.get_or_init(create).as_ref() {
        let name = format!("{}::{}", method.class, method.name());
        _ = map.write_all(format!("{address:x} {size:x} {}\n", name.escape_debug()).as_bytes());
    }
}
