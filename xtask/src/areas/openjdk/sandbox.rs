//! A directory for foreign tests, which never run as root.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::support::{Jdk, Minivm};

const NOBODY: u32 = 65534;

pub struct Sandbox {
    pub minivm: Minivm,
    pub jdk: Jdk,
    /// It has the directory `test`.
    pub tree: PathBuf,
    directory: TempDir,
}

impl Sandbox {
    pub fn new(minivm: &Minivm, jdk: &Jdk, tree: &Path) -> Result<Self> {
        let directory = open_directory(&std::env::temp_dir())?;
        Ok(Self {
            minivm: minivm.copy_to(directory.path())?,
            jdk: jdk.clone(),
            tree: tree.canonicalize()?,
            directory,
        })
    }

    /// An empty directory that a test may write to.
    pub fn new_directory(&self) -> Result<TempDir> {
        open_directory(self.directory.path())
    }

    /// Has a command run in a directory, with a bare environment.
    pub fn confine<'c>(&self, command: &'c mut Command, directory: &Path) -> &'c mut Command {
        let is_root = fs::metadata("/proc/self").is_ok_and(|own| own.uid() == 0);
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("LANG", "C.UTF-8").env("HOME", directory).current_dir(directory)
    }
}

fn open_directory(parent: &Path) -> Result<TempDir> {
    let directory = tempfile::tempdir_in(parent)?;
    fs::set_permissions(directory.path(), Permissions::from_mode(0o777))?;
    Ok(directory)
}
