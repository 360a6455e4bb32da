//! Threads that load classes, and race to append the same jars.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail, ensure};
use fastrand::Rng;
use vm_classpath::{ClassPath, Jar, LoadError};

use super::counters::LOADS;
use super::instruments::Instruments;
use super::program::{Class, Fate, LATECOMER, Program};
use super::totals::Totals;

const APPENDS: &str = "jars appended";

/// Loads each class of the program once, and appends the late jars in between.
pub fn race(
    path: &ClassPath,
    program: &Program,
    late_jars: &[PathBuf],
    instruments: &Instruments,
    mut random: Rng,
) -> Result<Totals> {
    let mut classes = Vec::from_iter(first_copies(program));
    random.shuffle(&mut classes);
    let mut late = late_jars.iter().zip(&program.late_jars);
    let between_appends = classes.len() / late.len();
    let (mut tracer, counting) = (instruments.tracing.attach(), &instruments.counting);
    let timers = counting.registry.thread_timers();
    let mut totals = Totals::default();

    for (done, &(position, class)) in classes.iter().enumerate() {
        tracer.trace(class.name.as_bytes());
        let _loading = timers.enter(&counting.load_timer);
        load(path, position, class).with_context(|| class.name.clone())?;
        counting.loads.increment();
        totals.add(LOADS, 1);

        if done % between_appends == 0
            && let Some((file, classes)) = late.next()
        {
            let appended = path.append_unique(Arc::new(Jar::open(file, path.options())?));
            totals.add(APPENDS, appended.is_some().into());
            // Whichever thread has won, the jar is there now.
            let own = path.load_classfile(&classes[0].name)?.context("a late class is missing")?;
            ensure!(own.entry.path() == file && appended.is_none_or(|it| it == own.position));
            ensure!(path.locate_class(LATECOMER)? == Some(program.jars.len()));
        }
    }
    Ok(totals)
}

fn first_copies(program: &Program) -> impl Iterator<Item = (usize, &Class)> {
    let jars = program.jars.iter().enumerate();
    let all = jars.flat_map(|(position, jar)| jar.iter().map(move |class| (position, class)));
    all.filter(|(_, class)| class.fate != Fate::Shadowed)
}

fn load(path: &ClassPath, position: usize, class: &Class) -> Result<()> {
    match path.load_classfile(&class.name) {
        Ok(Some(loaded)) => {
            ensure!(loaded.position == position, "from jar {}, not {position}", loaded.position);
            ensure!(loaded.class.bytes() == class.bytes, "it has other bytes");
        }
        Ok(None) => bail!("it is not found"),
        Err(LoadError::Class(_)) if class.fate == Fate::CutShort => {}
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

/// Each late jar is there once, and so is the package of each class that loads.
pub fn check(path: &ClassPath, program: &Program, totals: &Totals) -> Result<()> {
    path.self_check()?;
    let (appended, late) = (totals.get(APPENDS), program.late_jars.len());
    ensure!(appended == late as u64, "{appended} appends of {late} jars");
    ensure!(path.len() == program.jars.len() + late, "{} entries", path.len());
    ensure!(path.class_copies(LATECOMER)?.len() == late);

    let parsed = first_copies(program).filter_map(|(_, class)| {
        vm_classfile::ClassFile::parse(&class.bytes).ok()?;
        Some(class.name.rsplit_once('/')?.0)
    });
    let packages = BTreeSet::from_iter(parsed.chain(["late"]));
    let recorded = path.system_packages().len();
    ensure!(recorded == packages.len(), "{recorded} packages, not {}", packages.len());
    Ok(())
}
