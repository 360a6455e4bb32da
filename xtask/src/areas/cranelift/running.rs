//! Generated programs do the same in each mode of minivm as on real `java`.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, bail, ensure};

use super::arithmetic::ARITHMETIC;
use super::effects::EFFECTS;
use super::program::MAIN;
use super::speculation;
use crate::support::{Context, Jdk, Minivm, Report, stdout_of};

/// Each mode runs one program in this many.
const MODES: [(usize, &[&[&str]]); 2] = [
    (1, &[&["-Xint"], &["-Xcomp:none"], &["-Xcomp"], &["-Xmixed"], EAGER]),
    (20, &[&["-Xcomp", "-XX:+CollectAlways"], &[EAGER[0], EAGER[1], "-XX:+CollectAlways"]]),
];
const EAGER: &[&str] = Minivm::EAGER;

/// With the last two, code is compiled from a true profile that later proves wrong.
const SPECULATING_MODES: [&[&str]; 5] = [
    &["-Xcomp"],
    &["-Xmixed"],
    EAGER,
    &["-XX:CompileThreshold=50", "-Xbatch", "-Xmx8m"],
    &["-XX:CompileThreshold=20", "-Xmx8m", "-XX:Collector=SemiSpace"],
];

/// `minivm` with a JDK.
fn minivm(binary: &Path, jdk: &Jdk) -> Command {
    let mut command = Command::new(binary);
    command.arg("-XX:-UsePerfData").arg("--jdk").arg(&jdk.home);
    command
}

pub fn check(context: &Context, jdk: &Jdk, report: &mut Report) -> Result<()> {
    let (binary, support) = (context.release_binary("minivm")?, jdk.compile("cranelift/programs")?);
    let families = [(ARITHMETIC, context.count(400, 6000)), (EFFECTS, context.count(200, 2000))];
    for (family, all) in families {
        for (every, modes) in MODES {
            let count = all.div_ceil(every);
            let directory = context.scratch(&format!("cranelift-{}-{count}", family.base))?;
            for (name, bytes) in family.classes(context.seed, count)? {
                fs::write(directory.join(format!("{name}.class")), bytes)?;
            }
            let class_path: OsString = env::join_paths([&support, &directory])?;
            let run = |vm: &mut Command| stdout_of(vm.arg("-cp").arg(&class_path).arg(MAIN));
            let expected = run(jdk.tool("java").args(["-Xint", "-XX:+UseSerialGC"]))?;
            for options in modes {
                let found = run(minivm(&binary, jdk).args(*options));
                report.check(
                    &format!("generated programs of {}, {}", family.name, options.join(" ")),
                    found.and_then(|found| compare(&expected, &found, count, &directory)),
                );
            }
        }
    }
    check_speculation(context, jdk, (&binary, &support), report)
}

fn check_speculation(
    context: &Context,
    jdk: &Jdk,
    (binary, support): (&Path, &Path),
    report: &mut Report,
) -> Result<()> {
    let (count, directory) = (context.count(20, 200), context.scratch("cranelift-speculation")?);
    let mut javac = jdk.tool("javac");
    for number in 0..count {
        let source = directory.join(format!("Family{number}.java"));
        fs::write(&source, speculation::family(context.seed, number))?;
        javac.arg(source);
    }
    stdout_of(javac.arg("-cp").arg(support))?;
    let class_path = env::join_paths([support, &directory])?;
    let run = |vm: &mut Command| {
        stdout_of(vm.arg("-cp").arg(&class_path).args(["Speculation", &count.to_string()]))
    };
    // HotSpot's second compiler would leave out stack traces.
    let expected = run(jdk.tool("java").arg("-XX:TieredStopAtLevel=1"))?;
    for options in SPECULATING_MODES {
        let found = run(minivm(binary, jdk).args(options));
        report.check(
            &format!(
                "generated programs of inlining, class loading and threads, {}",
                options.join(" ")
            ),
            found.and_then(|found| compare(&expected, &found, count, &directory)),
        );
    }
    Ok(())
}

fn compare(expected: &str, found: &str, count: usize, classes: &Path) -> Result<String> {
    let mut differences = expected.lines().zip(found.lines()).filter(|(a, b)| a != b);
    if let Some((expected, found)) = differences.next() {
        let (all, classes) = (1 + differences.count(), classes.display());
        bail!("{all} differ: java prints `{expected}` and minivm `{found}`; see {classes}");
    }
    ensure!([expected, found].map(|it| it.lines().count()) == [count; 2], "programs are missing");
    // Programs that all do the same, or nothing, would agree too.
    let digests: HashSet<_> = expected.lines().map(|line| line.split(' ').nth(1)).collect();
    ensure!(2 * digests.len() >= count, "only {} programs differ from each other", digests.len());
    Ok(format!("{count} agree with java"))
}
