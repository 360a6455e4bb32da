//! What `JavaVM *` and `JNIEnv *` point to.

use std::ptr;

use crate::globals::{Globals, WeakGlobals};
use crate::locals::Locals;
use crate::version::Version;

/// An entry of a function table. C knows its type.
pub(crate) type Function = Option<unsafe extern "C" fn()>;

pub(crate) type InvokeTable = [Function; size_of::<jni_sys::JNIInvokeInterface_>() / 8];
pub(crate) type NativeTable = [Function; size_of::<jni_sys::JNINativeInterface_>() / 8];

/// What a `JavaVM *` points to: one VM's invocation interface and shared references.
///
/// C may keep its address for ever, so it is a `static` or is leaked. It may be a field of the VM's
/// own state, which the VM then finds by its offset.
#[derive(Debug)]
#[repr(C)]
pub struct JavaVm {
    pub(crate) invoke_table: &'static InvokeTable,
    pub(crate) native_table: &'static NativeTable,
    pub(crate) version: Version,
    pub(crate) globals: Globals,
    pub(crate) weak_globals: WeakGlobals,
}

impl JavaVm {
    /// The pointer that C gets.
    pub fn as_raw(&self) -> *mut jni_sys::JavaVM {
        ptr::from_ref(self).cast_mut().cast()
    }

    /// What `GetVersion` gives.
    pub fn version(&self) -> Version {
        self.version
    }

    /// The global references, which are roots.
    #[inline]
    pub fn globals(&self) -> &Globals {
        &self.globals
    }

    /// The weak global references, which each collection must sweep.
    #[inline]
    pub fn weak_globals(&self) -> &WeakGlobals {
        &self.weak_globals
    }
}

/// What a `JNIEnv *` points to: the function table, and one thread's local references.
///
/// A VM makes it a field of its own state for the thread, and finds that by its offset. It must
/// not move once C has its address.
#[derive(Debug)]
#[repr(C)]
pub struct Env {
    table: &'static NativeTable,
    vm: &'static JavaVm,
    locals: Locals,
}

impl Env {
    /// The environment of a new thread.
    pub const fn new(vm: &'static JavaVm) -> Self {
        Self { table: vm.native_table, vm, locals: Locals::new() }
    }

    /// The pointer that C gets. `*const Env` and `&Env` have the same ABI.
    #[inline]
    pub fn as_raw(&self) -> *mut jni_sys::JNIEnv {
        ptr::from_ref(self).cast_mut().cast()
    }

    /// The thread's VM.
    #[inline]
    pub fn vm(&self) -> &'static JavaVm {
        self.vm
    }

    /// The local references, which are roots.
    #[inline]
    pub fn locals(&self) -> &Locals {
        &self.locals
    }
}
