//! Watching a sweep at work, for counters and traces.

use vm_classfile::{ClassFile, JavaStr, Method};

use super::outcome::Status;

/// Watches the workers of a sweep, through one [`Listener`] for each.
///
/// Each worker of each run calls it once, on the worker's thread, before its first class and before
/// [`Backend::worker`](super::Backend::worker). Workers do so side by side. It may block, but must not
/// wait for another worker. A panic goes on to the caller of [`Plan::run`](super::Plan::run).
///
/// ```
/// use std::ops::ControlFlow;
/// use std::sync::mpsc::{Sender, channel};
/// use vm_classpath::sweep::{Event, Listener, Observer, Sweep, VerifyOnly};
/// # let directory = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sweep/example.rs"));
/// # let opened = vm_classpath::ClassPath::builder().targets([directory.path()]).open()?;
///
/// /// Like `-verbose:class`.
/// struct LoadLog(Sender<String>);
///
/// impl Observer for LoadLog {
///     fn attach(&self) -> Box<dyn Listener> {
///         Box::new(LoadLog(self.0.clone()))
///     }
/// }
///
/// impl Listener for LoadLog {
///     fn event(&mut self, event: Event<'_>) {
///         if let Event::Loaded { file, .. } = event {
///             let _ = self.0.send(file.name().to_string());
///         }
///     }
/// }
///
/// let (sender, names) = channel();
/// let log = LoadLog(sender);
/// Sweep::new(&opened).observer(&log).plan()?.run(&VerifyOnly, |_| ControlFlow::Continue(()))?;
/// assert!(names.try_iter().eq(["java/lang/Object", "app/Bad", "app/Good"]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Observer: Sync {
    /// Called on each worker's thread as it starts. The result is dropped there when it ends.
    fn attach(&self) -> Box<dyn Listener>;
}

/// Hears what one worker does. [`Observer`] has an example.
///
/// Only that worker calls it, on its own thread, and never from inside another of its calls. Events
/// also come while a backend loads a class.
///
/// It may allocate and write, but should be brief: during [`Event::Loaded`], and from
/// [`Event::VerifyStarted`] to [`Event::VerifyFinished`], workers that need the same class wait. So it
/// must not wait for another worker or for the reader of the verdicts. A panic goes on to the caller
/// of [`Plan::run`](super::Plan::run); under a backend's call it counts as the backend's.
pub trait Listener {
    /// Called on the worker's thread, in the middle of its work.
    fn event(&mut self, event: Event<'_>);
}

/// A step of a worker. Starts and finishes pair up, and nest.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// It is the turn of a class.
    #[non_exhaustive]
    ClassStarted {
        /// Its number in the sweep.
        number: usize,
        /// Its name.
        name: JavaStr<'a>,
    },
    /// That class is judged, and the backend is done with it.
    #[non_exhaustive]
    ClassFinished {
        /// The verdict.
        status: Status,
    },
    /// A class is about to be read, in its turn or for another's sake.
    #[non_exhaustive]
    ReadStarted {
        /// Its name.
        name: JavaStr<'a>,
        /// Whether it is the JDK's.
        from_jdk: bool,
    },
    /// Its bytes are there. Parsing and the format check come next.
    #[non_exhaustive]
    ParseStarted {
        /// The length of the file.
        size: usize,
    },
    /// Reading has failed, or parsing and the format check are over.
    #[non_exhaustive]
    ReadFinished {
        /// Whether all went well.
        well_formed: bool,
    },
    /// A class and its supertypes are defined. This comes once for each class.
    #[non_exhaustive]
    Loaded {
        /// The class.
        file: &'a ClassFile<'a>,
        /// Whether it is the JDK's.
        from_jdk: bool,
    },
    /// The methods of a class are about to be verified. This comes once for each class.
    #[non_exhaustive]
    VerifyStarted {
        /// Its name.
        name: JavaStr<'a>,
    },
    /// Those methods are verified.
    #[non_exhaustive]
    VerifyFinished {
        /// How many have a problem.
        problems: usize,
    },
    /// A backend that [compiles](super::Backend::compiles) is about to get a method.
    #[non_exhaustive]
    CompileStarted {
        /// The method.
        method: Method<'a>,
    },
    /// The backend has returned, or panicked.
    #[non_exhaustive]
    CompileFinished {
        /// The method.
        method: Method<'a>,
        /// Whether it failed.
        failed: bool,
    },
}

#[derive(Default)]
pub(super) struct Listeners(pub Vec<Box<dyn Listener>>);

impl Listeners {
    #[inline]
    pub(super) fn tell(&mut self, event: Event<'_>) {
        self.0.iter_mut().for_each(|listener| listener.event(event));
    }
}
