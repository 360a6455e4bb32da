//! Loading a class: find it, parse it, and record its package.

use std::fmt::{self, Display};

use vm_classfile::{ErrorKind, JavaStr, OwnedClass};

use super::ClassPath;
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

impl std::error::Error for LoadError {}

impl ClassPath {
    /// Finds a class, parses it, checks its name and records its package. The format checks and
    /// the verifier are stages of their own, and nothing is cached.
    pub fn load_classfile(&self, name: impl AsRef<[u8]>) -> Result<Option<Loaded<'_>>, LoadError> {
        let name = name.as_ref();
        let Some(found) = self.find_class(name).map_err(LoadError::Read)? else { return Ok(None) };
        let refuse =
            |error: vm_classfile::Error| LoadError::Class(error.in_class(JavaStr::new(name)));
        let class = OwnedClass::parse(found.bytes).map_err(refuse)?;
        if class.name().as_bytes() != name {
            let message = format!("wrong name: {}", class.name());
            return Err(refuse(vm_classfile::Error::new(ErrorKind::NoClassDefFound, message)));
        }
        self.record_package(name, found.position);
        Ok(Some(Loaded { class, entry: found.entry, position: found.position }))
    }
}
