//! `cargo xtask package`: uses the packages as a stranger would, outside the checkout.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail, ensure};

use super::{Crate, published_crates};
use crate::support::{Jdk, Report, cargo, root, stdout_of, target_dir};

pub fn run() -> Result<ExitCode> {
    let crates = published_crates()?;
    let mut package = cargo();
    // Each package is built below, from its unpacked files.
    package.args(["package", "--no-verify"]);
    stdout_of(package.args(crates.iter().flat_map(|published| ["-p", &published.name])))?;

    let outside = tempfile::tempdir()?;
    let place = Place::new(outside.path(), &crates)?;
    let mut report = Report::default();
    for library in crates.iter().filter(|published| published.name != "jvmkit") {
        report.check(&library.name, place.readme_example(library));
    }
    let jvmkit = crates.iter().find(|published| published.name == "jvmkit").context("no jvmkit")?;
    let from_package = ["--path".into(), place.unpacked(jvmkit).display().to_string()];
    let from_git = ["--git".into(), format!("file://{}", root().display()), "jvmkit".into()];
    for (name, source) in
        [("install from the package", &from_package[..]), ("install from git", &from_git)]
    {
        match Jdk::installed().first() {
            Some(jdk) => report.check(name, place.install_and_sweep(source, jdk)),
            None => report.skip(name, "no JDK"),
        }
    }
    Ok(report.finish())
}

/// Whether a library, with its default features, has any business with a sibling or a heavy crate.
fn may_use(library: &str, used: &str) -> bool {
    match used {
        "vm-classfile" => {
            matches!(library, "vm-classpath" | "vm-cranelift" | "vm-jni" | "vm-loader")
        }
        "dashmap" | "libdeflater" | "rayon" | "zip" => library == "vm-classpath",
        "cranelift-codegen" => library == "vm-cranelift",
        _ => used != "clap" && !used.starts_with("vm-"),
    }
}

/// A directory with the unpacked packages, in which cargo takes those for the registry's.
struct Place<'a>(&'a Path);

impl<'a> Place<'a> {
    fn new(dir: &'a Path, crates: &[Crate]) -> Result<Self> {
        let place = Self(dir);
        let mut config = String::from("[patch.crates-io]\n");
        for published @ Crate { name, version, .. } in crates {
            let archive = target_dir().join(format!("package/{name}-{version}.crate"));
            stdout_of(Command::new("tar").arg("-xzf").arg(archive).current_dir(dir))?;
            config += &format!("{name} = {{ path = {:?} }}\n", place.unpacked(published));
        }
        fs::write(dir.join("patch.toml"), config)?;
        Ok(place)
    }

    fn unpacked(&self, published: &Crate) -> PathBuf {
        self.0.join(format!("{}-{}", published.name, published.version))
    }

    fn cargo(&self, dir: &Path) -> Command {
        let mut command = cargo();
        command.current_dir(dir).env("CARGO_TARGET_DIR", target_dir());
        command.arg("--config").arg(self.0.join("patch.toml"));
        command
    }

    /// Runs the README's examples in a new project that depends on what they use.
    fn readme_example(&self, library: &Crate) -> Result<String> {
        let Crate { name, version, .. } = library;
        let project = self.0.join(format!("uses-{name}"));
        fs::create_dir_all(project.join("src"))?;
        let readme = self.unpacked(library).join("README.md");
        let mut manifest = String::from("[package]\nname = \"user\"\nedition = \"2024\"\n");
        manifest += &format!("[dependencies]\n{name} = \"{version}\"\n");
        // A compiler's input is a parsed class.
        if name != "vm-classfile" && fs::read_to_string(&readme)?.contains("use vm_classfile") {
            manifest += &format!("vm-classfile = \"{version}\"\n");
        }
        fs::write(project.join("Cargo.toml"), manifest)?;
        // A doctest has no build script, so vm-trace's includes the generated code of its tests.
        let generated = self.unpacked(library).join("tests/demo/vm.rs");
        if generated.exists() {
            fs::create_dir_all(project.join("tests/demo"))?;
            fs::copy(generated, project.join("tests/demo/vm.rs"))?;
        }
        fs::write(project.join("src/lib.rs"), format!("#![doc = include_str!({readme:?})]\n"))?;

        let tests = stdout_of(self.cargo(&project).args(["test", "--doc"]))?;
        let examples = tests.lines().filter(|line| line.ends_with("... ok")).count();
        ensure!(examples > 0, "its README has no example");
        let tree =
            stdout_of(self.cargo(&project).args(["tree", "--prefix=none", "--edges=normal"]))?;
        let names = tree.lines().skip(1).filter_map(|line| line.split(' ').next());
        let used: BTreeSet<_> = names.filter(|used| used != name).collect();
        if let Some(unwanted) = used.iter().find(|used| !may_use(name, used)) {
            bail!("it pulls in {unwanted}");
        }
        Ok(format!(
            "{examples} README examples pass; it uses [{}]",
            Vec::from_iter(used).join(", ")
        ))
    }

    fn install_and_sweep(&self, source: &[String], jdk: &Jdk) -> Result<String> {
        let mut install = self.cargo(self.0);
        stdout_of(install.args(["install", "--force", "--root"]).arg(self.0).args(source))?;
        let mut sweep = Command::new(self.0.join("bin/jvmkit"));
        sweep.current_dir("/").args(["verify", "--format", "json", "--jdk"]).arg(&jdk.home);
        let summary: serde_json::Value = serde_json::from_str(&stdout_of(&mut sweep)?)?;
        let verified = summary["summary"]["ok"].as_u64().filter(|&count| count > 0);
        Ok(format!(
            "verifies {} classes of JDK {}",
            verified.context("no class is ok")?,
            jdk.release
        ))
    }
}
