//! The function table: which function has which of `jni.h`'s names. `jni-sys` knows the positions.
//!
//! `unsafe`: a table forgets the types of its functions, which are ABI-compatible with those in
//! `jni.h`. The shims pass their fixed arguments on untouched.
#![allow(unsafe_code)]

use std::mem::{self, offset_of};

use jni_sys::JNINativeInterface_;

use crate::env::{Function, NativeTable};
use crate::functions::{
    arrays, buffers, classes, exceptions, fields, methods, objects, references, strings,
};
use crate::raw::{Array, Boolean, Handle, List, Value};
use crate::vm::Vm;

/// The first positions, which stay null.
const RESERVED: usize = 4;

/// Puts a function at a byte offset of a table.
pub(crate) const fn put(table: &mut [Function], offset: usize, function: *const ()) {
    let entry = &mut table[offset / size_of::<Function>()];
    assert!(entry.is_none(), "a function is listed twice");
    // SAFETY: each caller passes a function, and only C calls it, by its real type.
    *entry = unsafe { mem::transmute::<*const (), Function>(function) };
}

#[unsafe(naked)]
unsafe extern "C" fn construct<V: Vm>() {
    crate::forward_variadic!(3, methods::construct::<V, List>)
}

#[unsafe(naked)]
unsafe extern "C" fn call_virtual<V: Vm, T: Value>() {
    crate::forward_variadic!(3, methods::call_virtual::<V, T, List>)
}

#[unsafe(naked)]
unsafe extern "C" fn call_nonvirtual<V: Vm, T: Value>() {
    crate::forward_variadic!(4, methods::call_nonvirtual::<V, T, List>)
}

#[unsafe(naked)]
unsafe extern "C" fn call_static<V: Vm, T: Value>() {
    crate::forward_variadic!(3, methods::call_static::<V, T, List>)
}

/// Builds the table at compile time, and fails there if it has a gap.
pub(crate) const fn native_table<V: Vm>() -> NativeTable {
    let mut table: NativeTable = [None; _];

    macro_rules! functions {
        ($($name:ident = $function:expr,)*) => {$(
            put(&mut table, offset_of!(JNINativeInterface_, v24.$name), $function as *const ());
        )*};
    }
    macro_rules! calls {
        ($call:ident for $($type:ty: $variadic:ident $list:ident $array:ident;)*) => {$(functions! {
            $variadic = $call::<V, $type>,
            $list = methods::$call::<V, $type, List>,
            $array = methods::$call::<V, $type, Array>,
        })*};
    }
    macro_rules! fields {
        ($($type:ty: $get:ident $set:ident $get_static:ident $set_static:ident;)*) => {$(functions! {
            $get = fields::get::<V, $type, false>,
            $set = fields::set::<V, $type, false>,
            $get_static = fields::get::<V, $type, true>,
            $set_static = fields::set::<V, $type, true>,
        })*};
    }
    macro_rules! regions {
        ($($type:ty: $new:ident $get:ident $set:ident;)*) => {$(functions! {
            $new = arrays::new::<V, $type>,
            $get = arrays::region::<V, $type>,
            $set = arrays::set_region::<V, $type>,
        })*};
    }
    macro_rules! elements {
        ($($get:ident $release:ident;)*) => {$(functions! {
            $get = arrays::lend::<V, false>,
            $release = arrays::release::<V, false>,
        })*};
    }

    functions! {
        GetVersion = objects::version,
        GetJavaVM = objects::java_vm,
        DefineClass = classes::define::<V>,
        FindClass = classes::find::<V>,
        GetSuperclass = classes::superclass::<V>,
        IsAssignableFrom = classes::is_assignable::<V>,
        GetModule = classes::module::<V>,
        RegisterNatives = classes::register_natives::<V>,
        UnregisterNatives = classes::unregister_natives::<V>,
        Throw = exceptions::throw::<V>,
        ThrowNew = exceptions::throw_new::<V>,
        ExceptionOccurred = exceptions::occurred::<V>,
        ExceptionCheck = exceptions::check::<V>,
        ExceptionDescribe = exceptions::describe::<V>,
        ExceptionClear = exceptions::clear::<V>,
        FatalError = exceptions::fatal_error::<V>,
        EnsureLocalCapacity = references::ensure_capacity,
        PushLocalFrame = references::push_frame::<V>,
        PopLocalFrame = references::pop_frame::<V>,
        NewLocalRef = references::new_local::<V>,
        NewGlobalRef = references::new_global::<V>,
        NewWeakGlobalRef = references::new_weak::<V>,
        DeleteLocalRef = references::delete_local::<V>,
        DeleteGlobalRef = references::delete_global::<V>,
        DeleteWeakGlobalRef = references::delete_weak::<V>,
        IsSameObject = references::is_same::<V>,
        GetObjectRefType = references::kind,
        AllocObject = objects::allocate::<V>,
        GetObjectClass = objects::class::<V>,
        IsInstanceOf = objects::is_instance::<V>,
        IsVirtualThread = objects::is_virtual_thread::<V>,
        MonitorEnter = objects::lock::<V>,
        MonitorExit = objects::unlock::<V>,
        NewObject = construct::<V>,
        NewObjectV = methods::construct::<V, List>,
        NewObjectA = methods::construct::<V, Array>,
        GetMethodID = methods::find::<V, false>,
        GetStaticMethodID = methods::find::<V, true>,
        ToReflectedMethod = methods::reflect::<V>,
        FromReflectedMethod = methods::unreflect::<V>,
        GetFieldID = fields::find::<V, false>,
        GetStaticFieldID = fields::find::<V, true>,
        ToReflectedField = fields::reflect::<V>,
        FromReflectedField = fields::unreflect::<V>,
        NewString = strings::new::<V>,
        NewStringUTF = strings::new_utf::<V>,
        GetStringLength = strings::length::<V>,
        GetStringUTFLength = strings::utf_length::<V>,
        GetStringUTFLengthAsLong = strings::long_utf_length::<V>,
        GetStringChars = strings::chars::<V>,
        GetStringCritical = strings::chars::<V>,
        GetStringUTFChars = strings::utf_chars::<V>,
        ReleaseStringChars = strings::release,
        ReleaseStringCritical = strings::release,
        ReleaseStringUTFChars = strings::release,
        GetStringRegion = strings::region::<V>,
        GetStringUTFRegion = strings::utf_region::<V>,
        GetArrayLength = arrays::length::<V>,
        NewObjectArray = arrays::new_of_objects::<V>,
        GetObjectArrayElement = arrays::element::<V>,
        SetObjectArrayElement = arrays::set_element::<V>,
        GetPrimitiveArrayCritical = arrays::lend::<V, true>,
        ReleasePrimitiveArrayCritical = arrays::release::<V, true>,
        NewDirectByteBuffer = buffers::new::<V>,
        GetDirectBufferAddress = buffers::address::<V>,
        GetDirectBufferCapacity = buffers::capacity::<V>,
    }
    calls! {
        call_virtual for
        Handle: CallObjectMethod CallObjectMethodV CallObjectMethodA;
        Boolean: CallBooleanMethod CallBooleanMethodV CallBooleanMethodA;
        i8: CallByteMethod CallByteMethodV CallByteMethodA;
        u16: CallCharMethod CallCharMethodV CallCharMethodA;
        i16: CallShortMethod CallShortMethodV CallShortMethodA;
        i32: CallIntMethod CallIntMethodV CallIntMethodA;
        i64: CallLongMethod CallLongMethodV CallLongMethodA;
        f32: CallFloatMethod CallFloatMethodV CallFloatMethodA;
        f64: CallDoubleMethod CallDoubleMethodV CallDoubleMethodA;
        (): CallVoidMethod CallVoidMethodV CallVoidMethodA;
    }
    calls! {
        call_nonvirtual for
        Handle: CallNonvirtualObjectMethod CallNonvirtualObjectMethodV CallNonvirtualObjectMethodA;
        Boolean: CallNonvirtualBooleanMethod CallNonvirtualBooleanMethodV CallNonvirtualBooleanMethodA;
        i8: CallNonvirtualByteMethod CallNonvirtualByteMethodV CallNonvirtualByteMethodA;
        u16: CallNonvirtualCharMethod CallNonvirtualCharMethodV CallNonvirtualCharMethodA;
        i16: CallNonvirtualShortMethod CallNonvirtualShortMethodV CallNonvirtualShortMethodA;
        i32: CallNonvirtualIntMethod CallNonvirtualIntMethodV CallNonvirtualIntMethodA;
        i64: CallNonvirtualLongMethod CallNonvirtualLongMethodV CallNonvirtualLongMethodA;
        f32: CallNonvirtualFloatMethod CallNonvirtualFloatMethodV CallNonvirtualFloatMethodA;
        f64: CallNonvirtualDoubleMethod CallNonvirtualDoubleMethodV CallNonvirtualDoubleMethodA;
        (): CallNonvirtualVoidMethod CallNonvirtualVoidMethodV CallNonvirtualVoidMethodA;
    }
    calls! {
        call_static for
        Handle: CallStaticObjectMethod CallStaticObjectMethodV CallStaticObjectMethodA;
        Boolean: CallStaticBooleanMethod CallStaticBooleanMethodV CallStaticBooleanMethodA;
        i8: CallStaticByteMethod CallStaticByteMethodV CallStaticByteMethodA;
        u16: CallStaticCharMethod CallStaticCharMethodV CallStaticCharMethodA;
        i16: CallStaticShortMethod CallStaticShortMethodV CallStaticShortMethodA;
        i32: CallStaticIntMethod CallStaticIntMethodV CallStaticIntMethodA;
        i64: CallStaticLongMethod CallStaticLongMethodV CallStaticLongMethodA;
        f32: CallStaticFloatMethod CallStaticFloatMethodV CallStaticFloatMethodA;
        f64: CallStaticDoubleMethod CallStaticDoubleMethodV CallStaticDoubleMethodA;
        (): CallStaticVoidMethod CallStaticVoidMethodV CallStaticVoidMethodA;
    }
    fields! {
        Handle: GetObjectField SetObjectField GetStaticObjectField SetStaticObjectField;
        Boolean: GetBooleanField SetBooleanField GetStaticBooleanField SetStaticBooleanField;
        i8: GetByteField SetByteField GetStaticByteField SetStaticByteField;
        u16: GetCharField SetCharField GetStaticCharField SetStaticCharField;
        i16: GetShortField SetShortField GetStaticShortField SetStaticShortField;
        i32: GetIntField SetIntField GetStaticIntField SetStaticIntField;
        i64: GetLongField SetLongField GetStaticLongField SetStaticLongField;
        f32: GetFloatField SetFloatField GetStaticFloatField SetStaticFloatField;
        f64: GetDoubleField SetDoubleField GetStaticDoubleField SetStaticDoubleField;
    }
    regions! {
        Boolean: NewBooleanArray GetBooleanArrayRegion SetBooleanArrayRegion;
        i8: NewByteArray GetByteArrayRegion SetByteArrayRegion;
        u16: NewCharArray GetCharArrayRegion SetCharArrayRegion;
        i16: NewShortArray GetShortArrayRegion SetShortArrayRegion;
        i32: NewIntArray GetIntArrayRegion SetIntArrayRegion;
        i64: NewLongArray GetLongArrayRegion SetLongArrayRegion;
        f32: NewFloatArray GetFloatArrayRegion SetFloatArrayRegion;
        f64: NewDoubleArray GetDoubleArrayRegion SetDoubleArrayRegion;
    }
    elements! {
        GetBooleanArrayElements ReleaseBooleanArrayElements;
        GetByteArrayElements ReleaseByteArrayElements;
        GetCharArrayElements ReleaseCharArrayElements;
        GetShortArrayElements ReleaseShortArrayElements;
        GetIntArrayElements ReleaseIntArrayElements;
        GetLongArrayElements ReleaseLongArrayElements;
        GetFloatArrayElements ReleaseFloatArrayElements;
        GetDoubleArrayElements ReleaseDoubleArrayElements;
    }

    let mut position = RESERVED;
    while position < table.len() {
        assert!(table[position].is_some(), "a function is missing");
        position += 1;
    }
    table
}
