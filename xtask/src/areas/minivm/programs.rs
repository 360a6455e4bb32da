//! Runs the programs in `minivm/programs` on minivm, with any flags, and on `java`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use anyhow::{Result, ensure};

use super::built;
use crate::support::{Context, Jdk, Report, root, stdout_of};

/// The compiled programs, each with what `java` makes of it.
pub struct Programs {
    pub(super) jdk: Jdk,
    pub(super) classes: PathBuf,
    minivm: PathBuf,
    expected: Vec<(String, Outcome)>,
}

/// How a program ended, and what it printed.
#[derive(PartialEq)]
pub(super) struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Programs {
    /// Builds minivm and the programs. Without a JDK 17 it reports a skip, and gives `None`.
    pub fn prepare(context: &Context, report: &mut Report) -> Result<Option<Self>> {
        let Some(jdk) = context.jdk(17) else {
            report.skip("minivm's programs", "no JDK 17");
            return Ok(None);
        };
        let (jdk, classes) = (Jdk::at(&jdk.home)?, context.scratch("minivm")?);
        let sources = root().join("minivm/programs");
        let mut names = compile(&jdk, &sources, &classes)?;
        compile(&jdk, &sources.join("changed"), &classes)?;
        fs::remove_file(classes.join("Deleted.class"))?;
        for (name, bytes) in built::programs()? {
            fs::write(classes.join(format!("{name}.class")), bytes)?;
            names.push(name.into());
        }

        let minivm = context.release_binary("minivm")?;
        let mut programs = Self { jdk, classes, minivm, expected: Vec::new() };
        let outcomes = run_all(&names, || programs.java(&[]))?;
        programs.expected = names.into_iter().zip(outcomes).collect();
        Ok(Some(programs))
    }

    /// Checks that with these flags, every program has `java`'s output and exit status.
    pub fn compare(&self, flags: &[&str]) -> Result<String> {
        let names: Vec<_> = self.expected.iter().map(|(name, _)| name.clone()).collect();
        let outcomes = run_all(&names, || self.minivm(flags))?;
        let differences: Vec<_> = (self.expected.iter().zip(outcomes))
            .filter(|((_, expected), ours)| expected != ours)
            .map(|((name, expected), ours)| format!("{name}: {}", ours.difference(expected)))
            .collect();
        ensure!(differences.is_empty(), "{}", differences.join("\n"));
        Ok(format!("{} programs are as on java, with {}", names.len(), flags.join(" ")))
    }

    /// minivm's command, up to the name of a program.
    pub fn minivm(&self, flags: &[&str]) -> Command {
        let mut minivm = Command::new(&self.minivm);
        minivm.arg("--jdk").arg(&self.jdk.home);
        self.set_up(minivm, flags)
    }

    /// `java`'s command, up to the name of a program.
    pub fn java(&self, flags: &[&str]) -> Command {
        let mut java = self.jdk.tool("java");
        java.args(["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]);
        self.set_up(java, flags)
    }

    fn set_up(&self, mut vm: Command, flags: &[&str]) -> Command {
        vm.env("LC_ALL", "C.UTF-8").arg("-Xmx8m").args(flags).arg("-cp").arg(&self.classes);
        vm
    }
}

/// Compiles the sources in a directory, and returns their names.
fn compile(jdk: &Jdk, sources: &Path, classes: &Path) -> Result<Vec<String>> {
    let mut files: Vec<_> = sources.read_dir()?.flatten().map(|entry| entry.path()).collect();
    files.retain(|file| file.is_file());
    files.sort();
    stdout_of(
        jdk.tool("javac").args(["-J-XX:TieredStopAtLevel=1", "-d"]).arg(classes).args(&files),
    )?;
    Ok(files.iter().filter_map(|file| Some(file.file_stem()?.to_str()?.to_owned())).collect())
}

/// Runs each program, a share of them on each core.
fn run_all(names: &[String], vm: impl Fn() -> Command + Sync) -> Result<Vec<Outcome>> {
    let share = names.len().div_ceil(thread::available_parallelism()?.get());
    let run = |names: &[String]| -> Vec<_> {
        names.iter().map(|name| Outcome::of(vm().arg(name))).collect()
    };
    thread::scope(|scope| {
        let workers: Vec<_> = names.chunks(share).map(|it| scope.spawn(|| run(it))).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("no run panics")).collect()
    })
}

impl Outcome {
    pub fn of(command: &mut Command) -> Result<Self> {
        let output = command.stdin(Stdio::null()).output()?;
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into());
        Ok(Self { status: output.status.code(), stdout, stderr })
    }

    /// The first line that differs.
    fn difference(&self, expected: &Self) -> String {
        let [ours, theirs] = [self, expected].map(|Self { status, stdout, stderr }| {
            format!("{stdout}(end of stdout)\n{stderr}(end of stderr, status {status:?})")
        });
        let mut lines = ours.lines().zip(theirs.lines());
        let (ours, theirs) = lines.find(|(ours, theirs)| ours != theirs).unwrap_or_default();
        format!("{ours:?} where java has {theirs:?}")
    }
}
