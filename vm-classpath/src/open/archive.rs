//! The shared archive: a class path's name index and package table in one file.
//! `docs/classpath.md` gives the layout.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, process};

use bytes::{Buf, BufMut, Bytes};
use hashbrown::{HashMap, HashSet};

use crate::error::At;
use crate::list::{Fingerprints, JarFacts};
use crate::platform::{self, Stamp, path_bytes, path_from_bytes};
use crate::size_limit::{SizeLimit, read_file};
use crate::{ClassPath, Error, ErrorKind, Options, Result};

const MAGIC: &[u8; 8] = b"JVMKITCP";
const VERSION: u32 = 2;
/// It has the same layout, but its jars were not read in all points as `java` reads them.
const FIRST_VERSION: u32 = 1;
const MAX_FILE_SIZE: SizeLimit = SizeLimit(1 << 30);

pub(super) struct Archive {
    path: PathBuf,
    /// Whether what it says of a jar can stand in for the jar.
    pub is_current: bool,
    records: Vec<Record>,
    by_identity: HashMap<PathBuf, usize>,
    packages: Vec<(Bytes, usize)>,
}

struct Record {
    identity: PathBuf,
    jar: Option<(JarFacts, Fingerprints)>,
}

/// The options that decide which names a jar has.
fn settings(options: &Options) -> u32 {
    u32::from(options.manifests) << 16 | u32::from(options.release.unwrap_or(0))
}

impl Archive {
    /// An error of the kind `Unsupported` means a file of some other sort, which must be left alone.
    pub(super) fn read(path: &Path, options: &Options) -> Result<Self> {
        let foreign = || Error::new(ErrorKind::Unsupported, path, "not a class path archive");
        if !path.metadata().at(path)?.is_file() {
            return Err(foreign());
        }
        let mut file = Bytes::from(read_file(path, MAX_FILE_SIZE)?);
        if !file.starts_with(MAGIC) && !MAGIC.starts_with(&file) {
            return Err(foreign());
        }
        let damaged = || Error::malformed(path, "the archive is damaged");
        file.advance(MAGIC.len().min(file.len()));
        let mut input = Input(file);
        let version = input.u32().ok_or_else(damaged)?;
        if !(FIRST_VERSION..=VERSION).contains(&version) {
            let message = format!("the archive is of version {version}, not {VERSION}");
            return Err(Error::malformed(path, message));
        }
        if input.u32() != Some(libdeflater::crc32(&input.0)) {
            return Err(damaged());
        }
        if input.u32() != Some(settings(options)) {
            let message = "the archive was made for another release or use of manifests";
            return Err(Error::new(ErrorKind::Changed, path, message));
        }
        let records = input.list(Input::record).ok_or_else(damaged)?;
        let packages = input.list(|input| Some((input.bytes()?, input.u32()? as usize)));
        let by_identity = records.iter().map(|record| record.identity.clone()).zip(0..).collect();
        Ok(Self {
            path: path.into(),
            is_current: version == VERSION,
            records,
            by_identity,
            packages: packages.ok_or_else(damaged)?,
        })
    }

    /// What was saved of the jar at this canonical path, if it is still that file.
    pub(super) fn jar(&self, identity: &Path, stamp: Stamp) -> Option<&(JarFacts, Fingerprints)> {
        let record = &self.records[*self.by_identity.get(identity)?];
        record.jar.as_ref().filter(|(facts, _)| self.is_current && facts.stamp == stamp)
    }

    /// Fills in the package table, which holds positions and so fits only the same list. The
    /// error names the first entry that differs.
    pub(super) fn restore_packages(&self, path: &ClassPath) -> Result<()> {
        let stale = |entry: &Path, how| {
            let message = format!("{how} since {} was written", self.path.display());
            Err(Error::new(ErrorKind::Changed, entry, message))
        };
        let present: HashSet<&Path> = path.nodes().map(|node| &*node.identity).collect();
        if let Some(gone) = self.records.iter().find(|it| !present.contains(&*it.identity)) {
            return stale(&gone.identity, "it has left the class path");
        }
        if let Some(new) = path.nodes().find(|it| !self.by_identity.contains_key(&it.identity)) {
            return stale(new.entry.path(), "it has joined the class path");
        }
        for (position, node) in path.nodes().enumerate() {
            let record = self.records.get(position).filter(|it| it.identity == node.identity);
            let Some(record) = record else {
                return stale(node.entry.path(), "it has moved in the class path");
            };
            let saved_stamp = record.jar.as_ref().map(|(facts, _)| facts.stamp);
            // The first version also saved jars that are now opened at each start.
            let stamp = node.jar.as_ref().map(|facts| facts.stamp).or_else(|| {
                saved_stamp.and_then(|_| Some(platform::stamp(&node.identity.metadata().ok()?)))
            });
            if saved_stamp != stamp {
                return stale(node.entry.path(), "it has changed");
            }
        }
        if let Some(extra) = self.records.get(path.len()) {
            return stale(&extra.identity, "it has moved in the class path");
        }
        for (package, position) in &self.packages {
            path.record_package(package, *position);
        }
        Ok(())
    }
}

impl ClassPath {
    /// Saves the name index and the package table for [`ClassPathBuilder::archive`](crate::ClassPathBuilder::archive).
    /// Readers of `file` see the old archive or the new one, never a part.
    pub fn save_archive(&self, file: impl AsRef<Path>) -> Result<()> {
        // The packages come first, so that each of their positions is among the nodes.
        let packages = self.package_rows();
        let nodes: Vec<_> = self.nodes().collect();
        let mut body = Vec::new();
        body.put_u32_le(settings(&self.options));
        body.put_u32_le(nodes.len() as u32);
        for node in nodes {
            put_bytes(&mut body, path_bytes(&node.identity));
            let jar = node.jar.as_ref().zip(node.names.as_ref());
            body.put_u32_le(jar.is_some().into());
            if let Some((JarFacts { stamp, class_path }, names)) = jar {
                for number in [stamp.len, stamp.inode, stamp.modified, stamp.status_changed] {
                    body.put_u64_le(number);
                }
                put_bytes(&mut body, class_path.as_bytes());
                put_bytes(&mut body, &names.0);
            }
        }
        body.put_u32_le(packages.len() as u32);
        for (package, position) in packages {
            put_bytes(&mut body, &package);
            body.put_u32_le(position as u32);
        }
        let file = file.as_ref();
        MAX_FILE_SIZE.admit(body.len() as u64, || file.into())?;
        let checksum = libdeflater::crc32(&body).to_le_bytes();
        replace(file, &[MAGIC, &VERSION.to_le_bytes(), &checksum, &body]).at(file)
    }
}

fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    out.put_u32_le(bytes.len() as u32);
    out.put_slice(bytes);
}

/// Writes beside `path`, then renames. There is no sync: the checksum catches a lost write.
fn replace(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    let mut draft = path.as_os_str().to_owned();
    draft.push(format!(".{:016x}.tmp", RandomState::new().hash_one(process::id())));
    let mut file = fs::File::create_new(&draft)?;
    let written = parts.iter().try_for_each(|part| file.write_all(part));
    drop(file);
    written.and_then(|()| fs::rename(&draft, path)).inspect_err(|_| {
        // The first error is the one to report.
        let _ = fs::remove_file(&draft);
    })
}

struct Input(Bytes);

impl Input {
    fn u32(&mut self) -> Option<u32> {
        self.0.try_get_u32_le().ok()
    }

    fn u64(&mut self) -> Option<u64> {
        self.0.try_get_u64_le().ok()
    }

    fn bytes(&mut self) -> Option<Bytes> {
        let len = self.u32()? as usize;
        (len <= self.0.len()).then(|| self.0.split_to(len))
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.u32()?).map(|_| item(self)).collect()
    }

    fn record(&mut self) -> Option<Record> {
        let identity = path_from_bytes(&self.bytes()?).into_owned();
        if self.u32()? == 0 {
            return Some(Record { identity, jar: None });
        }
        let stamp = Stamp {
            len: self.u64()?,
            inode: self.u64()?,
            modified: self.u64()?,
            status_changed: self.u64()?,
        };
        let class_path = String::from_utf8(self.bytes()?.into()).ok()?;
        let names = Fingerprints(self.bytes()?);
        Some(Record { identity, jar: Some((JarFacts { stamp, class_path }, names)) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_archive_of_version_1_opens() {
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/version-1.archive");
        let archive = Archive::read(Path::new(file), &Options::new().release(17)).unwrap();
        let [Record { identity, jar: Some((facts, names)) }] = &archive.records[..] else {
            panic!("it holds one jar");
        };
        assert_eq!((identity.to_str(), &*facts.class_path), (Some("/tmp/app.jar"), "lib.jar"));
        let expected = [&b"META-INF/MANIFEST.MF"[..], b"p/A.class"];
        assert_eq!(names.0, Fingerprints::of(expected.into_iter()).0);
    }
}
