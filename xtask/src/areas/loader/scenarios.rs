//! Has a real JVM confirm the outcomes that `vm-loader/tests/scenarios` expects.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use crate::support::{Context, Jdk, cargo, stdout_of};

/// The fewest that are worth the name of this check.
const AT_LEAST: usize = 60;

pub fn save(context: &Context) -> Result<PathBuf> {
    let directory = context.scratch("loader")?;
    let mut tests = cargo();
    tests.args(["test", "--quiet", "-p", "vm-loader", "--test", "it", "--", "scenario::"]);
    stdout_of(tests.env("JVMKIT_SAVE_CASES", &directory))?;
    Ok(directory)
}

pub fn confirm(jdk: &Jdk, saved: &Path) -> Result<String> {
    let mut java = jdk.tool("java");
    java.args(
        ["lang", "lang.invoke"].map(|it| format!("--add-opens=java.base/java.{it}=ALL-UNNAMED")),
    );
    let printed =
        stdout_of(java.arg("-cp").arg(jdk.compile("loader")?).arg("Scenarios").arg(saved))?;

    let (mut titles, mut wrong) = (BTreeSet::new(), Vec::new());
    for line in printed.lines() {
        let fields = <[&str; 4]>::try_from(Vec::from_iter(line.split('\t'))).ok();
        let [title, step, expected, found] = fields.with_context(|| line.to_owned())?;
        titles.insert(title);
        if !matches(expected, found) {
            wrong.push(format!("{title}: {step}\n  expected {expected}\n  java has {found}"));
        }
    }
    ensure!(wrong.is_empty(), "{} steps differ:\n{}", wrong.len(), wrong.join("\n"));
    ensure!(titles.len() >= AT_LEAST, "only {} scenarios ran", titles.len());
    Ok(format!("{} steps of {} scenarios", printed.lines().count(), titles.len()))
}

/// In a race, each outcome may end in `*`.
fn matches(expected: &str, found: &str) -> bool {
    let cut = |(expected, found): (&str, &str)| match expected.strip_suffix('*') {
        Some(start) if found.starts_with(start) => expected.to_owned(),
        _ => found.to_owned(),
    };
    let pattern = expected.split(" || ").chain(std::iter::repeat(""));
    Vec::from_iter(pattern.zip(found.split(" || ")).map(cut)).join(" || ") == expected
}
