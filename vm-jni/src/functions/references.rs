//! Making, comparing and ending references.

use jni_sys::{JNI_ERR, JNI_OK, jint, jobjectRefType};

use crate::entry::unscoped;
use crate::env::Env;
use crate::raw::Handle;
use crate::reference::{Ref, RefKind};
use crate::vm::Vm;

/// HotSpot's `MaxJNILocalCapacity`. It bounds what may be asked for, not what may be made.
const MAX_CAPACITY: jint = 1 << 16;

pub extern "C" fn ensure_capacity(_: &Env, capacity: jint) -> jint {
    if (0..=MAX_CAPACITY).contains(&capacity) { JNI_OK } else { JNI_ERR }
}

pub extern "C" fn push_frame<V: Vm>(env: &Env, capacity: jint) -> jint {
    let status = ensure_capacity(env, capacity);
    if status == JNI_OK {
        unscoped::<V, _>(env, |inside| inside.locals.push_frame());
    }
    status
}

pub extern "C" fn pop_frame<V: Vm>(env: &Env, result: Handle) -> Option<Ref> {
    unscoped::<V, _>(env, |inside| {
        let result = result.word();
        inside.locals.pop_frame();
        result.map(|word| inside.locals.push(word))
    })
}

pub extern "C" fn new_local<V: Vm>(env: &Env, object: Handle) -> Option<Ref> {
    unscoped::<V, _>(env, |inside| Some(inside.locals.push(object.word()?)))
}

pub extern "C" fn new_global<V: Vm>(env: &Env, object: Handle) -> Option<Ref> {
    unscoped::<V, _>(env, |_| Some(env.vm().globals().insert(object.word()?)))
}

pub extern "C" fn new_weak<V: Vm>(env: &Env, object: Handle) -> Option<Ref> {
    unscoped::<V, _>(env, |_| Some(env.vm().weak_globals().insert(object.word()?)))
}

pub extern "C" fn delete_local<V: Vm>(env: &Env, reference: Option<Ref>) {
    let Some(reference) = reference else { return };
    unscoped::<V, _>(env, |inside| inside.locals.delete(reference));
}

pub extern "C" fn delete_global<V: Vm>(env: &Env, reference: Option<Ref>) {
    let Some(reference) = reference else { return };
    unscoped::<V, _>(env, |_| env.vm().globals().delete(reference));
}

pub extern "C" fn delete_weak<V: Vm>(env: &Env, reference: Option<Ref>) {
    let Some(reference) = reference else { return };
    unscoped::<V, _>(env, |_| env.vm().weak_globals().delete(reference));
}

pub extern "C" fn is_same<V: Vm>(env: &Env, one: Handle, other: Handle) -> bool {
    unscoped::<V, _>(env, |_| one.word() == other.word())
}

pub extern "C" fn kind(_: &Env, object: Handle) -> jobjectRefType {
    match object.reference().map(Ref::kind) {
        None => jobjectRefType::JNIInvalidRefType,
        Some(RefKind::Local) => jobjectRefType::JNILocalRefType,
        Some(RefKind::Global) => jobjectRefType::JNIGlobalRefType,
        Some(RefKind::Weak) => jobjectRefType::JNIWeakGlobalRefType,
    }
}
