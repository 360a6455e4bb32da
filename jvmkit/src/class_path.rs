//! How commands are told where classes are, and which one is meant.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use vm_classpath::{ClassPath, ClassPathBuilder, Jdk, Opened, Options, SearchPath, WarningKind};

use crate::outcome::warn;

// Where classes come from. A doc comment here would become the help of each command.
#[derive(clap::Args)]
pub(crate) struct PathOptions {
    /// The JDK, 8 or newer. Default: JAVA_HOME, then java on PATH.
    #[arg(long, value_name = "HOME")]
    pub jdk: Option<PathBuf>,
    /// Where to find other classes, in `java -cp` syntax or as @argfile. The last one counts.
    #[arg(long, value_name = "PATH", visible_alias = "class-path", overrides_with = "cp")]
    pub cp: Option<OsString>,
    /// Behave as Java N for class versions and in reading jars. Default: the JDK's release.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub release: Option<u16>,
    /// Ignore Class-Path and Multi-Release in manifests, as the boot loader does.
    #[arg(long)]
    pub no_manifests: bool,
    /// Keep the index of the jars in this file, so that the next run opens only those it needs.
    #[arg(long, value_name = "FILE")]
    pub archive: Option<PathBuf>,
}

impl PathOptions {
    /// The JDK that was named, or else the one that is installed, if any.
    pub(crate) fn jdk(&self) -> Result<Option<Jdk>> {
        Ok(match &self.jdk {
            Some(home) => Some(Jdk::open(home)?),
            None => Jdk::discover()?,
        })
    }

    /// A builder with these options, to which a command may add targets and threads.
    pub(crate) fn builder(&self, jdk: Option<&Jdk>) -> Result<ClassPathBuilder> {
        let mut options = Options::new().manifests(!self.no_manifests);
        if let Some(release) = self.release {
            options = options.release(release);
        }
        let mut builder = ClassPath::builder().options(options);
        if let Some(jdk) = jdk {
            builder = builder.jdk(jdk);
        }
        if let Some(value) = &self.cp {
            builder = builder.search_path(SearchPath::parse(value)?);
        }
        if let Some(file) = &self.archive {
            builder = builder.archive(file);
        }
        Ok(builder)
    }

    /// The files behind a class path that was opened with these options, skipped ones too.
    pub(crate) fn inputs<'a>(&'a self, opened: &'a Opened) -> impl Iterator<Item = &'a Path> {
        let argfile = self.cp.as_ref().and_then(|value| value.to_str()?.strip_prefix('@'));
        let skipped = opened.warnings.iter().map(|warning| warning.cause().path());
        let entries = opened.path.entries().map(|entry| entry.path());
        entries.chain(skipped).chain(argfile.map(Path::new))
    }

    /// Opens the JDK and `--cp`, and prints the warnings.
    pub(crate) fn open(&self, jdk: Option<&Jdk>) -> Result<Opened> {
        let opened = self.builder(jdk)?.open()?;
        opened.warnings.iter().for_each(warn);
        Ok(opened)
    }
}

/// Fails if an archive inside a target was unreadable, so that a sweep has left it out.
pub(crate) fn ensure_all_parts_read(opened: &Opened) -> Result<()> {
    let unread = opened.warnings.iter().filter(|it| it.kind() == WarningKind::UnreadPart).count();
    ensure!(unread == 0, "not all was judged: {unread} of the archives inside cannot be read");
    Ok(())
}

/// The internal name of a class that a user wrote with dots or slashes, or as its file.
pub(crate) fn internal_name(class: &str) -> String {
    class.strip_suffix(".class").unwrap_or(class).replace('.', "/")
}
