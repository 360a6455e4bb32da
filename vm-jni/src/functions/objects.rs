//! What any object can be asked, and the VM itself.

use jni_sys::{JNI_OK, JNI_VERSION_19, jint};

use crate::entry::{object, run, status};
use crate::env::{Env, JavaVm};
use crate::raw::{Handle, Output};
use crate::version::Version;
use crate::vm::Vm;

pub extern "C" fn version(env: &Env) -> Version {
    env.vm().version()
}

pub extern "C" fn java_vm(env: &Env, vm: Output<&JavaVm>) -> jint {
    vm.fill([env.vm()]);
    JNI_OK
}

pub extern "C" fn allocate<V: Vm>(env: &Env, class: Handle) -> Handle {
    object::<V>(env, |inside| {
        let class = inside.initialized(class)?;
        V::allocate(inside.thread, class.reference()).map(Some)
    })
}

pub extern "C" fn class<V: Vm>(env: &Env, of: Handle) -> Handle {
    object::<V>(env, |inside| {
        let of = inside.required(of)?;
        V::class_of(inside.thread, of.reference()).map(Some)
    })
}

pub extern "C" fn is_instance<V: Vm>(env: &Env, object: Handle, class: Handle) -> bool {
    let answer = run::<V, _>(env, |inside| {
        let Some(object) = object.hold(inside.locals) else { return Ok(true) };
        let class = inside.required(class)?;
        inside.is_instance(object, class)
    });
    answer.unwrap_or(false)
}

pub extern "C" fn is_virtual_thread<V: Vm>(env: &Env, object: Handle) -> bool {
    let answer = run::<V, _>(env, |inside| match object.hold(inside.locals) {
        Some(object) if env.vm().version() >= Version(JNI_VERSION_19) => {
            let class = inside.boot_class("java/lang/BaseVirtualThread")?;
            inside.is_instance(object, class)
        }
        _ => Ok(false),
    });
    answer.unwrap_or(false)
}

pub extern "C" fn lock<V: Vm>(env: &Env, object: Handle) -> jint {
    status::<V>(env, |inside| {
        let object = inside.required(object)?;
        V::lock(inside.thread, object.reference())
    })
}

pub extern "C" fn unlock<V: Vm>(env: &Env, object: Handle) -> jint {
    status::<V>(env, |inside| {
        let object = inside.required(object)?;
        V::unlock(inside.thread, object.reference())
    })
}
