//! Calls to native methods.

use std::ffi::c_void;
use std::ptr::NonNull;

use vm_classfile::JavaStr;
use vm_classfile::descriptor::MethodDescriptor;
use vm_jni::sys::*;
use vm_jni::{Ref, Signature};

use crate::rules::text;
use crate::toy::Toy;

/// Calls a static method of `Base`, and gives `then` the result.
fn call<R>(
    descriptor: &str,
    function: *const (),
    arguments: &[u64],
    then: impl FnOnce(*mut JNIEnv, u64) -> R,
) -> R {
    let (toy, env) = Toy::start();
    let descriptor = MethodDescriptor::parse(JavaStr::new(descriptor.as_bytes())).unwrap();
    let function = NonNull::new(function as *mut c_void).unwrap();
    let class = env.locals().push(toy.heap().class("Base"));
    then(env.as_raw(), unsafe { Signature::new(descriptor).call(function, env, class, arguments) })
}

#[test]
fn arguments_fill_both_kinds_of_register_and_then_the_stack() {
    #[rustfmt::skip]
    unsafe extern "C" fn native(
        env: *mut JNIEnv, class: jclass, a: i8, b: f32, c: u16, d: f64, e: i64, f: f32, g: i16,
        h: f64, i: i32, j: f64, k: bool, l: f32, m: f64, n: f64, o: f32, p: i8, q: f64, r: i64,
        s: jobject,
    ) -> jstring {
        let text = format!("{a} {b} {c} {d} {e} {f} {g} {h} {i} {j} {k} {l} {m} {n} {o} {p} {q} {r} {s:?}\0");
        unsafe {
            assert!(jni!(env, IsSameObject, class, jni!(env, FindClass, c"Base".as_ptr())));
            jni!(env, NewStringUTF, text.as_ptr().cast())
        }
    }
    let kinds = "BFCDJFSDIDZFDDFBDJ";
    let word = |(kind, number): (char, i32)| match kind {
        'F' => (number as f32 + 0.5).to_bits().into(),
        'D' => (f64::from(number) + 0.1).to_bits(),
        'C' => number as u64,
        'Z' => 1,
        _ => -number as u64,
    };
    let arguments = Vec::from_iter(kinds.chars().zip(1..).map(word).chain([0]));
    let descriptor = format!("({kinds}[I)Ljava/lang/String;");
    let said = call(&descriptor, native as _, &arguments, |env, result| unsafe {
        text(env, Ref::from_bits(result).unwrap().as_raw())
    });
    assert_eq!(
        said,
        "-1 2.5 3 4.1 -5 6.5 -7 8.1 -9 10.1 true 12.5 13.1 14.1 15.5 -16 17.1 -18 0x0"
    );
}

#[test]
fn any_number_of_arguments_arrives_on_an_aligned_stack() {
    /// Reads as many `long`s as the first says, through `vsnprintf`.
    unsafe extern "C" fn sum(_: *mut JNIEnv, _: jclass, count: usize, list: va_list) -> i64 {
        unsafe extern "C" {
            fn vsnprintf(to: *mut u8, size: usize, format: *const u8, list: va_list) -> i32;
        }
        assert_eq!(list.addr() % 16, 0);
        let (format, mut to) = ("%ld ".repeat(count) + "\0", [0; 2000]);
        let length = unsafe { vsnprintf(to.as_mut_ptr(), to.len(), format.as_ptr(), list) };
        let numbers = str::from_utf8(&to[..length as usize]).unwrap().split_whitespace();
        numbers.zip(1..).map(|(it, weight)| it.parse::<i64>().unwrap() * weight).sum()
    }
    vm_jni::variadic! {
        fn native(env: *mut JNIEnv, class: jclass, count: usize, ...) -> i64 = sum;
    }
    for count in (0..12).chain([253, 254]) {
        let arguments = Vec::from_iter([count].into_iter().chain(1..=count));
        let descriptor = format!("({})J", "I".repeat(arguments.len()));
        let expected: u64 = (1..=count).map(|it| it * it).sum();
        assert_eq!(call(&descriptor, native as _, &arguments, |_, it| it), expected);
    }
}

#[test]
fn results_are_narrowed() {
    extern "C" fn integer(_: *mut JNIEnv, _: jclass, bits: u64) -> u64 {
        bits
    }
    extern "C" fn float(_: *mut JNIEnv, _: jclass, bits: u64) -> f64 {
        f64::from_bits(bits)
    }
    let result = |kind: char, bits| {
        let function = if "FD".contains(kind) { float as _ } else { integer as _ };
        call(&format!("(J){kind}"), function, &[bits], |_, it| it as i64)
    };
    let bits = 0x1234_5678_8000_8082;
    let expected = [1, -0x7e, 0x8082, -0x7f7e, -0x7fff_7f7e, bits, 0x8000_8082, bits, 0];
    assert_eq!(Vec::from_iter("ZBCSIJFDV".chars().map(|it| result(it, bits as u64))), expected);
    assert_eq!(result('Z', 0x100), 0);
}
