//! Generated methods give the same results under `minivm -Xcomp` as on real `java`.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, bail, ensure};

use super::generate;
use crate::support::{Context, Jdk, Report, stdout_of};

/// `minivm` with a JDK.
pub fn minivm(binary: &Path, jdk: &Jdk) -> Command {
    let mut command = Command::new(binary);
    command.arg("-XX:-UsePerfData").arg("--jdk").arg(&jdk.home);
    command
}

pub fn check(context: &Context, jdk: &Jdk, report: &mut Report) -> Result<()> {
    let (binary, support) = (context.release_binary("minivm")?, jdk.compile("cranelift/programs")?);
    let count = context.count(400, 6000);
    for (name, count, options) in [
        ("generated methods", count, &["-Xcomp"][..]),
        ("generated methods, compiled quickly", count, &["-Xcomp:none"]),
        (
            "generated methods, collecting always",
            count.div_ceil(20),
            &["-Xcomp", "-XX:+CollectAlways"],
        ),
    ] {
        let directory = context.scratch(&format!("cranelift-{count}"))?;
        for (name, bytes) in generate::classes(context.seed, count)? {
            fs::write(directory.join(format!("{name}.class")), bytes)?;
        }
        let class_path: OsString = env::join_paths([&support, &directory])?;
        let run = |vm: &mut Command| stdout_of(vm.arg("-cp").arg(&class_path).arg(generate::MAIN));
        let expected = run(jdk.tool("java").args(["-Xint", "-XX:+UseSerialGC"]))?;
        let found = run(minivm(&binary, jdk).args(options));
        report.check(name, found.and_then(|found| compare(&expected, &found, count, &directory)));
    }
    Ok(())
}

fn compare(expected: &str, found: &str, count: usize, classes: &Path) -> Result<String> {
    if let Some((expected, found)) = expected.lines().zip(found.lines()).find(|(a, b)| a != b) {
        bail!("java prints `{expected}` and minivm `{found}`; see {}", classes.display());
    }
    ensure!([expected, found].map(|it| it.lines().count()) == [count; 2], "methods are missing");
    Ok(format!("{count} agree with java on edge values"))
}
