//! A ready [`Vm`] on std's threads and closures, for tools, tests and first steps.
//!
//! Its exceptions are [`Error`]s. It has no heap: a constant is whatever the closure for them makes.
//! The [crate's front page](crate) has an example.

use std::any::Any;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use vm_classfile::{Bytes, JavaStr};

use crate::blueprint::Blueprint;
use crate::claims::Turn;
use crate::error::{Error, ErrorKind};
use crate::handle::{Class, Loader};
use crate::options::{LoaderOptions, Options};
use crate::placeholders::Task;
use crate::registry::Registry;
use crate::request::Request;
use crate::unload::Unloaded;
use crate::vm::{LockOwner, Vm};

/// How many loads may lie inside each other on one thread, well within the stack of 2 MiB that std
/// gives it. Past that, `StackOverflowError`.
const MAX_DEPTH: usize = 200;

/// What the closure for constants makes.
pub type Constant = Box<dyn Any + Send + Sync>;

type Found = Result<Option<Class<SimpleVm>>, Error>;
type LoadClass = dyn Fn(&mut Thread, Loader<SimpleVm>, JavaStr<'_>) -> Found + Send + Sync;
type Initializer = dyn Fn(&mut Thread, Class<SimpleVm>) -> Result<(), Error> + Send + Sync;
type MakeConstant = dyn Fn(
        &mut Thread,
        Class<SimpleVm>,
        Request<'_, Class<SimpleVm>, Constant>,
    ) -> Result<Constant, Error>
    + Send
    + Sync;

/// A VM that is only its [`Registry`], to which it dereferences. Clones share it.
#[derive(Clone)]
pub struct SimpleVm(Arc<Parts>);

struct Parts {
    registry: Registry<SimpleVm>,
    initializer: Box<Initializer>,
    make_constant: Box<MakeConstant>,
}

/// The `loadClass` of a loader.
pub struct Behaviour(Box<LoadClass>);

/// One thread's way into a [`SimpleVm`].
pub struct Thread {
    vm: SimpleVm,
    depth: usize,
    #[cfg(feature = "perf")]
    timers: Option<vm_perf::ThreadTimers>,
}

/// Builds a [`SimpleVm`].
#[must_use]
pub struct SimpleVmBuilder {
    options: Options,
    boot: Behaviour,
    initializer: Box<Initializer>,
    make_constant: Box<MakeConstant>,
}

impl SimpleVm {
    /// A VM whose boot loader gets its class files from `boot`, by their internal names.
    pub fn builder(
        boot: impl Fn(JavaStr<'_>) -> Option<Bytes> + Send + Sync + 'static,
    ) -> SimpleVmBuilder {
        let unsupported = |what| Error::exception("java/lang/UnsupportedOperationException", what);
        SimpleVmBuilder {
            options: Options::new(),
            boot: Behaviour::parent_first(boot),
            initializer: Box::new(move |_, class| match class.find_method("<clinit>", "()V") {
                Some(_) => Err(unsupported("this VM runs no initialisers")),
                None => Ok(()),
            }),
            make_constant: Box::new(move |_, _, _| Err(unsupported("this VM makes no constants"))),
        }
    }

    /// Adds a loader that asks its parent first, and then `source`.
    pub fn add_source(
        &self,
        parent: Loader<Self>,
        options: LoaderOptions,
        source: impl Fn(JavaStr<'_>) -> Option<Bytes> + Send + Sync + 'static,
    ) -> Loader<Self> {
        self.add_loader(parent, options, Behaviour::parent_first(source))
    }

    /// The value that the running thread passes to the registry.
    pub fn attach(&self) -> Thread {
        Thread {
            vm: self.clone(),
            depth: 0,
            #[cfg(feature = "perf")]
            timers: None,
        }
    }

    /// [Unloads everything](Registry::unload_all), unless a clone or a [`Thread`] is left.
    pub fn into_unloaded(self) -> Option<Unloaded<Self>> {
        Some(Arc::into_inner(self.0)?.registry.unload_all())
    }
}

impl SimpleVmBuilder {
    /// Sets how classes are checked and laid out.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Sets what [`Vm::run_initializer`] does. By default a class with a `<clinit>` fails.
    pub fn initializer(
        self,
        run: impl Fn(&mut Thread, Class<SimpleVm>) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Self {
        Self { initializer: Box::new(run), ..self }
    }

    /// Sets what [`Vm::make_constant`] does. By default it fails.
    pub fn constants(
        self,
        make: impl Fn(
            &mut Thread,
            Class<SimpleVm>,
            Request<'_, Class<SimpleVm>, Constant>,
        ) -> Result<Constant, Error>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self { make_constant: Box::new(make), ..self }
    }

    /// The VM.
    pub fn build(self) -> SimpleVm {
        let Self { options, boot, initializer, make_constant } = self;
        SimpleVm(Arc::new(Parts {
            registry: Registry::new(options, boot),
            initializer,
            make_constant,
        }))
    }
}

impl Behaviour {
    /// A loader with a `loadClass` of its own, for [`Registry::add_loader`].
    pub fn new(
        load_class: impl Fn(&mut Thread, Loader<SimpleVm>, JavaStr<'_>) -> Found + Send + Sync + 'static,
    ) -> Self {
        Self(Box::new(load_class))
    }

    fn parent_first(source: impl Fn(JavaStr<'_>) -> Option<Bytes> + Send + Sync + 'static) -> Self {
        Self::new(move |thread, loader, name| {
            let vm = thread.vm.clone();
            match loader.parent().map_or(Ok(None), |parent| vm.find(thread, parent, name)) {
                Ok(None) => {}
                Err(error) if error.kind() == ErrorKind::ClassNotFound => {}
                inherited => return inherited,
            }
            let Some(bytes) = source(name) else { return Ok(None) };
            // A parallel-capable loader may lose a race for the name.
            vm.define(thread, loader, Some(name), bytes)
                .or_else(|error| loader.get(name).ok_or(error))
                .map(Some)
        })
    }
}

impl Thread {
    /// Its VM. Clone that to call it with this thread.
    pub fn vm(&self) -> &SimpleVm {
        &self.vm
    }

    /// Times this thread's work, if the VM has [counters](Options::counters).
    #[cfg(feature = "perf")]
    #[must_use]
    pub fn timed_by(self, timers: vm_perf::ThreadTimers) -> Self {
        Self { timers: Some(timers), ..self }
    }
}

/// A thread of std's.
#[derive(Clone, Debug)]
pub struct ThreadId(std::thread::Thread);

impl PartialEq for ThreadId {
    fn eq(&self, other: &Self) -> bool {
        self.0.id() == other.0.id()
    }
}

impl Eq for ThreadId {}

impl Vm for SimpleVm {
    type Thread = Thread;
    type ThreadId = ThreadId;
    type Error = Error;
    type ClassData = ();
    type LoaderData = Behaviour;
    type Constant = Constant;

    fn thread_id(_: &Thread) -> ThreadId {
        ThreadId(std::thread::current())
    }

    fn thread_name(_: &mut Thread) -> String {
        std::thread::current().name().unwrap_or_default().into()
    }

    fn block(_: &mut Thread) {
        std::thread::park();
    }

    fn wake(thread: &ThreadId) {
        thread.0.unpark();
    }

    fn load_class(thread: &mut Thread, loader: Loader<Self>, name: JavaStr<'_>) -> Found {
        let depth = thread.depth;
        if depth == MAX_DEPTH {
            return Err(Error::stack_overflow());
        }
        thread.depth += 1;
        let found = (loader.data().0)(thread, loader, name);
        thread.depth = depth;
        found
    }

    fn with_loader_locked<T>(
        thread: &mut Thread,
        loader: Loader<Self>,
        work: impl FnOnce(&mut Thread) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let vm = thread.vm.clone();
        let _held: Turn<'_, Self, ()> = vm.take_turn(thread, Task::Lock(loader), || None);
        work(thread)
    }

    fn class_data(
        _: &mut Thread,
        _: Blueprint<'_, Class<Self>, Loader<Self>>,
    ) -> Result<(), Error> {
        Ok(())
    }

    fn run_initializer(thread: &mut Thread, class: Class<Self>) -> Result<(), Error> {
        (thread.vm.clone().0.initializer)(thread, class)
    }

    fn make_constant(
        thread: &mut Thread,
        class: Class<Self>,
        request: Request<'_, Class<Self>, Constant>,
    ) -> Result<Constant, Error> {
        (thread.vm.clone().0.make_constant)(thread, class, request)
    }

    fn throw(_: &mut Thread, error: &Error, cause: Option<Error>) -> Error {
        error.clone().with_cause(cause)
    }

    fn describe(_: &mut Thread, thrown: &Error) -> Option<Error> {
        Some(thrown.clone())
    }

    fn loader_lock_owner(thread: &Thread, loader: Loader<Self>) -> Option<LockOwner> {
        Some(match thread.vm.lock().placeholders.claims.get(&Task::Lock(loader)) {
            Some(claim) if claim.owner == Self::thread_id(thread) => LockOwner::Caller,
            Some(_) => LockOwner::Another,
            None => LockOwner::Nobody,
        })
    }

    #[cfg(feature = "perf")]
    fn timers(thread: &Thread) -> Option<&vm_perf::ThreadTimers> {
        thread.timers.as_ref()
    }
}

impl Deref for SimpleVm {
    type Target = Registry<Self>;

    fn deref(&self) -> &Registry<Self> {
        &self.0.registry
    }
}

macro_rules! opaque_debug {
    ($($name:ident),*) => {$(
        impl fmt::Debug for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

opaque_debug!(SimpleVm, SimpleVmBuilder, Behaviour, Thread);
