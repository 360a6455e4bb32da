//! The constants that are objects, and call sites.

use vm_classfile::pool::{HandleKind, MemberRef};
use vm_loader::{Bootstrap, Loadable, Request};

use crate::execution::{Loaded, member_target};
use crate::model::{Class, Constant, Linked, Slot, Storage, registry};
use crate::process::release;
use crate::state::{Handle, Result, Thread, Value};

const NATIVES: &str = "java/lang/invoke/MethodHandleNatives";
const OBJECT: &str = "Ljava/lang/Object;";
/// What the JDK is told of a member.
const MEMBER: &str = "Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;";

pub fn make_constant(
    thread: &mut Thread,
    class: Class,
    request: Request<'_, Class, Constant>,
) -> Result<Constant> {
    let object: Value = match request {
        Request::String(text) => thread.interned_string(text)?.into(),
        Request::MethodType(descriptor) => thread.type_object(class, descriptor)?.into(),
        Request::MethodHandle { kind, reference, .. } => {
            let arguments = member_arguments(thread, class, kind, reference)?;
            let link = format!("linkMethodHandleConstant({MEMBER})Ljava/lang/invoke/MethodHandle;");
            thread.call_in(NATIVES, &link, &arguments)?
        }
        Request::Adapter { reference, method } => {
            let mut arguments =
                member_arguments(thread, class, HandleKind::InvokeVirtual, reference)?;
            arguments[2] = (*method.class()).into();
            return link_call(thread, class, &format!("linkMethod({MEMBER}"), arguments);
        }
        Request::CallSite { bootstrap, .. } => {
            let (parameters, arguments) = bootstrap_arguments(thread, class, &bootstrap)?;
            return link_call(thread, class, &format!("linkCallSite({parameters}"), arguments);
        }
        Request::Dynamic(bootstrap) => {
            let (parameters, arguments) = bootstrap_arguments(thread, class, &bootstrap)?;
            let result = thread.call_in(
                NATIVES,
                &format!("linkDynamicConstant({parameters}){OBJECT}"),
                &arguments,
            )?;
            let storage = Storage::of_descriptor(bootstrap.descriptor.as_bytes());
            if let Some(storage) = storage.filter(|&it| it != Storage::Reference) {
                let number = result.object().and_then(|boxed| thread.unboxed(boxed, storage));
                return Ok(Constant::Number(storage, thread.non_null(number)?));
            }
            result
        }
    };
    Ok(Constant::Object(class.data().constants.add(object.slot())))
}

fn member_arguments(
    thread: &mut Thread,
    class: Class,
    kind: HandleKind,
    member: MemberRef<'_>,
) -> Result<Vec<Value>> {
    let holder = registry().resolve_class(thread, class, member.class_index)?;
    let (name, member_type) =
        (thread.interned_string(member.name)?, thread.type_object(class, member.descriptor)?);
    Ok(vec![class.into(), (kind as i32).into(), holder.into(), name.into(), member_type.into()])
}

/// With the descriptors of their parameters.
fn bootstrap_arguments(
    thread: &mut Thread,
    class: Class,
    bootstrap: &Bootstrap<'_, Class, Constant>,
) -> Result<(String, Vec<Value>)> {
    let method = as_object(thread, &Loadable::Made(bootstrap.method))?;
    let (name, wanted) =
        (thread.interned_string(bootstrap.name)?, thread.type_object(class, bootstrap.descriptor)?);
    let all: Result<Vec<Value>> =
        bootstrap.arguments.iter().map(|it| as_object(thread, it).map(Value::from)).collect();
    // The JDK takes null for none, and an array for several.
    let statics = match all?[..] {
        [] => Value::NULL,
        [Value::Object(only)] if only.class().component().is_none() => only.into(),
        ref several => thread.new_objects(several)?.into(),
    };
    let index = release().passes_pool_index().then(|| Value::from(i32::from(bootstrap.index.0)));
    let parameters =
        format!("{OBJECT}{}{}", if index.is_some() { "I" } else { "" }, OBJECT.repeat(4));
    let rest = [method.into(), name.into(), wanted.into(), statics];
    Ok((parameters, [class.into()].into_iter().chain(index).chain(rest).collect()))
}

fn as_object(thread: &mut Thread, constant: &Loadable<Class, Constant>) -> Result<Option<Handle>> {
    let storage = match *constant {
        Loadable::Int(_) => Storage::Int,
        Loadable::Long(_) => Storage::Long,
        Loadable::Float(_) => Storage::Float,
        Loadable::Double(_) => Storage::Double,
        Loadable::Made(&Constant::Number(storage, _)) => storage,
        _ => Storage::Reference,
    };
    let value = thread.value(Some(storage), Loaded::of(constant).slot());
    thread.boxed(Some(storage), value)
}

/// Calls a method of the JDK's that gives a `MemberName`, and puts an appendix into a last argument.
fn link_call(
    thread: &mut Thread,
    class: Class,
    start: &str,
    mut arguments: Vec<Value>,
) -> Result<Constant> {
    let appendix = thread.new_objects(&[Value::NULL])?;
    arguments.push(appendix.into());
    let member = thread.call_in(
        NATIVES,
        &format!("{start}[{OBJECT})Ljava/lang/invoke/MemberName;"),
        &arguments,
    )?;
    let method = member.object().and_then(|member| member_target(thread.object(member)));
    let (method, roots) = (thread.non_null(method)?, &class.data().constants);
    // The method's class is a hidden one.
    roots.add(member.slot());
    let appendix: Slot = thread.object(appendix).elements()[0];
    Ok(Constant::Call(Linked {
        method,
        appendix: (appendix != Slot::NULL).then(|| roots.add(appendix)),
    }))
}
