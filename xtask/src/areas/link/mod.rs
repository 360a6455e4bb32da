//! The linker and `jvmkit link` against real `java`.

// Lowest first: the oracle and the inputs, and then the checks.
mod java;
mod hierarchy;
mod dispatch;
mod maps;
mod findings;
mod versions;
mod programs;
mod guards;
mod gate;
mod speed;

use anyhow::Result;

use self::java::Java;
pub use self::speed::bench;
use crate::support::{Context, Report};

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
        report.check(&name("programs under --main"), gate::compare(context, jdk, &jvmkit));
        report.check(&name("modules under --main"), gate::compare_modules(context, jdk, &jvmkit));
        report.check(&name("the API of Java 8"), gate::compare_release(context, jdk, &jvmkit));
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
