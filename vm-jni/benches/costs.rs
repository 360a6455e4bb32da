//! What a native call costs in this crate, without the VM's transitions.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "it plays a VM's part")]

#[allow(dead_code)]
#[path = "../tests/it/toy/mod.rs"]
mod toy;

use std::num::NonZeroUsize;
use std::ptr::NonNull;

use divan::{Bencher, black_box};
use vm_classfile::JavaStr;
use vm_classfile::descriptor::MethodDescriptor;
use vm_jni::{Env, Locals, Ref, Signature};

fn main() {
    divan::main();
}

#[divan::bench(sample_size = 1000)]
fn frame_of_two_locals(bencher: Bencher) {
    let locals = Locals::new();
    bencher.bench_local(|| {
        let mark = black_box(&locals).mark();
        black_box([(); 2].map(|()| locals.push(NonZeroUsize::MIN)));
        locals.release(mark);
    });
}

#[divan::bench]
fn call_with_one_argument(bencher: Bencher) {
    native_call(bencher, "(I)I");
}

#[divan::bench]
fn call_with_twelve_arguments(bencher: Bencher) {
    native_call(bencher, "(IJFDIJFDIJFD)I");
}

fn native_call(bencher: Bencher, descriptor: &str) {
    extern "C" fn first(_: &Env, _: Ref, first: i32) -> i32 {
        first
    }
    let (_, env) = toy::Toy::start();
    let descriptor = MethodDescriptor::parse(JavaStr::new(descriptor.as_bytes())).unwrap();
    let (signature, this) = (Signature::new(descriptor), env.locals().push(NonZeroUsize::MIN));
    let arguments = vec![1; signature.parameters().len()];
    let function = NonNull::new(first as *mut _).unwrap();
    bencher.bench_local(|| unsafe { black_box(&signature).call(function, env, this, &arguments) });
}
