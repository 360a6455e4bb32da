//! The state of all classes. Each later module adds the methods of one step.
//!
//! The design has these goals, the most important first:
//!
//! 1. The answers are HotSpot's, and nothing deadlocks that does not there.
//! 2. No lock of ours is held while the VM's code runs. A thread that must wait for another leaves a
//!    note in a placeholder, and blocks through the VM.
//! 3. Reading a class or a resolved constant takes no lock and writes nothing.
//! 4. Writing is simple. One lock guards every change but those to modules. It is taken a few times
//!    for each class, and held for a few steps in a hash table.

use std::ops::{Deref, DerefMut};
use std::{array, fmt};

use vm_classfile::descriptor::Primitive;
use vm_classfile::format::FormatChecker;
use vm_classfile::verify::Verifier;

use crate::agreements::Agreements;
use crate::error::Error;
use crate::handle::{Class, Loader, Unit};
use crate::loader::LoaderRecord;
use crate::module_table::ModuleTable;
use crate::options::{LoaderOptions, Options, Role};
use crate::owners::Owners;
use crate::placeholders::Placeholders;
use crate::symbol::SymbolTable;
use crate::sync::{Mutex, MutexGuard, RwLock, Slot, Table, unpoisoned};
use crate::vm::Vm;

/// The loaders, classes and modules of one VM. All its threads share it.
///
/// | To | Call |
/// |---|---|
/// | Find a class | [`load`](Self::load), [`find`](Self::find), [`loaded`](Self::loaded), [`array_of`](Self::array_of), [`primitive`](Self::primitive) |
/// | Define one | [`define`](Self::define), [`define_hidden`](Self::define_hidden) |
/// | Make it ready | [`link`](Self::link), [`initialize`](Self::initialize) |
/// | Run an instruction | [`resolve_class`](Self::resolve_class), [`resolve_new`](Self::resolve_new), [`resolve_field`](Self::resolve_field), [`resolve_call`](Self::resolve_call), [`select`](Self::select), [`resolve_constant`](Self::resolve_constant), [`resolve_call_site`](Self::resolve_call_site) |
/// | Compile one, loading nothing | [`try_class`](Self::try_class), [`try_field`](Self::try_field), [`try_call`](Self::try_call), [`subclasses`](Self::subclasses), [`implementors`](Self::implementors) |
/// | Serve `java.lang.Module` | [`define_module`](Self::define_module), [`add_read`](Self::add_read), [`add_export`](Self::add_export), [`add_open`](Self::add_open) |
/// | Collect | [`units`](Self::units), [`dependencies`](Self::dependencies), [`unload`](Self::unload) |
///
/// A method that takes the thread may call the [`Vm`], and so run Java code. Its errors are thrown
/// already. Handles of one registry mean nothing to another.
///
/// Handles may outlive the registry, so dropping it frees no class. To end a VM and go on with the
/// process, call [`unload_all`](Self::unload_all).
pub struct Registry<V: Vm> {
    pub(crate) options: Options,
    boot: Loader<V>,
    pub(crate) symbols: SymbolTable,
    /// In the order of [`Primitive::ALL`], and then `void`.
    pub(crate) primitives: [Slot<Class<V>>; Primitive::ALL.len() + 1],
    shared: Mutex<Shared<V>>,
    /// Never taken before `shared`.
    modules: RwLock<ModuleTable<V>>,
    spare: Mutex<Vec<Scratch>>,
}

/// What the registry's lock guards, beside writing to a dictionary.
pub(crate) struct Shared<V: Vm> {
    pub placeholders: Placeholders<V>,
    pub agreements: Agreements<V>,
    pub owners: Owners<V>,
    pub hidden_classes: u64,
}

#[derive(Default)]
pub(crate) struct Scratch {
    pub checker: FormatChecker,
    pub verifier: Verifier,
}

impl<V: Vm> Registry<V> {
    /// A registry with only a boot loader, which has this data.
    pub fn new(options: Options, boot: V::LoaderData) -> Self {
        let (mut modules, mut owners) = (ModuleTable::new(), Owners::new());
        let boot_options =
            LoaderOptions::built_in(Role::Boot, "'bootstrap'").trusted(!options.verify_boot);
        let boot = new_loader(&mut modules, None, boot_options, boot);
        owners.add_unit(Unit::Loader(boot), None);
        let (placeholders, agreements) = (Placeholders::new(), Agreements::new());
        Self {
            options,
            boot,
            symbols: SymbolTable::new(),
            primitives: array::from_fn(|_| Slot::new()),
            shared: Mutex::new(Shared { placeholders, agreements, owners, hidden_classes: 0 }),
            modules: RwLock::new(modules),
            spare: Mutex::new(Vec::new()),
        }
    }

    /// The boot loader.
    #[inline]
    pub fn boot(&self) -> Loader<V> {
        self.boot
    }

    /// Adds a loader. It keeps its parent alive, but is never asked to delegate to it: what it
    /// does with a name is up to [`Vm::load_class`].
    ///
    /// # Panics
    /// If the parent has been unloaded.
    pub fn add_loader(
        &self,
        parent: Loader<V>,
        options: LoaderOptions,
        data: V::LoaderData,
    ) -> Loader<V> {
        let mut shared = self.lock();
        assert!(shared.owners.is_alive(Unit::Loader(parent)), "the parent has been unloaded");
        let loader = new_loader(&mut self.modules_mut(), Some(parent), options, data);
        shared.owners.add_unit(Unit::Loader(loader), [Unit::Loader(parent)]);
        loader
    }

    /// The table that the names of classes are in. The VM may add its own.
    pub fn symbols(&self) -> &SymbolTable {
        &self.symbols
    }

    /// The Java release whose HotSpot it agrees with.
    pub fn release(&self) -> u16 {
        self.options.release
    }

    /// How many loads, definitions and initialisations are under way. With no thread inside the
    /// registry it is 0, whatever has failed.
    pub fn under_way(&self) -> usize {
        self.lock().placeholders.count()
    }

    /// Has the VM throw an error, with its causes.
    #[cold]
    pub fn throw(&self, thread: &mut V::Thread, error: &Error) -> V::Error {
        let cause = error.cause().map(|cause| self.throw(thread, cause));
        V::throw(thread, error, cause)
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Shared<V>> {
        unpoisoned(self.shared.lock())
    }

    pub(crate) fn modules(&self) -> impl Deref<Target = ModuleTable<V>> {
        unpoisoned(self.modules.read())
    }

    pub(crate) fn modules_mut(&self) -> impl DerefMut<Target = ModuleTable<V>> {
        unpoisoned(self.modules.write())
    }

    /// How the classes of a loader are checked.
    pub(crate) fn checks(&self, loader: Loader<V>) -> vm_classfile::Options {
        let checks = vm_classfile::Options::new().release(self.options.release);
        checks.preview(self.options.preview).trusted(loader.record().options.trusted)
    }

    /// Lends buffers that an earlier class has grown. `work` may come back here.
    pub(crate) fn with_scratch<T>(&self, work: impl FnOnce(&mut Scratch) -> T) -> T {
        let mut scratch = unpoisoned(self.spare.lock()).pop().unwrap_or_default();
        let result = work(&mut scratch);
        unpoisoned(self.spare.lock()).push(scratch);
        result
    }
}

fn new_loader<V: Vm>(
    modules: &mut ModuleTable<V>,
    parent: Option<Loader<V>>,
    options: LoaderOptions,
    data: V::LoaderData,
) -> Loader<V> {
    let (unnamed_module, dictionary) = (modules.graph.add_unnamed(), Table::new());
    let loader = Loader::new(LoaderRecord {
        options,
        parent,
        unnamed_module,
        unnamed_module_hash: 0.into(),
        dictionary,
        data,
    });
    modules.add_loader(loader);
    loader
}

impl<V: Vm> fmt::Debug for Registry<V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Registry").field("options", &self.options).finish_non_exhaustive()
    }
}
