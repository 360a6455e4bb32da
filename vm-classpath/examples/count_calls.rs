//! A backend that counts the calls in the JDK, or in the jars that are named.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use vm_classfile::Method;
use vm_classpath::sweep::{Backend, BackendError, Context, Sweep};
use vm_classpath::{ClassPath, Jdk};

struct CountCalls(AtomicUsize);

impl Backend for CountCalls {
    /// A compiler would keep its buffers here, and a VM its attached thread.
    type Worker = ();

    fn worker(&self) {}

    fn method(
        &self,
        (): &mut (),
        _: &mut Context<'_>,
        method: Method<'_>,
    ) -> Result<(), BackendError> {
        let mut calls = 0;
        for instruction in method.code().ok_or("no code")?.instructions() {
            calls += usize::from(instruction?.opcode.mnemonic().starts_with("invoke"));
        }
        self.0.fetch_add(calls, Relaxed);
        Ok(())
    }
}

fn main() -> Result<(), BackendError> {
    let jdk = Jdk::discover()?.ok_or("no JDK: set JAVA_HOME")?;
    let opened = ClassPath::builder().jdk(&jdk).targets(std::env::args_os().skip(1)).open()?;
    let backend = CountCalls(AtomicUsize::new(0));
    let plan = Sweep::new(&opened).threads(4).plan()?;
    let summary = plan.run(&backend, |_verdict| ControlFlow::Continue(()))?;
    println!("{} calls in {} methods", backend.0.into_inner(), summary.methods());
    Ok(())
}
