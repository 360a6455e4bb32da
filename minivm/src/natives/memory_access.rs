//! The methods of `Unsafe` that read and write memory.
#![allow(unsafe_code)]

use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::fence;

use crate::model::{Object, Place, STATIC_TAG, Slot, Storage};
use crate::state::{Builtin, Registers, Thread};

pub fn find(name: &str, descriptor: &str) -> Option<Builtin> {
    Some(match name {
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
fn exchange(thread: &Thread, arguments: Registers, storage: Storage) -> Result<Slot, Slot> {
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
