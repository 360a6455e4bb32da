//! Sweeps through a backend that fails and panics. Each verdict must be the class's fate.

use std::fs::{self, File};
use std::ops::ControlFlow;
use std::panic::resume_unwind;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context as _, Result, ensure};
use fastrand::Rng;
use vm_classfile::Method;
use vm_classpath::sweep::{Backend, BackendError, Context, Plan, Status, Sweep, Verdict};
use vm_classpath::{ErrorKind, Opened};

use super::instruments::Instruments;
use super::program::{Class, Fate, PANICKING_METHOD, Program, REFUSED_METHOD};
use super::totals::Totals;

#[derive(Default)]
struct Unreliable {
    calls: AtomicU64,
}

impl Backend for Unreliable {
    type Worker = ();

    fn worker(&self) {}

    fn method(
        &self,
        (): &mut (),
        class: &mut Context<'_>,
        method: Method<'_>,
    ) -> Result<(), BackendError> {
        self.calls.fetch_add(1, Relaxed);
        match &*method.name().to_string_lossy() {
            REFUSED_METHOD => return Err("an injected error".into()),
            // Unlike `panic!`, this prints nothing.
            PANICKING_METHOD => resume_unwind(Box::new("an injected panic")),
            _ => class.compiled(1),
        }
        Ok(())
    }

    fn compiles(&self) -> bool {
        true
    }
}

pub fn plan<'a>(
    opened: &'a Opened,
    instruments: &'a Instruments,
    random: &mut Rng,
) -> Result<Plan<'a>> {
    let sweep = Sweep::new(opened).threads(random.usize(1..6));
    Ok(sweep.observer(&instruments.counting.of_sweeps).observer(&instruments.tracing).plan()?)
}

pub fn run(plan: &Plan<'_>, program: &Program) -> Result<Totals> {
    let (backend, mut examiner) = (Unreliable::default(), Examiner::new(program));
    let summary = plan.run(&backend, |verdict| examiner.see(&verdict))?;
    let verdicts = examiner.finish()?;

    let classes = program.classes().count();
    ensure!(
        verdicts == classes && summary.classes() == classes,
        "{verdicts} of {classes} verdicts"
    );
    let methods: u64 =
        program.classes().filter(|it| it.reaches_backend()).map(|it| it.methods).sum();
    let calls = backend.calls.into_inner();
    ensure!(calls == methods, "the backend got {calls} of {methods} methods");
    let count = |fate| program.classes().filter(|it| it.fate == fate).count();
    ensure!(summary.count(Status::Ok) == count(Fate::Fine), "{summary:?}");
    Ok(Totals::from([
        ("verdicts", verdicts as u64),
        ("backend panics", count(Fate::BackendPanics) as u64),
    ]))
}

/// Replaces a jar, or cuts it short, in the middle of a sweep. The sweep may stop, or find that
/// jar unreadable, but no other verdict may change.
pub fn run_while_spoiling(program: &Program, directory: &Path, mut random: Rng) -> Result<Totals> {
    let opened = program.install(directory, &mut random)?;
    let victim = opened.path.entry(random.usize(1..program.jars.len())).context("no jar")?.path();
    let moment = random.usize(1..program.classes().count() / 2);
    let plan = Sweep::new(&opened).threads(random.usize(1..4)).plan()?;

    let (mut examiner, mut spoilt) = (Examiner::new(program), Ok(()));
    let result = plan.run(&Unreliable::default(), |verdict| {
        if verdict.class().number() == moment {
            spoilt = spoil(victim, &mut random);
            examiner.spoilt_jar = Some(victim);
        }
        examiner.see(&verdict)
    });
    spoilt?;
    let verdicts = examiner.finish()?;
    match &result {
        Ok(_) => ensure!(verdicts == program.classes().count(), "only {verdicts} verdicts"),
        Err(error) => ensure!(error.kind() == ErrorKind::Changed, "{error}"),
    }
    Ok(Totals::from([
        ("verdicts", verdicts as u64),
        ("jars spoilt under a sweep", 1),
        ("jars whose change stopped the sweep", result.is_err().into()),
    ]))
}

fn spoil(jar: &Path, random: &mut Rng) -> Result<()> {
    let (other, draft) = (jar.with_file_name("0.jar"), jar.with_extension("new"));
    match random.u8(..3) {
        0 => File::options().write(true).open(jar)?.set_len(random.u64(..jar.metadata()?.len()))?,
        1 => fs::write(jar, fs::read(other)?)?,
        _ => fs::copy(other, &draft).and_then(|_| fs::rename(draft, jar))?,
    }
    Ok(())
}

/// Compares verdicts with fates, and stops the sweep at the first difference.
struct Examiner<'a> {
    classes: Vec<&'a Class>,
    seen: usize,
    spoilt_jar: Option<&'a Path>,
    result: Result<()>,
}

impl<'a> Examiner<'a> {
    fn new(program: &'a Program) -> Self {
        Self { classes: program.classes().collect(), seen: 0, spoilt_jar: None, result: Ok(()) }
    }

    fn see(&mut self, verdict: &Verdict<'_>) -> ControlFlow<()> {
        self.result = self.compare(verdict);
        self.seen += 1;
        if self.result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn compare(&self, verdict: &Verdict<'_>) -> Result<()> {
        let Class { name, fate, .. } = self.classes.get(self.seen).context("a verdict too many")?;
        ensure!(verdict.name().as_bytes() == name.as_bytes(), "{} before {name}", verdict.name());
        let expected = match fate {
            Fate::Fine => (Status::Ok, None),
            Fate::Shadowed => (Status::Shadowed, None),
            Fate::CutShort => (Status::Failed, Some("ClassFormatError")),
            Fate::IllTyped => (Status::Failed, Some("VerifyError")),
            Fate::Orphan => (Status::Unresolved, Some("NoClassDefFoundError")),
            Fate::BackendFails => (Status::Failed, Some("BackendError")),
            Fate::BackendPanics => (Status::Failed, Some("BackendPanic")),
        };
        let (status, problem) = (verdict.status(), verdict.problems().first());
        if let (Some(jar), Some(problem)) = (self.spoilt_jar, problem)
            && status == Status::Failed
            && problem.message().contains(&*jar.to_string_lossy())
        {
            return Ok(());
        }
        let found = (status, problem.map(|problem| problem.kind().name()));
        ensure!(found == expected, "{name} is {fate:?}, but was judged {status:?}: {problem:?}");
        Ok(())
    }

    fn finish(self) -> Result<usize> {
        self.result.map(|()| self.seen)
    }
}
