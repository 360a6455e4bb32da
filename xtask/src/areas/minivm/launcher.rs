//! Main classes that cannot be run.

use std::fs;

use anyhow::{Result, ensure};
use vm_classfile::AccessFlags;
use vm_classfile::build::ClassBuilder;
use vm_classfile::instruction::Opcode::{Iadd, Return};

use super::built::with_main;
use super::programs::{Outcome, Programs};

pub fn compare(programs: &Programs) -> Result<String> {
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
        ("TooNew", sound("TooNew").release(21).build()?),
        ("Orphan", sound("Orphan").superclass("Absent").build()?),
        ("Circular", sound("Circular").superclass("Circular").build()?),
    ];
    for (name, bytes) in &files {
        fs::write(programs.classes.join(format!("{name}.class")), bytes)?;
    }

    let names: Vec<_> = files.iter().map(|(name, _)| *name).chain(["no.such.Main"]).collect();
    for name in &names {
        let ours = Outcome::of(programs.minivm(&[]).arg(name))?;
        let theirs = Outcome::of(programs.java(&[]).arg(name))?;
        let same = ours.status == theirs.status && gist(&ours) == gist(&theirs);
        ensure!(same, "{name}: {:?} where java has {:?}", ours.stderr, theirs.stderr);
    }
    Ok(format!("{} give java's first line, error class and exit status", names.len()))
}

/// The launcher's own line and the class of the error, but not that error's message.
fn gist(outcome: &Outcome) -> (Option<&str>, Option<&str>) {
    let error = outcome.stderr.split([' ', '\t', ':']).find(|word| word.starts_with("java.lang."));
    (outcome.stderr.lines().next(), error)
}
