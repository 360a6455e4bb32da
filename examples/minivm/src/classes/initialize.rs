//! Linking and initialising a class (JVMS 5.4, 5.5).

use vm_classfile::link::{Tables, initialized_before};
use vm_classfile::verify::Verifier;

use super::{ClassRef, Constant, Origin, State};
use crate::memory::{Global, Handle, Ref};
use crate::trace;
use crate::vm::{Result, Unwind, Vm};

const INITIALIZER_ERROR: &str = "java/lang/ExceptionInInitializerError";

impl Vm {
    /// Verifies a class, after its supertypes.
    pub fn link(&mut self, class: ClassRef) -> Result<()> {
        let State::Loaded = class.state.get() else { return Ok(()) };
        for supertype in class.superclass.iter().chain(&class.interfaces) {
            self.link(supertype)?;
        }
        if class.origin == Origin::Application {
            // The verifier may load classes, and so come back here: it cannot be a shared one.
            let verified = self.timed(
                |telemetry| &telemetry.classes.verify,
                |vm| Verifier::new().verify(&class.file, &class, vm, class.origin.checks()),
            );
            verified.map_err(|failure| self.throw_linkage(failure))?;
        }
        self.timed(|telemetry| &telemetry.classes.link, |vm| vm.tables(class));
        class.state.set(State::Linked);
        Ok(())
    }

    /// A class's vtable and itables.
    pub fn tables(&self, class: ClassRef) -> &'static Tables<ClassRef> {
        class.tables.get_or_init(|| {
            Tables::new(self, &class, class.superclass.map(|superclass| self.tables(superclass)))
        })
    }

    pub fn initialized_class(&mut self, name: &str) -> Result<ClassRef> {
        let class = self.load_class(name)?;
        self.initialize(class)?;
        Ok(class)
    }

    /// Makes a class ready for use. With one thread, a class that is on its way counts as ready.
    #[inline]
    pub fn initialize(&mut self, class: ClassRef) -> Result<()> {
        match class.state.get() {
            State::Initialized | State::Initializing => Ok(()),
            State::Loaded | State::Linked => self.initialize_now(class),
            State::Failed(cause) => Err(self.throw_failed_before(class, cause)),
        }
    }

    #[cold]
    fn initialize_now(&mut self, class: ClassRef) -> Result<()> {
        self.link(class)?;
        let failure = self.new_global(Ref::NULL)?;
        class.state.set(State::Initializing);
        trace::Trc_VM_initialize_Entry!(self.telemetry.trace, class.name().as_bytes());
        let result = self.timed(|all| &all.classes.initialize, |vm| vm.run_initializers(class));
        trace::Trc_VM_initialize_Exit!(self.telemetry.trace, class.name().as_bytes());

        let Err(Unwind::Exception) = result else {
            class.state.set(State::Initialized);
            return result;
        };
        class.state.set(State::Failed(failure));
        let mut thrown = self.catch();
        match self.summarize_failure(&thrown) {
            Ok(summary) => self.heap.set_reference(failure.0, summary.get()),
            // The summary runs Java code, whose exception must not replace the first.
            Err(Unwind::Exception) => drop(self.catch()),
            Err(other) => return Err(other),
        }
        let error = self.load_class("java/lang/Error")?;
        if !self.is_instance(thrown.get(), error) {
            let constructor = "<init>(Ljava/lang/Throwable;)V";
            thrown = self.construct(INITIALIZER_ERROR, constructor, &[&thrown])?;
        }
        Err(self.throw_object(thrown.get()))
    }

    fn run_initializers(&mut self, class: ClassRef) -> Result<()> {
        for (declared, field) in class.file.fields().zip(&class.fields) {
            if let Some(index) = declared.constant_value().filter(|_| declared.flags().is_static())
            {
                let constant: Constant = self.resolve_constant(class, index)?;
                self.heap.store(class.statics + field.offset, field.storage, constant.value(self));
            }
        }
        for supertype in initialized_before(self, &class) {
            self.initialize(supertype)?;
        }
        match class.declared_method("<clinit>()V") {
            Some(initializer) => self.call_method(initializer, &[]).map(drop),
            None => Ok(()),
        }
    }

    /// What HotSpot remembers of an initialiser's exception: its text and its trace.
    fn summarize_failure(&mut self, thrown: &Handle) -> Result<Handle> {
        let mut text = format!("Exception {}", self.class_of(thrown.get()));
        let message: Ref = self.get(thrown.get(), "detailMessage");
        if !message.is_null() {
            text = format!("{text}: {}", self.text(message));
        }
        let summary =
            self.new_throwable(INITIALIZER_ERROR, &format!("{text} [in thread \"main\"]"))?;
        let trace = self.call(thrown, "getStackTrace()[Ljava/lang/StackTraceElement;", &[])?;
        let trace = self.hold(trace.get());
        self.call(&summary, "setStackTrace([Ljava/lang/StackTraceElement;)V", &[&trace])?;
        Ok(summary)
    }

    #[cold]
    fn throw_failed_before(&mut self, class: ClassRef, Global(cause): Global) -> Unwind {
        let cause = self.hold(self.heap.reference(cause));
        let message = format_args!("Could not initialize class {class}");
        self.throw_caused("java/lang/NoClassDefFoundError", message, &cause)
    }
}
