//! The modules of the JDK and of the module path.

use hashbrown::{HashMap, HashSet};
use vm_classfile::module::{Audience, Declaration, Denial, Graph, Kind, ModuleId, Observable};
use vm_classfile::{JavaStr, JavaString};

/// The module of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Module {
    Known(ModuleId),
    /// A target that stands in for a part of the JDK. No module rule applies to it.
    Unchecked,
}

#[derive(Clone)]
pub(super) struct Modules {
    /// All of them, since a sweep of the JDK also judges those that are not resolved.
    graph: Graph,
    named: HashMap<String, ModuleId>,
    resolved: HashSet<ModuleId>,
    /// That of the class path.
    unnamed: ModuleId,
    /// The entries of the module path, by position, with their modules if those are resolved.
    on_path: HashMap<usize, Option<(ModuleId, Kind)>>,
    /// The position that has each package of those modules.
    owners: HashMap<JavaString, usize>,
    of_application: HashSet<ModuleId>,
    /// Whether the class path may use all of the JDK, as it could before Java 16.
    admits_class_path: bool,
}

impl Modules {
    pub(super) fn new(observable: &Observable) -> Self {
        Self::with_resolved(observable, &observable.resolve(observable.default_roots()))
    }

    pub(super) fn with_resolved(observable: &Observable, resolved: &[&Declaration]) -> Self {
        let mut graph = Graph::new();
        let ids = graph.add_layer(observable.iter());
        Self {
            resolved: resolved.iter().map(|module| ids[&module.name]).collect(),
            named: ids.into_iter().map(|(name, id)| (name.to_string(), id)).collect(),
            unnamed: graph.add_unnamed(),
            graph,
            on_path: HashMap::new(),
            owners: HashMap::new(),
            of_application: HashSet::new(),
            admits_class_path: false,
        }
    }

    /// Takes an entry off the class path. It supplies nothing until a module is placed there.
    pub(super) fn reserve(&mut self, position: usize) {
        self.on_path.insert(position, None);
    }

    /// Says which entry is a resolved module. It gives a package that another has already.
    pub(super) fn place(&mut self, position: usize, module: &Declaration) -> Option<JavaString> {
        let id = *self.named.get(&module.name.to_string())?;
        self.on_path.insert(position, Some((id, module.kind)));
        self.of_application.insert(id);
        let taken = module
            .packages
            .iter()
            .filter(|&it| *self.owners.entry(it.clone()).or_insert(position) != position);
        taken.min().cloned()
    }

    /// As `java` does, this passes over modules that are not there.
    pub(super) fn export(&mut self, module: &str, package: &str, to: &str) {
        let to = match to {
            "ALL-UNNAMED" => Some(Audience::AllUnnamed),
            name => self.named.get(name).copied().map(Audience::Module),
        };
        if let Some((&owner, to)) = self.named.get(module).zip(to) {
            self.graph.add_export(owner, package.replace('.', "/"), to);
        }
    }

    pub(super) fn admit_class_path(&mut self) {
        self.admits_class_path = true;
    }

    /// The module of the application's entry at a position.
    pub(super) fn at(&self, position: usize) -> Module {
        Module::Known(
            self.on_path.get(&position).copied().flatten().map_or(self.unnamed, |it| it.0),
        )
    }

    /// `None` unless the entry is a resolved module.
    pub(super) fn kind_at(&self, position: usize) -> Option<Kind> {
        Some(self.on_path.get(&position).copied()??.1)
    }

    /// Whether the entry is on the class path, or a resolved module.
    pub(super) fn is_visible(&self, position: usize) -> bool {
        self.on_path.get(&position).is_none_or(Option::is_some)
    }

    /// A package of a module is looked for in that module alone.
    #[inline]
    pub(super) fn may_supply(&self, position: usize, class: JavaStr<'_>) -> bool {
        self.on_path.is_empty()
            || match self.owners.get(class.package().as_bytes()) {
                Some(&owner) => owner == position,
                None => !self.on_path.contains_key(&position),
            }
    }

    /// What would let `user` into a package of `owner`.
    pub(super) fn export_for(
        &self,
        user: Module,
        owner: Module,
        package: JavaStr<'_>,
    ) -> Option<String> {
        let (Module::Known(user), Module::Known(owner)) = (user, owner) else { return None };
        let to = self.graph.name(user).map_or("ALL-UNNAMED".into(), |name| name.to_string());
        Some(match (self.graph.check_access(user, owner, package).err()?, self.graph.name(owner)) {
            (Denial::NotExported, Some(owner)) => {
                format!("run with --add-exports {owner}/{}={to}", package.to_dotted())
            }
            (_, Some(owner)) => format!("the module {to} needs `requires {owner}`"),
            (_, None) => format!(
                "the module {to} cannot read the class path: move that jar to the module path"
            ),
        })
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
            (Module::Known(user), Module::Known(owner)) if owner == self.unnamed => {
                !self.of_application.contains(&user) || self.graph.reads(user, owner)
            }
            (Module::Known(user), Module::Known(owner)) => {
                self.graph.check_access(user, owner, package).is_ok()
                    || self.admits_class_path
                        && user == self.unnamed
                        && !self.of_application.contains(&owner)
            }
            _ => true,
        }
    }
}
