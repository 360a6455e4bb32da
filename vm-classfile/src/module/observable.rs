//! Resolving modules, as `java.lang.module.Configuration` does.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::declaration::{Declaration, Kind};
use crate::{AccessFlags, JavaStr, JavaString};

/// The modules of a JDK and a module path. Of several with one name, the first counts.
#[derive(Clone, Debug, Default)]
pub struct Observable(BTreeMap<JavaString, Declaration>);

impl Observable {
    /// The module with this name.
    pub fn get(&self, name: impl AsRef<[u8]>) -> Option<&Declaration> {
        self.0.get(name.as_ref())
    }

    /// All modules, sorted by name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Declaration> + Clone {
        self.0.values()
    }

    /// The root set of `java -cp`, if these are the modules of a JDK.
    pub fn default_roots(&self) -> impl Iterator<Item = JavaStr<'_>> {
        self.iter().filter(|it| it.is_default_root()).map(|it| it.name.as_java_str())
    }

    /// The roots, what they require, and the providers of the services that they use, sorted by
    /// name. A module that is named but not here is left out, as `jlink` may have done.
    pub fn resolve<'a>(
        &'a self,
        roots: impl IntoIterator<Item = JavaStr<'a>>,
    ) -> Vec<&'a Declaration> {
        let mut providers = HashMap::<_, Vec<_>>::new();
        for module in self.iter() {
            for provided in &module.provides {
                providers.entry(&provided.service).or_default().push(module);
            }
        }
        let mut automatic = Vec::from_iter(self.iter().filter(|it| it.kind == Kind::Automatic));
        let mut pending = Vec::from_iter(roots.into_iter().filter_map(|name| self.get(name)));
        let mut resolved = BTreeMap::new();
        while let Some(module) = pending.pop() {
            if resolved.insert(&module.name, module).is_some() {
                continue;
            }
            let needed =
                module.requires.iter().filter(|it| !it.flags.contains(AccessFlags::STATIC_PHASE));
            pending.extend(needed.filter_map(|it| self.get(&it.module)));
            pending.extend(module.uses.iter().filter_map(|it| providers.remove(it)).flatten());
            if module.kind == Kind::Automatic {
                // One automatic module brings in all the others.
                pending.append(&mut automatic);
            }
        }
        resolved.into_values().collect()
    }
}

impl Extend<Declaration> for Observable {
    fn extend<I: IntoIterator<Item = Declaration>>(&mut self, modules: I) {
        for module in modules {
            self.0.entry(module.name.clone()).or_insert(module);
        }
    }
}

impl FromIterator<Declaration> for Observable {
    fn from_iter<I: IntoIterator<Item = Declaration>>(modules: I) -> Self {
        let mut observable = Self::default();
        observable.extend(modules);
        observable
    }
}
