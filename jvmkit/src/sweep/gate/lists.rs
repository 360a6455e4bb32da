//! The lists of the text report that only `link` has: chains, guarded references and copies.

use std::collections::BTreeMap;
use std::io::{self, Write};

use crate::escape::Escaped;
use crate::sweep::human::{Place, counted};
use crate::sweep::record::{Problem, Record};

/// Without `--all`, lists are cut to these lengths.
const GROUPS_SHOWN: usize = 20;
const ITEMS_SHOWN: usize = 3;

/// Items under headings. An item is a few lines.
#[derive(Default)]
struct List(BTreeMap<String, Group>);

#[derive(Default)]
struct Group {
    details: Vec<String>,
    items: Vec<Vec<String>>,
}

#[derive(Default)]
pub(super) struct Lists {
    reached: List,
    guarded: List,
    copies: List,
}

impl Lists {
    pub(super) fn add_reached(&mut self, record: &Record<'_>, problem: &Problem<'_>) {
        self.reached.add_reference(record, problem, "");
    }

    pub(super) fn add_guarded(&mut self, record: &Record<'_>, problem: &Problem<'_>) {
        self.guarded.add_reference(record, problem, "guarded: ");
    }

    pub(super) fn add_copy(&mut self, record: &Record<'_>, note: &Problem<'_>) {
        let winner = note.provider.as_deref().unwrap_or_default();
        let heading = format!("copies differ: {winner} wins over {}", record.source);
        let details = note.details.iter().map(|line| format!("  {line}"));
        let item = Vec::from_iter([record.class.to_string()].into_iter().chain(details));
        self.copies.0.entry(heading).or_default().items.push(item);
    }

    /// What does not fail the run comes last. No finding that does is left out.
    pub(super) fn write_reached(&self, out: &mut impl Write, all: bool) -> io::Result<()> {
        self.reached.write(out, usize::MAX, all)
    }

    pub(super) fn write_harmless(&mut self, out: &mut impl Write, all: bool) -> io::Result<()> {
        // A copy that has more is the one to look at.
        self.copies
            .0
            .values_mut()
            .for_each(|group| group.items.sort_by_key(|item| item.len() == 1));
        let shown = if all { usize::MAX } else { GROUPS_SHOWN };
        self.guarded.write(out, shown, all)?;
        self.copies.write(out, shown, all)
    }
}

impl List {
    fn add_reference(&mut self, record: &Record<'_>, problem: &Problem<'_>, label: &str) {
        let heading = match (&problem.missing, &problem.cause) {
            (Some(class), _) => {
                format!("{label}{}: {class} is not on the class path", problem.error)
            }
            (_, Some(cause)) => format!("{label}{cause}"),
            _ => format!("{label}{}: {}", problem.error, problem.message),
        };
        let details = || problem.details.iter().map(ToString::to_string).collect();
        let group = self
            .0
            .entry(heading)
            .or_insert_with(|| Group { details: details(), items: Vec::new() });
        let mut item = vec![format!("from {}{} ({})", record.class, Place(problem), record.source)];
        if problem.missing.is_some() && problem.message.starts_with("while loading") {
            item.push(format!("  {}", problem.message));
        }
        // The place names the last step.
        let steps = problem.chain.iter().rev().skip(usize::from(problem.method.is_some()));
        item.extend(steps.map(|step| format!("  reached from {step}")));
        group.items.push(item);
    }

    fn write(&self, out: &mut impl Write, groups_shown: usize, all: bool) -> io::Result<()> {
        for (heading, Group { details, items }) in self.0.iter().take(groups_shown) {
            writeln!(out, "{}", Escaped(heading))?;
            let shown = if all { items.len() } else { items.len().min(ITEMS_SHOWN) };
            details
                .iter()
                .chain(items[..shown].iter().flatten())
                .try_for_each(|line| writeln!(out, "  {}", Escaped(line)))?;
            if shown < items.len() {
                writeln!(out, "  and {} more; --all lists them", items.len() - shown)?;
            }
        }
        match self.0.len().saturating_sub(groups_shown) {
            0 => Ok(()),
            hidden => writeln!(
                out,
                "and {} like these; --all lists them",
                counted(hidden, "more", "more")
            ),
        }
    }
}
