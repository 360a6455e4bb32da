//! The writer, the builder and `jvmkit dump`, on real classes and against a real JDK.

mod javap;
mod modules;
mod round_trip;
mod stack_maps;

use anyhow::Result;
use vm_classpath::{Bytes, Entry, Image, Options};

use crate::support::{Context, Jdk, Report};

pub fn conformance(context: &Context, report: &mut Report) -> Result<()> {
    round_trip::corpus(context, report);
    if context.jdks.is_empty() {
        report.skip("the JDK's classes", "no JDK");
    }
    for jdk in &context.jdks[..context.jdks.len().min(if context.quick { 1 } else { usize::MAX })] {
        let name = |what: &str| format!("{what}, JDK {}", jdk.release);
        let classes = classes_of(jdk, context.quick)?;
        report.check(&name("round trip"), round_trip::jdk(&classes));
        report.check(&name("dump"), javap::compare(context, jdk, &classes));
        report.check(&name("module graph"), modules::compare(jdk));
        stack_maps::check(context, jdk, &classes, report)?;
    }
    Ok(())
}

pub fn bench(context: &Context, report: &mut Report) -> Result<()> {
    match context.jdks.first() {
        Some(jdk) => javap::bench(context, jdk, report)?,
        None => report.skip("dump against javap", "no JDK"),
    }
    Ok(())
}

/// A class of a JDK.
struct JdkClass {
    module: String,
    name: String,
    bytes: Bytes,
}

fn image_of(jdk: &Jdk) -> Result<Image> {
    Ok(Image::open(jdk.home.join("lib/modules"), &Options::new())?)
}

/// The classes of the run-time image; for a quick run, those of a few small modules.
fn classes_of(jdk: &Jdk, quick: bool) -> Result<Vec<JdkClass>> {
    let image = image_of(jdk)?;
    let mut classes = Vec::new();
    for class in image.classes()?.iter() {
        let module = class.module().unwrap_or_default();
        if !quick || ["java.logging", "java.sql", "jdk.zipfs"].contains(&module) {
            let name = String::from_utf8(class.name().into())?;
            classes.push(JdkClass {
                module: module.into(),
                name,
                bytes: image.read_listed(class)?,
            });
        }
    }
    Ok(classes)
}
