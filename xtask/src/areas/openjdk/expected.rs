//! `xtask/openjdk/expected.tsv`: the tests that fail on minivm, each with its reason.

const TEXT: &str = include_str!("../../../openjdk/expected.tsv");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is about HotSpot, and not about Java.
    OutOfScope,
    /// OpenJDK gives it many minutes, so it runs only if it is asked for.
    Slow,
    /// It needs something that minivm lacks.
    Lacking,
}

/// For a test's path below `test/`, with any `#id`. A line covers each test whose path starts so.
pub fn verdict(test: &str) -> Option<Verdict> {
    let (_, why) = rows().find(|(start, _)| test.starts_with(start))?;
    Some(match why.split_once(": ") {
        Some(("HotSpot", _)) => Verdict::OutOfScope,
        Some(("Slow", _)) => Verdict::Slow,
        _ => Verdict::Lacking,
    })
}

/// Whether a line names the test itself, and not its folder.
pub fn is_listed_alone(test: &str) -> bool {
    rows().any(|(start, _)| test.starts_with(start) && !start.ends_with('/'))
}

fn rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    TEXT.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('\t'))
}
