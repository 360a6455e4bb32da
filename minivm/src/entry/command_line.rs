//! The command line, which is `java`'s.

use std::collections::VecDeque;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use vm_classpath::{SearchPath, read_argfile, split_arguments};

use crate::console::warning;
use crate::release::Release;

/// What `--help` prints.
pub const USAGE: &str = "\
Usage: minivm [OPTIONS] MAIN [ARGS...]
       minivm [OPTIONS] -jar FILE [ARGS...]
       minivm [OPTIONS] -m MODULE[/MAIN] [ARGS...]
       minivm [OPTIONS] Source.java [ARGS...]

It takes java's options and @argfiles, and ignores those that only tune HotSpot. Among them:
  --jdk HOME               A JDK from 17 to 25 [default: JAVA_HOME, then the java on PATH]
  -cp PATH                 Where classes are found [default: CLASSPATH, then .]
  -DNAME=VALUE             Set a system property
  -Xmixed                  Compile hot methods in the background (the default)
  -Xint                    Interpret every method
  -Xcomp[:none]            Compile every method at its first call [without optimising]
  -XmxSIZE, -XmsSIZE       The largest and the first size of the heap [default: a quarter of the memory]
  -XssSIZE                 The size of a thread's stack [default: 1m]
  -Xverbosegclog[:FILE]    Log collections in OpenJ9's XML
  -Xtrace:OPTIONS          Turn on the tracepoints of minivm.tdf
  -XX:Collector=PLAN       GenImmix (the default), StickyImmix, Immix or SemiSpace
  -XX:+CollectAlways       Collect at every allocation, to test the reference maps
  -XX:-UsePerfData         Publish no counters for jstat

Example:
  minivm -cp classes -Xmx8m -Xverbosegclog:gc.xml -Xtrace:print=minivm{gc} Main
";

/// The options that the VM takes with `=`, and the launcher also with a space.
const WITH_VALUE: [&str; 9] = [
    "--add-exports",
    "--add-modules",
    "--add-opens",
    "--add-reads",
    "--enable-native-access",
    "--limit-modules",
    "--module-path",
    "--patch-module",
    "--upgrade-module-path",
];

/// How the main class is named. The numbers are those of the JDK's `LauncherHelper`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Class = 1,
    Jar,
    Module,
    Source,
}

/// What is printed once the VM has started.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    /// To standard error, or else to standard output.
    Version {
        to_errors: bool,
    },
    Settings(String),
    Modules,
    ResolvedModules,
    Module(String),
}

#[derive(Debug, Default)]
pub struct CommandLine {
    pub wants_help: bool,
    pub jdk: Option<PathBuf>,
    /// For the VM.
    pub options: Vec<String>,
    pub reports: Vec<Report>,
    /// None is needed after a report that ends the run.
    pub main: Option<(Mode, OsString)>,
    pub is_dry_run: bool,
    pub arguments: Vec<OsString>,
}

/// The words that are left, with each `@argfile` expanded when its turn comes.
struct Words {
    rest: VecDeque<OsString>,
    /// How many at the front are from a file, and so are not expanded again.
    expanded: usize,
    expands: bool,
}

impl Words {
    fn next(&mut self) -> Result<Option<OsString>> {
        loop {
            let Some(word) = self.rest.pop_front() else { return Ok(None) };
            let is_from_file = self.expanded > 0;
            self.expanded = self.expanded.saturating_sub(1);
            match word
                .to_str()
                .and_then(|it| it.strip_prefix('@'))
                .filter(|it| self.expands && !is_from_file && !it.is_empty())
            {
                Some(escaped) if escaped.starts_with('@') => return Ok(Some(escaped.into())),
                Some(file) => {
                    let words = read_argfile(file)?;
                    self.expanded = words.len();
                    words.into_iter().rev().for_each(|word| self.rest.push_front(word));
                }
                None => return Ok(Some(word)),
            }
        }
    }
}

impl CommandLine {
    /// Reads the words that follow the command's name.
    pub fn parse(words: Vec<OsString>) -> Result<Self> {
        const EXTRA: &str = "JDK_JAVA_OPTIONS";
        let extra = env::var_os(EXTRA)
            .inspect(|text| warning!("NOTE: Picked up {EXTRA}: {}", text.display()));
        let rest = split_arguments(extra.unwrap_or_default().as_encoded_bytes())
            .into_iter()
            .chain(words)
            .collect();
        let (mut line, mut words) = (Self::default(), Words { rest, expanded: 0, expands: true });
        line.options
            .extend(env::var_os("CLASSPATH").map(|path| class_path(&path.to_string_lossy())));

        let (mut mode, mut ends_early) = (Mode::Class, false);
        while let Some(word) = words.next()? {
            let text = word.to_string_lossy().into_owned();
            if !text.starts_with('-') {
                let is_source =
                    mode == Mode::Class && text.ends_with(".java") && Path::new(&word).exists();
                let has_path = line.options.iter().any(|it| it.starts_with("-Djava.class.path="));
                line.options.extend((mode == Mode::Class && !has_path).then(|| class_path(".")));
                line.main = Some((if is_source { Mode::Source } else { mode }, word));
                break;
            }
            let (option, joined) = match text.split_once('=') {
                Some((option, value)) if text.starts_with("--") => (option, Some(value.to_owned())),
                _ => (&*text, None),
            };
            let mut value = || match joined.clone() {
                Some(value) => Ok(value),
                None => words
                    .next()?
                    .map(|it| it.to_string_lossy().into_owned())
                    .with_context(|| format!("{option} needs a value")),
            };
            let mut report = |report, ends| {
                line.reports.push(report);
                ends_early |= ends;
            };
            match option {
                "-h" | "-help" | "--help" | "-?" | "-X" | "--help-extra" => {
                    return Ok(Self { wants_help: true, ..line });
                }
                "-version" | "--version" => {
                    report(Report::Version { to_errors: option == "-version" }, true);
                    break;
                }
                "-showversion" | "--show-version" => {
                    report(Report::Version { to_errors: option == "-showversion" }, false)
                }
                "--list-modules" => report(Report::Modules, true),
                "--show-module-resolution" => {
                    line.options.push("-Djdk.module.showModuleResolution=true".into())
                }
                "--show-resolved-modules" => report(Report::ResolvedModules, false),
                "-d" | "--describe-module" => report(Report::Module(value()?), true),
                _ if option.starts_with("-XshowSettings") => {
                    report(Report::Settings(text.clone()), false)
                }
                "--jdk" => line.jdk = Some(value()?.into()),
                "-cp" | "-classpath" | "--class-path" => line.options.push(class_path(&value()?)),
                "-p" => line.options.push(format!("--module-path={}", value()?)),
                _ if WITH_VALUE.contains(&option) => {
                    line.options.push(format!("{option}={}", value()?))
                }
                "-jar" => mode = Mode::Jar,
                "-m" | "--module" => {
                    line.main = Some((Mode::Module, value()?.into()));
                    break;
                }
                "--source" => {
                    line.options.push(format!("-Djdk.internal.javac.source={}", value()?));
                    mode = Mode::Source;
                }
                "--dry-run" => line.is_dry_run = true,
                "--disable-@files" => words.expands = false,
                "--validate-modules" => {
                    line.options.push("-Djdk.module.validation=true".into());
                    ends_early = true;
                }
                _ if ["-ms", "-mx", "-ss"].iter().any(|old| option.starts_with(old)) => {
                    line.options.push(format!("-X{}", &option[1..]))
                }
                "-verify" => line.options.push("-Xverify:all".into()),
                "-noverify" => line.options.push("-Xverify:none".into()),
                "-verbosegc" => line.options.push("-verbose:gc".into()),
                "-Xdiag" => line.options.push("-Dsun.java.launcher.diag=true".into()),
                _ if matches!(option, "-server" | "-client") || option.starts_with("-splash:") => {}
                _ => line.options.push(text.clone()),
            }
        }
        line.arguments = words.rest.into();
        if ends_early || line.main.is_none() && !line.reports.is_empty() {
            line.main = None;
        } else {
            line.describe_main()?;
        }
        Ok(line)
    }

    /// Tells the JDK what it is to run, as its own launcher does.
    fn describe_main(&mut self) -> Result<()> {
        let (mode, what) = self.main.as_ref().context("no main class is named; see --help")?;
        let what = what.to_string_lossy();
        self.options.extend(match mode {
            Mode::Class => None,
            Mode::Jar => Some(format!("-Djava.class.path={what}")),
            Mode::Module => {
                Some(format!("-Djdk.module.main={}", what.split('/').next().unwrap_or_default()))
            }
            Mode::Source => Some("--add-modules=ALL-DEFAULT".into()),
        });
        self.options.push("-Dsun.java.launcher=SUN_STANDARD".into());
        Ok(())
    }

    /// What `jps` shows.
    pub fn command(&self, release: Release) -> Option<String> {
        let (mode, what) = self.main.as_ref()?;
        let launcher = (*mode == Mode::Source).then(|| release.source_launcher().into());
        let words = [what].into_iter().chain(&self.arguments).map(|word| word.to_string_lossy());
        Some(Vec::from_iter(launcher.into_iter().chain(words)).join(" "))
    }
}

/// The option for a class path, with its wildcards expanded.
fn class_path(list: &str) -> String {
    let expand = |element: &str| match element.ends_with('*') {
        true => SearchPath::parse_list(element)
            .elements()
            .iter()
            .map(|it| it.display().to_string())
            .collect(),
        false => vec![element.to_owned()],
    };
    format!("-Djava.class.path={}", list.split(':').flat_map(expand).collect::<Vec<_>>().join(":"))
}
