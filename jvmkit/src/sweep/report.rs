//! The report of a sweep: results on standard output, progress and warnings on standard error.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::time::Instant;

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use vm_classpath::sweep::{MethodTime, Status};

use super::gate::Gate;
use super::human::{Human, counted};
use super::options::Format;
use super::record::{Record, Totals};
use super::{SweepOptions, json};
use crate::escape::Escaped;
use crate::outcome::{Outcome, is_closed_pipe, warn};

const PROGRESS: &str = "{wide_bar} {human_pos}/{human_len} classes, {eta} left";
const CANNOT_WRITE: &str = "cannot write the report";

pub(super) struct Report<'a> {
    options: &'a SweepOptions,
    /// Not locked, as a backend may print too.
    out: BufWriter<Box<dyn Write + Send>>,
    /// `None` for JSON.
    human: Option<Human>,
    /// For `link`, with the text that must wait until the causes are told.
    gate: Option<(Gate<'a>, Vec<u8>)>,
    totals: Totals,
    /// For each JDK module, the first of the judged classes in its packages, and their number.
    intruders: BTreeMap<String, (String, usize)>,
    progress: ProgressBar,
    start: Instant,
}

impl<'a> Report<'a> {
    pub(super) fn new(options: &'a SweepOptions, compiles: bool) -> Self {
        let colored = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        Self {
            options,
            out: BufWriter::with_capacity(64 << 10, Box::new(io::stdout())),
            human: (options.format == Format::Human).then(|| Human::new(options.all, colored)),
            gate: None,
            totals: Totals { code: compiles.then(Default::default), ..Totals::default() },
            intruders: BTreeMap::new(),
            progress: ProgressBar::hidden(),
            start: Instant::now(),
        }
    }

    pub(super) fn sift_with(&mut self, gate: Gate<'a>) {
        if gate.takes_standard_output() {
            let colored = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
            *self.out.get_mut() = Box::new(io::stderr());
            self.human = self.human.take().map(|_| Human::new(self.options.all, colored));
        }
        self.gate = Some((gate, Vec::new()));
    }

    /// Starts the progress bar, if standard error is a terminal.
    pub(super) fn expect(&mut self, classes: usize) {
        let style = ProgressStyle::with_template(PROGRESS).expect("the template is well formed");
        let bar = ProgressBar::new(classes as u64).with_style(style);
        self.progress = bar.with_finish(ProgressFinish::AndClear);
    }

    pub(super) fn add(&mut self, mut record: Record<'_>) -> Result<()> {
        self.gate.iter_mut().for_each(|(gate, _)| gate.sift(&mut record));
        if record.index > 0 {
            self.totals.add(&record);
            // Even a hidden bar reads the clock, and estimates the time that is left.
            if !self.progress.is_hidden() {
                self.progress.inc(1);
            }
        }
        if let Some(module) = &record.rival_module
            && record.status != Status::Shadowed
        {
            let first = || (record.class.to_string(), 0);
            self.intruders.entry(module.to_string()).or_insert_with(first).1 += 1;
        }
        let has_findings =
            [&record.problems, &record.guarded, &record.notes].iter().any(|it| !it.is_empty());
        if !has_findings && record.output.is_empty() && (!self.options.all || record.index == 0) {
            return Ok(());
        }
        if let (Some(human), Some((gate, held))) = (&mut self.human, &mut self.gate) {
            gate.tell(&mut record);
            let is_told = record.problems.is_empty() && record.index == 0;
            return if is_told { Ok(()) } else { Ok(human.class(held, &record)?) };
        }
        // What has failed is shown at once, as the backend may yet take the process down.
        let is_urgent = record.status == Status::Failed || !self.progress.is_hidden();
        let write = || {
            match &mut self.human {
                Some(human) => human.class(&mut self.out, &record)?,
                None => json::class(&mut self.out, &record)?,
            }
            if is_urgent { self.out.flush() } else { Ok(()) }
        };
        match self.progress.suspend(write).context(CANNOT_WRITE) {
            // The status and the baseline of a gate are those of the whole, whoever still reads.
            Err(error) if self.gate.is_some() && is_closed_pipe(&error) => Ok(()),
            written => written,
        }
    }

    pub(super) fn finish(&mut self, slowest: &[MethodTime]) -> Result<()> {
        self.progress.finish_and_clear();
        self.warn();
        self.write_end().and_then(|()| self.out.flush()).context(CANNOT_WRITE)?;
        if self.human.is_some() {
            // With standard error closed there is nobody left to tell.
            let _ = self.times(&mut io::stderr().lock(), slowest);
        }
        Ok(())
    }

    /// Writes the baseline, once all records are in.
    pub(super) fn close_gate(&mut self) -> Result<()> {
        self.gate.iter_mut().try_for_each(|(gate, _)| gate.close())
    }

    fn write_end(&mut self) -> io::Result<()> {
        let (out, gate) = (&mut self.out, &mut self.gate);
        let Some(human) = &self.human else {
            return json::summary(out, &self.totals, gate.as_ref().map(|it| it.0.totals()));
        };
        if let Some((gate, held)) = gate {
            gate.write_head(out)?;
            out.write_all(held)?;
        }
        human.shared(out)?;
        gate.iter_mut().try_for_each(|(gate, _)| gate.write_tail(out))?;
        human.summary(out, &self.totals)
    }

    pub(super) fn totals(&self) -> &Totals {
        &self.totals
    }

    /// By the classes that have been added so far.
    pub(super) fn outcome(&self) -> Outcome {
        let Totals { failed, unresolved, .. } = self.totals;
        let has_failed = match &self.gate {
            Some((gate, _)) => gate.totals().failing > 0,
            None => failed > 0 || (self.options.strict && unresolved > 0),
        };
        if has_failed { Outcome::Failed } else { Outcome::Fine }
    }

    fn warn(&self) {
        for (module, (first, count)) in &self.intruders {
            let others =
                if *count > 1 { format!(" and {} more", count - 1) } else { String::new() };
            warn(format_args!(
                "java -cp would not load {first}{others}: the package belongs to the module {module}"
            ));
        }
    }

    /// These differ from run to run, so they stay out of the results.
    fn times(&self, out: &mut impl Write, slowest: &[MethodTime]) -> io::Result<()> {
        if !slowest.is_empty() {
            writeln!(out, "Slowest methods:")?;
        }
        for slow in slowest {
            let milliseconds = slow.time().as_secs_f64() * 1e3;
            writeln!(out, "{milliseconds:>9.1} ms  {}", Escaped(slow.method()))?;
        }
        let seconds = self.start.elapsed().as_secs_f64();
        let rate = |count: usize| HumanCount((count as f64 / seconds) as u64);
        writeln!(
            out,
            "{seconds:.2} s on {}: {} classes/s, {} methods/s",
            counted(self.options.threads(), "thread", "threads"),
            rate(self.totals.classes),
            rate(self.totals.methods)
        )
    }
}
