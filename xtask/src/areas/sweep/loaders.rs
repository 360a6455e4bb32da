//! Classes whose fate hangs on loaders, modules and the order of loading.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;
use vm_classfile::build::ClassBuilder;
use vm_classfile::instruction::Opcode;
use vm_classfile::{AccessFlags, ClassFile, JavaStr};

use super::command::verify;
use crate::support::{Context, Jdk, hotspot, stdout_of};

/// Each class with its superclass and interfaces.
const HIERARCHY: &[(&str, &str, &[&str])] = &[
    ("java/util/Intruder", OBJECT, &[]),
    ("a/OfIntruder", "java/util/Intruder", &[]),
    ("javax/swing/Neighbour", "javax/swing/ArrayTable", &[]),
    ("javax/swing/Stranger", OBJECT, &[]),
    ("a/OfSealed", OBJECT, &["java/lang/constant/ConstantDesc"]),
    ("a/Circle1", "a/Circle2", &[]),
    ("a/Circle2", "a/Circle1", &[]),
    ("a/OfCircle", "a/Circle2", &[]),
    ("a/InterfaceFirst", "a/Circle1", &["a/Gone"]),
    ("a/ClassAsInterface", "a/Gone", &["java/lang/Thread"]),
    ("a/OfBad", "a/Bad", &[]),
    ("a/LoadedBeforeVerified", "a/Bad", &["a/Gone"]),
];
const OBJECT: &str = "java/lang/Object";

pub fn compare(context: &Context, jvmkit: &Path, jdk: &Jdk, tools: &Path) -> Result<String> {
    let dir = context.scratch("sweep-loaders")?;
    let classes = [by_hand()?, one_for_each_package(jdk)?].concat();
    for bytes in &classes {
        let file = dir.join(format!("classes/{}.class", ClassFile::parse(bytes)?.name()));
        fs::create_dir_all(file.parent().context("no directory")?)?;
        fs::write(file, bytes)?;
    }
    let jar = dir.join("cases.jar");
    stdout_of(jdk.tool("jar").arg("cfM").arg(&jar).arg("-C").arg(dir.join("classes")).arg("."))?;

    let theirs = stdout_of(&mut hotspot(jdk, tools, 1, std::slice::from_ref(&jar))?)?;
    let theirs: BTreeMap<_, _> = theirs.lines().filter_map(|line| line.split_once(' ')).collect();
    let ours =
        String::from_utf8(verify(jvmkit, &jdk.home).arg("--all").arg(&jar).output()?.stdout)?;
    let mut compared = 0;
    for line in ours.lines() {
        let line: Value = serde_json::from_str(line)?;
        let Some(class) = line["class"].as_str() else { continue };
        let expected = theirs.get(class).copied();
        ensure!(line["problems"][0]["error"].as_str() == expected, "HotSpot: {expected:?}; {line}");
        compared += 1;
    }
    ensure!(compared == classes.len(), "{compared} verdicts on {} classes", classes.len());
    Ok(format!("{compared} classes, of which HotSpot refuses {}", theirs.len()))
}

fn by_hand() -> Result<Vec<Vec<u8>>> {
    let mut classes = Vec::new();
    for &(name, superclass, interfaces) in HIERARCHY {
        let mut class = ClassBuilder::new(name);
        interfaces.iter().fold(class.superclass(superclass), |class, &name| class.interface(name));
        classes.push(class.build()?);
    }
    let mut bad = ClassBuilder::new("a/Bad");
    bad.superclass("java/lang/Number").method(AccessFlags::STATIC, "f", "()I", |code| {
        code.ops([Opcode::Fconst0, Opcode::Ireturn]);
    });
    let mut user = ClassBuilder::new("a/AssignsBad");
    user.method(AccessFlags::STATIC, "f", "(La/Bad;)Ljava/lang/Number;", |code| {
        code.ops([Opcode::Aload0, Opcode::Areturn]);
    });
    classes.extend([bad.build()?, user.build()?]);
    Ok(classes)
}

/// A subtype of a public type in each package of the JDK, which loads only if the module is
/// resolved and exports the package.
fn one_for_each_package(jdk: &Jdk) -> Result<Vec<Vec<u8>>> {
    let jdk = vm_classpath::Jdk::open(&jdk.home)?;
    let image = jdk.boot_entries().first().context("the JDK has no image")?;
    let (listing, mut subtypes) = (image.classes()?, BTreeMap::new());
    for listed in listing.iter() {
        let name = JavaStr::new(listed.name());
        if subtypes.contains_key(&name.package()) {
            continue;
        }
        let flags = ClassFile::parse(&image.read_listed(listed)?)?.flags();
        if flags.is_public() && !flags.is_final() {
            let (mut class, supertype) =
                (ClassBuilder::new(&*format!("sub/{name}")), name.to_string());
            match flags.is_interface() {
                true => class.interface(&*supertype),
                false => class.superclass(&*supertype),
            };
            subtypes.insert(name.package(), class.build()?);
        }
    }
    Ok(subtypes.into_values().collect())
}
