//! JVMs in namespaces of their own, which `jvmkit perf` must find under the ids that they have here.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;

use crate::support::{Context, Jdk, Report, stdout_of};

const PRIVATE_TMP: &str = "mount -t tmpfs none /tmp";

/// What is private, and the options of `unshare` for it.
const CONTAINERS: [(&str, &[&str]); 2] =
    [("/tmp", &[]), ("/tmp and pids", &["--pid", "--fork", "--mount-proc"])];

pub fn check(context: &Context, jdk: &Jdk, report: &mut Report) -> Result<()> {
    let classes = jdk.compile("perf")?;
    for (private, options) in CONTAINERS {
        let name = format!("JDK {} with private {private}", jdk.release);
        let unshare = |script: &str| {
            let mut command = Command::new("unshare");
            command.args(["--map-root-user", "--mount"]).args(options).args(["sh", "-c", script]);
            command
        };
        if stdout_of(&mut unshare(PRIVATE_TMP)).is_err() {
            report.skip(&name, "unshare is not allowed here");
            continue;
        }
        let mut java = unshare(&format!("{PRIVATE_TMP} && exec \"$0\" -Xmx16m Idle \"$1\""));
        let label = format!("container-{}", std::process::id());
        java.arg(jdk.home.join("bin/java")).arg(&label).current_dir(&classes);
        let mut child = java.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        report.check(&name, compare(&context.jvmkit()?, jdk, &mut child, &label));
        // This closes its input, which ends it.
        child.wait()?;
    }
    Ok(())
}

fn compare(jvmkit: &Path, jdk: &Jdk, child: &mut Child, label: &str) -> Result<String> {
    let ready = BufReader::new(child.stdout.take().context("no pipe")?).lines().next();
    ready.context("the JVM did not start")??;
    let command = format!("Idle {label}");
    let pids = |listing: String| -> Vec<String> {
        let pids = listing.lines().filter_map(|line| line.strip_suffix(&command));
        pids.map(|pid| pid.trim().to_owned()).collect()
    };
    let theirs = pids(stdout_of(jdk.tool("jps").arg("-m"))?);
    let ours = pids(stdout_of(Command::new(jvmkit).arg("perf"))?);
    ensure!(ours.len() == 1 && ours == theirs, "we list it as {ours:?}, jps as {theirs:?}");
    let json = stdout_of(Command::new(jvmkit).args(["perf", "--format=json", &ours[0]]))?;
    let shown = &serde_json::from_str::<Value>(&json)?["sun.rt.javaCommand"];
    ensure!(*shown == command, "we read the counters of {shown}");
    Ok("listed as by jps, and read".to_owned())
}
