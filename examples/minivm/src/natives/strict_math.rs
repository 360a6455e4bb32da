//! `StrictMath`, which promises the results of fdlibm bit for bit.
//!
//! Its descendants, such as the `libm` crate, round differently. So these are the JDK's own
//! natives, from `libjava`. They are pure, and need no JNI from the VM.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::ffi::c_void;
use std::path::Path;
use std::ptr::null_mut;
use std::sync::OnceLock;

use libloading::{Library, library_filename};

use super::{Native, done};
use crate::memory::Slot;
use crate::vm::{Result, Vm};

/// The first two arguments are the `JNIEnv` and the class.
type Unary = unsafe extern "system" fn(*mut c_void, *mut c_void, f64) -> f64;
type Binary = unsafe extern "system" fn(*mut c_void, *mut c_void, f64, f64) -> f64;

macro_rules! natives {
    ($($call:ident, $names:ident: $($name:literal)*;)*) => {
        $(const $names: &[&str] = &[$($name),*];)*

        pub fn find(name: &str) -> Option<Native> {
            Some(match name {
                $($($name => |vm| $call(vm, $name),)*)*
                // IEEE 754 fixes this one.
                "sqrt" => |vm| done(vm.first::<f64>().sqrt()),
                _ => return None,
            })
        }
    };
}

natives! {
    unary, UNARY: "sin" "cos" "tan" "asin" "acos" "atan" "sinh" "cosh" "tanh" "log" "log10" "log1p" "expm1";
    binary, BINARY: "atan2" "IEEEremainder";
}

struct Functions {
    unary: HashMap<&'static str, Unary>,
    binary: HashMap<&'static str, Binary>,
    _libraries: [Library; 2],
}

impl Functions {
    fn load(jdk: &Path) -> anyhow::Result<Self> {
        let open = |folder, name| {
            // SAFETY: the JDK's libraries are made to be loaded into any process, and start nothing.
            unsafe { Library::new(jdk.join(folder).join(library_filename(name))) }
        };
        // `libjava` is linked against HotSpot, and does not load without it.
        let (hotspot, java) = (open("lib/server", "jvm")?, open("lib", "java")?);
        let symbol = |name| format!("Java_java_lang_StrictMath_{name}");
        let (mut unary, mut binary) = (HashMap::new(), HashMap::new());
        for &name in UNARY {
            // SAFETY: JNI gives a static method from `double` to `double` this signature.
            unary.insert(name, *unsafe { java.get::<Unary>(symbol(name).as_bytes()) }?);
        }
        for &name in BINARY {
            // SAFETY: likewise, for two parameters.
            binary.insert(name, *unsafe { java.get::<Binary>(symbol(name).as_bytes()) }?);
        }
        Ok(Self { unary, binary, _libraries: [java, hotspot] })
    }

    /// They are loaded when a program first needs one, and stay.
    fn of(vm: &mut Vm) -> Result<&'static Self> {
        static LOADED: OnceLock<anyhow::Result<Functions>> = OnceLock::new();
        let loaded = LOADED.get_or_init(|| Self::load(vm.jdk.home())).as_ref();
        loaded.map_err(|error| vm.unsupported(format_args!("StrictMath on this JDK: {error:#}")))
    }
}

fn unary(vm: &mut Vm, name: &str) -> Result<Slot> {
    let function = Functions::of(vm)?.unary[name];
    // SAFETY: its library stays loaded, and in JDK 17 it looks at neither pointer.
    done(unsafe { function(null_mut(), null_mut(), vm.first()) })
}

fn binary(vm: &mut Vm, name: &str) -> Result<Slot> {
    let (function, (a, b)) = (Functions::of(vm)?.binary[name], vm.arguments());
    // SAFETY: as in `unary`.
    done(unsafe { function(null_mut(), null_mut(), a, b) })
}
