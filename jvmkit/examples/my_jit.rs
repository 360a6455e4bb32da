//! A backend with the whole command line of `jvmkit ctw`, and an option of its own.

use jvmkit::{Backend, BackendError, Context, Method, SweepCommand};

struct MyJit {
    max_size: usize,
}

impl Backend for MyJit {
    /// The buffer that one thread emits code into.
    type Worker = Vec<u8>;

    fn worker(&self) -> Vec<u8> {
        Vec::new()
    }

    fn method(
        &self,
        out: &mut Vec<u8>,
        class: &mut Context<'_>,
        method: Method<'_>,
    ) -> Result<(), BackendError> {
        let bytecode = method.code().ok_or("no code")?.bytecode();
        if bytecode.len() > self.max_size {
            return Err("the method is too large".into());
        }
        out.clear();
        out.extend_from_slice(bytecode); // A real compiler would translate it.
        class.compiled(out.len());
        Ok(())
    }

    fn compiles(&self) -> bool {
        true
    }
}

fn main() -> std::process::ExitCode {
    SweepCommand::new("my_jit", "Compile the world with my JIT.")
        .option("max-size", "BYTES", "Refuse methods with more bytecode")
        .main(|options| Ok(MyJit { max_size: options.value("max-size")?.unwrap_or(usize::MAX) }))
}
