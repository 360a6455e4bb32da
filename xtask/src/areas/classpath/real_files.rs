//! Real images, jmods and jars, byte for byte against other readers.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use vm_classpath::{ClassPath, Directory, Entry, Image, Jar, Options, ReadBuffer};

use crate::support::{Context, Jdk, Report, stdout_of};

pub fn images(context: &Context, jdk: &Jdk, report: &mut Report) -> Result<()> {
    let scratch = context.scratch("images")?;
    let name = |what: &str| format!("{what}, JDK {}", jdk.release);
    let only = context.quick.then_some("java.sql");
    let stock = jdk.home.join("lib/modules");
    report.check(&name("plain image"), same_as_jimage(jdk, &stock, only, &scratch));
    for (method, level) in [("compact-cp", "1"), ("zip", "2")] {
        if context.quick {
            report.skip(&name(method), "jlink is too slow for --quick");
            continue;
        }
        let home = scratch.join(method);
        let mut jlink = jdk.tool("jlink");
        stdout_of(
            jlink.args(["--add-modules=java.base", "--compress", level, "--output"]).arg(&home),
        )?;
        report.check(&name(method), same_as_jimage(jdk, &home.join("lib/modules"), None, &scratch));
    }
    let jmod = jdk.home.join("jmods/java.sql.jmod");
    if jmod.exists() {
        report.check(&name("jmod"), same_as_jmod(jdk, &jmod, &scratch));
    } else {
        report.skip(&name("jmod"), "this JDK has no jmods");
    }
    Ok(fs::remove_dir_all(scratch)?)
}

fn same_as_jimage(jdk: &Jdk, file: &Path, only: Option<&str>, scratch: &Path) -> Result<String> {
    let extracted = scratch.join("extracted");
    let mut jimage = jdk.tool("jimage");
    jimage.arg("extract").args(only.map(|module| format!("--include=/{module}/**")));
    stdout_of(jimage.arg("--dir").arg(&extracted).arg(file))?;
    let image = Image::open(file, &Options::new())?;
    let (mut files, mut classes) = (0, 0);
    for module in extracted.read_dir()? {
        let module = module?;
        let name = module.file_name().to_string_lossy().into_owned();
        let directory = Directory::open(module.path(), &Options::new())?;
        for member in directory.contents()? {
            let same =
                image.read_in_module(&name, member.name())? == directory.read(member.name())?;
            ensure!(same, "{name}/{} differs", member.name().escape_ascii());
            files += 1;
        }
        classes += same_classes(&image, &name, &directory)?;
    }
    ensure!(
        classes > 0 && (only.is_some() || classes == image.classes()?.len()),
        "{classes} classes"
    );
    fs::remove_dir_all(extracted)?;
    Ok(format!("{files} files, {classes} classes equal `jimage extract`"))
}

fn same_as_jmod(jdk: &Jdk, file: &Path, scratch: &Path) -> Result<String> {
    stdout_of(jdk.tool("jmod").args(["extract", "--dir"]).arg(scratch).arg(file))?;
    let directory = Directory::open(scratch.join("classes"), &Options::new())?;
    // The module's name must come from its declaration, not from the file's name.
    let renamed = scratch.join("renamed.jmod");
    fs::copy(file, &renamed)?;
    let classes = same_classes(&Jar::open_jmod(renamed, &Options::new())?, "java.sql", &directory)?;
    ensure!(classes > 0, "jmod extracted no class");
    Ok(format!("{classes} classes equal `jmod extract`"))
}

/// Compares one module's classes, read both as listed and by name.
fn same_classes(entry: &dyn Entry, module: &str, extracted: &Directory) -> Result<usize> {
    let (ours, theirs) = (entry.classes()?, extracted.classes()?);
    let ours: Vec<_> = ours.iter().filter(|class| class.module() == Some(module)).collect();
    ensure!(ours.iter().map(|it| it.name()).eq(theirs.iter().map(|it| it.name())), "{module}");
    let mut buffer = ReadBuffer::new();
    for (class, expected) in ours.into_iter().zip(theirs.iter()) {
        let expected = extracted.read_listed(expected)?;
        let by_name = entry.read(&[class.name(), b".class"].concat())?;
        let same =
            entry.read_listed_into(class, &mut buffer)? == expected && by_name == Some(expected);
        ensure!(same, "{} differs", class.name().escape_ascii());
    }
    Ok(theirs.len())
}

pub fn corpus(context: &Context, report: &mut Report) {
    match context.corpus("jdk8") {
        Some(home) => report.check("JDK 8's meta-index", jdk_8(&home)),
        None => report.skip("JDK 8's meta-index", "no corpus"),
    }
    match context.corpus_jars("debian").filter(|_| !context.quick) {
        Some(jars) => report.check("Debian's jars", same_as_zip(&jars)),
        None => report.skip("Debian's jars", "needs the corpus, without --quick"),
    }
}

fn jdk_8(home: &Path) -> Result<String> {
    let jdk = vm_classpath::Jdk::open(home)?;
    ensure!(jdk.release() == 8, "taken for release {}", jdk.release());
    let path = ClassPath::builder().jdk(&jdk).open()?.path;
    ensure!(path.len() > 1, "its boot jars were not found");
    path.self_check()?;
    Ok(format!("it hides no class of {} jars", path.len()))
}

/// `zip` reads members with code of its own, and inflates with another library.
fn same_as_zip(jars: &[PathBuf]) -> Result<String> {
    let mut files = 0;
    for path in jars {
        let jar = Jar::open(path, &Options::new().manifests(false))?;
        let mut archive = zip::ZipArchive::new(std::io::BufReader::new(File::open(path)?))?;
        // A sample, as xtask is not optimised.
        for index in (0..archive.len()).step_by(16) {
            let (mut member, mut expected) = (archive.by_index(index)?, Vec::new());
            member.read_to_end(&mut expected)?;
            let ours = jar.read(member.name_raw())?.context("a member is missing")?;
            ensure!(ours == expected, "{}: member {index} differs", path.display());
            files += 1;
        }
    }
    ensure!(files > 0, "the corpus has no member");
    Ok(format!("{files} members of {} jars equal what `zip` reads", jars.len()))
}
