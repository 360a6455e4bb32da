//! The modules and packages of an image. They come from the resources' own names, because the
//! layout of the `/packages` nodes differs between versions.

use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::index::{Index, Location};

/// Names share their parts, but no real image spells out this much more than it stores.
const MAX_NAME_EXPANSION: usize = 32;

pub(super) struct Catalog {
    /// Sorted.
    pub modules: Arc<[Box<str>]>,
    /// The modules that have classes in each package: nearly always one.
    packages: HashMap<Box<[u8]>, Vec<u16>>,
    /// From the offset of a module's name. The image's own directory nodes have no module.
    by_offset: HashMap<u64, u16>,
}

impl Catalog {
    /// `None` if the index is damaged.
    pub(super) fn read(index: &Index) -> Option<Self> {
        let mut module_offsets = HashSet::new();
        let mut directories = HashSet::new();
        // Equal strings are stored once, so that most extensions need not be read.
        let mut class_extension = None;
        for slot in 0..index.slots() {
            let location = index.location(slot)?;
            module_offsets.insert(location.module);
            let extension = Some(location.extension);
            if extension != class_extension && index.string(location.extension)? == b"class" {
                class_extension = extension;
            }
            if extension == class_extension && !index.is_preview(&location) {
                directories.insert((location.module, location.parent));
            }
        }

        let mut budget = NameBudget::of(index);
        let mut named = Vec::new();
        for offset in module_offsets {
            let name = str::from_utf8(index.string(offset)?).ok()?;
            budget.spend(name.len())?;
            if !matches!(name, "" | "modules" | "packages") {
                named.push((offset, name));
            }
        }
        let modules = Vec::from_iter(named.iter().map(|it| it.1).collect::<BTreeSet<_>>());
        let number = |name| u16::try_from(modules.binary_search(&name).ok()?).ok();
        let by_offset = named.iter().map(|&(offset, name)| Some((offset, number(name)?)));
        let by_offset: HashMap<_, _> = by_offset.collect::<Option<_>>()?;

        let mut packages: HashMap<Box<[u8]>, Vec<u16>> = HashMap::new();
        for (module, parent) in directories {
            let package = index.string(parent)?;
            budget.spend(package.len())?;
            if let Some(&module) = by_offset.get(&module).filter(|_| !package.is_empty()) {
                packages.entry(package.into()).or_default().push(module);
            }
        }
        packages.values_mut().for_each(|modules| modules.sort_unstable());
        Some(Self { modules: modules.into_iter().map(Box::from).collect(), packages, by_offset })
    }

    pub(super) fn module_at(&self, location: &Location) -> Option<u16> {
        self.by_offset.get(&location.module).copied()
    }

    /// `package` has slashes, and may end with one.
    pub(super) fn modules_with(&self, package: &[u8]) -> impl Iterator<Item = &str> + use<'_> {
        let modules = self.packages.get(package.strip_suffix(b"/").unwrap_or(package));
        modules.into_iter().flatten().map(|&module| &*self.modules[usize::from(module)])
    }
}

/// Keeps a small, crafted index from spelling out names without end.
pub(super) struct NameBudget(usize);

impl NameBudget {
    pub(super) fn of(index: &Index) -> Self {
        Self(index.len().saturating_mul(MAX_NAME_EXPANSION))
    }

    pub(super) fn spend(&mut self, bytes: usize) -> Option<()> {
        self.0 = self.0.checked_sub(bytes)?;
        Some(())
    }
}
