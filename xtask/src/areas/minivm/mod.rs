//! minivm, judged by real `java` and by the tools that read its output.

// Lowest first: the programs, and then the checks that run them.
mod built;
mod programs;
mod launcher;
mod library;
mod signals;
mod tools;
mod speed;

use anyhow::Result;

use self::programs::Programs;
pub use self::speed::bench;
use crate::support::{Context, Launcher, Minivm, Report};

pub fn conformance(context: &Context, report: &mut Report) -> Result<()> {
    const RELEASES: [u16; 2] = [17, 25];
    for release in RELEASES {
        let Some(jdk) = context.jdk(release) else {
            report.skip("minivm's programs", &format!("no JDK {release}"));
            continue;
        };
        let (programs, name) =
            (Programs::prepare(context, jdk)?, |what: &str| format!("{what}, JDK {release}"));
        let mut runs = vec![(Launcher::Minivm, vec!["-Xint"]), (Launcher::Java, vec!["-Xcomp"])];
        runs.extend(Minivm::MODES.map(|flags| (Launcher::Java, flags.to_vec())));
        if !context.quick {
            runs.extend([(Launcher::Java, vec!["-Xint"]), (Launcher::Minivm, vec!["-Xcomp"])]);
            let collectors =
                ["-XX:Collector=StickyImmix", "-XX:Collector=Immix", "-XX:Collector=SemiSpace"];
            runs.extend(collectors.map(|collector| (Launcher::Minivm, vec![collector])));
        }
        if release == RELEASES[0] {
            let modes = ["-Xint", "-Xcomp:none", "-Xcomp"].into_iter().take(context.count(1, 3));
            runs.extend(modes.map(|mode| (Launcher::Minivm, vec![mode, "-XX:+CollectAlways"])));
            let eager = [Minivm::EAGER, &["-XX:+CollectAlways"]].concat();
            runs.extend((!context.quick).then_some((Launcher::Minivm, eager)));
        }
        for (launcher, flags) in runs {
            report.check(
                &name("programs"),
                programs.compare(launcher, &flags, context.stride(&flags)),
            );
        }
        report.check(&name("a full code cache"), programs.fill_code_cache());
        report.check(&name("javac"), programs.compile_on_minivm(context));
        report.check(&name("bad main classes"), launcher::bad_main_classes(&programs));
        report.check(&name("command lines"), launcher::command_lines(context, &programs));
        report.check(&name("embedded in C"), library::embed(context, &programs));
        report.check(&name("signals"), signals::check(&programs));
        tools::check(context, &programs, report)?;
    }
    library::exports(context, report)
}
