//! `vm-loader`: its scenarios on real JVMs, and a whole JDK through it.

// Neither uses the other.
mod scenarios;
mod whole_jdk;

use anyhow::Result;

use crate::support::{Context, Report};

pub fn conformance(context: &Context, report: &mut Report) -> Result<()> {
    report.check("the guide's VM", whole_jdk::is_in_the_guide());
    if context.jdks.is_empty() {
        report.skip("loading", "no JDK");
        return Ok(());
    }
    let saved = scenarios::save(context)?;
    for jdk in &context.jdks {
        let name = |what: &str| format!("{what}, JDK {}", jdk.release);
        match jdk.release {
            17 | 25 => report.check(&name("scenarios"), scenarios::confirm(jdk, &saved)),
            _ => report.skip(&name("scenarios"), "they hold the words of 17 and 25"),
        }
        report.check(&name("the loaders of the modules"), whole_jdk::compare_loader_map(jdk));
        match context.quick {
            true => report.skip(&name("linking every class"), "--quick"),
            false => report.check(&name("linking every class"), whole_jdk::link(jdk)),
        }
    }
    Ok(())
}

pub fn bench(context: &Context, report: &mut Report) -> Result<()> {
    match context.jdk(17).or(context.jdks.first()) {
        Some(jdk) => whole_jdk::race(jdk, report)?,
        None => report.skip("linking every class", "no JDK"),
    }
    Ok(())
}
