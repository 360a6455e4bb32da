//! An entry with what the list knows about it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::fingerprint::Fingerprints;
use crate::entry::Entry;
use crate::platform::Stamp;

pub(crate) struct Node {
    pub entry: Arc<dyn Entry>,
    /// The canonical path, if there is one.
    pub identity: PathBuf,
    pub names: Option<Fingerprints>,
    pub jar: Option<JarFacts>,
}

/// What a shared archive must know of a jar, beside its names, to do without it.
#[derive(Clone, Debug)]
pub(crate) struct JarFacts {
    pub stamp: Stamp,
    pub class_path: String,
}

impl Node {
    pub(crate) fn new(entry: Arc<dyn Entry>) -> Self {
        let identity = identity_of(entry.path());
        Self::with_identity(entry, identity)
    }

    pub(crate) fn with_identity(entry: Arc<dyn Entry>, identity: PathBuf) -> Self {
        let names = entry.fixed_names().map(Fingerprints::of);
        Self { entry, identity, names, jar: None }
    }
}

pub(super) fn identity_of(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
