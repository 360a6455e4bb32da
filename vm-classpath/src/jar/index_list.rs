//! `META-INF/INDEX.LIST`, which up to Java 17 takes the place of a jar's `Class-Path`.

use hashbrown::HashSet;

use crate::names::split_package;

/// A jar that an index names. `java` asks it for the listed packages and files only, even if it
/// also stands later on the class path.
#[derive(Clone, Debug)]
pub(crate) struct IndexedJar {
    pub url: String,
    listed: HashSet<Box<[u8]>>,
}

impl IndexedJar {
    /// A line that ends in `.jar` names a jar, and those after it what it holds.
    pub(super) fn parse_all(text: &[u8]) -> Vec<Self> {
        let mut jars: Vec<Self> = Vec::new();
        for line in text.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|it| !it.is_empty()) {
            if line.ends_with(b".jar") {
                let url = String::from_utf8_lossy(line).into_owned();
                jars.push(Self { url, listed: HashSet::new() });
            } else if let Some(jar) = jars.last_mut() {
                jar.listed.insert(line.into());
            }
        }
        jars
    }

    pub(super) fn lists(&self, name: &[u8]) -> bool {
        let package = split_package(name).0.strip_suffix(b"/");
        self.listed.contains(name) || package.is_some_and(|it| self.listed.contains(it))
    }
}
