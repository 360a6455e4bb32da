#![doc = include_str!("../README.md")]

// Lowest first. The vocabulary and the machine:
mod kind;
mod chars;
mod version;
mod machine;
mod variadic;
// References, and what holds them:
mod reference;
mod slots;
mod locals;
mod globals;
mod env;
// From Java to C:
mod mangle;
mod library;
mod signature;
// From C to Java:
mod vm;
mod raw;
mod entry;
mod java;
mod functions;
mod table;
mod invocation;
mod init_args;

pub use jni_sys as sys;

pub use self::chars::Chars;
pub use self::env::{Env, JavaVm};
pub use self::globals::{Globals, WeakGlobals};
pub use self::init_args::{InitArgs, InitOption};
pub use self::kind::Kind;
pub use self::library::{Library, LibraryError};
pub use self::locals::{Locals, Mark};
pub use self::mangle::{long_name, short_name};
pub use self::reference::{Ref, RefKind};
pub use self::signature::Signature;
pub use self::version::Version;
pub use self::vm::{AttachArgs, Loader, Target, Thrown, Vm};
