//! A jar or a jmod as an entry.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use vm_classfile::{ClassFile, PoolIndex};

use super::index_list::IndexedJar;
use super::main_attributes::MainAttributes;
use super::manifest::{self, Manifest};
use super::view::View;
use crate::entry::{
    ClassList, Entry, EntryKind, ListedClass, Member, ReadBuffer, not_listed, sorted_by_name,
};
use crate::error::{Error, Result};
use crate::file_pool::PooledFile;
use crate::layout::Layout;
use crate::names::{CLASS_SUFFIX, with_file_name};
use crate::options::Options;
use crate::platform::{Stamp, path_bytes};
use crate::release::Release;
use crate::zip::{Extent, Source, Zip, ZipMember};

pub(crate) const JMOD_MAGIC: [u8; 4] = *b"JM\x01\x00";

/// A jar, a jmod, or the classes or a library inside a war. Threads read it side by side.
///
/// If the file is cut short, rewritten or replaced, a read gives the old bytes or an error.
///
/// ```
/// use vm_classpath::{Entry, Jar, Options, ReadBuffer};
///
/// # let dir = tempfile::tempdir()?;
/// # let file = dir.path().join("app.jar");
/// # let mut zip = zip::ZipWriter::new(std::fs::File::create(&file)?);
/// # zip.start_file("app/Main.class", zip::write::SimpleFileOptions::default())?;
/// # std::io::Write::write_all(&mut zip, b"\xca\xfe\xba\xbe")?;
/// # zip.finish()?;
/// let jar = Jar::open(file, &Options::new().release(17))?;
/// let (classes, mut buffer) = (jar.classes()?, ReadBuffer::new());
/// for class in classes.iter() {
///     assert!(jar.read_listed_into(class, &mut buffer)?.starts_with(b"\xca\xfe"));
/// }
/// assert_eq!(classes.position("app/Main"), Some(0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Jar {
    path: PathBuf,
    kind: EntryKind,
    pub(super) view: View,
    module: Option<Box<str>>,
    /// The newest version that is seen, in a multi-release jar.
    pub(super) newest_version: Option<u16>,
    manifest: Manifest,
    /// The other jars that its `INDEX.LIST` names, if `java` follows that.
    pub(crate) indexed_jars: Vec<IndexedJar>,
    /// Why `java` would skip this jar, which is used without its manifest.
    pub(crate) ignored_manifest: Option<Error>,
}

impl Jar {
    /// Opens a jar now, or says why `java` would skip it.
    pub fn open(path: impl Into<PathBuf>, options: &Options) -> Result<Self> {
        Self::from_zip(Arc::new(open_zip(path.into(), options)?), options)
    }

    /// A jar that is in memory. `path` says where it came from.
    pub fn from_bytes(path: impl Into<PathBuf>, bytes: Bytes, options: &Options) -> Result<Self> {
        Self::from_zip(Arc::new(Zip::open(path.into(), Source::Memory(bytes), options)?), options)
    }

    /// Opens a jar whose classes are wanted even if its manifest is of no use.
    pub(crate) fn open_target(path: &Path, options: &Options) -> Result<Self> {
        Ok(Self::despite_manifest(open_zip(path.into(), options)?, options))
    }

    /// Opens the `classes/` section of a jmod.
    pub fn open_jmod(path: impl Into<PathBuf>, options: &Options) -> Result<Self> {
        let path = path.into();
        let file = Source::whole(PooledFile::open(&path, &options.files)?);
        if file.read_at(&mut [0; JMOD_MAGIC.len()], 0)? != JMOD_MAGIC {
            return Err(Error::malformed(&path, "not a jmod"));
        }
        let source = file.part(JMOD_MAGIC.len() as u64, file.len());
        let zip = Arc::new(Zip::open(path.clone(), source, options)?);
        let members = 0..zip.members.len() as u32;
        let jmod = Self::bare(path, EntryKind::Jmod, View::below(zip, b"classes/", members, None));
        let from_file_name = || Some(jmod.path.file_stem()?.to_string_lossy().into());
        Ok(Self { module: jmod.declared_module().or_else(from_file_name), ..jmod })
    }

    fn declared_module(&self) -> Option<Box<str>> {
        let bytes = self.read(b"module-info.class").ok()??;
        let class = ClassFile::parse(&bytes).ok()?;
        let name = u16::from_be_bytes(*class.attributes().get("Module")?.bytes().first_chunk()?);
        Some(class.pool().module_name(PoolIndex(name)).ok()?.to_string_lossy().into())
    }

    pub(super) fn bare(path: PathBuf, kind: EntryKind, view: View) -> Self {
        Self {
            path,
            kind,
            view,
            module: None,
            newest_version: None,
            manifest: Manifest::default(),
            indexed_jars: Vec::new(),
            ignored_manifest: None,
        }
    }

    fn without_manifest(zip: Arc<Zip>) -> Self {
        Self::bare(zip.path.clone(), EntryKind::Jar, View::whole(zip, None))
    }

    fn from_zip(zip: Arc<Zip>, options: &Options) -> Result<Self> {
        if !options.manifests {
            return Ok(Self::without_manifest(zip));
        }
        let (manifest, release) = (Manifest::read(&zip)?, Release(options.release));
        let newest_version = release.newest_version().filter(|_| manifest.multi_release);
        let jar = Self::bare(zip.path.clone(), EntryKind::Jar, View::whole(zip, newest_version));
        let mut jar = Self { manifest, newest_version, ..jar };
        if release.follows_index_list()
            && let Some(index) = jar.read(b"META-INF/INDEX.LIST")?
        {
            let own_name = jar.path.file_name().unwrap_or_default();
            jar.indexed_jars = IndexedJar::parse_all(&index);
            jar.indexed_jars.retain(|other| *own_name != *other.url);
            jar.manifest.class_path.clear();
        }
        Ok(jar)
    }

    pub(super) fn despite_manifest(zip: Zip, options: &Options) -> Self {
        let zip = Arc::new(zip);
        Self::from_zip(Arc::clone(&zip), options).unwrap_or_else(|error| Self {
            ignored_manifest: Some(error),
            ..Self::without_manifest(zip)
        })
    }

    /// The same jar, had `error` been found in its manifest while it was opened.
    pub(crate) fn ignoring_manifest(self, error: Error) -> Self {
        Self { ignored_manifest: Some(error), ..Self::without_manifest(self.view.zip) }
    }

    /// What another jar's index lets `java` see of this one.
    pub(crate) fn as_indexed(&self, index: &IndexedJar) -> Self {
        Self::bare(self.path.clone(), self.kind, self.view.only(|name| index.lists(name)))
    }

    /// The `Class-Path` that `java` follows: URLs with spaces between them, or nothing.
    pub fn class_path(&self) -> &str {
        &self.manifest.class_path
    }

    /// Reads what the manifest tells a launcher. A jar without one has no attributes, and an error
    /// is one for which `java -jar` refuses the jar.
    pub fn main_attributes(&self) -> Result<MainAttributes> {
        manifest::main_attributes(&self.view.zip)
    }

    /// Whether the manifest says `Multi-Release: true`.
    pub fn is_multi_release(&self) -> bool {
        self.manifest.multi_release
    }

    /// The syntax error in the manifest, if it has one. `java` then fails to load any class that
    /// is in a package, and so does [`read`](Entry::read). Listed classes can still be read.
    pub fn manifest_error(&self) -> Option<&Error> {
        self.manifest.late_error.as_ref()
    }

    pub(super) fn layout(&self) -> Layout {
        Layout::of_archive(path_bytes(&self.path), self.view.iter().map(|(name, _)| name))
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

fn open_zip(path: PathBuf, options: &Options) -> Result<Zip> {
    let source = Source::whole(PooledFile::open(&path, &options.files)?);
    Zip::open(path, source, options)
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
        let extent = if name.ends_with(CLASS_SUFFIX) { Extent::Declared } else { Extent::Stream };
        match self.manifest_error() {
            Some(error) if extent == Extent::Declared && name.contains(&b'/') => Err(error.clone()),
            _ => self.view.zip.read(member, extent).map(Some),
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
        let roots = self.layout().roots(self.view.iter().map(|(name, _)| name));
        let is_folder = |it: &ZipMember| it.size == 0 && self.view.zip.name(it).ends_with(b"/");
        for (key, (name, member)) in (0..).zip(self.view.iter()) {
            if roots.of(name).is_empty() && !is_folder(member) {
                classes.push_file(name, member.size, key, self.module.is_some().then_some(0));
            }
        }
        Ok(classes.sorted())
    }

    fn read_listed(&self, class: ListedClass<'_>) -> Result<Bytes> {
        self.view.zip.read(self.listed(class)?, Extent::Declared)
    }

    fn read_listed_into<'a>(
        &'a self,
        class: ListedClass<'_>,
        buffer: &'a mut ReadBuffer,
    ) -> Result<&'a [u8]> {
        self.view.zip.read_class_into(self.listed(class)?, buffer)
    }
}

impl fmt::Debug for Jar {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Jar").field("path", &self.path).finish_non_exhaustive()
    }
}
