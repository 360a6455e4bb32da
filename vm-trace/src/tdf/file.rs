//! A .tdf file as data.

use std::path::{Path, PathBuf};

use super::tracepoint::Tracepoint;
use crate::Warning;

/// A parsed .tdf file.
#[derive(Clone, Debug)]
pub struct Tdf {
    pub(super) path: PathBuf,
    pub(super) component: String,
    pub(super) submodules: Vec<String>,
    pub(super) auxiliary: bool,
    pub(super) tracepoints: Vec<Tracepoint>,
    pub(super) warnings: Vec<Warning>,
}

impl Tdf {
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
