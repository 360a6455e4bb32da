//! Calling native methods.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Release};

use smallvec::SmallVec;
use vm_jni::{Library, Ref, Signature, long_name, short_name};

use crate::model::{MethodRef, Slot, Storage, registry};
use crate::process::{process, release};
use crate::state::{Handle, Registers, Result, Thread, Thrown};

static LIBJAVA: OnceLock<Library> = OnceLock::new();

/// The JDK loads its other libraries itself.
pub fn open_libjava() -> anyhow::Result<()> {
    // SAFETY: it is the JDK's.
    let library = unsafe { Library::open(process().jdk.home().join("lib/libjava.so")) }?;
    LIBJAVA.get_or_init(|| library);
    Ok(())
}

pub fn in_libjava(symbol: &str) -> Option<NonNull<c_void>> {
    LIBJAVA.get()?.symbol(symbol)
}

/// Runs the native method of the top frame.
pub fn call(thread: &mut Thread, method: MethodRef, registers: Registers) -> Result<Slot> {
    if let Some(builtin) = method.builtin.get() {
        return builtin(thread, registers);
    }
    let function = match NonNull::new(method.native.function.load(Acquire)) {
        Some(function) => function,
        None => bind(thread, method)?,
    };
    let signature =
        method.native.signature.get_or_init(|| Signature::new(method.descriptor()).into());

    // A register serves as the local reference to its object.
    let (mut words, mut next) = (SmallVec::<[u64; 12]>::new(), registers);
    for &storage in &method.parameters {
        words.push(match storage {
            Storage::Reference => Handle::at(next.place()).map_or(0, |it| it.0.to_bits()),
            _ => storage.narrow(next.slot(0)).0,
        });
        next = next.from(storage.slots());
    }
    let (this, arguments) = match method.flags.is_static() {
        true => (thread.mirror(method.class).0, &words[..]),
        false => (Ref::from_bits(words[0]).expect("a receiver is not null"), &words[1..]),
    };
    let data = thread.data();
    // SAFETY: the function is this method's, and JNI says what it may do.
    let result =
        thread.in_native(|| unsafe { signature.call(function, &data.env, this, arguments) });

    if data.exception.get() != Slot::NULL {
        return Err(Thrown);
    }
    Ok(match method.result {
        Some(Storage::Reference) => {
            // SAFETY: the native's local references have not been released yet.
            let object = Ref::from_bits(result).and_then(|it| unsafe { it.get() });
            Slot(object.map_or(0, |word| word.get() as u64))
        }
        _ => Slot(result),
    })
}

#[cold]
fn bind(thread: &mut Thread, method: MethodRef) -> Result<NonNull<c_void>> {
    let (class, name) = (method.class.name(), method.name());
    let symbols = [short_name(class, name), long_name(class, name, method.file.descriptor())];
    for symbol in symbols.into_iter().flatten() {
        if let Some(function) = find(thread, method, &symbol)? {
            method.native.function.store(function.as_ptr(), Release);
            return Ok(function);
        }
    }
    Err(thread.throw("java/lang/UnsatisfiedLinkError", format_args!("'{method}'")))
}

fn find(thread: &mut Thread, method: MethodRef, symbol: &str) -> Result<Option<NonNull<c_void>>> {
    if method.class.loader() == registry().boot()
        && let Some(function) = in_libjava(symbol)
    {
        return Ok(Some(function));
    }
    let (loader, symbol) =
        (thread.loader_object(method.class.loader()).into(), thread.new_string(symbol)?.into());
    let address = if release().checks_native_access() {
        let signature = "findNative(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J";
        let name = thread.new_java_string(method.name())?;
        thread.call_in(
            "java/lang/ClassLoader",
            signature,
            &[loader, method.class.into(), symbol, name.into()],
        )
    } else {
        let signature = "findNative(Ljava/lang/ClassLoader;Ljava/lang/String;)J";
        thread.call_in("java/lang/ClassLoader", signature, &[loader, symbol])
    };
    Ok(NonNull::new(ptr::with_exposed_provenance_mut(address?.get::<i64>() as usize)))
}
