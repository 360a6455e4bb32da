//! The classes of a JDK, in memory.

use anyhow::{Result, ensure};
use vm_classpath::{Bytes, Entry, Image, Options};

use crate::support::Jdk;

/// A class of a JDK.
pub struct JdkClass {
    pub module: String,
    pub name: String,
    pub bytes: Bytes,
}

pub fn image_of(jdk: &Jdk) -> Result<Image> {
    Ok(Image::open(jdk.home.join("lib/modules"), &Options::new())?)
}

/// The classes of the run-time image; for a quick run, those of a few small modules.
pub fn classes_of(jdk: &Jdk, quick: bool) -> Result<Vec<JdkClass>> {
    let image = image_of(jdk)?;
    let mut classes = Vec::new();
    for class in image.classes()?.iter() {
        let module = class.module().unwrap_or_default();
        if !quick || ["java.logging", "java.sql", "jdk.zipfs"].contains(&module) {
            let name = String::from_utf8(class.name().into())?;
            classes.push(JdkClass {
                module: module.into(),
                name,
                bytes: image.read_listed(class)?,
            });
        }
    }
    ensure!(!classes.is_empty(), "JDK {} has no classes", jdk.release);
    Ok(classes)
}
