//! How fast the compiler is beside HotSpot's.

use std::cmp::min_by_key;
use std::ffi::OsString;

use anyhow::{Context as _, Result, ensure};

use super::world::{compile_all, ctw};
use crate::support::{Context, Jdk, Report, Target, stdout_of};

const MODULE: &str = "java.base";
/// C2 takes over a minute for the module, so it compiles one class in this many.
const C2_SAMPLE: u32 = 20;

pub fn compiling(context: &Context, jdk: &Jdk, report: &mut Report) -> Result<()> {
    let jvmkit = context.jvmkit()?;
    let sweep = |threads| -> Result<_> {
        let run = || compile_all(ctw(&jvmkit, &jdk.home).args(["--module", MODULE, "-j", threads]));
        Ok(min_by_key(run()?, run()?, |(_, usage)| usage.wall))
    };
    let ((methods, alone), (_, together)) = (sweep("1")?, sweep("2")?);
    let (seconds, c1, c2) =
        (alone.cpu.as_secs_f64(), hotspot(jdk, 1, 1)?, hotspot(jdk, 4, C2_SAMPLE)?);
    let each = |(methods, seconds): (u64, f64)| 1e6 * seconds / methods as f64;
    let ours = each((methods, seconds));

    let basis = format_args!(
        "{seconds:.1} s for {methods} methods, with loading and verifying; C1 {:.1} s for {}",
        c1.1, c1.0
    );
    report.target("CPU time a method, over C1's", ours / each(c1), Target::AtMost(1.0), basis);
    let times =
        format_args!("{ours:.0}; C1 {:.0}; C2 {:.0}, on {} methods", each(c1), each(c2), c2.0);
    report.figure("µs a method", times);
    let (one, two) = (alone.wall.as_secs_f64(), together.wall.as_secs_f64());
    report.target(
        "2 threads over 1",
        one / two,
        Target::AtLeast(1.8),
        format_args!("{two:.2} s and {one:.2} s"),
    );

    if !context.quick {
        let (methods, usage) = compile_all(ctw(&jvmkit, &jdk.home).args(["-j", "2"]))?;
        let basis = format_args!("{methods} methods in {:.1} s", usage.wall.as_secs_f64());
        report.target("MiB for the whole JDK", usage.peak_mib, Target::AtMost(500.0), basis);
    }
    Ok(())
}

/// The methods that HotSpot compiles at this level without inlining, and its compilers' CPU time.
fn hotspot(jdk: &Jdk, level: u8, every: u32) -> Result<(u64, f64)> {
    let mut boot_path = OsString::from("-Xbootclasspath/a:");
    boot_path.push(jdk.compile("cranelift/hotspot")?);
    let mut java = jdk.tool("java");
    java.arg(boot_path).arg(format!("-XX:TieredStopAtLevel={level}"));
    java.args(["-XX:+UnlockDiagnosticVMOptions", "-XX:+WhiteBoxAPI", "-XX:-DisplayVMOutput"]);
    java.args(["-Xbatch", "-XX:-Inline", "-XX:-DontCompileHugeMethods", "-XX:+UseSerialGC"]);
    java.args(["-XX:ReservedCodeCacheSize=1g", "-XX:-UseDynamicNumberOfCompilerThreads"]);
    let output =
        stdout_of(java.args(["CompileModule", MODULE, &level.to_string(), &every.to_string()]))?;
    let (methods, seconds) =
        output.trim().split_once(' ').context("CompileModule printed no figures")?;
    ensure!(methods != "0", "HotSpot compiled nothing at level {level}");
    Ok((methods.parse()?, seconds.parse()?))
}
