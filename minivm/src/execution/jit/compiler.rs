//! The threads that compile.

use std::fs::File;
use std::io::Write;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, OnceLock};
use std::time::Instant;
use std::{process, thread};

use vm_cranelift::host::CodeCache;
use vm_cranelift::{Address, Compiler, Helper, Optimization, Options};
use vm_loader::Unit;

use super::super::requests::{self, Request, Task};
use super::balance::has_balanced_locks;
use super::compilation::Compilation;
use super::layout::LAYOUT;
use super::service::serve;
use crate::model::{CODE, ClassExt, Compiled, Method, Pc, registry};
use crate::options::Execution;
use crate::process::options;
use crate::state::ThreadData;
use crate::telemetry::telemetry;
use crate::threads;

/// The bytes of all machine code. When it is full, what is left stays interpreted.
const CAPACITY: usize = 96 << 20;
const MOST_THREADS: usize = 4;
/// Inlining recurses.
const STACK_SIZE: usize = 4 << 20;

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

fn start_threads() {
    for _ in 0..(options().processors / 2).clamp(1, MOST_THREADS) {
        let builder = thread::Builder::new().name("Compiler".into()).stack_size(STACK_SIZE);
        // Without a thread the methods stay interpreted, unless someone is to wait for it.
        let is_started = builder.spawn(answer_requests).is_ok();
        assert!(is_started || !options().waits_for_compiler, "no compiler can be started");
    }
}

fn answer_requests() {
    static HAS_CACHE: OnceLock<bool> = OnceLock::new();
    let has_cache = *HAS_CACHE.get_or_init(|| {
        let cache = CodeCache::new(CAPACITY, LAYOUT, serve).map(|cache| CODE.get_or_init(|| cache));
        cache.map(|cache| Method::set_way_into_vm(cache.stub(Helper::Invoke))).is_ok()
    });
    let Ok(data) = threads::attach(true) else {
        return assert!(!options().waits_for_compiler, "the compiler cannot be attached");
    };
    let level = if let Execution::Compiled(level) = options().execution {
        level
    } else {
        Optimization::Speed
    };
    let mut compiler = Compiler::new(Options::new().optimization(level).native(true));
    loop {
        let request = Request::take();
        let handles = data.enter(|_| data.env.locals().mark());
        let is_settled =
            request.has_cooled() || has_cache && compile(data, &mut compiler, request.task);
        if !is_settled {
            request.task.method.give_up_compiling(request.task.loop_entry);
        }
        data.enter(|thread| {
            data.env.locals().release(handles);
            request.close(thread);
        });
    }
}

/// Says whether the method could be compiled.
fn compile(
    thread: &'static ThreadData,
    compiler: &mut Compiler,
    Task { method, loop_entry }: Task,
) -> bool {
    static NUMBER: AtomicU32 = AtomicU32::new(1);
    if !has_balanced_locks(method.file) {
        return false;
    }
    let (started, mut compilation) = (Instant::now(), Compilation::new(thread, method));
    let request = vm_cranelift::Request::new(method.file)
        .entered_at(loop_entry)
        .exits(compilation.has_exits());
    let code = compiler.compile(request, &mut compilation);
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
    let installed = code.and_then(|code| thread.enter(|_| compiled.install(code)));

    let (counters, time) = (&telemetry().compiler, started.elapsed());
    let (class, name) = (method.class.name().to_string_lossy(), method.name().to_string_lossy());
    counters.compile.record(time);
    match &installed {
        Ok(Some(address)) => {
            counters.succeeded(&class, &name, method.bytecode_size() as u32);
            compiled.report(format_args!("{size} bytes of code in {} us", time.as_micros()));
            name_for_perf(*address, size, &compiled);
        }
        Ok(None) => compiled.report("COMPILE SKIPPED: a class was loaded meanwhile"),
        Err(error) => {
            counters.failed(&class, &name);
            compiled.report(format_args!("COMPILE SKIPPED: {error}"));
        }
    }
    installed.is_ok()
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
