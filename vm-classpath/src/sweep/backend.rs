//! What a VM supplies to a sweep, and what it gets.

use std::fmt::{Display, Write};

use vm_classfile::{ClassFile, Method, OwnedClass};

use super::verdict::Findings;
use super::{ClassId, Classes, Problem};

/// Why a backend gave up on a method or a class. Any error and any string converts to it. A
/// [`Problem`] is reported as it is, and anything else as a `BackendError`.
pub type BackendError = Box<dyn std::error::Error + Send + Sync>;

/// A compiler, or anything else that wants each verified class and each of its methods.
///
/// An error or a panic costs one call, and fails that class alone. After a panic the worker's
/// state is dropped and made anew.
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
    pub(super) findings: &'a mut Findings,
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
        slot.pinned_file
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
        self.findings.problems.push(match self.method {
            Some(method) if problem.method().is_none() => problem.in_method(method),
            _ => problem,
        });
    }

    /// Counts one method as compiled, to this many bytes of machine code.
    pub fn compiled(&mut self, code_bytes: usize) {
        self.findings.compiled += 1;
        self.findings.code_bytes += code_bytes as u64;
    }

    /// Adds lines to the class's [`output`](super::Verdict::output), such as a listing. Unlike
    /// printing, this keeps them in class order.
    pub fn print(&mut self, lines: impl Display) {
        let output = &mut self.findings.output;
        // Only a `Display` that is itself at fault can fail here.
        let _ = write!(output, "{lines}");
        if !output.ends_with('\n') {
            output.push('\n');
        }
    }
}
