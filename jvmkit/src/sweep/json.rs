//! `--format json`: one line for each class, then one for the summary.

use std::io::{self, Write};

use serde::Serialize;

use super::gate::GateTotals;
use super::record::{Problem, Record, Totals};
use super::repeat;

#[derive(Serialize)]
struct ClassLine<'a> {
    class: &'a str,
    index: usize,
    source: &'a str,
    status: &'a str,
    problems: &'a [Problem<'a>],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    guarded: &'a [Problem<'a>],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [Problem<'a>],
    #[serde(skip_serializing_if = "Option::is_none")]
    module: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    repeat: Option<String>,
    #[serde(skip_serializing_if = "str::is_empty")]
    output: &'a str,
}

#[derive(Serialize)]
struct SummaryLine<'a> {
    summary: Summary<'a>,
}

#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    totals: &'a Totals,
    #[serde(skip_serializing_if = "Option::is_none")]
    findings: Option<&'a GateTotals>,
}

pub(super) fn class(out: &mut impl Write, record: &Record<'_>) -> io::Result<()> {
    let class = ClassLine {
        class: &record.class,
        index: record.index,
        source: &record.source,
        status: record.status.name(),
        problems: &record.problems,
        guarded: &record.guarded,
        notes: &record.notes,
        module: record.module.as_deref(),
        repeat: record.blames_backend().then(|| repeat::command(record.index)),
        output: &record.output,
    };
    line(out, &class)
}

pub(super) fn summary(
    out: &mut impl Write,
    totals: &Totals,
    findings: Option<&GateTotals>,
) -> io::Result<()> {
    line(out, &SummaryLine { summary: Summary { totals, findings } })
}

pub(super) fn line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}
