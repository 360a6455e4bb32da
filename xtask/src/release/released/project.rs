//! A user's package, with each program as a binary, on the crates of one checkout.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::programs::{Program, blocks};
use crate::support::{cargo, stdout_of, target_dir};

/// The guide includes the tracepoints of minivm, and vm-trace's README has its own in a file.
const BUILD_SCRIPT: &str = r#"
fn main() -> Result<(), Box<dyn std::error::Error>> {
    vm_trace::codegen::Generator::new().file("vm.tdf").build()?;
    std::fs::create_dir_all("tests/demo")?;
    std::fs::copy(std::env::var("OUT_DIR")? + "/trace.rs", "tests/demo/vm.rs")?;
    Ok(vm_trace::codegen::Generator::new().file("minivm.tdf").build()?)
}
"#;

pub struct Project {
    name: &'static str,
    directory: PathBuf,
}

impl Project {
    /// It has the inputs of `release`, and depends on that release's crates as they are in `crates`.
    pub fn new(name: &'static str, scratch: &Path, release: &Path, crates: &Path) -> Result<Self> {
        let directory = scratch.join(name);
        fs::create_dir_all(directory.join("src/bin"))?;
        let dependency =
            |name: &str, more| format!("{name} = {{ path = {:?}{more} }}\n", crates.join(name));
        let mut manifest = format!(
            "[workspace]\n[package]\nname = \"{name}\"\nedition = \"2024\"\n\
             [profile.dev]\ndebug = false\nincremental = false\n\
             [build-dependencies]\n{}[dependencies]\n{}",
            dependency("vm-trace", r#", default-features = false, features = ["codegen"]"#),
            dependency("jvmkit", ", default-features = false"),
        );
        for entry in release.read_dir()? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            manifest.extend(name.starts_with("vm-").then(|| dependency(&name, "")));
        }
        fs::write(directory.join("Cargo.toml"), manifest)?;
        fs::write(directory.join("build.rs"), BUILD_SCRIPT)?;
        fs::write(directory.join("vm.tdf"), readme_tdf(release)?)?;
        fs::copy(release.join("examples/minivm/minivm.tdf"), directory.join("minivm.tdf"))?;
        fs::copy(crates.join("Cargo.lock"), directory.join("Cargo.lock"))?;
        Ok(Self { name, directory })
    }

    /// The path of the binary.
    pub fn build(&self, program: &Program) -> Result<PathBuf> {
        let binary = format!("{}-{}", self.name, program.name);
        fs::write(self.directory.join(format!("src/bin/{binary}.rs")), &program.source)?;
        let mut build = cargo();
        build.args(["build", "--quiet", "--bin", &binary, "--target-dir"]).arg(target_dir());
        stdout_of(build.arg("--manifest-path").arg(self.directory.join("Cargo.toml")))?;
        let kept = self.directory.join(&program.name);
        fs::rename(target_dir().join("debug").join(binary), &kept)?;
        Ok(kept)
    }
}

pub fn readme_tdf(release: &Path) -> Result<String> {
    let readme = fs::read_to_string(release.join("vm-trace/README.md"))?;
    let tdf = blocks(&readme, "text").find(|block| block.starts_with("Executable="));
    Ok(format!("{}\n", tdf.context("vm-trace's README shows no .tdf file")?))
}
