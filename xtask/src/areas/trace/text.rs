//! Comparing formatted traces.

use anyhow::{Result, bail};

pub fn same_text(what: &str, ours: &str, expected: &str) -> Result<()> {
    let mut pairs = ours.split_inclusive('\n').zip(expected.split_inclusive('\n'));
    match pairs.find(|(ours, expected)| ours != expected) {
        Some((ours, expected)) => bail!("{what}: {ours:.200?} instead of {expected:.200?}"),
        None if ours != expected => {
            bail!("{what}: {} lines instead of {}", ours.lines().count(), expected.lines().count())
        }
        None => Ok(()),
    }
}

/// TraceFormat lists threads in the order of a hash table.
pub fn with_sorted_threads(text: &str) -> String {
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    if let Some(heading) = lines.iter().position(|line| *line == "Active threads\n") {
        let count = lines[heading + 1..].iter().take_while(|line| **line != "\n").count();
        lines[heading + 1..][..count].sort();
    }
    lines.concat()
}
