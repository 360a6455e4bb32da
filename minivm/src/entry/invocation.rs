//! `JNI_CreateJavaVM` and its kin.
#![allow(unsafe_code, non_snake_case)]

use std::ffi::c_void;
use std::path::PathBuf;
use std::{env, mem};

use anyhow::{Context, Result, ensure};
use vm_classpath::{Jdk, split_arguments};
use vm_jni::sys::{self, JNI_EEXIST, JNI_EINVAL, JNI_ERR, JNI_OK, jint, jsize};
use vm_jni::{InitArgs, JavaVm, Version};

use super::{crash, startup};
use crate::console::warning;
use crate::model::Jvm;
use crate::natives::host::EXIT_HOOK;
use crate::options::{DEFAULT_STACK, Lacking, Options};
use crate::process::{self, LACKING};
use crate::release::Release;
use crate::state::{JAVA_VM, ThreadData};
use crate::threads::STACK_RESERVE;

/// Reads the options, with those of the environment around them.
pub fn read_options(words: Vec<String>, is_lenient: bool) -> Result<Options> {
    let [before, after] = ["JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"].map(|name| {
        let text =
            env::var_os(name).inspect(|text| warning!("Picked up {name}: {}", text.display()));
        let words = split_arguments(text.unwrap_or_default().as_encoded_bytes());
        words.into_iter().map(|word| word.to_string_lossy().into_owned())
    });
    Options::parse(before.chain(words).chain(after), is_lenient)
}

/// Opens the JDK at `home`, or else the one of `JAVA_HOME` or `PATH`.
pub fn open_jdk(home: Option<PathBuf>) -> Result<Jdk> {
    let jdk = match home {
        // The JDK's code expects a path without links or dots.
        Some(home) => Jdk::open(home.canonicalize().unwrap_or(home))?,
        None => Jdk::discover()?
            .context("there is no JDK: set JAVA_HOME, or give --jdk or -Djava.home")?,
    };
    let (first, last) = Release::SUPPORTED.into_inner();
    let (home, release) = (jdk.home().display(), jdk.release());
    ensure!(
        Release::SUPPORTED.contains(&release),
        "{home} is Java {release}; minivm runs {first} to {last}"
    );
    Ok(jdk)
}

/// Starts the VM on the running thread, which is then in native state.
pub fn create(options: Options, jdk: Jdk) -> Result<&'static ThreadData> {
    JAVA_VM.get_or_init(|| JavaVm::new::<Jvm>(Version::of_release(jdk.release().into())));
    ensure!(process::start(options, jdk), "a VM has started before");
    let data = startup::set_up()?;
    data.enter(startup::start_library);
    Ok(data)
}

/// The launcher does not say which JDK it belongs to.
fn launcher_home() -> Option<PathBuf> {
    let home = env::current_exe().ok()?.parent()?.parent()?.to_owned();
    home.join("lib/modules").exists().then_some(home)
}

/// # Safety
/// As the specification of JNI says.
#[unsafe(no_mangle)]
unsafe extern "C" fn JNI_CreateJavaVM(
    vm: &mut *mut sys::JavaVM,
    env: &mut *mut sys::JNIEnv,
    args: *const c_void,
) -> jint {
    if process::has_started() {
        return JNI_EEXIST;
    }
    // SAFETY: by the contract.
    let args = match unsafe { InitArgs::read(args) } {
        Ok(args) => args,
        Err(code) => return code,
    };
    crash::watch(true);
    let mut words = Vec::new();
    for option in &args.options {
        match &*option.text.to_string_lossy() {
            "exit" => {
                // SAFETY: JNI gives the hook this type.
                let hook =
                    unsafe { mem::transmute::<*mut c_void, extern "C" fn(jint)>(option.hook) };
                EXIT_HOOK.get_or_init(|| hook);
            }
            "abort" | "vfprintf" => {}
            word => words.push(word.to_owned()),
        }
    }
    let created = read_options(words, args.ignore_unrecognized)
        .map_err(|error| (error, JNI_EINVAL))
        .and_then(|options| {
            let home = options.property("java.home").map(PathBuf::from).or_else(launcher_home);
            open_jdk(home).and_then(|jdk| create(options, jdk)).map_err(|error| (error, JNI_ERR))
        });
    match created {
        Ok(data) => {
            (*vm, *env) = (data.env.vm().as_raw(), data.env.as_raw());
            JNI_OK
        }
        Err((error, code)) => {
            warning!("minivm: {error:#}");
            if error.is::<Lacking>() {
                std::process::exit(LACKING.into());
            }
            code
        }
    }
}

/// # Safety
/// As the specification of JNI says.
#[unsafe(no_mangle)]
unsafe extern "C" fn JNI_GetDefaultJavaVMInitArgs(args: *mut c_void) -> jint {
    // SAFETY: by the contract.
    unsafe { InitArgs::write_defaults(args, DEFAULT_STACK + STACK_RESERVE) }
}

#[unsafe(no_mangle)]
extern "C" fn JNI_GetCreatedJavaVMs(
    first: Option<&mut *mut sys::JavaVM>,
    room: jsize,
    count: Option<&mut jsize>,
) -> jint {
    if let (Some(first), Some(vm), 1..) = (first, JAVA_VM.get(), room) {
        *first = vm.as_raw();
    }
    if let Some(count) = count {
        *count = JAVA_VM.get().is_some().into();
    }
    JNI_OK
}
