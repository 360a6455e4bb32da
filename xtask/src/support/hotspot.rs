//! The peer of every sweep.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::Jdk;

/// HotSpot's load-and-verify loop over jars, or over its own classes if there are none.
pub fn hotspot(jdk: &Jdk, tools: &Path, threads: usize, jars: &[PathBuf]) -> Result<Command> {
    let mut java = jdk.tool("java");
    java.args([
        "-Xverify:all",
        "-Xshare:off",
        "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED",
    ]);
    java.args(jars.is_empty().then_some("--add-modules=ALL-SYSTEM"));
    java.arg("-cp").arg(tools).arg("LoadAndVerify").arg(threads.to_string());
    java.args((!jars.is_empty()).then(|| std::env::join_paths(jars)).transpose()?);
    Ok(java)
}
