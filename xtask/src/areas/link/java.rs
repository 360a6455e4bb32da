//! A JVM that is asked to link, and the comparison of its answers.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Result, ensure};
use vm_classpath::ClassPath;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::support::Jdk;

/// The options that make `java` link without verifying.
pub const UNVERIFIED: [&str; 2] =
    ["-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"];

/// The result of a line on which `java` itself died.
pub const CRASHED: &str = "crashed";

/// A JDK with its classes, and with `Calls.java` compiled for it.
pub struct Java<'a> {
    pub jdk: &'a Jdk,
    pub classes: ClassPath,
    driver: std::path::PathBuf,
}

impl<'a> Java<'a> {
    pub fn new(jdk: &'a Jdk) -> Result<Self> {
        let opened = ClassPath::builder().jdk(&vm_classpath::Jdk::open(&jdk.home)?).open()?;
        Ok(Self { jdk, classes: opened.path, driver: jdk.compile("link")? })
    }

    /// What `Calls.java` prints for each line.
    pub fn run(
        &self,
        scratch: &Path,
        options: &[&str],
        path: &[&Path],
        lines: &[String],
    ) -> Result<Vec<String>> {
        let script = scratch.join("calls.txt");
        let path = std::env::join_paths([self.driver.as_path()].iter().chain(path))?;
        let mut results = Vec::new();
        while results.len() < lines.len() {
            fs::write(&script, lines[results.len()..].join("\n"))?;
            let mut java = self.jdk.tool("java");
            java.args([
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-XX:+SuppressFatalErrorMessage",
            ])
            .args(options);
            let output = java
                .arg("-cp")
                .arg(&path)
                .arg("Calls")
                .arg(&script)
                .current_dir(scratch)
                .output()?;
            results.extend(String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned));
            let has_crashed = output.status.code().is_none();
            ensure!(
                has_crashed || results.len() == lines.len(),
                "{}",
                String::from_utf8_lossy(&output.stderr)
            );
            if has_crashed {
                // The lines up to the next `init` are about the same classes.
                let related =
                    lines.iter().skip(results.len() + 1).take_while(|it| !it.starts_with("init"));
                results.resize(results.len() + 1 + related.count(), CRASHED.to_owned());
            }
        }
        Ok(results)
    }
}

pub fn write_jar<'a>(
    path: &Path,
    classes: impl Iterator<Item = (&'a String, &'a Vec<u8>)>,
) -> Result<()> {
    let mut jar = ZipWriter::new(BufWriter::new(File::create(path)?));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in classes {
        jar.start_file(format!("{name}.class"), stored)?;
        jar.write_all(bytes)?;
    }
    Ok(jar.finish()?.flush()?)
}

/// Fails with the number of differences and the first few.
pub fn no_differences(differences: &[String]) -> Result<()> {
    let first = differences[..differences.len().min(12)].join("\n  ");
    ensure!(differences.is_empty(), "{} differences, such as\n  {first}", differences.len());
    Ok(())
}
