//! What `jvmkit link` finds in real code, confirmed on `java`.
//!
//! The class at fault gets one more method, which only runs the instruction that was reported, or
//! calls the method that was. Then `java` runs that method.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use fastrand::Rng;
use vm_classfile::build::{ClassBuilder, CodeBuilder};
use vm_classfile::descriptor::{FieldType, MethodDescriptor, ValueKind};
use vm_classfile::instruction::{Instruction, Opcode};
use vm_classfile::{AccessFlags, ClassFile, CodeOffset, JavaStr};
use vm_classpath::ClassPath;

use super::java::{Java, UNVERIFIED, no_differences};
use crate::support::{Context, Jdk};

/// How many findings of each kind are confirmed in a class path. In a JDK all are.
const SAMPLE: usize = 40;

pub struct Finding {
    pub class: String,
    pub error: String,
    message: String,
    module: Option<String>,
    /// The method and the offset.
    place: Option<(String, u32)>,
    /// Whether it comes from linking, and not from loading or verifying.
    is_from_linker: bool,
}

pub fn findings(jvmkit: &Path, jdk: &Jdk, targets: &[PathBuf]) -> Result<Vec<Finding>> {
    let mut command = Command::new(jvmkit);
    command.args(["link", "--format=json", "--jdk"]).arg(&jdk.home).args(targets);
    let output = command.output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(matches!(output.status.code(), Some(0 | 1)), "jvmkit link: {errors}");
    let mut findings = Vec::new();
    for line in
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>()
    {
        let line = line?;
        let text = |value: &serde_json::Value| value.as_str().map(str::to_owned);
        for problem in line["problems"].as_array().into_iter().flatten() {
            findings.push(Finding {
                class: text(&line["class"]).context("no class")?,
                error: text(&problem["error"]).context("no error")?,
                message: text(&problem["message"]).context("no message")?,
                module: text(&line["module"]),
                place: text(&problem["method"]).zip(problem["offset"].as_u64().map(|it| it as u32)),
                is_from_linker: problem["cause"].is_string() && line["index"] != 0,
            });
        }
    }
    Ok(findings)
}

/// With no jars, it takes the JDK's own classes.
pub fn confirm(
    context: &Context,
    java: &Java<'_>,
    jvmkit: &Path,
    jars: &[PathBuf],
) -> Result<String> {
    let mut found = findings(jvmkit, java.jdk, jars)?;
    found.retain(|it| it.is_from_linker || jars.is_empty());
    Rng::with_seed(context.seed).shuffle(&mut found);
    let (mut kinds, mut by_class) = (BTreeMap::<_, usize>::new(), BTreeMap::<_, Vec<_>>::new());
    for finding in &found {
        let count = kinds.entry(&finding.error).or_default();
        *count += 1;
        if *count <= SAMPLE || jars.is_empty() {
            by_class.entry(&finding.class).or_default().push(finding);
        }
    }

    let scratch = context.scratch("link-findings")?;
    let jdk = vm_classpath::Jdk::open(&java.jdk.home)?;
    let path = ClassPath::builder().jdk(&jdk).targets(jars).open()?.path;
    let (mut lines, mut options) = (Vec::new(), Vec::from(UNVERIFIED.map(str::to_owned)));
    for (name, findings) in &by_class {
        let bytes = path.find_class(name)?.context("a class is gone")?.bytes;
        let file = ClassFile::parse(&bytes)?;
        let mut probed = ClassBuilder::from(&file);
        if file.find_method("<clinit>", "()V").is_some() {
            probed.remove_method("<clinit>", "()V");
        }
        for finding in findings {
            let probe = format!("probe{}", lines.len());
            let (flags, mut written) = (AccessFlags::PUBLIC | AccessFlags::STATIC, Ok(()));
            probed.method(flags, &probe, "(Ljava/lang/Object;)Ljava/lang/Object;", |code| {
                written = finding.provoke(&file, code);
                code.ldc("no error").op(Opcode::Areturn);
            });
            written?;
            let receiver = if finding.place.is_none() { name.as_str() } else { "" };
            lines.push(format!("call {name} {probe} {receiver}"));
        }
        let directory = scratch.join(findings[0].module.as_deref().unwrap_or("unnamed"));
        if let Some(module) = &findings[0].module {
            let package = file.name().package().to_dotted();
            options.push(format!("--add-opens={module}/{package}=ALL-UNNAMED"));
            options.push(format!("--add-modules={module}"));
            if !directory.exists() {
                options.push(format!("--patch-module={module}={}", directory.display()));
            }
        }
        let copy = directory.join(format!("{name}.class"));
        fs::create_dir_all(copy.parent().unwrap_or(&directory))?;
        fs::write(copy, probed.build()?)?;
    }

    let probes = scratch.join("unnamed");
    let class_path: Vec<_> = [&probes].into_iter().chain(jars).map(PathBuf::as_path).collect();
    let options: Vec<_> = options.iter().map(String::as_str).collect();
    let theirs = java.run(&scratch, &options, &class_path, &lines)?;
    let differing =
        by_class.values().flatten().zip(&theirs).filter(|(ours, it)| ours.error != **it);
    let describe = |(it, theirs): (&&Finding, _)| {
        format!("{} {:?}: java {theirs}, we {}: {}", it.class, it.place, it.error, it.message)
    };
    no_differences(&differing.map(describe).collect::<Vec<_>>())?;
    Ok(format!("{} confirmed of {kinds:?}", lines.len()))
}

impl Finding {
    /// Writes code that meets the error, with zeros for all operands.
    fn provoke(&self, file: &ClassFile<'_>, code: &mut CodeBuilder<'_>) -> Result<()> {
        let Some((method, offset)) = &self.place else {
            let method = self.message.split(' ').find(|word| word.contains('('));
            let (_, method) = method.and_then(|it| it.split_once('.')).context("no method")?;
            let (name, descriptor) = method.split_at(method.find('(').unwrap_or(0));
            push_zeros(code.op(Opcode::Aload0), JavaStr::new(descriptor.as_bytes()))?;
            code.invoke(Opcode::Invokevirtual, file.name(), name, descriptor);
            return Ok(());
        };
        let (name, descriptor) = method.split_at(method.find('(').unwrap_or(0));
        let body =
            file.find_method(name, descriptor).and_then(|it| it.code()).context("no code")?;
        let (pool, offset) = (file.pool(), CodeOffset(*offset));
        let instruction = Instruction::decode(body.bytecode(), offset)?;
        let caught = || body.handlers().find(|it| it.target == offset)?.catch_type;
        let index = instruction.pool_index().or_else(caught).context("no constant")?;
        let member = pool.member(index).map(|it| it.descriptor);
        match member.or_else(|_| pool.dynamic(index).map(|it| it.descriptor)) {
            Ok(descriptor) => {
                push_zeros(code.op(Opcode::AconstNull), descriptor)?;
                code.op_with(instruction.opcode, index)
            }
            Err(_) if instruction.opcode == Opcode::New => code.op_with(Opcode::New, index),
            Err(_) => code.ldc(index),
        };
        Ok(())
    }
}

/// Pushes a value for a field, or for each parameter of a method.
fn push_zeros(code: &mut CodeBuilder<'_>, descriptor: JavaStr<'_>) -> Result<()> {
    let types = match MethodDescriptor::parse(descriptor) {
        Ok(method) => method.parameters().collect(),
        Err(_) => vec![FieldType::parse(descriptor)?],
    };
    code.ops(types.into_iter().map(|it| match it.kind() {
        ValueKind::Int => Opcode::Iconst0,
        ValueKind::Long => Opcode::Lconst0,
        ValueKind::Float => Opcode::Fconst0,
        ValueKind::Double => Opcode::Dconst0,
        ValueKind::Reference => Opcode::AconstNull,
    }));
    Ok(())
}
