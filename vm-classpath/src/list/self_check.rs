//! A check of the list, its index and the package table against the entries themselves.

use hashbrown::{HashMap, HashSet};

use super::class_path::ClassPath;
use super::fingerprint::Fingerprint;
use crate::names::{CLASS_SUFFIX, split_package, to_modified_utf8};
use crate::{Error, Result};

impl ClassPath {
    /// Checks that every entry can be listed, that a search for each of its files would reach it,
    /// and that each recorded package has a class in its entry. This opens every lazy entry, and
    /// so it finds a stale meta-index too.
    pub fn self_check(&self) -> Result<()> {
        let mut packages = self.package_rows();
        packages.sort_by_key(|&(_, position)| position);
        let entries: Vec<_> = self.entries().collect();
        let unindexed: HashSet<_> = self.unindexed.iter().copied().collect();
        // A name that many entries have is followed along its holders once.
        let mut searches = HashMap::new();
        let mut reaches = |name: &[u8], position| {
            let name = Fingerprint::of(name);
            let mut holders = self.index.holders(name).peekable();
            holders.peek() == Some(&position) || {
                let holders = searches.entry(name.0).or_insert(holders);
                while holders.next_if(|&it| it < position).is_some() {}
                holders.peek() == Some(&position)
            }
        };
        for (position, entry) in entries.into_iter().enumerate() {
            let wrong = |what: &str, name: &[u8]| {
                let name = String::from_utf8_lossy(name);
                Err(Error::malformed(entry.path(), format_args!("{what} {name}")))
            };
            let members = entry.contents()?;
            let mut with_classes = HashSet::new();
            for name in members.iter().map(|member| member.name()) {
                let is_class = name.ends_with(CLASS_SUFFIX);
                if is_class {
                    with_classes.insert(to_modified_utf8(split_package(name).0));
                }
                let is_asked = unindexed.contains(&position) || reaches(name, position);
                // JDK 8's own meta-index leaves out each jar's manifest.
                if !is_asked || (is_class && !entry.contains(name)?) {
                    return wrong("a search would miss", name);
                }
            }
            let first = packages.partition_point(|row| row.1 < position);
            for (package, _) in packages[first..].iter().take_while(|row| row.1 == position) {
                // An entry of the VM's own need not list anything.
                if !members.is_empty() && !with_classes.contains(&package[..]) {
                    return wrong("it has no class in its recorded package", package);
                }
            }
        }
        Ok(())
    }
}
