//! Loading a class: find it, parse it, and record its package.

use std::fmt::{self, Display};

use vm_classfile::{ErrorKind, JavaStr, OwnedClass};

use super::class_path::ClassPath;
use super::find::Found;
use crate::{Entry, Error};

/// A parsed class, with its origin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded<'a> {
    /// The class, which may outlive the class path.
    pub class: OwnedClass,
    /// The entry that supplied it.
    pub entry: &'a dyn Entry,
    /// That entry's position in the list.
    pub position: usize,
}

/// Why a class that is on the path cannot be loaded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum LoadError {
    /// Its bytes cannot be read. `java` throws `ClassNotFoundException`.
    Read(Error),
    /// Its bytes are no class, or another class. This names the Java error to throw.
    Class(vm_classfile::Error),
}

impl Display for LoadError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(error) => error.fmt(out),
            Self::Class(error) => error.fmt(out),
        }
    }
}

/// It prints as the error inside, and so has that one's source.
impl std::error::Error for LoadError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Read(error) => error.source(),
            Self::Class(error) => error.source(),
        }
    }
}

impl ClassPath {
    /// Finds a class, parses it, checks its name and records its package. The format checks and
    /// the verifier are stages of their own, and nothing is cached.
    pub fn load_classfile(&self, name: impl AsRef<[u8]>) -> Result<Option<Loaded<'_>>, LoadError> {
        let name = name.as_ref();
        let found = self.find_class(name).map_err(LoadError::Read)?;
        found.map(|found| self.parse_found(name, found)).transpose()
    }

    /// [`load_classfile`](Self::load_classfile) for a boot loader that keeps HotSpot's counters:
    /// the times of loading, searching and parsing, and the bytes read. The VM counts the class
    /// as loaded once it has defined it.
    #[cfg(feature = "perf")]
    pub fn load_classfile_counted(
        &self,
        name: impl AsRef<[u8]>,
        counters: &vm_perf::ClassLoading,
        timers: &vm_perf::ThreadTimers,
    ) -> Result<Option<Loaded<'_>>, LoadError> {
        let name = name.as_ref();
        let _loading = timers.enter(&counters.boot_load);
        let mut stage = timers.enter(&counters.boot_lookup);
        let Some(found) = self.find_class(name).map_err(LoadError::Read)? else { return Ok(None) };
        timers.add(&counters.boot_class_bytes, found.bytes.len() as u64);
        stage.switch_to(&counters.parse);
        self.parse_found(name, found).map(Some)
    }

    fn parse_found<'a>(&self, name: &[u8], found: Found<'a>) -> Result<Loaded<'a>, LoadError> {
        let refuse =
            |error: vm_classfile::Error| LoadError::Class(error.in_class(JavaStr::new(name)));
        let class = OwnedClass::parse(found.bytes).map_err(refuse)?;
        if class.name().as_bytes() != name {
            let message = format!("wrong name: {}", class.name());
            return Err(refuse(vm_classfile::Error::new(ErrorKind::NoClassDefFound, message)));
        }
        self.record_package(name, found.position);
        Ok(Loaded { class, entry: found.entry, position: found.position })
    }
}
