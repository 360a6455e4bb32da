//! Decides which findings fail the run.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use vm_classpath::sweep::{Baseline, Status};

use super::causes::Causes;
use super::lists::Lists;
use super::options::GateOptions;
use crate::escape::Escaped;
use crate::output::{FileKind, Output};
use crate::sweep::human::counted;
use crate::sweep::options::SweepOptions;
use crate::sweep::record::{Problem, Record};

pub(in crate::sweep) struct Gate<'a> {
    options: &'a GateOptions,
    sweep: &'a SweepOptions,
    accepted: Option<Baseline>,
    output: Option<Output>,
    /// The baseline lines of all findings, and of those that were ignored.
    found: BTreeSet<String>,
    ignored: BTreeSet<String>,
    totals: GateTotals,
    causes: Causes,
    lists: Lists,
}

/// Its fields are those of `findings` in the summary of `--format json`.
#[derive(Clone, Default, Serialize)]
pub(in crate::sweep) struct GateTotals {
    pub failing: usize,
    guarded: usize,
    accepted: usize,
    ignored: usize,
    /// The lines of the baseline that no longer apply.
    stale: Vec<String>,
}

impl<'a> Gate<'a> {
    pub(in crate::sweep) fn new(
        options: &'a GateOptions,
        sweep: &'a SweepOptions,
        inputs: &[PathBuf],
    ) -> Result<Self> {
        let output =
            options.write_baseline.as_ref().map(|it| Output::new(it, FileKind::Baseline, inputs));
        Ok(Self {
            options,
            sweep,
            accepted: options.baseline.as_ref().map(Baseline::read).transpose()?,
            output: output.transpose()?,
            found: BTreeSet::new(),
            ignored: BTreeSet::new(),
            totals: GateTotals::default(),
            causes: Causes::default(),
            lists: Lists::default(),
        })
    }

    /// Whether the baseline is written there.
    pub(in crate::sweep) fn takes_standard_output(&self) -> bool {
        self.output.as_ref().is_some_and(Output::is_standard_output)
    }

    /// Takes out of a record what is ignored or accepted.
    pub(in crate::sweep) fn sift(&mut self, record: &mut Record<'_>) {
        let (class, patterns) = (&*record.class, &self.options.ignored);
        let is_ignored = |problem: &Problem<'_>| {
            let targets = [problem.asked_for(), problem.supertype.as_deref()].into_iter().flatten();
            let mut classes = targets.filter_map(|it| it.split('.').next()).chain([class]);
            classes.any(|class| patterns.iter().any(|pattern| pattern.matches(class)))
        };
        record.guarded.retain(|it| !is_ignored(it));
        record.notes.retain(|it| !is_ignored(it));
        let count = record.problems.len();
        record.problems.retain(|problem| {
            let method = problem.method.as_deref().filter(|_| problem.missing.is_none());
            let line = Baseline::line(&problem.error, class, method, problem.asked_for());
            if is_ignored(problem) {
                self.totals.ignored += 1;
                self.ignored.insert(line);
                return false;
            }
            let is_accepted =
                self.accepted.as_ref().map_or(self.output.is_some(), |it| it.contains(&line));
            self.totals.accepted += usize::from(is_accepted);
            self.found.insert(line);
            !is_accepted
        });
        let missing = record.problems.iter().filter(|it| it.missing.is_some()).count();
        let is_strict =
            self.sweep.strict || self.accepted.is_some() || !self.options.mains.is_empty();
        self.totals.failing += record.problems.len() - if is_strict { 0 } else { missing };
        self.totals.guarded += record.guarded.len();
        // With a baseline, the report is about what is new.
        if (self.accepted.is_some() || self.output.is_some()) && !self.sweep.all {
            (record.guarded, record.notes) = (Vec::new(), Vec::new());
        }
        if record.problems.len() < count && missing == record.problems.len() {
            record.status = if missing == 0 { Status::Ok } else { Status::Unresolved };
        }
    }

    /// Keeps a record's share of the text report, and takes out the problems that have a chain.
    pub(in crate::sweep) fn tell(&mut self, record: &mut Record<'_>) {
        record.problems.iter().for_each(|it| self.causes.add(&record.source, &record.class, it));
        record.guarded.iter().for_each(|it| self.lists.add_guarded(record, it));
        record.notes.iter().for_each(|it| self.lists.add_copy(record, it));
        if !self.options.mains.is_empty() {
            std::mem::take(&mut record.problems)
                .iter()
                .for_each(|it| self.lists.add_reached(record, it));
        }
    }

    /// Writes the baseline, once all records are in.
    pub(in crate::sweep) fn close(&mut self) -> Result<()> {
        let SweepOptions { modules, start_at, stop_at, shard, methods, .. } = self.sweep;
        let is_whole = modules.is_empty()
            && methods.is_empty()
            && shard.is_none()
            && start_at.or(*stop_at).is_none();
        let accepted = self.accepted.iter().filter(|_| is_whole).flat_map(Baseline::lines);
        let stale =
            accepted.filter(|&line| !self.found.contains(line) && !self.ignored.contains(line));
        self.totals.stale = stale.map(str::to_owned).collect();
        let text = || Baseline::from_iter(self.found.iter().cloned()).to_string();
        self.output.as_ref().map_or(Ok(()), |output| output.save(text().as_bytes()))
    }

    pub(in crate::sweep) fn totals(&self) -> &GateTotals {
        &self.totals
    }

    pub(in crate::sweep) fn write_head(&self, out: &mut impl Write) -> io::Result<()> {
        self.causes.write(out, self.sweep.all)?;
        self.lists.write_reached(out, self.sweep.all)
    }

    pub(in crate::sweep) fn write_tail(&mut self, out: &mut impl Write) -> io::Result<()> {
        self.lists.write_harmless(out, self.sweep.all)?;
        let GateTotals { failing, guarded, accepted, ignored, ref stale } = self.totals;
        if !stale.is_empty() {
            let lines = counted(
                stale.len(),
                "line of the baseline no longer applies",
                "lines of the baseline no longer apply",
            );
            writeln!(out, "{lines}; --write-baseline renews it")?;
            stale.iter().try_for_each(|line| writeln!(out, "  {}", Escaped(line)))?;
        }
        if !self.options.mains.is_empty() {
            writeln!(
                out,
                "Reflection is not followed: add a --main for each class that is loaded by its name."
            )?;
        }
        if failing + guarded + accepted + ignored > 0 {
            write!(out, "{} the run", counted(failing, "finding fails", "findings fail"))?;
            for (count, what) in
                [(guarded, "guarded"), (accepted, "in the baseline"), (ignored, "ignored")]
            {
                if count > 0 {
                    write!(out, ", {}", counted(count, what, what))?;
                }
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
