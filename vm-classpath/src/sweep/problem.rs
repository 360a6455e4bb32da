//! What is wrong with a class.

use std::error::Error;
use std::fmt::{self, Display};
use std::iter::successors;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use vm_classfile::instruction::Opcode;
use vm_classfile::{CodeOffset, ErrorKind, JavaStr, Method};

/// What HotSpot throws for a [`Problem`], or how the backend failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProblemKind {
    /// A `LinkageError` of this kind.
    Linkage(ErrorKind),
    /// `SecurityException`: a class under `java/` that is not the JDK's, or a broken seal or signature.
    Security,
    /// `ServiceConfigurationError`: a provider is missing or unfit.
    ServiceConfiguration,
    /// `ProvisionException`: a component of a Plexus container requires one that is missing.
    Provision,
    /// `FindException`: a module that is required is nowhere.
    ModuleNotFound,
    /// `ResolutionException`: two modules have one package.
    ModuleConflict,
    /// `ClassNotFoundException`: the file is there, but cannot be read.
    Unreadable,
    /// The backend returned an error.
    BackendError,
    /// The backend panicked.
    BackendPanic,
}

impl ProblemKind {
    /// Its name in reports, such as `VerifyError`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Linkage(kind) => kind.simple_name(),
            Self::Security => "SecurityException",
            Self::ServiceConfiguration => "ServiceConfigurationError",
            Self::Provision => "ProvisionException",
            Self::ModuleNotFound => "FindException",
            Self::ModuleConflict => "ResolutionException",
            Self::Unreadable => "ClassNotFoundException",
            Self::BackendError => "BackendError",
            Self::BackendPanic => "BackendPanic",
        }
    }
}

impl From<ErrorKind> for ProblemKind {
    fn from(kind: ErrorKind) -> Self {
        Self::Linkage(kind)
    }
}

/// Whether a [`Problem`] counts against its class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Severity {
    /// It does.
    #[default]
    Error,
    /// The program catches the error, and goes on.
    Guarded,
    /// Nothing is thrown, but it is worth knowing.
    Note,
}

/// One thing that is wrong with a class. Names in its text come from class files as they are:
/// escape the text before it reaches a terminal.
///
/// A problem that was made of an error has that error's message, so its [`source`](Error::source) is
/// the error's source. Reports show the chain of sources as [`details`](Self::details).
///
/// ```
/// use vm_classfile::{CodeOffset, ErrorKind};
/// use vm_classpath::sweep::Problem;
///
/// let problem = Problem::new(ErrorKind::NoSuchField, "a/B.count is gone")
///     .at(CodeOffset(3), None)
///     .with_cause("a/B has changed");
/// assert_eq!(problem.to_string(), "NoSuchFieldError at 3: a/B.count is gone");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Problem(Box<Facts>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Facts {
    kind: ProblemKind,
    message: String,
    method: Option<String>,
    instruction: Option<(CodeOffset, Option<Opcode>)>,
    mismatch: Option<(String, String)>,
    missing: Option<String>,
    supertype: Option<String>,
    cause: Option<String>,
    details: Vec<String>,
    severity: Severity,
    target: Option<String>,
    provider: Option<PathBuf>,
    remedy: Option<String>,
    chain: Vec<String>,
    origin: Origin,
}

/// The error that a problem was made of. Problems are compared by their text, which tells it all.
#[derive(Clone, Debug)]
struct Origin(Option<Arc<dyn Error + Send + Sync>>);

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Origin {}

impl Problem {
    /// A problem that says nothing yet about where it arose.
    #[cold]
    pub fn new(kind: impl Into<ProblemKind>, message: impl Display) -> Self {
        Self(Box::new(Facts {
            kind: kind.into(),
            message: message.to_string(),
            method: None,
            instruction: None,
            mismatch: None,
            missing: None,
            supertype: None,
            cause: None,
            details: Vec::new(),
            severity: Severity::Error,
            target: None,
            provider: None,
            remedy: None,
            chain: Vec::new(),
            origin: Origin(None),
        }))
    }

    #[cold]
    pub(super) fn of_error(kind: ProblemKind, error: Arc<dyn Error + Send + Sync>) -> Self {
        let sources = successors(error.source(), |&error| error.source());
        let mut problem = sources.fold(Self::new(kind, &error), Self::with_detail);
        problem.0.origin = Origin(Some(error));
        problem
    }

    /// A class is nowhere on the path. Problems of only this sort leave a class unresolved.
    #[cold]
    pub fn missing(class: JavaStr<'_>) -> Self {
        let message = format_args!("{class} is not on the class path");
        let mut problem = Self::new(ErrorKind::NoClassDefFound, message);
        problem.0.missing = Some(class.to_string());
        problem
    }

    /// Names the method at fault.
    pub fn in_method(mut self, method: Method<'_>) -> Self {
        self.0.method = Some(format!("{}{}", method.name(), method.descriptor()));
        self
    }

    /// Names the instruction at fault.
    pub fn at(mut self, offset: CodeOffset, opcode: Option<Opcode>) -> Self {
        self.0.instruction = Some((offset, opcode));
        self
    }

    /// Adds a line of explanation.
    pub fn with_detail(mut self, line: impl Display) -> Self {
        self.0.details.push(line.to_string());
        self
    }

    /// Names what lies behind it. A report lists the problems of one cause together, under this
    /// heading and the details of the first.
    pub fn with_cause(mut self, cause: impl Display) -> Self {
        self.0.cause = Some(cause.to_string());
        self
    }

    /// Says whether it counts against its class.
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    pub(super) fn about(mut self, target: impl Display) -> Self {
        self.0.target = Some(target.to_string());
        self
    }

    pub(super) fn provided_by(mut self, entry: &Path) -> Self {
        self.0.provider = Some(entry.into());
        self
    }

    pub(super) fn with_remedy(mut self, remedy: impl Display) -> Self {
        self.0.remedy = Some(remedy.to_string());
        self
    }

    pub(super) fn with_chain(mut self, chain: Vec<String>) -> Self {
        self.0.chain = chain;
        self
    }

    /// This problem of `supertype`, as one of a subtype.
    pub(super) fn inherited_from(&self, supertype: JavaStr<'_>) -> Self {
        let mut problem = self.passed_on(format_args!("in its supertype {supertype}"));
        problem.0.supertype = Some(supertype.to_string());
        problem
    }

    /// This problem of `class`, as one of the code that needs `class`.
    pub(super) fn met_in(&self, class: JavaStr<'_>) -> Self {
        let method = self.method().map(|method| format!(".{method}")).unwrap_or_default();
        let mut problem = self.passed_on(format_args!("while loading {class}{method}"));
        (problem.0.method, problem.0.instruction) = (None, None);
        problem.0.target.get_or_insert_with(|| class.to_string());
        problem
    }

    fn passed_on(&self, place: fmt::Arguments<'_>) -> Self {
        let mut problem = self.clone();
        problem.0.message = format!("{place}: {}", self.message());
        if self.kind() == ProblemKind::Unreadable {
            problem.0.kind = ErrorKind::NoClassDefFound.into();
        }
        problem
    }

    /// What is thrown.
    pub fn kind(&self) -> ProblemKind {
        self.0.kind
    }

    /// What is wrong, without the method and the offset.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The name and descriptor of the method at fault, such as `f()I`. It belongs to the
    /// [`supertype`](Self::supertype), if there is one.
    pub fn method(&self) -> Option<&str> {
        self.0.method.as_deref()
    }

    /// The offset of the instruction at fault.
    pub fn offset(&self) -> Option<CodeOffset> {
        Some(self.0.instruction?.0)
    }

    /// The instruction at fault.
    pub fn opcode(&self) -> Option<Opcode> {
        self.0.instruction?.1
    }

    /// The type that the verifier needed.
    pub fn expected(&self) -> Option<&str> {
        Some(&self.0.mismatch.as_ref()?.0)
    }

    /// The type that the verifier found instead.
    pub fn found(&self) -> Option<&str> {
        Some(&self.0.mismatch.as_ref()?.1)
    }

    /// The class that is nowhere on the path, if that is the problem.
    pub fn missing_class(&self) -> Option<&str> {
        self.0.missing.as_deref()
    }

    /// The supertype at fault, if the class only inherits the problem.
    pub fn supertype(&self) -> Option<&str> {
        self.0.supertype.as_deref()
    }

    /// What [`with_cause`](Self::with_cause) was given.
    pub fn cause(&self) -> Option<&str> {
        self.0.cause.as_deref()
    }

    /// Whether it counts against its class.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// What was asked for: a class, `class.method()V`, `class.field:I`, a package or a module.
    pub fn target(&self) -> Option<&str> {
        self.missing_class().or(self.0.target.as_deref()).or(self.supertype())
    }

    /// The entry that has the target, or its class.
    pub fn provider(&self) -> Option<&Path> {
        self.0.provider.as_deref()
    }

    /// What is likely to mend it.
    pub fn remedy(&self) -> Option<&str> {
        self.0.remedy.as_deref()
    }

    /// The steps from a main class to it, if it comes from [`Plan::reach`](super::Plan::reach).
    pub fn chain(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.chain.iter().map(String::as_str)
    }

    /// The lines of explanation.
    pub fn details(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.details.iter().map(String::as_str)
    }
}

impl From<vm_classfile::Error> for Problem {
    #[cold]
    fn from(error: vm_classfile::Error) -> Self {
        let mut problem = Self::new(error.kind(), error.message());
        let mismatch = error.expected().zip(error.found());
        problem.0.mismatch = mismatch.map(|(expected, found)| (expected.into(), found.into()));
        problem.0.method = error.method().map(|(name, descriptor)| format!("{name}{descriptor}"));
        problem.0.instruction = error.offset().map(|offset| (offset, error.opcode()));
        match error.file_offset() {
            Some(byte) => problem.with_detail(format_args!("at byte {byte} of the class file")),
            None => problem,
        }
    }
}

impl From<crate::Error> for Problem {
    #[cold]
    fn from(error: crate::Error) -> Self {
        Self::of_error(ProblemKind::Unreadable, Arc::new(error))
    }
}

impl Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.kind().name())?;
        if let Some(method) = self.method() {
            write!(out, " in {method}")?;
        }
        if let Some(offset) = self.offset() {
            write!(out, " at {offset}")?;
        }
        write!(out, ": {}", self.message())
    }
}

impl Error for Problem {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.0.origin.0.as_ref()?.source()
    }
}
