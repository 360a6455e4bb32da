//! Opening one target or element. This is the slow part, and threads do it side by side.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::Archive;
use super::reference::resolve_all;
use crate::error::At;
use crate::image::IMAGE_MAGIC;
use crate::jar::{IndexedJar, JMOD_MAGIC};
use crate::list::{JarFacts, Node};
use crate::platform::{self, Stamp};
use crate::{
    Directory, Entry, EntryKind, Error, Image, Jar, LazyEntry, LoneClass, Options, Result, Warning,
    WarningKind,
};

const CLASS_MAGIC: [u8; 4] = [0xca, 0xfe, 0xba, 0xbe];

/// An opened file or directory that is not in the list yet.
pub(super) struct Element {
    pub node: Node,
    pub class_path: String,
    pub indexed_jars: Vec<IndexedJar>,
    /// What a Spring Boot jar, a war or an ear holds.
    pub nested: Vec<Result<Element>>,
    pub warning: Option<Warning>,
}

impl Element {
    fn new(entry: impl Entry + 'static, identity: PathBuf) -> Self {
        let node = Node::with_identity(Arc::new(entry), identity);
        let (class_path, indexed_jars, nested) = Default::default();
        Self { node, class_path, indexed_jars, nested, warning: None }
    }

    fn from_jar(mut jar: Jar, identity: PathBuf) -> Self {
        let (class_path, warning) = (jar.class_path().to_owned(), manifest_warning(&jar));
        let indexed_jars = std::mem::take(&mut jar.indexed_jars);
        // The archive has no place for either, so such a jar is opened at each start.
        let stamp = jar.stamp().filter(|_| warning.is_none() && indexed_jars.is_empty());
        let mut element = Self::new(jar, identity);
        element.node.jar = stamp.map(|stamp| JarFacts { stamp, class_path: class_path.clone() });
        Self { class_path, indexed_jars, warning, ..element }
    }

    fn from_nested(jar: Jar) -> Self {
        let (warning, identity) = (manifest_warning(&jar), jar.path().to_owned());
        Self { warning, ..Self::new(jar, identity) }
    }
}

fn manifest_warning(jar: &Jar) -> Option<Warning> {
    match &jar.ignored_manifest {
        Some(error) => Some(Warning::new(WarningKind::IgnoredManifest, error.clone())),
        None => Some(Warning::new(WarningKind::BrokenManifest, jar.manifest_error()?.clone())),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Opener<'a> {
    pub options: &'a Options,
    pub archive: Option<&'a Archive>,
}

impl Opener<'_> {
    /// Opens an element of `java -cp`: a directory or a jar.
    pub(super) fn element(self, path: &Path) -> Result<Element> {
        self.known_element(path, path.canonicalize().at(path)?)
    }

    /// The same, given its canonical path.
    pub(super) fn known_element(self, path: &Path, identity: PathBuf) -> Result<Element> {
        let facts = identity.metadata().at(path)?;
        if facts.is_dir() {
            return Ok(Element::new(Directory::open(path, self.options)?, identity));
        }
        let stamp = platform::stamp(&facts);
        let Some((saved, names)) = self.archive.and_then(|it| it.jar(&identity, stamp)) else {
            return Ok(Element::from_jar(Jar::open(path, self.options)?, identity));
        };
        let mut element = Element::new(self.saved_jar(path, identity.clone(), stamp), identity);
        element.node.names = Some(names.clone());
        element.node.jar = Some(saved.clone());
        Ok(Element { class_path: saved.class_path.clone(), ..element })
    }

    /// A jar whose names come from the archive, and so must still be the file that they came from.
    fn saved_jar(self, path: &Path, identity: PathBuf, stamp: Stamp) -> LazyEntry {
        let options = self.options.clone();
        LazyEntry::new(path, EntryKind::Jar, move |path| {
            if identity.metadata().map(|facts| platform::stamp(&facts)).ok() != Some(stamp) {
                return Err(Error::changed(path));
            }
            let jar = Jar::open(&identity, &options)?;
            if jar.stamp() == Some(stamp) { Ok(jar) } else { Err(Error::changed(path)) }
        })
    }

    /// Opens the part of a jar that another's index lists.
    pub(super) fn indexed(
        self,
        path: &Path,
        identity: PathBuf,
        index: &IndexedJar,
    ) -> Result<Node> {
        let jar = Jar::open(path, self.options)?.as_indexed(index);
        Ok(Node::with_identity(Arc::new(jar), identity))
    }

    /// Opens a target, which is known by its first bytes.
    pub(super) fn target(self, path: &Path) -> Result<Element> {
        let (options, identity) = (self.options, path.canonicalize().at(path)?);
        if identity.is_dir() {
            return Ok(Element::new(Directory::open(path, options)?, identity));
        } else if !identity.is_file() {
            return Err(Error::malformed(path, "neither a regular file nor a directory"));
        }
        let mut magic = Vec::new();
        File::open(path).and_then(|file| file.take(4).read_to_end(&mut magic)).at(path)?;
        if magic == IMAGE_MAGIC.to_le_bytes() || magic == IMAGE_MAGIC.to_be_bytes() {
            Ok(Element::new(Image::open(path, options)?, identity))
        } else if magic == JMOD_MAGIC {
            Ok(Element::new(Jar::open_jmod(path, options)?, identity))
        } else if magic == CLASS_MAGIC || path.extension().is_some_and(|it| it == "class") {
            Ok(Element::new(LoneClass::open(path, options)?, identity))
        } else {
            self.target_jar(path, identity)
        }
    }

    fn target_jar(self, path: &Path, identity: PathBuf) -> Result<Element> {
        let mut jar = Jar::open_target(path, self.options)?;
        jar.check_outermost()?;
        if let Err(error) = resolve_all(path, jar.class_path()) {
            jar = jar.ignoring_manifest(error);
        }
        let nested = jar.nested(self.options).into_iter();
        let nested = nested.map(|inner| inner.map(Element::from_nested)).collect();
        Ok(Element { nested, ..Element::from_jar(jar, identity) })
    }
}
