//! Throwing and catching.

use jni_sys::jint;

use crate::entry::{guard, object, run, status, unscoped};
use crate::env::Env;
use crate::raw::{Handle, Text};
use crate::vm::Vm;

pub extern "C" fn throw<V: Vm>(env: &Env, exception: Handle) -> jint {
    status::<V>(env, |inside| {
        let exception = inside.direct(exception)?;
        V::set_exception(inside.thread, Some(exception));
        Ok(())
    })
}

pub extern "C" fn throw_new<V: Vm>(env: &Env, class: Handle, message: Text) -> jint {
    status::<V>(env, |inside| {
        V::set_exception(inside.thread, None);
        let class = inside.initialized(class)?;
        inside.throw_new(class, message.get())
    })
}

pub extern "C" fn occurred<V: Vm>(env: &Env) -> Handle {
    object::<V>(env, |inside| Ok(V::exception(inside.thread)))
}

pub extern "C" fn check<V: Vm>(env: &Env) -> bool {
    unscoped::<V, _>(env, |inside| V::exception(inside.thread).is_some())
}

pub extern "C" fn clear<V: Vm>(env: &Env) {
    unscoped::<V, _>(env, |inside| V::set_exception(inside.thread, None));
}

pub extern "C" fn describe<V: Vm>(env: &Env) {
    run::<V, _>(env, |inside| {
        let Some(exception) = V::exception(inside.thread) else { return Ok(()) };
        let exception = inside.hold(exception);
        V::set_exception(inside.thread, None);
        // What printing throws is dropped too.
        _ = V::announce_exception(inside.thread)
            .and_then(|()| inside.ask(exception, "printStackTrace", "()V"));
        V::set_exception(inside.thread, None);
        Ok(())
    });
}

pub extern "C" fn fatal_error<V: Vm>(_: &Env, message: Text) {
    let message = message.get().unwrap_or_default();
    guard::<V, _>(|| V::fatal(&format!("FATAL ERROR in native method: {message}")))
}
