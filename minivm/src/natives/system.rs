//! `System`, `Runtime` and `VM`: properties, time, memory and the end.

use std::env;
use std::time::{SystemTime, UNIX_EPOCH};

use crate::heap::{history, usage};
use crate::options::{self as machine, Execution};
use crate::process::{options, process, release};
use crate::state::{Handle, Result, Thread, ThreadData};

/// Names and values in turn.
pub fn properties(thread: &mut Thread) -> Result<Handle> {
    const SYSTEM_LIBRARIES: &str = "/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib";
    let (home, options) = (process().jdk.home().display(), options());
    let libraries = env::var("LD_LIBRARY_PATH")
        .map_or(SYSTEM_LIBRARIES.into(), |own| format!("{own}:{SYSTEM_LIBRARIES}"));
    let is_interpreted = options.execution == Execution::Interpreted;
    let mode = match options.execution {
        Execution::Interpreted => "interpreted mode",
        Execution::Tiered => "mixed mode",
        Execution::Compiled(_) => "compiled mode",
    };
    let mut all = vec![
        ("java.vm.specification.name", "Java Virtual Machine Specification".into()),
        ("java.vm.specification.vendor", "Oracle Corporation".into()),
        ("java.vm.specification.version", release().0.to_string()),
        ("java.vm.name", "minivm".into()),
        ("java.vm.vendor", "jvmkit".into()),
        ("java.vm.version", env!("CARGO_PKG_VERSION").into()),
        ("java.vm.info", mode.into()),
        ("jdk.debug", "release".into()),
        ("java.home", home.to_string()),
        ("sun.boot.library.path", format!("{home}/lib")),
        ("java.library.path", libraries),
        ("java.class.path", env::var("CLASSPATH").unwrap_or_default()),
    ];
    all.extend((!is_interpreted).then(|| ("sun.management.compiler", "Cranelift".into())));
    let appended = env::join_paths(&options.boot_path).unwrap_or_default();
    all.extend(
        (!appended.is_empty())
            .then(|| ("jdk.boot.class.path.append", appended.display().to_string())),
    );
    // The JDK lets a later one win.
    all.extend(options.properties.iter().map(|(name, value)| (name.as_str(), value.clone())));
    thread.new_strings(all.iter().flat_map(|(name, value)| [*name, value]))
}

pub fn arguments(thread: &mut Thread) -> Result<Handle> {
    thread.new_strings(&options().words)
}

/// What a tool that attaches is told.
pub fn agent_properties(thread: &mut Thread, properties: Handle) -> Result<Handle> {
    let command = options().property("sun.java.command").unwrap_or_default();
    for (name, value) in [
        ("sun.java.command", command),
        ("sun.jvm.flags", ""),
        ("sun.jvm.args", &options().words.join(" ")),
    ] {
        let arguments = [thread.new_string(name)?.into(), thread.new_string(value)?.into()];
        thread.call(
            properties,
            "put(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;",
            &arguments,
        )?;
    }
    Ok(properties)
}

/// Where the counters are published, whatever `java.io.tmpdir` says.
pub fn temporary_directory(thread: &mut Thread) -> Result<Handle> {
    thread.new_string("/tmp")
}

fn nanoseconds_since_1970() -> i128 {
    let now = SystemTime::now().duration_since(UNIX_EPOCH);
    now.map_or_else(
        |before| -(before.duration().as_nanos() as i128),
        |after| after.as_nanos() as i128,
    )
}

pub fn milliseconds() -> i64 {
    let now = rustix::time::clock_gettime(rustix::time::ClockId::Realtime);
    now.tv_sec * 1000 + now.tv_nsec / 1_000_000
}

/// The nanoseconds since a second of the calendar, or -1 if that is too far away.
pub fn nanoseconds_since(second: i64) -> i64 {
    let nanoseconds = nanoseconds_since_1970() - i128::from(second) * 1_000_000_000;
    if (nanoseconds / 1_000_000_000).abs() >= 1 << 32 { -1 } else { nanoseconds as i64 }
}

/// The system's monotonic clock, which other processes read too.
pub fn nano_time() -> i64 {
    let now = rustix::time::clock_gettime(rustix::time::ClockId::Monotonic);
    now.tv_sec * 1_000_000_000 + now.tv_nsec
}

pub fn collect() {
    ThreadData::current()
        .filter(|_| !options().ignore_explicit_gc)
        .inspect(|data| data.enter(Thread::collect));
}

pub fn has_long_atomics() -> bool {
    cfg!(target_has_atomic = "64")
}

pub fn total_memory() -> i64 {
    usage().committed as i64
}

pub fn free_memory() -> i64 {
    let usage = usage();
    // The running thread has not used all that it has taken.
    let own = ThreadData::current()
        .map_or(0, |it| it.bump.limit.get().saturating_sub(it.bump.cursor.get()));
    (usage.committed - usage.used.saturating_sub(own)) as i64
}

pub fn max_memory() -> i64 {
    options().max_heap.next_multiple_of(4096) as i64
}

pub fn milliseconds_since_collection() -> i64 {
    let last = history().last[1].map(|collection| collection.end).unwrap_or_default();
    (process().started.elapsed() - last).as_millis() as i64
}

pub fn processors() -> i32 {
    options().processors as i32
}

pub fn uses_container() -> bool {
    !options().ignore_container
}

pub fn is_containerized() -> bool {
    uses_container() && machine::is_containerized()
}

pub fn has_preview() -> bool {
    options().preview
}

pub fn has_finalization() -> bool {
    !options().no_finalization
}
