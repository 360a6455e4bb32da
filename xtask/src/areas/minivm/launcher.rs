//! The `minivm` command against `java`: its flags, and main classes that cannot be run.

use std::fs;

use anyhow::{Result, bail};
use vm_classfile::AccessFlags;
use vm_classfile::build::ClassBuilder;
use vm_classfile::instruction::Opcode::{Iadd, Return};

use super::built::with_main;
use super::programs::{LIMIT, Programs};
use crate::support::{Context, Launcher, Outcome, root, stdout_of};

const BOTH: [Launcher; 2] = [Launcher::Minivm, Launcher::HotSpot];

pub fn bad_main_classes(programs: &Programs) -> Result<String> {
    let sound = |name| with_main(name, |code| _ = code.op(Return));
    let unverifiable = with_main("Unverifiable", |code| _ = code.ops([Iadd, Return]).limits(2, 1));
    let mut not_static = ClassBuilder::new("NotStatic");
    not_static
        .method(AccessFlags::PUBLIC, "main", "([Ljava/lang/String;)V", |code| _ = code.op(Return));
    let files = [
        ("Unverifiable", unverifiable.build()?),
        ("NotStatic", not_static.build()?),
        ("NoMain", ClassBuilder::new("NoMain").build()?),
        ("Cut", sound("Cut").build()?[..40].to_vec()),
        ("Empty", Vec::new()),
        ("Misnamed", sound("Other").build()?),
        ("TooNew", sound("TooNew").release(programs.jdk.release + 1).build()?),
        ("Orphan", sound("Orphan").superclass("Absent").build()?),
        ("Circular", sound("Circular").superclass("Circular").build()?),
    ];
    for (name, bytes) in &files {
        fs::write(programs.classes.join(format!("{name}.class")), bytes)?;
    }

    let names: Vec<_> = files.iter().map(|(name, _)| *name).chain(["no.such.Main"]).collect();
    for name in &names {
        let [ours, theirs] = BOTH.map(|it| Outcome::of(programs.command(it, &[]).arg(name)));
        if let Some(difference) = ours?.difference(&theirs?) {
            bail!("{name}: {difference}");
        }
    }
    Ok(format!("{} give java's message and exit status", names.len()))
}

pub fn command_lines(context: &Context, programs: &Programs) -> Result<String> {
    let (jdk, directory) = (&programs.jdk, context.scratch("minivm-command-lines")?);
    let (sources, classes) = (root().join("xtask/java/minivm"), jdk.compile("minivm")?);
    let mut jar = jdk.tool("jar");
    stdout_of(
        jar.current_dir(&directory).args(["-cfe", "app.jar", "Flags", "-C"]).arg(classes).arg("."),
    )?;
    let mut javac = jdk.tool("javac");
    javac.current_dir(&directory).args(["-d", "modules", "-m", "app", "--module-source-path"]);
    stdout_of(javac.arg(sources.join("modular")))?;
    fs::copy(sources.join("Flags.java"), directory.join("Flags.java"))?;
    fs::write(
        directory.join("options"),
        "# a comment\r\n-ea \"-Dgreeting=two words\"\r\n-cp *\r\nFlags a",
    )?;

    fs::write(directory.join("vm-options"), "-ea\n'-Dgreeting=from a file'\n")?;

    let lines = [
        "-jar app.jar one @two",
        "-jar absent.jar",
        "@options b",
        "-ea:Flags -Xss512k -Xms16m -XX:+UseG1GC -XX:MaxGCPauseMillis=5 -Xshare:auto -classpath app.jar Flags",
        "-ea -da:Flags --enable-preview --add-opens java.base/java.lang=ALL-UNNAMED --class-path=app.jar Flags",
        "-Dgreeting=source Flags.java c",
        "-p modules -m app/app.Main d",
        "--module-path modules --add-modules absent -m app/app.Main",
        "--list-modules",
        "-d java.logging",
        "--dry-run -jar app.jar",
        "--validate-modules -p modules",
        "-XX:VMOptionsFile=vm-options -Xss0 -XX:+HeapDumpOnOutOfMemoryError -jar app.jar",
        "-Xmx16m -XX:+ExitOnOutOfMemoryError -jar app.jar exhaust",
    ];
    for line in lines {
        let [ours, theirs] = BOTH.map(|launcher| {
            let mut vm = programs.minivm.command(launcher, jdk, LIMIT);
            Outcome::of(
                vm.current_dir(&directory)
                    .env("JAVA_TOOL_OPTIONS", "-Dgreeting=tool")
                    .args(line.split(' ')),
            )
        });
        // The description of a module is in the order of a set, which changes from run to run.
        let [ours, theirs] = [ours?, theirs?].map(|outcome| {
            let mut lines: Vec<_> = outcome.stdout.lines().collect();
            lines.sort_unstable();
            Outcome { stdout: lines.join("\n"), ..outcome }
        });
        if let Some(difference) = ours.difference(&theirs) {
            bail!("{line}: {difference}");
        }
    }
    Ok(format!("{} are as with java", lines.len()))
}
