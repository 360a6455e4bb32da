//! The class path, through its public items.

mod archive;
mod build;
mod image;
mod jars;
mod list;
mod main_attributes;
mod odd;
mod search_path;
mod targets;
mod text_files;

use std::path::Path;

use vm_classpath::{ClassPath, ClassPathBuilder, Entry};

/// A builder whose search path is these files in `dir`.
fn search(dir: &Path, names: &[&str]) -> ClassPathBuilder {
    ClassPath::builder().search_path(names.iter().map(|name| dir.join(name)).collect())
}

fn text(path: &ClassPath, name: &str) -> Option<String> {
    let found = path.find_resource(name).unwrap()?;
    Some(String::from_utf8_lossy(&found.bytes).into_owned())
}

fn class_names(entry: &dyn Entry) -> Vec<String> {
    let classes = entry.classes().unwrap();
    classes.iter().map(|class| String::from_utf8_lossy(class.name()).into_owned()).collect()
}

/// The bytes with a few of them changed, or cut short.
fn mutate(bytes: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len());
        bytes[at] = [0, 0xff, random.u8(..)][random.usize(..3)];
    }
    if random.u8(..8) == 0 {
        bytes.truncate(random.usize(..bytes.len()));
    }
    bytes
}
