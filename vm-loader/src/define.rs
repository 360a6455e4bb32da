//! From bytes to a class (JVMS 5.3.5): this crate's driver of a [`Definition`].

use vm_classfile::define::{Definition, Outline};
use vm_classfile::module::ModuleId;
use vm_classfile::{Bytes, ClassFile, Failure, JavaStr};

use crate::blueprint::Kind;
use crate::claims::Turn;
use crate::class::{Nest, Unpublished};
use crate::counters::{Event, LockUse, Phase};
use crate::create::Draft;
use crate::handle::{Class, Loader};
use crate::hierarchy::{NotLoaded, Peeking};
use crate::module_table::is_reserved;
use crate::options::Role;
use crate::placeholders::Task;
use crate::registry::Registry;
use crate::symbol::Symbol;
use crate::vm::Vm;
use crate::words;

/// The options of `Lookup.defineHiddenClass`. By default it has neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct HiddenOptions {
    nestmate: bool,
    strong: bool,
}

impl HiddenOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the class to the nest of the class beside which it is defined.
    pub fn nestmate(self, nestmate: bool) -> Self {
        Self { nestmate, ..self }
    }

    /// Keeps the class for as long as its loader. Otherwise it is a [`Unit`](crate::Unit) itself.
    pub fn strong(self, strong: bool) -> Self {
        Self { strong, ..self }
    }
}

impl<V: Vm> Registry<V> {
    /// Defines a class, as `ClassLoader.defineClass` does. `name` is the internal name that it is
    /// expected to have, if any. The bytes are kept, and nothing is copied out of them.
    ///
    /// A second class of the same name is a `LinkageError`, except in the boot loader, which gives
    /// the first.
    pub fn define(
        &self,
        thread: &mut V::Thread,
        loader: Loader<V>,
        name: Option<JavaStr<'_>>,
        bytes: Bytes,
    ) -> Result<Class<V>, V::Error> {
        self.define_with(thread, loader, name, bytes, |_, _| Ok(()))
    }

    /// Like [`define`](Self::define), and runs `prepare` just before other threads can find the
    /// class, under the contract of [`Vm::class_added`]. There a VM stores what only this call knows,
    /// such as the protection domain.
    pub fn define_with(
        &self,
        thread: &mut V::Thread,
        loader: Loader<V>,
        name: Option<JavaStr<'_>>,
        bytes: Bytes,
        prepare: impl FnOnce(&mut V::Thread, Class<V>) -> Result<(), V::Error>,
    ) -> Result<Class<V>, V::Error> {
        self.as_definer(thread, loader, |thread| {
            let class = self.derive(thread, loader, name, bytes, Kind::Named)?;
            let name = class.peek().record().name.clone();
            match self.take_turn(thread, Task::Define(loader, name.clone()), || loader.get(&name)) {
                Turn::Done(first) if loader.role() == Role::Boot => Ok(first),
                Turn::Done(_) | Turn::Nested => {
                    Err(self.throw(thread, &words::duplicate(self, loader, class.peek())))
                }
                Turn::Ours(_claim) => {
                    self.check_recordable(class.peek())
                        .map_err(|error| self.throw(thread, &error))?;
                    self.adopt(thread, class, |thread, class| {
                        prepare(thread, class)?;
                        self.record(loader, class).map_err(|error| self.throw(thread, &error))
                    })
                }
            }
        })
    }

    /// Defines a hidden class in the loader of `beside`, as `Lookup.defineHiddenClass` does. It
    /// is neither linked nor initialised. `name` takes the place of the one in its file. As on
    /// HotSpot only its own `Class` constant leads to it: in a descriptor that name means another class.
    ///
    /// A weak one may be [unloaded](Self::unload) from now on: root it before the next safepoint.
    pub fn define_hidden(
        &self,
        thread: &mut V::Thread,
        beside: Class<V>,
        name: Option<JavaStr<'_>>,
        bytes: Bytes,
        options: HiddenOptions,
    ) -> Result<Class<V>, V::Error> {
        let host = options.nestmate.then(|| self.nest_host(thread, beside)).transpose()?;
        self.options.timed::<V, _>(thread, Phase::Define, |thread| {
            let bytes = self
                .hide(name, bytes)
                .map_err(|it| self.throw(thread, &words::plainly(self, &it)))?;
            let kind = Kind::Hidden { strong: options.strong };
            let class = self.derive(thread, beside.loader(), None, bytes, kind)?;
            if let Some(host) = host {
                class.peek().record().lazy.nest.keep_first(Nest { host, complaint: None });
            }
            self.adopt(thread, class, |_, _| Ok(()))
        })
    }

    fn as_definer<T>(
        &self,
        thread: &mut V::Thread,
        loader: Loader<V>,
        work: impl FnOnce(&mut V::Thread) -> Result<T, V::Error>,
    ) -> Result<T, V::Error> {
        if loader.role() == Role::Boot {
            return work(thread);
        }
        self.options.count_lock(thread, loader, LockUse::Define);
        self.options.timed::<V, _>(thread, Phase::Define, |thread| match loader.needs_lock() {
            true => V::with_loader_locked(thread, loader, work),
            false => work(thread),
        })
    }

    /// All of a definition that does not depend on what else the loader has under the name.
    fn derive(
        &self,
        thread: &mut V::Thread,
        loader: Loader<V>,
        name: Option<JavaStr<'_>>,
        bytes: Bytes,
        kind: Kind<Class<V>>,
    ) -> Result<Unpublished<V>, V::Error> {
        self.options.count(Event::Read(loader, bytes.len()));
        let checks = self.checks(loader);
        let mut definition = self.options.timed::<V, _>(thread, Phase::Parse, |_| {
            self.with_scratch(|it| Definition::start_owned(&mut it.checker, bytes, name, checks))
        });
        let name = self.symbols.intern(name.unwrap_or(definition.name()));
        while let Some(needed) = definition.needs() {
            let supertype = match loader.get(needed) {
                Some(known) => known,
                None => self.load_supertype(
                    thread,
                    (loader, name.clone()),
                    self.symbols.intern(needed),
                )?,
            };
            if definition.resume(&self.hierarchy(), supertype).is_err() {
                let error = words::implements_class(self, name.as_java_str(), supertype);
                return Err(self.throw(thread, &error));
            }
        }

        let outline = definition
            .outline()
            .map_err(|error| self.throw(thread, &words::plainly(self, &error)))?;
        let package = name.as_java_str().package();
        if is_reserved(package) && !loader.is_privileged() {
            return Err(self.throw(thread, &words::prohibited(loader, package)));
        }
        let module = self.module_for(loader, package);
        let class = self.create(thread, draft(&outline, name, kind, loader, module))?;

        let mut classes = self.classes(Peeking);
        classes.sees_all = class.peek().record().traits.is_accessor;
        match definition.finish(&mut classes, |_, _| Ok::<_, NotLoaded>(class.peek())) {
            Err(Failure::Java(error)) => {
                Err(self.throw(thread, &words::supertypes(self, class.peek(), &error)))
            }
            Err(Failure::Vm(NotLoaded)) => unreachable!("only `create` could fail so"),
            Ok(_) => Ok(class),
        }
    }

    /// Gives a class a name that no other has. One that is malformed is left for `derive` to refuse.
    fn hide(&self, name: Option<JavaStr<'_>>, bytes: Bytes) -> vm_classfile::Result<Bytes> {
        let Some(file) = ClassFile::parse(&bytes).ok().filter(|it| !it.name().is_empty()) else {
            return Ok(bytes);
        };
        let mut shared = self.lock();
        shared.hidden_classes += 1;
        let suffix = format!("+{:#018x}", shared.hidden_classes);
        drop(shared);
        let name = [name.unwrap_or(file.name()).as_bytes(), suffix.as_bytes()].concat();
        file.renamed(JavaStr::new(&name)).map(Bytes::from)
    }

    fn module_for(&self, loader: Loader<V>, package: JavaStr<'_>) -> ModuleId {
        let known = self.module_of_package(loader, package);
        known.unwrap_or_else(|| self.modules_mut().settle(loader, package))
    }
}

fn draft<V: Vm>(
    outline: &Outline<'_, Class<V>>,
    name: Symbol,
    kind: Kind<Class<V>>,
    loader: Loader<V>,
    module: ModuleId,
) -> Draft<V> {
    Draft {
        name,
        kind,
        file: Some(outline.owned_file()),
        flags: outline.file().flags(),
        loader,
        module,
        superclass: outline.superclass().copied(),
        interfaces: outline.interfaces().into(),
        has_final_methods: outline.has_final_methods(),
    }
}
