//! The class path against `java -cp`, `jimage` and `URLClassLoader`.

#[path = "../../../../vm-classpath/tests/it/build.rs"]
mod build;
#[path = "../../../../vm-classpath/tests/it/odd.rs"]
mod odd;
mod cases;
mod java_cp;
mod manifests;
mod odd_jars;
mod real_files;
mod speed;

use anyhow::Result;

use crate::support::{Context, Report};

pub use speed::bench;

pub fn conformance(context: &Context, report: &mut Report) -> Result<()> {
    report.check("5,000 jars, 256 descriptors", java_cp::many_jars(context));
    if context.jdks.is_empty() {
        report.skip("java -cp and images", "no JDK");
    }
    for jdk in context.jdks.iter().take(if context.quick { 1 } else { usize::MAX }) {
        report.check(&format!("java -cp, JDK {}", jdk.release), java_cp::compare(context, jdk));
        report.check(&format!("odd jars, JDK {}", jdk.release), odd_jars::compare(context, jdk));
        report.check(&format!("manifests, JDK {}", jdk.release), manifests::compare(context, jdk));
        let unresolved = java_cp::unresolved_module(context, jdk);
        report.check(&format!("an incubator module, JDK {}", jdk.release), unresolved);
        real_files::images(context, jdk, report)?;
    }
    real_files::corpus(context, report);
    Ok(())
}
