//! The classes that every case may use.

use std::collections::HashMap;
use std::sync::LazyLock;

use vm_classfile::build::ClassBuilder;
use vm_classfile::{AccessFlags, Bytes};

pub const OBJECT: &str = "java/lang/Object";
pub const STRING: &str = "java/lang/String";
pub const THROWABLE: &str = "java/lang/Throwable";
/// The class that a case judges.
pub const CASE: &str = "p/Case";
/// Has the protected members `field` and `method`.
pub const BASE: &str = "p/Base";
/// Extends [`BASE`].
pub const LEFT: &str = "p/Left";
/// Extends [`BASE`].
pub const RIGHT: &str = "p/Right";
/// Like [`BASE`], in another package, and with a protected constructor.
pub const FAR: &str = "q/Far";
/// An interface that nothing implements.
pub const FACE: &str = "p/Face";
/// Is nowhere.
pub const MISSING: &str = "no/Such";

pub const NONE: AccessFlags = AccessFlags::NONE;
pub const PUBLIC: AccessFlags = AccessFlags::PUBLIC;
pub const PRIVATE: AccessFlags = AccessFlags::PRIVATE;
pub const PROTECTED: AccessFlags = AccessFlags::PROTECTED;
pub const STATIC: AccessFlags = AccessFlags::STATIC;
pub const FINAL: AccessFlags = AccessFlags::FINAL;
pub const NATIVE: AccessFlags = AccessFlags::NATIVE;
pub const ABSTRACT: AccessFlags = AccessFlags::ABSTRACT;
pub const INTERFACE: AccessFlags = AccessFlags::INTERFACE.union(ABSTRACT);

pub type Files = HashMap<String, Bytes>;

/// Those in `java/` stand in for the JDK's.
pub static WORLD: LazyLock<Files> = LazyLock::new(|| {
    let mut files = Files::new();
    let mut add = |name: &str, edit: &dyn Fn(&mut ClassBuilder) -> &mut ClassBuilder| {
        let bytes = edit(&mut ClassBuilder::new(name)).build().unwrap();
        files.insert(name.into(), bytes.into());
    };
    add(OBJECT, &|class| {
        class
            .default_constructor()
            .declare_method(PROTECTED | NATIVE, "clone", "()Ljava/lang/Object;")
            .declare_method(PROTECTED | NATIVE, "finalize", "()V")
            .declare_method(PUBLIC | FINAL | NATIVE, "notify", "()V")
    });
    for name in [
        STRING,
        THROWABLE,
        "java/lang/Class",
        "java/lang/invoke/MethodType",
        "java/lang/invoke/MethodHandle",
    ] {
        add(name, &|class| class);
    }
    add("java/lang/Exception", &|class| class.superclass(THROWABLE));
    for name in [FACE, "java/lang/Cloneable", "java/io/Serializable"] {
        add(name, &|class| class.flags(PUBLIC | INTERFACE));
    }
    for name in [BASE, FAR] {
        add(name, &|class| {
            class
                .default_constructor()
                .edit_method("<init>", "()V", |method| _ = method.flags(PROTECTED))
                .field(PROTECTED, "field", "I")
                .declare_method(PROTECTED | NATIVE, "method", "()V")
        });
    }
    for name in [LEFT, RIGHT] {
        add(name, &|class| class.superclass(BASE));
    }
    files
});
