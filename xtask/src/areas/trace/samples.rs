//! Upstream's .tdf and .trc files, and what its tools made of them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use vm_trace::tdf::Tdf;

use super::text::{same_text, with_sorted_threads};
use crate::support::stdout_of;

pub fn files(directory: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let entries = directory.read_dir()?.flatten().map(|entry| entry.path());
    let mut files: Vec<_> =
        entries.filter(|it| it.extension().is_some_and(|it| it == extension)).collect();
    ensure!(!files.is_empty(), "{}: no .{extension} files", directory.display());
    files.sort();
    Ok(files)
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Each .tdf file, with the name of its expected results.
fn definitions(shared: &Path) -> Result<Vec<(String, PathBuf)>> {
    let upstream = files(&shared.join("tdf"), "tdf")?.into_iter().map(|path| (stem(&path), path));
    let older = files(shared, "tdf")?.into_iter().map(|path| ("j9jcl-seed".to_owned(), path));
    Ok(upstream.chain(older).collect())
}

pub fn catalogues(shared: &Path, jvmkit: &Path) -> Result<String> {
    let definitions = definitions(shared)?;
    for (name, path) in &definitions {
        let ours = stdout_of(Command::new(jvmkit).args(["trace", "catalog"]).arg(path))?;
        same_text(name, &ours, &fs::read_to_string(shared.join(format!("expected/{name}.dat")))?)?;
    }
    Ok(format!("{} files, byte for byte", definitions.len()))
}

pub fn argument_tables(shared: &Path) -> Result<String> {
    let mut rows = 0;
    for (name, path) in definitions(shared)? {
        let mut ours = String::new();
        for tracepoint in Tdf::read(path)?.tracepoints().iter().filter(|it| !it.is_obsolete()) {
            let codes: Vec<_> =
                tracepoint.args().flat_map(|arg| arg.codes()).map(u8::to_string).collect();
            let codes = if codes.is_empty() { "-".to_owned() } else { codes.join(" ") };
            let env = if tracepoint.takes_thread() { "env" } else { "noenv" };
            ours += &format!("{}\t{}\t{env}\t{codes}\n", tracepoint.id(), tracepoint.name());
            rows += 1;
        }
        same_text(
            &name,
            &ours,
            &fs::read_to_string(shared.join(format!("expected/{name}.args.tsv")))?,
        )?;
    }
    ensure!(rows > 0, "no tracepoint was compared");
    Ok(format!("{rows} rows, byte for byte"))
}

pub fn formatted(shared: &Path, jvmkit: &Path) -> Result<String> {
    let directory = shared.join("trc");
    let (mut texts, mut lines) = (0, 0);
    for trace in files(&directory, "trc")? {
        for (extension, flag) in
            [("txt", None), ("indent.txt", Some("--indent")), ("rawtime.txt", Some("--raw-time"))]
        {
            let expected = trace.with_extension(extension);
            if !expected.exists() {
                continue;
            }
            let expected = fs::read_to_string(expected)?;
            let ours =
                format_as_openj9(jvmkit, &trace, &directory.join("J9TraceFormat.dat"), flag)?;
            same_text(
                &format!("{}.{extension}", stem(&trace)),
                &ours,
                &with_sorted_threads(&expected),
            )?;
            (texts, lines) = (texts + 1, lines + ours.lines().count());
        }
    }
    ensure!(texts > 0, "no sample has a text to compare with");
    Ok(format!("{texts} texts, {lines} lines"))
}

pub fn format_as_openj9(
    jvmkit: &Path,
    trace: &Path,
    catalog: &Path,
    flag: Option<&str>,
) -> Result<String> {
    let mut command = Command::new(jvmkit);
    command
        .args(["trace", "format", "--style", "openj9"])
        .args(flag)
        .arg(trace)
        .arg("--catalog")
        .arg(catalog);
    let output = command.output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success() && !errors.contains("damaged"), "{command:?}: {errors}");
    Ok(with_sorted_threads(&String::from_utf8(output.stdout)?))
}
