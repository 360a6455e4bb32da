//! Which loader has which modules and packages.

use hashbrown::HashMap;
use vm_classfile::module::{Declaration, Denial, Graph, Kind, ModuleId};
use vm_classfile::{JavaStr, JavaString};

use crate::error::Error;
use crate::handle::{Class, Loader};
use crate::options::Role;
use crate::vm::Vm;

const BASE: &str = "java.base";
const ILLEGAL_STATE: &str = "java/lang/IllegalStateException";
pub(crate) const ILLEGAL_ARGUMENT: &str = "java/lang/IllegalArgumentException";

pub(crate) struct ModuleTable<V> {
    pub graph: Graph,
    /// It exists from the start, since classes are loaded before the JDK gets to define it.
    pub base: ModuleId,
    /// Until then all boot classes are in it, and no module rule holds.
    base_is_defined: bool,
    named: HashMap<ModuleId, Named<V>>,
    loaders: HashMap<Loader<V>, Contents>,
}

pub(crate) struct Named<V> {
    pub loader: Loader<V>,
    pub version: Option<JavaString>,
}

#[derive(Default)]
pub(crate) struct Contents {
    pub modules: HashMap<JavaString, ModuleId>,
    /// Those of its named modules, and those in which it has defined a class.
    pub packages: HashMap<JavaString, ModuleId>,
}

impl<V: Vm> ModuleTable<V> {
    pub(crate) fn new() -> Self {
        let mut graph = Graph::new();
        let base = graph.add_named(BASE, Kind::Normal);
        Self { graph, base, base_is_defined: false, named: HashMap::new(), loaders: HashMap::new() }
    }

    pub(crate) fn add_loader(&mut self, loader: Loader<V>) {
        self.loaders.insert(loader, Contents::default());
    }

    pub(crate) fn remove_loader(&mut self, loader: Loader<V>) {
        for module in self.loaders.remove(&loader).unwrap_or_default().modules.into_values() {
            self.named.remove(&module);
            self.graph.remove(module);
        }
        self.graph.remove(loader.unnamed_module());
    }

    pub(crate) fn named(&self, module: ModuleId) -> Option<&Named<V>> {
        self.named.get(&module)
    }

    pub(crate) fn contents(&self, loader: Loader<V>) -> Option<&Contents> {
        self.loaders.get(&loader)
    }

    pub(crate) fn module_of(&self, loader: Loader<V>, package: &[u8]) -> Option<ModuleId> {
        self.contents(loader)?.packages.get(package).copied()
    }

    /// The module of a package that is getting its first class.
    pub(crate) fn settle(&mut self, loader: Loader<V>, package: JavaStr<'_>) -> ModuleId {
        let is_early = loader.role() == Role::Boot && !self.base_is_defined;
        let default = if is_early { self.base } else { loader.unnamed_module() };
        let contents = self.loaders.get_mut(&loader);
        contents.map_or(default, |it| *it.packages.entry(package.into()).or_insert(default))
    }

    /// Whether the modules let code of `user` use a public class.
    pub(crate) fn check_access(&self, user: Class<V>, class: Class<V>) -> Result<(), Denial> {
        match self.base_is_defined {
            true => self.graph.check_access(user.module(), class.module(), class.name().package()),
            false => Ok(()),
        }
    }

    /// Adds a module with its packages, or changes nothing.
    pub(crate) fn define(
        &mut self,
        loader: Loader<V>,
        module: &Declaration,
    ) -> Result<ModuleId, Error> {
        self.check_definable(loader, module)?;
        let is_base = module.name == BASE;
        self.base_is_defined |= is_base;
        let id = if is_base {
            self.base
        } else {
            self.graph.add_named(module.name.clone(), module.kind)
        };
        self.named.insert(id, Named { loader, version: module.version.clone() });
        let contents = self.loaders.entry(loader).or_default();
        contents.modules.insert(module.name.clone(), id);
        contents.packages.extend(module.packages.iter().map(|package| (package.clone(), id)));
        Ok(id)
    }

    fn check_definable(&self, loader: Loader<V>, module: &Declaration) -> Result<(), Error> {
        let refuse = |class, message| Err(Error::exception(class, message));
        let Some(contents) = self.contents(loader) else {
            return refuse(ILLEGAL_STATE, format!("loader {loader} has been unloaded"));
        };
        let (name, is_base) = (&module.name, module.name == BASE);
        if is_base && loader.role() != Role::Boot {
            return refuse(ILLEGAL_ARGUMENT, "Class loader must be the boot class loader".into());
        }
        let prohibited =
            |package: &&JavaString| !loader.is_privileged() && is_reserved(package.as_java_str());
        if let Some(package) = module.packages.iter().find(prohibited) {
            let package = package.as_java_str().to_dotted();
            let message = format!(
                "Class loader (instance of): {loader} tried to define prohibited package name: {package}"
            );
            return refuse(ILLEGAL_ARGUMENT, message);
        }
        if contents.modules.contains_key(name) {
            return refuse(ILLEGAL_STATE, format!("Module {name} is already defined"));
        }
        for package in &module.packages {
            let place = match contents.packages.get(package).map(|&it| self.graph.name(it)) {
                Some(Some(other)) if is_base && other == BASE => continue,
                Some(Some(other)) => format!("another module, {other},"),
                Some(None) => "the unnamed module".into(),
                None => continue,
            };
            let message = format!(
                "Package {package} for module {name} is already in {place} defined to the class loader"
            );
            return refuse(ILLEGAL_STATE, message);
        }
        Ok(())
    }
}

/// Whether only the boot and platform loaders may have classes in a package.
pub(crate) fn is_reserved(package: JavaStr<'_>) -> bool {
    matches!(package.as_bytes().strip_prefix(b"java"), Some([] | [b'/', ..]))
}
