//! `jvmkit dump` says all that `javap -v -p` says, in the same order.
//!
//! The two are compared word by word, as spacing and punctuation differ. Left out are javap's lines
//! about the file, and the declaration of the class, which its releases spell differently.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result, bail, ensure};

use super::jdk_classes::{JdkClass, image_of};
use crate::support::{Context, Jdk, Report, measure, stdout_of};

pub fn compare(context: &Context, jdk: &Jdk, classes: &[JdkClass]) -> Result<String> {
    let files = sample(context, jdk, classes)?;
    let jvmkit = context.jvmkit()?;
    let mut javap = jdk.tool("javap");
    let theirs = stdout_of(javap.args(["-J-Dfile.encoding=UTF-8", "-v", "-p"]).args(&files))?;
    let theirs = format!("\n{theirs}");
    let listings: Vec<_> = theirs.split("\nClassfile ").skip(1).collect();
    ensure!(listings.len() == files.len(), "javap printed {} classes", listings.len());

    let mut words = 0;
    for (file, theirs) in files.iter().zip(listings) {
        let ours = stdout_of(Command::new(&jvmkit).arg("dump").arg(file))?;
        words += same_words(theirs, &ours).with_context(|| file.display().to_string())?;
    }
    Ok(format!("all {words} words of javap on {} classes", files.len()))
}

pub fn bench(context: &Context, jdk: &Jdk, report: &mut Report) -> Result<()> {
    const CLASS: &str = "java.lang.String";
    let theirs = measure(jdk.tool("javap").args(["-v", "-p", CLASS]))?;
    let mut dump = Command::new(context.jvmkit()?);
    let ours = measure(dump.args(["dump", CLASS, "--jdk"]).arg(&jdk.home))?;
    ensure!([theirs.exit_status, ours.exit_status] == [Some(0); 2], "{CLASS} was not printed");
    let ratio = theirs.wall.div_duration_f64(ours.wall);
    let figure =
        format!("{ratio:.0} times as fast ({:.0?} against {:.0?})", ours.wall, theirs.wall);
    report.figure("dump of String against javap", figure);
    Ok(())
}

/// Our classes with rare attributes, module declarations, and seeded picks from the JDK.
fn sample(context: &Context, jdk: &Jdk, classes: &[JdkClass]) -> Result<Vec<PathBuf>> {
    let scratch = context.scratch(&format!("dump-{}", jdk.release))?;
    let mut files = class_files(&jdk.compile("classfile")?)?;
    let mut save = |name: &str, bytes: &[u8]| {
        let file = scratch.join(format!("{}.class", name.replace('/', ".")));
        files.push(file.clone());
        fs::write(file, bytes)
    };
    let image = image_of(jdk)?;
    for module in image.modules() {
        save(module, &image.read_in_module(module, "module-info.class")?.unwrap_or_default())?;
    }
    let mut random = fastrand::Rng::with_seed(context.seed);
    for class in random.choose_multiple(classes, context.count(40, 1500)) {
        save(&class.name, &class.bytes)?;
    }
    Ok(files)
}

fn class_files(directory: &Path) -> Result<Vec<PathBuf>> {
    directory.read_dir()?.map(|entry| Ok(entry?.path())).collect()
}

fn same_words(theirs: &str, ours: &str) -> Result<usize> {
    let mut ours = facts(ours).flat_map(words);
    let mut count = 0;
    for line in facts(theirs) {
        for word in words(line) {
            let found = ours.next().unwrap_or_default();
            // javap 25 has no name for these two kinds of constant.
            let is_unnamed = word == "Unknown" && matches!(found.as_str(), "Module" | "Package");
            if found != word && !is_unnamed {
                bail!("javap has {word:?} where we have {found:?}, in: {}", line.trim());
            }
            count += 1;
        }
    }
    ensure!(count > 0 && ours.next().is_none(), "we print more than javap");
    Ok(count)
}

/// The lines from the version on, without our offsets of frames.
fn facts(listing: &str) -> impl Iterator<Item = &str> {
    let lines = listing.lines().skip_while(|line| !line.contains("minor version"));
    lines.map(|line| match line.split_once("// at ") {
        Some((frame, _)) if frame.trim().starts_with("frame_type") => frame,
        _ => line,
    })
}

/// The ASCII words and numbers of a line. The two tools escape different characters.
fn words(line: &str) -> Vec<String> {
    let mut pieces = line.split("\\u");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        plain.push(' ');
        let is_escape = piece.bytes().take_while(u8::is_ascii_hexdigit).count() >= 4;
        plain.push_str(if is_escape { &piece[4..] } else { piece });
    }
    let tokens = plain.split(|c: char| !c.is_ascii_alphanumeric() && !"#-._".contains(c));
    let tokens = tokens.flat_map(|token| match float(token) {
        Some(number) => vec![number],
        None => token.split('.').map(String::from).collect(),
    });
    tokens.filter(|word| !word.is_empty()).collect()
}

/// One spelling for a `float` or a `double`: Java does not always print the fewest digits.
fn float(token: &str) -> Option<String> {
    let single = token.strip_suffix('f').and_then(|digits| digits.parse::<f32>().ok());
    let double = token.strip_suffix('d').and_then(|digits| digits.parse::<f64>().ok());
    single.map(|number| format!("{number:?}f")).or(double.map(|number| format!("{number:?}d")))
}
