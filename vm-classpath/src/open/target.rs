//! From the targets that people give to the files and folders that hold their classes.

use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::search_path::expand_wildcard;
use crate::directory::for_each_file;
use crate::error::{Error, ErrorKind, Result};
use crate::layout::{Layout, has_suffix};
use crate::platform::{path_bytes, path_from_bytes};

pub(super) struct Target {
    pub path: PathBuf,
    /// Whether it was found inside a target that was given.
    pub is_part: bool,
}

/// What one given target stands for, in the order of search. That order is sorted, so that classes
/// have the same numbers on every machine.
pub(super) fn expand(given: &Path) -> Result<Vec<Target>> {
    if let Some(mut jars) = expand_wildcard(path_bytes(given)) {
        jars.sort();
        return Ok(Vec::from_iter(once_each(jars).map(|path| Target { path, is_part: false })));
    } else if given.ends_with("*") && !given.exists() {
        return Err(Error::new(ErrorKind::NotFound, given, "no jar matches it"));
    }
    let mut targets = vec![Target { path: given.into(), is_part: false }];
    if given.is_dir() {
        targets.extend(once_each(parts_of(given)?).map(|path| Target { path, is_part: true }));
    }
    Ok(targets)
}

/// The class folders below a folder, then the archives.
fn parts_of(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    for_each_file(folder, |name, _| names.push(name))?;
    names.sort_unstable();
    let names = || names.iter().map(Vec::as_slice);
    let layout = Layout::of_folder(path_bytes(folder), names());
    let roots = layout.roots(names()).with_classes(names());
    let roots = roots.into_iter().map(|root| &root[..root.len() - 1]);
    let is_module = |name| layout == Layout::Bundle && has_suffix(name, b".jmod");
    let archives = names().filter(|it| layout.includes(it) || is_module(it));
    Ok(roots.chain(archives).map(|name| folder.join(path_from_bytes(name))).collect())
}

/// A folder of jars often has a link to each, under a name without the version.
fn once_each(paths: Vec<PathBuf>) -> impl Iterator<Item = PathBuf> {
    let mut seen = HashSet::new();
    paths.into_iter().filter(move |path| path.canonicalize().map_or(true, |it| seen.insert(it)))
}
