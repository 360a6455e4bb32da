//! The options that only `link` has.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use vm_classpath::sweep::Launch;

use crate::sweep::pattern::ClassPattern;

/// What these choose is a part of the classes, so it cannot stand for the whole.
const SELECTIONS: [&str; 5] = ["modules", "start_at", "stop_at", "shard", "methods"];

// A doc comment here would become the help of the command.
#[derive(Default, clap::Args)]
pub(crate) struct GateOptions {
    /// Report only what this class can reach, in TARGETs and --cp alike; may repeat. A missing class fails the run. Reflection is not followed.
    #[arg(long = "main", value_name = "CLASS", help_heading = "Gate")]
    #[arg(conflicts_with_all = SELECTIONS, conflicts_with = "isolate")]
    pub mains: Vec<String>,
    /// Fail only on findings that are not in this file, missing classes included.
    #[arg(long, value_name = "FILE", help_heading = "Gate")]
    pub baseline: Option<PathBuf>,
    /// Record today's findings in this file, and accept them.
    #[arg(long, value_name = "FILE", conflicts_with_all = SELECTIONS, help_heading = "Gate")]
    pub write_baseline: Option<PathBuf>,
    /// Leave out findings from or to these classes or packages: 'org.slf4j', 'a.b.*Test'; may repeat.
    #[arg(long = "ignore", value_name = "PATTERN", help_heading = "Gate")]
    pub ignored: Vec<ClassPattern>,

    /// Jars and directories of modules, as with java.
    #[arg(long, short = 'p', value_name = "PATH", help_heading = "Modules")]
    module_path: Option<OsString>,
    /// More root modules, or ALL-MODULE-PATH or ALL-SYSTEM; may repeat.
    #[arg(long, value_name = "MODULE,...", value_delimiter = ',', help_heading = "Modules")]
    add_modules: Vec<String>,
    /// As with java: java.base/sun.nio.ch=ALL-UNNAMED; may repeat.
    #[arg(long, value_name = "MODULE/PACKAGE=TO,...", visible_alias = "add-opens")]
    #[arg(value_parser = parse_export, help_heading = "Modules")]
    add_exports: Vec<[String; 3]>,
}

impl GateOptions {
    pub(in crate::sweep) fn launch(&self) -> Launch {
        let mut launch = self.mains.iter().fold(Launch::new(), Launch::main);
        launch =
            self.module_path.iter().flat_map(env::split_paths).fold(launch, Launch::module_path);
        launch = self.add_modules.iter().fold(launch, Launch::add_module);
        self.add_exports.iter().fold(launch, |launch, [module, package, to]| {
            to.split(',').fold(launch, |launch, to| launch.add_exports(module, package, to))
        })
    }

    /// Whether the run is about an application, even if it has no TARGET.
    pub(in crate::sweep) fn names_classes(&self) -> bool {
        !self.mains.is_empty() || self.module_path.is_some()
    }
}

fn parse_export(text: &str) -> Result<[String; 3], &'static str> {
    let parts = text.split_once('=').and_then(|(what, to)| {
        let (module, package) = what.split_once('/')?;
        Some([module, package, to]).filter(|parts| !parts.contains(&""))
    });
    let expected = "expected MODULE/PACKAGE=TO, such as java.base/sun.nio.ch=ALL-UNNAMED";
    Ok(parts.ok_or(expected)?.map(str::to_owned))
}
