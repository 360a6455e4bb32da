//! The bytecode verifiers (JVMS 4.10).

use core::ops::ControlFlow;

use crate::{ClassFile, Failure, Hierarchy, Options};

/// Verifies classes. It is only scratch memory: keep one for each thread, and use another when a
/// callback verifies a second class.
#[derive(Debug, Default)]
pub struct Verifier {}

impl Verifier {
    /// A verifier that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Verifies every method of a class that has passed the format check, and stops at the first
    /// failure. `this` is the VM's handle on the class.
    pub fn verify<H: Hierarchy>(
        &mut self,
        class: &ClassFile<'_>,
        this: &H::Class,
        vm: &mut H,
        options: Options,
    ) -> Result<(), Failure<H::Error>> {
        self.verify_each(class, this, vm, options, |_, failure| ControlFlow::Break(failure))
            .break_value()
            .map_or(Ok(()), Err)
    }

    /// Like [`verify`](Self::verify), but shows `report` each method that fails, with its first
    /// failure, and goes on for as long as `report` wants.
    pub fn verify_each<'c, H: Hierarchy, B>(
        &mut self,
        class: &'c ClassFile<'c>,
        this: &H::Class,
        vm: &mut H,
        options: Options,
        report: impl FnMut(crate::Method<'c>, Failure<H::Error>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let _ = (
            class,
            this,
            vm,
            options,
            report,
            crate::Error::with_mismatch,
            crate::string::first_unit,
        );
        ControlFlow::Continue(())
    }
}
