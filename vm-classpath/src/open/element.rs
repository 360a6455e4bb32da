//! Opening one target or element. This is the slow part, and threads do it side by side.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::Archive;
use super::reference::resolve_all;
use crate::error::At;
use crate::image::IMAGE_MAGIC;
use crate::jar::JMOD_MAGIC;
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
    /// What a Spring Boot jar or a war holds.
    pub nested: Vec<Node>,
    pub warnings: Vec<Warning>,
}

impl Element {
    fn new(entry: impl Entry + 'static, identity: PathBuf) -> Self {
        let node = Node::with_identity(Arc::new(entry), identity);
        Self { node, class_path: String::new(), nested: Vec::new(), warnings: Vec::new() }
    }

    fn from_jar(jar: Jar, identity: PathBuf) -> Self {
        let class_path = jar.class_path().to_owned();
        let warnings = Vec::from_iter(manifest_warning(&jar));
        // A jar with a warning stays out of the archive, so that each start repeats the warning.
        let stamp = jar.stamp().filter(|_| warnings.is_empty());
        let mut element = Self::new(jar, identity);
        element.node.jar = stamp.map(|stamp| JarFacts { stamp, class_path: class_path.clone() });
        Self { class_path, warnings, ..element }
    }
}

fn manifest_warning(jar: &Jar) -> Option<Warning> {
    Some(Warning::new(WarningKind::BrokenManifest, jar.manifest_fault()?.clone()))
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
        element.node.from_archive = true;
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

    /// A target's classes are wanted even if its manifest is of no use.
    fn target_jar(self, path: &Path, identity: PathBuf) -> Result<Element> {
        let usable = |jar: Jar| resolve_all(path, jar.class_path()).map(|_| jar);
        match Jar::open(path, self.options).and_then(usable) {
            Ok(jar) => self.with_nested(jar, identity),
            Err(fault) => {
                let jar = Jar::open(path, &self.options.clone().manifests(false))?;
                let mut element = self.with_nested(jar, identity)?;
                element.warnings.push(Warning::new(WarningKind::IgnoredManifest, fault));
                element.node.jar = None;
                Ok(element)
            }
        }
    }

    fn with_nested(self, jar: Jar, identity: PathBuf) -> Result<Element> {
        jar.check_outermost()?;
        let nested = jar.nested(self.options);
        let mut element = Element::from_jar(jar, identity);
        for inner in nested {
            match inner {
                Ok(inner) => {
                    element.warnings.extend(manifest_warning(&inner));
                    element.nested.push(Node::new(Arc::new(inner)));
                }
                Err(error) => element.warnings.push(Warning::new(WarningKind::Skipped, error)),
            }
        }
        Ok(element)
    }
}
