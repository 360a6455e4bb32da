//! A jimage, plain or compressed.
#![no_main]

use jvmkit_fuzz::{options, read_everything};
use vm_classpath::{Bytes, Image};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(image) = Image::from_bytes("modules", Bytes::copy_from_slice(bytes), &options()) else {
        return;
    };
    read_everything(&image);
    for module in image.modules() {
        let _ = image.read_in_module(module, "module-info.class");
    }
});
