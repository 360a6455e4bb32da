//! The functions of a `JNIEnv *`, each through its name in `jni-sys`.

use std::ffi::{CStr, c_void};
use std::process::Command;
use std::ptr::{null, null_mut};

use vm_jni::sys::*;

use crate::rules::{caught, text, transcript};
use crate::toy::Toy;

struct C {
    toy: &'static Toy,
    env: *mut JNIEnv,
    base: jclass,
}

impl C {
    fn start() -> Self {
        let (toy, env) = Toy::start();
        let env = env.as_raw();
        Self { toy, env, base: unsafe { jni!(env, FindClass, c"Base".as_ptr()) } }
    }

    fn instance(&self, class: &CStr) -> jobject {
        unsafe { jni!(self.env, AllocObject, jni!(self.env, FindClass, class.as_ptr())) }
    }

    fn method(&self, name: &CStr, descriptor: &CStr) -> jmethodID {
        unsafe { jni!(self.env, GetMethodID, self.base, name.as_ptr(), descriptor.as_ptr()) }
    }

    fn function(&self, name: &CStr, descriptor: &CStr) -> jmethodID {
        unsafe { jni!(self.env, GetStaticMethodID, self.base, name.as_ptr(), descriptor.as_ptr()) }
    }

    fn logged(&self) -> String {
        self.toy.heap().log.pop().unwrap()
    }
}

#[test]
fn answers_are_hotspots() {
    let ours = unsafe { transcript(C::start().env) };
    let theirs = include_str!("../hotspot/rules.txt");
    ours.lines().zip(theirs.lines()).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    assert_eq!(ours.len(), theirs.len());
}

/// The positions are those of the JNI specification, chapter 4.
#[test]
fn the_table_is_laid_out_as_c_expects() {
    let C { env, .. } = C::start();
    unsafe {
        let table = &*(*env).cast::<[*const (); 236]>();
        assert_eq!(table.iter().rposition(|it| it.is_null()), Some(3));
        let names = &(**env).v24;
        assert_eq!(table[4], names.GetVersion as *const ());
        assert_eq!(table[34], names.CallObjectMethod as *const ());
        assert_eq!(table[167], names.NewStringUTF as *const ());
        assert_eq!(table[215], names.RegisterNatives as *const ());
        assert_eq!(table[235], names.GetStringUTFLengthAsLong as *const ());
        assert_eq!(jni!(env, GetVersion), JNI_VERSION_24);
    }
}

#[test]
fn arguments_arrive_from_registers_the_stack_and_arrays() {
    let c @ C { env, base, .. } = C::start();
    let descriptor = c"(ZBCSIJFDFDFDFDFDIJ)V";
    let (many, all, this) =
        (c.method(c"many", descriptor), c.function(c"all", descriptor), c.instance(c"Base"));
    let mut words = vec![1, -2_i64 as u64, 0xfffd, -4_i64 as u64, -5_i64 as u64, 6 << 40];
    let mut values = vec![jvalue { z: true }, jvalue { b: -2 }, jvalue { c: 0xfffd }];
    values.extend([jvalue { s: -4 }, jvalue { i: -5 }, jvalue { j: 6 << 40 }]);
    for (f, d) in [(0.5_f32, 1.1_f64), (2.5, 3.1), (4.5, 5.1), (6.5, 7.1), (8.5, 9.1)] {
        words.extend([f.to_bits().into(), d.to_bits()]);
        values.extend([jvalue { f }, jvalue { d }]);
    }
    words.extend([7, u64::MAX]);
    values.extend([jvalue { i: 7 }, jvalue { j: -1 }]);

    macro_rules! variadic {
        ($name:ident, $($fixed:expr),*) => {
            jni!(env, $name, $($fixed),*, 4, 0x1fe, -3, 0xfffc, -5, 6_i64 << 40,
                0.5, 1.1, 2.5, 3.1, 4.5, 5.1, 6.5, 7.1, 8.5, 9.1, 7, -1_i64)
        };
    }
    unsafe {
        variadic!(CallVoidMethod, this, many);
        variadic!(CallNonvirtualVoidMethod, this, base, many);
        variadic!(CallStaticVoidMethod, base, all);
        jni!(env, CallVoidMethodA, this, many, values.as_ptr());
        jni!(env, CallNonvirtualVoidMethodA, this, base, many, values.as_ptr());
        jni!(env, CallStaticVoidMethodA, base, all, values.as_ptr());
    }
    (0..6).for_each(|_| assert_eq!(c.logged(), format!("{words:x?}")));
}

/// Calls a function that takes a `va_list` after three arguments, twice with one list.
unsafe extern "C" fn twice(
    env: *mut JNIEnv,
    class: jclass,
    method: jmethodID,
    list: va_list,
) -> jlong {
    unsafe { (0..2).map(|_| jni!(env, CallStaticLongMethodV, class, method, list)).sum() }
}

vm_jni::variadic! {
    fn call_twice(env: *mut JNIEnv, class: jclass, method: jmethodID, ...) -> jlong = twice;
}

#[test]
fn a_list_stays_its_callers() {
    let c = C::start();
    type Variadic = unsafe extern "C" fn(*mut JNIEnv, jclass, jmethodID, ...) -> jlong;
    let sum = unsafe {
        let call: Variadic = std::mem::transmute(call_twice as *const ());
        call(c.env, c.base, c.function(c"twin", c"(J)J"), 21_i64.swap_bytes())
    };
    assert_eq!(sum, 42);
}

#[test]
fn each_type_of_result_comes_back() {
    let c @ C { env, base, .. } = C::start();
    let (echo, twin) = (c.method(c"echo", c"(J)J"), c.function(c"twin", c"(J)J"));
    let this = c.instance(c"Derived");
    macro_rules! check {
        ($($value:expr, $bits:expr => $virtual:ident $exact:ident $static:ident;)*) => {$(
            let bits = $bits as i64;
            assert_eq!(jni!(env, $virtual, this, echo, !bits), $value);
            assert_eq!(jni!(env, $exact, this, base, echo, bits), $value);
            assert_eq!(jni!(env, $static, base, twin, bits.swap_bytes()), $value);
        )*};
    }
    unsafe {
        check! {
            -2, -2 => CallByteMethod CallNonvirtualByteMethod CallStaticByteMethod;
            0xfffe, -2 => CallCharMethod CallNonvirtualCharMethod CallStaticCharMethod;
            -300, -300 => CallShortMethod CallNonvirtualShortMethod CallStaticShortMethod;
            1 << 20, 1 << 20 => CallIntMethod CallNonvirtualIntMethod CallStaticIntMethod;
            i64::MIN, i64::MIN => CallLongMethod CallNonvirtualLongMethod CallStaticLongMethod;
            1.5, 1.5_f32.to_bits() => CallFloatMethod CallNonvirtualFloatMethod CallStaticFloatMethod;
            0.1, 0.1_f64.to_bits() => CallDoubleMethod CallNonvirtualDoubleMethod CallStaticDoubleMethod;
        }
        assert!(jni!(env, CallNonvirtualBooleanMethod, this, base, echo, 1_i64));
        // A number is never taken for an object.
        assert!(jni!(env, CallObjectMethod, this, echo, 8_i64).is_null());

        let same = c.function(c"same", c"(Ljava/lang/Object;)Ljava/lang/Object;");
        let back = jni!(env, CallStaticObjectMethod, base, same, jni!(env, NewWeakGlobalRef, this));
        assert!(back != this && jni!(env, IsSameObject, back, this));
        let made = jni!(env, NewObject, base, c.method(c"<init>", c"(ID)V"), 3, 2.0);
        assert_eq!(c.logged(), "[3, 4000000000000000]");
        assert_eq!(jni!(env, CallIntMethod, made, c.method(c"who", c"()I")), 1);
    }
}

#[test]
fn each_type_has_fields_and_arrays() {
    let c @ C { env, base, .. } = C::start();
    let this = c.instance(c"Base");
    let fields = |descriptor: &CStr| unsafe {
        let field = jni!(env, GetFieldID, base, c"value".as_ptr(), descriptor.as_ptr());
        (field, jni!(env, GetStaticFieldID, base, c"all".as_ptr(), descriptor.as_ptr()))
    };
    macro_rules! check {
        ($($descriptor:expr, $value:expr => $set:ident $get:ident $set_static:ident $get_static:ident
            $new:ident $write:ident $read:ident $lend:ident $release:ident;)*) => {$(
            let ((field, of_class), value, zero) = (fields($descriptor), $value, Default::default());
            jni!(env, $set, this, field, value);
            assert_eq!([jni!(env, $get, this, field), jni!(env, $get_static, base, of_class)], [value, zero]);
            jni!(env, $set_static, base, of_class, value);
            assert_eq!(jni!(env, $get_static, base, of_class), value);

            let (array, mut all) = (jni!(env, $new, 3), [zero; 3]);
            let name = format!("[{}\0", $descriptor.to_str().unwrap());
            assert!(jni!(env, IsInstanceOf, array, jni!(env, FindClass, name.as_ptr().cast())));
            jni!(env, $write, array, 2, 1, &value);
            let copy = jni!(env, $lend, array, null_mut());
            *copy = *copy.add(2);
            jni!(env, $release, array, copy, 0);
            jni!(env, $read, array, 0, jni!(env, GetArrayLength, array), all.as_mut_ptr());
            assert_eq!(all, [value, zero, value]);
        )*};
    }
    unsafe {
        check! {
            c"Z", true => SetBooleanField GetBooleanField SetStaticBooleanField
                GetStaticBooleanField NewBooleanArray SetBooleanArrayRegion GetBooleanArrayRegion
                GetBooleanArrayElements ReleaseBooleanArrayElements;
            c"B", -2 => SetByteField GetByteField SetStaticByteField
                GetStaticByteField NewByteArray SetByteArrayRegion GetByteArrayRegion
                GetByteArrayElements ReleaseByteArrayElements;
            c"C", 0xfffe => SetCharField GetCharField SetStaticCharField
                GetStaticCharField NewCharArray SetCharArrayRegion GetCharArrayRegion
                GetCharArrayElements ReleaseCharArrayElements;
            c"S", -300 => SetShortField GetShortField SetStaticShortField
                GetStaticShortField NewShortArray SetShortArrayRegion GetShortArrayRegion
                GetShortArrayElements ReleaseShortArrayElements;
            c"I", i32::MIN => SetIntField GetIntField SetStaticIntField
                GetStaticIntField NewIntArray SetIntArrayRegion GetIntArrayRegion
                GetIntArrayElements ReleaseIntArrayElements;
            c"J", i64::MIN + 1 => SetLongField GetLongField SetStaticLongField
                GetStaticLongField NewLongArray SetLongArrayRegion GetLongArrayRegion
                GetLongArrayElements ReleaseLongArrayElements;
            c"F", 1.5 => SetFloatField GetFloatField SetStaticFloatField
                GetStaticFloatField NewFloatArray SetFloatArrayRegion GetFloatArrayRegion
                GetFloatArrayElements ReleaseFloatArrayElements;
            c"D", 0.1 => SetDoubleField GetDoubleField SetStaticDoubleField
                GetStaticDoubleField NewDoubleArray SetDoubleArrayRegion GetDoubleArrayRegion
                GetDoubleArrayElements ReleaseDoubleArrayElements;
        }
        let (field, of_class) = fields(c"Ljava/lang/Object;");
        jni!(env, SetObjectField, this, field, base);
        jni!(env, SetStaticObjectField, base, of_class, this);
        let this = jni!(env, GetStaticObjectField, base, of_class);
        assert!(jni!(env, IsSameObject, jni!(env, GetObjectField, this, field), base));
    }
}

#[test]
fn a_critical_section_pins_if_it_can_and_else_copies() {
    for can_pin in [false, true] {
        let C { toy, env, .. } = C::start();
        toy.heap().can_pin = can_pin;
        unsafe {
            let (array, mut is_copy, mut all) = (jni!(env, NewShortArray, 2), can_pin, [0; 2]);
            let elements = jni!(env, GetPrimitiveArrayCritical, array, &mut is_copy);
            let again = jni!(env, GetPrimitiveArrayCritical, array, null_mut());
            assert_eq!((is_copy, elements == again), (!can_pin, can_pin));
            jni!(env, ReleasePrimitiveArrayCritical, array, again, JNI_ABORT);
            *elements.cast::<i16>().add(1) = 7;
            jni!(env, ReleasePrimitiveArrayCritical, array, elements, 0);
            jni!(env, GetShortArrayRegion, array, 0, 2, all.as_mut_ptr());
            let word = vm_jni::Ref::from_raw(array).unwrap().get().unwrap();
            assert_eq!((all, toy.heap().object(word).pins), ([0, 7], 0));
        }
    }
}

#[test]
fn strings_are_lent_with_a_zero_at_the_end() {
    let C { env, .. } = C::start();
    unsafe {
        let string = jni!(env, NewStringUTF, c"né€".as_ptr());
        let units = jni!(env, GetStringCritical, string, null_mut());
        assert_eq!(*units.cast::<[u16; 4]>(), [0x6e, 0xe9, 0x20ac, 0]);
        jni!(env, ReleaseStringCritical, string, units);
        assert_eq!(jni!(env, GetStringUTFLengthAsLong, string), 6);
        assert_eq!(text(env, jni!(env, NewString, null(), 0)), "");
    }
}

#[test]
fn exceptions_stay_pending_until_they_are_taken() {
    let c @ C { env, base, .. } = C::start();
    unsafe {
        let this = c.instance(c"Base");
        assert_eq!(jni!(env, MonitorEnter, this), JNI_OK);
        assert_eq!(jni!(env, CallStaticIntMethod, base, c.function(c"fail", c"()I")), 0);
        assert_eq!(jni!(env, MonitorExit, this), JNI_OK);
        assert!(jni!(env, ExceptionCheck));
        jni!(env, ExceptionDescribe);
        assert_eq!([c.logged(), c.logged()], ["java/lang/ArithmeticException", "announce"]);
        assert!(!jni!(env, ExceptionCheck));

        assert_eq!(jni!(env, MonitorExit, this), JNI_ERR);
        assert_eq!(caught(env).unwrap(), "java.lang.IllegalMonitorStateException: null");
        assert_eq!(jni!(env, Throw, c.instance(c"OwnError")), JNI_OK);
        assert_eq!(caught(env).unwrap(), "OwnError: null");
        assert!(jni!(env, FindClass, c"Missing".as_ptr()).is_null());
        assert_eq!(caught(env).unwrap(), "java.lang.NoClassDefFoundError: null");
        assert!(jni!(env, FindClass, c"Broken".as_ptr()).is_null());
        assert_eq!(caught(env).unwrap(), "java.lang.ExceptionInInitializerError: null");
    }
}

#[test]
fn classes_are_defined_reflected_and_given_natives() {
    let c @ C { toy, env, base } = C::start();
    unsafe {
        assert!(!jni!(env, DefineClass, null(), base, [1, 2].as_ptr(), 2).is_null());
        assert_eq!(c.logged(), "define None true [1, 2]");
        let derived = jni!(env, GetObjectClass, c.instance(c"Derived"));
        assert!(jni!(env, IsSameObject, jni!(env, GetSuperclass, derived), base));
        assert!(!jni!(env, GetModule, base).is_null());
        assert!(jni!(env, IsVirtualThread, c.instance(c"java/lang/BaseVirtualThread")));
        assert!(!jni!(env, IsVirtualThread, base) && !jni!(env, IsVirtualThread, null_mut()));

        let who = c.method(c"who", c"()I");
        let reflected = jni!(env, ToReflectedMethod, base, who, false);
        assert_eq!(jni!(env, FromReflectedMethod, reflected), who);
        let field = jni!(env, GetFieldID, base, c"value".as_ptr(), c"J".as_ptr());
        let reflected = jni!(env, ToReflectedField, base, field, false);
        assert_eq!(jni!(env, FromReflectedField, reflected), field);

        // Registering must not initialise the class.
        let locals = <Toy as vm_jni::Vm>::current_env(&toy.vm).unwrap().as_ref().locals();
        let broken = locals.push(toy.heap().class("Broken")).as_raw();
        let [name, signature] = [c"run", c"()V"].map(|it| it.as_ptr().cast_mut());
        let native = JNINativeMethod { name, signature, fnPtr: 0x40 as *mut c_void };
        assert_eq!(jni!(env, RegisterNatives, broken, &native, 1), JNI_OK);
        assert_eq!(jni!(env, UnregisterNatives, broken), JNI_OK);
        assert_eq!([c.logged(), c.logged()], ["unregister Broken", "register run Some(0x40)"]);
    }
}

#[test]
fn the_vm_is_told_of_a_panic_and_of_a_fatal_error() {
    const HOW: &str = "VM_JNI_TEST_END";
    if let Ok(how) = std::env::var(HOW) {
        let c = C::start();
        match how.as_str() {
            "panic" => unsafe {
                jni!(c.env, CallStaticVoidMethod, c.base, c.function(c"panic", c"()V"))
            },
            _ => unsafe { jni!(c.env, FatalError, c"gone".as_ptr()) },
        }
        return;
    }
    let ends = [
        ("panic", "panic in a JNI function: a bug"),
        ("fatal", "FATAL ERROR in native method: gone"),
    ];
    for (how, message) in ends {
        let mut test = Command::new(std::env::current_exe().unwrap());
        // A backtrace must get through the shim of a variadic function.
        test.args(["the_vm_is_told", "--nocapture"]).env(HOW, how).env("RUST_BACKTRACE", "1");
        let output = test.output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(70), "{said}");
        assert!(said.contains(&format!("the toy ends: {message}\n")), "{said}");
        assert!(
            how != "panic" || said.contains("the_vm_is_told_of_a_panic_and_of_a_fatal_error\n")
        );
    }
}
