//! How fast programs run in minivm's default mode, beside C1 and plain `java`.
//!
//! A run is a whole process, so starting, interpreting and compiling all count.

use std::ffi::OsStr;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::support::{
    Context, Jdk, Launcher, Minivm, Report, Target, Usage, measure, root, stdout_of,
};

/// Each of Are-We-Fast-Yet, with its rounds and its usual size. A run checks its own result.
const ARE_WE_FAST_YET: [(&str, &str); 14] = [
    ("Bounce", "30 1500"),
    ("CD", "20 250"),
    ("DeltaBlue", "40 12000"),
    ("Havlak", "4 1500"),
    ("Json", "15 100"),
    ("List", "30 1500"),
    ("Mandelbrot", "20 500"),
    ("NBody", "30 250000"),
    ("Permute", "30 1000"),
    ("Queens", "30 1000"),
    ("Richards", "10 100"),
    ("Sieve", "20 3000"),
    ("Storage", "20 1000"),
    ("Towers", "20 600"),
];
const EVERYDAY: &str = "allocation interfaces hashing ordering building parsing streams lambdas exceptions locks handles numbers";
const LIMIT: Duration = Duration::from_secs(120);

/// minivm's CPU time over that of C1, and over that of plain `java`.
type Ratios = [f64; 2];

pub fn programs(context: &Context, jdk: &Jdk, report: &mut Report) -> Result<()> {
    let race = Race { minivm: context.minivm()?, jdk, turns: context.count(1, 3) };
    let (own, mut all) = (jdk.compile("cranelift/benchmarks")?, Vec::new());
    for part in EVERYDAY.split(' ') {
        let [ours, c1, plain] = race.fastest(own.as_os_str(), &format!("Everyday {part}"))?;
        ensure!(ours.stdout == plain.stdout, "{part} differs from java");
        all.push(judge(part, [ours, c1, plain], report));
    }
    match context.oracle("awfy") {
        None => report.skip("Are-We-Fast-Yet", "no --oracle awfy=CLASSES"),
        Some(classes) => {
            for (name, size) in ARE_WE_FAST_YET {
                all.push(judge(
                    name,
                    race.fastest(classes.as_ref(), &format!("Harness {name} {size}"))?,
                    report,
                ));
            }
        }
    }
    let mean =
        |peer: usize| all.iter().map(|it| it[peer]).product::<f64>().powf(1.0 / all.len() as f64);
    let basis = format_args!("{} programs; {:.2} of plain java's", all.len(), mean(1));
    report.target("geometric mean of the CPU time, over C1's", mean(0), Target::AtMost(1.0), basis);
    race.hello_world(report)
}

fn judge(name: &str, usages: [Usage; 3], report: &mut Report) -> Ratios {
    let [ours, c1, plain] = usages.map(|it| it.cpu.as_secs_f64());
    let basis = format_args!("{ours:.2} s; C1 {c1:.2} s; plain java {plain:.2} s");
    report.target(&format!("{name}, over C1"), ours / c1, Target::AtMost(2.0), basis);
    [ours / c1, ours / plain]
}

struct Race<'a> {
    minivm: Minivm,
    jdk: &'a Jdk,
    turns: usize,
}

impl Race<'_> {
    /// The best runs on minivm, C1 and plain `java`, which take turns.
    fn fastest(&self, classes: &OsStr, words: &str) -> Result<[Usage; 3]> {
        let vms = [
            (Launcher::Java, "-Xmixed"),
            (Launcher::HotSpot, "-XX:TieredStopAtLevel=1"),
            (Launcher::HotSpot, "-Xmixed"),
        ];
        self.best_of(self.turns, vms, classes, words)
    }

    fn best_of<const N: usize>(
        &self,
        turns: usize,
        vms: [(Launcher, &str); N],
        classes: &OsStr,
        words: &str,
    ) -> Result<[Usage; N]> {
        let mut runs = vms.map(|_| Vec::new());
        for (turn, (launcher, flag)) in vms.repeat(turns).into_iter().enumerate() {
            let mut java = self.minivm.command(launcher, self.jdk, LIMIT);
            let usage = measure(java.args([flag, "-cp"]).arg(classes).args(words.split(' ')))?;
            ensure!(usage.exit_status == Some(0), "{words} has failed on {launcher:?} {flag}");
            runs[turn % N].push(usage);
        }
        Ok(runs.map(|runs| runs.into_iter().min_by_key(|it| it.cpu).expect("each has had a turn")))
    }

    /// Counting is to cost a short program nothing that can be told from noise.
    fn hello_world(&self, report: &mut Report) -> Result<()> {
        let classes = self.jdk.compile("cranelift/benchmarks")?;
        stdout_of(
            self.jdk
                .tool("javac")
                .arg("-d")
                .arg(&classes)
                .arg(root().join("minivm/programs/Hello.java")),
        )?;
        let vms = [(Launcher::Java, "-Xmixed"), (Launcher::Java, "-Xint")];
        let [tiered, interpreted] = self
            .best_of(51, vms, classes.as_os_str(), "Hello")?
            .map(|it| it.cpu.as_secs_f64() * 1e3);
        let basis = format_args!("{tiered:.1} ms against {interpreted:.1} ms");
        report.target("hello world, over -Xint", tiered / interpreted, Target::AtMost(1.03), basis);
        Ok(())
    }
}
