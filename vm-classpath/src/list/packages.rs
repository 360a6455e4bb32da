//! The package table: where each package was loaded from.

use std::sync::Arc;

use super::class_path::ClassPath;
use crate::Entry;
use crate::names::split_package;

impl ClassPath {
    /// Records that a class was loaded from the entry at `position`. For a split package the
    /// latest load counts. `false` for the unnamed package or a position past the end.
    pub fn record_package(&self, class: impl AsRef<[u8]>, position: usize) -> bool {
        let (package, _) = split_package(class.as_ref());
        if package.is_empty() || position >= self.len() {
            return false;
        }
        if self.packages.get(package).as_deref() != Some(&position) {
            self.packages.insert(package.into(), position);
        }
        true
    }

    /// The entry that a package was loaded from. `name` counts up to its last slash, so it is a
    /// class, `java/lang/String`, or a package with a final slash, `java/lang/`.
    pub fn system_package(&self, name: impl AsRef<[u8]>) -> Option<&Arc<dyn Entry>> {
        let position = *self.packages.get(split_package(name.as_ref()).0)?;
        self.entry(position)
    }

    /// The packages that have been loaded, sorted, each with a final slash.
    pub fn system_packages(&self) -> Vec<Vec<u8>> {
        self.package_rows().into_iter().map(|(package, _)| package).collect()
    }

    /// The whole table, sorted.
    pub(crate) fn package_rows(&self) -> Vec<(Vec<u8>, usize)> {
        let mut rows: Vec<_> = self.packages.iter().map(|it| (it.key().to_vec(), *it)).collect();
        rows.sort();
        rows
    }
}
