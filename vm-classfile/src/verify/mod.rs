//! The bytecode verifiers (JVMS 4.10).
//!
//! Classes from version 50 on are type-checked against their stack maps. Older ones, which may
//! have subroutines, are verified by type inference. Version 50 falls back from the first to the
//! second.

// Lowest first: types and frames, what a class and the VM say about types, what instructions do
// to frames, and the two verifiers.
mod ty;
mod recent;
mod names;
mod frame;
mod boundaries;
mod oracle;
mod context;
mod subtyping;
mod handlers;
mod method_types;
mod execute;
mod check;
mod infer;

use core::convert::Infallible;
use core::ops::ControlFlow;

use self::check::{Rejection, TypeChecker};
use self::context::{ClassMemory, Context};
use self::execute::Rules;
use self::frame::Observer;
use self::infer::TypeInference;
pub use self::method_types::{FrameTypes, MethodTypes, SlotType};
use self::oracle::{AskVm, Oracle, Trusting};
use crate::flaw::Way;
use crate::{
    ClassFile, ErrorKind, Failure, Hierarchy, JavaStr, JavaString, Method, Options, Result,
};

/// The release whose classes were the first with stack maps, and the last that may do without.
const FALLBACK_RELEASE: u16 = 6;

/// Verifies classes. It is only scratch memory: keep one for each thread, and use another when a
/// callback verifies a second class.
///
/// ```
/// use vm_classfile::verify::Verifier;
/// use vm_classfile::{Loader, Options};
/// # use vm_classfile::{PoolIndex, build::ClassBuilder};
/// # let object = ClassBuilder::new("java/lang/Object").superclass(PoolIndex(0)).build()?;
/// # let main = ClassBuilder::new("Main").default_constructor().build()?;
/// # let read = |name: &[u8]| Some(if name == b"Main" { main.clone() } else { object.clone() });
///
/// let mut loader = Loader::new(|name| read(name.as_bytes()).map(Into::into));
/// let class = loader.load_class("Main")?;
/// let file = loader.file(class).clone();
/// Verifier::new().verify(&file, &class, &mut loader, Options::new())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct Verifier {
    class: ClassMemory,
    checker: TypeChecker,
    inference: TypeInference,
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
        // If the second try fails too, HotSpot throws its error with the message of the first.
        let mut first_try = None;
        self.class.reset(class);

        let mut methods = class.methods();
        while let Some(method) = methods.next() {
            if reported.binary_search(&method.position()).is_ok() {
                continue;
            }
            let verdict = match way {
                Way::Checking => self.check_method(method, &mut oracle, None),
                Way::Inference => self.infer_method(method, &mut oracle),
            };
            let Err(rejection) = verdict else { continue };
            let code = method.code().map_or(&[][..], |code| code.bytecode());
            let mut error = method.blame(rejection.error.found_by(way, code));
            if error.kind() != ErrorKind::Linkage {
                error = error.worded_as(first_try.clone());
            }
            let failure = oracle.parked.cause(error);
            let may_fall_back = way == Way::Checking && release == FALLBACK_RELEASE;
            if may_fall_back
                && rejection.may_fall_back
                && let Failure::Java(error) = failure
            {
                first_try = Some(error);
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

    #[inline(never)]
    fn check_method(
        &mut self,
        method: Method<'_>,
        oracle: &mut dyn Oracle,
        observe: Option<&mut Observer<'_>>,
    ) -> Result<(), Rejection> {
        let Some(code) = method.code() else { return Ok(()) };
        let mut cx = Context::new(method.class(), &mut self.class, oracle);
        self.checker.check(&mut cx, method, &code, observe)
    }

    #[inline(never)]
    fn infer_method(
        &mut self,
        method: Method<'_>,
        oracle: &mut dyn Oracle,
    ) -> Result<(), Rejection> {
        let Some(code) = method.code() else { return Ok(()) };
        let mut cx = Context::new(method.class(), &mut self.class, oracle);
        Ok(self.inference.infer(&mut cx, method, &code, Rules::Inference, None)?)
    }

    /// The types in a method as its `StackMapTable` declares them, and as they follow from that
    /// between its frames. It loads no class, and so proves nothing about subtypes.
    ///
    /// A method without code has no types. One that needs a stack map and has none gives an error:
    /// use [`infer_types`](Self::infer_types) for classes before version 51.
    ///
    /// ```
    /// use vm_classfile::verify::{SlotType, Verifier};
    /// use vm_classfile::{ClassFile, CodeOffset};
    /// # let bytes = vm_classfile::build::ClassBuilder::new("a/B").default_constructor().build()?;
    ///
    /// let class = ClassFile::parse(&bytes)?;
    /// let types = Verifier::new().declared_types(class.find_method("<init>", "()V").unwrap())?;
    /// // After `aload_0`, and before the call of `super()`.
    /// assert!(types.at(CodeOffset(1)).unwrap().stack().eq([SlotType::UninitializedThis]));
    /// # Ok::<(), vm_classfile::Error>(())
    /// ```
    pub fn declared_types(&mut self, method: Method<'_>) -> Result<MethodTypes> {
        let mut types = MethodTypes::default();
        if method.code().is_none() {
            return Ok(types);
        }
        self.class.reset(method.class());
        let mut oracle = Trusting::new(|a: JavaStr<'_>, _: JavaStr<'_>| {
            Ok::<_, Infallible>(JavaString::from(a))
        });
        let checked =
            self.check_method(method, &mut oracle, Some(&mut |at, frame| types.record(at, frame)));
        checked.map_err(|rejection| method.blame(rejection.error))?;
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
