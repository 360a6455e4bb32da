//! One worker's view of the sweep's classes: finding and reading them.

use std::fmt;
use std::sync::Arc;

use bytes::Bytes;
use vm_classfile::define::Definition;
use vm_classfile::format::FormatChecker;
use vm_classfile::{ClassFile, ErrorKind, JavaStr, Options, OwnedClass};

use super::id::ClassId;
use super::known_names::KnownNames;
use super::members::Members;
use super::observe::{Event, Listeners};
use super::problem::{Problem, ProblemKind};
use super::world::{Loader, World};
use crate::entry::not_listed;
use crate::names::with_file_name;
use crate::{Entry, EntryKind, Error, ReadBuffer};

/// The classes of a sweep, loaded on demand as the loaders of `java -cp` would load them.
///
/// Its methods take the [`ClassId`]s of this sweep. Those of
/// [`Hierarchy`](vm_classfile::Hierarchy) take only loaded ones, and panic on others.
///
/// ```
/// use vm_classfile::{Hierarchy, JavaStr};
/// use vm_classpath::sweep::{Context, Problem};
///
/// /// Whether the class that a backend is working on implements `Runnable` directly.
/// fn is_runnable(class: &mut Context<'_>) -> Result<bool, Problem> {
///     let (id, classes) = (class.id(), class.classes());
///     let runnable = classes.load(&id, JavaStr::new(b"java/lang/Runnable"))?;
///     Ok(classes.interfaces(&id).any(|interface| interface == runnable))
/// }
/// ```
pub struct Classes<'a> {
    pub(super) world: &'a World<'a>,
    pub(super) scratch: &'a mut Scratch,
}

/// What a worker keeps from class to class.
#[derive(Default)]
pub(super) struct Scratch {
    pub checker: FormatChecker,
    pub listeners: Listeners,
    /// For each loader, the classes whose names this worker has looked up.
    pub names: Vec<KnownNames>,
    /// For classes that are read ahead of their turn.
    buffer: ReadBuffer,
}

impl<'a> Classes<'a> {
    pub(super) fn new(world: &'a World<'a>, scratch: &'a mut Scratch) -> Self {
        Self { world, scratch }
    }

    /// The parsed file of a class, which is kept from now on. It need not be loaded.
    pub fn file(&self, class: ClassId) -> Result<&'a OwnedClass, Problem> {
        let pinned = &self.world.slot(class).extras().pinned_file;
        if let Some(file) = pinned.get() {
            return Ok(file);
        }
        let file = self.file_for_now(class)?;
        Ok(pinned.get_or_init(|| file))
    }

    /// The entry that a class comes from.
    pub fn source(&self, class: ClassId) -> &'a dyn Entry {
        self.world.source(class).entry
    }

    /// Whether a class belongs to the JDK, and so sees only the JDK.
    pub fn is_from_jdk(&self, class: ClassId) -> bool {
        self.world.source(class).loader != Loader::Application
    }

    /// The options that a class is checked with.
    pub fn options(&self, class: ClassId) -> Options {
        self.world.source(class).options
    }

    /// The other copies of a class on the path, in the order of search. They are not loaded.
    pub fn other_copies(&self, class: ClassId) -> Result<Vec<ClassId>, Problem> {
        let mut copies = self.world.copies(self.world.name(class))?;
        copies.retain(|&copy| copy != class);
        Ok(copies)
    }

    /// The class that `name` means to `from`, not loaded yet.
    pub(super) fn find(&mut self, from: ClassId, name: JavaStr<'_>) -> Result<ClassId, Problem> {
        let (world, loader) = (self.world, self.world.source(from).loader_number());
        if self.scratch.names.len() <= loader {
            self.scratch.names.resize_with(loader + 1, KnownNames::default);
        }
        let known = &mut self.scratch.names[loader];
        if let Some(class) = known.get(name) {
            return Ok(class);
        }
        let class = match world.find_for(from, name) {
            Ok(class) => class.ok_or_else(|| Problem::missing(name))?,
            Err(error) => return Err(Problem::from(error).met_in(name)),
        };
        known.insert(name, class);
        Ok(class)
    }

    /// Reads a class for the first time, with `read`, and checks all that needs no other class.
    pub(super) fn start<'f, B: AsRef<[u8]>>(
        &mut self,
        class: ClassId,
        read: impl FnOnce(&mut ReadBuffer) -> crate::Result<B>,
        start: impl FnOnce(
            &mut FormatChecker,
            B,
            Option<JavaStr<'_>>,
            Options,
        ) -> Definition<'f, ClassId>,
    ) -> Result<Definition<'f, ClassId>, Problem> {
        self.admit(class)?;
        let (name, options) = (self.world.name(class), self.options(class));
        let from_jdk = self.is_from_jdk(class);
        let Scratch { listeners, checker, buffer, .. } = self.scratch;
        listeners.tell(Event::ReadStarted { name, from_jdk });
        let started = read(buffer).map(|bytes| {
            listeners.tell(Event::ParseStarted { size: bytes.as_ref().len() });
            start(checker, bytes, Some(name), options)
        });
        let well_formed = started.as_ref().is_ok_and(|it| it.file().is_some());
        listeners.tell(Event::ReadFinished { well_formed });
        Ok(started?)
    }

    /// What can be said against a class without reading it.
    fn admit(&self, class: ClassId) -> Result<(), Problem> {
        if self.world.is_prohibited(class) {
            let package = self.world.name(class).package().to_dotted();
            let message = format_args!("only the JDK may have classes in the package {package}");
            return Err(Problem::new(ProblemKind::Security, message));
        }
        let (size, limit) =
            (self.world.listing(class).map_or(0, |it| it.size()), ClassFile::MAX_SIZE);
        if size > limit as u64 {
            let message = format_args!("{size} bytes exceed the limit of {} MiB", limit >> 20);
            return Err(Problem::new(ErrorKind::ClassFormat, message));
        }
        Ok(())
    }

    pub(super) fn file_for_now(&self, class: ClassId) -> Result<OwnedClass, Problem> {
        match self.world.slot(class).kept_file() {
            Some(file) => Ok(file),
            None => Ok(OwnedClass::parse(read(self.world, class)?)?),
        }
    }

    /// The file of a class that has been loaded. If it is gone, the sweep will end in an error.
    pub(super) fn file_again(&self, class: ClassId) -> Option<OwnedClass> {
        let file = self.file_for_now(class);
        if file.is_err() {
            self.world.lost_file.get_or_init(|| Error::changed(self.source(class).path()));
        }
        file.ok()
    }

    #[inline]
    pub(super) fn members(&self, class: ClassId) -> &'a Members {
        let collect =
            move || self.file_again(class).map(|file| Members::of(&file)).unwrap_or_default();
        self.world.slot(class).extras().members.get_or_init(move || Arc::new(collect()))
    }
}

/// Like [`read`], with a worker's inflater: a copy costs less than a new one.
pub(super) fn read_with(
    world: &World<'_>,
    class: ClassId,
    buffer: &mut ReadBuffer,
) -> crate::Result<Bytes> {
    let entry = world.source(class).entry;
    match world.listing(class).filter(|_| entry.kind() == EntryKind::Jar) {
        Some(listed) => entry.read_listed_into(listed, buffer).map(Bytes::copy_from_slice),
        None => read(world, class),
    }
}

fn read(world: &World<'_>, class: ClassId) -> crate::Result<Bytes> {
    let entry = world.source(class).entry;
    match world.listing(class) {
        Some(listed) => entry.read_listed(listed),
        None => with_file_name(world.name(class).as_bytes(), |name| {
            entry.read(name)?.ok_or_else(|| not_listed(entry.path(), name))
        }),
    }
}

impl fmt::Debug for Classes<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Classes").finish_non_exhaustive()
    }
}
