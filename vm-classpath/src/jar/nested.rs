//! Spring Boot jars and wars, which hold a whole class path.

use std::sync::Arc;

use super::{Jar, View};
use crate::names::member_path;
use crate::{EntryKind, Error, ErrorKind, Options, Result};

const CLASS_ROOTS: [&[u8]; 2] = [b"BOOT-INF/classes/", b"WEB-INF/classes/"];
const LIBRARY_ROOTS: [&[u8]; 3] = [b"BOOT-INF/lib/", b"WEB-INF/lib/", b"WEB-INF/lib-provided/"];
/// Compressed libraries stay in memory. Together they may fill this many of the largest member.
const MEMBERS_IN_MEMORY: u64 = 4;

impl Jar {
    /// What a Spring Boot jar or a war holds: its directory of classes, then each library in the
    /// order of the archive. Other jars hold nothing.
    pub fn nested(&self, options: &Options) -> Vec<Result<Self>> {
        let zip = &self.view.zip;
        let mut entries = Vec::new();
        for root in CLASS_ROOTS {
            if self.view.iter().any(|(name, _)| name.starts_with(root)) {
                let path = member_path(&self.path, &root[..root.len() - 1]);
                let view = View::new(Arc::clone(zip), root, self.release);
                entries.push(Ok(Self::bare(path, EntryKind::Jar, view)));
            }
        }
        let mut room = MEMBERS_IN_MEMORY * u64::from(zip.size_limit.0);
        // Members may overlap, so that a small file would hold the same library without end.
        let mut unclaimed = zip.source.len();
        for (name, member) in self.view.iter().filter(|(name, _)| is_library(name)) {
            let in_memory = if member.deflated { member.size } else { 0 };
            if in_memory > room || member.stored_size > unclaimed {
                let why = "the libraries in this archive are too large together";
                let path = member_path(&self.path, name);
                entries.push(Err(Error::new(ErrorKind::TooLarge, path, why)));
                continue;
            }
            room -= in_memory;
            unclaimed -= member.stored_size;
            entries.push(zip.open_nested(member).and_then(|zip| Self::from_zip(zip, options)));
        }
        entries
    }

    /// Fails if this is only a library inside an archive that has lost its end. `java -cp` takes
    /// such a library for the whole file.
    pub(crate) fn check_outermost(&self) -> Result<()> {
        if self.view.zip.is_member_of_another()? {
            let why = "a cut zip archive: only a jar inside it has an end record";
            return Err(Error::malformed(&self.path, why));
        }
        Ok(())
    }
}

/// Whether a class belongs to a nested entry, rather than to the jar around it.
pub(super) fn is_nested_class(name: &[u8]) -> bool {
    CLASS_ROOTS.iter().any(|root| name.starts_with(root))
}

fn is_library(name: &[u8]) -> bool {
    let file = LIBRARY_ROOTS.iter().find_map(|root| name.strip_prefix(*root));
    file.is_some_and(|file| file.ends_with(b".jar") && !file.contains(&b'/'))
}
