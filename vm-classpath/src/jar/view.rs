//! The names under which a zip's members are found: below a directory, and for one release.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::hash_table::Entry as Place;
use hashbrown::{DefaultHashBuilder, HashTable};

use crate::names::CLASS_SUFFIX;
use crate::release::Release;
use crate::zip::{Zip, ZipMember};

#[derive(Debug)]
pub(super) struct View {
    pub zip: Arc<Zip>,
    /// In the order of the archive.
    files: Vec<File>,
    /// Places in `files`.
    table: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

#[derive(Clone, Copy, Debug)]
struct File {
    member: u32,
    /// How much of the member's name is not part of the file's.
    prefix_len: u16,
    claim: Claim,
}

/// Why a member answers to a name. The strongest claim wins, and of equal ones the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// `java` takes `a/B.class/` for `a/B.class`.
    FinalSlash,
    Name,
    Version(u16),
}

impl File {
    fn name(self, zip: &Zip) -> &[u8] {
        let name = zip.name(&zip.members[self.member as usize]);
        &name[self.prefix_len.into()..name.len() - usize::from(self.claim == Claim::FinalSlash)]
    }
}

impl View {
    /// All members. Of the versions of one, the newest up to `newest_version` hides the others.
    pub(super) fn whole(zip: Arc<Zip>, newest_version: Option<u16>) -> Self {
        let members = 0..zip.members.len() as u32;
        Self::below(zip, b"", members, newest_version)
    }

    /// The same for those of `members` that lie below `root`.
    pub(super) fn below(
        zip: Arc<Zip>,
        root: &[u8],
        members: impl ExactSizeIterator<Item = u32>,
        newest_version: Option<u16>,
    ) -> Self {
        let mut view = Self::empty(Arc::clone(&zip), members.len());
        for member in members {
            let facts = &zip.members[member as usize];
            let Some(name) = zip.name(facts).strip_prefix(root) else { continue };
            let mut insert = |name: &[u8], claim| {
                let prefix_len = facts.name_len - name.len() as u16;
                view.insert(File { member, prefix_len, claim });
            };
            insert(name, Claim::Name);
            // A mere folder has no bytes to give, but one that is named as a class ends the search.
            if name
                .strip_suffix(b"/")
                .is_some_and(|it| facts.size > 0 || it.ends_with(CLASS_SUFFIX))
            {
                insert(name, Claim::FinalSlash);
            }
            if let Some(newest) = newest_version
                && let Some((version, name)) = split_version(name)
                && (Release::BASE..=newest).contains(&version)
            {
                insert(name, Claim::Version(version));
            }
        }
        view
    }

    /// The files whose names `keep` accepts.
    pub(super) fn only(&self, keep: impl Fn(&[u8]) -> bool) -> Self {
        let mut view = Self::empty(Arc::clone(&self.zip), 0);
        self.files.iter().filter(|it| keep(it.name(&self.zip))).for_each(|&it| view.insert(it));
        view
    }

    fn empty(zip: Arc<Zip>, room: usize) -> Self {
        let (files, table) = (Vec::with_capacity(room), HashTable::with_capacity(room));
        Self { zip, files, table, hasher: Default::default() }
    }

    fn insert(&mut self, file: File) {
        let name = file.name(&self.zip);
        if name.is_empty() {
            return;
        }
        let name_at = |place: &u32| self.files[*place as usize].name(&self.zip);
        let rehash = |place: &u32| self.hasher.hash_one(name_at(place));
        match self.table.entry(self.hasher.hash_one(name), |place| name_at(place) == name, rehash) {
            Place::Vacant(vacant) => {
                vacant.insert(self.files.len() as u32);
                self.files.push(file);
            }
            Place::Occupied(place) => {
                let known = &mut self.files[*place.get() as usize];
                if file.claim >= known.claim {
                    *known = file;
                }
            }
        }
    }

    pub(super) fn find(&self, name: &[u8]) -> Option<&ZipMember> {
        let is_it = |place: &u32| self.files[*place as usize].name(&self.zip) == name;
        let place = *self.table.find(self.hasher.hash_one(name), is_it)?;
        self.zip.members.get(self.files[place as usize].member as usize)
    }

    /// The member behind a place in `iter`, if it has this name.
    pub(super) fn member_named(&self, place: u32, name: &[u8]) -> Option<&ZipMember> {
        let file = self.files.get(place as usize).filter(|file| file.name(&self.zip) == name)?;
        self.zip.members.get(file.member as usize)
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = (&[u8], &ZipMember)> + Clone {
        self.files
            .iter()
            .map(|file| (file.name(&self.zip), &self.zip.members[file.member as usize]))
    }
}

/// `META-INF/versions/11/a/B.class` is version 11 of `a/B.class`.
fn split_version(name: &[u8]) -> Option<(u16, &[u8])> {
    let rest = name.strip_prefix(b"META-INF/versions/")?;
    let slash = memchr::memchr(b'/', rest)?;
    let (digits, name) = (&rest[..slash], &rest[slash + 1..]);
    if !matches!(digits, [b'1'..=b'9', ..]) || name.starts_with(b"META-INF/") {
        return None;
    }
    Some((str::from_utf8(digits).ok()?.parse().ok()?, name))
}
