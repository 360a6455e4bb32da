//! The VM's three loaders with the JDK's modules, and its classes by their ids.

use anyhow::{Context, Result};
use vm_classfile::JavaStr;
use vm_classfile::link::LayoutOptions;
use vm_classpath::{ClassPath, Jdk};
use vm_loader::{Loader, LoaderMap, LoaderOptions, Options, Registry, Role};
use vm_perf::ClassLoading;

use super::{ClassId, ClassRef};
use crate::memory::{HEADER_SIZE, Ref};
use crate::vm::Vm;

const LAYOUT: LayoutOptions = LayoutOptions::new()
    .header_size(HEADER_SIZE as u16)
    .reference_size(size_of::<Ref>() as u8)
    .statics_start(size_of::<Ref>() as u16);

pub struct Classes {
    pub registry: &'static Registry<Vm>,
    platform: Loader<Vm>,
    pub system: Loader<Vm>,
    /// Ids count from 1, so that zeroed memory is no object.
    pub(super) all: Vec<ClassRef>,
}

impl Classes {
    /// Defines the modules that `java -cp` would, which is the JDK's job in a whole VM.
    pub fn new(jdk: &Jdk, path: &ClassPath, counters: ClassLoading) -> Result<Self> {
        let options = Options::new().release(jdk.release()).layout(LAYOUT).counters(counters);
        let registry = &*Box::leak(Box::new(Registry::new(options, ())));
        let platform = registry.add_loader(registry.boot(), LoaderOptions::platform(), ());
        let system = registry.add_loader(platform, LoaderOptions::system(), ());

        let map = path.find_class(LoaderMap::CLASS)?.context("this JDK has no map of modules")?;
        let (map, modules) = (LoaderMap::parse(&map.bytes)?, jdk.declared_modules()?);
        let placed = modules.resolve(modules.default_roots()).into_iter().map(|module| {
            match map.role_of(&module.name) {
                Role::Boot => (registry.boot(), module),
                Role::Platform => (platform, module),
                _ => (system, module),
            }
        });
        registry.define_layer(placed)?;
        Ok(Self { registry, platform, system, all: Vec::new() })
    }

    #[inline]
    pub fn by_id(&self, id: ClassId) -> ClassRef {
        self.all[id.0 as usize - 1]
    }

    pub fn next_id(&self) -> ClassId {
        ClassId(self.all.len() as u32 + 1)
    }

    /// The loader of the JDK module that has a class's package.
    pub(super) fn loader_of_module(&self, class: JavaStr<'_>) -> Option<Loader<Vm>> {
        [self.registry.boot(), self.platform, self.system].into_iter().find(|&loader| {
            let module = self.registry.module_of_package(loader, class.package());
            module.is_some_and(|module| module != loader.unnamed_module())
        })
    }
}
