//! Everything that depends on the platform.

#[cfg(all(feature = "publish", unix, not(loom)))]
#[path = "unix.rs"]
mod published;
#[cfg(not(all(feature = "publish", unix, not(loom))))]
#[path = "unsupported.rs"]
mod published;

pub(crate) use published::PublishedFile;

/// The user's name follows it.
#[cfg(any(feature = "read", all(feature = "publish", unix)))]
pub(crate) const DIRECTORY_PREFIX: &str = "hsperfdata_";

/// Where the JDK's tools look. On Linux they ignore `TMPDIR`.
#[cfg(any(feature = "read", feature = "publish"))]
pub(crate) fn temp_dir() -> std::path::PathBuf {
    if cfg!(target_os = "linux") { "/tmp".into() } else { std::env::temp_dir() }
}

/// False only if the process is known to be gone.
#[cfg(feature = "read")]
pub(crate) fn may_be_running(pid: u32) -> bool {
    !cfg!(target_os = "linux") || std::path::Path::new(&format!("/proc/{pid}")).exists()
}

/// Linux keeps time by the cycle counter only if that is steady and the same on every core.
pub(crate) fn has_steady_cycle_counter() -> bool {
    let source = "/sys/devices/system/clocksource/clocksource0/current_clocksource";
    cfg!(all(target_os = "linux", target_arch = "x86_64"))
        && std::fs::read(source).is_ok_and(|name| name == b"tsc\n")
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
pub(crate) fn cycles() -> u64 {
    // SAFETY: every x86-64 processor has this instruction, and it touches no memory.
    unsafe { std::arch::x86_64::_rdtsc() }
}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn cycles() -> u64 {
    0
}
