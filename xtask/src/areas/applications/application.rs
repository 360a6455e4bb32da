//! One application's command, and all that a run of it gives.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::support::{Jdk, Launcher, Minivm, Outcome};

const LIMIT: Duration = Duration::from_secs(600);

/// It runs in an empty directory, and writes what is to be compared below `out`.
pub struct Application {
    pub name: &'static str,
    pub is_quick: bool,
    /// The JDK's program that starts it.
    tool: &'static str,
    arguments: Vec<OsString>,
    /// Where the libraries lie that its native part needs.
    libraries: Option<PathBuf>,
}

pub struct Product {
    pub outcome: Outcome,
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    pub time: Duration,
}

impl Application {
    pub fn tool(name: &'static str) -> Self {
        Self { name, is_quick: false, tool: name, arguments: Vec::new(), libraries: None }
    }

    pub fn java(name: &'static str, class_path: OsString) -> Self {
        Self { tool: "java", ..Self::tool(name) }.words("-cp").word(class_path)
    }

    pub fn word(mut self, word: impl AsRef<OsStr>) -> Self {
        self.arguments.push(word.as_ref().into());
        self
    }

    pub fn words(self, line: &str) -> Self {
        line.split(' ').fold(self, Self::word)
    }

    pub fn property(self, name: &str, value: &Path) -> Self {
        self.word(format!("-D{name}={}", value.display()))
    }

    pub fn libraries(self, directory: &Path) -> Self {
        Self { libraries: Some(directory.into()), ..self }
    }

    /// It is one of those that CI runs.
    pub fn quick(self) -> Self {
        Self { is_quick: true, ..self }
    }

    pub fn run(
        &self,
        minivm: &Minivm,
        launcher: Launcher,
        jdk: &Jdk,
        flags: &[&str],
        directory: &Path,
    ) -> Result<Product> {
        let (mut command, started) =
            (self.command(minivm, launcher, jdk, flags, directory)?, Instant::now());
        let (outcome, time) = (Outcome::of(&mut command)?, started.elapsed());
        let read = |file: PathBuf| Ok((file.clone(), fs::read(file)?));
        let files =
            files_below(&directory.join("out"))?.into_iter().map(read).collect::<Result<_>>()?;
        Ok(Product { outcome, files, time })
    }

    /// It also readies the directory.
    pub fn command(
        &self,
        minivm: &Minivm,
        launcher: Launcher,
        jdk: &Jdk,
        flags: &[&str],
        directory: &Path,
    ) -> Result<Command> {
        let mut command = minivm.tool(launcher, jdk, self.tool, LIMIT);
        let (prefix, home) = (if self.tool == "java" { "" } else { "-J" }, directory.display());
        let own =
            ["-Xmx1g".into(), format!("-Duser.home={home}"), format!("-Djava.io.tmpdir={home}")];
        let flags = own.iter().map(String::as_str).chain(flags.iter().copied());
        command.args(flags.map(|flag| format!("{prefix}{flag}"))).args(&self.arguments);
        command
            .envs(self.libraries.iter().map(|it| ("LD_LIBRARY_PATH", it)))
            .current_dir(directory);

        fs::create_dir(directory.join("out"))?;
        // The JDK would log the time at which it makes this.
        fs::create_dir_all(directory.join(".java/.userPrefs"))?;
        Ok(command)
    }
}

/// Sorted.
pub fn files_below(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in directory.read_dir()? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_below(&path)? } else { vec![path] });
    }
    files.sort();
    Ok(files)
}
