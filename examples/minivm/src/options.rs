//! The command line, which is `java`'s.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use vm_cranelift::Optimization;
use vm_gc_verbose::LogFile;

/// What `--help` prints.
pub const USAGE: &str = "\
Usage: minivm [OPTIONS] MAIN [ARGS...]

Options:
  --jdk HOME               A JDK 17 [default: JAVA_HOME, then the java on PATH]
  -cp PATH                 Where classes are found [default: CLASSPATH, then .]
  -DNAME=VALUE             Set a system property
  -Xint                    Interpret every method (the default)
  -Xcomp[:none]            Compile every method at its first call [without optimising]
  -XmxSIZE                 The most that live objects may take, such as 8m [default: 256m]
  -Xverbosegclog[:FILE]    Log collections in OpenJ9's XML
  -Xtrace:OPTIONS          Turn on the tracepoints of minivm.tdf
  -XX:+CollectAlways       Collect at every allocation, to test the reference maps
  -XX:-UsePerfData         Publish no counters for jstat

Example:
  minivm -cp classes -Xmx8m -Xverbosegclog:gc.xml -Xtrace:print=minivm{gc} Main
";

const HEAP_SIZES: std::ops::RangeInclusive<usize> = 1 << 20..=8 << 30;

/// What a command line asks for.
#[derive(Debug)]
pub enum Request {
    /// To run a program.
    Run(Box<Options>),
    /// To see [`USAGE`].
    Help,
}

/// Which program to run, and how.
#[derive(Debug, Default)]
pub struct Options {
    pub(crate) jdk: Option<PathBuf>,
    pub(crate) class_path: OsString,
    pub(crate) properties: Vec<(String, String)>,
    pub(crate) compile: Option<Optimization>,
    pub(crate) max_heap: usize,
    pub(crate) collect_always: bool,
    pub(crate) publish_counters: bool,
    pub(crate) gc_log: Option<LogFile>,
    pub(crate) trace: Vec<String>,
    pub(crate) main_class: String,
    pub(crate) arguments: Vec<String>,
}

impl Options {
    /// Reads the words that follow the command's name.
    pub fn parse(words: impl IntoIterator<Item = OsString>) -> Result<Request> {
        let mut options = Self {
            class_path: std::env::var_os("CLASSPATH").unwrap_or_else(|| ".".into()),
            max_heap: 256 << 20,
            publish_counters: true,
            ..Self::default()
        };
        let mut words = words.into_iter();
        options.main_class = loop {
            let word = text(words.next().context("no main class is named; see --help")?);
            let mut value = || words.next().with_context(|| format!("{word} needs a value"));
            match word.as_str() {
                "-h" | "-help" | "--help" => return Ok(Request::Help),
                "--jdk" => options.jdk = Some(value()?.into()),
                "-cp" | "-classpath" | "--class-path" => options.class_path = value()?,
                "-Xint" => options.compile = None,
                "-Xcomp" | "-Xcomp:speed" => options.compile = Some(Optimization::Speed),
                "-Xcomp:none" => options.compile = Some(Optimization::None),
                "-Xverbosegclog" => options.gc_log = Some(LogFile::default()),
                "-XX:+CollectAlways" => options.collect_always = true,
                "-XX:-UsePerfData" => options.publish_counters = false,
                _ if word.starts_with('-') => options.set_joined(&word)?,
                _ => break word,
            }
        };
        options.arguments = words.map(text).collect();
        Ok(Request::Run(Box::new(options)))
    }

    /// Takes an option whose value is part of the same word.
    fn set_joined(&mut self, word: &str) -> Result<()> {
        if let Some(size) = word.strip_prefix("-Xmx") {
            let size = parse_size(size).filter(|size| HEAP_SIZES.contains(size));
            self.max_heap = size.with_context(|| format!("{word} is not a size from 1m to 8g"))?;
        } else if let Some(file) = word.strip_prefix("-Xverbosegclog:") {
            self.gc_log = Some(file.parse()?);
        } else if let Some(options) = word.strip_prefix("-Xtrace:") {
            self.trace.push(options.into());
        } else if let Some(property) = word.strip_prefix("-D") {
            let (name, value) = property.split_once('=').unwrap_or((property, ""));
            self.properties.push((name.into(), value.into()));
        } else {
            bail!("there is no option {word}; see --help");
        }
        Ok(())
    }
}

fn text(word: OsString) -> String {
    word.to_string_lossy().into_owned()
}

fn parse_size(text: &str) -> Option<usize> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = match &text[digits.len()..] {
        "" => 1,
        "k" | "K" => 1 << 10,
        "m" | "M" => 1 << 20,
        "g" | "G" => 1 << 30,
        _ => return None,
    };
    digits.parse::<usize>().ok()?.checked_mul(unit)
}
