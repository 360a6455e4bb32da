//! `SIGQUIT` prints the threads, and `SIGTERM` runs the shutdown hooks.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::programs::Programs;
use crate::support::stdout_of;

pub fn check(programs: &Programs) -> Result<String> {
    let [ours, theirs] = [true, false].map(|is_ours| {
        let mut java = programs.jdk.tool("java");
        run(
            java.args(is_ours.then(|| format!("-XXaltjvm={}", programs.minivm.0.display()))),
            programs,
        )
    });
    let (ours, theirs) = (ours?, theirs?);
    ensure!(ours == theirs && ours.len() > 4, "{ours:#?} where java has {theirs:#?}");
    Ok(format!(
        "the main thread's dump, the hook and the exit status are java's ({} lines)",
        ours.len()
    ))
}

/// The dump of the main thread without its heading and addresses, the last line, and the status.
/// If a signal is ignored, the program ends by itself after a minute.
fn run(java: &mut Command, programs: &Programs) -> Result<Vec<String>> {
    let mut vm = java
        .arg("-cp")
        .arg(programs.jdk.compile("minivm")?)
        .arg("Hooked")
        .stdout(Stdio::piped())
        .spawn()?;
    let mut lines =
        BufReader::new(vm.stdout.take().context("no pipe")?).lines().map_while(Result::ok);
    let send =
        |signal| stdout_of(Command::new("sh").args(["-c", &format!("kill -{signal} {}", vm.id())]));
    lines.next();
    let mut shown = Vec::<String>::new();
    // It may not be asleep yet.
    while !shown.iter().any(|line| line.contains("(sleeping)")) {
        send("QUIT")?;
        lines.find(|line| line.starts_with("\"main\"")).context("no dump")?;
        let without_address = |line: String| {
            line.split(' ').filter(|word| !word.starts_with("<0x")).collect::<Vec<_>>().join(" ")
        };
        shown = lines.by_ref().take_while(|line| !line.is_empty()).map(without_address).collect();
    }
    send("TERM")?;
    shown.extend(lines.filter(|line| line.ends_with("hook")).map(|_| "hook".into()));
    shown.push(vm.wait()?.to_string());
    Ok(shown)
}
