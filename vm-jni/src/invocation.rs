//! The invocation interface: the functions of a `JavaVM *`.

use std::mem::offset_of;
use std::ptr::NonNull;

use jni_sys::{JNI_EDETACHED, JNI_EVERSION, JNI_OK, JNIInvokeInterface_, jint};

use crate::entry::guard;
use crate::env::{Env, InvokeTable, JavaVm};
use crate::globals::{Globals, WeakGlobals};
use crate::java::ascii;
use crate::raw::{Output, Text};
use crate::reference::Ref;
use crate::table::{native_table, put};
use crate::version::Version;
use crate::vm::{AttachArgs, Vm};

impl JavaVm {
    /// A VM whose JNI functions call `V`. It tells C that it has `version`, and all before that.
    pub const fn new<V: Vm>(version: Version) -> Self {
        Self {
            invoke_table: const { &invoke_table::<V>() },
            native_table: const { &native_table::<V>() },
            version,
            globals: Globals::new(),
            weak_globals: WeakGlobals::new(),
        }
    }
}

const fn invoke_table<V: Vm>() -> InvokeTable {
    let mut table: InvokeTable = [None; _];
    macro_rules! functions {
        ($($name:ident = $function:expr,)*) => {$(
            put(&mut table, offset_of!(JNIInvokeInterface_, v1_4.$name), $function as *const ());
        )*};
    }
    functions! {
        DestroyJavaVM = destroy::<V>,
        AttachCurrentThread = attach::<V, false>,
        AttachCurrentThreadAsDaemon = attach::<V, true>,
        DetachCurrentThread = detach::<V>,
        GetEnv = get_env::<V>,
    }
    table
}

/// `JavaVMAttachArgs`.
#[repr(C)]
struct RawAttachArgs {
    version: Version,
    name: Text,
    group: Option<Ref>,
}

type EnvOutput = Output<Option<NonNull<Env>>>;

fn status<V: Vm, T>(code: impl FnOnce() -> Result<T, jint>) -> jint {
    guard::<V, _>(code).err().unwrap_or(JNI_OK)
}

fn give_env<V: Vm>(to: EnvOutput, code: impl FnOnce() -> Result<NonNull<Env>, jint>) -> jint {
    status::<V, _>(|| {
        let env = code();
        to.fill([env.ok()]);
        env
    })
}

fn attached<V: Vm>(vm: &JavaVm, args: AttachArgs<'_>) -> Result<NonNull<Env>, jint> {
    V::current_env(vm).map_or_else(|| V::attach(vm, args), Ok)
}

extern "C" fn attach<V: Vm, const IS_DAEMON: bool>(
    vm: &JavaVm,
    env: EnvOutput,
    args: Option<&RawAttachArgs>,
) -> jint {
    // HotSpot ignores arguments of a version that it does not know. Those of 1.1 had no name.
    let args = args.filter(|it| it.version > Version::FIRST && vm.version().supports(it.version));
    let (name, group) = args.map_or((None, None), |args| (args.name.get(), args.group));
    give_env::<V>(env, || attached::<V>(vm, AttachArgs { name, group, is_daemon: IS_DAEMON }))
}

extern "C" fn detach<V: Vm>(vm: &JavaVm) -> jint {
    status::<V, _>(|| V::current_env(vm).map_or(Ok(()), |_| V::detach(vm)))
}

extern "C" fn get_env<V: Vm>(vm: &JavaVm, env: EnvOutput, version: Version) -> jint {
    give_env::<V>(env, || {
        let env = V::current_env(vm).ok_or(JNI_EDETACHED)?;
        if vm.version().supports(version) { Ok(env) } else { Err(JNI_EVERSION) }
    })
}

extern "C" fn destroy<V: Vm>(vm: &JavaVm) -> jint {
    let args = AttachArgs { name: Some(ascii("DestroyJavaVM")), group: None, is_daemon: false };
    status::<V, _>(|| attached::<V>(vm, args).and_then(|_| V::destroy(vm)))
}
