//! Finds the modules of `java --module-path`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use vm_classfile::JavaStr;
use vm_classfile::module::{Declaration, Kind};

use crate::error::At;
use crate::jar::Trust;
use crate::{Directory, Entry, Error, Jar, Options, Result};

/// The jars and unpacked modules that one element stands for. Like `java`, it passes over one
/// that does not exist.
pub(super) fn expand(element: &Path) -> Result<Vec<PathBuf>> {
    let is_unpacked = |path: &Path| path.join("module-info.class").is_file();
    if element.is_file() || is_unpacked(element) {
        return Ok(vec![element.into()]);
    } else if !element.is_dir() {
        return Ok(Vec::new());
    }
    let children = fs::read_dir(element).and_then(|all| all.map(|it| Ok(it?.path())).collect());
    let mut modules: Vec<PathBuf> = children.at(element)?;
    modules.retain(|it| {
        is_unpacked(it) || it.is_file() && it.extension().is_some_and(|it| it == "jar")
    });
    modules.sort();
    Ok(modules)
}

pub(super) fn open(path: &Path, options: &Options) -> Result<Arc<dyn Entry>> {
    Ok(match path.is_dir() {
        true => Arc::new(Directory::open(path, options)?),
        false => Arc::new(Jar::open(path, options)?),
    })
}

/// What an entry's `module-info.class` says, if it has one.
pub(super) fn explicit(entry: &dyn Entry) -> Result<Option<Declaration>> {
    let damaged =
        |error| Error::malformed(entry.path(), "its module-info.class is damaged").caused_by(error);
    entry.read(b"module-info.class")?.map(|it| Declaration::parse(&it).map_err(damaged)).transpose()
}

/// The explicit or automatic module that an entry is, with the packages that have classes.
pub(super) fn declaration(entry: &dyn Entry) -> Result<Declaration> {
    let mut module = match explicit(entry)? {
        Some(module) => module,
        None => {
            let file = entry.path().file_stem().unwrap_or_default().to_string_lossy();
            let stated =
                Trust::main_attributes(entry)?.get("Automatic-Module-Name").map(str::to_owned);
            let mut module = Declaration::new(stated.unwrap_or_else(|| automatic_name(&file)));
            module.kind = Kind::Automatic;
            module
        }
    };
    let classes = entry.classes()?;
    let packages = BTreeSet::from_iter(classes.iter().map(|it| JavaStr::new(it.name()).package()));
    module.packages = packages.into_iter().map(Into::into).collect();
    Ok(module)
}

/// `commons-io-2.11.0` is `commons.io`.
fn automatic_name(file: &str) -> String {
    let starts_version = |&(at, _): &(usize, &str)| {
        let number = file[at + 1..].split('.').next().unwrap_or_default();
        !number.is_empty() && number.bytes().all(|it| it.is_ascii_digit())
    };
    let name = &file[..file.match_indices('-').find(starts_version).map_or(file.len(), |it| it.0)];
    let words = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    words.collect::<Vec<_>>().join(".")
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_automatic_name_loses_its_version_and_its_punctuation() {
        let names = ["commons-io-2.11.0", "a--b_c-1", "log4j-1.2-api-2.20", "x-2b"];
        assert_eq!(names.map(super::automatic_name), ["commons.io", "a.b.c", "log4j", "x.2b"]);
    }
}
