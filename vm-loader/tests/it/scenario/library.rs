//! Stand-ins for the few classes of the JDK that scenarios use.

use vm_classfile::build::ClassBuilder;
use vm_classfile::module::{Declaration, Grant};
use vm_classfile::{AccessFlags, Bytes, JavaStr};

const NATIVE: AccessFlags = AccessFlags::PUBLIC.union(AccessFlags::NATIVE);

pub fn boot_class(name: JavaStr<'_>) -> Option<Bytes> {
    let mut class = ClassBuilder::new(name);
    let superclass = match &*name.to_string_lossy() {
        "java/lang/Cloneable" | "java/io/Serializable" => {
            return Some(ClassBuilder::new_interface(name).build().unwrap().into());
        }
        "java/lang/Object" => {
            class.declare_method(
                AccessFlags::PROTECTED | AccessFlags::NATIVE,
                "clone",
                "()Ljava/lang/Object;",
            );
            None
        }
        "java/lang/String" | "java/lang/Class" | "java/lang/Throwable" | "jdk/internal/misc/VM" => {
            None
        }
        "java/lang/invoke/MethodHandles$Lookup"
        | "java/lang/invoke/MethodType"
        | "java/lang/invoke/CallSite" => None,
        "java/lang/Error" | "java/lang/Exception" => Some("java/lang/Throwable"),
        "java/lang/RuntimeException" | "java/lang/ClassNotFoundException" => {
            Some("java/lang/Exception")
        }
        "java/lang/LinkageError" | "java/lang/VirtualMachineError" => Some("java/lang/Error"),
        "java/lang/InternalError" => Some("java/lang/VirtualMachineError"),
        _ => return None,
    };
    superclass.map(|superclass| class.superclass(superclass));
    class.declare_method(NATIVE, "<init>", "()V").declare_method(
        NATIVE,
        "<init>",
        "(Ljava/lang/String;)V",
    );
    Some(class.build().unwrap().into())
}

/// What the code of a scenario calls to be heard, or to wait for the other racer.
pub fn hooks(name: JavaStr<'_>) -> Option<Bytes> {
    let (mut class, flags) = (ClassBuilder::new("Hooks"), NATIVE | AccessFlags::STATIC);
    class
        .declare_method(flags, "note", "(Ljava/lang/String;)V")
        .declare_method(flags, "meet", "()V");
    class.declare_method(flags, "site", "()Ljava/lang/invoke/CallSite;");
    (name == "Hooks").then(|| class.build().unwrap().into())
}

pub fn base_module() -> Declaration {
    let (mut base, exported) =
        (Declaration::new("java.base"), ["java/io", "java/lang", "java/lang/invoke"]);
    base.exports.extend(exported.map(Grant::new));
    base.packages.extend(exported.into_iter().chain(["jdk/internal/misc"]).map(Into::into));
    base
}
