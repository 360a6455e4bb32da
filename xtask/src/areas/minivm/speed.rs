//! Start-up and the interpreter, against HotSpot's.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::support::{Context, Jdk, Minivm, Report, Target, Usage, measure, root, stdout_of};

const PARTS: [&str; 6] = ["loops", "allocation", "maps", "strings", "streams", "exceptions"];

pub fn bench(context: &Context, report: &mut Report) -> Result<()> {
    let minivm = context.minivm()?;
    for jdk in &context.jdks {
        let (classes, release) = (jdk.compile("minivm/benchmarks")?, jdk.release);
        stdout_of(
            jdk.tool("javac")
                .arg("-d")
                .arg(&classes)
                .arg(root().join("minivm/programs/Hello.java")),
        )?;
        minivm.confirm(jdk)?;
        let race = Race { minivm: &minivm, jdk, classes: &classes };

        let [ours, theirs] = race.medians(21, "-Xshare:off", &["Hello"])?;
        let [cpu, other] = [&ours, &theirs].map(|usage| usage.cpu.as_secs_f64() * 1e3);
        let (name, basis) =
            (format!("hello world, JDK {release}"), format!("{cpu:.0} ms against {other:.0} ms"));
        report.target(&format!("{name}: CPU time"), cpu / other, Target::AtMost(1.0), basis);
        let basis = format!("{:.1} MiB against {:.1} MiB", ours.peak_mib, theirs.peak_mib);
        report.target(
            &format!("{name}: memory"),
            ours.peak_mib / theirs.peak_mib,
            Target::AtMost(1.0),
            basis,
        );

        let mut ratios = Vec::new();
        for part in PARTS {
            let [ours, theirs] = race.medians(3, "-Xint", &["Interpreted", part])?;
            ratios.push(ours.wall.as_secs_f64() / theirs.wall.as_secs_f64());
        }
        let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
        let each: Vec<_> =
            PARTS.iter().zip(ratios).map(|(part, ratio)| format!("{part} {ratio:.2}")).collect();
        report.target(&format!("-Xint, JDK {release}"), mean, Target::AtMost(1.5), each.join(", "));
    }
    Ok(())
}

struct Race<'a> {
    minivm: &'a Minivm,
    jdk: &'a Jdk,
    classes: &'a Path,
}

impl Race<'_> {
    /// Ours and HotSpot's, of runs in turn. Both are started by `java`, with the same flag.
    fn medians(&self, turns: usize, flag: &str, arguments: &[&str]) -> Result<[Usage; 2]> {
        let mut runs = [Vec::new(), Vec::new()];
        for (turn, is_ours) in [true, false].repeat(turns).into_iter().enumerate() {
            let mut java = self.jdk.tool("java");
            java.envs(is_ours.then_some(("JDK_ALTERNATE_VM", &self.minivm.0)));
            runs[turn % 2]
                .push(measure(java.arg(flag).arg("-cp").arg(self.classes).args(arguments))?);
        }
        let [ours, theirs] = runs.map(|mut runs| {
            runs.sort_by_key(|usage| usage.cpu);
            runs.swap_remove(turns / 2)
        });
        ensure!(
            ours.exit_status == Some(0) && ours.stdout == theirs.stdout,
            "{arguments:?} has failed"
        );
        Ok([ours, theirs])
    }
}
