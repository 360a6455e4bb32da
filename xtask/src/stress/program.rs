//! A generated program, in which the fate of each class is known beforehand.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use fastrand::Rng;
use vm_classfile::build::ClassBuilder;
use vm_classfile::instruction::Opcode;
use vm_classfile::{AccessFlags, PoolIndex};
use vm_classpath::{ClassPath, Opened, Options};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

const OBJECT: &str = "java/lang/Object";
/// A superclass that arrives only with the late jars.
pub const LATECOMER: &str = "late/Parent";
/// The methods on which the backend fails.
pub const REFUSED_METHOD: &str = "refused";
pub const PANICKING_METHOD: &str = "panicking";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Fine,
    Shadowed,
    CutShort,
    IllTyped,
    Orphan,
    BackendFails,
    BackendPanics,
}

pub struct Class {
    pub name: String,
    pub bytes: Vec<u8>,
    pub fate: Fate,
    pub methods: u64,
}

impl Class {
    pub fn reaches_backend(&self) -> bool {
        matches!(self.fate, Fate::Fine | Fate::BackendFails | Fate::BackendPanics)
    }

    fn new(name: &str, superclass: Option<&str>, fate: Fate, methods: u64) -> Result<Self> {
        let mut class = ClassBuilder::new(name);
        match superclass {
            Some(superclass) => class.superclass(superclass),
            None => class.superclass(PoolIndex(0)),
        };
        for number in 0..methods {
            let method = match (number, fate) {
                (0, Fate::BackendFails) => REFUSED_METHOD.to_owned(),
                (0, Fate::BackendPanics) => PANICKING_METHOD.to_owned(),
                _ => format!("up{number}"),
            };
            // The verifier must know the superclass to accept this.
            let descriptor = format!("(L{name};)L{};", superclass.unwrap_or(OBJECT));
            let result = if fate == Fate::IllTyped { Opcode::Iconst0 } else { Opcode::Aload0 };
            class.method(AccessFlags::STATIC, &*method, &*descriptor, |code| {
                code.ops([result, Opcode::Areturn]).limits(1, 1).no_frames();
            });
        }
        let mut bytes = class.build()?;
        if fate == Fate::CutShort {
            bytes.truncate(bytes.len() / 2);
        }
        Ok(Self { name: name.to_owned(), bytes, fate, methods })
    }
}

pub struct Program {
    /// The targets. The classes of each are sorted, so all are in the order of their verdicts.
    pub jars: Vec<Vec<Class>>,
    /// Appended while the round runs. The first class of each is its own; all have the others.
    pub late_jars: Vec<Vec<Class>>,
}

impl Program {
    pub fn generate(random: &mut Rng) -> Result<Self> {
        let mut jars = vec![vec![Class::new(OBJECT, None, Fate::Fine, 1)?]];
        jars.resize_with(random.usize(3..12), Vec::new);
        // What a subclass inherits from each class: nothing, or its trouble.
        let mut parents = vec![(OBJECT.to_owned(), Fate::Fine)];

        for number in 0..random.usize(200..900) {
            let name = format!("p{}/C{number}", random.u8(..20));
            let (mut parent, inherited) = parents[random.usize(..parents.len())].clone();
            let own = match random.u8(..40) {
                _ if inherited != Fate::Fine => Fate::Fine,
                0 => Fate::CutShort,
                1 => Fate::IllTyped,
                2 => Fate::Orphan,
                3 => Fate::BackendFails,
                4 => Fate::BackendPanics,
                _ => Fate::Fine,
            };
            if own == Fate::Orphan {
                parent = LATECOMER.to_owned();
            }
            let mut class = Class::new(&name, Some(&parent), own, random.u64(1..6))?;
            if inherited != Fate::Fine {
                class.fate = inherited;
            }
            parents.push((
                name.clone(),
                if class.reaches_backend() { Fate::Fine } else { class.fate },
            ));

            let home = random.usize(1..jars.len());
            jars[home].push(class);
            if let Some(later) = jars.get_mut(home + random.usize(1..30)) {
                later.push(Class::new(&name, Some(OBJECT), Fate::Shadowed, 0)?);
            }
        }
        jars.iter_mut().for_each(|jar| jar.sort_by(|a, b| a.name.cmp(&b.name)));

        let late_jar = |number: usize| {
            let names = [&format!("late/Own{number}"), LATECOMER, &parents[number + 1].0];
            names.into_iter().map(|name| Class::new(name, Some(OBJECT), Fate::Fine, 0)).collect()
        };
        let late_jars = (0..random.usize(5..40)).map(late_jar).collect::<Result<_>>()?;
        Ok(Self { jars, late_jars })
    }

    pub fn classes(&self) -> impl Iterator<Item = &Class> {
        self.jars.iter().flatten()
    }

    /// Writes the targets and opens them, with so few descriptors that jars are often reopened.
    pub fn install(&self, directory: &Path, random: &mut Rng) -> Result<Opened> {
        let options = Options::new().max_open_files(random.usize(1..8));
        let targets = write_jars(&self.jars, directory)?;
        let opened = ClassPath::builder().options(options).targets(targets).open()?;
        ensure!(opened.warnings.is_empty(), "{:?}", opened.warnings);
        Ok(opened)
    }

    pub fn install_late_jars(&self, directory: &Path) -> Result<Vec<PathBuf>> {
        write_jars(&self.late_jars, &directory.join("late"))
    }
}

fn write_jars(jars: &[Vec<Class>], directory: &Path) -> Result<Vec<PathBuf>> {
    fs::create_dir_all(directory)?;
    let write = |(number, classes): (usize, &Vec<Class>)| {
        let path = directory.join(format!("{number}.jar"));
        let method = [CompressionMethod::Stored, CompressionMethod::Deflated][number % 2];
        let options = SimpleFileOptions::default().compression_method(method);
        let mut jar = ZipWriter::new(BufWriter::new(File::create(&path)?));
        for class in classes {
            jar.start_file(format!("{}.class", class.name), options)?;
            jar.write_all(&class.bytes)?;
        }
        jar.finish()?.flush()?;
        Ok(path)
    };
    jars.iter().enumerate().map(write).collect()
}
