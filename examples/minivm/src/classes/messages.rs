//! HotSpot's words for linkage errors, since programs print them. `vm-classfile` decides which
//! error it is; its own messages are written for tools, and serve for the rarer cases.

use vm_classfile::descriptor::MethodDescriptor;
use vm_classfile::instruction::Opcode;
use vm_classfile::pool::{MemberRef, Tag};
use vm_classfile::{AccessFlags, ErrorKind, Failure, JavaStr};

use super::{CallSite, ClassRef, Site};
use crate::vm::{Unwind, Vm};

/// A method as HotSpot's messages have it: `int Shape.area(double)`.
pub fn source_form(name: &str, descriptor: MethodDescriptor<'_>) -> String {
    let result = descriptor.result().map_or("void".into(), |result| result.to_string());
    let parameters: Vec<_> = descriptor.parameters().map(|it| it.to_string()).collect();
    format!("{result} {name}({})", parameters.join(", "))
}

impl Vm {
    /// Throws a failure in these words if there are any, and otherwise in its own.
    #[cold]
    pub(super) fn throw_worded(
        &mut self,
        failure: impl Into<Failure<Unwind>>,
        words: impl FnOnce(&Self, ErrorKind) -> Option<String>,
    ) -> Unwind {
        match failure.into() {
            Failure::Java(error) => match words(self, error.kind()) {
                Some(message) => self.throw(error.kind().class_name(), message),
                None => self.throw_linkage(error),
            },
            Failure::Vm(unwind) => unwind,
        }
    }

    /// Why an instruction cannot be resolved.
    pub(super) fn why_unresolved(&self, site: &Site, kind: ErrorKind) -> Option<String> {
        let (from, index) = (site.method.class, site.instruction.pool_index()?);
        match (from.file.pool().member(index), kind) {
            (Ok(member), _) => self.why_unusable(from, site.instruction.opcode, member, kind),
            (_, ErrorKind::Instantiation) => {
                Some(from.file.pool().class_name(index).ok()?.to_dotted())
            }
            _ => self.why_inaccessible(from, from.file.pool().class_name(index).ok()?),
        }
    }

    /// Why `from` may not use a class, if that is so.
    pub(super) fn why_inaccessible(&self, from: ClassRef, name: JavaStr<'_>) -> Option<String> {
        let class = self.classes.by_name(name)?;
        let is_hidden = !class.file.flags().is_public() && name.package() != from.name().package();
        let places = self.places(class, from);
        is_hidden.then(|| format!("failed to access class {class} from class {from} ({places})"))
    }

    fn why_unusable(
        &self,
        from: ClassRef,
        opcode: Opcode,
        MemberRef { tag, class, name, descriptor, .. }: MemberRef<'_>,
        kind: ErrorKind,
    ) -> Option<String> {
        use Opcode::*;
        let named = self.classes.by_name(class)?;
        let is_field = tag == Tag::Fieldref;
        let in_class = |class: ClassRef| match MethodDescriptor::parse(descriptor) {
            Ok(method) => format!("'{}'", source_form(&format!("{class}.{name}"), method)),
            Err(_) => format!("{class}.{name}"),
        };
        let member = in_class(named);
        let is_wrong_sort = !is_field && named.is_interface() != (tag == Tag::InterfaceMethodref);
        Some(match (kind, opcode) {
            (ErrorKind::NoSuchField, _) => name.to_string(),
            (ErrorKind::NoSuchMethod, _) => member,
            (ErrorKind::IllegalAccess, _) => {
                return self.why_inaccessible(from, class).or_else(|| {
                    let (holder, flags) = named.ancestry().find_map(|class| {
                        let field = class.file.find_field(name, descriptor).map(|it| it.flags());
                        let method = class.file.find_method(name, descriptor).map(|it| it.flags());
                        Some((class, field.or(method)?))
                    })?;
                    self.why_refused(from, holder, &in_class(holder), flags, opcode)
                });
            }
            (_, Invokevirtual) if is_wrong_sort => {
                format!("Found interface {named}, but class was expected")
            }
            (_, Invokeinterface) if is_wrong_sort => {
                format!("Found class {named}, but interface was expected")
            }
            _ if is_wrong_sort => return None,
            (_, Getstatic | Putstatic) => format!("Expected static field {member}"),
            (_, Getfield | Putfield) => format!("Expected non-static field {member}"),
            (_, Invokestatic) => format!("Expected static method {member}"),
            (_, Invokevirtual) => format!("Expecting non-static method {member}"),
            (_, Invokeinterface) => format!("Expected instance not static method {member}"),
            _ => return None,
        })
    }

    fn why_refused(
        &self,
        from: ClassRef,
        holder: ClassRef,
        member: &str,
        flags: AccessFlags,
        opcode: Opcode,
    ) -> Option<String> {
        let is_neighbour = holder.name().package() == from.name().package();
        let level = match flags {
            _ if holder == from => return None,
            _ if flags.is_private() => "private ",
            _ if flags.is_public() || is_neighbour => {
                let sort = if flags.is_static() { "static" } else { "non-static" };
                return Some(format!(
                    "Update to {sort} final field {member} attempted from a different class \
                     ({from}) than the field's declaring class"
                ));
            }
            _ if flags.is_protected() => "protected ",
            _ => "",
        };
        let sort = if opcode.mnemonic().starts_with("invoke") { "method" } else { "field" };
        let places = self.places(from, holder);
        Some(format!("class {from} tried to access {level}{sort} {member} ({places})"))
    }

    /// Why a call finds nothing to run in its receiver's class.
    pub(super) fn why_unselected(
        &self,
        CallSite { call, method, .. }: &CallSite,
        receiver: ClassRef,
        kind: ErrorKind,
    ) -> Option<String> {
        if let Some(interface) = call.interface.filter(|it| !self.is_assignable(receiver, it)) {
            return Some(format!(
                "Class {receiver} does not implement the requested interface {interface}"
            ));
        }
        (kind == ErrorKind::AbstractMethod && method.flags.is_abstract()).then(|| {
            let holder = method.class;
            let sort = if holder.is_interface() { "interface" } else { "abstract class" };
            let method = source_form(&method.file.name().to_string(), method.descriptor);
            format!(
                "Receiver class {receiver} does not define or inherit an implementation of the \
                 resolved method 'abstract {method}' of {sort} {holder}."
            )
        })
    }
}
