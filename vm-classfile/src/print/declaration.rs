//! Classes and members as Java source declares them. Types come from the generic signature if
//! there is a sound one, and else from the descriptor.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::constant::Constants;
use super::flags;
use super::signature::{ClassSignature, MethodSignature, field_type};
use super::text::{described_type, dotted, escaped};
use crate::attribute::{Module, RecordComponent};
use crate::{AccessFlags, ClassFile, Field, JavaStr, Method};

pub(super) fn class(class: &ClassFile<'_>) -> String {
    let (constants, declared) = (Constants(class.pool()), flags::as_declared(class.raw_flags()));
    if let Some(declaration) = class.module() {
        return module(constants, &declaration);
    }
    let spelled = |index| constants.dotted(index).to_string();
    let signature = class.signature().and_then(ClassSignature::parse);
    let ClassSignature { type_parameters, superclass, interfaces } =
        signature.unwrap_or_else(|| ClassSignature {
            type_parameters: String::new(),
            superclass: class.superclass().map(spelled).unwrap_or_default(),
            interfaces: class.interfaces().map(spelled).collect(),
        });
    let (kind, relation) =
        if declared.is_interface() { ("interface", "extends") } else { ("class", "implements") };
    let (modifiers, name) = (flags::CLASS.modifiers(declared), spelled(class.this_class()));
    let mut text = format!("{modifiers}{kind} {name}{type_parameters}");
    if !matches!(superclass.as_str(), "" | "java.lang.Object") {
        text += &clause("extends", &[superclass]);
    }
    text + &clause(relation, &interfaces)
}

fn module(constants: Constants<'_>, module: &Module<'_>) -> String {
    let open = if module.flags.contains(AccessFlags::OPEN) { "open " } else { "" };
    let name = escaped(constants.0.module_name(module.name).unwrap_or_default());
    match module.version {
        Some(version) => format!("{open}module {name}@{}", constants.value(version)),
        None => format!("{open}module {name}"),
    }
}

pub(super) fn field(field: Field<'_>) -> String {
    let modifiers = flags::FIELD.modifiers(field.flags());
    format!("{modifiers}{}", variable(field.name(), field.descriptor(), field.signature()))
}

pub(super) fn component(class: &ClassFile<'_>, component: &RecordComponent<'_>) -> String {
    let text = |index| class.pool().text(index);
    variable(text(component.name), text(component.descriptor), component.signature())
}

fn variable(name: JavaStr<'_>, descriptor: JavaStr<'_>, signature: Option<JavaStr<'_>>) -> String {
    let erased = || described_type(descriptor).to_string();
    format!("{} {};", signature.and_then(field_type).unwrap_or_else(erased), escaped(name))
}

pub(super) fn method(method: Method<'_>) -> String {
    let (modifiers, name) = (flags::METHOD.modifiers(method.raw_flags()), escaped(method.name()));
    let generic = method.signature().and_then(MethodSignature::parse);
    let Some(MethodSignature { type_parameters, parameters, result, mut throws }) =
        generic.or_else(|| MethodSignature::of_descriptor(method.descriptor()))
    else {
        return format!("{modifiers}{name};");
    };
    if method.is_class_initializer() && result == "void" {
        return format!("{modifiers}{{}};");
    }
    if throws.is_empty() {
        throws = Vec::from_iter(method.exception_names().map(|name| dotted(name).to_string()));
    }

    let mut head = modifiers.to_string();
    if is_default(method) {
        head += "default ";
    }
    if !type_parameters.is_empty() {
        head += &format!("{type_parameters} ");
    }
    if method.is_constructor() && result == "void" {
        head += &dotted(method.class().name()).to_string();
    } else {
        head += &format!("{result} {name}");
    }
    let mut parameters = parameters.join(", ");
    if let Some(element) = parameters.strip_suffix("[]").filter(|_| method.flags().is_varargs()) {
        parameters = format!("{element}...");
    }
    format!("{head}({parameters}){};", clause("throws", &throws))
}

fn is_default(method: Method<'_>) -> bool {
    let excluded = AccessFlags::ABSTRACT | AccessFlags::STATIC | AccessFlags::PRIVATE;
    method.class().flags().is_interface() && !method.flags().intersects(excluded)
}

/// ` throws A, B`, or nothing if there are no types.
fn clause(keyword: &str, types: &[String]) -> String {
    if types.is_empty() { String::new() } else { format!(" {keyword} {}", types.join(", ")) }
}
