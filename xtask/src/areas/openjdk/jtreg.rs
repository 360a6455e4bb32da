//! Whole folders of tests under `jtreg`, on a JDK whose `libjvm.so` is ours, and on the JDK as it is.
//!
//! A test is in scope unless its source or `expected.tsv` shows that it is about HotSpot itself, or it
//! fails on HotSpot here too. HotSpot compiles the tests for both. Its results are kept in the corpus.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result, ensure};

use super::expected::{Verdict, is_listed_alone, verdict};
use super::sandbox::Sandbox;
use super::suite::Suite;
use crate::support::{Context, Outcome, Report, Target};

pub const FOLDERS: [&str; 4] =
    ["hotspot/jtreg/runtime", "jdk/java/lang", "jdk/java/io", "jdk/java/util"];
/// How many files one `jtreg` gets. A run that is stopped loses no more.
const BATCH: usize = 200;

const OPTIONS: &str =
    "-agentvm -automatic -ignore:quiet -noshell -conc:3 -ea -esa -timeoutFactor:2";
/// These keep the runner's and the compiler's VMs light.
const LIGHT: &str = "-Xmx768m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC";
/// What a verdict says of a VM that has crashed, which no line of `expected.tsv` excuses.
const CRASHES: [&str; 3] = ["exit code: 134", "exit code: 139", "Agent communication error"];

/// Each test's verdict, by its path below `test` with any `#id`.
type Results = BTreeMap<String, String>;

pub fn run(
    context: &Context,
    sandbox: &Sandbox,
    folders: &[&str],
    report: &mut Report,
) -> Result<()> {
    let Some(jtreg) = context.corpus("jtreg") else {
        report.skip("jtreg", "not in the corpus");
        return Ok(());
    };
    let runner = Runner { sandbox, jar: jtreg.join("lib/jtreg.jar") };
    let suites = [Suite::open(&sandbox.tree, "jdk")?, Suite::open(&sandbox.tree, "hotspot/jtreg")?];
    let home = sandbox.new_directory()?;
    link_tree(&sandbox.jdk.home, home.path())?;
    fs::remove_file(home.path().join("lib/server/libjvm.so"))?;
    symlink(sandbox.minivm.0.join("libjvm.so"), home.path().join("lib/server/libjvm.so"))?;
    let version = Outcome::of(Command::new(home.path().join("bin/java")).arg("-version"))?.stderr;
    ensure!(version.contains("minivm"), "the JDK of links does not start minivm: {version}");

    let mut baselines = Vec::new();
    for &folder in folders {
        let suite = suites.iter().find(|suite| folder.starts_with(suite.name));
        let suite = suite.with_context(|| format!("{folder} is not below OpenJDK's test/"))?;
        let files = suite.files_in(folder);
        ensure!(!files.is_empty(), "{folder} has no test in scope");
        let left_out = suite.all_in(folder).count() - files.len();
        baselines.push((folder, suite, left_out, runner.baseline(suite, &files)?));
    }
    let (mut passed, mut in_scope) = (0, 0);
    for (folder, suite, left_out, theirs) in baselines {
        let (logs, mut ours) = (context.scratch(&format!("jtreg/{folder}"))?, Results::new());
        let wanted = passed_in(&theirs);
        let files = Vec::from_iter(BTreeSet::from_iter(wanted.iter().map(|test| file_of(test))));
        for batch in files.chunks(BATCH) {
            ours.extend(runner.run(home.path(), context.jtreg_flags(), suite, batch, &logs)?);
        }
        let failed = Vec::from_iter(wanted.difference(&passed_in(&ours)).copied());
        (passed, in_scope) = (passed + wanted.len() - failed.len(), in_scope + wanted.len());
        let (ran, [own, hotspots]) = (theirs.len(), [wanted.len() - failed.len(), wanted.len()]);
        report.figure(
            folder,
            format!("of {ran} tests {hotspots} pass on HotSpot, and {own} of those here"),
        );
        report.figure("files that are left out", left_out);
        let mended =
            Vec::from_iter(passed_in(&ours).into_iter().filter(|test| is_listed_alone(test)));
        if !mended.is_empty() {
            report.figure("expected to fail, but passed", mended.join(" "));
        }
        report.check(folder, are_expected(&failed, &ours));
    }
    let (share, basis) =
        (100.0 * passed as f64 / in_scope as f64, format!("{passed} of {in_scope}"));
    report.target("jtreg, % of the tests in scope", share, Target::AtLeast(95.0), basis);
    Ok(())
}

fn file_of(test: &str) -> &str {
    test.split_once('#').map_or(test, |(file, _)| file)
}

fn passed_in(results: &Results) -> BTreeSet<&str> {
    results.iter().filter(|(_, it)| has_passed(it)).map(|(test, _)| test.as_str()).collect()
}

fn has_passed(verdict: &str) -> bool {
    verdict.starts_with("Passed")
}

fn are_expected(failed: &[&str], results: &Results) -> Result<String> {
    let failures = failed.iter().map(|&test| (test, results.get(test).map_or("Not run", |it| it)));
    let unexpected: Vec<_> = failures
        .filter(|(test, how)| {
            verdict(test) != Some(Verdict::Lacking) || CRASHES.iter().any(|it| how.contains(it))
        })
        .map(|(test, how)| format!("{test}: {how}"))
        .collect();
    ensure!(unexpected.is_empty(), "these are not expected to fail:\n{}", unexpected.join("\n"));
    Ok(format!("all {} failures are expected", failed.len()))
}

struct Runner<'a> {
    sandbox: &'a Sandbox,
    jar: PathBuf,
}

impl Runner<'_> {
    /// HotSpot's results. It runs only the files that it has not run before, on this JDK and with
    /// these options.
    fn baseline(&self, suite: &Suite, files: &[&str]) -> Result<Results> {
        let kept = self.sandbox.tree.join("hotspot");
        let conditions =
            fs::read_to_string(self.sandbox.jdk.home.join("release"))? + OPTIONS + "\n" + LIGHT;
        if fs::read_to_string(kept.join("conditions.txt")).ok().as_ref() != Some(&conditions) {
            _ = fs::remove_dir_all(&kept);
            fs::create_dir_all(&kept)?;
            fs::write(kept.join("conditions.txt"), conditions)?;
        }
        let mut list = OpenOptions::new().create(true).append(true).open(kept.join("files.txt"))?;
        let done = fs::read_to_string(kept.join("files.txt"))?;
        let done: BTreeSet<_> = done.lines().collect();
        let missing: Vec<_> = files.iter().copied().filter(|file| !done.contains(file)).collect();
        for batch in missing.chunks(BATCH) {
            self.run(&self.sandbox.jdk.home, &[], suite, batch, &kept)?;
            writeln!(list, "{}", batch.join("\n"))?;
        }
        let mut results = parse(&fs::read_to_string(kept.join("summary.txt"))?);
        results.retain(|test, _| files.contains(&file_of(test)));
        Ok(results)
    }

    /// Adds to `summary.txt` in `logs`, and leaves the log of each failure there.
    fn run(
        &self,
        home: &Path,
        flags: &[&str],
        suite: &Suite,
        files: &[&str],
        logs: &Path,
    ) -> Result<Results> {
        let (directory, jdk) = (self.sandbox.new_directory()?, &self.sandbox.jdk.home);
        let mut jtreg = Command::new(jdk.join("bin/java"));
        jtreg.args(LIGHT.split(' ')).arg("-jar").arg(&self.jar).arg(format!("-vmoptions:{LIGHT}"));
        jtreg.arg(format!("-jdk:{}", home.display())).arg(format!("-compilejdk:{}", jdk.display()));
        jtreg.args(flags.iter().map(|flag| format!("-javaoption:{flag}")));
        jtreg.args(OPTIONS.split(' ')).args(["-retain:none", "-w:work", "-r:report"]);
        jtreg.args(files.iter().map(|file| self.sandbox.tree.join("test").join(file)));
        let outcome = Outcome::of(self.sandbox.confine(&mut jtreg, directory.path()))?;

        let summary = fs::read_to_string(directory.path().join("report/text/summary.txt"))
            .with_context(|| format!("jtreg has failed: {}{}", outcome.stdout, outcome.stderr))?;
        let summary: String =
            summary.lines().map(|line| format!("{}/{line}\n", suite.name)).collect();
        let mut all =
            OpenOptions::new().create(true).append(true).open(logs.join("summary.txt"))?;
        all.write_all(summary.as_bytes())?;
        let results = parse(&summary);
        for (test, _) in results.iter().filter(|(_, it)| !has_passed(it)) {
            let log = test[suite.name.len() + 1..].replace(".java", "").replace('#', "_") + ".jtr";
            // A test that could not start has none.
            _ = fs::copy(
                directory.path().join("work").join(&log),
                logs.join(log.replace('/', ".")),
            );
        }
        Ok(results)
    }
}

fn parse(summary: &str) -> Results {
    let rows = summary.lines().filter_map(|line| line.split_once(' '));
    let ran = rows
        .map(|(test, rest)| (test, rest.trim_start()))
        .filter(|it| !it.1.starts_with("Not run"));
    ran.map(|(test, verdict)| (test.to_owned(), verdict.to_owned())).collect()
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
