//! The loader behind each `ClassLoader` object.

use parking_lot::Mutex;
use vm_loader::LoaderOptions;

use crate::model::{ClassExt, Loader, LoaderData, Slot, Storage, registry};
use crate::process::options;
use crate::state::{Handle, Thread};

impl Thread {
    /// Null stands for the boot loader.
    pub fn loader_of(&self, object: Option<Handle>) -> Loader {
        let known = |object| self.object(object).known_loader();
        let Some(object) = object else { return registry().boot() };
        known(object).unwrap_or_else(|| {
            let lineage = std::iter::successors(Some(object), |&it| self.field(it, "parent"));
            let lineage: Vec<_> = lineage.collect();
            static ADDING: Mutex<()> = Mutex::new(());
            let _adding = ADDING.lock();
            let add =
                |parent, &object| known(object).unwrap_or_else(|| self.add_loader(parent, object));
            lineage.iter().rev().fold(registry().boot(), add)
        })
    }

    fn add_loader(&self, parent: Loader, object: Handle) -> Loader {
        let class = object.class();
        let kind = if class.is_named("jdk/internal/loader/ClassLoaders$PlatformClassLoader") {
            LoaderOptions::platform()
        } else if class.is_named("jdk/internal/loader/ClassLoaders$AppClassLoader") {
            LoaderOptions::system()
        } else {
            let name = self.field(object, "nameAndId").map_or(class.to_string(), Handle::text);
            let is_parallel = self.field(object, "parallelLockMap").is_some();
            let custom = LoaderOptions::new(name).parallel_capable(is_parallel);
            match class.is_named("jdk/internal/reflect/DelegatingClassLoader") {
                true => custom.for_reflection(),
                false => custom,
            }
        };
        let loader =
            registry().add_loader(parent, kind.trusted(options().trust_all), LoaderData::default());
        loader.data().object.set_once(object.slot());
        if let Some(module) = self.field(object, "unnamedModule") {
            loader.set_unnamed_module_hash(self.identity_hash(self.object(module)) as u32);
        }
        let word = Slot(loader.as_ptr().as_ptr().expose_provenance() as u64);
        self.object(object).loader_place().store_volatile(Storage::Long, word);
        loader
    }
}
