//! Calls by reflection, and `Reflection.getCallerClass`.

use vm_classfile::{AccessFlags, VmAnnotations};

use super::members::method_of;
use crate::model::{Class, ClassExt, MethodRef, Storage};
use crate::process::release;
use crate::state::{Handle, Result, Thread, Thrown, Value};

const MISMATCH: &str = "argument type mismatch";

/// The class that has called the caller of `getCallerClass`.
pub fn caller_class(thread: &mut Thread) -> Result<Option<Class>> {
    let asker = thread.cursor().nth(1).map(|frame| frame.into_method());
    if asker.is_some_and(|method| !method.annotations.contains(VmAnnotations::CALLER_SENSITIVE)) {
        return Err(thread
            .throw("java/lang/InternalError", "CallerSensitive annotation expected at frame 1"));
    }
    Ok(thread.callers(2).next().map(|method| method.class))
}

pub fn invoke(
    thread: &mut Thread,
    member: Handle,
    receiver: Option<Handle>,
    arguments: Option<Handle>,
) -> Result<Option<Handle>> {
    let mut method = method_of(thread, member);
    thread.initialize(method.class)?;
    let receiver = if method.flags.is_static() { None } else { Some(thread.non_null(receiver)?) };
    if let Some(class) = receiver.map(Handle::class) {
        if !class.is_subtype(method.class) {
            return Err(thread.throw_illegal_argument(match release().names_wrong_receiver() {
                true => format!("object of type {class} is not an instance of {}", method.class),
                false => "object is not an instance of declaring class".into(),
            }));
        }
        method = thread.select(method, class).map_err(|thrown| wrap(thread, thrown))?;
    }
    let result = call(thread, member, method, receiver, arguments)?;
    thread.boxed(method.result, result)
}

pub fn new_instance(
    thread: &mut Thread,
    member: Handle,
    arguments: Option<Handle>,
) -> Result<Handle> {
    let constructor = method_of(thread, member);
    let object = allocate(thread, constructor.class)?;
    call(thread, member, constructor, Some(object), arguments).map(|_| object)
}

/// An instance on which no constructor has run.
pub fn allocate(thread: &mut Thread, class: Class) -> Result<Handle> {
    if class.flags().intersects(AccessFlags::ABSTRACT | AccessFlags::INTERFACE) {
        return Err(thread.throw("java/lang/InstantiationException", class));
    }
    if class.is_named("java/lang/Class") {
        return Err(thread.throw("java/lang/IllegalAccessException", class));
    }
    thread.initialize(class)?;
    thread.new_object(class)
}

fn call(
    thread: &mut Thread,
    member: Handle,
    method: MethodRef,
    receiver: Option<Handle>,
    arguments: Option<Handle>,
) -> Result<Value> {
    let classes =
        thread.field(member, "parameterTypes").map(|it| thread.elements(it)).unwrap_or_default();
    let given = arguments.map(|it| thread.elements(it)).unwrap_or_default();
    if given.len() != classes.len() {
        return Err(thread.throw_illegal_argument(match release().names_wrong_receiver() {
            true => {
                format!("wrong number of arguments: {} expected: {}", given.len(), classes.len())
            }
            false => "wrong number of arguments".into(),
        }));
    }
    let mut values = Vec::from_iter(receiver.map(Value::from));
    for (class, argument) in classes.into_iter().flatten().map(Handle::as_class).zip(given) {
        let value = match (class.storage().unwrap_or(Storage::Reference), argument) {
            (Storage::Reference, _) => {
                argument.is_none_or(|it| it.class().is_subtype(class)).then(|| argument.into())
            }
            (_, None) => return Err(thread.throw_bare("java/lang/IllegalArgumentException")),
            (storage, Some(boxed)) => thread.unboxed(boxed, storage).map(Value::Plain),
        };
        values.push(value.ok_or_else(|| thread.throw_illegal_argument(MISMATCH))?);
    }
    thread.run(method, &values).map_err(|thrown| wrap(thread, thrown))
}

fn wrap(thread: &mut Thread, thrown: Thrown) -> Thrown {
    let cause = thread.catch(thrown).into();
    let made = thread.construct(
        "java/lang/reflect/InvocationTargetException",
        "<init>(Ljava/lang/Throwable;)V",
        &[cause],
    );
    thread.throw_made(made)
}
