//! The names under which a zip's members are found: below a directory, and for one release.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::hash_table::Entry as Place;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::directory::{Zip, ZipMember};

/// Older version directories do not count, and this release does not know of any.
const BASE_RELEASE: u16 = 8;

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
    /// 0 for the base version.
    version: u16,
}

impl File {
    fn name(self, zip: &Zip) -> &[u8] {
        &zip.name(&zip.members[self.member as usize])[self.prefix_len.into()..]
    }
}

impl View {
    /// The members below `root`. With a `release`, the newest version up to it hides the others.
    pub(super) fn new(zip: Arc<Zip>, root: &[u8], release: Option<u16>) -> Self {
        let count = if root.is_empty() { zip.members.len() } else { 0 };
        let (files, table) = (Vec::with_capacity(count), HashTable::with_capacity(count));
        let mut view = Self { zip: Arc::clone(&zip), files, table, hasher: Default::default() };
        let release = release.filter(|&release| release > BASE_RELEASE);
        for (member, facts) in (0..).zip(&zip.members) {
            let Some(name) = zip.name(facts).strip_prefix(root) else { continue };
            let mut insert = |name: &[u8], version| {
                let prefix_len = facts.name_len - name.len() as u16;
                view.insert(File { member, prefix_len, version });
            };
            insert(name, 0);
            if let Some(release) = release
                && let Some((version, name)) = split_version(name)
                && (BASE_RELEASE..=release).contains(&version)
            {
                insert(name, version);
            }
        }
        view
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
                if file.version > known.version {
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

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = (&[u8], &ZipMember)> {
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
