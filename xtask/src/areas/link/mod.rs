//! The linker and `jvmkit link` against real `java`.

mod dispatch;
mod findings;
mod hierarchy;
mod maps;

mod speed;
mod versions;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Result, ensure};
use vm_classpath::ClassPath;
use zip::write::{SimpleFileOptions, ZipWriter};

pub use self::speed::bench;
use crate::support::{Context, Jdk, Report};

pub fn conformance(context: &Context, report: &mut Report) -> Result<()> {
    if context.jdks.is_empty() {
        report.skip("link", "no JDK");
    }
    for jdk in context.jdks.iter().take(if context.quick { 1 } else { usize::MAX }) {
        let name = |what: &str| format!("{what}, JDK {}", jdk.release);
        let java = Java::new(jdk)?;
        report.check(&name("Object's vtable"), dispatch::object_vtable(&java));
        report.check(&name("generated hierarchies"), dispatch::compare(context, &java));
        report.check(&name("frames against StackMapTable"), maps::compare(context, &java));
        let jvmkit = context.jvmkit()?;
        report.check(&name("library versions"), versions::compare(context, &java, &jvmkit));
        if context.quick {
            continue;
        }
        report.check(&name("findings in the JDK"), findings::confirm(context, &java, &jvmkit, &[]));
        match context.corpus_jars("spark") {
            Some(jars) => report.check(
                &name("findings in Spark"),
                findings::confirm(context, &java, &jvmkit, &jars),
            ),
            None => report.skip(&name("findings in Spark"), "no corpus"),
        }
    }
    Ok(())
}

/// The options that make `java` link without verifying.
const UNVERIFIED: [&str; 2] = ["-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"];

/// The result of a line on which `java` itself died.
const CRASHED: &str = "crashed";

/// A JDK with its classes, and with `Calls.java` compiled for it.
struct Java<'a> {
    jdk: &'a Jdk,
    classes: ClassPath,
    driver: std::path::PathBuf,
}

impl<'a> Java<'a> {
    fn new(jdk: &'a Jdk) -> Result<Self> {
        let opened = ClassPath::builder().jdk(&vm_classpath::Jdk::open(&jdk.home)?).open()?;
        Ok(Self { jdk, classes: opened.path, driver: jdk.compile("link")? })
    }

    /// What `Calls.java` prints for each line.
    fn run(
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

fn write_jar<'a>(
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
fn no_differences(differences: &[String]) -> Result<()> {
    let first = differences[..differences.len().min(12)].join("\n  ");
    ensure!(differences.is_empty(), "{} differences, such as\n  {first}", differences.len());
    Ok(())
}
