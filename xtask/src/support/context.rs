//! Where a run finds its inputs, and where it may write.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};

use super::{Jdk, Minivm, cargo, root, target_dir};

const ORACLES: [&str; 5] = ["awfy", "gcviewer", "gcviewer-samples", "gc-jdks", "traceformat"];

#[derive(clap::Args)]
pub struct Options {
    /// A directory of real class paths: `debian/*.jar`, `spark/*.jar`, `jdk8`, `jdk26`, `jdk27`.
    corpus: Option<PathBuf>,
    /// Only these areas, separated by commas.
    #[arg(long, value_name = "AREA", value_delimiter = ',')]
    pub only: Vec<String>,
    /// A slice that is small enough for CI.
    #[arg(long)]
    quick: bool,
    /// Decides every generated input.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many inputs to generate, instead of each check's own number.
    #[arg(long)]
    count: Option<usize>,
    /// A JDK to compare with; may repeat. Default: each one of 17 or newer that is installed.
    #[arg(long = "jdk", value_name = "HOME")]
    jdks: Vec<PathBuf>,
    /// The directory of third-party sample files. Default: `shared`, beside the checkout.
    #[arg(long, value_name = "DIR")]
    shared: Option<PathBuf>,
    /// The class path of a tool that was built elsewhere: `gcviewer=PATH`, `traceformat=PATH`.
    /// Also `gcviewer-samples=DIR`, and `gc-jdks=HOME:HOME` for more JDKs to make GC logs with.
    /// `awfy=PATH` is the classes of Are-We-Fast-Yet.
    #[arg(long = "oracle", value_name = "NAME=PATH")]
    oracles: Vec<String>,
    /// Have the area `openjdk` run only these folders or files below OpenJDK's `test`, under jtreg.
    #[arg(long, value_name = "PATH", value_delimiter = ',')]
    jtreg: Vec<String>,
    /// Have minivm compile at thresholds of 1 under jtreg.
    #[arg(long)]
    jtreg_eager: bool,
    /// Use this jvmkit binary instead of building one.
    #[arg(long, value_name = "FILE")]
    jvmkit: Option<PathBuf>,
    /// Use the `minivm` and `libjvm.so` in this directory instead of building them.
    #[arg(long, value_name = "DIR")]
    minivm: Option<PathBuf>,
}

pub struct Context {
    options: Options,
    /// Oldest first.
    pub jdks: Vec<Jdk>,
    pub seed: u64,
    pub quick: bool,
}

impl Context {
    pub fn new(options: Options) -> Result<Self> {
        if let Some(corpus) = &options.corpus {
            ensure!(corpus.is_dir(), "{}: no such corpus directory", corpus.display());
        }
        if let Some(shared) = &options.shared {
            ensure!(shared.is_dir(), "{}: no such directory", shared.display());
        }
        for oracle in &options.oracles {
            let is_known =
                matches!(oracle.split_once('='), Some((name, _)) if ORACLES.contains(&name));
            ensure!(is_known, "--oracle {oracle}: expected NAME=PATH with one of {ORACLES:?}");
        }
        let jdks = match options.jdks.as_slice() {
            [] => Jdk::installed(),
            homes => homes.iter().map(|home| Jdk::at(home)).collect::<Result<_>>()?,
        };
        Ok(Self { jdks, seed: options.seed, quick: options.quick, options })
    }

    /// How many inputs a check generates.
    pub fn count(&self, quick: usize, full: usize) -> usize {
        self.options.count.unwrap_or(if self.quick { quick } else { full })
    }

    /// One in how many programs minivm runs with these flags. Some make each take seconds.
    pub fn stride(&self, flags: &[&str]) -> usize {
        let is_slow = |flag: &&str| ["-Xbatch", "-Xcomp", "-XX:+CollectAlways"].contains(flag);
        if self.quick && flags.iter().any(is_slow) { 5 } else { 1 }
    }

    pub fn jdk(&self, release: u16) -> Option<&Jdk> {
        self.jdks.iter().find(|jdk| jdk.release == release)
    }

    /// A part of the corpus, if it is there.
    pub fn corpus(&self, part: &str) -> Option<PathBuf> {
        self.options.corpus.as_ref()?.join(part).canonicalize().ok()
    }

    /// The jars of a part of the corpus, sorted. `None` if it has none, as a sweep of no jars
    /// would take the JDK for them.
    pub fn corpus_jars(&self, part: &str) -> Option<Vec<PathBuf>> {
        let files = self.corpus(part)?.read_dir().ok()?.flatten().map(|entry| entry.path());
        let mut jars: Vec<_> =
            files.filter(|f| f.extension().is_some_and(|e| e == "jar")).collect();
        jars.sort();
        Some(jars).filter(|jars| !jars.is_empty())
    }

    /// A third-party sample file or directory, if it is there.
    pub fn shared(&self, path: &str) -> Option<PathBuf> {
        let beside = || root().join("../shared");
        self.options.shared.clone().unwrap_or_else(beside).join(path).canonicalize().ok()
    }

    /// The class path given with `--oracle NAME=PATH`.
    pub fn oracle(&self, name: &str) -> Option<&str> {
        self.options.oracles.iter().find_map(|o| o.strip_prefix(name)?.strip_prefix('='))
    }

    /// Those of `--jtreg`.
    pub fn jtreg_paths(&self) -> Vec<&str> {
        self.options.jtreg.iter().map(String::as_str).collect()
    }

    /// What minivm gets under jtreg.
    pub fn jtreg_flags(&self) -> &'static [&'static str] {
        if self.options.jtreg_eager { Minivm::EAGER } else { &[] }
    }

    /// An empty directory that stays after the run, so that a difference can be looked at.
    pub fn scratch(&self, name: &str) -> Result<PathBuf> {
        let dir = target_dir().join("xtask").join(name);
        if dir.exists() {
            fs::remove_dir_all(&dir)?;
        }
        fs::create_dir_all(&dir).with_context(|| dir.display().to_string())?;
        Ok(dir)
    }

    /// The path of an up-to-date jvmkit binary.
    pub fn jvmkit(&self) -> Result<PathBuf> {
        match &self.options.jvmkit {
            Some(given) => given.canonicalize().with_context(|| given.display().to_string()),
            None => self.release_binary("jvmkit"),
        }
    }

    /// An up-to-date minivm.
    pub fn minivm(&self) -> Result<Minivm> {
        match &self.options.minivm {
            Some(given) => {
                given.canonicalize().map(Minivm).with_context(|| given.display().to_string())
            }
            None => Minivm::build(),
        }
    }

    /// The path of an up-to-date `jvmkit` or `minivm`.
    pub fn release_binary(&self, package: &str) -> Result<PathBuf> {
        let built = if package == "minivm" { self.minivm() } else { Minivm::build() };
        Ok(built?.0.join(package))
    }

    /// `cargo bench` for one benchmark of one package.
    pub fn cargo_bench(&self, package: &str, bench: &str) -> Command {
        self.cargo_bench_as("bench", package, bench)
    }

    /// The same with another Cargo profile.
    pub fn cargo_bench_as(&self, profile: &str, package: &str, bench: &str) -> Command {
        let mut command = cargo();
        command.args([
            "bench",
            "--quiet",
            "--profile",
            profile,
            "-p",
            package,
            "--bench",
            bench,
            "--",
        ]);
        command
    }
}
