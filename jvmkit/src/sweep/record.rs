//! A verdict as plain data, which can be printed or sent to another process.

use std::borrow::Cow;
use std::ops::ControlFlow;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use vm_classpath::sweep::{
    self, Backend, Judged, Plan, PlannedClass, Severity, Status, Summary, Verdict,
};

type Text<'a> = Cow<'a, str>;

/// Runs the plan in this process, and hands on each record until `take` fails.
pub(super) fn run_here(
    plan: &Plan<'_>,
    backend: &impl Backend,
    mut take: impl FnMut(Record<'_>) -> Result<()>,
) -> Result<Summary> {
    let mut taken = Ok(());
    let summary = plan.run(backend, |verdict| {
        taken = take(verdict.into());
        if taken.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    taken.map(|()| summary)
}

#[derive(Serialize, Deserialize)]
pub(super) struct Record<'a> {
    pub class: Text<'a>,
    pub index: usize,
    pub source: Text<'a>,
    pub module: Option<Text<'a>>,
    pub rival_module: Option<Text<'a>>,
    #[serde(with = "StatusName")]
    pub status: Status,
    pub problems: Vec<Problem<'a>>,
    pub guarded: Vec<Problem<'a>>,
    pub notes: Vec<Problem<'a>>,
    pub methods: usize,
    pub compiled: usize,
    pub code_bytes: u64,
    pub output: Text<'a>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Status")]
enum StatusName {
    Ok,
    Failed,
    Unresolved,
    Shadowed,
}

/// Its fields are those of `--format json`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Problem<'a> {
    pub error: Text<'a>,
    pub message: Text<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instruction: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub supertype: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<Text<'a>>,
}

impl<'a> Record<'a> {
    /// A class about which nothing is known but its status.
    pub(super) fn new(class: PlannedClass<'a>, status: Status) -> Self {
        let source = class.source().path();
        Self {
            class: class.name().to_string_lossy(),
            index: class.number(),
            // The lossy conversion is slow even where nothing is lost.
            source: source.to_str().map_or_else(|| source.to_string_lossy(), Text::from),
            module: class.module().map(Text::from),
            rival_module: class.rival_module().map(Text::from),
            status,
            problems: Vec::new(),
            guarded: Vec::new(),
            notes: Vec::new(),
            methods: 0,
            compiled: 0,
            code_bytes: 0,
            output: Text::default(),
        }
    }

    /// Whether the backend itself has failed, so that its author will want to repeat the class.
    pub(super) fn blames_backend(&self) -> bool {
        self.problems.iter().any(|problem| problem.error.starts_with("Backend"))
    }
}

impl Problem<'_> {
    /// What was asked for, whichever field names it.
    pub(super) fn asked_for(&self) -> Option<&str> {
        self.missing.as_deref().or(self.target.as_deref()).or(self.supertype.as_deref())
    }

    /// Whether it names a missing class or a cause, which other problems may name too.
    pub(super) fn is_shared(&self) -> bool {
        self.missing.is_some() || self.cause.is_some()
    }
}

impl<'a> From<Verdict<'a>> for Record<'a> {
    fn from(verdict: Verdict<'a>) -> Self {
        Self {
            problems: of_severity(verdict.problems(), Severity::Error),
            guarded: of_severity(verdict.problems(), Severity::Guarded),
            notes: of_severity(verdict.problems(), Severity::Note),
            methods: verdict.methods(),
            compiled: verdict.compiled(),
            code_bytes: verdict.code_bytes(),
            output: verdict.output().into(),
            ..Self::new(verdict.class(), verdict.status())
        }
    }
}

impl<'a> Record<'a> {
    /// `index` is 0 for what is no class of the run.
    pub(super) fn of_judged(judged: &'a Judged, index: usize) -> Self {
        Self {
            class: judged.name().into(),
            index,
            source: judged.source().to_string_lossy(),
            module: None,
            rival_module: None,
            status: judged.status(),
            problems: of_severity(judged.problems(), Severity::Error),
            guarded: of_severity(judged.problems(), Severity::Guarded),
            notes: of_severity(judged.problems(), Severity::Note),
            methods: judged.methods().unwrap_or(0),
            compiled: 0,
            code_bytes: 0,
            output: Text::default(),
        }
    }
}

fn of_severity(problems: &[sweep::Problem], severity: Severity) -> Vec<Problem<'_>> {
    problems.iter().filter(|it| it.severity() == severity).map(Problem::from).collect()
}

impl<'a> From<&'a sweep::Problem> for Problem<'a> {
    fn from(problem: &'a sweep::Problem) -> Self {
        Self {
            error: problem.kind().name().into(),
            message: problem.message().into(),
            method: problem.method().map(Text::from),
            offset: problem.offset().map(|offset| offset.0),
            instruction: problem.opcode().map(|opcode| opcode.to_string()),
            expected: problem.expected().map(Text::from),
            found: problem.found().map(Text::from),
            missing: problem.missing_class().map(Text::from),
            supertype: problem.supertype().map(Text::from),
            cause: problem.cause().map(Text::from),
            details: problem.details().map(Text::from).collect(),
            target: problem
                .target()
                .filter(|&it| Some(it) != problem.missing_class().or(problem.supertype()))
                .map(Text::from),
            provider: problem.provider().map(|it| it.to_string_lossy()),
            remedy: problem.remedy().map(Text::from),
            chain: problem.chain().map(Text::from).collect(),
        }
    }
}

/// Its fields are those of the summary in `--format json`.
#[derive(Default, Serialize)]
pub(super) struct Totals {
    pub classes: usize,
    pub methods: usize,
    pub ok: usize,
    pub failed: usize,
    pub unresolved: usize,
    pub shadowed: usize,
    /// Only for a backend that compiles.
    #[serde(flatten)]
    pub code: Option<CodeTotals>,
}

#[derive(Default, Serialize)]
pub(super) struct CodeTotals {
    pub compiled: usize,
    pub code_bytes: u64,
}

impl Totals {
    pub(super) fn add(&mut self, record: &Record<'_>) {
        self.classes += 1;
        self.methods += record.methods;
        *match record.status {
            Status::Ok => &mut self.ok,
            Status::Failed => &mut self.failed,
            Status::Unresolved => &mut self.unresolved,
            Status::Shadowed => &mut self.shadowed,
        } += 1;
        if let Some(code) = &mut self.code {
            code.compiled += record.compiled;
            code.code_bytes += record.code_bytes;
        }
    }
}
