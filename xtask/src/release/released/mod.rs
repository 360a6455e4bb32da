//! `cargo xtask released`: what a release's docs and examples show still builds, and still gives
//! its answer. That answer is what the same program prints on the release's own crates.

// Lowest first: the programs, and then the package that builds them.
mod programs;
mod project;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};

use crate::support::{Jdk, Report, root, stdout_of, target_dir};
use programs::Program;
use project::{Project, readme_tdf};

/// The commit of 0.1.0.
pub const LAST_RELEASE: &str = "4f69783";

pub fn run(rev: &str) -> Result<ExitCode> {
    let jdk = Jdk::installed().into_iter().next().context("the programs need a JDK")?;
    let commit = stdout_of(git().args(["rev-parse", "--verify", &format!("{rev}^{{commit}}")]))?;
    let commit = commit.trim();
    // By its commit, so that cargo can keep what it has built of each release.
    let scratch = target_dir().join("xtask/released").join(commit);
    let release = unpack(commit, &scratch)?;
    let files = stdout_of(git().args(["ls-tree", "-r", "--name-only", commit]))?;

    let then = Project::new("then", &scratch, &release, &release)?;
    let now = Project::new("now", &scratch, &release, root())?;
    let desk = Desk::new(&jdk, &release, scratch.join("desk"))?;
    let mut report = Report::default();
    for program in programs::find(&release, &files, &jdk.home)? {
        report.check(&program.name, compare(&program, &then, &now, &desk));
    }
    Ok(report.finish())
}

fn git() -> Command {
    let mut git = Command::new("git");
    git.current_dir(root());
    git
}

fn unpack(commit: &str, scratch: &Path) -> Result<PathBuf> {
    let (tree, archive) = (scratch.join("tree"), scratch.join("tree.tar"));
    fs::create_dir_all(&tree)?;
    stdout_of(git().args(["archive", commit, "--output"]).arg(&archive))?;
    stdout_of(Command::new("tar").arg("-xf").arg(archive).current_dir(&tree))?;
    Ok(tree)
}

fn compare(program: &Program, then: &Project, now: &Project, desk: &Desk<'_>) -> Result<String> {
    let old = then.build(program).context("on the release's own crates")?;
    let new = now.build(program)?;
    // The old program runs before and after the new one, which shows if its answer has the time.
    let (before, ours, after) =
        (desk.run(program, &old)?, desk.run(program, &new)?, desk.run(program, &old)?);
    let is_steady = before == after;
    let [theirs, ours] = [before, ours].map(|it| if is_steady { it } else { without_numbers(&it) });
    let difference = ours.lines().zip(theirs.lines()).find(|(ours, theirs)| ours != theirs);
    ensure!(
        ours == theirs,
        "it prints something else: {:.300?}",
        difference.unwrap_or((&ours, &theirs))
    );
    let lines = ours.lines().count();
    Ok(format!(
        "it runs, and prints the same {lines} lines{}",
        if is_steady { "" } else { ", but for numbers" }
    ))
}

/// Leaves out each word with a digit: times, and addresses too. So go the spaces that align them.
fn without_numbers(text: &str) -> String {
    let words = text.split_inclusive(|c: char| !c.is_ascii_alphanumeric());
    let is_number = |word: &str| word.contains(|c: char| c.is_ascii_digit());
    let end = |word| str::trim_start_matches(word, |c: char| c.is_ascii_alphanumeric());
    let kept: String = words.map(|word| if is_number(word) { end(word) } else { word }).collect();
    kept.replace(' ', "")
}

/// A directory with the files that the programs ask for.
struct Desk<'a> {
    jdk: &'a Jdk,
    directory: PathBuf,
}

impl<'a> Desk<'a> {
    fn new(jdk: &'a Jdk, release: &Path, directory: PathBuf) -> Result<Self> {
        fs::create_dir_all(directory.join("lib"))?;
        let (classes, jar) = (jdk.compile("released")?, directory.join("app.jar"));
        stdout_of(jdk.tool("jar").arg("cf").arg(jar).arg("-C").arg(&classes).arg("."))?;
        fs::copy(classes.join("app/Main.class"), directory.join("Main.class"))?;
        fs::write(directory.join("vm.tdf"), readme_tdf(release)?)?;
        Ok(Self { jdk, directory })
    }

    /// All that a program prints. It must succeed.
    fn run(&self, program: &Program, binary: &Path) -> Result<String> {
        let mut command = Command::new(binary);
        command.current_dir(&self.directory).env("JAVA_HOME", &self.jdk.home).env("OUT_DIR", ".");
        // A sweep would take the whole JDK, and its standard error has times in their order.
        let is_sweep = program.source.contains("Sweep");
        let output = command.args(is_sweep.then_some("app.jar")).output()?;
        let [out, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        ensure!(
            output.status.success(),
            "{} ended with {}:\n{errors}",
            binary.display(),
            output.status
        );
        Ok(format!("{out}{}", if is_sweep { "" } else { &errors }))
    }
}
