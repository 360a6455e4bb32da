//! The stackwalk area: our text and our filters beside those of real JDKs.

// Lowest first: what the checks share, and then the checks.
mod text;
mod dumps;
mod throwables;

use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use vm_stackwalk::{Frame, FrameSlice, MethodFlags, WalkOptions, Walker};

use self::text::same_text;
use crate::support::{Context, Measured, Report, Target, stdout_of};

pub fn conformance(context: &Context, report: &mut Report) -> Result<()> {
    if context.jdks.is_empty() {
        report.skip("stackwalk", "no JDK");
    }
    for jdk in &context.jdks {
        let classes = jdk.compile("stackwalk")?;
        let java = || {
            let mut java = jdk.tool("java");
            java.arg("-cp").arg(&classes);
            java
        };
        let name = |check| format!("JDK {} {check}", jdk.release);
        report.check(&name("printStackTrace"), throwables::check(context, java()));
        report.check(&name("reflection frames"), check_reflection(java()));
        match dumps::style_of(jdk.release) {
            Some(style) => report.check(&name("thread dump"), dumps::check(java(), style)),
            None => report.skip(&name("thread dump"), "no style for this release"),
        }
    }
    Ok(())
}

fn check_reflection(mut java: Command) -> Result<String> {
    let output = stdout_of(java.arg("ReflectiveWalk"))?;
    let (all, filtered) = output.split_once('\x0c').context("no second walk")?;
    ensure!(all != filtered, "the stack has no reflection frames");
    let frames = all.lines().rev().filter_map(|line| {
        let (class, method) = line.split_once(' ')?;
        Some(Frame::new(line, 0).with_flags(MethodFlags::from_names(class, method)))
    });
    let frames: Vec<_> = frames.collect();
    let mut ours = String::new();
    for frame in Walker::new(FrameSlice::new(&frames, |_| ()), WalkOptions::new()) {
        ours += &format!("{}\n", frame?.method());
    }
    same_text(&ours, filtered)?;
    Ok(format!("the same {} of {} frames are shown", ours.lines().count(), frames.len()))
}

pub fn bench(context: &Context, report: &mut Report) -> Result<()> {
    let figures = Measured::of_divan(&mut context.cargo_bench("vm-stackwalk", "walk"))?;
    let nanos = |name: &str, depth: u16| figures.get(&format!("{name}/{depth}"));
    let java = context.jdk(17).map(|jdk| jdk.compile("stackwalk").map(|classes| (jdk, classes)));
    let java = java.transpose()?;

    for depth in [64, 1024] {
        let [ours, bare] =
            [nanos("walk", depth)?, nanos("bare", depth)?].map(|n| n / f64::from(depth));
        let basis = format!("{ours:.2} ns against {bare:.2} ns a frame");
        report.target(
            &format!("walk / bare loop, depth {depth}"),
            ours / bare,
            Target::AtMost(1.5),
            basis,
        );

        let name = format!("JDK 17's StackWalker, depth {depth}");
        let Some((jdk, classes)) = &java else {
            report.skip(&name, "no JDK 17");
            continue;
        };
        let mut timing = jdk.tool("java");
        timing.arg("-cp").arg(classes).args(["TimeWalks", &depth.to_string()]);
        report.figure(&name, format_args!("{} ns a frame", stdout_of(&mut timing)?.trim()));
    }
    let (deep, shallow) = (nanos("top", 1024)?, nanos("top", 64)?);
    let basis = format!("{deep} ns against {shallow} ns");
    report.target("top frame, depth 1024 / 64", deep / shallow, Target::AtMost(1.2), basis);
    Ok(())
}
