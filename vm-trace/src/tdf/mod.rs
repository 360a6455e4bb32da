//! Trace definition files: one component and its tracepoints, one to a line.

mod flat;
mod parse;

use std::path::{Path, PathBuf};

use crate::error::Position;
use crate::{ArgType, Error, ErrorKind, Kind, Warning, template, text};

/// A parsed .tdf file.
#[derive(Clone, Debug)]
pub struct Tdf {
    path: PathBuf,
    component: String,
    submodules: Vec<String>,
    auxiliary: bool,
    tracepoints: Vec<Tracepoint>,
    warnings: Vec<Warning>,
}

/// One tracepoint, as its line defines it.
#[derive(Clone, Debug)]
pub struct Tracepoint {
    id: u16,
    kind: Kind,
    name: String,
    level: u32,
    overhead: u32,
    groups: Vec<String>,
    no_env: bool,
    test: bool,
    obsolete: bool,
    /// The template, or an assertion's condition.
    text: String,
    #[cfg_attr(not(feature = "codegen"), allow(dead_code))]
    pub(crate) position: Position,
}

impl Tdf {
    /// Reads and parses a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::parse(&text::read(path.as_ref(), ErrorKind::Tdf)?, path)
    }

    /// Parses the text of a file. The path serves only to place errors and warnings.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, Error> {
        parse::parse(text, path.as_ref()).map_err(|error| error.in_file(path.as_ref()))
    }

    /// Where the text came from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The component's name: `Executable=`.
    pub fn component(&self) -> &str {
        &self.component
    }

    /// The components that are registered along with this one: `Submodules=`.
    pub fn submodules(&self) -> &[String] {
        &self.submodules
    }

    /// Whether the component writes only on behalf of other tracepoints: `Auxiliary`.
    pub fn is_auxiliary(&self) -> bool {
        self.auxiliary
    }

    /// All tracepoints, obsolete ones included. The index is the id.
    pub fn tracepoints(&self) -> &[Tracepoint] {
        &self.tracepoints
    }

    /// The lines and words that were skipped, or that OpenJ9's tools would skip.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl Tracepoint {
    /// The position among the file's tracepoints, from 0.
    pub fn id(&self) -> u16 {
        self.id
    }

    /// What it marks.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The name of its call. Names may repeat within a file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// `Level=`, for selection at run time. The default is 1.
    pub fn level(&self) -> u32 {
        self.level
    }

    /// `Overhead=`, for selection at build time. The default is 0.
    pub fn overhead(&self) -> u32 {
        self.overhead
    }

    /// `Group=`. The group of its [`Kind`] is not listed.
    pub fn groups(&self) -> &[String] {
        &self.groups
    }

    /// Whether its call takes the thread, that is, whether it lacks `NoEnv`.
    pub fn takes_thread(&self) -> bool {
        !self.no_env
    }

    /// Whether it gets a predicate that tells if it is on: `Test`.
    pub fn has_test(&self) -> bool {
        self.test
    }

    /// Whether it only keeps its id: `Obsolete`.
    pub fn is_obsolete(&self) -> bool {
        self.obsolete
    }

    /// The printf-style text of its records. All assertions have the same.
    pub fn template(&self) -> &str {
        if self.kind == Kind::Assert { template::ASSERTION } else { &self.text }
    }

    /// An assertion's C expression over `P1`, `P2` and so on.
    pub fn condition(&self) -> Option<&str> {
        (self.kind == Kind::Assert).then_some(&self.text)
    }

    /// The arguments that its records hold.
    pub fn args(&self) -> impl Iterator<Item = ArgType> {
        template::arg_types(self.template())
    }
}
