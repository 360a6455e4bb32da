//! What the JDK's libraries ask of the VM as C does: libraries, locks, signals and `exit`.
//!
//! `unsafe`: their arguments are pointers that an earlier call here has given.
#![allow(unsafe_code)]

use std::ffi::{OsStr, c_int};
use std::os::unix::ffi::OsStrExt;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;

use parking_lot::RawMutex;
use parking_lot::lock_api::RawMutex as _;
use vm_classfile::JavaStr;
use vm_jni::{Library, Version};

use crate::process::process;
use crate::state::{ThreadData, java_vm};
use crate::{telemetry, threads};

/// The option `exit` of a program that embeds the VM.
pub static EXIT_HOOK: OnceLock<extern "C" fn(c_int)> = OnceLock::new();

pub fn halt(status: i32) -> i32 {
    telemetry::shut_down();
    EXIT_HOOK.get().inspect(|hook| hook(status));
    std::process::exit(status)
}

fn pointer<T>(address: i64) -> Option<NonNull<T>> {
    NonNull::new(ptr::with_exposed_provenance_mut(address as usize))
}

fn address<T>(pointer: NonNull<T>) -> i64 {
    pointer.as_ptr().expose_provenance() as i64
}

pub fn load_library(path: JavaStr<'_>, throws: bool) -> i64 {
    // SAFETY: the program asks for it.
    match unsafe { Library::open(OsStr::from_bytes(path.as_bytes())) } {
        Ok(library) => address(library.as_raw()),
        Err(error) => {
            let throw = |data: &ThreadData| {
                data.enter(|it| {
                    it.scope(|it| {
                        it.throw("java/lang/UnsatisfiedLinkError", format_args!("{path}: {error}"))
                    })
                })
            };
            ThreadData::current().filter(|_| throws).map(throw);
            0
        }
    }
}

pub fn load_zip_library() -> i64 {
    load_library(
        JavaStr::new(process().jdk.home().join("lib/libzip.so").as_os_str().as_bytes()),
        true,
    )
}

pub fn unload_library(handle: i64) {
    // SAFETY: see the top of this file. The library's loader is gone.
    pointer(handle).inspect(|&handle| unsafe { Library::from_raw(handle).close() });
}

pub fn find_symbol(handle: i64, name: JavaStr<'_>) -> i64 {
    // SAFETY: see the top of this file.
    let library = pointer(handle)
        .map_or_else(Library::this_process, |handle| unsafe { Library::from_raw(handle) });
    library.symbol(name).map_or(0, address)
}

pub fn supports_jni(version: i32) -> bool {
    java_vm().version().supports(Version(version))
}

/// A path is the system's already.
pub fn native_path(path: i64) -> i64 {
    path
}

pub fn new_lock() -> i64 {
    address(NonNull::from(Box::leak(Box::new(RawMutex::INIT))))
}

pub fn free_lock(lock: i64) {
    // SAFETY: see the top of this file.
    drop(pointer::<RawMutex>(lock).map(|lock| unsafe { Box::from_raw(lock.as_ptr()) }));
}

pub fn lock(lock: i64) {
    // SAFETY: see the top of this file.
    pointer::<RawMutex>(lock).inspect(|lock| unsafe { lock.as_ref() }.lock());
}

pub fn unlock(lock: i64) {
    // SAFETY: see the top of this file. The caller holds it.
    pointer::<RawMutex>(lock).inspect(|lock| unsafe { lock.as_ref().unlock() });
}

pub fn find_signal(name: JavaStr<'_>) -> i32 {
    threads::signal_number(&name.to_string()).unwrap_or(-1)
}

pub fn register_signal(signal: i32, handler: i64) -> i64 {
    threads::register_signal(signal, handler as isize) as i64
}
