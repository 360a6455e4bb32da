//! Says where the target of a linkage error comes from, and which other copies the path has.

use std::collections::VecDeque;
use std::fmt::Display;

use hashbrown::HashSet;
use vm_classfile::descriptor::FieldType;
use vm_classfile::link::{Member, Members, Reason, Refusal};
use vm_classfile::pool::{MemberRef, Tag};
use vm_classfile::{Error, ErrorKind, Hierarchy, PoolIndex};

use crate::sweep::{ClassId, Classes, Context, Problem};

/// The problem of a constant that does not link.
#[cold]
pub(super) fn reference(class: &mut Context<'_>, error: &Error, index: PoolIndex) -> Problem {
    let (from, pool) = (class.id(), class.file().pool());
    let member = pool.member(index).or_else(|_| pool.method_handle(index).map(|it| it.1)).ok();
    let name = member.map(|it| it.class).or_else(|| pool.class_name(index).ok());
    let classes = class.classes();
    // The linker names the class if that is what it refused, as it may be one in a descriptor.
    let name = error.class().or(name).and_then(|it| FieldType::of_class(it).element().class_name());
    let Some(named) = name.and_then(|name| classes.load(&from, name).ok()) else {
        return with_notes(error, error.message(), &[]);
    };
    let member = member.filter(|_| error.class().is_none());
    let holders = member.map(|member| holders(classes, named, member)).unwrap_or_default();
    let notes = if matches!(error.kind(), ErrorKind::NoSuchField | ErrorKind::NoSuchMethod) {
        let copies = holders.iter().filter_map(|holder| holder.shadowed);
        let has_it = |copy| {
            let (name, path) = (classes.name(&copy), classes.source(copy).path().display());
            format!("the shadowed copy of {name} in {path} has it")
        };
        let mut notes: Vec<_> =
            [origin(classes, named)].into_iter().chain(copies.map(has_it)).collect();
        notes.dedup();
        notes
    } else {
        let in_use = holders.iter().find(|holder| holder.shadowed.is_none());
        origins(classes, in_use.map_or(named, |holder| holder.class))
    };
    with_notes(error, error.message(), &notes)
}

/// The problem of a method that a concrete class inherits, but cannot be called on.
#[cold]
pub(super) fn uncallable(
    classes: &Classes<'_>,
    error: &Error,
    method: &Member<ClassId>,
) -> Problem {
    let holder = method.class();
    let declared = classes.method(holder, method.position()).unwrap_or_default();
    let method = format!("{}.{}{}", classes.name(holder), declared.name, declared.descriptor);
    let cause = match error.refusal().map(Refusal::reason) {
        Some(Reason::NotImplemented) => format!("{method} is not implemented"),
        Some(Reason::RivalDefaults) => format!("{method} has a rival default"),
        _ => error.message().to_owned(),
    };
    with_notes(error, cause, &origins(classes, *holder))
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
fn origins(classes: &Classes<'_>, class: ClassId) -> Vec<String> {
    let copies = classes.other_copies(class).unwrap_or_default().into_iter();
    let shadowed = |copy| format!("it shadows a copy in {}", classes.source(copy).path().display());
    [origin(classes, class)].into_iter().chain(copies.map(shadowed)).collect()
}

/// A class that declares a member.
struct Holder {
    class: ClassId,
    /// The first shadowed copy on the way there, which may be the class itself.
    shadowed: Option<ClassId>,
}

/// Searches for a member through the supertypes of every copy of every class on the way.
fn holders(classes: &Classes<'_>, named: ClassId, member: MemberRef<'_>) -> Vec<Holder> {
    let mut pending = VecDeque::from([(classes.name(&named), None)]);
    let (mut seen, mut holders) = (HashSet::new(), Vec::new());
    while let Some((name, via)) = pending.pop_front() {
        if !seen.insert(name) {
            continue;
        }
        for (rank, class) in classes.world.copies(name).unwrap_or_default().into_iter().enumerate()
        {
            let Ok(file) = classes.file(class) else { continue };
            let shadowed = via.or((rank > 0).then_some(class));
            let declares = match member.tag {
                Tag::Fieldref => file.find_field(member.name, member.descriptor).is_some(),
                _ => file.find_method(member.name, member.descriptor).is_some(),
            };
            if declares {
                holders.push(Holder { class, shadowed });
            } else if member.name != "<init>" {
                let supertypes = file.superclass_name().into_iter().chain(file.interface_names());
                pending.extend(supertypes.map(|supertype| (supertype, shadowed)));
            }
        }
    }
    holders
}
