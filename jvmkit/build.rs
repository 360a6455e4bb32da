//! Generates the tracepoint calls of `--trace`.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "trace")]
    if let Err(error) = vm_trace::codegen::Generator::new().file("sweep.tdf").build() {
        println!("cargo::error={error}");
    }
}
