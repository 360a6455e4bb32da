//! Classes that fail as an earlier one did. A few are told in full; many are only counted.

use std::collections::HashMap;

use super::record::{Problem, Record};

/// Up to this many classes that fail alike are each told in full.
const TOLD_IN_FULL: usize = 20;

#[derive(Default)]
pub(super) struct Alike {
    /// In the order of their first classes.
    families: Vec<Family>,
    by_causes: HashMap<Vec<String>, usize>,
}

/// The classes that fail in one way.
pub(super) struct Family {
    /// The name and number of the class that was told at once.
    pub first: String,
    /// How many more there are.
    pub others: usize,
    /// The first few of them.
    pub held: Vec<Held>,
}

/// A class that waits for the end of the report.
pub(super) struct Held {
    pub number: usize,
    pub place: String,
    pub report: Vec<u8>,
}

impl Family {
    pub(super) fn is_small(&self) -> bool {
        self.others < TOLD_IN_FULL
    }
}

impl Alike {
    /// Gives the report on a class back if it is the first to fail in its way, and else keeps it.
    pub(super) fn sift(&mut self, record: &Record<'_>, report: Vec<u8>) -> Option<Vec<u8>> {
        let own = record.problems.iter().filter(|problem| !problem.is_shared());
        let mut causes: Vec<_> = own.map(|problem| cause(problem, &record.class)).collect();
        causes.sort();
        causes.dedup();
        let (class, number) = (&record.class, record.index);
        let position = *self.by_causes.entry(causes).or_insert(self.families.len());
        let Some(family) = self.families.get_mut(position) else {
            let first = format!("{class} (#{number})");
            self.families.push(Family { first, others: 0, held: Vec::new() });
            return Some(report);
        };
        family.others += 1;
        if family.is_small() {
            let place = format!("{class} (#{number}, {})", record.source);
            family.held.push(Held { number, place, report });
        }
        None
    }

    pub(super) fn families(&self) -> &[Family] {
        &self.families
    }
}

/// What is left of a problem without the names of the classes that have it, or pass it on.
fn cause(problem: &Problem<'_>, class: &str) -> String {
    let (mut message, mut culprit) = (&*problem.message, class);
    while let Some((name, rest)) = ["in its supertype ", "while loading "]
        .iter()
        .find_map(|start| message.strip_prefix(start)?.split_once(": "))
    {
        (message, culprit) = (rest, name.split('.').next().unwrap_or(name));
    }
    // By the last part, since a class in the wrong directory is named with two packages.
    fn last_part(word: &str) -> &str {
        let word = word.trim_matches(['(', ')', ',', ':', ';']).trim_end_matches(".class");
        word.rsplit('/').next().unwrap_or(word)
    }
    let words = message.split(' ').filter(|word| last_part(word) != last_part(culprit));
    let types = [&problem.expected, &problem.found].into_iter().flatten().map(|it| &**it);
    [&*problem.error].into_iter().chain(words).chain(types).collect::<Vec<_>>().join(" ")
}
