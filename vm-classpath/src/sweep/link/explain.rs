//! Says where the target of a linkage error comes from, and which other copies the path has.

use std::fmt::Display;

use vm_classfile::descriptor::FieldType;
use vm_classfile::link::{Member, Members, Reason, Violation};
use vm_classfile::{Error, Hierarchy};

use super::copies::Copies;
use crate::sweep::{ClassId, Classes, Context, Problem};

/// How many shadowed copies a problem names.
const COPIES_NAMED: usize = 10;

/// The problem of a constant that does not link.
#[cold]
pub(super) fn reference(copies: &mut Copies, class: &mut Context<'_>, error: &Error) -> Problem {
    let (from, classes) = (class.id(), class.classes());
    let notes = error.refusal().and_then(|violation| {
        let name = FieldType::of_class(violation.class()).element().class_name()?;
        let target = classes.load(&from, name).ok()?;
        let Some(member) =
            violation.member().filter(|_| violation.reason() == Reason::NoSuchMember)
        else {
            return Some(origins(copies, classes, target));
        };
        let has_it = |copy| {
            let (name, path) = (classes.name(&copy), classes.source(copy).path().display());
            format!("the shadowed copy of {name} in {path} has it")
        };
        let holders = copies.with_member(classes, target, member).into_iter().take(COPIES_NAMED);
        Some([origin(classes, target)].into_iter().chain(holders.map(has_it)).collect())
    });
    with_notes(error, error.message(), &notes.unwrap_or_default())
}

/// The problem of a method that a concrete class inherits, but cannot be called on.
#[cold]
pub(super) fn uncallable(
    copies: &mut Copies,
    classes: &Classes<'_>,
    error: &Error,
    method: &Member<ClassId>,
) -> Problem {
    let holder = method.class();
    let declared = classes.method(holder, method.position()).unwrap_or_default();
    let method = format!("{}.{}{}", classes.name(holder), declared.name, declared.descriptor);
    let cause = match error.refusal().map(Violation::reason) {
        Some(Reason::NotImplemented) => format!("{method} is not implemented"),
        Some(Reason::RivalDefaults) => format!("{method} has a rival default"),
        _ => error.message().to_owned(),
    };
    with_notes(error, cause, &origins(copies, classes, *holder))
}

fn with_notes(error: &Error, cause: impl Display, notes: &[String]) -> Problem {
    let cause = format_args!("{}: {cause}", error.kind());
    let problem = Problem::new(error.kind(), error.message()).with_cause(cause);
    notes.iter().fold(problem, Problem::with_detail)
}

fn origin(classes: &Classes<'_>, class: ClassId) -> String {
    format!("{} is in {}", classes.name(&class), classes.source(class).path().display())
}

/// Where a class is, and where its shadowed copies are.
fn origins(copies: &mut Copies, classes: &Classes<'_>, class: ClassId) -> Vec<String> {
    let all = copies.of(classes, classes.name(&class));
    let others = all.iter().filter(|&&copy| copy != class).take(COPIES_NAMED);
    let shadowed =
        |&copy| format!("it shadows a copy in {}", classes.source(copy).path().display());
    [origin(classes, class)].into_iter().chain(others.map(shadowed)).collect()
}
