//! The value of `java -cp`.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::argfile;
use crate::options::SizeLimit;
use crate::platform::{PATH_SEPARATOR, path_from_bytes};
use crate::text::read_text;
use crate::{Error, Result};

const MAX_ARGFILE_SIZE: SizeLimit = SizeLimit(64 << 20);

/// The elements of a class path, with wildcards expanded. None of them has been opened yet.
/// Collect paths into one to take them literally.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SearchPath {
    elements: Vec<PathBuf>,
}

impl SearchPath {
    /// Reads what may follow `java -cp`: a list in which `dir/*` means the jars in `dir` and an
    /// empty element the working directory, or `@file`.
    ///
    /// Such a file starts with the list, or holds `java` options of which the last `-cp` counts.
    /// Only a file that cannot be read, or that names no class path, is an error.
    pub fn parse(value: impl AsRef<OsStr>) -> Result<Self> {
        let value = value.as_ref().as_encoded_bytes();
        match value {
            [b'@', b'@', ..] => Ok(Self::split(&value[1..])),
            [b'@', file @ ..] if !file.is_empty() => Self::from_argfile(&path_from_bytes(file)),
            _ => Ok(Self::split(value)),
        }
    }

    /// The elements in order.
    pub fn elements(&self) -> &[PathBuf] {
        &self.elements
    }

    fn from_argfile(file: &Path) -> Result<Self> {
        let arguments = argfile::arguments(&read_text(file, MAX_ARGFILE_SIZE)?);
        let mut arguments = arguments.iter().map(Vec::as_slice).peekable();
        let mut list = arguments.next_if(|first| !first.starts_with(b"-"));
        while let Some(argument) = arguments.next() {
            list = match argument {
                b"-cp" | b"-classpath" | b"--class-path" => arguments.next(),
                _ => argument.strip_prefix(b"--class-path=").or(list),
            };
        }
        list.map(Self::split).ok_or_else(|| Error::malformed(file, "it names no class path"))
    }

    fn split(list: &[u8]) -> Self {
        let mut elements = Vec::new();
        for element in list.split(|&byte| byte == PATH_SEPARATOR) {
            match expand_wildcard(element) {
                Some(jars) => elements.extend(jars),
                None if element.is_empty() => elements.push(".".into()),
                None => elements.push(path_from_bytes(element).into_owned()),
            }
        }
        Self { elements }
    }
}

/// The jars that `dir/*` stands for, in the directory's own order. `None` leaves it as it is.
fn expand_wildcard(element: &[u8]) -> Option<Vec<PathBuf>> {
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
