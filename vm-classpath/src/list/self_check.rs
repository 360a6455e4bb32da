//! A check of the list, its index and the package table against the entries themselves.

use super::{ClassPath, Fingerprint};
use crate::names::{CLASS_SUFFIX, split_package, to_modified_utf8};
use crate::{Error, Result};

impl ClassPath {
    /// Checks that every entry can be listed, that a search for each of its files would reach it,
    /// and that each recorded package has a class in its entry. This opens every lazy entry, and
    /// so it finds a stale meta-index too.
    pub fn self_check(&self) -> Result<()> {
        let mut packages = self.package_rows();
        packages.sort_by_key(|&(_, position)| position);
        for (position, entry) in self.entries().enumerate() {
            let fault = |what: &str, name: &[u8]| {
                let name = String::from_utf8_lossy(name);
                Err(Error::malformed(entry.path(), format_args!("{what} {name}")))
            };
            let members = entry.contents()?;
            let mut with_classes = hashbrown::HashSet::new();
            for name in members.iter().map(|member| member.name()) {
                let is_class = name.ends_with(CLASS_SUFFIX);
                if is_class {
                    with_classes.insert(to_modified_utf8(split_package(name).0));
                }
                // JDK 8's own meta-index leaves out each jar's manifest.
                if !self.reaches(name, position) || (is_class && !entry.contains(name)?) {
                    return fault("a search would miss", name);
                }
            }
            let first = packages.partition_point(|row| row.1 < position);
            for (package, _) in packages[first..].iter().take_while(|row| row.1 == position) {
                // An entry of the VM's own need not list anything.
                if !members.is_empty() && !with_classes.contains(&package[..]) {
                    return fault("it has no class in its recorded package", package);
                }
            }
        }
        Ok(())
    }

    /// Whether a search for `name` asks the entry at `position`.
    fn reaches(&self, name: &[u8], position: usize) -> bool {
        let is_indexed = self.nodes.get(position).is_some_and(|node| node.names.is_some());
        match self.index.find(Fingerprint::of(name)) {
            Some(hit) if is_indexed => {
                hit.position == position || (hit.position < position && hit.repeated)
            }
            _ => self.candidates(name).any(|(candidate, _)| candidate == position),
        }
    }
}
