//! Why a class, a field or a method cannot be resolved.

use vm_classfile::instruction::Opcode;
use vm_classfile::pool::{MemberRef, Tag};
use vm_classfile::{AccessFlags, JavaStr, Method, Reason};

use super::defining::plainly;
use super::phrases::{declaration, signature};
use super::selecting::rival_defaults;
use super::site::{MemberUse, Use};
use crate::error::Error;
use crate::handle::Class;
use crate::registry::Registry;
use crate::vm::Vm;

/// From this release on, `NoSuchFieldError` names the class and the type.
const FULL_FIELD_NAMES: u16 = 21;
/// From this release on, the error about an indirect superinterface has other words.
const NOT_DIRECT: u16 = 25;

#[cold]
pub(crate) fn unresolved<V: Vm>(
    registry: &Registry<V>,
    site: &Use<'_, V>,
    error: &vm_classfile::Error,
) -> Error {
    match message(registry, site, error) {
        Some(message) => Error::linkage(error.kind(), message),
        None => plainly(registry, error),
    }
}

fn message<V: Vm>(
    registry: &Registry<V>,
    site: &Use<'_, V>,
    error: &vm_classfile::Error,
) -> Option<String> {
    let violation = error.refusal()?;
    let (reason, target) = (violation.reason(), violation.class());
    let (from, named) = match *site {
        Use::Class { from } => (from, None),
        Use::Member(member) => (member.from, Some(member.named)),
    };
    let class = |name| {
        named.filter(|it| it.name() == name).or_else(|| registry.loaded(from.loader(), name))
    };
    match reason {
        Reason::ClassNotExported => return Some(registry.denial(from, class(target)?)),
        Reason::ClassNotPublic => {
            let target = class(target)?;
            return Some(format!(
                "failed to access class {target} from class {from} ({})",
                registry.places(target, from)
            ));
        }
        _ => {}
    }
    let Use::Member(&MemberUse { named, opcode, reference, user, .. }) = *site else { return None };
    let holder = registry.supertype_named(named, target).unwrap_or(named);
    let flags = violation.member().map_or(AccessFlags::NONE, |it| it.flags);
    let member = Reference { registry, from, named, holder, opcode, reference, flags };
    match reference.tag {
        Tag::Fieldref => member.field_message(reason, user),
        _ => member.method_message(reason),
    }
}

struct Reference<'a, V: Vm> {
    registry: &'a Registry<V>,
    from: Class<V>,
    /// The class that the reference names.
    named: Class<V>,
    /// The class that declares the member, if one does.
    holder: Class<V>,
    opcode: Opcode,
    reference: MemberRef<'a>,
    flags: AccessFlags,
}

impl<V: Vm> Reference<'_, V> {
    fn field_message(&self, reason: Reason, user: Option<Method<'_>>) -> Option<String> {
        let (Self { from, named, holder, .. }, name) = (self, self.reference.name);
        let (sort, initializer) =
            if self.flags.is_static() { ("static", "<clinit>") } else { ("non-static", "<init>") };
        let update =
            format!("Update to {sort} final field {named}.{name} attempted from a different");
        Some(match reason {
            Reason::NoSuchMember if self.registry.release() < FULL_FIELD_NAMES => name.to_string(),
            Reason::NoSuchMember => format!(
                "Class {named} does not have member field '{}'",
                declaration(name, self.reference.descriptor)
            ),
            Reason::MemberInaccessible => self.inaccessible(&format!("field {holder}.{name}")),
            Reason::ExpectedStatic => format!("Expected static field {named}.{name}"),
            Reason::ExpectedInstance => format!("Expected non-static field {named}.{name}"),
            Reason::FinalOfOtherClass => {
                format!("{update} class ({from}) than the field's declaring class")
            }
            Reason::FinalOutsideInitializer => format!(
                "{update} method ({}) than the initializer method {initializer} ",
                user?.name()
            ),
            _ => return None,
        })
    }

    fn method_message(&self, reason: Reason) -> Option<String> {
        use {Opcode::*, Reason::*};
        let (Self { from, named, holder, .. }, MemberRef { name, descriptor, .. }) =
            (self, self.reference);
        let of = |class| signature(format_args!("{class}.{name}"), descriptor);
        let (as_named, as_declared) = (of(named), of(holder));
        Some(match (reason, self.opcode) {
            (NoSuchMember, _)
                if name == "<init>"
                    && named.ancestry().any(|it| it.find_method(name, descriptor).is_some()) =>
            {
                format!("{named}: method '{}' not found", signature(name, descriptor))
            }
            (NoSuchMember, _) => format!("'{as_named}'"),
            (MemberInaccessible, _) => self.inaccessible(&format!("method '{as_declared}'")),
            (ExpectedClass, Invokevirtual) => {
                format!("Found interface {named}, but class was expected")
            }
            (ExpectedClass, _) => {
                format!("Method '{as_named}' must be InterfaceMethodref constant")
            }
            (ExpectedInterface, Invokeinterface) => {
                format!("Found class {named}, but interface was expected")
            }
            (ExpectedInterface, _) => format!("Method '{as_named}' must be Methodref constant"),
            (ExpectedStatic, _) => format!("Expected static method '{as_declared}'"),
            (ExpectedInstance, Invokeinterface) => {
                format!("Expected instance not static method '{as_declared}'")
            }
            (ExpectedInstance, _) => format!("Expecting non-static method '{as_declared}'"),
            (NotDirectSuperinterface, _) => {
                let place = if self.registry.release() < NOT_DIRECT {
                    "is in an indirect"
                } else {
                    "is not in a direct"
                };
                format!(
                    "Interface method reference: '{as_named}', {place} superinterface of {from}"
                )
            }
            (NotImplemented, _) => format!("'{as_named}'"),
            (RivalDefaults, _) => rival_defaults(self.registry, *named, name, descriptor),
            _ => return None,
        })
    }

    fn inaccessible(&self, member: &str) -> String {
        let Self { from, holder, flags, .. } = *self;
        let modifiers = [
            (flags.is_abstract(), "abstract "),
            (flags.is_protected(), "protected "),
            (flags.is_private(), "private "),
        ];
        let modifiers =
            String::from_iter(modifiers.into_iter().filter_map(|(is, word)| is.then_some(word)));
        let text = format!(
            "class {from} tried to access {modifiers}{member} ({})",
            self.registry.places(from, holder)
        );
        let complaint = |class: Class<V>| class.record().lazy.nest.get()?.complaint.as_deref();
        let complaints = Vec::from_iter([from, holder].into_iter().filter_map(complaint));
        if flags.is_private() && !complaints.is_empty() {
            format!("{text}, ({})", complaints.join(", "))
        } else {
            text
        }
    }
}

#[cold]
pub(crate) fn not_a_nest_member<V: Vm>(class: Class<V>, host: Class<V>, why: &str) -> String {
    let (ours, theirs) = (class.loader(), host.loader());
    format!(
        "Type {class} (loader: {ours}) is not a nest member of type {host} (loader: {theirs}): {why}"
    )
}

#[cold]
pub(crate) fn nest_host_failed<V: Vm>(class: Class<V>, host: JavaStr<'_>, error: &Error) -> String {
    format!("Nest host resolution of {class} with host {host} failed: {error}")
}
