//! Where the JDK's tools look for counters.

/// The user's name follows it.
#[cfg(any(feature = "read", all(feature = "publish", unix)))]
pub(crate) const DIRECTORY_PREFIX: &str = "hsperfdata_";

/// Where the JDK's tools look. On Linux they ignore `TMPDIR`.
#[cfg(any(feature = "read", feature = "publish"))]
pub(crate) fn temp_dir() -> std::path::PathBuf {
    if cfg!(target_os = "linux") { "/tmp".into() } else { std::env::temp_dir() }
}
