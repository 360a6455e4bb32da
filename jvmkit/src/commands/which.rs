//! `jvmkit which`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use vm_classpath::{ClassPath, Entry, Jdk, Opened};

use crate::class_path::{PathOptions, internal_name};
use crate::escape::Escaped;
use crate::outcome::{Outcome, warn};
use crate::output::{FileKind, Output};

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

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let jdk = args.path.jdk()?;
    let opened @ Opened { path, jdk_positions, .. } = &args.path.open(jdk.as_ref())?;
    let class = internal_name(&args.class);
    let file = format!("{class}.class");

    let package = class.rsplit_once('/').map_or("", |(package, _)| package);
    let owner = jdk.as_ref().map(|jdk| Owner::of(jdk, package)).transpose()?.flatten();
    let mut copies = path.class_copies(&class)?;
    if owner.is_some_and(|it| !it.is_resolved) && copies.len() > 1 {
        copies.retain(|position| !jdk_positions.contains(position));
    }
    let mut entries = copies.iter().filter_map(|&position| path.entry(position));
    let supplier = entries.next();
    let bytes = supplier.map(|entry| entry.read(file.as_bytes())).transpose()?.flatten();
    let Some((supplier, found)) = supplier.zip(bytes) else {
        let hint = match nested_class(path, &class) {
            Some(nested) => format!("; did you mean '{}'?", nested.replace('/', ".")),
            None if jdk.is_none() => ", and no JDK was found (use --jdk)".to_owned(),
            None => String::new(),
        };
        warn(format_args!("{class} is not on the class path{hint}"));
        return Ok(Outcome::Failed);
    };
    if let Some(output) = &args.output {
        Output::new(output, FileKind::Class, args.path.inputs(opened))?.save(&found)?;
    }
    match (owner, jdk_positions.contains(&copies[0])) {
        (Some(Owner { module, is_resolved: true }), false) => {
            warn(format_args!("java -cp would not load {class}: its package belongs to {module}"));
        }
        (Some(Owner { module, is_resolved: false }), true) => warn(format_args!(
            "java -cp would not load {class}: {module} is not resolved by default \
             (use --add-modules {module})"
        )),
        _ => {}
    }

    let mut out = io::stdout().lock();
    writeln!(out, "{}", describe(&**supplier, &file))?;
    for entry in entries {
        let verdict = match entry.read(file.as_bytes()) {
            Ok(Some(bytes)) if bytes == found => "identical",
            Ok(Some(_)) => "different",
            Ok(None) | Err(_) => "unreadable",
        };
        writeln!(out, "  shadows {} ({verdict})", describe(&**entry, &file))?;
    }
    Ok(Outcome::Fine)
}

/// The module of the JDK that has a package.
#[derive(Clone, Copy)]
struct Owner<'a> {
    module: &'a str,
    /// If it is, `java` looks for the package there alone, and otherwise not there at all.
    is_resolved: bool,
}

impl<'a> Owner<'a> {
    fn of(jdk: &'a Jdk, package: &str) -> Result<Option<Self>> {
        let Some(module) = jdk.module_of_package(package) else { return Ok(None) };
        let all = jdk.declared_modules()?;
        let resolved = all.resolve(all.default_roots());
        let is_resolved = resolved.iter().any(|it| it.name.as_bytes() == module.as_bytes());
        Ok(Some(Self { module, is_resolved }))
    }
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
