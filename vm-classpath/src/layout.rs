//! Where an application keeps its classes and libraries. A war, an ear or a Spring Boot jar has
//! the same layout whether it is packed or not, so only names are looked at here.

use hashbrown::HashSet;

use crate::names::{CLASS_SUFFIX, split_package};

const CLASS_FOLDERS: [&[u8]; 3] = [b"BOOT-INF/classes/", b"WEB-INF/classes/", b"APP-INF/classes/"];
const LIBRARY_FOLDERS: [&[u8]; 3] = [b"BOOT-INF/lib/", b"WEB-INF/lib/", b"WEB-INF/lib-provided/"];
const ARCHIVE_SUFFIXES: [&[u8]; 4] = [b".jar", b".war", b".ear", b".rar"];

/// Which of the jars and class folders in something are a part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    /// Those of a war or a Spring Boot jar, at its top. Others are its resources.
    Application,
    /// All, at any depth: in a folder, an ear, or an archive that only wraps others.
    Bundle,
}

impl Layout {
    pub(crate) fn of_archive<'a>(
        path: &[u8],
        mut names: impl Iterator<Item = &'a [u8]> + Clone,
    ) -> Self {
        let is_own_class = |name: &[u8]| {
            // No package has either sign, and each root has one.
            name.ends_with(CLASS_SUFFIX)
                && memchr::memchr2(b'.', b'-', split_package(name).0).is_none()
        };
        let is_bundle = has_suffix(path, b".ear")
            || !names.clone().any(is_own_class)
            || names.any(|name| name == b"META-INF/application.xml");
        if is_bundle { Self::Bundle } else { Self::Application }
    }

    /// The classes of an unpacked application below a folder are not the folder's own.
    pub(crate) fn of_folder<'a>(
        path: &[u8],
        names: impl Iterator<Item = &'a [u8]> + Clone,
    ) -> Self {
        let roots = Self::Bundle.roots(names.clone());
        Self::of_archive(path, names.filter(|name| roots.of(name).is_empty()))
    }

    /// Whether a file is an archive whose classes count.
    pub(crate) fn includes(self, name: &[u8]) -> bool {
        let folder = split_package(name).0;
        match self {
            Self::Application => LIBRARY_FOLDERS.contains(&folder) && has_suffix(name, b".jar"),
            Self::Bundle => {
                let is_resource = || folders(name).any(|it| owner_of(it, &CLASS_FOLDERS).is_some());
                is_archive(name) && !is_resource()
            }
        }
    }

    pub(crate) fn roots<'a>(self, names: impl Iterator<Item = &'a [u8]>) -> Roots<'a> {
        let mut roots = HashSet::new();
        for name in names {
            let is_class = name.ends_with(CLASS_SUFFIX);
            if self == Self::Application {
                roots.extend(CLASS_FOLDERS.into_iter().find(|it| is_class && name.starts_with(it)));
            } else if is_class || is_archive(name) {
                add_roots_above(name, &mut roots);
            }
        }
        Roots(roots)
    }
}

/// Class folders, the applications that own them or libraries, and unpacked archives.
fn add_roots_above<'a>(name: &'a [u8], roots: &mut HashSet<&'a [u8]>) {
    for folder in folders(name) {
        if let Some(application) = owner_of(folder, &CLASS_FOLDERS) {
            return roots.extend([application, folder]);
        }
        roots.extend(owner_of(folder, &LIBRARY_FOLDERS));
        roots.extend(is_archive(&folder[..folder.len() - 1]).then_some(folder));
    }
}

/// The folders from which class names count, each with its final slash.
pub(crate) struct Roots<'a>(HashSet<&'a [u8]>);

impl Roots<'_> {
    /// The innermost root that holds a file. Empty for the top.
    pub(crate) fn of<'n>(&self, name: &'n [u8]) -> &'n [u8] {
        if self.0.is_empty() {
            return &[];
        }
        folders(name).rfind(|folder| self.0.contains(folder)).unwrap_or_default()
    }

    /// The roots below the top that hold a class, sorted.
    pub(crate) fn with_classes<'n>(&self, names: impl Iterator<Item = &'n [u8]>) -> Vec<&'n [u8]> {
        let classes = names.filter(|name| name.ends_with(CLASS_SUFFIX));
        let roots: HashSet<_> = classes.map(|name| self.of(name)).collect();
        let mut roots: Vec<_> = roots.into_iter().filter(|root| !root.is_empty()).collect();
        roots.sort_unstable();
        roots
    }
}

/// `shop.war!/` for `shop.war!/WEB-INF/lib/a.jar` and for `shop.war!/WEB-INF/classes`.
#[cfg(feature = "sweep")]
pub(crate) fn application_of(part: &[u8]) -> Option<&[u8]> {
    let has_classes = |kind: &&[u8]| part.strip_suffix(&kind[..kind.len() - 1]);
    // An ear's `APP-INF/classes` is shared by its modules.
    let of_classes = || CLASS_FOLDERS[..2].iter().find_map(has_classes);
    owner_of(split_package(part).0, &LIBRARY_FOLDERS).or_else(of_classes)
}

/// `a/` and `a/b/` for `a/b/c`.
fn folders(name: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    memchr::memchr_iter(b'/', name).map(|slash| &name[..=slash])
}

/// `shop/` for `shop/WEB-INF/lib/`, if that ends in one of `kinds`.
fn owner_of<'a>(folder: &'a [u8], kinds: &[&[u8]]) -> Option<&'a [u8]> {
    let owner = kinds.iter().find_map(|kind| folder.strip_suffix(*kind))?;
    matches!(owner, [] | [.., b'/']).then_some(owner)
}

fn is_archive(name: &[u8]) -> bool {
    ARCHIVE_SUFFIXES.iter().any(|suffix| has_suffix(name, suffix))
}

pub(crate) fn has_suffix(name: &[u8], suffix: &[u8]) -> bool {
    name.len().checked_sub(suffix.len()).is_some_and(|at| name[at..].eq_ignore_ascii_case(suffix))
}
