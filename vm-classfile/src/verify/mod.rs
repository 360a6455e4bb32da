//! The bytecode verifiers (JVMS 4.10).
//!
//! Classes from version 50 on are type-checked against their stack maps. Older ones, which may
//! have subroutines, are verified by type inference. Version 50 falls back from the first to the
//! second.

mod boundaries;
mod check;
mod context;
mod execute;
mod frame;
mod handlers;
mod infer;
mod method_types;
mod names;
mod oracle;
mod subtyping;
mod ty;

use core::convert::Infallible;
use core::ops::ControlFlow;

use self::check::{Refusal, TypeChecker};
use self::context::{ClassMemory, Context};
use self::execute::Rules;
use self::infer::TypeInference;
pub use self::method_types::{FrameTypes, MethodTypes, SlotType};
use self::oracle::{AskVm, Oracle, Trusting};
use crate::{ClassFile, Failure, Hierarchy, JavaStr, JavaString, Method, Options, Result};

/// The release whose classes were the first with stack maps, and the last that may do without.
const FALLBACK_RELEASE: u16 = 6;

/// Verifies classes. It is only scratch memory: keep one for each thread, and use another when a
/// callback verifies a second class.
#[derive(Debug, Default)]
pub struct Verifier {
    class: ClassMemory,
    checker: TypeChecker,
    inference: TypeInference,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Checking,
    Inference,
}

impl Verifier {
    /// A verifier that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Verifies every method of a class that has passed the format check, and stops at the first
    /// failure. `this` is the VM's handle on the class.
    ///
    /// A VM verifies the superclass and the superinterfaces first; this call does not.
    pub fn verify<H: Hierarchy>(
        &mut self,
        class: &ClassFile<'_>,
        this: &H::Class,
        vm: &mut H,
        options: Options,
    ) -> Result<(), Failure<H::Error>> {
        let first =
            self.verify_each(class, this, vm, options, |_, failure| ControlFlow::Break(failure));
        first.break_value().map_or(Ok(()), Err)
    }

    /// Like [`verify`](Self::verify), but shows `report` each method that fails, with its first
    /// failure, and goes on for as long as `report` wants.
    pub fn verify_each<'c, H: Hierarchy, B>(
        &mut self,
        class: &'c ClassFile<'c>,
        this: &H::Class,
        vm: &mut H,
        options: Options,
        mut report: impl FnMut(Method<'c>, Failure<H::Error>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        if options.trusted || class.methods().len() == 0 {
            return ControlFlow::Continue(());
        }
        let release = class.version().release();
        let mut oracle = AskVm::new(vm, this, class.name());
        let mut way = if release < FALLBACK_RELEASE { Way::Inference } else { Way::Checking };
        // Methods that were reported before a fallback, and are not tried again.
        let mut reported = alloc::vec::Vec::new();
        self.class.reset(class);

        let mut methods = class.methods();
        while let Some(method) = methods.next() {
            if reported.binary_search(&method.position()).is_ok() {
                continue;
            }
            let Err(refusal) = self.verify_method(method, &mut oracle, way) else { continue };
            let failure = oracle.parked.cause(method.blame(refusal.error));
            let may_fall_back = way == Way::Checking && release == FALLBACK_RELEASE;
            if may_fall_back && refusal.may_fall_back && matches!(failure, Failure::Java(_)) {
                (way, methods) = (Way::Inference, class.methods());
                self.class.forget_protection(class);
                continue;
            }
            if may_fall_back {
                reported.push(method.position());
            }
            report(method, failure)?;
        }
        ControlFlow::Continue(())
    }

    fn verify_method(
        &mut self,
        method: Method<'_>,
        oracle: &mut dyn Oracle,
        way: Way,
    ) -> Result<(), Refusal> {
        let Some(code) = method.code() else { return Ok(()) };
        let mut cx = Context::new(method.class(), &mut self.class, oracle);
        match way {
            Way::Checking => self.checker.check(&mut cx, method, &code, |_, _| Ok(())),
            Way::Inference => {
                Ok(self.inference.infer(&mut cx, method, &code, Rules::Inference, None)?)
            }
        }
    }

    /// The types in a method as its `StackMapTable` declares them, and as they follow from that
    /// between its frames. It loads no class, and so proves nothing about subtypes.
    ///
    /// A method without code has no types. One that needs a stack map and has none gives an error:
    /// use [`infer_types`](Self::infer_types) for classes before version 51.
    pub fn declared_types(&mut self, method: Method<'_>) -> Result<MethodTypes> {
        let mut types = MethodTypes::default();
        let Some(code) = method.code() else { return Ok(types) };
        self.class.reset(method.class());
        let mut oracle = Trusting::new(|a: JavaStr<'_>, _: JavaStr<'_>| {
            Ok::<_, Infallible>(JavaString::from(a))
        });
        let mut cx = Context::new(method.class(), &mut self.class, &mut oracle);
        let checked =
            self.checker.check(&mut cx, method, &code, |at, frame| types.record(at, frame));
        checked.map_err(|refusal| method.blame(refusal.error))?;
        Ok(types.finish(&self.class.names, None))
    }

    /// The types in a method as they follow from its instructions alone. It loads no class, and
    /// so proves nothing about subtypes.
    ///
    /// Where paths meet with two different classes, neither of them `java/lang/Object`,
    /// `common_superclass` names the class that stands for both. If either is an interface, that
    /// is `java/lang/Object`.
    pub fn infer_types<E>(
        &mut self,
        method: Method<'_>,
        common_superclass: impl FnMut(JavaStr<'_>, JavaStr<'_>) -> Result<JavaString, E>,
    ) -> Result<MethodTypes, Failure<E>> {
        let mut types = MethodTypes::default();
        let Some(code) = method.code() else { return Ok(types) };
        self.class.reset(method.class());
        let mut oracle = Trusting::new(common_superclass);
        let mut cx = Context::new(method.class(), &mut self.class, &mut oracle);
        let inferred = self.inference.infer(
            &mut cx,
            method,
            &code,
            Rules::Lenient,
            Some(&mut |at, frame| types.record(at, frame)),
        );
        inferred.map_err(|error| oracle.parked.cause(method.blame(error)))?;
        Ok(types.finish(&self.class.names, Some(self.inference.locals())))
    }
}
