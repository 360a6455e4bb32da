//! `ConstantPool`, with which the JDK reads annotations. Its object holds a `Class`.

use vm_classfile::PoolIndex;
use vm_classfile::pool::{Constant, HandleKind, Pool, Tag};
use vm_loader::MemberLink;

use super::members::{reflect_field, reflect_method};
use crate::execution::Loaded;
use crate::invoke::FieldRef;
use crate::model::{Class, ClassExt, registry};
use crate::state::{Handle, Result, Thread, Value};

const HOLDER: &str = "constantPoolOop";

pub fn of_class(thread: &mut Thread, class: Class) -> Result<Option<Handle>> {
    let pool =
        class.file().map(|_| thread.new_blank("jdk/internal/reflect/ConstantPool")).transpose()?;
    Ok(pool.inspect(|&pool| thread.set_field(pool, HOLDER, class)))
}

fn open(thread: &Thread, pool: Handle) -> (Class, Pool<'static>) {
    let class = thread.field(pool, HOLDER).expect("the VM has set it").as_class();
    (class, class.file().expect("it has constants").pool())
}

/// Reads a constant, or throws if `read` finds it to be of the wrong kind.
fn read<T>(
    thread: &mut Thread,
    pool: Handle,
    index: i32,
    read: impl FnOnce(Class, Pool<'static>, PoolIndex) -> Option<T>,
) -> Result<T> {
    let (class, pool) = open(thread, pool);
    if !(1..pool.count() as i32).contains(&index) {
        return Err(thread.throw_illegal_argument("Constant pool index out of bounds"));
    }
    read(class, pool, PoolIndex(index as u16))
        .ok_or_else(|| thread.throw_illegal_argument("Wrong type at constant pool index"))
}

fn tagged(thread: &mut Thread, pool: Handle, index: i32, tag: Tag) -> Result<(Class, PoolIndex)> {
    read(thread, pool, index, |class, pool, index| {
        (pool.tag(index) == Some(tag)).then_some((class, index))
    })
}

pub fn size(thread: &mut Thread, pool: Handle) -> Result<i32> {
    Ok(open(thread, pool).1.count() as i32)
}

pub fn tag(thread: &mut Thread, pool: Handle, index: i32) -> Result<i32> {
    read(thread, pool, index, |_, pool, index| Some(pool.tag(index).map_or(0, |tag| tag as i32)))
}

pub fn class(thread: &mut Thread, pool: Handle, index: i32) -> Result<Class> {
    let (class, index) = tagged(thread, pool, index, Tag::Class)?;
    registry().resolve_class(thread, class, index)
}

pub fn loaded_class(thread: &mut Thread, pool: Handle, index: i32) -> Result<Option<Class>> {
    tagged(thread, pool, index, Tag::Class).map(|(class, index)| registry().try_class(class, index))
}

fn loaded(thread: &mut Thread, pool: Handle, index: i32, tag: Tag) -> Result<Value> {
    let (class, index) = tagged(thread, pool, index, tag)?;
    let slot = Loaded::of(&registry().resolve_constant(thread, class, index)?).slot();
    Ok(if tag == Tag::String { thread.hold_slot(slot).into() } else { Value::Plain(slot) })
}

pub fn int(thread: &mut Thread, pool: Handle, index: i32) -> Result<Value> {
    loaded(thread, pool, index, Tag::Integer)
}

pub fn long(thread: &mut Thread, pool: Handle, index: i32) -> Result<Value> {
    loaded(thread, pool, index, Tag::Long)
}

pub fn float(thread: &mut Thread, pool: Handle, index: i32) -> Result<Value> {
    loaded(thread, pool, index, Tag::Float)
}

pub fn double(thread: &mut Thread, pool: Handle, index: i32) -> Result<Value> {
    loaded(thread, pool, index, Tag::Double)
}

pub fn string(thread: &mut Thread, pool: Handle, index: i32) -> Result<Value> {
    loaded(thread, pool, index, Tag::String)
}

pub fn utf8(thread: &mut Thread, pool: Handle, index: i32) -> Result<Handle> {
    let text = read(thread, pool, index, |_, pool, index| pool.utf8(index).ok())?;
    thread.new_java_string(text)
}

pub fn class_index(thread: &mut Thread, pool: Handle, index: i32) -> Result<i32> {
    read(thread, pool, index, |_, pool, index| Some(pool.member(index).ok()?.class_index.0.into()))
}

pub fn name_and_type_index(thread: &mut Thread, pool: Handle, index: i32) -> Result<i32> {
    read(thread, pool, index, |_, pool, index| match pool.get(index).ok()? {
        Constant::Fieldref { name_and_type, .. }
        | Constant::Methodref { name_and_type, .. }
        | Constant::InterfaceMethodref { name_and_type, .. }
        | Constant::InvokeDynamic { name_and_type, .. } => Some(name_and_type.0.into()),
        _ => None,
    })
}

pub fn name_and_type(thread: &mut Thread, pool: Handle, index: i32) -> Result<Handle> {
    let (name, descriptor) =
        read(thread, pool, index, |_, pool, index| pool.name_and_type(index).ok())?;
    thread.new_strings([name, descriptor].map(|it| it.to_string()))
}

pub fn member_info(thread: &mut Thread, pool: Handle, index: i32) -> Result<Handle> {
    let member = read(thread, pool, index, |_, pool, index| pool.member(index).ok())?;
    thread.new_strings([member.class, member.name, member.descriptor].map(|it| it.to_string()))
}

fn member(
    thread: &mut Thread,
    pool: Handle,
    index: i32,
    is_field: bool,
    loads: bool,
) -> Result<Option<Handle>> {
    let (class, member) = read(thread, pool, index, |class, pool, index| {
        pool.member(index)
            .ok()
            .filter(|it| (it.tag == Tag::Fieldref) == is_field)
            .map(|it| (class, it))
    })?;
    let holder = match loads {
        true => Some(registry().resolve_class(thread, class, member.class_index)?),
        false => registry().try_class(class, member.class_index),
    };
    let Some(holder) = holder else { return Ok(None) };
    let kinds = if is_field {
        [HandleKind::GetField, HandleKind::GetStatic]
    } else {
        [HandleKind::InvokeSpecial, HandleKind::InvokeStatic]
    };
    let found = kinds.into_iter().find_map(|kind| {
        let link =
            registry().link_member(thread, None, kind, holder, (member.name, member.descriptor));
        link.map_err(|thrown| thread.catch(thrown)).ok()
    });
    match found {
        Some(MemberLink::Field(it)) => reflect_field(
            thread,
            FieldRef { class: *it.field.class(), position: it.field.position() },
        ),
        Some(MemberLink::Call(it)) => {
            reflect_method(thread, it.call.method.class().method(it.call.method.position()))
        }
        None => {
            let kind = if is_field { "field" } else { "method" };
            Err(thread.throw(
                "java/lang/RuntimeException",
                format_args!("Unable to look up {kind} in target class"),
            ))
        }
    }
    .map(Some)
}

pub fn field(thread: &mut Thread, pool: Handle, index: i32) -> Result<Option<Handle>> {
    member(thread, pool, index, true, true)
}

pub fn loaded_field(thread: &mut Thread, pool: Handle, index: i32) -> Result<Option<Handle>> {
    member(thread, pool, index, true, false)
}

pub fn method(thread: &mut Thread, pool: Handle, index: i32) -> Result<Option<Handle>> {
    member(thread, pool, index, false, true)
}

pub fn loaded_method(thread: &mut Thread, pool: Handle, index: i32) -> Result<Option<Handle>> {
    member(thread, pool, index, false, false)
}
