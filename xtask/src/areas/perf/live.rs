//! This process publishes known values, and the JDK's tools must show them.

use std::process;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use vm_perf::{ClassLoading, Compilation, GarbageCollection, ManualClock, Registry, Value};

use super::listing::{Listing, compare_listings, parse_listing};
use crate::support::{Context, Jdk, Report, stdout_of};

const KIB: usize = 1024;

/// Each option of jstat, and the row that it must print for [`publish`].
const JSTAT_ROWS: [(&str, &str); 5] = [
    ("-class", "1234 5.0 7 2.0 1.75"),
    (
        "-gc",
        "8.0 16.0 2.0 4.0 64.0 32.0 128.0 96.0 40.0 10.0 20.0 1.0 2 0.030 1 0.200 1 0.004 0.234",
    ),
    ("-compiler", "1 1 0 0.50 1 demo/Main huge"),
    ("-printcompilation", "1 42 1 demo/Main run"),
    (
        "-gccause",
        "25.00 25.00 50.00 75.00 25.00 5.00 2 0.030 1 0.200 1 0.004 0.234 Allocation Failure No GC",
    ),
];

pub fn check(context: &Context, jdk: &Jdk, report: &mut Report) -> Result<()> {
    let registry = publish();
    // Without the file, jcmd would send this process SIGQUIT.
    ensure!(registry.errors().is_empty(), "cannot publish: {:?}", registry.errors());
    let pid = process::id().to_string();
    let mut check = |name, result| report.check(&format!("JDK {} {name}", jdk.release), result);

    check("jps -v".to_owned(), jps(jdk, &pid));
    for (option, row) in &JSTAT_ROWS[..context.count(3, JSTAT_ROWS.len()).min(JSTAT_ROWS.len())] {
        check(format!("jstat {option}"), jstat(jdk, option, &pid, row));
    }
    let printed = stdout_of(jdk.tool("jcmd").args([&pid, "PerfCounter.print"]))?;
    check("jcmd".to_owned(), compare_listings(&listing(&registry), &parse_listing(&printed)));
    check("jcmd VM.version".to_owned(), attach_is_refused(jdk, &pid));

    let file = context.scratch("perf-live")?.join("ours.hsperfdata");
    registry.snapshot().save(&file)?;
    let (option, row) = JSTAT_ROWS[0];
    let url = format!("file://{}", file.display());
    check("jstat on our saved file".to_owned(), jstat(jdk, option, &url, row));
    Ok(())
}

fn publish() -> Registry {
    let clock = ManualClock::default();
    let builder = Registry::builder().clock(clock.clone()).publish();
    let registry = builder.command("demo.Main one two").vm_args(["-Xmx8m", "-Dx=y"]).build();

    let classes = ClassLoading::new(&registry);
    classes.loaded_classes.add(1200);
    classes.shared_loaded_classes.add(34);
    classes.loaded_bytes.add(5 << 10);
    classes.unloaded_classes.add(7);
    classes.unloaded_bytes.add(2 << 10);
    let timers = registry.thread_timers();
    let linking = timers.enter(&classes.link);
    clock.advance(250_000_000);
    let _verifying = timers.enter(&classes.verify);
    clock.advance(1_500_000_000);
    drop(linking);

    let gc = GarbageCollection::new(&registry);
    gc.survivors[0].set(2 * KIB, 8 * KIB);
    gc.survivors[1].set(4 * KIB, 16 * KIB);
    gc.eden.set(32 * KIB, 64 * KIB);
    gc.old.set(96 * KIB, 128 * KIB);
    gc.metaspace.set(10 * KIB, 40 * KIB);
    gc.class_space.set(KIB, 20 * KIB);
    for (timer, millis) in [(&gc.young, 10), (&gc.young, 20), (&gc.full, 200), (&gc.concurrent, 4)]
    {
        timer.record(Duration::from_millis(millis));
    }
    gc.last_cause.set("Allocation Failure");

    let compiler = Compilation::new(&registry);
    compiler.compile.record(Duration::from_millis(500));
    compiler.succeeded("demo/Main", "run", 42);
    compiler.failed("demo/Main", "huge");
    registry.tick();
    registry
}

fn jps(jdk: &Jdk, pid: &str) -> Result<String> {
    let output = stdout_of(jdk.tool("jps").arg("-v"))?;
    let ours = output.lines().find_map(|line| line.strip_prefix(pid)?.strip_prefix(' '));
    expect(ours.context("we are not listed")?, "Main -Xmx8m -Dx=y")
}

fn jstat(jdk: &Jdk, option: &str, target: &str, row: &str) -> Result<String> {
    let english = ["-J-Duser.language=en", "-J-Duser.country=US"];
    let output = stdout_of(jdk.tool("jstat").args(english).args([option, target]))?;
    let cells: Vec<_> = output.lines().skip(1).flat_map(str::split_whitespace).collect();
    expect(&cells.join(" "), row)
}

fn expect(shown: &str, expected: &str) -> Result<String> {
    ensure!(shown == expected, "shows `{shown}`, not `{expected}`");
    Ok(shown.to_owned())
}

fn attach_is_refused(jdk: &Jdk, pid: &str) -> Result<String> {
    let output = jdk.tool("jcmd").args([pid, "VM.version"]).output()?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(said.contains("does not support the attach mechanism"), "jcmd said: {said}");
    Ok("refused, and no SIGQUIT ended us".to_owned())
}

fn listing(registry: &Registry) -> Listing {
    let snapshot = registry.snapshot();
    let pairs = snapshot.entries().iter().map(|entry| match entry.value() {
        Value::Number(number) => (entry.name().to_owned(), number.to_string()),
        Value::Text(text) => (entry.name().to_owned(), format!("\"{text}\"")),
    });
    pairs.collect()
}
