//! `Unsafe` and `ScopedMemoryAccess`.
#![allow(unsafe_code)]

use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::fence;

use vm_classfile::{JavaStr, VmAnnotations};
use vm_loader::State;
use vm_threads::Timeout;

use super::arguments::typed;
use super::class_loader::{Definition, internal_name};
use super::members::field_of;
use super::reflection;
use crate::classes::Cursor;
use crate::invoke::FieldRef;
use crate::model::{ARRAY_ELEMENTS, Class, ClassExt, Object, Place, STATIC_TAG, Slot, Storage};
use crate::state::{Builtin, Handle, Registers, Result, Thread, ThreadData};
use crate::threads::handle_of;

pub fn find(name: &str, descriptor: &str) -> Option<Builtin> {
    Some(match name {
        "registerNatives" => |_, _| Ok(Slot::NULL),
        "fullFence" => |_, _| Ok(void(|| fence(SeqCst))),
        "loadFence" => |_, _| Ok(void(|| fence(Acquire))),
        "storeFence" => |_, _| Ok(void(|| fence(Release))),
        "compareAndSetInt" => |thread, it| Ok(exchange(thread, it, Storage::Int).is_ok().into()),
        "compareAndSetLong" => |thread, it| Ok(exchange(thread, it, Storage::Long).is_ok().into()),
        "compareAndSetReference" => {
            |thread, it| Ok(exchange(thread, it, Storage::Reference).is_ok().into())
        }
        "compareAndExchangeInt" => {
            |thread, it| Ok(exchange(thread, it, Storage::Int).unwrap_or_else(|found| found))
        }
        "compareAndExchangeLong" => {
            |thread, it| Ok(exchange(thread, it, Storage::Long).unwrap_or_else(|found| found))
        }
        "compareAndExchangeReference" => {
            |thread, it| Ok(exchange(thread, it, Storage::Reference).unwrap_or_else(|found| found))
        }

        "objectFieldOffset0" | "staticFieldOffset0" => typed!(_, field_offset(field)),
        "objectFieldOffset1" => typed!(_, named_offset(class, name)),
        "staticFieldBase0" => typed!(_, static_base(field)),
        "arrayBaseOffset0" => typed!(_, array_base(class)),
        "arrayIndexScale0" => typed!(_, array_scale(class)),
        "shouldBeInitialized0" => typed!(_, should_be_initialized(class)),
        "ensureClassInitialized0" => typed!(_, Thread::initialize(class)),
        "allocateInstance" => typed!(_, reflection::allocate(class)),
        "defineClass0" => typed!(_, define_class(name, bytes, start, length, loader, domain)),
        "throwException" => typed!(_, throw(exception)),
        "park" => typed!(_, park(is_absolute, time)),
        "unpark" => typed!(_, unpark(other)),
        "getLoadAverage0" => typed!(_, load_average(averages, count)),

        "allocateMemory0" => |_, it| Ok(reallocate(0, it.get(1))),
        "reallocateMemory0" => |_, it| Ok(reallocate(it.get(1), it.get(3))),
        "freeMemory0" => |_, it| Ok(free(it.get(1))),
        "setMemory0" => {
            |_, it| Ok(void(|| place(it, 1).fill(it.get::<i8>(6) as u8, it.get::<i64>(4) as usize)))
        }
        "copyMemory0" => {
            |_, it| Ok(void(|| place(it, 4).copy_from(place(it, 1), it.get::<i64>(7) as usize)))
        }
        "copySwapMemory0" => |_, it| Ok(void(|| copy_swapped(it))),
        _ if descriptor.starts_with("(Ljava/lang/Object;J") => return accessor(name, descriptor),
        _ => return None,
    })
}

/// The result of a `void` method that has done this.
fn void(work: impl FnOnce()) -> Slot {
    work();
    Slot::NULL
}

/// `getInt`, `putLongVolatile` and their kin, for an object and an offset.
fn accessor(name: &str, descriptor: &str) -> Option<Builtin> {
    macro_rules! of {
        ($($storage:ident)*) => {
            [$((stringify!($storage), [
                |_, it| Ok(get(place(it, 1), Storage::$storage)),
                |_, it| Ok(place(it, 1).load_volatile(Storage::$storage)),
                |thread, it| Ok(void(|| put(thread, it, Storage::$storage, Place::store))),
                |thread, it| Ok(void(|| put(thread, it, Storage::$storage, Place::store_volatile))),
            ])),*]
        };
    }
    const ALL: [(&str, [Builtin; 4]); 9] =
        of!(Boolean Byte Char Short Int Float Long Double Reference);
    let (is_put, rest) =
        (name.starts_with("put"), name.strip_prefix("get").or(name.strip_prefix("put"))?);
    let (order, bodies) =
        ALL.iter().find_map(|(storage, bodies)| Some((rest.strip_prefix(storage)?, bodies)))?;
    let is_volatile = match order {
        "" => false,
        // Those with a last `boolean` may swap bytes.
        "Unaligned" if !descriptor.contains("Z)") => false,
        "Volatile" => true,
        _ => return None,
    };
    Some(bodies[2 * usize::from(is_put) + usize::from(is_volatile)])
}

/// The object that an object and an offset in these registers lead into, if any.
#[inline(always)]
fn holder<'h>(arguments: Registers, first: u16) -> Option<Object<'h>> {
    arguments.object(first).filter(|_| arguments.slot(first + 1).0 & STATIC_TAG == 0)
}

#[inline(always)]
fn place<'h>(arguments: Registers, first: u16) -> Place<'h> {
    let offset = (arguments.slot(first + 1).0 & !STATIC_TAG) as usize;
    holder(arguments, first).map_or(Place::at(offset), |object| object.place(offset))
}

#[inline(always)]
fn get(place: Place<'_>, storage: Storage) -> Slot {
    if storage == Storage::Boolean { place.get::<bool>().into() } else { place.load(storage) }
}

#[inline(always)]
fn put(
    thread: &Thread,
    arguments: Registers,
    storage: Storage,
    store: fn(Place<'static>, Storage, Slot),
) {
    store(place(arguments, 1), storage, arguments.slot(4));
    remember(thread, arguments, storage);
}

#[inline(always)]
fn exchange(
    thread: &Thread,
    arguments: Registers,
    storage: Storage,
) -> std::result::Result<Slot, Slot> {
    let [expected, new] = [4, 4 + storage.slots() as u16].map(|register| arguments.slot(register));
    place(arguments, 1)
        .exchange(storage, expected, new)
        .inspect(|_| remember(thread, arguments, storage))
}

#[inline(always)]
fn remember(thread: &Thread, arguments: Registers, storage: Storage) {
    if let (Storage::Reference, Some(object)) = (storage, holder(arguments, 1)) {
        thread.remember(object);
    }
}

fn copy_swapped(arguments: Registers) {
    let [length, width] = [7, 9].map(|register| arguments.get::<i64>(register) as usize);
    let mut bytes = place(arguments, 1).slice::<u8>(length).to_vec();
    bytes.chunks_exact_mut(width).for_each(<[u8]>::reverse);
    place(arguments, 4).fill_from(&bytes);
}

fn reallocate(address: i64, size: i64) -> Slot {
    // SAFETY: the program vouches for the address.
    let block =
        unsafe { libc::realloc(ptr::with_exposed_provenance_mut(address as usize), size as usize) };
    Slot(block.expose_provenance() as u64)
}

fn free(address: i64) -> Slot {
    // SAFETY: the program vouches for the address.
    void(|| unsafe { libc::free(ptr::with_exposed_provenance_mut(address as usize)) })
}

fn load_average(thread: &mut Thread, averages: Handle, count: i32) -> Result<i32> {
    let mut found = [0.0; 3];
    // SAFETY: there is room for that many.
    let count = unsafe { libc::getloadavg(found.as_mut_ptr(), count.min(3)) };
    found
        .into_iter()
        .take(count.max(0) as usize)
        .enumerate()
        .for_each(|(index, it)| thread.set_element(averages, index, it));
    Ok(count)
}

fn field_offset(thread: &mut Thread, field: Handle) -> Result<i64> {
    Ok(field_of(thread, field).offset())
}

fn named_offset(thread: &mut Thread, class: Class, name: Handle) -> Result<i64> {
    let name = name.java_string();
    let field = class
        .file()
        .and_then(|file| file.fields().find(|field| field.name() == name.as_java_str()));
    let field = field.ok_or_else(|| thread.throw("java/lang/InternalError", name))?;
    Ok(FieldRef { class, position: field.position() }.offset())
}

fn static_base(thread: &mut Thread, field: Handle) -> Result<Class> {
    Ok(field_of(thread, field).class)
}

fn array_scale(thread: &mut Thread, class: Class) -> Result<i32> {
    class
        .elements()
        .map(|it| it.size() as i32)
        .ok_or_else(|| thread.throw_illegal_argument("not an array class"))
}

fn array_base(thread: &mut Thread, class: Class) -> Result<i32> {
    array_scale(thread, class).map(|_| ARRAY_ELEMENTS as i32)
}

fn should_be_initialized(_: &mut Thread, class: Class) -> Result<bool> {
    Ok(class.state() != State::Initialized)
}

fn define_class(
    thread: &mut Thread,
    name: Option<Handle>,
    bytes: Handle,
    start: i32,
    length: i32,
    loader: Option<Handle>,
    domain: Option<Handle>,
) -> Result<Class> {
    let range = start as u32 as usize..start as u32 as usize + length as u32 as usize;
    let bytes = thread.object(bytes).elements::<u8>().get(range).map(<[u8]>::to_vec);
    let bytes =
        bytes.ok_or_else(|| thread.throw_bare("java/lang/ArrayIndexOutOfBoundsException"))?;
    let name = name.map(internal_name);
    let (name, source) =
        (name.as_ref().map(|it| it.as_java_str()).unwrap_or_default(), JavaStr::default());
    crate::telemetry::telemetry().classes.unsafe_define_calls.increment();
    Definition { name, domain, source }.define(thread, thread.loader_of(loader), &bytes)
}

fn throw(thread: &mut Thread, exception: Handle) -> Result<()> {
    Err(thread.throw_object(exception))
}

fn park(thread: &mut Thread, is_absolute: bool, time: i64) -> Result<()> {
    thread.park(Timeout::of_park(is_absolute, time));
    thread.take_stop()
}

fn unpark(thread: &mut Thread, other: Option<Handle>) -> Result<()> {
    other.and_then(|other| handle_of(thread.object(other))).inspect(|other| other.unpark());
    Ok(())
}

/// Waits until no thread is between its check of a scope and its access. A later check fails.
pub fn close_scope(thread: &mut Thread) -> Result<bool> {
    let is_scoped = |frame: crate::classes::JavaFrame| {
        frame.method().annotations.contains(VmAnnotations::SCOPED)
    };
    for other in crate::state::threads().list() {
        let is_inside = |_: &_| Cursor::new(ThreadData::at(other.data().address())).any(is_scoped);
        while &other != thread.handle() && thread.handshake(&other, is_inside) == Ok(true) {
            thread.blocked(std::thread::yield_now);
        }
    }
    Ok(true)
}
