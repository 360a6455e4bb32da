//! HotSpot's dump of a thread in each state, written again by us.
//!
//! The frames come from `getStackTrace`, and the states and locks from what `DumpThreads.java`
//! does. Only the numbers that nobody can foresee are taken from HotSpot's text.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result};
use vm_stackwalk::{DumpStyle, LockObject, StackTraceElement, ThreadDump, ThreadInfo, ThreadState};

use super::text::{nullable, same_text};
use crate::support::stdout_of;

const THREADS: [&str; 7] =
    ["sleeping", "waiting", "timed-waiting", "relocking", "blocked", "parked", "timed-parked"];
const SYNCHRONIZER: &str = "java.util.concurrent.locks.ReentrantLock$NonfairSync";

pub fn style_of(release: u16) -> Option<DumpStyle> {
    match release {
        17 => Some(DumpStyle::Jdk17),
        25 => Some(DumpStyle::Jdk25),
        _ => None,
    }
}

pub fn check(mut java: Command, style: DumpStyle) -> Result<String> {
    let output = stdout_of(java.arg("DumpThreads"))?;
    let (frames, dump) = output.split_once('\x0c').context("no dump")?;
    for name in THREADS {
        let from = &dump[dump.find(&format!("\"{name}\" #")).context(name)?..];
        let theirs = &from[..from.find("\n\"").context("no thread follows")? + 1];
        same_text(&rewrite(name, frames, theirs, style)?, theirs)?;
    }
    Ok(format!("{} states, byte for byte", THREADS.len()))
}

fn rewrite(name: &str, frames: &str, theirs: &str, style: DumpStyle) -> Result<String> {
    let address = |class: &str| {
        let line = theirs.lines().find(|line| line.ends_with(&format!("{class})")));
        line.and_then(|line| integer(between(line, "<", ">").ok()?).ok()).unwrap_or_default()
    };
    let lock = |class| LockObject::new(address(class), class);
    let (mut monitors, mut owned) = (vec![lock("[I")], None);
    let state = match name {
        "sleeping" => {
            monitors.push(LockObject::class_object(address("for DumpThreads"), "DumpThreads"));
            owned = Some(lock(SYNCHRONIZER));
            ThreadState::Sleeping
        }
        "waiting" => ThreadState::Waiting(lock("[I")),
        "timed-waiting" => ThreadState::TimedWaiting(lock("[I")),
        "relocking" => ThreadState::Relocking(lock("[I")),
        "blocked" => ThreadState::Blocked(lock("java.lang.Object")),
        "parked" => ThreadState::Parked(Some(lock(SYNCHRONIZER))),
        _ => ThreadState::TimedParked(None),
    };

    let mut dump = ThreadDump::new(String::new(), style);
    let mut stack = dump.thread(&thread_info(name, state, theirs)?)?;
    for line in frames.lines() {
        let fields: Vec<_> = line.split('|').collect();
        let [thread, module, version, class, method, file, line] = fields[..].try_into()?;
        if thread == name {
            let element = StackTraceElement::new(class, method).file(nullable(file));
            let element = element.line(line.parse()?).module(nullable(module), nullable(version));
            stack.frame(&element, monitors.iter().copied().filter(|_| method == "run"))?;
        }
    }
    stack.finish_with_synchronizers(owned)?;
    Ok(dump.into_inner())
}

fn thread_info<'a>(name: &'a str, state: ThreadState<'a>, theirs: &str) -> Result<ThreadInfo<'a>> {
    let number = |before, after| integer(between(theirs, before, after)?);
    let time = |before, after, per_second: f64| -> Result<Duration> {
        Ok(Duration::from_secs_f64(between(theirs, before, after)?.parse::<f64>()? / per_second))
    };
    Ok(ThreadInfo::new(name, number("#", " ")?, state)
        .daemon(true)
        .os_thread(number("nid=", " ")?, between(theirs, "os_prio=", " ")?.parse()?)
        .times(time("cpu=", "ms", 1e3)?, time("elapsed=", "s", 1.0)?)
        .addresses(number("tid=", " ")?, number("  [", "]")?))
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> Result<&'a str> {
    let found = text.split_once(before).and_then(|(_, rest)| rest.split_once(after));
    Ok(found.with_context(|| format!("no `{before}` in {text}"))?.0)
}

fn integer(text: &str) -> Result<u64> {
    Ok(text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u64::from_str_radix(hex, 16))?)
}
