//! minivm, by each of the ways to start it, and how a run on any VM ends.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context as _, Result, ensure};

use super::jdk::Jdk;
use super::places::target_dir;
use super::process::cargo;

/// The directory that has `minivm` and `libjvm.so`.
#[derive(Clone)]
pub struct Minivm(pub PathBuf);

/// What starts a VM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Launcher {
    /// `java`, with its own VM.
    HotSpot,
    /// `java`, with ours.
    Java,
    Minivm,
}

impl Minivm {
    /// The flags that real programs are run with, the default first.
    pub const MODES: [&[&str]; 2] = [&[], Self::EAGER];
    /// Compiles whatever runs, from a profile of one run, and so leaves compiled code most often.
    pub const EAGER: &[&str] = &["-XX:CompileThreshold=1", "-Xbatch"];

    /// Builds it, and `jvmkit` beside it: apart they differ in features, and their dependencies are
    /// built twice.
    pub fn build() -> Result<Self> {
        let built = cargo()
            .args(["build", "--quiet", "--release", "-p", "jvmkit", "-p", "minivm"])
            .status()?;
        ensure!(built.success(), "jvmkit and minivm do not build");
        Ok(Self(target_dir().join("release")))
    }

    /// A copy in another directory, for a user who cannot reach the build.
    pub fn copy_to(&self, directory: &Path) -> Result<Self> {
        for file in ["minivm", "libjvm.so"] {
            fs::copy(self.0.join(file), directory.join(file)).context(file)?;
        }
        Ok(Self(directory.into()))
    }

    /// The command up to the VM's options. It is killed after `limit`.
    pub fn command(&self, launcher: Launcher, jdk: &Jdk, limit: Duration) -> Command {
        if launcher != Launcher::Minivm {
            return self.tool(launcher, jdk, "java", limit);
        }
        let mut command = capped(&self.0.join("minivm"), limit);
        command.arg("--jdk").arg(&jdk.home);
        command
    }

    /// Fails unless the JDK's launchers do take this VM. Else HotSpot would be compared with itself.
    pub fn confirm(&self, jdk: &Jdk) -> Result<()> {
        let mut java = self.command(Launcher::Java, jdk, Duration::from_secs(60));
        let version = Outcome::of(java.arg("-version"))?.stderr;
        ensure!(version.contains("minivm"), "JDK {} does not start minivm: {version}", jdk.release);
        Ok(())
    }

    /// One of the JDK's programs, on its own VM or on ours.
    pub fn tool(&self, launcher: Launcher, jdk: &Jdk, name: &str, limit: Duration) -> Command {
        let mut command = capped(&jdk.home.join("bin").join(name), limit);
        command.envs((launcher != Launcher::HotSpot).then_some(("JDK_ALTERNATE_VM", &self.0)));
        command
    }
}

/// A program that is killed after `limit`, in an environment that does not change a VM.
pub fn capped(program: &Path, limit: Duration) -> Command {
    let mut command = Command::new("timeout");
    command.args(["--signal=KILL", &limit.as_secs().to_string()]).arg(program);
    for name in
        ["CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_ALTERNATE_VM", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"]
    {
        command.env_remove(name);
    }
    command.env("LC_ALL", "C.UTF-8");
    command
}

/// How a program ended, and what it printed.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Result<Self> {
        Self::with_input(command, Stdio::null())
    }

    pub fn with_input(command: &mut Command, input: impl Into<Stdio>) -> Result<Self> {
        let output =
            command.stdin(input).output().with_context(|| format!("cannot run {command:?}"))?;
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into());
        Ok(Self { status: output.status.code(), stdout, stderr })
    }

    /// minivm outlives a panic of its compiler, so the status does not show one.
    pub fn has_panicked(&self) -> bool {
        self.stderr.contains("panicked at")
    }

    /// The first line that differs from `java`'s, if one does.
    pub fn difference(&self, expected: &Self) -> Option<String> {
        let [ours, theirs] = [self, expected].map(|Self { status, stdout, stderr }| {
            format!("{stdout}(end of stdout)\n{stderr}(end of stderr, status {status:?})")
        });
        let (ours, theirs) =
            ours.split('\n').zip(theirs.split('\n')).find(|(ours, theirs)| ours != theirs)?;
        Some(format!("{ours:?} where java has {theirs:?}"))
    }
}

/// Does some work for each item, on all cores.
pub fn on_all_cores<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take = || Some(next.fetch_add(1, Relaxed)).filter(|&position| position < items.len());
    let share = || {
        std::iter::from_fn(take)
            .map(|position| (position, work(&items[position])))
            .collect::<Vec<_>>()
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let mut results: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(share)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("no work panics")).collect()
    });
    results.sort_by_key(|&(position, _)| position);
    results.into_iter().map(|(_, result)| result).collect()
}
