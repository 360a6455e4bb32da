//! The functions of a `JavaVM *`, and the arguments that create one.

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

use vm_jni::sys::*;
use vm_jni::{InitArgs, Version};

use crate::toy::Toy;

fn named(name: &CStr) -> JavaVMAttachArgs {
    JavaVMAttachArgs { version: JNI_VERSION_1_2, name: name.as_ptr().cast_mut(), group: null_mut() }
}

#[test]
fn a_thread_attaches_once_to_each_vm() {
    let ((toy, main), (other, _)) = (Toy::start(), Toy::start());
    let thread = std::thread::spawn(move || unsafe {
        let (vm, mut env, mut again) = (toy.vm.as_raw(), null_mut(), null_mut());
        let table = &(**vm).v1_4;
        assert_eq!((table.GetEnv)(vm, &mut env, JNI_VERSION_1_2), JNI_EDETACHED);
        assert_eq!((table.DetachCurrentThread)(vm), JNI_OK);
        let (mut unwanted, mut args) = (named(c"unwanted"), named(c"worker"));
        assert_eq!((table.AttachCurrentThread)(vm, &mut env, (&raw mut unwanted).cast()), JNI_ERR);
        assert_eq!((table.AttachCurrentThreadAsDaemon)(vm, &mut env, (&raw mut args).cast()), 0);
        assert_eq!((table.AttachCurrentThread)(vm, &mut again, null_mut()), JNI_OK);
        assert!(env == again && env != main.as_raw().cast());

        let mut found = null_mut();
        assert_eq!((jni!(env.cast::<JNIEnv>(), GetJavaVM, &mut found), found), (JNI_OK, vm));
        assert_eq!((table.GetEnv)(other.vm.as_raw(), &mut again, JNI_VERSION_9), JNI_EDETACHED);
        assert_eq!(((table.GetEnv)(vm, &mut again, JNI_VERSION_1_1), again), (JNI_OK, env));
        const JVMTI: jint = 0x3001_0000;
        assert_eq!(((table.GetEnv)(vm, &mut again, JVMTI), again), (JNI_EVERSION, null_mut()));
        assert_eq!((table.DetachCurrentThread)(vm), JNI_OK);
        assert_eq!((table.DestroyJavaVM)(vm), JNI_OK);
    });
    thread.join().unwrap();
    let attached =
        [r#"attach Some("worker") false true"#, r#"attach Some("DestroyJavaVM") false false"#];
    assert_eq!(toy.heap().log[1..], [attached[0], attached[1], "destroy"]);
}

#[test]
fn a_release_has_its_version_and_those_before() {
    assert_eq!(
        [8, 17, 21, 25].map(|it| Version::of_release(it).0),
        [0x10008, 10 << 16, 21 << 16, 24 << 16]
    );
    let supported = |number| Version::of_release(17).supports(Version(number));
    assert_eq!([0x10006, 0x10007, 19 << 16, -1].map(supported), [true, false, false, false]);
}

#[test]
fn init_args_are_copied_or_refused() {
    let mut options = [c"-Xmx1g", c"exit"].map(|text| JavaVMOption {
        optionString: text.as_ptr().cast_mut(),
        extraInfo: 8 as *mut c_void,
    });
    let options = options.as_mut_ptr();
    let good = JavaVMInitArgs { version: 0x10002, nOptions: 2, options, ignoreUnrecognized: true };
    let read = |args: JavaVMInitArgs| unsafe { InitArgs::read((&raw const args).cast()) };
    let args = read(good).unwrap();
    let seen = Vec::from_iter(args.options.iter().map(|it| (it.text.to_str(), it.hook.addr())));
    assert_eq!(seen, [(Some("-Xmx1g"), 0), (Some("exit"), 8)]);
    assert!(args.ignore_unrecognized);
    assert_eq!(read(JavaVMInitArgs { version: 0x10001, ..good }).unwrap_err(), JNI_EVERSION);
    assert_eq!(read(JavaVMInitArgs { options: null_mut(), ..good }).unwrap_err(), JNI_EINVAL);
    assert_eq!(unsafe { InitArgs::read(null()) }.unwrap_err(), JNI_EINVAL);
}

#[test]
fn the_launcher_learns_the_stack_size() {
    #[repr(align(8))]
    struct Words([jint; 8]);
    let mut args = Words([JNI_VERSION_1_1, 0, 0, 0, 0, 0, 0, 0]);
    assert_eq!(unsafe { InitArgs::write_defaults((&raw mut args).cast(), 4096) }, JNI_ERR);
    assert_eq!(args.0, [JNI_VERSION_1_2, 0, 0, 0, 0, 0, 4096, 0]);
    assert_eq!(unsafe { InitArgs::write_defaults((&raw mut args).cast(), 1) }, JNI_OK);
    assert_eq!(args.0[6], 4096);
}
