//! Finding, reading and writing fields.

use std::num::NonZeroUsize;

use crate::entry::{object, run, value};
use crate::env::Env;
use crate::raw::{FieldId, Handle, Text, Value};
use crate::vm::Vm;

pub extern "C" fn find<V: Vm, const IS_STATIC: bool>(
    env: &Env,
    class: Handle,
    name: Text,
    descriptor: Text,
) -> Option<NonZeroUsize> {
    run::<V, _>(env, |inside| {
        let class = inside.initialized(class)?;
        let [name, descriptor] = [&name, &descriptor].map(|text| text.get().unwrap_or_default());
        inside.field(class, name, descriptor, IS_STATIC).map(V::field_to_word)
    })
}

pub extern "C" fn reflect<V: Vm>(env: &Env, _class: Handle, field: FieldId, _: u8) -> Handle {
    object::<V>(env, |inside| V::reflect_field(inside.thread, field.get::<V>()).map(Some))
}

pub extern "C" fn unreflect<V: Vm>(env: &Env, field: Handle) -> Option<NonZeroUsize> {
    run::<V, _>(env, |inside| {
        let field = inside.required(field)?;
        V::unreflect_field(inside.thread, field.reference()).map(V::field_to_word)
    })
}

pub extern "C" fn get<V: Vm, T: Value, const IS_STATIC: bool>(
    env: &Env,
    holder: Handle,
    field: FieldId,
) -> T {
    value::<V, T>(env, |inside| {
        let object = if IS_STATIC { None } else { Some(inside.direct(holder)?) };
        Ok(V::field(inside.thread, object, field.get::<V>(), T::KIND))
    })
}

pub extern "C" fn set<V: Vm, T: Value, const IS_STATIC: bool>(
    env: &Env,
    holder: Handle,
    field: FieldId,
    value: T,
) {
    run::<V, _>(env, |inside| {
        let object = if IS_STATIC { None } else { Some(inside.direct(holder)?) };
        V::set_field(inside.thread, object, field.get::<V>(), T::KIND, value.to_field());
        Ok(())
    });
}
