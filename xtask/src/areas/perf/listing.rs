//! Counters as the JDK's tools list them.

use std::collections::BTreeMap;

use anyhow::Result;

/// Counter names and values, with text in quotes as the JDK's tools print it.
pub type Listing = BTreeMap<String, String>;

/// Reads the `name=value` lines of `jstat -snap` and `jcmd PerfCounter.print`, without the values
/// that those tools make up from the prologue.
pub fn parse_listing(output: &str) -> Listing {
    let pairs = output.lines().filter_map(|line| line.split_once('='));
    let real = pairs.filter(|(name, _)| !name.starts_with("sun.perfdata."));
    real.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

pub fn compare_listings(ours: &Listing, theirs: &Listing) -> Result<String> {
    anyhow::ensure!(!theirs.is_empty(), "the JDK's tool shows no counter");
    for name in ours.keys().chain(theirs.keys()) {
        let (ours, theirs) = (ours.get(name), theirs.get(name));
        anyhow::ensure!(ours == theirs, "{name}: we have {ours:?}, the JDK's tool {theirs:?}");
    }
    Ok(format!("{} values agree", ours.len()))
}
