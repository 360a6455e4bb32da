//! Direct buffers, through the JDK's own classes.

use jni_sys::jlong;

use crate::entry::{object, run};
use crate::env::Env;
use crate::java::ascii;
use crate::kind::Kind;
use crate::raw::Handle;
use crate::vm::Vm;

pub extern "C" fn new<V: Vm>(env: &Env, address: usize, capacity: jlong) -> Handle {
    object::<V>(env, |inside| {
        let (class, name) = (inside.boot_class("java/nio/DirectByteBuffer")?, ascii("<init>"));
        // The capacity is a `long` since JDK 21.
        let wide = V::find_method(inside.thread, class.reference(), name, ascii("(JJ)V"))?;
        let (constructor, kind) = match wide {
            Some(constructor) => (constructor, Kind::Long),
            None => (inside.method(class, name, ascii("(JI)V"), false)?, Kind::Int),
        };
        let arguments = [address as u64, kind.narrow(capacity as u64)];
        inside.construct(class, constructor, &arguments).map(Some)
    })
}

pub extern "C" fn address<V: Vm>(env: &Env, buffer: Handle) -> usize {
    field::<V>(env, buffer, "address", "J", Kind::Long).map_or(0, |address| address as usize)
}

pub extern "C" fn capacity<V: Vm>(env: &Env, buffer: Handle) -> jlong {
    field::<V>(env, buffer, "capacity", "I", Kind::Int).map_or(-1, |capacity| capacity as jlong)
}

/// A field of `java.nio.Buffer`, if the object is a direct buffer.
fn field<V: Vm>(
    env: &Env,
    buffer: Handle,
    name: &str,
    descriptor: &str,
    kind: Kind,
) -> Option<u64> {
    run::<V, _>(env, |inside| {
        let Some(buffer) = buffer.hold(inside.locals) else { return Ok(None) };
        let direct = inside.boot_class("sun/nio/ch/DirectBuffer")?;
        if !inside.is_instance(buffer, direct)? {
            return Ok(None);
        }
        let class = inside.boot_class("java/nio/Buffer")?;
        let field = inside.field(class, ascii(name), ascii(descriptor), false)?;
        Ok(Some(kind.narrow(V::field(inside.thread, Some(buffer.object::<V>()), field, kind))))
    })?
}
