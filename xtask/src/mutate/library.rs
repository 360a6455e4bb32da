//! The class paths whose classes are judged, and from which mutants are made.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use fastrand::Rng;
use vm_classpath::{Entry, Image, Jar, Options};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::codec;
use super::raw::Class;
use crate::support::{Context, Jdk};

/// Large classes cost more time, and mostly have nothing that small ones lack.
const SMALL_CLASS: u64 = 12 << 10;

pub struct Library {
    pub name: &'static str,
    pub jars: Vec<PathBuf>,
}

impl Library {
    pub fn of_corpus(context: &Context, name: &'static str) -> Option<Self> {
        Some(Self { name, jars: context.corpus_jars(name)? })
    }

    /// Packages of a JDK, moved to where a class path may define them.
    pub fn copied_from(jdk: &Jdk, packages: &[&str], scratch: &Path) -> Result<Self> {
        let image = Image::open(jdk.home.join("lib/modules"), &Options::new())?;
        let mut copies = Vec::new();
        for listed in image.classes()?.iter() {
            if packages.iter().any(|package| listed.name().starts_with(package.as_bytes())) {
                let mut class = codec::read(&image.read_listed(listed)?).context("a bad class")?;
                for package in packages {
                    class.replace_text(package, &format!("copy/{package}"));
                }
                copies.push((class.class_name(class.this), codec::write(&class)));
            }
        }
        let jar = scratch.join("copy.jar");
        write_jar(&jar, &copies)?;
        Ok(Self { name: "copied JDK classes", jars: vec![jar] })
    }

    /// Random classes. Each jar has the same chance, so that no one compiler prevails.
    pub fn sample(&self, count: usize, rng: &mut Rng) -> Result<Vec<Class>> {
        let mut classes = Vec::new();
        for path in &self.jars {
            let jar = Jar::open(path, &Options::new().manifests(false))?;
            let listing = jar.classes()?;
            let mut usable: Vec<_> = listing
                .iter()
                .filter(|it| it.size() <= SMALL_CLASS || rng.u8(..8) == 0)
                .filter(|it| it.name().is_ascii() && !it.name().starts_with(b"java/"))
                .collect();
            rng.shuffle(&mut usable);
            for &listed in usable.iter().take(count.div_ceil(self.jars.len())) {
                let class = codec::read(&jar.read_listed(listed)?);
                classes
                    .extend(class.filter(|it| it.class_name(it.this).as_bytes() == listed.name()));
            }
        }
        ensure!(!classes.is_empty(), "{} has no classes", self.name);
        Ok(classes)
    }
}

pub fn write_jar<'a>(
    path: &Path,
    classes: impl IntoIterator<Item = &'a (String, Vec<u8>)>,
) -> Result<()> {
    let mut jar = ZipWriter::new(BufWriter::new(File::create(path)?));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, bytes) in classes {
        jar.start_file(format!("{name}.class"), stored)?;
        jar.write_all(bytes)?;
    }
    Ok(jar.finish()?.flush()?)
}
