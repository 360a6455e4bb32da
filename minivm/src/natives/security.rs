//! `AccessController` and `SecurityManager`, which are gone from Java 24 on.

use crate::model::{Class, ClassExt, Field};
use crate::state::{Handle, Result, Thread};

const CONTEXT: &str = "java/security/AccessControlContext";

/// The protection domains on the stack, down to the first `doPrivileged`. It is null if all are the JDK's.
pub fn stack_context(thread: &mut Thread) -> Result<Option<Handle>> {
    static DOMAIN: Field = Field::new("protectionDomain");
    let (mut domains, mut cursor, mut privileged) = (Vec::<Handle>::new(), thread.cursor(), None);
    while let Some(frame) = cursor.next().filter(|_| privileged.is_none()) {
        let (method, mut class) = (frame.method(), frame.method().class);
        if method.name() == "executePrivileged" && class.is_named("java/security/AccessController")
        {
            let arguments = cursor.interpreted.expect("it is never compiled").registers;
            privileged = Some(thread.hold_slot(arguments.slot(1)));
            class = arguments.object(2).map_or(class, |caller| caller.as_class());
        }
        let domain = thread.field(thread.mirror(class), &DOMAIN);
        domains.extend(domain.filter(|&domain| domains.last().is_none_or(|last| !last.is(domain))));
    }
    if domains.is_empty() && privileged.is_none() {
        return Ok(None);
    }
    let array = (!domains.is_empty())
        .then(|| thread.new_array_of("[Ljava/security/ProtectionDomain;", domains));
    let (array, context) = (array.transpose()?, thread.new_blank(CONTEXT)?);
    thread.set_field(context, "context", array);
    thread.set_field(context, "privilegedContext", privileged.flatten());
    thread.set_field(context, "isPrivileged", privileged.is_some());
    thread.set_field(context, "isAuthorized", true);
    Ok(Some(context))
}

pub fn inherited_context(thread: &mut Thread) -> Result<Option<Handle>> {
    Ok(thread.java_thread().and_then(|it| thread.field(it, "inheritedAccessControlContext")))
}

pub fn class_context(thread: &mut Thread) -> Result<Handle> {
    let callers = thread.callers(0).filter(|method| !method.flags.is_native());
    thread.new_classes(callers.map(|method| method.class).collect::<Vec<Class>>())
}
