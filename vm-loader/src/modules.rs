//! Modules at run time: what the `JVM_*` functions behind `java.lang.Module` do.

use vm_classfile::JavaString;
use vm_classfile::module::{Audience, Declaration, Graph, ModuleId};

use crate::error::Error;
use crate::handle::Loader;
use crate::module_table::ILLEGAL_ARGUMENT;
use crate::registry::Registry;
use crate::vm::Vm;

/// Modules. None of these methods calls the VM.
///
/// Until `java.base` is defined, it has all the boot loader's classes, and no module rule holds. So
/// a VM without modules calls nothing here.
impl<V: Vm> Registry<V> {
    /// Defines a module with the name, version, kind and packages of a declaration, and with no
    /// edges. An error changes nothing.
    pub fn define_module(
        &self,
        loader: Loader<V>,
        module: &Declaration,
    ) -> Result<ModuleId, Error> {
        self.modules_mut().define(loader, module)
    }

    /// Defines modules with all the edges that they declare among themselves, for a VM that does
    /// not leave this to the JDK's own code. After an error, those before it stay defined.
    ///
    /// ```
    /// use vm_classfile::module::{Declaration, Grant};
    /// use vm_loader::simple::SimpleVm;
    ///
    /// let mut base = Declaration::new("java.base");
    /// base.packages.extend(["java/lang".into(), "sun/nio".into()]);
    /// base.exports.push(Grant::new("java/lang"));
    ///
    /// let vm = SimpleVm::builder(|_| None).build();
    /// let base = vm.define_layer([(vm.boot(), &base)])?[0];
    /// assert!(vm.is_exported(base, "java/lang", vm.boot().unnamed_module()));
    /// assert!(!vm.is_exported(base, "sun/nio", vm.boot().unnamed_module()));
    /// # Ok::<(), vm_loader::Error>(())
    /// ```
    pub fn define_layer<'a>(
        &self,
        modules: impl IntoIterator<Item = (Loader<V>, &'a Declaration)>,
    ) -> Result<Vec<ModuleId>, Error> {
        let modules = Vec::from_iter(modules);
        let mut table = self.modules_mut();
        let ids = modules.iter().map(|&(loader, module)| table.define(loader, module));
        let ids: Vec<_> = ids.collect::<Result<_, _>>()?;
        table.graph.connect(ids.iter().copied().zip(modules.into_iter().map(|(_, module)| module)));
        Ok(ids)
    }

    /// Lets a module read others.
    pub fn add_read(&self, reader: ModuleId, read: Audience) {
        self.modules_mut().graph.add_read(reader, read);
    }

    /// Exports a package, which must be the module's. An unnamed module exports all already.
    pub fn add_export(
        &self,
        owner: ModuleId,
        package: impl AsRef<[u8]>,
        to: Audience,
    ) -> Result<(), Error> {
        self.grant(owner, package.as_ref(), |graph, package| graph.add_export(owner, package, to))
    }

    /// Opens a package, which also exports it.
    pub fn add_open(
        &self,
        owner: ModuleId,
        package: impl AsRef<[u8]>,
        to: Audience,
    ) -> Result<(), Error> {
        self.grant(owner, package.as_ref(), |graph, package| graph.add_open(owner, package, to))
    }

    fn grant(
        &self,
        owner: ModuleId,
        package: &[u8],
        add: impl FnOnce(&mut Graph, &[u8]),
    ) -> Result<(), Error> {
        let mut table = self.modules_mut();
        let Some(loader) = table.named(owner).map(|it| it.loader) else { return Ok(()) };
        let name =
            |module| table.graph.name(module).map_or("unnamed module".into(), |it| it.to_string());
        let message = match (table.module_of(loader, package), JavaString::from_bytes(package)) {
            (Some(module), _) if module == owner => None,
            (Some(other), package) => Some(format!(
                "Package: {package} found in module {}, not in from_module: {}",
                name(other),
                name(owner)
            )),
            (None, package) => {
                Some(format!("Package {package} not found in from_module {}", name(owner)))
            }
        };
        match message {
            Some(message) => Err(Error::exception(ILLEGAL_ARGUMENT, message)),
            None => {
                add(&mut table.graph, package);
                Ok(())
            }
        }
    }

    /// Whether one module reads another.
    pub fn reads(&self, reader: ModuleId, read: ModuleId) -> bool {
        self.modules().graph.reads(reader, read)
    }

    /// Whether a package of `owner` is exported or open to `user`.
    pub fn is_exported(&self, owner: ModuleId, package: impl AsRef<[u8]>, user: ModuleId) -> bool {
        self.modules().graph.is_exported(owner, package, user)
    }

    /// Whether a package of `owner` is open to `user`.
    pub fn is_open(&self, owner: ModuleId, package: impl AsRef<[u8]>, user: ModuleId) -> bool {
        self.modules().graph.is_open(owner, package, user)
    }

    /// The name of a module; `None` for an unnamed one.
    pub fn module_name(&self, module: ModuleId) -> Option<JavaString> {
        self.modules().graph.name(module).map(Into::into)
    }

    /// The version of a named module.
    pub fn module_version(&self, module: ModuleId) -> Option<JavaString> {
        self.modules().named(module)?.version.clone()
    }

    /// The loader of a named module.
    pub fn module_loader(&self, module: ModuleId) -> Option<Loader<V>> {
        Some(self.modules().named(module)?.loader)
    }

    /// The packages of a loader's named modules, and those in which it has defined a class.
    pub fn packages(&self, loader: Loader<V>) -> Vec<JavaString> {
        self.modules().contents(loader).iter().flat_map(|it| it.packages.keys()).cloned().collect()
    }

    /// The loader's module with this name.
    pub fn find_module(&self, loader: Loader<V>, name: impl AsRef<[u8]>) -> Option<ModuleId> {
        self.modules().contents(loader)?.modules.get(name.as_ref()).copied()
    }

    /// The loader's module that has a package: a named one that lists it, or the unnamed one once
    /// a class of the package is defined.
    pub fn module_of_package(
        &self,
        loader: Loader<V>,
        package: impl AsRef<[u8]>,
    ) -> Option<ModuleId> {
        self.modules().module_of(loader, package.as_ref())
    }
}
