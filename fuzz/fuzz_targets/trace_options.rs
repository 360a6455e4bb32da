//! `-Xtrace` options. They go to a running engine, which parses `output=` but opens no file.
#![no_main]

use std::io;

use jvmkit_fuzz::scratch;
use vm_trace::Engine;

#[allow(unused)]
mod trace {
    include!("../../vm-trace/tests/demo/wire.rs");
}

libfuzzer_sys::fuzz_target!(|options: &str| {
    // That option would read whichever file the fuzzer names.
    if options.to_ascii_lowercase().contains("properties") {
        return;
    }
    let builder = Engine::builder().components(trace::COMPONENTS).dump_directory(scratch());
    let engine = builder.console(io::sink()).build().unwrap();
    let before = destinations();
    if let Err(error) = engine.configure(options) {
        assert!(!error.to_string().contains(char::is_control), "{error:?}");
        assert_eq!(destinations(), before, "refused options took effect");
    }
    let _ = engine.unknown_components();
    let _ = engine.shutdown();
});

fn destinations() -> Vec<u8> {
    trace::COMPONENTS.iter().flat_map(|component| component.destinations()).collect()
}
