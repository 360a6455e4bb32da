//! Asks any VM, through `jni-sys` alone, about what the JNI specification leaves open.
//!
//! The example `rules` runs this on a real JVM, and `tests/hotspot/rules.txt` is what HotSpot says.

use std::ffi::{CStr, c_void};
use std::fmt::Write;
use std::ptr::{null, null_mut};

use vm_jni::sys::*;

/// Calls a function of the table.
macro_rules! jni {
    ($env:expr, $name:ident $(, $argument:expr)*) => {
        ((**$env).v24.$name)($env $(, $argument)*)
    };
}

pub unsafe fn text(env: *mut JNIEnv, string: jstring) -> String {
    if string.is_null() {
        return "null".into();
    }
    unsafe {
        let chars = jni!(env, GetStringUTFChars, string, null_mut());
        let text = CStr::from_ptr(chars).to_bytes().escape_ascii().to_string();
        jni!(env, ReleaseStringUTFChars, string, chars);
        text.replace("\\'", "'")
    }
}

/// Takes the pending exception, and gives its class and message.
pub unsafe fn caught(env: *mut JNIEnv) -> Option<String> {
    unsafe {
        let exception = jni!(env, ExceptionOccurred);
        jni!(env, ExceptionClear);
        let ask = |object, name: &CStr| {
            let (class, descriptor) = (jni!(env, GetObjectClass, object), c"()Ljava/lang/String;");
            let method = jni!(env, GetMethodID, class, name.as_ptr(), descriptor.as_ptr());
            text(env, jni!(env, CallObjectMethod, object, method))
        };
        (!exception.is_null()).then(|| {
            let class = jni!(env, GetObjectClass, exception);
            format!("{}: {}", ask(class, c"getName"), ask(exception, c"getMessage"))
        })
    }
}

/// One line for each question: its answer, and what it threw.
pub unsafe fn transcript(env: *mut JNIEnv) -> String {
    let mut out = String::new();
    macro_rules! ask {
        ($question:expr, $answer:expr) => {{
            let answer = $answer;
            let thrown = caught(env).map(|it| format!(", {it}")).unwrap_or_default();
            writeln!(out, "{}: {answer:?}{thrown}", $question).unwrap();
        }};
    }
    unsafe {
        let class = |name: &CStr| jni!(env, FindClass, name.as_ptr());
        let string = |text: &CStr| jni!(env, NewStringUTF, text.as_ptr());
        let [object, boolean, float] =
            [c"java/lang/Object", c"java/lang/Boolean", c"java/lang/Float"].map(class);
        let method = |class, name: &CStr, descriptor: &CStr| {
            jni!(env, GetMethodID, class, name.as_ptr(), descriptor.as_ptr())
        };
        let static_method = |class, name: &CStr, descriptor: &CStr| {
            jni!(env, GetStaticMethodID, class, name.as_ptr(), descriptor.as_ptr())
        };
        let field = |name: &CStr| jni!(env, GetFieldID, boolean, name.as_ptr(), c"Z".as_ptr());

        ask!("a class with no name", jni!(env, FindClass, null()));
        ask!("a missing method", method(boolean, c"length", c"()I"));
        ask!("a static method as another", method(boolean, c"hashCode", c"(Z)I"));
        ask!("another as a static method", static_method(object, c"hashCode", c"()I"));
        ask!("a missing method of an array", method(class(c"[I"), c"length", c"()I"));
        ask!("a missing field", field(c"length"));
        let value = c"value".as_ptr();
        ask!("a field as static", jni!(env, GetStaticFieldID, boolean, value, c"Z".as_ptr()));
        ask!("null is an instance", jni!(env, IsInstanceOf, null_mut(), boolean));
        ask!("up", jni!(env, IsAssignableFrom, boolean, object));
        ask!("down", jni!(env, IsAssignableFrom, object, boolean));
        ask!("above Object", jni!(env, GetSuperclass, object));
        ask!("the module of null", jni!(env, GetModule, null_mut()));
        ask!("the module of a string", jni!(env, GetModule, string(c"")));

        let hash = static_method(boolean, c"hashCode", c"(Z)I");
        for bits in [0, 1, 2, 0x100] {
            let answer = jni!(env, CallStaticIntMethod, boolean, hash, bits);
            ask!(format!("the hash of the boolean {bits}"), answer);
        }
        let bits = static_method(float, c"floatToRawIntBits", c"(F)I");
        ask!("a promoted float", jni!(env, CallStaticIntMethod, float, bits, 1.5));
        ask!("a float", jni!(env, CallStaticIntMethodA, float, bits, &jvalue { f: 1.5 }));
        let hash = method(object, c"hashCode", c"()I");
        ask!("a call on null", jni!(env, CallIntMethod, null_mut(), hash));
        type SetByte = unsafe extern "C" fn(*mut JNIEnv, jobject, jfieldID, u8);
        let set: SetByte = std::mem::transmute((**env).v24.SetBooleanField);
        let (boxed, value) = (jni!(env, AllocObject, boolean), field(c"value"));
        for byte in [2, 3] {
            set(env, boxed, value, byte);
            ask!(format!("a boolean field of {byte}"), jni!(env, GetBooleanField, boxed, value));
        }

        let units = [0x61, 0, 0xe9, 0x20ac, 0xd83d, 0xde00, 0xd800];
        let wide = jni!(env, NewString, units.as_ptr(), 7);
        ask!("a string", text(env, wide));
        ask!(
            "its lengths",
            [jni!(env, GetStringLength, wide), jni!(env, GetStringUTFLength, wide)]
        );
        let decoded = string(c"\xc0\x80\xc3\xa9");
        ask!("decoded", (text(env, decoded), jni!(env, GetStringLength, decoded)));
        ask!("a string of null", jni!(env, NewStringUTF, null()));
        for (start, length) in [(1, 2), (7, 0), (7, 1), (-1, 1), (0, -1), (i32::MAX, 1)] {
            let (mut bytes, mut units) = ([9_u8; 6], [9; 3]);
            jni!(env, GetStringUTFRegion, wide, start, length, bytes.as_mut_ptr().cast());
            ask!(format!("{length} as bytes from {start}"), bytes);
            jni!(env, GetStringRegion, wide, start, length, units.as_mut_ptr());
            ask!(format!("{length} as units from {start}"), units);
        }

        ask!("a negative length", jni!(env, NewIntArray, -2));
        let ints = jni!(env, NewIntArray, 3);
        jni!(env, SetIntArrayRegion, ints, 1, 2, [5, 6].as_ptr());
        for (start, length) in [(0, 3), (3, 0), (4, 0), (2, 2), (-1, 1), (0, -1), (i32::MAX, 2)] {
            let mut to = [9; 3];
            jni!(env, GetIntArrayRegion, ints, start, length, to.as_mut_ptr());
            ask!(format!("{length} ints from {start}"), to);
        }
        let first = || {
            let mut first = 0;
            jni!(env, GetIntArrayRegion, ints, 0, 1, &mut first);
            first
        };
        let mut is_copy = false;
        let copy = jni!(env, GetIntArrayElements, ints, &mut is_copy);
        for (value, mode) in [(1, JNI_COMMIT), (2, JNI_ABORT)] {
            *copy = value;
            jni!(env, ReleaseIntArrayElements, ints, copy, mode);
            ask!(format!("a release in mode {mode}"), (is_copy, first()));
        }
        let booleans = jni!(env, NewObjectArray, 2, boolean, boxed);
        let last = jni!(env, GetObjectArrayElement, booleans, 1);
        ask!("the initial element", jni!(env, IsSameObject, last, boxed));
        ask!("past the end", jni!(env, GetObjectArrayElement, booleans, 2));
        ask!("before the start", jni!(env, SetObjectArrayElement, booleans, -1, boxed));
        ask!("the wrong class", jni!(env, SetObjectArrayElement, booleans, 1, ints));
        let matrix = jni!(env, NewObjectArray, 1, class(c"[I"), ints);
        ask!("the wrong row", jni!(env, SetObjectArrayElement, matrix, 0, wide));

        let thrown = class(c"java/lang/IllegalArgumentException");
        ask!("thrown", jni!(env, ThrowNew, thrown, c"why".as_ptr()));
        ask!("thrown bare", jni!(env, ThrowNew, thrown, null()));
        ask!("a lock of null", jni!(env, MonitorEnter, null_mut()));
        for capacity in [-1, 0, 65536, 65537] {
            ask!(format!("room for {capacity}"), jni!(env, EnsureLocalCapacity, capacity));
        }
        let (global, weak) = (jni!(env, NewGlobalRef, wide), jni!(env, NewWeakGlobalRef, wide));
        ask!("kinds", [null_mut(), wide, global, weak].map(|it| jni!(env, GetObjectRefType, it)));

        for descriptor in [c"(Z)I", c"(Ljava/lang/Object;)I"] {
            let [name, signature] = [c"hashCode", descriptor].map(|it| it.as_ptr().cast_mut());
            let native = JNINativeMethod { name, signature, fnPtr: text as *mut c_void };
            ask!("registered", jni!(env, RegisterNatives, boolean, &native, 1));
        }

        let direct = jni!(env, NewDirectByteBuffer, 0x1000 as *mut c_void, 24);
        for buffer in [direct, wide] {
            let address = jni!(env, GetDirectBufferAddress, buffer);
            ask!("a buffer", (address, jni!(env, GetDirectBufferCapacity, buffer)));
        }
    }
    out
}
