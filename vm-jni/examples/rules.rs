//! Starts the JVM in a `libjvm.so`, and prints its answers to the questions of `tests/it/rules.rs`.
//!
//!     cargo run -p vm-jni --example rules -- JDK/lib/server/libjvm.so -Xlog:disable
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "it plays C's part")]

#[path = "../tests/it/rules.rs"]
mod rules;

use std::error::Error;
use std::ffi::CString;
use std::ptr::null_mut;

use vm_jni::Library;
use vm_jni::sys::*;

type Create = unsafe extern "C" fn(&mut *mut JavaVM, &mut *mut JNIEnv, &JavaVMInitArgs) -> jint;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let library = unsafe { Library::open(arguments.next().ok_or("name a libjvm.so")?) }?;
    let create = library.symbol("JNI_CreateJavaVM").ok_or("that library is no JVM")?;
    let create: Create = unsafe { std::mem::transmute(create) };

    let mut options = Vec::new();
    for text in arguments {
        let text = CString::new(text)?.into_raw();
        options.push(JavaVMOption { optionString: text, extraInfo: null_mut() });
    }
    let args = JavaVMInitArgs {
        version: JNI_VERSION_10,
        nOptions: options.len().try_into()?,
        options: options.as_mut_ptr(),
        ignoreUnrecognized: false,
    };
    let (mut vm, mut env) = (null_mut(), null_mut());
    match unsafe { create(&mut vm, &mut env, &args) } {
        JNI_OK => print!("{}", unsafe { rules::transcript(env) }),
        code => return Err(format!("JNI_CreateJavaVM gave {code}").into()),
    }
    Ok(())
}
