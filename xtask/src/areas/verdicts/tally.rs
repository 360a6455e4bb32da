//! Compares the two judges class by class, and counts.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::Path;

use anyhow::{Result, anyhow};

use super::disputes::rule_behind;
use super::judges::{ClassPath, Finding, Judges, Verdict, quoted};
use crate::support::Report;

/// So that one bad rule does not flood the log.
const MOST_PRINTED: usize = 200;

/// From the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Same,
    /// HotSpot takes methods in an order that depends on addresses, and stops at the first.
    SameInLaterMethod,
    /// The HotSpots disagree among themselves.
    Disputed,
    Crash,
    OtherError,
    WronglyAccepted,
    WronglyRejected,
    Unlisted,
}

impl Outcome {
    fn of(theirs: &Verdict, ours: &Finding) -> Self {
        match (ours.words.iter().position(|word| *word == theirs.word), &*theirs.word) {
            (Some(0), _) => Self::Same,
            (Some(_), _) => Self::SameInLaterMethod,
            (None, "crash") => Self::Crash,
            (None, _) if ours.words[0] == "ok" => Self::WronglyAccepted,
            (None, "ok" | "shadowed") => Self::WronglyRejected,
            (None, _) => Self::OtherError,
        }
    }

    fn text(self) -> &'static str {
        match self {
            Self::Same => "the same",
            Self::SameInLaterMethod => "the same in a later method",
            Self::Disputed => "disputed among HotSpots",
            Self::Crash => "crashed HotSpot",
            Self::OtherError => "rejected with another error",
            Self::WronglyAccepted => "wrongly accepted",
            Self::WronglyRejected => "wrongly rejected",
            Self::Unlisted => "listed by one side only",
        }
    }
}

#[derive(Clone, Copy)]
pub enum Tolerance {
    /// Every verdict must be the same.
    RealClasses,
    /// One in twenty may be disputed or crash HotSpot, and one in a thousand may be rejected with
    /// another error.
    Mutants,
}

/// What was found with one JDK.
#[derive(Clone, Default)]
pub struct Tally {
    outcomes: BTreeMap<Outcome, usize>,
    /// How often HotSpot gave each verdict.
    words: BTreeMap<String, usize>,
    disputes: BTreeMap<&'static str, usize>,
    printed: usize,
}

impl Tally {
    fn count(&self, outcome: Outcome) -> usize {
        self.outcomes.get(&outcome).copied().unwrap_or(0)
    }

    pub fn report(&self, name: &str, tolerated: Tolerance, report: &mut Report) {
        let classes: usize = self.outcomes.values().sum();
        let outcomes = self.outcomes.iter().map(|(outcome, count)| (outcome.text(), count));
        let text = format!("of {classes} classes, {}", list(outcomes));
        let passed = match (self.outcomes.keys().max(), tolerated) {
            (None, _) => false,
            (Some(&worst), Tolerance::RealClasses) => worst <= Outcome::SameInLaterMethod,
            (Some(&worst), Tolerance::Mutants) => {
                worst <= Outcome::OtherError
                    && self.count(Outcome::OtherError) * 1000 <= classes
                    && (self.count(Outcome::Disputed) + self.count(Outcome::Crash)) * 20 <= classes
            }
        };
        // Two judges also agree if neither finds the JDK, or if the mutants are not changed.
        let needed: &[_] = match tolerated {
            Tolerance::RealClasses => &["ok"],
            Tolerance::Mutants => &["ok", "ClassFormatError", "VerifyError"],
        };
        let (passed, text) = match needed.iter().find(|word| !self.words.contains_key(**word)) {
            Some(word) => (false, format!("{text}; but HotSpot never says {word}")),
            None => (passed, text),
        };
        report.check(name, if passed { Ok(text) } else { Err(anyhow!(text)) });
        report.figure("HotSpot's verdicts", list(self.words.iter()));
        for (rule, count) in &self.disputes {
            report.figure(&format!("disputed, {rule}"), count);
        }
    }

    /// Adds a class path with HotSpot's verdicts, and prints its differences. Returns whether there were any.
    pub fn compare(
        &mut self,
        judges: &Judges,
        verdicts: &BTreeMap<String, Verdict>,
        path: &ClassPath<'_>,
        scratch: &Path,
        origin: impl Fn(&str) -> Option<String>,
    ) -> Result<bool> {
        let findings = judges.jvmkit(path)?;
        let (script, release) = (judges.write_repeater(path, scratch)?, judges.jdk.release);
        let printed_before = self.printed;
        for class in verdicts.keys().chain(findings.keys()).collect::<BTreeSet<_>>() {
            let (theirs, ours) = (verdicts.get(class), findings.get(class));
            let outcome = self.add(release, theirs, ours);
            if outcome <= Outcome::Disputed || self.printed == MOST_PRINTED {
                continue;
            }
            self.printed += 1;
            println!("{class:?} is {} (JDK {release})", outcome.text());
            origin(class).inspect(|origin| println!("    made by  {origin}"));
            theirs.inspect(|it| println!("    HotSpot  {} {:.300}", it.word, it.message.trim()));
            if let Some(Finding { number, words, messages }) = ours {
                let message = messages.first().map_or("", String::as_str).escape_debug();
                println!("    jvmkit   {} {message}", words.join(" "));
                println!("    repeat   {} {} {number}", script.display(), quoted(class));
            }
        }
        Ok(self.printed > printed_before)
    }

    fn add(&mut self, release: u16, theirs: Option<&Verdict>, ours: Option<&Finding>) -> Outcome {
        let mut outcome = Outcome::Unlisted;
        if let Some((theirs, ours)) = theirs.zip(ours) {
            *self.words.entry(theirs.word.clone()).or_default() += 1;
            outcome = Outcome::of(theirs, ours);
            if outcome > Outcome::SameInLaterMethod
                && let Some(rule) = rule_behind(release, theirs, ours)
            {
                *self.disputes.entry(rule).or_default() += 1;
                outcome = Outcome::Disputed;
            }
        }
        *self.outcomes.entry(outcome).or_default() += 1;
        outcome
    }
}

fn list<'a>(counts: impl Iterator<Item = (impl Display, &'a usize)>) -> String {
    counts.map(|(what, count)| format!("{count} {what}")).collect::<Vec<_>>().join(", ")
}
