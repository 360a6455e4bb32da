//! What a jar's manifest and signature files make `java` demand of its classes.
//!
//! The digests are checked. The signature over them, and the certificates, are taken on trust.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hashbrown::{HashMap, HashSet};
use sha2::Digest;

use super::main_attributes::MainAttributes;
use super::manifest::{Section, sections};
use crate::entry::{Entry, EntryKind};
use crate::error::Result;

const MANIFEST: &[u8] = b"META-INF/MANIFEST.MF";
const BLOCK_SUFFIXES: [&str; 3] = ["RSA", "DSA", "EC"];

/// The seals and signatures of one entry.
#[derive(Default)]
pub(crate) struct Trust {
    pub main: MainAttributes,
    /// The named sections.
    sections: HashMap<String, MainAttributes>,
    may_seal: bool,
    /// The members that a signature file covers, by their names without a version.
    signed: HashMap<String, HashSet<String>>,
    /// The signature file for which `java` refuses the whole jar, and why.
    pub stale: Option<(String, String)>,
}

impl Trust {
    /// Only the manifest, without a look at signatures.
    pub(crate) fn main_attributes(entry: &dyn Entry) -> Result<MainAttributes> {
        let manifest = if entry.kind() == EntryKind::Jar { entry.read(MANIFEST)? } else { None };
        let main = sections(manifest.as_deref().unwrap_or_default()).next();
        Ok(main.map(|it| it.attributes).unwrap_or_default())
    }

    pub(crate) fn of(entry: &dyn Entry) -> Result<Self> {
        let manifest = if entry.kind() == EntryKind::Jar { entry.read(MANIFEST)? } else { None };
        let Some(manifest) = manifest else { return Ok(Self::default()) };
        let mut all = sections(&manifest);
        let main = all.next().unwrap_or_default();
        let named: HashMap<_, _> =
            all.filter_map(|it| Some((it.attributes.get("Name")?.to_owned(), it))).collect();

        let mut trust = Self::default();
        let files = names_below(entry, "META-INF/")?;
        let upper: HashMap<_, _> = files.iter().map(|it| (it.to_ascii_uppercase(), it)).collect();
        for file in &files {
            let name = file.to_ascii_uppercase();
            let Some(stem) = name.strip_suffix(".SF") else { continue };
            let block = BLOCK_SUFFIXES.iter().find_map(|it| upper.get(&format!("{stem}.{it}")));
            let read = |name: &str| entry.read(format!("META-INF/{name}").as_bytes());
            let (Some(text), Some(block)) =
                (read(file)?, block.map(|it| read(it)).transpose()?.flatten())
            else {
                continue;
            };
            let signer = Signer { takes_sha1: is_stamped_before_2019(&block) };
            if let Err(why) = trust.add_signature(signer, &text, &manifest, &main, &named) {
                trust.stale.get_or_insert((format!("META-INF/{file}"), why));
            }
        }
        trust.sections = named.into_iter().map(|(name, it)| (name, it.attributes)).collect();
        trust.may_seal =
            trust.sections.values().chain([&main.attributes]).any(|it| it.get("Sealed").is_some());
        Ok(Self { main: main.attributes, ..trust })
    }

    fn add_signature(
        &mut self,
        signer: Signer,
        text: &[u8],
        manifest: &[u8],
        main: &Section<'_>,
        named: &HashMap<String, Section<'_>>,
    ) -> Result<(), String> {
        let mut all = sections(text).map(|it| it.attributes);
        let header = all.next().unwrap_or_default();
        let is_intact = signer.matches(&header, "-Digest-Manifest", manifest) == Some(true);
        if !is_intact
            && signer.matches(&header, "-Digest-Manifest-Main-Attributes", main.bytes)
                == Some(false)
        {
            return Err("its digest of the manifest's main attributes is wrong".into());
        }
        for attributes in all {
            let Some(name) = attributes.get("Name") else { continue };
            let section = named.get(name);
            match signer.matches(&attributes, "-Digest", section.map_or(&[], |it| it.bytes)) {
                None => continue,
                Some(false) if !is_intact => {
                    return Err(format!(
                        "its digest of the manifest's section for {name} is wrong"
                    ));
                }
                Some(_) => {}
            }
            let versioned =
                name.strip_prefix("META-INF/versions/").and_then(|it| it.split_once('/'));
            let plain = versioned.map_or(name, |(_, plain)| plain);
            self.signed.entry_ref(plain).or_default().insert(name.to_owned());
        }
        Ok(())
    }

    pub(crate) fn seals(&self, package: &str) -> bool {
        let own = self.sections.get(&format!("{package}/")).and_then(|it| it.get("Sealed"));
        !package.is_empty()
            && own.or(self.main.get("Sealed")).is_some_and(|it| it.eq_ignore_ascii_case("true"))
    }

    /// Whether it may seal or sign any class.
    pub(crate) fn protects_any(&self) -> bool {
        self.may_seal || self.has_signed_members()
    }

    pub(crate) fn has_signed_members(&self) -> bool {
        !self.signed.is_empty()
    }

    pub(crate) fn signs(&self, member: &str) -> bool {
        self.signed.contains_key(member)
    }

    /// Whether a signed member has other bytes than any of its versions was signed with.
    pub(crate) fn is_altered(&self, member: &str, bytes: &[u8]) -> bool {
        let sections =
            self.signed.get(member).into_iter().flatten().filter_map(|it| self.sections.get(it));
        let verdicts =
            sections.filter_map(|it| Signer { takes_sha1: true }.matches(it, "-Digest", bytes));
        verdicts.max() == Some(false)
    }
}

#[derive(Clone, Copy)]
struct Signer {
    takes_sha1: bool,
}

impl Signer {
    /// `None` if there is no digest by an algorithm that `java` still accepts.
    fn matches(self, attributes: &MainAttributes, suffix: &str, bytes: &[u8]) -> Option<bool> {
        fn digest<D: Digest>(bytes: &[u8]) -> String {
            STANDARD.encode(D::digest(bytes))
        }
        let check = |name: &str, digest: fn(&[u8]) -> String| {
            Some(attributes.get(&format!("{name}{suffix}"))?.trim() == digest(bytes))
        };
        let old = ["SHA1", "SHA-1"].into_iter().filter(|_| self.takes_sha1);
        let verdicts = [
            check("SHA-256", digest::<sha2::Sha256>),
            check("SHA-384", digest::<sha2::Sha384>),
            check("SHA-512", digest::<sha2::Sha512>),
        ];
        verdicts
            .into_iter()
            .chain(old.map(|name| check(name, digest::<sha1::Sha1>)))
            .flatten()
            .min()
    }
}

/// `java` takes a jar that is signed with SHA-1 as unsigned, unless it has so old a time stamp.
/// In a signature block, only a time stamp has a DER `GeneralizedTime` of those years.
fn is_stamped_before_2019(block: &[u8]) -> bool {
    block.windows(6).any(|it| {
        matches!(
            it,
            [0x18, 15..=22, b'2', b'0', b'0', b'0'..=b'9']
                | [0x18, 15..=22, b'2', b'0', b'1', b'0'..=b'8']
        )
    })
}

/// The files that lie directly in a folder, sorted.
pub(crate) fn names_below(entry: &dyn Entry, folder: &str) -> Result<Vec<String>> {
    let inside = |name: &[u8]| {
        let name =
            name.strip_prefix(folder.as_bytes()).filter(|it| !it.is_empty() && !it.contains(&b'/'));
        Some(String::from_utf8_lossy(name?).into_owned())
    };
    let mut names: Vec<_> = match entry.fixed_names() {
        Some(names) => names.filter_map(inside).collect(),
        None => entry.contents()?.iter().filter_map(|it| inside(it.name())).collect(),
    };
    names.sort();
    Ok(names)
}
