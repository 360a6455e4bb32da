//! What a VM supplies to a sweep, and what it gets.

use std::fmt::{Display, Write};

use vm_classfile::{ClassFile, Method, OwnedClass};

use super::classes::Classes;
use super::id::ClassId;
use super::outcome::Outcome;
use super::problem::Problem;

/// Why a backend gave up on a method or a class. Any error and any string converts to it. A
/// [`Problem`] is reported as it is, and anything else as a `BackendError`.
pub type BackendError = Box<dyn std::error::Error + Send + Sync>;

/// A compiler, or anything else that wants each verified class and each of its methods.
///
/// # Contract
///
/// - **Who calls, and where.** The workers of [`Plan::run`](super::Plan::run), side by side: the
///   threads of the sweep, which have stacks of 8 MiB, or the caller's own in a sweep on one thread.
///   All calls for one class come in a row on one worker. Classes come in no fixed order, so a class
///   may come before its superclass. Both are verified by then.
/// - **It may** load any class through [`Context::classes`], block, start threads and run a collector
///   of its own. The sweep holds no lock meanwhile.
/// - **It must not** wait for another class's turn, which may be due on the same worker, or use a
///   [`ClassId`] in another plan. Text belongs in [`Context::print`], which keeps it in order.
/// - **If it fails,** by an error or a panic, that costs one call and fails that class alone. After a
///   panic the worker's state is dropped and made anew.
///
/// ```
/// use std::ops::ControlFlow;
/// use vm_classfile::Method;
/// use vm_classpath::sweep::{Backend, BackendError, Context, Sweep};
/// # let directory = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sweep/example.rs"));
/// # let opened = vm_classpath::ClassPath::builder().targets([directory.path()]).open()?;
///
/// struct Sizes;
///
/// impl Backend for Sizes {
///     type Worker = ();
///
///     fn worker(&self) {}
///
///     fn method(
///         &self,
///         (): &mut (),
///         class: &mut Context<'_>,
///         method: Method<'_>,
///     ) -> Result<(), BackendError> {
///         let size = method.code().ok_or("no code")?.bytecode().len();
///         class.print(format_args!("{}.{}: {size} bytes", class.file().name(), method.name()));
///         Ok(())
///     }
/// }
///
/// let mut listing = String::new();
/// Sweep::new(&opened).threads(2).plan()?.run(&Sizes, |verdict| {
///     listing += verdict.output();
///     ControlFlow::Continue(())
/// })?;
/// assert_eq!(listing, "app/Good.f: 2 bytes\njava/lang/Object.f: 2 bytes\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Backend: Sync {
    /// The state of one thread. It is made and dropped on that thread.
    type Worker;

    /// Starts a worker. A VM attaches the thread here. If that can fail, let the worker be a
    /// `Result`, and return its error from [`class`](Self::class).
    fn worker(&self) -> Self::Worker;

    /// Called for each class that has verified, before its methods. If it fails, they are skipped.
    fn class(
        &self,
        worker: &mut Self::Worker,
        class: &mut Context<'_>,
    ) -> Result<(), BackendError> {
        let _ = (worker, class);
        Ok(())
    }

    /// Called for each method that has bytecode, in the order of the class file.
    fn method(
        &self,
        worker: &mut Self::Worker,
        class: &mut Context<'_>,
        method: Method<'_>,
    ) -> Result<(), BackendError>;

    /// Whether it makes machine code. The sweep then times each method, and a report shows what
    /// [`Context::compiled`] was told.
    fn compiles(&self) -> bool {
        false
    }
}

/// The backend that does nothing, so that a sweep only verifies. It has no options, and never will.
#[derive(Clone, Copy, Debug, Default)]
pub struct VerifyOnly;

impl Backend for VerifyOnly {
    type Worker = ();

    fn worker(&self) {}

    fn method(&self, (): &mut (), _: &mut Context<'_>, _: Method<'_>) -> Result<(), BackendError> {
        Ok(())
    }
}

/// The class that a backend is working on, and the place for what it finds.
#[derive(Debug)]
pub struct Context<'a> {
    pub(super) number: usize,
    pub(super) class: ClassId,
    pub(super) file: &'a ClassFile<'a>,
    pub(super) classes: Classes<'a>,
    pub(super) outcome: &'a mut Outcome,
    pub(super) method: Option<Method<'a>>,
}

impl<'a> Context<'a> {
    /// The class's number in the sweep, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The class among the [`classes`](Self::classes).
    pub fn id(&self) -> ClassId {
        self.class
    }

    /// The parsed class, with its bytes.
    pub fn file(&self) -> &'a ClassFile<'a> {
        self.file
    }

    /// What [`Classes::file`] gives for this class, without reading it again.
    pub fn keep_file(&self) -> &'a OwnedClass {
        let slot = self.classes.world.slot(self.class);
        slot.extras()
            .pinned_file
            .get_or_init(|| slot.kept_file().unwrap_or_else(|| self.file.clone().into()))
    }

    /// All classes of the sweep, as the [`Hierarchy`](vm_classfile::Hierarchy) that layouts,
    /// resolution and frame types are computed over.
    pub fn classes(&mut self) -> &mut Classes<'a> {
        &mut self.classes
    }

    /// Adds a problem to the class's verdict. Unless it names a method, it gets the current one.
    pub fn report(&mut self, problem: impl Into<Problem>) {
        let problem = problem.into();
        self.outcome.problems.push(match self.method {
            Some(method) if problem.method().is_none() => problem.in_method(method),
            _ => problem,
        });
    }

    /// Counts one method as compiled, to this many bytes of machine code.
    pub fn compiled(&mut self, code_bytes: usize) {
        self.outcome.compiled += 1;
        self.outcome.code_bytes += code_bytes as u64;
    }

    /// Adds lines to the class's [`output`](super::Verdict::output), such as a listing. Unlike
    /// printing, this keeps them in class order.
    pub fn print(&mut self, lines: impl Display) {
        let output = &mut self.outcome.output;
        // Only a `Display` that is itself at fault can fail here.
        let _ = write!(output, "{lines}");
        if !output.ends_with('\n') {
            output.push('\n');
        }
    }
}
