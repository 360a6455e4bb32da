//! Finding and calling Java methods.

use std::num::NonZeroUsize;

use vm_classfile::descriptor::MethodDescriptor;

use crate::entry::{Inside, object, run, value};
use crate::env::Env;
use crate::java::ascii;
use crate::kind::Kind;
use crate::raw::{Arguments, Handle, MethodId, Text, Value};
use crate::vm::{Target, Thrown, Vm};

/// So many arguments need no allocation.
const INLINE_ARGUMENTS: usize = 16;

pub extern "C" fn find<V: Vm, const IS_STATIC: bool>(
    env: &Env,
    class: Handle,
    name: Text,
    descriptor: Text,
) -> Option<NonZeroUsize> {
    run::<V, _>(env, |inside| {
        let class = inside.initialized(class)?;
        // HotSpot takes no name for a constructor's.
        let name = name.get().unwrap_or(ascii("<init>"));
        let descriptor = descriptor.get().unwrap_or_default();
        inside.method(class, name, descriptor, IS_STATIC).map(V::method_to_word)
    })
}

pub extern "C" fn reflect<V: Vm>(env: &Env, _class: Handle, method: MethodId, _: u8) -> Handle {
    object::<V>(env, |inside| V::reflect_method(inside.thread, method.get::<V>()).map(Some))
}

pub extern "C" fn unreflect<V: Vm>(env: &Env, method: Handle) -> Option<NonZeroUsize> {
    run::<V, _>(env, |inside| {
        let method = inside.required(method)?;
        V::unreflect_method(inside.thread, method.reference()).map(V::method_to_word)
    })
}

pub extern "C" fn construct<V: Vm, A: Arguments>(
    env: &Env,
    class: Handle,
    constructor: MethodId,
    arguments: A,
) -> Handle {
    object::<V>(env, |inside| {
        let (class, constructor) = (inside.initialized(class)?, constructor.get::<V>());
        unpack(inside, constructor, arguments, |inside, words, _| {
            inside.construct(class, constructor, words).map(Some)
        })
    })
}

pub extern "C" fn call_virtual<V: Vm, T: Value, A: Arguments>(
    env: &Env,
    receiver: Handle,
    method: MethodId,
    arguments: A,
) -> T {
    value::<V, T>(env, |inside| {
        let target = Target::Virtual(inside.required(receiver)?.reference());
        call(inside, method, target, arguments, T::KIND)
    })
}

pub extern "C" fn call_nonvirtual<V: Vm, T: Value, A: Arguments>(
    env: &Env,
    receiver: Handle,
    _class: Handle,
    method: MethodId,
    arguments: A,
) -> T {
    value::<V, T>(env, |inside| {
        let target = Target::Nonvirtual(inside.required(receiver)?.reference());
        call(inside, method, target, arguments, T::KIND)
    })
}

pub extern "C" fn call_static<V: Vm, T: Value, A: Arguments>(
    env: &Env,
    _class: Handle,
    method: MethodId,
    arguments: A,
) -> T {
    value::<V, T>(env, |inside| call(inside, method, Target::Static, arguments, T::KIND))
}

fn call<V: Vm>(
    inside: &mut Inside<'_, '_, V>,
    method: MethodId,
    target: Target,
    arguments: impl Arguments,
    wanted: Kind,
) -> Result<u64, Thrown> {
    let method = method.get::<V>();
    unpack(inside, method, arguments, |inside, words, result| {
        let bits = V::call(inside.thread, method, target, words)?;
        // Libraries do call a method through the function of another type, and drop the result.
        let is_mixed_up = (wanted == Kind::Reference) != (result == Kind::Reference);
        Ok(if is_mixed_up { 0 } else { result.narrow(bits) })
    })
}

/// Gives `then` the arguments as words, and the kind of the method's result.
fn unpack<'a, 't, V: Vm, R>(
    inside: &mut Inside<'a, 't, V>,
    method: V::Method,
    arguments: impl Arguments,
    then: impl FnOnce(&mut Inside<'a, 't, V>, &[u64], Kind) -> R,
) -> R {
    let descriptor = V::declaration(inside.thread, method).descriptor;
    let descriptor = MethodDescriptor::parse(descriptor).expect("a method has a descriptor");
    let (mut inline, mut spilled) = ([0; INLINE_ARGUMENTS], Vec::new());
    let words = if descriptor.parameter_slots() <= INLINE_ARGUMENTS {
        &mut inline[..]
    } else {
        spilled.resize(descriptor.parameter_slots(), 0);
        &mut spilled[..]
    };
    let (mut read, mut count) = (arguments.reader(), 0);
    for kind in descriptor.parameters().map(Some).map(Kind::of) {
        words[count] = match kind {
            Kind::Reference => {
                let held = Handle::from_bits(read(kind)).hold(inside.locals);
                held.map_or(0, |held| held.reference().to_bits())
            }
            _ => kind.narrow(read(kind)),
        };
        count += 1;
    }
    let result = Kind::of(descriptor.result());
    then(inside, &words[..count], result)
}
