//! The arguments of a VM's `JNI_CreateJavaVM` and `JNI_GetDefaultJavaVMInitArgs`.
//!
//! `unsafe`: both functions follow a pointer of C's, for which their caller vouches.
#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, OsString, c_void};
use std::os::unix::ffi::OsStrExt;

use jni_sys::{JNI_EINVAL, JNI_ERR, JNI_EVERSION, JNI_OK, JNI_VERSION_1_2, JavaVMInitArgs, jint};

use crate::version::Version;

/// A copy of `JavaVMInitArgs`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct InitArgs {
    /// The version of JNI that the caller needs.
    pub version: Version,
    /// The options, in order.
    pub options: Vec<InitOption>,
    /// Whether to pass over unknown options that start with `-X` or `_`.
    pub ignore_unrecognized: bool,
}

/// A copy of `JavaVMOption`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct InitOption {
    /// Such as `-Xmx1g`.
    pub text: OsString,
    /// The function of the options `vfprintf`, `exit` and `abort`. It is null for the others.
    pub hook: *mut c_void,
}

/// The start of JNI 1.1's arguments, through which the `java` launcher asks for the stack size.
#[repr(C)]
struct FirstInitArgs {
    version: jint,
    properties: *mut c_void,
    check_source: jint,
    native_stack_size: jint,
    java_stack_size: jint,
}

fn is_supported(version: Version) -> bool {
    version > Version::FIRST && Version::LATEST.supports(version)
}

impl InitArgs {
    /// Reads the last argument of `JNI_CreateJavaVM`.
    ///
    /// # Errors
    /// What that function should return: `JNI_EVERSION`, or `JNI_EINVAL` for a null pointer.
    ///
    /// # Safety
    /// `args` must be null or point to a `JavaVMInitArgs` that is filled in.
    pub unsafe fn read(args: *const c_void) -> Result<Self, jint> {
        let args = args.cast::<JavaVMInitArgs>();
        if args.is_null() {
            return Err(JNI_EINVAL);
        }
        // SAFETY: the caller vouches for the structure, its options and their strings. C often
        // leaves unset what has no meaning, so only the fields that have one are read.
        unsafe {
            let version = Version((*args).version);
            if !is_supported(version) {
                return Err(JNI_EVERSION);
            }
            let options = (0..(*args).nOptions).map(|index| {
                let option = (*args).options.wrapping_add(index as usize);
                if (*args).options.is_null() || (*option).optionString.is_null() {
                    return Err(JNI_EINVAL);
                }
                let text = CStr::from_ptr((*option).optionString).to_bytes();
                let hook = match text {
                    b"vfprintf" | b"exit" | b"abort" => (*option).extraInfo,
                    _ => std::ptr::null_mut(),
                };
                Ok(InitOption { text: OsStr::from_bytes(text).into(), hook })
            });
            let ignore_unrecognized = *(&raw const (*args).ignoreUnrecognized).cast::<u8>() != 0;
            Ok(Self { version, options: options.collect::<Result<_, _>>()?, ignore_unrecognized })
        }
    }

    /// The whole of `JNI_GetDefaultJavaVMInitArgs`. `stack_size` is the VM's default for a thread,
    /// in bytes, which the `java` launcher gives to the main thread.
    ///
    /// # Safety
    /// `args` must point to the arguments of the version that it starts with.
    pub unsafe fn write_defaults(args: *mut c_void, stack_size: usize) -> jint {
        let args = args.cast::<FirstInitArgs>();
        // SAFETY: the caller vouches for the version, and for the rest if that is 1.1.
        unsafe {
            let version = Version((*args).version);
            if version == Version::FIRST {
                (*args).version = JNI_VERSION_1_2;
                (*args).java_stack_size = stack_size.try_into().unwrap_or(jint::MAX);
            }
            if is_supported(version) { JNI_OK } else { JNI_ERR }
        }
    }
}
