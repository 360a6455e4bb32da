//! Every class comes back byte for byte, from the writer and from the builder.

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use vm_classfile::build::ClassBuilder;
use vm_classfile::{ClassFile, write};
use vm_classpath::{Entry, Jar, Options};

use super::jdk_classes::JdkClass;
use crate::support::{Context, Report};

pub fn jdk(classes: &[JdkClass]) -> Result<String> {
    for class in classes {
        comes_back(&ClassFile::parse(&class.bytes)?)?;
    }
    Ok(format!("{} classes", classes.len()))
}

pub fn corpus(context: &Context, report: &mut Report) {
    for part in ["debian", "spark", "jdk8/jre/lib", "jdk8/jre/lib/ext", "jdk8/lib"] {
        let name = format!("round trip, {part}");
        match context.corpus_jars(part).filter(|_| !context.quick) {
            Some(jars) => report.check(&name, jars_come_back(&jars)),
            None => report.skip(&name, "needs the corpus, without --quick"),
        }
    }
}

fn jars_come_back(jars: &[PathBuf]) -> Result<String> {
    let mut classes = 0;
    for path in jars {
        let jar = Jar::open(path, &Options::new().manifests(false))?;
        for member in jar.contents()?.iter().filter(|member| member.name().ends_with(b".class")) {
            let place = || format!("{} in {}", member.name().escape_ascii(), path.display());
            let bytes = jar.read(member.name())?.with_context(place)?;
            comes_back(&ClassFile::parse(&bytes).with_context(place)?).with_context(place)?;
            classes += 1;
        }
    }
    ensure!(classes > 0, "no classes");
    Ok(format!("{classes} class files of {} jars", jars.len()))
}

fn comes_back(class: &ClassFile<'_>) -> Result<()> {
    let name = class.name();
    ensure!(write::encode(class) == class.bytes(), "the writer changes {name}");
    ensure!(ClassBuilder::from(class).build()? == class.bytes(), "the builder changes {name}");
    Ok(())
}
