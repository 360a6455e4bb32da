//! The writer, the builder and `jvmkit dump`, on real classes and against a real JDK.

// Lowest first: the classes, and then the checks on them.
mod jdk_classes;
mod javap;
mod modules;
mod null_pointers;
mod round_trip;
mod stack_maps;
mod vm_annotations;

use anyhow::Result;

use self::jdk_classes::classes_of;
use crate::support::{Context, Report};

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
        report.check(&name("VM annotations"), vm_annotations::flags(context, jdk));
        report.check(&name("@Contended"), vm_annotations::layouts(context, jdk));
        report.check(&name("null pointer messages"), null_pointers::compare(context, jdk));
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
