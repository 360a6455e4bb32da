//! Has HotSpot confirm the verdicts that the tests of the rules expect.
//!
//! With `JVMKIT_SAVE_CASES` set, those tests save each case as a directory of classes.
//! Its file `case` has three lines: the class to judge, the verdict, and the releases that dissent.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::judges::{Judges, parse_verdicts};
use super::wording::Wording;
use crate::support::{Report, cargo, stdout_of};

pub fn confirm(panel: &[Judges], directory: &Path, report: &mut Report) -> Result<()> {
    fs::create_dir(directory)?;
    let mut tests = cargo();
    tests.args(["test", "--quiet", "-p", "vm-classfile", "--test", "it", "--", "rules::"]);
    // Those are about our own limits.
    tests.args(["--skip", "rules::limits"]);
    stdout_of(tests.env("JVMKIT_SAVE_CASES", directory))?;
    for judges in panel {
        let name = format!("the tests of the rules, JDK {}", judges.jdk.release);
        let mut wording = Wording::new(&judges.jdk)?;
        report.check(&name, confirm_with(judges, directory, &mut wording));
        wording.report(&name, 1.0, report);
    }
    Ok(())
}

fn confirm_with(judges: &Judges, directory: &Path, wording: &mut Wording) -> Result<String> {
    let release = judges.jdk.release.to_string();
    let (mut confirmed, mut disputed, mut wrong) = (0, 0, Vec::new());
    for (label, verdict) in parse_verdicts(&stdout_of(judges.java("JudgeCases").arg(directory))?) {
        let case = directory.join(&label);
        let text = fs::read_to_string(case.join("case"))?;
        let line = |number| text.lines().nth(number).unwrap_or_default();
        if verdict.word == line(1) {
            confirmed += 1;
            wording.compare(std::slice::from_ref(&case), [(&*label, line(0), &verdict)])?;
        } else if line(2).split(' ').any(|dissenter| dissenter == release) {
            disputed += 1;
        } else {
            let (word, message) = (verdict.word, verdict.message);
            wrong.push(format!(
                "{} expects {}, not {word} {message:.200}",
                case.display(),
                line(1)
            ));
        }
    }
    ensure!(confirmed > 0, "the tests saved no case");
    let (saved, judged) = (directory.read_dir()?.count(), confirmed + disputed + wrong.len());
    ensure!(judged == saved, "HotSpot judged {judged} of {saved} cases");
    wrong.sort();
    ensure!(wrong.is_empty(), "{} cases differ:\n{}", wrong.len(), wrong.join("\n"));
    Ok(format!(
        "{confirmed} cases confirmed, and {disputed} in which it is known to leave the JVMS"
    ))
}
