//! One line of a .tdf file.

use crate::error::Position;
use crate::{ArgType, Kind, template};

/// One tracepoint, as its line defines it.
#[derive(Clone, Debug)]
pub struct Tracepoint {
    pub(super) id: u16,
    pub(super) kind: Kind,
    pub(super) name: String,
    pub(super) level: u32,
    pub(super) overhead: u32,
    pub(super) groups: Vec<String>,
    pub(super) no_env: bool,
    pub(super) test: bool,
    pub(super) obsolete: bool,
    /// The template, or an assertion's condition.
    pub(super) text: String,
    #[cfg_attr(not(feature = "codegen"), allow(dead_code))]
    pub(crate) position: Position,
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
