//! Turns `minivm.tdf` into tracepoint macros.

fn main() -> Result<(), vm_trace::Error> {
    vm_trace::codegen::Generator::new().file("minivm.tdf").build()
}
