//! How a program asks for a class by its name, and what the JDK answers.

use vm_classfile::descriptor::{FieldType, MethodDescriptor};
use vm_classfile::pool::MemberRef;
use vm_classfile::{CodeOffset, JavaStr, JavaString};

use super::explorer::Explorer;
use crate::sweep::link::{May, Outcome, Routine, Value, after, callee};
use crate::sweep::world::Loader;

const CLASS: &str = "java/lang/Class";
const LOADER: &str = "java/lang/ClassLoader";
const BOOLEAN: &str = "java/lang/Boolean";

impl Explorer<'_> {
    /// It takes `a.b.C` and `a/b/C.class` for names, but `a.b.enabled` only if `Class.forName` does.
    pub(super) fn names_absent_class(
        &self,
        routine: Routine<'_>,
        offset: CodeOffset,
        text: JavaStr<'_>,
    ) -> bool {
        let text = text.to_string_lossy();
        let name = text.strip_suffix(".class").map_or(&*text, |it| it.trim_start_matches('/'));
        let is_looked_up = || {
            let next = routine.method.code().and_then(|code| after(&code, offset).next());
            next.and_then(|it| callee(routine.pool(), &it))
                .is_some_and(|it| it.class == CLASS && it.name == "forName")
        };
        let looks_like_one =
            name.rsplit_once(['.', '/']).is_some_and(|it| it.1.starts_with(char::is_uppercase));
        name.chars().all(|it| it.is_alphanumeric() || "./$_".contains(it))
            && (looks_like_one || is_looked_up())
            && matches!(
                self.classes.world.find(
                    Loader::Application,
                    JavaString::from(name.replace('.', "/")).as_java_str()
                ),
                Ok(None)
            )
    }
}

fn is_own(loader: &Value) -> bool {
    loader.may.is_within(May::OWN_LOADER | May::NULL)
}

/// What the JDK answers if it is asked for a missing class. Another loader may well have it.
pub(super) fn look_up(method: MemberRef<'_>, operands: &[Value]) -> Option<Outcome> {
    let is_absent = |name: &Value| name.may == May::ABSENT_NAME;
    let (is_of_class, is_of_loader) = (method.class == CLASS, method.class == LOADER);
    match (method.name.as_bytes(), operands) {
        (b"forName", [name]) if is_of_class && is_absent(name) => Some(Outcome::Throws),
        (b"forName", [name, _, loader]) if is_of_class && is_absent(name) && is_own(loader) => {
            Some(Outcome::Throws)
        }
        (b"loadClass", [loader, name]) if is_absent(name) && is_own(loader) => {
            Some(Outcome::Throws)
        }
        (b"getResource" | b"getResourceAsStream", [loader, name])
            if is_of_loader && is_absent(name) && is_own(loader) =>
        {
            Some(Outcome::Gives(May::NULL))
        }
        _ => None,
    }
}

pub(super) fn field_of_jdk(field: MemberRef<'_>) -> Outcome {
    match field.name.as_bytes() {
        b"TRUE" if field.class == BOOLEAN => Outcome::Gives(May::TRUE),
        b"FALSE" if field.class == BOOLEAN => Outcome::Gives(May::FALSE),
        _ => Outcome::Usual,
    }
}

/// The calls that lie between a look-up and its flag: for the loader, and for boxing.
pub(super) fn call_of_jdk(method: MemberRef<'_>, operands: &[Value]) -> Outcome {
    match (method.name.as_bytes(), operands) {
        (b"getClassLoader" | b"getContextClassLoader" | b"getSystemClassLoader", _) => {
            Outcome::Gives(May::OWN_LOADER | May::NULL)
        }
        (b"valueOf" | b"booleanValue", [value])
            if method.class == BOOLEAN && !value.may.meets(May::OTHER | May::ABSENT_NAME) =>
        {
            Outcome::Gives(value.may.among(May::FALSE | May::TRUE))
        }
        _ => Outcome::Usual,
    }
}

/// Whether a static method turns a name into a class, with no other loader or class to fall back on.
pub(super) fn is_loading(method: MemberRef<'_>, operands: &[Value]) -> bool {
    let Ok(descriptor) = MethodDescriptor::parse(method.descriptor) else { return false };
    let is =
        |it: FieldType<'_>, class: &str| matches!(it, FieldType::Object(name) if name == class);
    descriptor.result().is_some_and(|it| is(it, CLASS))
        && descriptor.parameter_slots() == descriptor.parameters().count()
        && descriptor
            .parameters()
            .zip(operands)
            .all(|(it, value)| !is(it, CLASS) && (!is(it, LOADER) || is_own(value)))
}
