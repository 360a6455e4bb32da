//! `jdk.internal.perf.Perf`: the JDK's own counters, and reading another VM's.
#![allow(unsafe_code)]

use std::fs::{self, File};

use memmap2::Mmap;
use vm_perf::Unit;

use super::arguments::typed;
use crate::model::Slot;
use crate::process::{process, release};
use crate::state::{Builtin, Handle, Result, Thread, Value};
use crate::telemetry::telemetry;

pub fn find(name: &str) -> Option<Builtin> {
    Some(match name {
        "createLong" => typed!(_, create_long(name, variability, unit, value)),
        "createByteArray" => typed!(_, create_bytes(name, variability, unit, value, capacity)),
        "attach" => typed!(_, attach_as(user, id)),
        "attach0" => typed!(_, attach(id)),
        "highResCounter" => |_, _| Ok((process().started.elapsed().as_nanos() as i64).into()),
        "highResFrequency" => |_, _| Ok(1_000_000_000_i64.into()),
        // A mapping is small, and stays.
        "registerNatives" | "detach" => |_, _| Ok(Slot::NULL),
        _ => return None,
    })
}

fn buffer(thread: &mut Thread, start: *const u8, length: usize) -> Result<Handle> {
    let arguments = [Value::from(start.expose_provenance() as i64), (length as i64).into()];
    thread.construct("java/nio/DirectByteBuffer", release().buffer_constructor(), &arguments)
}

fn create_long(
    thread: &mut Thread,
    name: Handle,
    _variability: i32,
    unit: i32,
    value: i64,
) -> Result<Handle> {
    let unit = [Unit::Bytes, Unit::Ticks, Unit::Events, Unit::Hertz]
        .into_iter()
        .find(|&it| it as i32 == unit);
    let counter = telemetry().counters.counter(&name.text(), unit.unwrap_or(Unit::None));
    counter.add(value as u64);
    // The file may be full.
    let word = counter.as_ptr().unwrap_or_else(|| Box::into_raw(Box::new(value as u64)));
    buffer(thread, word.cast(), size_of::<u64>())
}

fn create_bytes(
    thread: &mut Thread,
    name: Handle,
    _variability: i32,
    _unit: i32,
    value: Handle,
    capacity: i32,
) -> Result<Handle> {
    let mut bytes = thread.object(value).elements::<u8>().to_vec();
    telemetry()
        .counters
        .text_constant(&name.text(), String::from_utf8_lossy(&bytes).trim_end_matches('\0'));
    bytes.resize(capacity.max(0) as usize + 1, 0);
    let bytes = bytes.leak();
    buffer(thread, bytes.as_ptr(), bytes.len())
}

fn attach_as(thread: &mut Thread, _user: Option<Handle>, id: i32) -> Result<Handle> {
    attach(thread, id)
}

/// Maps the counters of a process; 0 is this one.
fn attach(thread: &mut Thread, id: i32) -> Result<Handle> {
    let name = if id == 0 { std::process::id().to_string() } else { id.to_string() };
    let folders = fs::read_dir("/tmp").into_iter().flatten().flatten();
    let mut folders =
        folders.filter(|it| it.file_name().as_encoded_bytes().starts_with(b"hsperfdata_"));
    let file = folders.find_map(|folder| File::open(folder.path().join(&name)).ok());
    // SAFETY: only the JDK reads it, through a buffer.
    let Some(mapping) = file.and_then(|file| unsafe { Mmap::map(&file) }.ok()) else {
        return Err(thread.throw_illegal_argument("Could not map vmid to user Name"));
    };
    let mapping = Box::leak(Box::new(mapping));
    buffer(thread, mapping.as_ptr(), mapping.len())
}
