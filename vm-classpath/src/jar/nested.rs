//! Spring Boot jars, wars and ears, which hold a whole class path.

use std::sync::Arc;

use hashbrown::HashMap;

use super::reader::Jar;
use super::view::View;
use crate::entry::{Entry, EntryKind};
use crate::error::{Error, ErrorKind, Result};
use crate::layout::{Layout, has_suffix};
use crate::names::member_path;
use crate::options::Options;

/// Compressed libraries stay in memory. Together they may fill this many of the largest member.
const MEMBERS_IN_MEMORY: u64 = 4;
/// A library in a war in an ear in a zip is three deep. An archive can be made to hold itself.
const MAX_DEPTH: usize = 8;

impl Jar {
    /// What a Spring Boot jar, a war or an ear holds: its directories of classes, then each archive
    /// in it, followed by what that holds. Other jars hold nothing, unless they have no classes of
    /// their own.
    pub fn nested(&self, options: &Options) -> Vec<Result<Self>> {
        let room = MEMBERS_IN_MEMORY * u64::from(self.view.zip.size_limit.0);
        let mut search = Search { options, room, parts: Vec::new() };
        search.look_into(self, self.layout(), 1);
        search.parts
    }

    /// Fails if this is only a library inside an archive that has lost its end. `java -cp` takes
    /// such a library for the whole file.
    pub(crate) fn check_outermost(&self) -> Result<()> {
        if self.view.zip.is_member_of_another()? {
            let why = "a cut zip archive: only a jar inside it has an end record";
            return Err(Error::malformed(self.path(), why));
        }
        Ok(())
    }

    fn class_folders(&self, layout: Layout) -> Vec<Self> {
        let zip = &self.view.zip;
        let names = || zip.members.iter().map(|member| zip.name(member));
        let roots = layout.roots(names());
        let folders = roots.with_classes(names());
        if folders.is_empty() {
            return Vec::new();
        }
        let mut members: HashMap<_, Vec<_>> = HashMap::new();
        (0..)
            .zip(names())
            .for_each(|(it, name)| members.entry(roots.of(name)).or_default().push(it));
        let open = |root: &[u8]| {
            let members = members[root].iter().copied();
            let view = View::below(Arc::clone(zip), root, members, self.newest_version);
            Self::bare(member_path(self.path(), &root[..root.len() - 1]), EntryKind::Jar, view)
        };
        folders.into_iter().map(open).collect()
    }
}

struct Search<'a> {
    options: &'a Options,
    /// The memory that is left for compressed archives.
    room: u64,
    parts: Vec<Result<Jar>>,
}

impl Search<'_> {
    fn look_into(&mut self, jar: &Jar, layout: Layout, depth: usize) {
        self.parts.extend(jar.class_folders(layout).into_iter().map(Ok));
        let zip = &jar.view.zip;
        // Members may overlap, so that a small file would hold the same library without end.
        let mut unclaimed = zip.source.len();
        for (name, member) in jar.view.iter().filter(|(name, _)| layout.includes(name)) {
            let too_large =
                |why| Error::new(ErrorKind::TooLarge, member_path(jar.path(), name), why);
            let in_memory = if member.deflated { member.size } else { 0 };
            let inner = if depth > MAX_DEPTH {
                Err(too_large("it lies inside more than 8 archives"))
            } else if in_memory > self.room || member.stored_size > unclaimed {
                Err(too_large("the libraries in this archive are too large together"))
            } else {
                self.room -= in_memory;
                unclaimed -= member.stored_size;
                zip.open_nested(member, self.options)
            };
            let inner = inner.map(|zip| Jar::despite_manifest(zip, self.options));
            let place = self.parts.len();
            if let Ok(inner) = &inner {
                // The jars inside a library are its resources.
                let is_library = has_suffix(name, b".jar");
                let layout = if is_library { Layout::Application } else { inner.layout() };
                self.look_into(inner, layout, depth + 1);
            }
            self.parts.insert(place, inner);
        }
    }
}
