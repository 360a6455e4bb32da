//! The head of the text report: which jar needs what, from which jar, and the likely remedy.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use crate::escape::Escaped;
use crate::sweep::human::counted;
use crate::sweep::record::Problem;

/// Without `--all`, the list is cut to this length.
const SHOWN: usize = 20;
const PACKAGES_NAMED: usize = 3;
const ADD_A_JAR: &str = "add the jar that has them, or --ignore them if that part is never used";

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cause {
    is_missing: bool,
    source: String,
    provider: Option<String>,
    remedy: Option<String>,
}

/// The targets of each cause.
#[derive(Default)]
pub(super) struct Causes(BTreeMap<Cause, BTreeSet<String>>);

impl Causes {
    pub(super) fn add(&mut self, source: &str, class: &str, problem: &Problem<'_>) {
        let (provider, remedy) = (problem.provider.as_deref(), problem.remedy.as_deref());
        let cause = Cause {
            is_missing: problem.missing.is_some(),
            source: source.into(),
            provider: provider.map(Into::into),
            remedy: remedy.map(Into::into),
        };
        let target = problem.asked_for().filter(|_| cause.is_missing || provider.is_some());
        let target = target.map_or_else(|| format!("{} in {class}", problem.error), Into::into);
        self.0.entry(cause).or_default().insert(target);
    }

    pub(super) fn write(&self, out: &mut impl Write, all: bool) -> io::Result<()> {
        let mut causes = Vec::from_iter(&self.0);
        causes.sort_by_key(|(cause, targets)| (cause.is_missing, Reverse(targets.len())));
        let shown = if all { causes.len() } else { causes.len().min(SHOWN) };
        for (cause, targets) in &causes[..shown] {
            let what = match (cause.is_missing, &cause.provider) {
                (true, _) => missing(targets),
                (_, Some(provider)) => format!("needs {} from {provider}", first_of(targets, 1)),
                (_, None) => format!("has {}", first_of(targets, 1)),
            };
            writeln!(out, "{} {}", Escaped(&cause.source), Escaped(what))?;
            if let Some(remedy) = cause.remedy.as_deref().or(cause.is_missing.then_some(ADD_A_JAR))
            {
                writeln!(out, "  {}", Escaped(remedy))?;
            }
        }
        if shown < causes.len() {
            writeln!(
                out,
                "and {}; --all lists them",
                counted(causes.len() - shown, "more cause", "more causes")
            )?;
        }
        if causes.is_empty() { Ok(()) } else { writeln!(out) }
    }
}

fn missing(classes: &BTreeSet<String>) -> String {
    let package =
        |class: &String| class.rsplit_once('/').map_or("the unnamed package", |it| it.0).to_owned();
    let packages = first_of(&classes.iter().map(package).collect(), PACKAGES_NAMED);
    format!("needs {} that no entry has, in {packages}", counted(classes.len(), "class", "classes"))
}

fn first_of(names: &BTreeSet<String>, count: usize) -> String {
    let first = Vec::from_iter(names.iter().take(count).map(String::as_str)).join(", ");
    match names.len().saturating_sub(count) {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
