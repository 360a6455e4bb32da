//! OpenJDK's own tests on minivm. They are GPL, and are run from where `xtask/corpus.sh` has put them.

// Lowest first: where tests run, which may fail and which there are, and the two runners.
mod sandbox;
mod expected;
mod suite;
mod listed;
mod jtreg;

use anyhow::Result;

use self::sandbox::Sandbox;
use crate::support::{Context, Report};

pub fn conformance(context: &Context, report: &mut Report) -> Result<()> {
    let (Some(tree), Some(jdk)) = (context.corpus("tests17"), context.jdk(17)) else {
        report.skip("OpenJDK's tests", "no JDK 17, or no tests17 in the corpus");
        return Ok(());
    };
    let sandbox = Sandbox::new(&context.minivm()?, jdk, &tree)?;
    if let paths @ [_, ..] = &context.jtreg_paths()[..] {
        return jtreg::run(context, &sandbox, paths, report);
    }
    listed::run(context, &sandbox, report)?;
    match context.quick {
        true => report.skip("jtreg", "it takes hours"),
        false => jtreg::run(context, &sandbox, &jtreg::FOLDERS, report)?,
    }
    Ok(())
}

pub fn bench(_: &Context, report: &mut Report) -> Result<()> {
    report.skip("OpenJDK's tests", "they are no benchmark");
    Ok(())
}
