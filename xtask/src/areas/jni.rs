//! `vm-jni`: real JVMs confirm the answers that its tests expect.

use std::fs;

use anyhow::{Result, ensure};

use crate::support::{Context, Jdk, Measured, Report, cargo, root, stdout_of};

pub fn conformance(context: &Context, report: &mut Report) -> Result<()> {
    if context.jdks.is_empty() {
        report.skip("jni", "no JDK");
    }
    for jdk in context.jdks.iter().take(if context.quick { 1 } else { usize::MAX }) {
        report.check(&format!("what JNI leaves open, JDK {}", jdk.release), rules(jdk));
    }
    Ok(())
}

fn rules(jdk: &Jdk) -> Result<String> {
    let mut example = cargo();
    example.args(["run", "--quiet", "-p", "vm-jni", "--example", "rules", "--"]);
    let theirs =
        stdout_of(example.arg(jdk.home.join("lib/server/libjvm.so")).arg("-Xlog:disable"))?;
    let expected = fs::read_to_string(root().join("vm-jni/tests/hotspot/rules.txt"))?;
    ensure!(theirs == expected, "rules.txt differs from:\n{theirs}");
    Ok(format!("{} answers", theirs.lines().count()))
}

pub fn bench(context: &Context, report: &mut Report) -> Result<()> {
    let figures = Measured::of_divan(&mut context.cargo_bench("vm-jni", "costs"))?;
    for name in ["frame_of_two_locals", "call_with_one_argument", "call_with_twelve_arguments"] {
        report.figure(&name.replace('_', " "), format_args!("{:.1} ns", figures.get(name)?));
    }
    Ok(())
}
