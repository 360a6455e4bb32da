//! The way into a JNI function: the panic guard, the transition, and a frame for temporaries.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};

use jni_sys::{JNI_ERR, JNI_OK, jint};

use crate::env::Env;
use crate::kind::Kind;
use crate::locals::Locals;
use crate::raw::{Handle, Value};
use crate::reference::Ref;
use crate::vm::{Thrown, Vm};

/// A thread that is inside a JNI function.
pub(crate) struct Inside<'a, 't, V: Vm> {
    pub locals: &'a Locals,
    pub thread: &'a mut V::Thread<'t>,
}

/// Keeps a panic from crossing into C.
#[inline]
pub(crate) fn guard<V: Vm, R>(code: impl FnOnce() -> R) -> R {
    catch_unwind(AssertUnwindSafe(code)).unwrap_or_else(|panic| {
        let owned = panic.downcast_ref::<String>().map(String::as_str);
        let text = owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        V::fatal(&format!("panic in a JNI function: {text}"))
    })
}

/// Runs a function in its caller's frame of locals.
#[inline]
pub(crate) fn unscoped<V: Vm, R>(env: &Env, code: impl FnOnce(&mut Inside<'_, '_, V>) -> R) -> R {
    guard::<V, R>(|| V::enter(env, |thread| code(&mut Inside { locals: env.locals(), thread })))
}

impl<V: Vm> Inside<'_, '_, V> {
    #[inline]
    fn scoped<R>(&mut self, code: impl FnOnce(&mut Self) -> R) -> R {
        let mark = self.locals.mark();
        let result = code(self);
        self.locals.release(mark);
        result
    }
}

/// Runs a function whose result is no reference. It is `None` if the function threw.
#[inline]
pub(crate) fn run<V: Vm, R>(
    env: &Env,
    code: impl FnOnce(&mut Inside<'_, '_, V>) -> Result<R, Thrown>,
) -> Option<R> {
    unscoped(env, |inside| inside.scoped(code).ok())
}

/// Runs a function that returns `JNI_OK` or `JNI_ERR`.
pub(crate) fn status<V: Vm>(
    env: &Env,
    code: impl FnOnce(&mut Inside<'_, '_, V>) -> Result<(), Thrown>,
) -> jint {
    run(env, code).map_or(JNI_ERR, |()| JNI_OK)
}

/// Runs a function that gives a Java value as a field would hold it. It is zero if that threw.
#[inline]
pub(crate) fn value<V: Vm, T: Value>(
    env: &Env,
    code: impl FnOnce(&mut Inside<'_, '_, V>) -> Result<u64, Thrown>,
) -> T {
    T::from_bits(unscoped(env, |inside| {
        let bits = inside.scoped(code).unwrap_or(0);
        if T::KIND != Kind::Reference {
            return bits;
        }
        NonZeroUsize::new(bits as usize)
            .map(|word| inside.locals.push(word))
            .map_or(0, Ref::to_bits)
    }))
}

/// Runs a function that returns a new local reference, or null.
#[inline]
pub(crate) fn object<V: Vm>(
    env: &Env,
    code: impl FnOnce(&mut Inside<'_, '_, V>) -> Result<Option<V::Object>, Thrown>,
) -> Handle {
    value(env, |inside| Ok(code(inside)?.map_or(0, |it| V::object_to_word(it).get() as u64)))
}
