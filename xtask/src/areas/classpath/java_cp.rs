//! Runs each case through real `java` and through `jvmkit which`.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use super::build::{Zip, class_file};
use super::cases::{self, CLASS};
use crate::support::{Context, Jdk, stdout_of};

pub fn compare(context: &Context, jdk: &Jdk) -> Result<String> {
    let (probe, jvmkit) = (jdk.compile("classpath")?, context.jvmkit()?);
    let scratch = context.scratch(&format!("java-cp-{}", jdk.release))?;
    let cases = cases::all();
    let (mut differences, mut found) = (Vec::new(), 0);
    for (number, case) in cases.iter().enumerate() {
        // JDK 17 crashes on it; newer ones skip the reference, as we do.
        if case.name == "bad escape" && jdk.release < 25 {
            continue;
        }
        let dir = scratch.join(number.to_string());
        cases::jar("z").write(dir.join("z.jar"));
        (case.build)(&dir);

        let (mut java, mut ours) = (jdk.tool("java"), Command::new(&jvmkit));
        java.args(["-Xint", "-XX:+UseSerialGC", "-XX:-UsePerfData"]);
        ours.args(["which", CLASS, "--output", "found", "--jdk"]).arg(&jdk.home);
        if let Some(path) = case.path.strip_prefix("boot:") {
            java.arg(format!("-Xbootclasspath/a:{path}")).arg("-cp").arg(&probe);
            ours.args(["--no-manifests", "--cp", path]);
        } else {
            java.arg(format!("-Xbootclasspath/a:{}", probe.display())).args(["-cp", case.path]);
            ours.args(["--cp", case.path]);
        }
        let java = java.args(["Probe", &CLASS.replace('/', ".")]).current_dir(&dir).output()?;
        let ours = ours.current_dir(&dir).output()?;

        let marker = String::from_utf8_lossy(&java.stdout);
        let agrees = match &*marker {
            "" => ours.status.code() == Some(2) && case.name == "missing argfile",
            // Status 2 must blame a file of the case, or a mistyped option would pass too.
            "none" if ours.status.code() == Some(2) => {
                let said = String::from_utf8_lossy(&ours.stderr);
                said.contains("error: a.jar") || said.contains("error: dir/")
            }
            "none" => ours.status.code() == Some(1),
            _ => fs::read(dir.join("found")).is_ok_and(|bytes| bytes == cases::copy(&marker)),
        };
        found += usize::from(ours.status.success());
        if !agrees {
            let said = String::from_utf8_lossy(&[ours.stdout, ours.stderr].concat()).into_owned();
            differences.push(format!(
                "{} in {}: java {marker:?}, we {said:?}",
                case.name,
                dir.display()
            ));
        }
    }
    ensure!(differences.is_empty(), "\n{}", differences.join("\n"));
    Ok(format!("{} cases, of which {found} find the class", cases.len()))
}

/// Without `--add-modules`, a copy on the class path counts, and else `which` must warn.
pub fn unresolved_module(context: &Context, jdk: &Jdk) -> Result<String> {
    const VECTOR: &str = "jdk/incubator/vector/Vector";
    let (probe, dir) = (jdk.compile("classpath")?, context.scratch("unresolved-module")?);
    Zip::new().file(format!("{VECTOR}.class"), class_file(VECTOR, "own")).write(dir.join("a.jar"));
    for (path, marker, start) in
        [(".", "none", "warning: java -cp would not"), ("a.jar", "own", "a.jar")]
    {
        let (mut java, mut ours) = (jdk.tool("java"), Command::new(context.jvmkit()?));
        java.arg(format!("-Xbootclasspath/a:{}", probe.display())).args(["-cp", path, "Probe"]);
        let theirs = stdout_of(java.arg(VECTOR.replace('/', ".")).current_dir(&dir))?;
        ours.args(["which", VECTOR, "--cp", path, "--jdk"]).arg(&jdk.home);
        let ours = ours.current_dir(&dir).output()?;
        let ours = String::from_utf8([ours.stderr, ours.stdout].concat())?;
        ensure!(theirs == marker && ours.starts_with(start), "java {theirs:?}, we {ours:?}");
    }
    Ok("with and without a copy on the class path".into())
}

pub fn many_jars(context: &Context) -> Result<String> {
    let dir = context.scratch("many-jars")?;
    for number in 0..5000 {
        Zip::new().file("a/B.class", "same").write(dir.join(format!("lib/{number}.jar")));
    }
    // The second run uses the archive that the first wrote.
    for _ in 0..2 {
        let script = "ulimit -n 256 && exec \"$0\" which a.B --cp 'lib/*' --archive index 2>&1";
        let mut shell = Command::new("sh");
        let said = stdout_of(shell.args(["-c", script]).arg(context.jvmkit()?).current_dir(&dir))?;
        let copies = said.lines().filter(|line| line.ends_with("(identical)")).count();
        ensure!((copies, said.lines().count()) == (4999, 5000), "only {copies} copies were read");
    }
    fs::remove_dir_all(dir)?;
    Ok("a class was read from each, without and with an archive".into())
}
