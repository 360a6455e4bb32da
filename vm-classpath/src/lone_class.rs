//! A class file that stands alone.

use std::path::{Path, PathBuf};

use bytes::Bytes;
use vm_classfile::ClassFile;

use crate::entry::{Entry, EntryKind, Member};
use crate::names::with_file_name;
use crate::size_limit::read_file;
use crate::{Options, Result};

/// One class file, named by its contents. If it is too broken for that, its file name serves.
///
/// ```
/// use vm_classfile::build::ClassBuilder;
/// use vm_classpath::{Entry, LoneClass};
///
/// let class = LoneClass::from_bytes("upload.bin", ClassBuilder::new("app/Main").build()?.into());
/// assert!(class.contains(b"app/Main.class")?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct LoneClass {
    path: PathBuf,
    member: Member,
    bytes: Bytes,
}

impl LoneClass {
    /// Reads the class file at `path`.
    pub fn open(path: impl Into<PathBuf>, options: &Options) -> Result<Self> {
        let path = path.into();
        let bytes = read_file(&path, options.size_limit)?;
        let modified = path.metadata().and_then(|facts| facts.modified()).ok();
        let class = Self::from_bytes(path, bytes.into());
        Ok(Self { member: class.member.with_modified(modified), ..class })
    }

    /// A class file that is in memory. `path` says where it came from.
    pub fn from_bytes(path: impl Into<PathBuf>, bytes: Bytes) -> Self {
        let path = path.into();
        let member = |file: &[u8]| Member::new(file, bytes.len() as u64);
        let member = match ClassFile::parse(&bytes) {
            Ok(class) => with_file_name(class.name().as_bytes(), member),
            Err(_) => {
                with_file_name(path.file_stem().unwrap_or_default().as_encoded_bytes(), member)
            }
        };
        Self { path, member, bytes }
    }
}

impl Entry for LoneClass {
    fn path(&self) -> &Path {
        &self.path
    }

    fn kind(&self) -> EntryKind {
        EntryKind::LoneClass
    }

    fn read(&self, name: &[u8]) -> Result<Option<Bytes>> {
        Ok((name == self.member.name()).then(|| self.bytes.clone()))
    }

    fn contents(&self) -> Result<Vec<Member>> {
        Ok(vec![self.member.clone()])
    }

    fn fixed_names(&self) -> Option<Box<dyn Iterator<Item = &[u8]> + '_>> {
        Some(Box::new(std::iter::once(self.member.name())))
    }
}
