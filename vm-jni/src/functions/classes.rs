//! Classes, and the functions of their native methods.

use std::ffi::c_void;
use std::ptr::NonNull;

use jni_sys::{jint, jsize};
use vm_classfile::AccessFlags;
use vm_classfile::descriptor::MethodDescriptor;

use crate::entry::{Inside, object, run, status, value};
use crate::env::Env;
use crate::raw::{Handle, Held, Input, Text};
use crate::vm::{Loader, Thrown, Vm};

pub extern "C" fn define<V: Vm>(
    env: &Env,
    name: Text,
    loader: Handle,
    bytes: Input<u8>,
    length: jsize,
) -> Handle {
    object::<V>(env, |inside| {
        let loader = loader.hold(inside.locals).map(Held::reference);
        let bytes = bytes.get(length.try_into().unwrap_or(0));
        V::define_class(inside.thread, name.get(), loader, bytes).map(Some)
    })
}

pub extern "C" fn find<V: Vm>(env: &Env, name: Text) -> Handle {
    object::<V>(env, |inside| match name.get() {
        Some(name) => Ok(Some(inside.class(name, Loader::Caller)?.object::<V>())),
        None => Err(inside.throw("java/lang/NoClassDefFoundError", "No class name given")),
    })
}

pub extern "C" fn superclass<V: Vm>(env: &Env, class: Handle) -> Handle {
    object::<V>(env, |inside| {
        let class = inside.required(class)?;
        V::superclass(inside.thread, class.reference())
    })
}

pub extern "C" fn is_assignable<V: Vm>(env: &Env, from: Handle, to: Handle) -> bool {
    let answer = run::<V, _>(env, |inside| {
        let (from, to) = (inside.direct(from)?, inside.direct(to)?);
        Ok(V::is_subtype(inside.thread, from, to))
    });
    answer.unwrap_or(false)
}

pub extern "C" fn module<V: Vm>(env: &Env, class: Handle) -> Handle {
    value::<V, _>(env, |inside| {
        let Some(class) = class.hold(inside.locals) else {
            return Err(inside.throw("java/lang/NullPointerException", "class is null"));
        };
        let class_class = inside.boot_class("java/lang/Class")?;
        if !inside.is_instance(class, class_class)? {
            return Err(inside.throw("java/lang/IllegalArgumentException", "Invalid class"));
        }
        inside.ask(class, "getModule", "()Ljava/lang/Module;")
    })
}

/// `JNINativeMethod`.
#[repr(C)]
pub struct Native {
    name: Text,
    descriptor: Text,
    function: Option<NonNull<c_void>>,
}

pub extern "C" fn register_natives<V: Vm>(
    env: &Env,
    class: Handle,
    natives: Input<Native>,
    count: jint,
) -> jint {
    status::<V>(env, |inside| {
        let class = inside.required(class)?;
        let natives = natives.get(count.try_into().unwrap_or(0));
        natives.iter().try_for_each(|native| register(inside, class, native))
    })
}

fn register<V: Vm>(
    inside: &mut Inside<'_, '_, V>,
    class: Held,
    native: &Native,
) -> Result<(), Thrown> {
    let [name, descriptor] =
        [&native.name, &native.descriptor].map(|it| it.get().unwrap_or_default());
    let fault = match V::find_method(inside.thread, class.reference(), name, descriptor)? {
        Some(it) if V::declaration(inside.thread, it).flags.contains(AccessFlags::NATIVE) => {
            V::register_native(inside.thread, it, native.function);
            return Ok(());
        }
        Some(_) => "is not declared as native",
        None => "name or signature does not match",
    };
    let name = format!("{}.{name}", inside.class_name(class).as_java_str().to_dotted());
    let message = match MethodDescriptor::parse(descriptor) {
        Ok(parsed) => format!("Method '{}' {fault}", parsed.declaration(name)),
        Err(_) => format!("Method '{name}{descriptor}' {fault}"),
    };
    Err(inside.throw("java/lang/NoSuchMethodError", &message))
}

pub extern "C" fn unregister_natives<V: Vm>(env: &Env, class: Handle) -> jint {
    status::<V>(env, |inside| {
        let class = inside.direct(class)?;
        V::unregister_natives(inside.thread, class);
        Ok(())
    })
}
