//! The main attributes of manifests, against `JarFile` and `java -jar`.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use vm_classpath::{Jar, MainAttributes, Options};

use super::build::Zip;
use crate::support::{Context, Jdk, stdout_of};

const MANIFEST: &str = "META-INF/MANIFEST.MF";

#[rustfmt::skip]
const LINES: &[&str] = &[
    "Main-Class: a.B", "main-class:  a/C\t", "Main-Class: ", "Other: größe", "OTHER: x: y", " more", " ",
    "", "Name: a/", "Main-Class:a.D", "Bad name: x",
];

/// Its lists are in the order in which `Launched` prints.
const LAUNCHED: &str = "main-class:  Launched \r\nLauncher-Agent-Class: Launched \r\n\
    Add-Exports: java.base/jdk.internal.misc  java.base java.base/sun.net/www /sun.net java.ba\r\n \
    se/sun.nio.ch/\t\r\nAdd-Opens: java.base/java.io\r\nAdd-Opens: java.base/sun.util\r\n\r\n";

pub fn compare(context: &Context, jdk: &Jdk) -> Result<String> {
    let (dir, classes) = (context.scratch("manifests")?, jdk.compile("manifests")?);
    let (count, mut random) = (context.count(300, 5000), fastrand::Rng::with_seed(context.seed));
    let mut ours = Vec::new();
    for number in 0..count {
        let mut text = String::new();
        for _ in 0..random.u8(1..6) {
            text += LINES[random.usize(..LINES.len())];
            text += ["\n", "\n", "\r\n", "\r\n", "\r", ""][random.usize(..6)];
        }
        let jar = Zip::new().file(MANIFEST, text).write(dir.join(format!("{number}.jar")));
        ours.push(read(&jar).map_or("broken".into(), |attributes| {
            ["Main-Class", "Other"].map(|name| attributes.get(name).unwrap_or("null")).join("|")
        }));
    }
    let mut java = jdk.tool("java");
    java.arg("-cp").arg(&classes).args(["ReadManifests", &count.to_string()]).current_dir(&dir);
    let theirs = stdout_of(&mut java)?;
    ensure!(theirs.lines().count() == count, "java read {} jars", theirs.lines().count());
    for (number, (ours, theirs)) in ours.iter().zip(theirs.lines()).enumerate() {
        ensure!(ours == theirs, "{}/{number}.jar: java {theirs:?}, we {ours:?}", dir.display());
    }
    let broken = theirs.matches("broken").count();

    let class = fs::read(classes.join("Launched.class"))?;
    let jar = Zip::new().file(MANIFEST, LAUNCHED).file("Launched.class", class);
    let jar = jar.write(dir.join("launched.jar"));
    let (ours, theirs) = (launch(&read(&jar)?), stdout_of(jdk.tool("java").arg("-jar").arg(&jar))?);
    ensure!(theirs.lines().eq(&ours), "java -jar prints {theirs:?}, and we expect {ours:?}");
    Ok(format!("{count} manifests, {broken} of them broken, and one launch"))
}

fn read(jar: &Path) -> vm_classpath::Result<MainAttributes> {
    Jar::open(jar, &Options::new())?.main_attributes()
}

fn launch(attributes: &MainAttributes) -> Vec<String> {
    let mut lines = Vec::new();
    lines.extend(attributes.launcher_agent_class().map(|class| format!("agent {class}")));
    lines.extend(attributes.main_class().map(|class| format!("main {class}")));
    lines.extend(attributes.add_exports().map(|(module, it)| format!("exports {module} {it}")));
    lines.extend(attributes.add_opens().map(|(module, it)| format!("opens {module} {it}")));
    lines
}
