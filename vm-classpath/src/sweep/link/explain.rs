//! Says where the target of a linkage error comes from, which other copies the path has, and what
//! would mend it.

use std::fmt::Display;

use vm_classfile::descriptor::FieldType;
use vm_classfile::link::{Declaration, Member, Members, Reason, Violation};
use vm_classfile::{Error, Failure, Hierarchy, JavaStr};

use super::copies::Copies;
use crate::sweep::{ClassId, Classes, Problem};

/// How many shadowed copies a problem names.
const COPIES_NAMED: usize = 10;
const OTHER_RELEASE: &str =
    "it was built for another release of Java: update it, or run on that release";

/// The problem of a constant of `from` that does not link.
#[cold]
pub(in crate::sweep) fn failure(
    copies: &mut Copies,
    classes: &mut Classes<'_>,
    from: ClassId,
    failure: Failure<Problem>,
) -> Problem {
    let error = match failure {
        Failure::Java(error) => error,
        Failure::Vm(problem) => return missing(classes, problem),
    };
    let problem = caused(&error, error.message());
    let Some(violation) = error.refusal() else { return problem };
    let problem = problem.about(target(violation.class(), violation.member()));
    let name = FieldType::of_class(violation.class()).element().class_name();
    let Some(class) = name.and_then(|name| classes.load(&from, name).ok()) else { return problem };
    let Some(member) = violation.member().filter(|_| violation.reason() == Reason::NoSuchMember)
    else {
        let problem = with_origins(problem, copies, classes, class);
        return match classes.world.modules.export_for(
            classes.world.module(from),
            classes.world.module(class),
            classes.name(&class).package(),
        ) {
            Some(remedy) if violation.reason() == Reason::ClassNotExported => {
                problem.with_remedy(remedy)
            }
            _ => problem,
        };
    };
    let holders = copies.with_member(classes, class, member);
    let has_it = |&copy: &ClassId| {
        let (name, path) = (classes.name(&copy), classes.source(copy).path().display());
        format!("the shadowed copy of {name} in {path} has it")
    };
    let problem = with_origin(problem, classes, class, holders.first().copied());
    holders.iter().take(COPIES_NAMED).map(has_it).fold(problem, Problem::with_detail)
}

/// The problem of a method that a concrete class inherits, but cannot be called on.
#[cold]
pub(in crate::sweep) fn uncallable(
    copies: &mut Copies,
    classes: &mut Classes<'_>,
    from: ClassId,
    error: &Error,
) -> Problem {
    let Some(violation) = error.refusal() else { return caused(error, error.message()) };
    let method = target(violation.class(), violation.member());
    let cause = match error.refusal().map(Violation::reason) {
        Some(Reason::NotImplemented) => format!("{method} is not implemented"),
        Some(Reason::RivalDefaults) => format!("{method} has a rival default"),
        _ => error.message().to_owned(),
    };
    let problem = caused(error, cause).about(method);
    match classes.load(&from, violation.class()) {
        Ok(holder) => with_origins(problem, copies, classes, holder),
        Err(_) => problem,
    }
}

/// The problem of a lambda whose interface has another method than the one that it implements.
#[cold]
pub(in crate::sweep) fn unimplemented(
    copies: &mut Copies,
    classes: &Classes<'_>,
    implemented: JavaStr<'_>,
    method: &Member<ClassId>,
) -> Problem {
    let holder = method.class();
    let method = target(classes.name(holder), classes.method(holder, method.position()));
    let message = format_args!("a lambda implements {implemented}, and not {method}");
    let error = Error::new(vm_classfile::ErrorKind::AbstractMethod, message);
    let problem = caused(&error, format_args!("{method} is not implemented")).about(&method);
    with_origins(problem, copies, classes, *holder)
}

/// No jar can supply a class of the JDK.
fn missing(classes: &Classes<'_>, problem: Problem) -> Problem {
    let Some(name) = problem.missing_class().map(|it| JavaStr::new(it.as_bytes())) else {
        return problem;
    };
    let module = classes.world.jdk.and_then(|jdk| jdk.module_of_package(name.package()));
    match module {
        Some(module) if !classes.world.modules.is_resolved(module) => {
            problem.with_remedy(format!("run with --add-modules {module}"))
        }
        _ if module.is_some() || name.as_bytes().starts_with(b"java/") => {
            problem.with_remedy(OTHER_RELEASE)
        }
        _ => problem,
    }
}

fn target(class: JavaStr<'_>, member: Option<Declaration<'_>>) -> String {
    let Some(Declaration { name, descriptor, .. }) = member else { return class.to_string() };
    let separator = if descriptor.as_bytes().starts_with(b"(") { "" } else { ":" };
    format!("{class}.{name}{separator}{descriptor}")
}

fn caused(error: &Error, cause: impl Display) -> Problem {
    Problem::new(error.kind(), error.message())
        .with_cause(format_args!("{}: {cause}", error.kind()))
}

/// Says where a class is. `rival` is a shadowed copy that may be the one that was compiled against.
fn with_origin(
    problem: Problem,
    classes: &Classes<'_>,
    class: ClassId,
    rival: Option<ClassId>,
) -> Problem {
    let path = |class| classes.source(class).path().display();
    let remedy = match rival {
        _ if classes.is_from_jdk(class) => OTHER_RELEASE.to_owned(),
        Some(rival) => format!(
            "two versions of one library: {} is shadowed; keep only the one that it was built against",
            path(rival)
        ),
        None => "it was built against another version of that library: bring the two into line"
            .to_owned(),
    };
    let origin = format_args!("{} is in {}", classes.name(&class), path(class));
    problem.with_detail(origin).provided_by(classes.source(class).path()).with_remedy(remedy)
}

/// Says where a class is, and where its shadowed copies are.
fn with_origins(
    problem: Problem,
    copies: &mut Copies,
    classes: &Classes<'_>,
    class: ClassId,
) -> Problem {
    let all = copies.of(classes, classes.name(&class));
    let others = all.iter().copied().filter(|&copy| copy != class).take(COPIES_NAMED);
    let shadowed = |copy| format!("it shadows a copy in {}", classes.source(copy).path().display());
    let problem = with_origin(problem, classes, class, others.clone().next());
    others.map(shadowed).fold(problem, Problem::with_detail)
}
