//! Turns `minivm.tdf` into tracepoint macros, and has both products answer to the name `libjvm.so`.

fn main() -> Result<(), vm_trace::Error> {
    // The JDK's libraries ask for that name. A loaded file that has it serves them, even a program.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libjvm.so");
    println!("cargo::rustc-link-arg-bins=-Wl,-soname,libjvm.so,--export-dynamic");
    // See `src/heap/address_space.rs`.
    println!("cargo::rustc-link-arg-cdylib=-Wl,--wrap=mmap");
    println!("cargo::rustc-link-arg-bins=-Wl,--wrap=mmap");
    vm_trace::codegen::Generator::new().file("minivm.tdf").build()
}
