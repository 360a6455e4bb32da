//! The one trait that a VM implements.

use vm_classfile::JavaStr;
use vm_classfile::link::Declaration;

use crate::blueprint::Blueprint;
use crate::error::Error;
use crate::handle::{Class, Loader};
use crate::request::Request;

/// What a [`Registry`](crate::Registry) needs of a VM. [`SimpleVm`](crate::simple::SimpleVm) is a
/// ready one, and an example.
///
/// The type that implements it is only a marker: all state is reached from the
/// [`Thread`](Self::Thread).
///
/// # Contract
/// The registry calls each function on the thread that called the registry, and holds no lock of its
/// own meanwhile. Unless its text says otherwise, a function may run Java code, collect garbage,
/// block, and call the registry again. If it fails or panics, the registry's tables stay
/// consistent, and every thread that waited for it goes on.
///
/// The registry's own locks are held for a few steps at a time, and never across a safepoint, so a
/// thread may take them in any state.
pub trait Vm: Sized + 'static {
    /// The VM's value for the running thread.
    type Thread: ?Sized;

    /// What other threads know a thread by. Two are equal if they are the same thread. Comparing
    /// and cloning happen under a lock, and must not call the VM.
    type ThreadId: Clone + Eq;

    /// An exception that is being thrown, or a token for the one that is pending in the thread.
    type Error;

    /// What the VM keeps for each class: its statics and its `Class` object, say.
    type ClassData;

    /// What the VM keeps for each loader: a weak reference to its object, say.
    type LoaderData;

    /// A constant that is an object, or a linked call site. The cache keeps it for as long as the
    /// class lives, and drops one that loses a race. See [`Class::made_constants`] for roots.
    type Constant;

    /// The id of the running thread. It must not block or call the registry.
    fn thread_id(thread: &Self::Thread) -> Self::ThreadId;

    /// The name of the running thread, for the message about an initialiser that failed in it.
    /// It must run no Java code, and leave that exception pending.
    fn thread_name(thread: &mut Self::Thread) -> String;

    /// Waits, at a safepoint and deaf to interrupts, until [`wake`](Self::wake) is called for this
    /// thread. As with `park`, it returns at once if that has happened since it last returned, and
    /// may return for no reason. It must not use up the permit of `LockSupport.park`.
    fn block(thread: &mut Self::Thread);

    /// Ends or forestalls the [`block`](Self::block) of another thread, which may have stopped
    /// waiting, or ended. It must not block, fail or call the registry.
    fn wake(thread: &Self::ThreadId);

    /// Asks a loader for a class: runs `loadClass`, or for the boot loader searches its path and
    /// [defines](crate::Registry::define) what it finds. `name` is an internal name, and no array's.
    ///
    /// `None` and a `ClassNotFoundException` both mean that there is no such class. Loading a
    /// supertype comes back here, so this is where a VM checks the depth of its stack.
    fn load_class(
        thread: &mut Self::Thread,
        loader: Loader<Self>,
        name: JavaStr<'_>,
    ) -> Result<Option<Class<Self>>, Self::Error>;

    /// Runs `work` under the monitor of a loader that is not parallel capable. The monitor is
    /// reentrant, and Java code inside may wait on it.
    fn with_loader_locked<T>(
        thread: &mut Self::Thread,
        loader: Loader<Self>,
        work: impl FnOnce(&mut Self::Thread) -> Result<T, Self::Error>,
    ) -> Result<T, Self::Error>;

    /// Makes the VM's data for a class that is about to exist. The class may still be refused, and
    /// the data is then dropped. It must not load a class that needs this one.
    ///
    /// No table leads to the data before [`class_added`](Self::class_added), and the thread may pass
    /// safepoints until then. So make objects there, or root them here.
    fn class_data(
        thread: &mut Self::Thread,
        class: Blueprint<'_, Class<Self>, Loader<Self>>,
    ) -> Result<Self::ClassData, Self::Error>;

    /// Runs the `<clinit>` of a class, if it has one. It is called at most once for a class, after
    /// its supertypes are initialised. Other threads that need the class wait meanwhile.
    fn run_initializer(thread: &mut Self::Thread, class: Class<Self>) -> Result<(), Self::Error>;

    /// Makes a constant of `class`, or runs a bootstrap method. Racing threads may each be asked
    /// for the same one; the first answer counts for all.
    fn make_constant(
        thread: &mut Self::Thread,
        class: Class<Self>,
        request: Request<'_, Class<Self>, Self::Constant>,
    ) -> Result<Self::Constant, Self::Error>;

    /// Makes and throws an exception with the class and message of `error`, and with this `cause`
    /// in place of the error's own. If that fails, it gives that failure.
    fn throw(thread: &mut Self::Thread, error: &Error, cause: Option<Self::Error>) -> Self::Error;

    /// Describes an exception that is being thrown, with its direct cause. It must run no Java
    /// code, and leave the exception pending. [`Class::error_kind`] gives the kind.
    ///
    /// `None` means that it is no exception, but the end of the VM or the like. That passes through
    /// the registry untouched.
    fn describe(thread: &mut Self::Thread, thrown: &Self::Error) -> Option<Error>;

    /// Drops an exception that will not be thrown after all. A VM that keeps it pending in the
    /// thread clears it here.
    fn discard(thread: &mut Self::Thread, thrown: Self::Error) {
        let _ = (thread, thrown);
    }

    /// The fields that the VM adds to a class of the boot loader, such as the pointer from a
    /// `Class` object to its class. In the layout they follow the declared ones. It must not call
    /// the registry.
    fn injected_fields(class: JavaStr<'_>) -> &'static [Declaration<'static>] {
        let _ = class;
        &[]
    }

    /// The notice that the hierarchy has changed: a class is now among the
    /// [`subclasses`](crate::Registry::subclasses) and
    /// [`implementors`](crate::Registry::implementors) of its supertypes, and is about to be found
    /// by name. Here a VM invalidates compiled code that assumed otherwise.
    ///
    /// It must not load a class that needs this one. If it fails, the class is not defined.
    fn class_added(thread: &mut Self::Thread, class: Class<Self>) -> Result<(), Self::Error> {
        let _ = (thread, class);
        Ok(())
    }

    /// Sets the static fields that have a `ConstantValue`. It is called at most once for a class,
    /// when its initialisation starts, before that of its supertypes (JVMS 5.5, step 6).
    fn set_constant_fields(
        thread: &mut Self::Thread,
        class: Class<Self>,
    ) -> Result<(), Self::Error> {
        let _ = (thread, class);
        Ok(())
    }

    /// The notice that a class is about to become erroneous. Later users get `summary` as the cause
    /// of their error; a VM that wants it to have the stack trace of `thrown` saves that here. It
    /// must leave `thrown` pending.
    fn initialization_failed(
        thread: &mut Self::Thread,
        class: Class<Self>,
        thrown: &Self::Error,
        summary: &Error,
    ) {
        let _ = (thread, class, thrown, summary);
    }

    /// Throws that summary, for a later user of the class.
    fn throw_summary(
        thread: &mut Self::Thread,
        class: Class<Self>,
        summary: &Error,
    ) -> Self::Error {
        let _ = class;
        Self::throw(thread, summary, None)
    }

    /// Whether `user` may use `class` and its members although the rules forbid it. The JDK's
    /// [reflection accessors](crate::LoaderOptions::for_reflection) may without this. It must not block or call the registry.
    fn waives_access(class: Class<Self>, user: Class<Self>) -> bool {
        let _ = (class, user);
        false
    }

    /// Who holds a loader's monitor now, if the VM can tell. Only the counters ask. It must not
    /// block.
    fn loader_lock_owner(thread: &Self::Thread, loader: Loader<Self>) -> Option<LockOwner> {
        let _ = (thread, loader);
        None
    }

    /// The timers of the running thread, if it has any.
    #[cfg(feature = "perf")]
    fn timers(thread: &Self::Thread) -> Option<&vm_perf::ThreadTimers> {
        let _ = thread;
        None
    }
}

/// Who holds a monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LockOwner {
    /// No thread.
    Nobody,
    /// The thread that asks.
    Caller,
    /// Another thread.
    Another,
}
