//! What ten times the input costs, for each of the extreme shapes.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;
use vm_classfile::ClassFile;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::shapes::{self, Shape};
use crate::support::{Report, Target, Usage, measure};

const FACTOR: usize = 10;
const ROUNDS: usize = 5;

/// Each shape at each size, with the name of its directory.
fn runs() -> impl Iterator<Item = (&'static Shape, [(usize, String); 2])> {
    shapes::ALL.iter().enumerate().map(|(number, shape)| {
        (shape, [shape.size, shape.size * FACTOR].map(|size| (size, format!("{number}-{size}"))))
    })
}

pub fn write(directory: &Path) -> Result<()> {
    for (shape, sizes) in runs() {
        for (size, home) in sizes {
            write_shape(shape, size, &directory.join(home))?;
        }
    }
    Ok(())
}

fn write_shape(shape: &Shape, size: usize, home: &Path) -> Result<()> {
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    fs::create_dir_all(home)?;
    for (number, classes) in (shape.entries)(size).into_iter().enumerate() {
        let entry =
            home.join(format!("{number:05}{}", if shape.is_unpacked { "" } else { ".jar" }));
        let file = (!shape.is_unpacked).then(|| File::create(&entry)).transpose()?;
        let mut jar = file.map(BufWriter::new).map(ZipWriter::new);
        for class in classes {
            let bytes = class.build()?;
            let name = format!("{}.class", ClassFile::parse(&bytes)?.name());
            if let Some(jar) = &mut jar {
                jar.start_file(name, stored)?;
                jar.write_all(&bytes)?;
            } else {
                let path = entry.join(name);
                fs::create_dir_all(path.parent().context("no directory")?)?;
                fs::write(path, bytes)?;
            }
        }
        if let Some(jar) = jar {
            jar.finish()?.flush()?;
        }
    }
    Ok(())
}

pub fn compare(jvmkit: &Path, jdk: &Path, directory: &Path, report: &mut Report) -> Result<()> {
    for (shape, sizes) in runs() {
        let [one, ten] =
            sizes.map(|(size, home)| cost(jvmkit, jdk, shape, size, &directory.join(home)));
        let (one, ten) = (one?, ten?);
        let mut ratio = |what: &str, unit: &str, figure: fn(&Usage) -> f64| {
            let name = format!("{}, {}: times the {what}", shape.command, shape.name);
            let basis = format!("{:.3} {unit} against {:.3} {unit}", figure(&ten), figure(&one));
            report.target(&name, figure(&ten) / figure(&one), Target::AtMost(shape.bound), basis);
        };
        ratio("CPU time", "s", |usage| usage.cpu.as_secs_f64());
        ratio("peak memory", "MiB", |usage| usage.peak_mib);
    }
    Ok(())
}

fn cost(jvmkit: &Path, jdk: &Path, shape: &Shape, size: usize, home: &Path) -> Result<Usage> {
    let names = fs::read_dir(home)?.map(|entry| Ok(entry?.file_name()));
    let mut entries = names.collect::<Result<Vec<_>>>()?;
    entries.sort();
    let mut command = Command::new(jvmkit);
    command
        .current_dir(home)
        .args(shape.command.split(' '))
        .args(["-j1", "--format", "json", "--jdk"]);
    command.arg(jdk).args(entries);
    let runs = (0..ROUNDS).map(|_| measure(&mut command)).collect::<Result<Vec<_>>>()?;
    let usage = runs.into_iter().min_by_key(|usage| usage.cpu).context("no run")?;

    // Classes that fail early would make any shape look cheap.
    let last: Value = serde_json::from_str(usage.stdout.lines().last().context("no output")?)?;
    let summary = &last["summary"];
    let is_expected = summary["failed"] == shape.failures * size && summary["unresolved"] == 0;
    ensure!(is_expected, "{} at {size}: {summary}", shape.name);
    Ok(usage)
}
