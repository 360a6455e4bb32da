//! What is fixed when the VM starts. One VM lives in a process, as MMTk and JNI demand.

use std::sync::OnceLock;
use std::time::{Instant, SystemTime};

use vm_classpath::Jdk;

use crate::options::Options;
use crate::release::Release;

/// The exit status of a program that needs something that minivm lacks.
pub const LACKING: u8 = 3;

pub struct Process {
    pub options: Options,
    pub jdk: Jdk,
    pub started: Instant,
    pub start_date: SystemTime,
}

static PROCESS: OnceLock<Process> = OnceLock::new();

/// Returns `false` if a VM has started before.
pub fn start(options: Options, jdk: Jdk) -> bool {
    let (started, start_date) = (Instant::now(), SystemTime::now());
    PROCESS.set(Process { options, jdk, started, start_date }).is_ok()
}

pub fn has_started() -> bool {
    PROCESS.get().is_some()
}

#[inline]
pub fn process() -> &'static Process {
    PROCESS.get().expect("the VM has started")
}

#[inline]
pub fn options() -> &'static Options {
    &process().options
}

#[inline]
pub fn release() -> Release {
    Release(process().jdk.release())
}
