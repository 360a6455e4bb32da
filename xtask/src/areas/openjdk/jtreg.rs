//! Whole folders of tests under `jtreg`, on a JDK whose `libjvm.so` is ours, and on the JDK as it is.
//!
//! A test is in scope unless its source or `expected.tsv` shows that it is about HotSpot itself, or it
//! fails on HotSpot here too. HotSpot compiles the tests for both. Its results are kept in the corpus.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result, ensure};

use super::expected::{Verdict, verdict};
use super::sandbox::Sandbox;
use crate::support::{Context, Outcome, Report, Target, root};

pub const FOLDERS: [&str; 4] =
    ["jdk/java/io", "jdk/java/lang", "jdk/java/util", "hotspot/jtreg/runtime"];

/// A test with one of these drives HotSpot's own interfaces, or needs a library that OpenJDK's build makes.
const ABOUT_HOTSPOT: [&str; 8] = [
    "WhiteBox",
    "-Xlog",
    "PrintFlagsFinal",
    "NativeMemoryTracking",
    "JDKToolFinder.getJDKTool(\"jcmd\")",
    "PidJcmdExecutor",
    "-Xshare",
    "/native",
];
/// A test with one of these may reach for another host.
const REACHES_OUT: [&str; 4] =
    ["InetAddress.getByName(", "new URL(\"http", "URI.create(\"http", "new URL(\"ftp"];

/// Whether each test has passed, by its path below `test/`.
type Results = BTreeMap<String, bool>;

pub fn run<'a>(
    context: &Context,
    sandbox: &Sandbox,
    folders: impl IntoIterator<Item = &'a str>,
    report: &mut Report,
) -> Result<()> {
    let Some(jtreg) = context.corpus("jtreg") else {
        report.skip("jtreg", "not in the corpus");
        return Ok(());
    };
    let home = sandbox.new_directory()?;
    link_tree(&sandbox.jdk.home, home.path())?;
    fs::remove_file(home.path().join("lib/server/libjvm.so"))?;
    symlink(sandbox.minivm.0.join("libjvm.so"), home.path().join("lib/server/libjvm.so"))?;

    let logs = context.scratch("jtreg")?;
    for folder in folders {
        let runner = Runner::new(sandbox, &jtreg, folder)?;
        let ours = runner.run(home.path(), &logs.join(folder))?;
        let theirs = runner.baseline()?;
        judge(folder, &ours, &theirs, report);
    }
    Ok(())
}

fn judge(folder: &str, ours: &Results, theirs: &Results, report: &mut Report) {
    let in_scope = theirs
        .iter()
        .filter(|&(test, &has_passed)| has_passed && verdict(test) != Some(Verdict::OutOfScope));
    let (passed, failed): (Vec<_>, Vec<_>) =
        in_scope.map(|it| it.0).partition(|&test| ours.get(test) == Some(&true));
    let [own, hotspots] =
        [ours, theirs].map(|results| results.values().filter(|&&has_passed| has_passed).count());
    let (passed, total) = (passed.len(), passed.len() + failed.len());
    let basis = format!(
        "{passed} of {total}; of all {} that ran, {own} pass here and {hotspots} on HotSpot",
        theirs.len()
    );
    report.target(
        &format!("{folder}, % in scope"),
        100.0 * passed as f64 / total as f64,
        Target::AtLeast(95.0),
        basis,
    );
    let unexpected: Vec<_> =
        failed.into_iter().filter(|test| verdict(test).is_none()).map(String::as_str).collect();
    let listed = || {
        ensure!(
            unexpected.is_empty(),
            "these are not expected to fail:\n{}",
            unexpected.join("\n")
        );
        Ok("each failure is expected")
    };
    report.check(folder, listed());
}

struct Runner<'a> {
    sandbox: &'a Sandbox,
    jtreg: PathBuf,
    /// The directory with `TEST.ROOT`, below `test/`.
    suite: &'static str,
    folder: &'a str,
    tests: Vec<PathBuf>,
}

impl<'a> Runner<'a> {
    fn new(sandbox: &'a Sandbox, jtreg: &Path, folder: &'a str) -> Result<Self> {
        let suite = if folder.starts_with("jdk/") { "jdk" } else { "hotspot/jtreg" };
        let (test, mut sources) = (sandbox.tree.join("test"), Vec::new());
        list_tests(&test.join(folder), &mut sources)?;
        let mut all = Vec::new();
        list_tests(&test.join(suite), &mut all)?;
        write_test_root(&test, suite, &all)?;
        let is_left_out =
            |text: &str| ABOUT_HOTSPOT.iter().chain(&REACHES_OUT).any(|word| text.contains(word));
        let tests = sources
            .into_iter()
            .filter(|(_, text)| !is_left_out(text))
            .map(|(path, _)| path)
            .collect();
        Ok(Self {
            sandbox,
            jtreg: jtreg.canonicalize()?.join("lib/jtreg.jar"),
            suite,
            folder,
            tests,
        })
    }

    fn baseline(&self) -> Result<Results> {
        let kept = self.sandbox.tree.join("hotspot").join(self.folder);
        match kept.join("summary.txt").exists() {
            true => self.read(&kept),
            false => self.run(&self.sandbox.jdk.home, &kept),
        }
    }

    /// Leaves the summary, and the log of each failure, in `logs`.
    fn run(&self, home: &Path, logs: &Path) -> Result<Results> {
        let directory = self.sandbox.new_directory()?;
        let list: Vec<_> = self.tests.iter().map(|test| test.display().to_string()).collect();
        fs::write(directory.path().join("tests"), list.join("\n"))?;
        let mut jtreg = Command::new(self.sandbox.jdk.home.join("bin/java"));
        jtreg.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar"]).arg(&self.jtreg);
        jtreg
            .arg(format!("-jdk:{}", home.display()))
            .arg(format!("-compilejdk:{}", self.sandbox.jdk.home.display()));
        jtreg.args([
            "-agentvm",
            "-automatic",
            "-ignore:quiet",
            "-conc:3",
            "-timeoutFactor:0.5",
            "-ea",
            "-esa",
            "-noshell",
        ]);
        // Those options keep the compiler's VMs light.
        jtreg.args([
            "-vmoptions:-Xmx768m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
            "-retain:none",
            "-w:work",
            "-r:report",
            "@tests",
        ]);
        let outcome = Outcome::of(self.sandbox.confine(&mut jtreg, directory.path()))?;

        fs::create_dir_all(logs)?;
        let summary = directory.path().join("report/text/summary.txt");
        fs::copy(summary, logs.join("summary.txt"))
            .with_context(|| format!("jtreg has failed: {}{}", outcome.stdout, outcome.stderr))?;
        let results = self.read(logs)?;
        for (test, _) in results.iter().filter(|&(_, &has_passed)| !has_passed) {
            let log = test[self.suite.len() + 1..].replace(".java", "").replace('#', "_") + ".jtr";
            // A test that could not start has none.
            _ = fs::copy(
                directory.path().join("work").join(&log),
                logs.join(log.replace('/', ".")),
            );
        }
        Ok(results)
    }

    fn read(&self, logs: &Path) -> Result<Results> {
        let text = fs::read_to_string(logs.join("summary.txt"))?;
        let rows = text.lines().filter_map(|line| line.split_once(' '));
        let ran = rows
            .map(|(test, rest)| (test, rest.trim_start()))
            .filter(|(_, rest)| !rest.starts_with("Not run"));
        Ok(ran
            .map(|(test, rest)| (format!("{}/{test}", self.suite), rest.starts_with("Passed")))
            .collect())
    }
}

/// Adds each Java file that describes a test, with its text.
fn list_tests(path: &Path, tests: &mut Vec<(PathBuf, String)>) -> Result<()> {
    if path.is_dir() {
        let entries: BTreeSet<_> = path.read_dir()?.flatten().map(|entry| entry.path()).collect();
        return entries.iter().try_for_each(|entry| list_tests(entry, tests));
    }
    if path.extension().is_some_and(|it| it == "java") {
        let text = String::from_utf8_lossy(&fs::read(path)?).into_owned();
        let is_tag = |line: &str| {
            line.trim_start_matches([' ', '\t', '/', '*']).split_whitespace().next()
                == Some("@test")
        };
        tests.extend(text.lines().any(is_tag).then(|| (path.into(), text)));
    }
    Ok(())
}

/// OpenJDK's own asks WhiteBox about the VM. This one has `Facts.java` answer for both VMs alike.
fn write_test_root(test: &Path, suite: &str, sources: &[(PathBuf, String)]) -> Result<()> {
    let lines = sources.iter().flat_map(|(_, text)| text.lines());
    let keys: BTreeSet<_> = lines
        .filter_map(|line| line.split_once("@key "))
        .flat_map(|it| it.1.split_whitespace())
        .collect();
    fs::copy(root().join("xtask/java/openjdk/Facts.java"), test.join(suite).join("Facts.java"))?;
    let facts = fs::read_to_string(test.join(suite).join("Facts.java"))?;
    let names: Vec<_> = facts
        .split('"')
        .filter(|word| word.starts_with("vm."))
        .flat_map(str::split_whitespace)
        .collect();
    let settings = [
        ("keys", Vec::from_iter(keys).join(" ")),
        ("external.lib.roots", "../".repeat(suite.split('/').count() + 1)),
        ("othervm.dirs", "java/lang/ProcessHandle java/util/logging java/util/prefs".into()),
        ("requires.extraPropDefns", "Facts.java".into()),
        ("requires.properties", format!("sun.arch.data.model {}", names.join(" "))),
        ("requiredVersion", "7.3+1".into()),
        ("useNewOptions", "true".into()),
        ("useNewPatchModule", "true".into()),
    ];
    Ok(fs::write(
        test.join(suite).join("TEST.ROOT"),
        settings.map(|(name, value)| format!("{name}={value}\n")).concat(),
    )?)
}

/// A JDK of links. What finds the JDK by its own path is copied.
fn link_tree(from: &Path, to: &Path) -> Result<()> {
    for entry in from.read_dir()?.flatten() {
        let (source, target) = (entry.path(), to.join(entry.file_name()));
        if entry.file_type()?.is_dir() {
            fs::create_dir(&target)?;
            link_tree(&source, &target)?;
        } else if from.ends_with("bin") || source.ends_with("libjli.so") {
            fs::copy(source, target)?;
        } else {
            symlink(source, target)?;
        }
    }
    Ok(())
}
