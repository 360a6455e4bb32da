//! The real JDKs that serve as oracles and peers.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::{root, stdout_of, target_dir};

#[derive(Clone)]
pub struct Jdk {
    pub home: PathBuf,
    pub release: u16,
}

impl Jdk {
    pub fn at(home: &Path) -> Result<Self> {
        let not_a_jdk = || format!("{}: not a JDK with a release file", home.display());
        let facts = fs::read_to_string(home.join("release")).with_context(not_a_jdk)?;
        let version = facts.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=\""));
        let release = version.and_then(|v| v.split(['.', '"', '-']).next()?.parse().ok());
        Ok(Self { home: home.canonicalize()?, release: release.with_context(not_a_jdk)? })
    }

    /// One JDK of each release from 17 on, oldest first.
    pub fn installed() -> Vec<Self> {
        let search_path = env::var_os("PATH").unwrap_or_default();
        let on_path = env::split_paths(&search_path)
            .filter_map(|dir| Some(dir.join("javac").canonicalize().ok()?.parent()?.join("..")));
        let packaged = fs::read_dir("/usr/lib/jvm").into_iter().flatten().flatten();
        let homes = env::var_os("JAVA_HOME").map(PathBuf::from).into_iter();
        let mut jdks: Vec<_> = homes
            .chain(on_path)
            .chain(packaged.map(|entry| entry.path()))
            .filter_map(|home| Self::at(&home).ok())
            .filter(|jdk| jdk.release >= 17 && jdk.home.join("bin/javac").exists())
            .collect();
        jdks.sort_by_key(|jdk| jdk.release);
        jdks.dedup_by_key(|jdk| jdk.release);
        jdks
    }

    /// One of the JDK's programs: `java`, `javap`, `jstat`, ...
    pub fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(self.home.join("bin").join(name));
        command.env_remove("CLASSPATH").env_remove("JAVA_TOOL_OPTIONS");
        command
    }

    /// Compiles the sources in `xtask/java/<dir>` and returns the directory of their classes.
    pub fn compile(&self, dir: &str) -> Result<PathBuf> {
        let classes = target_dir().join(format!("xtask/java-{}", self.release)).join(dir);
        let sources = root().join("xtask/java").join(dir).read_dir()?.flatten();
        let sources = sources.map(|entry| entry.path()).filter(|path| path.is_file());
        stdout_of(
            self.tool("javac").args(["-encoding", "UTF-8", "-d"]).arg(&classes).args(sources),
        )?;
        Ok(classes)
    }
}
