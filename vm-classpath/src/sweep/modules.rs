//! The JDK's modules, as `java -cp` has them.

use hashbrown::{HashMap, HashSet};
use vm_classfile::JavaStr;
use vm_classfile::module::{Graph, ModuleId, Observable};

/// The module of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Module {
    Known(ModuleId),
    /// A target that stands in for a part of the JDK. No module rule applies to it.
    Unchecked,
}

pub(super) struct Modules {
    /// All of them, since a sweep of the JDK also judges those that are not resolved.
    graph: Graph,
    named: HashMap<String, ModuleId>,
    resolved: HashSet<ModuleId>,
    /// That of the class path.
    unnamed: ModuleId,
}

impl Modules {
    pub(super) fn new(observable: &Observable) -> Self {
        let mut graph = Graph::new();
        let ids = graph.add_layer(observable.iter());
        let resolved = observable.resolve(observable.default_roots());
        Self {
            resolved: resolved.iter().map(|module| ids[&module.name]).collect(),
            named: ids.into_iter().map(|(name, id)| (name.to_string(), id)).collect(),
            unnamed: graph.add_unnamed(),
            graph,
        }
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        self.named.contains_key(name)
    }

    /// The module with this name, or else that of the class path.
    pub(super) fn get(&self, name: Option<&str>) -> Module {
        Module::Known(*name.and_then(|name| self.named.get(name)).unwrap_or(&self.unnamed))
    }

    /// Whether `java -cp` has the module without `--add-modules`.
    pub(super) fn is_resolved(&self, name: &str) -> bool {
        self.named.get(name).is_some_and(|id| self.resolved.contains(id))
    }

    /// Whether code in `user` may use the public classes in a package of `owner`.
    pub(super) fn allow(&self, user: Module, owner: Module, package: JavaStr<'_>) -> bool {
        match (user, owner) {
            (Module::Known(user), Module::Known(owner)) if owner != self.unnamed => {
                self.graph.check_access(user, owner, package).is_ok()
            }
            _ => true,
        }
    }
}
