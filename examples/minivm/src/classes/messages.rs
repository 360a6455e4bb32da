//! HotSpot's words for linkage errors, since programs print them. `vm-classfile` decides which
//! error it is; its own messages are written for tools, and serve for the rarer cases.

use vm_classfile::descriptor::MethodDescriptor;
use vm_classfile::instruction::Opcode;
use vm_classfile::link::{Declaration, Reason, Violation};
use vm_classfile::{Failure, JavaStr};

use super::{CallSite, ClassRef, Site};
use crate::vm::{Unwind, Vm};

/// A method as HotSpot's messages have it: `int Shape.area(double)`.
pub fn source_form(name: &str, descriptor: MethodDescriptor<'_>) -> String {
    let result = descriptor.result().map_or("void".into(), |result| result.to_string());
    let parameters: Vec<_> = descriptor.parameters().map(|it| it.to_string()).collect();
    format!("{result} {name}({})", parameters.join(", "))
}

/// A member as they have it: `Shape.sides`, or `'int Shape.area(double)'`.
fn qualified(class: JavaStr<'_>, member: Declaration<'_>) -> String {
    let name = format!("{}.{}", class.to_dotted(), member.name);
    match MethodDescriptor::parse(member.descriptor) {
        Ok(method) => format!("'{}'", source_form(&name, method)),
        Err(_) => name,
    }
}

impl Vm {
    /// Throws a failure in these words if there are any, and otherwise in its own.
    #[cold]
    pub(super) fn throw_worded(
        &mut self,
        failure: impl Into<Failure<Unwind>>,
        words: impl FnOnce(&Self, &Violation) -> Option<String>,
    ) -> Unwind {
        match failure.into() {
            Failure::Java(error) => match error.refusal().and_then(|it| words(self, it)) {
                Some(message) => self.throw(error.kind().class_name(), message),
                None => self.throw_linkage(error),
            },
            Failure::Vm(unwind) => unwind,
        }
    }

    /// Why an instruction cannot be resolved.
    pub(super) fn why_unresolved(&self, site: &Site, refusal: &Violation) -> Option<String> {
        use {Opcode::*, Reason::*};
        let (from, class) = (site.method.class, refusal.class().to_dotted());
        let Some(declaration) = refusal.member() else {
            return match (refusal.reason(), site.instruction.opcode) {
                (NotInstantiable, _) => Some(class),
                (ExpectedClass, Invokevirtual) => {
                    Some(format!("Found interface {class}, but class was expected"))
                }
                (ExpectedInterface, Invokeinterface) => {
                    Some(format!("Found class {class}, but interface was expected"))
                }
                _ => self.why_inaccessible(from, refusal),
            };
        };
        let (member, flags) = (qualified(refusal.class(), declaration), declaration.flags);
        let is_method = declaration.descriptor.as_bytes().starts_with(b"(");
        let sort = if is_method { "method" } else { "field" };
        Some(match (refusal.reason(), site.instruction.opcode) {
            (NoSuchMember, _) if is_method => member,
            (NoSuchMember, _) => declaration.name.to_string(),
            (ExpectedStatic, _) => format!("Expected static {sort} {member}"),
            (ExpectedInstance, Getfield | Putfield) => {
                format!("Expected non-static field {member}")
            }
            (ExpectedInstance, Invokevirtual) => format!("Expecting non-static method {member}"),
            (ExpectedInstance, Invokeinterface) => {
                format!("Expected instance not static method {member}")
            }
            (FinalOfOtherClass, _) => format!(
                "Update to {} final field {member} attempted from a different class ({from}) \
                 than the field's declaring class",
                if flags.is_static() { "static" } else { "non-static" }
            ),
            (MemberInaccessible, _) => {
                let level = match flags {
                    _ if flags.is_private() => "private ",
                    _ if flags.is_protected() => "protected ",
                    _ => "",
                };
                let places = self.places(from, self.classes.by_name(refusal.class())?);
                format!("class {from} tried to access {level}{sort} {member} ({places})")
            }
            _ => return None,
        })
    }

    /// Why `from` may not use a class.
    pub(super) fn why_inaccessible(&self, from: ClassRef, refusal: &Violation) -> Option<String> {
        let class = self.classes.by_name(refusal.class())?;
        (refusal.reason() == Reason::ClassNotPublic).then(|| {
            format!(
                "failed to access class {class} from class {from} ({})",
                self.places(class, from)
            )
        })
    }
}

/// Why a call finds nothing to run in its receiver's class.
pub(super) fn why_unselected(
    CallSite { call, method, .. }: &CallSite,
    receiver: ClassRef,
    refusal: &Violation,
) -> Option<String> {
    match refusal.reason() {
        Reason::WrongReceiver => Some(format!(
            "Class {receiver} does not implement the requested interface {}",
            call.interface?
        )),
        Reason::NotImplemented | Reason::HiddenDefault if method.flags.is_abstract() => {
            let holder = method.class;
            let sort = if holder.is_interface() { "interface" } else { "abstract class" };
            let method = source_form(&method.file.name().to_string(), method.descriptor);
            Some(format!(
                "Receiver class {receiver} does not define or inherit an implementation of the \
                 resolved method 'abstract {method}' of {sort} {holder}."
            ))
        }
        _ => None,
    }
}
