//! Jars and jmods.

mod directory;
mod files;
mod manifest;
mod mend;
mod nested;
mod read;
mod source;
mod view;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use vm_classfile::{ClassFile, PoolIndex};

use directory::{Zip, ZipMember};
pub(crate) use files::FilePool;
use files::PooledFile;
use manifest::Manifest;
use source::Source;
use view::View;

use crate::entry::{not_listed, sorted_by_name};
use crate::names::{CLASS_SUFFIX, with_file_name};
use crate::platform::Stamp;
use crate::{ClassList, Entry, EntryKind, Error, ListedClass, Member, Options, ReadBuffer, Result};

pub(crate) const JMOD_MAGIC: [u8; 4] = *b"JM\x01\x00";

/// A jar, a jmod, or the classes or a library inside a war. Threads read it side by side.
///
/// If the file is cut short, rewritten or replaced, a read gives the old bytes or an error.
pub struct Jar {
    path: PathBuf,
    kind: EntryKind,
    view: View,
    module: Option<Box<str>>,
    /// The release whose versions are seen, in a multi-release jar.
    release: Option<u16>,
    class_path: String,
    manifest_fault: Option<Error>,
}

impl Jar {
    /// Opens a jar now, or says why `java` would skip it.
    pub fn open(path: impl Into<PathBuf>, options: &Options) -> Result<Self> {
        let path = path.into();
        let source = Source::whole(PooledFile::open(&path, &options.files)?);
        Self::from_zip(Zip::open(path, source, options.size_limit)?, options)
    }

    /// A jar that is in memory. `path` says where it came from.
    pub fn from_bytes(path: impl Into<PathBuf>, bytes: Bytes, options: &Options) -> Result<Self> {
        Self::from_zip(Zip::open(path.into(), Source::Memory(bytes), options.size_limit)?, options)
    }

    /// Opens the `classes/` section of a jmod.
    pub fn open_jmod(path: impl Into<PathBuf>, options: &Options) -> Result<Self> {
        let path = path.into();
        let file = Source::whole(PooledFile::open(&path, &options.files)?);
        let magic_len = JMOD_MAGIC.len() as u64;
        let is_jmod = file.read_at(&mut [0; JMOD_MAGIC.len()], 0)? == JMOD_MAGIC;
        let source = is_jmod.then(|| file.part(magic_len, file.len() - magic_len)).flatten();
        let source = source.ok_or_else(|| Error::malformed(&path, "not a jmod"))?;
        let zip = Arc::new(Zip::open(path.clone(), source, options.size_limit)?);
        let jmod = Self::bare(path, EntryKind::Jmod, View::new(zip, b"classes/", None));
        let from_file_name = || Some(jmod.path.file_stem()?.to_string_lossy().into());
        Ok(Self { module: jmod.declared_module().or_else(from_file_name), ..jmod })
    }

    fn declared_module(&self) -> Option<Box<str>> {
        let bytes = self.read(b"module-info.class").ok()??;
        let class = ClassFile::parse(&bytes).ok()?;
        let name = u16::from_be_bytes(*class.attributes().get("Module")?.bytes().first_chunk()?);
        Some(class.pool().module_name(PoolIndex(name)).ok()?.to_string_lossy().into())
    }

    fn bare(path: PathBuf, kind: EntryKind, view: View) -> Self {
        let class_path = String::new();
        Self { path, kind, view, module: None, release: None, class_path, manifest_fault: None }
    }

    fn from_zip(zip: Zip, options: &Options) -> Result<Self> {
        let path = zip.path.clone();
        let is_manifest = |it: &&_| zip.name(it).eq_ignore_ascii_case(b"META-INF/MANIFEST.MF");
        let manifest = match zip.members.iter().filter(|_| options.manifests).rfind(is_manifest) {
            Some(member) => Manifest::parse(&zip.read(member)?),
            None => Ok(Manifest::default()),
        };
        let manifest = manifest.map_err(|fault| Error::malformed(&path, fault))?;
        let release = manifest.multi_release.then(|| options.release.unwrap_or(u16::MAX));
        Ok(Self {
            release,
            class_path: manifest.class_path,
            manifest_fault: manifest.late_fault.map(|fault| Error::malformed(&path, fault)),
            ..Self::bare(path, EntryKind::Jar, View::new(Arc::new(zip), b"", release))
        })
    }

    /// The manifest's `Class-Path`: URLs with spaces between them, or nothing.
    pub fn class_path(&self) -> &str {
        &self.class_path
    }

    /// Whether the manifest says `Multi-Release: true`.
    pub fn is_multi_release(&self) -> bool {
        self.release.is_some()
    }

    /// The syntax error in the manifest, if it has one. `java` then fails to load any class that
    /// is in a package, and so does [`read`](Entry::read). Listed classes can still be read.
    pub fn manifest_fault(&self) -> Option<&Error> {
        self.manifest_fault.as_ref()
    }

    pub(crate) fn stamp(&self) -> Option<Stamp> {
        match &self.view.zip.source {
            Source::File { file, .. } => Some(file.stamp),
            Source::Memory(_) => None,
        }
    }

    /// The key is only a hint, as the class may come from another entry's list.
    fn listed(&self, class: ListedClass<'_>) -> Result<&ZipMember> {
        with_file_name(class.name(), |name| {
            let member = self.view.member_named(class.key, name).or_else(|| self.view.find(name));
            member.ok_or_else(|| not_listed(&self.path, name))
        })
    }
}

impl Entry for Jar {
    fn path(&self) -> &Path {
        &self.path
    }

    fn kind(&self) -> EntryKind {
        self.kind
    }

    fn read(&self, name: &[u8]) -> Result<Option<Bytes>> {
        let Some(member) = self.view.find(name) else { return Ok(None) };
        match &self.manifest_fault {
            Some(fault) if name.ends_with(CLASS_SUFFIX) && name.contains(&b'/') => {
                Err(fault.clone())
            }
            _ => self.view.zip.read(member).map(Some),
        }
    }

    fn contains(&self, name: &[u8]) -> Result<bool> {
        Ok(self.view.find(name).is_some())
    }

    fn module_of(&self, name: &[u8]) -> Option<&str> {
        self.module.as_deref().filter(|_| self.view.find(name).is_some())
    }

    fn contents(&self) -> Result<Vec<Member>> {
        let members = self.view.iter().map(|(name, member)| {
            Member::new(name, member.size)
                .with_stored_size(member.stored_size)
                .with_modified(member.modified())
        });
        Ok(sorted_by_name(members.collect()))
    }

    fn fixed_names(&self) -> Option<Box<dyn Iterator<Item = &[u8]> + '_>> {
        Some(Box::new(self.view.iter().map(|(name, _)| name)))
    }

    fn classes(&self) -> Result<ClassList> {
        let modules = self.module.iter().cloned().collect();
        let mut classes =
            ClassList::new(modules, self.view.iter().len(), self.view.zip.names.len());
        for (key, (name, member)) in (0..).zip(self.view.iter()) {
            if !nested::is_nested_class(name) {
                classes.push_file(name, member.size, key, self.module.is_some().then_some(0));
            }
        }
        Ok(classes.sorted())
    }

    fn read_listed(&self, class: ListedClass<'_>) -> Result<Bytes> {
        self.view.zip.read(self.listed(class)?)
    }

    fn read_listed_into<'a>(
        &'a self,
        class: ListedClass<'_>,
        buffer: &'a mut ReadBuffer,
    ) -> Result<&'a [u8]> {
        self.view.zip.read_into(self.listed(class)?, buffer)
    }
}

impl fmt::Debug for Jar {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Jar").field("path", &self.path).finish_non_exhaustive()
    }
}
