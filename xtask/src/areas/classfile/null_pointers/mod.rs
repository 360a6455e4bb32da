//! The messages of `NullPointerException`s, against those that `java` throws.

mod assembled;
mod generate;

use std::collections::HashMap;
use std::fs;

use anyhow::{Context as _, Result, ensure};
use vm_classfile::build::{Attr, ClassBuilder};
use vm_classfile::{ClassFile, CodeOffset, OwnedClass, null_pointer_message};

use crate::support::{Context, Jdk, root, stdout_of};

pub fn compare(context: &Context, jdk: &Jdk) -> Result<String> {
    let scratch = context.scratch(&format!("null-pointers-{}", jdk.release))?;
    let methods = context.count(100, 2000);
    fs::write(scratch.join("Generated.java"), generate::program(context.seed, methods))?;
    let written = ["Node.java", "RunCases.java", "Written.java"];
    let mut javac = jdk.tool("javac");
    javac
        .args(["-g", "-encoding", "UTF-8", "-d"])
        .args([&scratch, &scratch.join("Generated.java")]);
    stdout_of(javac.args(written.map(|it| root().join("xtask/java/null_pointers").join(it))))?;

    let file_of = |name: &str| scratch.join(name).with_extension("class");
    let mut originals = assembled::classes()?.to_vec();
    for name in ["Generated", "Written"] {
        originals.push((name, fs::read(file_of(name))?));
    }
    let (mut compared, mut differences) = (0, Vec::new());
    for has_names in [true, false] {
        let mut classes = HashMap::new();
        for (name, bytes) in &originals {
            let class = with_offsets_for_lines(&ClassFile::parse(bytes)?, has_names)?;
            fs::write(file_of(name), class.bytes())?;
            classes.insert(*name, class);
        }
        let mut java = jdk.tool("java");
        java.args(["-Xint", "-cp"]).arg(&scratch).arg("RunCases").args(classes.keys());
        let thrown = stdout_of(&mut java)?;
        for name in classes.keys() {
            ensure!(thrown.lines().any(|line| line.starts_with(name)), "{name} throws nothing");
        }
        for line in thrown.lines() {
            let fields = Vec::from_iter(line.splitn(4, ' '));
            let [class, name, offset, theirs] = fields[..].try_into()?;
            let method = classes[class].methods().find(|method| method.name() == name);
            let ours = null_pointer_message(
                method.context("no such method")?,
                CodeOffset(offset.parse()?),
            );
            let ours = ours.map_or("null".into(), |text| text.to_string());
            differences
                .extend((ours != theirs).then(|| format!("\n  java: {line}\n  ours: {ours}")));
            compared += 1;
        }
    }
    let first = differences[..differences.len().min(10)].concat();
    ensure!(differences.is_empty(), "{} of {compared} differ:{first}", differences.len());
    Ok(format!("{compared} messages, from {methods} generated methods and the written ones"))
}

/// Makes each instruction's offset its line number, so that a stack trace gives the offset.
fn with_offsets_for_lines(class: &ClassFile<'_>, has_names: bool) -> Result<OwnedClass> {
    let mut edited = ClassBuilder::from(class);
    for method in class.methods() {
        let Some(code) = method.code() else { continue };
        let mut lines = Attr::new("LineNumberTable").u16(code.instructions().count() as u16);
        for instruction in code.instructions() {
            let offset = instruction?.offset.0 as u16;
            lines = lines.u16(offset).u16(offset);
        }
        edited.edit_method(method.name(), method.descriptor(), |method| {
            method.edit_code(|code| {
                code.remove_attribute("LineNumberTable").attribute(lines);
                if !has_names {
                    code.remove_attribute("LocalVariableTable")
                        .remove_attribute("LocalVariableTypeTable");
                }
            });
        });
    }
    Ok(OwnedClass::parse(edited.build()?)?)
}
