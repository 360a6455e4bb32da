//! The report for people.

use std::fmt::{self, Display};
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use indicatif::HumanCount;
use vm_classpath::sweep::Status;

use super::alike::Alike;
use super::groups::Groups;
use super::record::{Problem, Record, Totals};
use super::repeat;
use crate::escape::Escaped;

/// Without `--all`, lists are cut to these lengths.
const MISSING_SHOWN: usize = 20;
const PLACES_SHOWN: usize = 5;

pub(super) struct Human {
    all: bool,
    colored: bool,
    /// By the class that is missing.
    missing: Groups,
    causes: Groups,
    alike: Alike,
}

impl Human {
    pub(super) fn new(all: bool, colored: bool) -> Self {
        let causes = Groups::keeping(if all { usize::MAX } else { PLACES_SHOWN });
        Self { all, colored, missing: Groups::keeping(1), causes, alike: Alike::default() }
    }

    /// Prints a class, but keeps for the end the problems that others may share.
    pub(super) fn class(&mut self, out: &mut impl Write, record: &Record<'_>) -> io::Result<()> {
        for problem in &record.problems {
            if let Some(missing) = &problem.missing {
                self.missing.add(missing, record.index, &[], || record.class.to_string());
            } else if let Some(cause) = &problem.cause {
                let place = || format!("{}{} ({})", record.class, Place(problem), record.source);
                self.causes.add(cause, record.index, &problem.details, place);
            }
        }
        if self.all {
            self.verdict(out, record)?;
        } else if !record.problems.iter().all(Problem::is_shared) {
            let mut report = Vec::new();
            self.verdict(&mut report, record)?;
            out.write_all(&self.alike.sift(record, report).unwrap_or_default())?;
        }
        let mut lines = record.output.lines();
        lines.try_for_each(|line| writeln!(out, "{}", Escaped(line.replace('\t', "    "))))
    }

    fn verdict(&self, out: &mut impl Write, record: &Record<'_>) -> io::Result<()> {
        self.heading(out, record)?;
        record.problems.iter().try_for_each(|problem| self.problem(out, problem))?;
        if record.blames_backend() {
            writeln!(out, "  repeat with: {}", Escaped(repeat::command(record.index)))?;
        }
        Ok(())
    }

    fn heading(&self, out: &mut impl Write, record: &Record<'_>) -> io::Result<()> {
        let (status, style) = (record.status.name(), self.style_of(record.status));
        let (class, source) = (Escaped(&record.class), Escaped(&record.source));
        write!(out, "{style}{status}{style:#} {class} (#{}, {source}", record.index)?;
        match &record.module {
            Some(module) => writeln!(out, ", module {})", Escaped(module)),
            None => writeln!(out, ")"),
        }
    }

    fn problem(&self, out: &mut impl Write, problem: &Problem<'_>) -> io::Result<()> {
        let (error, bold) = (&problem.error, self.style(Style::new().bold()));
        let (place, message) = (Escaped(Place(problem)), Escaped(&problem.message));
        writeln!(out, "  {bold}{error}{bold:#}{place}: {message}")?;
        if let Some((expected, found)) = problem.expected.as_ref().zip(problem.found.as_ref()) {
            writeln!(out, "    expected: {}", Escaped(expected))?;
            writeln!(out, "    found:    {}", Escaped(found))?;
        }
        problem.details.iter().try_for_each(|line| writeln!(out, "    {}", Escaped(line)))
    }

    /// The problems that were kept for the end.
    pub(super) fn shared(&self, out: &mut impl Write) -> io::Result<()> {
        self.alike(out)?;
        self.causes(out)?;
        self.missing_classes(out)
    }

    pub(super) fn summary(&self, out: &mut impl Write, totals: &Totals) -> io::Result<()> {
        let classes = counted(totals.classes, "class", "classes");
        write!(out, "{classes}, {}", counted(totals.methods, "method", "methods"))?;
        for (separator, status, count) in [
            (":", Status::Ok, totals.ok),
            (",", Status::Failed, totals.failed),
            (",", Status::Unresolved, totals.unresolved),
            (",", Status::Shadowed, totals.shadowed),
        ] {
            let style = if count > 0 { self.style_of(status) } else { Style::new() };
            write!(
                out,
                "{separator} {style}{} {}{style:#}",
                HumanCount(count as u64),
                status.name()
            )?;
        }
        writeln!(out)?;
        let Some(code) = &totals.code else { return Ok(()) };
        let methods = counted(code.compiled, "method", "methods");
        writeln!(out, "{methods} compiled to {} bytes of code", HumanCount(code.code_bytes))
    }

    fn alike(&self, out: &mut impl Write) -> io::Result<()> {
        let (small, large): (Vec<_>, _) =
            self.alike.families().iter().partition(|it| it.is_small());
        let mut held: Vec<_> = small.iter().flat_map(|family| &family.held).collect();
        held.sort_by_key(|class| class.number);
        held.iter().try_for_each(|class| out.write_all(&class.report))?;
        let style = self.style_of(Status::Failed);
        for family in large {
            let (others, first) = (HumanCount(family.others as u64), Escaped(&family.first));
            writeln!(out, "{style}{others} more classes failed{style:#} as {first} did")?;
            for class in &family.held[..PLACES_SHOWN] {
                writeln!(out, "  {}", Escaped(&class.place))?;
            }
            let hidden = HumanCount((family.others - PLACES_SHOWN) as u64);
            writeln!(out, "  and {hidden} more; --all lists them")?;
        }
        Ok(())
    }

    fn causes(&self, out: &mut impl Write) -> io::Result<()> {
        let style = self.style_of(Status::Failed);
        for (cause, group) in self.causes.largest_first() {
            writeln!(out, "{style}{}{style:#}", Escaped(cause))?;
            group.details.iter().try_for_each(|line| writeln!(out, "  {}", Escaped(line)))?;
            group.places.iter().try_for_each(|place| writeln!(out, "  from {}", Escaped(place)))?;
            if group.problems > group.places.len() {
                writeln!(
                    out,
                    "  and {} more; --all lists them",
                    group.problems - group.places.len()
                )?;
            }
        }
        Ok(())
    }

    fn missing_classes(&self, out: &mut impl Write) -> io::Result<()> {
        let missing = self.missing.largest_first();
        if missing.is_empty() {
            return Ok(());
        }
        let style = self.style_of(Status::Unresolved);
        let classes = counted(missing.len(), "class is", "classes are");
        writeln!(out, "{style}{classes} missing{style:#}; --cp can add jars")?;
        let shown = if self.all { missing.len() } else { MISSING_SHOWN.min(missing.len()) };
        for (class, group) in &missing[..shown] {
            write!(out, "  {}, needed by {}", Escaped(class), Escaped(group.places.join(", ")))?;
            match group.classes - 1 {
                0 => writeln!(out)?,
                others => writeln!(out, " and {}", counted(others, "other", "others"))?,
            }
        }
        match missing.len() - shown {
            0 => Ok(()),
            hidden => writeln!(out, "  and {} more; --all lists them", HumanCount(hidden as u64)),
        }
    }

    fn style_of(&self, status: Status) -> Style {
        let color = match status {
            Status::Ok => AnsiColor::Green,
            Status::Failed => AnsiColor::Red,
            Status::Unresolved => AnsiColor::Yellow,
            Status::Shadowed => AnsiColor::Cyan,
        };
        self.style(color.on_default().bold())
    }

    fn style(&self, style: Style) -> Style {
        if self.colored { style } else { Style::new() }
    }
}

/// Where in its class a problem is, after a space; or nothing.
pub(super) struct Place<'a>(pub &'a Problem<'a>);

impl Display for Place<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Problem { method, offset, instruction, .. } = self.0;
        method.iter().try_for_each(|method| write!(out, " in {method}"))?;
        offset.iter().try_for_each(|offset| write!(out, " at offset {offset}"))?;
        instruction.iter().try_for_each(|instruction| write!(out, " ({instruction})"))
    }
}

pub(super) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{} {}", HumanCount(count as u64), if count == 1 { one } else { many })
}
