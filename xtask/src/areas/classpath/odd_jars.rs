//! Odd and damaged jars, through one real `URLClassLoader` each and through the library.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use vm_classpath::{ClassPath, Options};

use super::build::{Zip, field};
use super::cases;
use super::odd::{self, FILE, Outcome};
use crate::support::{Context, Jdk, stdout_of};

pub fn compare(context: &Context, jdk: &Jdk) -> Result<String> {
    let dir = context.scratch(&format!("odd-jars-{}", jdk.release))?;
    let (table, mut random) = (odd::jars(), fastrand::Rng::with_seed(context.seed));
    let damaged = (0..context.count(500, 10_000)).map(|_| damaged(&mut random));
    let mut count = 0;
    for bytes in table.iter().map(|(_, zip, _)| zip.bytes()).chain(damaged) {
        fs::write(dir.join(format!("{count}.jar")), bytes)?;
        count += 1;
    }
    cases::jar("z").write(dir.join("z.jar"));

    let mut java = jdk.tool("java");
    java.args(["-Xmx256m", "-XX:+UseSerialGC", "-cp"]).arg(jdk.compile("classpath")?);
    let said = stdout_of(java.args(["ProbeJars", &count.to_string()]).current_dir(&dir))?;
    ensure!(said.lines().count() == count, "java judged {} jars", said.lines().count());
    let column = [17, 25].iter().position(|&release| release == jdk.release);
    let mut differences = Vec::new();
    for (number, theirs) in said.lines().enumerate().filter(|it| it.1 != "Crashes") {
        let jar = dir.join(format!("{number}.jar"));
        let ours = outcome(&jar, jdk.release)?;
        let row = table.get(number);
        let stated = row.zip(column).map_or(ours, |(row, column)| row.2[column]);
        if format!("{ours:?}") != theirs || stated != ours {
            let (name, jar) = (row.map_or("damaged", |row| row.0), jar.display());
            differences
                .push(format!("{name}, {jar}: java {theirs}, we {ours:?}, table {stated:?}"));
        }
    }
    ensure!(differences.is_empty(), "\n{}", differences.join("\n"));
    fs::remove_dir_all(dir)?;
    let [loads, skips, fails, crashes] =
        ["Loads", "Skips", "Fails", "Crashes"].map(|word| said.matches(word).count());
    Ok(format!("{loads} load, {skips} are skipped, {fails} fail; {crashes} crash java"))
}

fn outcome(jar: &Path, release: u16) -> Result<Outcome> {
    let builder = ClassPath::builder().options(Options::new().release(release));
    let jars = [jar.to_owned(), jar.with_file_name("z.jar")].into_iter().collect();
    Ok(match builder.search_path(jars).open()?.path.find_resource(FILE) {
        Ok(Some(found)) if found.bytes == odd::class() => Outcome::Loads,
        Ok(Some(found)) if found.bytes == cases::copy("z") => Outcome::Skips,
        _ => Outcome::Fails,
    })
}

/// A jar with a few bytes changed anywhere but in its class.
fn damaged(random: &mut fastrand::Rng) -> Vec<u8> {
    let class = odd::class();
    let prefix = if random.u8(..4) == 0 { b"#!/bin/sh\n".to_vec() } else { Vec::new() };
    let zip = Zip { zip64: random.u8(..4) == 0, adjusted: random.bool(), prefix, ..Zip::new() };
    let zip = zip.manifest("Multi-Release: true\r\n\r\nName: a\r\n b\r\n");
    let mut zip = if random.bool() { zip.file(FILE, &class) } else { zip.stored(FILE, &class) };
    if random.bool() {
        let extra = field(1, u64::to_le_bytes(class.len() as u64));
        zip = zip.last(|it| (it.size, it.central_extra, it.comment) = (!0, extra, "c".into()));
    }
    let mut bytes = zip.bytes();
    let start = bytes.windows(class.len()).position(|it| it == class).expect("it is not packed");
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len() - class.len());
        let byte = &mut bytes[if at < start { at } else { at + class.len() }];
        let values = [0, 0xff, byte.wrapping_add(1), byte.wrapping_sub(1), random.u8(..)];
        *byte = values[random.usize(..values.len())];
    }
    bytes
}
