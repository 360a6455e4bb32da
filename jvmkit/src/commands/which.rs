//! `jvmkit which`, and the class path options that other commands share with it.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use vm_classpath::{ClassPath, ClassPathBuilder, Entry, Jdk, Opened, Options, SearchPath};

use crate::outcome::{Outcome, warn};
use crate::text::Escaped;

/// Show which entry supplies a class, and every copy that it shadows.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  jvmkit which org.slf4j.Logger --cp 'app.jar:lib/*'")]
pub(crate) struct Args {
    /// The class, with dots or slashes.
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    class: String,
    #[command(flatten)]
    path: PathOptions,
    /// Save the bytes of the class.
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

// Where classes come from. A doc comment here would become the help of each command.
#[derive(clap::Args)]
pub(crate) struct PathOptions {
    /// The JDK, 8 or newer. Default: JAVA_HOME, then java on PATH.
    #[arg(long, value_name = "HOME")]
    pub jdk: Option<PathBuf>,
    /// Where to find other classes, in `java -cp` syntax or as @argfile. The last one counts.
    #[arg(long, value_name = "PATH", visible_alias = "class-path", overrides_with = "cp")]
    pub cp: Option<OsString>,
    /// Behave as Java N for class versions and multi-release jars. Default: the JDK's release.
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

    /// Opens the JDK and `--cp`, and prints the warnings.
    pub(crate) fn open(&self, jdk: Option<&Jdk>) -> Result<Opened> {
        let opened = self.builder(jdk)?.open()?;
        opened.warnings.iter().for_each(warn);
        Ok(opened)
    }
}

/// The internal name of a class that a user wrote with dots or slashes, or as its file.
pub(crate) fn internal_name(class: &str) -> String {
    class.strip_suffix(".class").unwrap_or(class).replace('.', "/")
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let jdk = args.path.jdk()?;
    let Opened { path, jdk_positions, .. } = args.path.open(jdk.as_ref())?;
    let class = internal_name(&args.class);
    let file = format!("{class}.class");

    let copies = path.class_copies(&class)?;
    let Some(found) = path.find_class(&class)? else {
        let hint = match nested_class(&path, &class) {
            Some(nested) => format!("; did you mean '{}'?", nested.replace('/', ".")),
            None if jdk.is_none() => ", and no JDK was found (use --jdk)".to_owned(),
            None => String::new(),
        };
        warn(format_args!("{class} is not on the class path{hint}"));
        return Ok(Outcome::Failed);
    };
    if let Some(output) = &args.output {
        let mut file = super::output::create(output, path.entries().map(|entry| entry.path()))?;
        file.write_all(&found.bytes).with_context(|| output.display().to_string())?;
    }
    let package = class.rsplit_once('/').map_or("", |(package, _)| package);
    if let Some(module) = jdk.as_ref().and_then(|jdk| jdk.module_of_package(package))
        && !jdk_positions.contains(&found.position)
    {
        warn(format_args!("java -cp would not load {class}: its package belongs to {module}"));
    }

    let mut out = io::stdout().lock();
    writeln!(out, "{}", describe(found.entry, &file))?;
    for entry in copies.iter().skip(1).filter_map(|&position| path.entry(position)) {
        let verdict = match entry.read(file.as_bytes()) {
            Ok(Some(bytes)) if bytes == found.bytes => "identical",
            Ok(Some(_)) => "different",
            Ok(None) | Err(_) => "unreadable",
        };
        writeln!(out, "  shadows {} ({verdict})", describe(&**entry, &file))?;
    }
    Ok(Outcome::Fine)
}

/// The class that a name from source code means: `Map$Entry` for `Map.Entry`.
fn nested_class(path: &ClassPath, class: &str) -> Option<String> {
    let mut name = class.to_owned();
    while let Some(slash) = name.rfind('/') {
        name.replace_range(slash..=slash, "$");
        if let Ok(Some(_)) = path.locate_class(&name) {
            return Some(name);
        }
    }
    None
}

fn describe(entry: &dyn Entry, file: &str) -> Escaped<String> {
    let path = entry.path().display();
    Escaped(match entry.module_of(file.as_bytes()) {
        Some(module) => format!("{path} (module {module})"),
        None => path.to_string(),
    })
}
