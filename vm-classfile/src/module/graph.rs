//! Readability, exports and opens at run time (JVMS 5.3.6, 5.4.4).

use core::num::NonZeroU64;

use hashbrown::{HashMap, HashSet};

use super::declaration::Kind;
use crate::{JavaStr, JavaString};

/// A module in a [`Graph`]. No two get the same, even after one is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleId(NonZeroU64);

impl ModuleId {
    /// The id as a number, for a field of the module's object.
    pub const fn to_bits(self) -> NonZeroU64 {
        self.0
    }

    /// The id that gave this number.
    pub const fn from_bits(bits: NonZeroU64) -> Self {
        Self(bits)
    }
}

/// The modules that are read, or to which a package is exported or opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Audience {
    /// Every module, now and later.
    Everyone,
    /// The unnamed module of every loader, now and later.
    AllUnnamed,
    /// This one.
    Module(ModuleId),
}

/// Why code may not use a public class of another module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Denial {
    /// Its module does not read the class's.
    NotRead,
    /// The class's package is not exported to its module.
    NotExported,
}

/// Modules, and what holds between them. Edges are only ever added, until a module is removed.
///
/// A module that is not in the graph reads and grants nothing, and changes to it are ignored.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    modules: HashMap<ModuleId, Module>,
    /// The first `java.base`, which every module reads.
    base: Option<ModuleId>,
    added: u64,
}

#[derive(Clone, Debug, Default)]
struct Module {
    name: Option<JavaString>,
    opens_all: bool,
    reads: HashSet<Audience>,
    packages: HashMap<JavaString, Package>,
    /// Each module that has an edge to this one, so that a removal need not search them all.
    named_by: HashSet<ModuleId>,
}

#[derive(Clone, Debug, Default)]
struct Package {
    exported_to: HashSet<Audience>,
    open_to: HashSet<Audience>,
}

impl Graph {
    /// A graph without modules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a named module that has no edges but those of its kind. Names need not differ.
    pub fn add_named(&mut self, name: impl Into<JavaString>, kind: Kind) -> ModuleId {
        let name = name.into();
        let is_base = name == "java.base";
        let id = self.add(Some(name), kind);
        self.base = self.base.or(is_base.then_some(id));
        id
    }

    /// Adds a loader's unnamed module, which reads every module and opens every package.
    pub fn add_unnamed(&mut self) -> ModuleId {
        self.add(None, Kind::Automatic)
    }

    fn add(&mut self, name: Option<JavaString>, kind: Kind) -> ModuleId {
        let id = ModuleId(NonZeroU64::MIN.saturating_add(self.added));
        self.added += 1;
        let reads = (kind == Kind::Automatic).then_some(Audience::Everyone).into_iter().collect();
        let opens_all = kind != Kind::Normal;
        self.modules.insert(id, Module { name, opens_all, reads, ..Module::default() });
        id
    }

    /// Removes a module, and every edge from or to it.
    pub fn remove(&mut self, id: ModuleId) {
        let Some(module) = self.modules.remove(&id) else { return };
        let grants = module.packages.values().flat_map(|it| &it.exported_to);
        for audience in module.reads.iter().chain(grants) {
            if let Some(other) = self.single_mut(*audience) {
                other.named_by.remove(&id);
            }
        }
        let gone = Audience::Module(id);
        for other in &module.named_by {
            let Some(other) = self.modules.get_mut(other) else { continue };
            other.reads.remove(&gone);
            other.packages.retain(|_, package| {
                package.exported_to.remove(&gone);
                package.open_to.remove(&gone);
                !package.exported_to.is_empty()
            });
        }
    }

    /// Lets `reader` read other modules.
    pub fn add_read(&mut self, reader: ModuleId, read: Audience) {
        if let Some(reader) = self.start_edge(reader, read) {
            reader.reads.insert(read);
        }
    }

    /// Exports a package of `owner`.
    pub fn add_export(&mut self, owner: ModuleId, package: impl AsRef<[u8]>, to: Audience) {
        if let Some(owner) = self.start_edge(owner, to) {
            owner.package_mut(package.as_ref()).exported_to.insert(to);
        }
    }

    /// Opens a package of `owner`, which also exports it.
    pub fn add_open(&mut self, owner: ModuleId, package: impl AsRef<[u8]>, to: Audience) {
        if let Some(owner) = self.start_edge(owner, to) {
            let package = owner.package_mut(package.as_ref());
            package.exported_to.insert(to);
            package.open_to.insert(to);
        }
    }

    /// The module at which an edge starts, if both ends are in the graph.
    fn start_edge(&mut self, from: ModuleId, to: Audience) -> Option<&mut Module> {
        if matches!(to, Audience::Module(_)) && self.modules.contains_key(&from) {
            self.single_mut(to)?.named_by.insert(from);
        }
        self.modules.get_mut(&from)
    }

    fn single_mut(&mut self, audience: Audience) -> Option<&mut Module> {
        let Audience::Module(id) = audience else { return None };
        self.modules.get_mut(&id)
    }

    /// The name of a module; `None` for an unnamed one.
    pub fn name(&self, module: ModuleId) -> Option<JavaStr<'_>> {
        Some(self.modules.get(&module)?.name.as_ref()?.as_java_str())
    }

    /// Whether `reader` reads `read`, as `Module.canRead` has it.
    pub fn reads(&self, reader: ModuleId, read: ModuleId) -> bool {
        let has_edge = |it: &Module| self.includes(&it.reads, read);
        reader == read || Some(read) == self.base || self.modules.get(&reader).is_some_and(has_edge)
    }

    /// Whether a package of `owner` is exported or open to `user`, as `Module.isExported` has it.
    pub fn is_exported(&self, owner: ModuleId, package: impl AsRef<[u8]>, user: ModuleId) -> bool {
        self.grants(owner, package.as_ref(), user, |package| &package.exported_to)
    }

    /// Whether a package of `owner` is open to `user`, as `Module.isOpen` has it.
    pub fn is_open(&self, owner: ModuleId, package: impl AsRef<[u8]>, user: ModuleId) -> bool {
        self.grants(owner, package.as_ref(), user, |package| &package.open_to)
    }

    /// Checks that code in `user` may use the public classes in a package of `owner`.
    pub fn check_access(
        &self,
        user: ModuleId,
        owner: ModuleId,
        package: impl AsRef<[u8]>,
    ) -> Result<(), Denial> {
        if !self.reads(user, owner) {
            return Err(Denial::NotRead);
        }
        if self.is_exported(owner, package, user) { Ok(()) } else { Err(Denial::NotExported) }
    }

    fn grants(
        &self,
        owner: ModuleId,
        package: &[u8],
        user: ModuleId,
        audiences: fn(&Package) -> &HashSet<Audience>,
    ) -> bool {
        let grants = |owner: &Module| {
            owner.opens_all
                || owner.packages.get(package).is_some_and(|it| self.includes(audiences(it), user))
        };
        owner == user || self.modules.get(&owner).is_some_and(grants)
    }

    fn includes(&self, audiences: &HashSet<Audience>, module: ModuleId) -> bool {
        let is_unnamed = || self.modules.get(&module).is_some_and(|it| it.name.is_none());
        audiences.contains(&Audience::Everyone)
            || audiences.contains(&Audience::Module(module))
            || audiences.contains(&Audience::AllUnnamed) && is_unnamed()
    }
}

impl Module {
    fn package_mut(&mut self, name: &[u8]) -> &mut Package {
        self.packages.entry(JavaString::from_bytes(name)).or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_removed_module_leaves_no_edge_behind() {
        let mut graph = Graph::new();
        let [stays, goes] = ["stays", "goes"].map(|name| graph.add_named(name, Kind::Normal));
        for (from, to) in [(stays, goes), (goes, stays)] {
            graph.add_read(from, Audience::Module(to));
            graph.add_open(from, "p", Audience::Module(to));
        }
        graph.remove(goes);
        graph.add_export(stays, "late", Audience::Module(goes));

        let left = &graph.modules[&stays];
        assert_eq!((left.reads.len(), left.packages.len(), left.named_by.len()), (0, 0, 0));
        assert_eq!(graph.modules.len(), 1);
    }
}
