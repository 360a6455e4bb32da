//! Real applications, each on real work. On minivm they must print and write what they do on `java`.

// Lowest first: how one is run, and which there are.
mod application;
mod catalog;

use anyhow::{Result, bail, ensure};

use self::application::Product;
use crate::support::{Context, Launcher, Minivm, Report, Target, measure};

/// Each application runs on this release. On a later one, those that `java` cannot run are left out.
const FIRST_RELEASE: u16 = 17;

pub fn conformance(context: &Context, report: &mut Report) -> Result<()> {
    let Some(packages) = context.corpus("applications") else {
        report.skip("applications", "not in the corpus");
        return Ok(());
    };
    let minivm = context.minivm()?;
    for release in [FIRST_RELEASE, 25].into_iter().take(if context.quick { 1 } else { 2 }) {
        let Some(jdk) = context.jdk(release) else {
            report.skip("applications", &format!("no JDK {release}"));
            continue;
        };
        minivm.confirm(jdk)?;
        for application in catalog::prepare(context, jdk, &packages)? {
            let name = format!("{}, JDK {release}", application.name);
            if context.quick && !application.is_quick {
                report.skip(&name, "too slow for --quick");
                continue;
            }
            let run = |launcher, flags: &[&str]| {
                let directory = context.scratch(&format!("applications/{}", application.name))?;
                application.run(&minivm, launcher, jdk, flags, &directory)
            };
            let expected = run(Launcher::HotSpot, &[])?;
            if expected.outcome.status != Some(0) && release != FIRST_RELEASE {
                report.skip(&name, "java does not run it");
                continue;
            }
            let modes = &Minivm::MODES[..if context.quick { 1 } else { Minivm::MODES.len() }];
            for flags in modes {
                let name = [&[name.as_str()], *flags].concat().join(" ");
                report.check(&name, compare(&run(Launcher::Java, flags)?, &expected));
            }
        }
    }
    Ok(())
}

fn compare(ours: &Product, theirs: &Product) -> Result<String> {
    let Product { outcome, files, time } = theirs;
    ensure!(outcome.status == Some(0), "it fails on java: {}{}", outcome.stdout, outcome.stderr);
    ensure!(!outcome.stdout.is_empty() || !files.is_empty(), "it does nothing on java");
    if let Some(difference) = ours.outcome.difference(outcome) {
        bail!(difference);
    }
    let mut names = ours.files.keys().chain(files.keys());
    if let Some(name) = names.find(|&name| ours.files.get(name) != files.get(name)) {
        bail!("{} differs", name.display());
    }
    let (lines, files) = (outcome.stdout.lines().count(), files.len());
    Ok(format!("{lines} lines and {files} files are java's; {:.1?} against {time:.1?}", ours.time))
}

/// The best of three runs in turn with plain `java`.
pub fn bench(context: &Context, report: &mut Report) -> Result<()> {
    const TIMED: [&str; 3] = ["javac", "H2", "Rhino"];
    let (Some(packages), Some(jdk)) = (context.corpus("applications"), context.jdk(FIRST_RELEASE))
    else {
        report.skip("applications", "not in the corpus, or no JDK 17");
        return Ok(());
    };
    let (minivm, all) = (context.minivm()?, catalog::prepare(context, jdk, &packages)?);
    minivm.confirm(jdk)?;
    for application in all.iter().filter(|it| TIMED.contains(&it.name)) {
        let (name, mut runs) = (application.name, [Vec::new(), Vec::new()]);
        for (turn, launcher) in
            [Launcher::Java, Launcher::HotSpot].repeat(3).into_iter().enumerate()
        {
            let directory = context.scratch(&format!("applications/{name}"))?;
            let usage =
                measure(&mut application.command(&minivm, launcher, jdk, &[], &directory)?)?;
            ensure!(usage.exit_status == Some(0), "{name} has failed on {launcher:?}");
            runs[turn % 2].push(usage);
        }
        let best = runs
            .map(|runs| runs.into_iter().min_by_key(|it| it.wall).expect("each has had a turn"));
        let ([ours, theirs], [our_cpu, their_cpu]) = (
            best.each_ref().map(|it| it.wall.as_secs_f64()),
            best.each_ref().map(|it| it.cpu.as_secs_f64()),
        );
        let basis = format_args!(
            "{ours:.2} s against {theirs:.2} s; CPU {our_cpu:.2} s against {their_cpu:.2} s"
        );
        report.target(&format!("{name}: wall time"), ours / theirs, Target::AtMost(2.0), basis);
        let [ours, theirs] = best.map(|it| it.peak_mib);
        let basis = format_args!("{ours:.0} MiB against {theirs:.0} MiB");
        report.target(&format!("{name}: memory"), ours / theirs, Target::AtMost(1.0), basis);
    }
    Ok(())
}
