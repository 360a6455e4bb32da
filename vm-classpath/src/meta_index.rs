//! The `meta-index` file of JDK 8 and older, which says what each jar beside it may hold.

use std::collections::BTreeMap;
use std::path::Path;

use crate::names::CLASS_SUFFIX;
use crate::size_limit::SizeLimit;
use crate::text::{filled_lines, read_text};
use crate::{Error, ErrorKind, Result};

const MAX_FILE_SIZE: SizeLimit = SizeLimit(16 << 20);

/// The name prefixes of one jar. They let a [`LazyEntry`](crate::LazyEntry) stay closed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MetaIndex {
    prefixes: Vec<String>,
    classes_only: bool,
}

impl MetaIndex {
    /// The index of a jar whose names all start with one of `prefixes`, such as `com/sun/net/`.
    pub fn new(prefixes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { prefixes: prefixes.into_iter().map(Into::into).collect(), classes_only: false }
    }

    /// Reads a `meta-index` file: an index for each jar's file name. A jar that is listed without
    /// prefixes gets none, so it is searched.
    pub fn read(path: impl AsRef<Path>) -> Result<BTreeMap<String, Self>> {
        let path = path.as_ref();
        let bytes = read_text(path, MAX_FILE_SIZE)?;
        let text = String::from_utf8_lossy(&bytes);
        let mut lines = filled_lines(&text);
        if lines.next() != Some("% VERSION 2") {
            return Err(Error::new(ErrorKind::Unsupported, path, "not a meta-index of version 2"));
        }
        let mut jars: Vec<(String, Self)> = Vec::new();
        for line in lines.filter(|line| !line.starts_with('%')) {
            if let Some(jar) = line.strip_prefix(['!', '@', '#']) {
                let index = Self { prefixes: Vec::new(), classes_only: line.starts_with('!') };
                jars.push((jar.trim_start().to_owned(), index));
            } else if let Some((_, index)) = jars.last_mut() {
                index.prefixes.push(line.to_owned());
            }
        }
        Ok(jars.into_iter().filter(|(_, index)| !index.prefixes.is_empty()).collect())
    }

    /// `false` if the jar has no file of this name. `true` promises nothing.
    pub fn may_contain(&self, name: impl AsRef<[u8]>) -> bool {
        let name = name.as_ref();
        (!self.classes_only || name.ends_with(CLASS_SUFFIX))
            && self.prefixes.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
    }
}
