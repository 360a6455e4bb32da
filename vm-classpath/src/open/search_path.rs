//! The value of `java -cp`.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use super::argfile::arguments;
use super::launcher::{Written, class_path_in};
use crate::platform::{PATH_SEPARATOR, path_from_bytes};
use crate::size_limit::SizeLimit;
use crate::text::read_text;
use crate::{Error, Result};

const MAX_ARGFILE_SIZE: SizeLimit = SizeLimit(64 << 20);

/// The elements of a class path, with wildcards expanded. None of them has been opened yet.
/// Collect paths into one to take them literally.
///
/// ```
/// use std::path::Path;
/// use vm_classpath::SearchPath;
///
/// let path = SearchPath::parse("app.jar::classes")?;
/// assert_eq!(path.elements(), ["app.jar", ".", "classes"].map(Path::new));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SearchPath {
    elements: Vec<PathBuf>,
}

impl SearchPath {
    /// Reads what may follow `java -cp`: a list in which `dir/*` means the jars in `dir` and an
    /// empty element the working directory, or `@file`.
    ///
    /// Such a file has one element a line, or starts with the list, or is a command line of `java`.
    /// There the last `-cp` or `-Djava.class.path` before the main class counts, or else `-jar`.
    /// Only a file that cannot be read, or that names no class path, is an error.
    pub fn parse(value: impl AsRef<OsStr>) -> Result<Self> {
        let value = value.as_ref().as_encoded_bytes();
        match value {
            [b'@', b'@', ..] => Ok(Self::split(&value[1..])),
            [b'@', file @ ..] if !file.is_empty() => Self::from_argfile(&path_from_bytes(file)),
            _ => Ok(Self::split(value)),
        }
    }

    /// Reads a list as `java -cp` does once the launcher has expanded its `@argfiles`.
    pub fn parse_list(list: impl AsRef<OsStr>) -> Self {
        Self::split(list.as_ref().as_encoded_bytes())
    }

    /// The elements in order.
    pub fn elements(&self) -> &[PathBuf] {
        &self.elements
    }

    fn from_argfile(file: &Path) -> Result<Self> {
        match class_path_in(&read_text(file, MAX_ARGFILE_SIZE)?) {
            Some(Written::Lists(lists)) => {
                Ok(lists.iter().flat_map(|list| Self::split(list).elements).collect())
            }
            Some(Written::Property(list)) => Ok(elements_of(&list).map(literal).collect()),
            None => Err(Error::malformed(file, "it names no class path")),
        }
    }

    fn split(list: &[u8]) -> Self {
        let expand = |element| expand_wildcard(element).unwrap_or_else(|| vec![literal(element)]);
        elements_of(list).flat_map(expand).collect()
    }
}

/// The arguments in an `@argfile` of the `java` launcher.
pub fn read_argfile(file: impl AsRef<Path>) -> Result<Vec<OsString>> {
    Ok(split_arguments(&read_text(file.as_ref(), MAX_ARGFILE_SIZE)?))
}

/// The arguments in such a file's text, with its quotes, escapes and comments.
pub fn split_arguments(text: &[u8]) -> Vec<OsString> {
    arguments(text).iter().map(|it| path_from_bytes(it).into_owned().into()).collect()
}

fn elements_of(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    list.split(|&byte| byte == PATH_SEPARATOR)
}

fn literal(element: &[u8]) -> PathBuf {
    if element.is_empty() { ".".into() } else { path_from_bytes(element).into_owned() }
}

/// The jars that `dir/*` stands for, in the directory's own order. `None` leaves it as it is.
pub(super) fn expand_wildcard(element: &[u8]) -> Option<Vec<PathBuf>> {
    let directory = element.strip_suffix(b"*")?;
    let is_wildcard = directory.last().is_none_or(|&byte| std::path::is_separator(byte.into()));
    if !is_wildcard || path_from_bytes(element).exists() {
        return None;
    }
    let directory = path_from_bytes(directory);
    let names = fs::read_dir(directory.join(".")).ok()?.flatten().map(|file| file.file_name());
    let is_jar = |name: &[u8]| {
        (name.ends_with(b".jar") || name.ends_with(b".JAR")) && !name.contains(&PATH_SEPARATOR)
    };
    let jars = names.filter(|name| is_jar(name.as_encoded_bytes()));
    Some(jars.map(|name| directory.join(name)).collect()).filter(|jars: &Vec<_>| !jars.is_empty())
}

impl<P: Into<PathBuf>> FromIterator<P> for SearchPath {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> Self {
        Self { elements: paths.into_iter().map(Into::into).collect() }
    }
}
