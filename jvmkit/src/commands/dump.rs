//! `jvmkit dump`.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use vm_classfile::print::Disassembly;
use vm_classfile::{Bytes, ClassFile};

use crate::class_path::{PathOptions, internal_name};
use crate::outcome::{Outcome, warn};

/// Print a class as `javap -v -p` does, even a broken one.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  jvmkit dump Main.class\n  \
                        jvmkit dump org.slf4j.Logger --cp 'app.jar:lib/*'")]
pub(crate) struct Args {
    /// A class file, or else the name of a class, with dots or slashes.
    #[arg(value_name = "FILE|CLASS")]
    subject: PathBuf,
    #[command(flatten)]
    path: PathOptions,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let subject = &args.subject;
    let bytes = if subject.exists() && !subject.is_dir() {
        read(subject).with_context(|| subject.display().to_string())?
    } else {
        find(&subject.to_string_lossy(), &args.path)?
    };
    if bytes.starts_with(b"PK") {
        let subject = subject.display();
        bail!("{subject} is a jar: name one of its classes, as in `dump CLASS --cp {subject}`");
    }

    let class = Disassembly::new(&bytes);
    let mut out = BufWriter::new(io::stdout().lock());
    write!(out, "{class}")?;
    out.flush()?;
    Ok(class.error().map_or(Outcome::Fine, |error| {
        warn(error);
        Outcome::Failed
    }))
}

/// Reads no more than it takes to see that a file is too large.
fn read(file: &Path) -> Result<Bytes> {
    let mut bytes = Vec::new();
    File::open(file)?.take(ClassFile::MAX_SIZE as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > ClassFile::MAX_SIZE {
        bail!("larger than the limit of {} MiB for a class file", ClassFile::MAX_SIZE >> 20);
    }
    Ok(bytes.into())
}

fn find(class: &str, options: &PathOptions) -> Result<Bytes> {
    let jdk = options.jdk()?;
    let path = options.open(jdk.as_ref())?.path;
    let hint = if jdk.is_none() { ", and no JDK was found (use --jdk)" } else { "" };
    match path.find_class(internal_name(class))? {
        Some(found) => Ok(found.bytes),
        None => bail!("{class} is neither a file nor on the class path{hint}"),
    }
}
