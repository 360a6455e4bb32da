//! What `vm-loader` asks of the VM.

use vm_classfile::JavaStr;
use vm_classfile::link::Declaration;
use vm_classpath::EntryKind;
use vm_loader::{Blueprint, Error, Loader, Request, Role};

use super::class::injected_fields;
use super::{Class, MethodRef};
use crate::memory::{Global, Handle, Ref};
use crate::trace;
use crate::vm::{Result, Unwind, Vm};

type ClassHandle = vm_loader::Class<Vm>;

/// What the VM makes of a constant.
pub enum Made {
    String(Global),
    /// The static method that does the work of an `invokedynamic`.
    CallSite(MethodRef),
    /// A method handle or a method type. They are only ever read as arguments of a call site.
    NoObject,
}

impl vm_loader::Vm for Vm {
    type Thread = Self;
    type ThreadId = ();
    type Error = Unwind;
    type ClassData = Class;
    type LoaderData = ();
    type Constant = Made;

    fn thread_id(_: &Self) {}

    fn thread_name(vm: &mut Self) -> String {
        vm.text(vm.get(vm.thread, "name"))
    }

    fn block(_: &mut Self) {
        unreachable!("the only thread has nobody to wait for");
    }

    fn wake((): &()) {}

    /// As the JDK's loaders do: a module's package is searched in that module alone.
    fn load_class(
        vm: &mut Self,
        loader: Loader<Self>,
        name: JavaStr<'_>,
    ) -> Result<Option<ClassHandle>> {
        let (registry, home) = (vm.classes.registry, vm.classes.loader_of_module(name));
        if let Some(home) = home.filter(|&home| home != loader && loader.role() != Role::Boot) {
            return registry
                .find(vm, home, name)?
                .map(Some)
                .ok_or_else(|| vm.throw_not_found(name));
        }
        let is_its_own = home.unwrap_or(vm.classes.system) == loader;
        // To `java` too, a class that cannot be read is not there.
        let found = is_its_own.then(|| vm.class_path.find_class(name).ok()?).flatten();
        match found.filter(|found| (found.entry.kind() == EntryKind::Image) == home.is_some()) {
            Some(found) => {
                let bytes = found.bytes;
                registry.define(vm, loader, Some(name), bytes).map(Some)
            }
            None if loader.role() == Role::Boot => Ok(None),
            None => Err(vm.throw_not_found(name)),
        }
    }

    fn with_loader_locked<T>(
        _: &mut Self,
        _: Loader<Self>,
        _: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        unreachable!("the JDK's loaders are parallel capable")
    }

    fn injected_fields(class: JavaStr<'_>) -> &'static [Declaration<'static>] {
        injected_fields(class)
    }

    fn class_data(vm: &mut Self, class: Blueprint<'_, ClassHandle, Loader<Self>>) -> Result<Class> {
        let statics = class.layout.statics();
        let references = [&[0], statics.references()].concat();
        let statics = vm.heap.take_permanent(statics.size() as usize, &references);
        statics.map(Class::new).ok_or_else(|| vm.throw_out_of_memory("Metaspace"))
    }

    fn class_added(vm: &mut Self, class: ClassHandle) -> Result<()> {
        class.data().identify(vm.classes.next_id(), class);
        vm.classes.all.push(class.data());
        if let Some(file) = class.file() {
            trace::Trc_VM_classLoaded!(
                vm.telemetry.trace,
                class.name().as_bytes(),
                file.bytes().len()
            );
        }
        vm.jit.map_or(Ok(()), |jit| vm.add_record(jit, class.data()))
    }

    fn set_constant_fields(vm: &mut Self, class: ClassHandle) -> Result<()> {
        let class = class.data();
        for (declared, field) in class.file().fields().zip(class.fields()) {
            if let Some(index) = declared.constant_value() {
                let constant = vm.resolve_constant(class, index)?;
                vm.heap.store(class.statics + field.offset, field.storage, constant.value(vm));
            }
        }
        Ok(())
    }

    fn run_initializer(vm: &mut Self, class: ClassHandle) -> Result<()> {
        trace::Trc_VM_initialize_Entry!(vm.telemetry.trace, class.name().as_bytes());
        let initializer = class.data().declared_method("<clinit>()V");
        let result = initializer.map_or(Ok(()), |it| vm.call_method(it, &[]).map(drop));
        trace::Trc_VM_initialize_Exit!(vm.telemetry.trace, class.name().as_bytes());
        result
    }

    fn initialization_failed(vm: &mut Self, class: ClassHandle, _: &Unwind, summary: &Error) {
        let thrown = vm.catch();
        // This runs Java code, whose own failure must not replace the first.
        class.data().failure.set(vm.with_trace_of(summary, &thrown).ok());
        vm.exception = thrown.get();
    }

    fn throw_summary(vm: &mut Self, class: ClassHandle, summary: &Error) -> Unwind {
        match class.data().failure.get() {
            Some(Global(saved)) => vm.throw_object(vm.heap.reference(saved)),
            None => <Self as vm_loader::Vm>::throw(vm, summary, None),
        }
    }

    fn make_constant(
        vm: &mut Self,
        class: ClassHandle,
        request: Request<'_, ClassHandle, Made>,
    ) -> Result<Made> {
        match request {
            Request::String(text) => vm.intern(text.utf16()).map(Made::String),
            Request::MethodType(_) | Request::MethodHandle { .. } => Ok(Made::NoObject),
            Request::Adapter { .. } => Err(vm.unsupported("method handles and variable handles")),
            Request::Dynamic(_) => Err(vm.unsupported("dynamic constants")),
            Request::CallSite { bootstrap, .. } => {
                let linked = vm.link_dynamic(class.data(), bootstrap.index);
                linked.map(Made::CallSite).map_err(|failure| vm.throw_linkage(failure))
            }
        }
    }

    fn throw(vm: &mut Self, error: &Error, cause: Option<Unwind>) -> Unwind {
        let cause = match cause {
            Some(Unwind::Exception) => Some(vm.catch()),
            Some(exit) => return exit,
            None => None,
        };
        let thrown = match error.message() {
            Some(message) => vm.throw(error.class_name(), message),
            None => vm.throw_without_message(error.class_name()),
        };
        if let (Unwind::Exception, Some(cause)) = (thrown, cause) {
            vm.set(vm.exception, "cause", cause.get());
        }
        thrown
    }

    fn describe(vm: &mut Self, thrown: &Unwind) -> Option<Error> {
        let Unwind::Exception = thrown else { return None };
        // A throwable without a cause has itself there.
        let cause = Some(vm.get::<Ref>(vm.exception, "cause"))
            .filter(|&it| !it.is_null() && it != vm.exception);
        Some(vm.description(vm.exception).with_cause(cause.map(|it| vm.description(it))))
    }

    fn discard(vm: &mut Self, _: Unwind) {
        vm.catch();
    }

    /// The VM writes the code of hidden classes itself, once their host has passed the checks.
    fn waives_access(_: ClassHandle, user: ClassHandle) -> bool {
        user.is_hidden()
    }

    fn timers(vm: &Self) -> Option<&vm_perf::ThreadTimers> {
        Some(&vm.telemetry.timers)
    }
}

impl Vm {
    #[cold]
    fn throw_not_found(&mut self, name: JavaStr<'_>) -> Unwind {
        self.throw("java/lang/ClassNotFoundException", name.to_dotted())
    }

    fn description(&self, throwable: Ref) -> Error {
        let (class, message) =
            (self.class_of(throwable), self.get::<Ref>(throwable, "detailMessage"));
        let error = Error::new(class.handle().error_kind(), class.name().to_string());
        if message.is_null() { error } else { error.with_message(self.text(message)) }
    }

    fn with_trace_of(&mut self, summary: &Error, thrown: &Handle) -> Result<Global> {
        let made =
            self.new_throwable(summary.class_name(), summary.message().unwrap_or_default())?;
        let trace = self.call(thrown, "getStackTrace()[Ljava/lang/StackTraceElement;", &[])?;
        let trace = self.hold(trace.get());
        self.call(&made, "setStackTrace([Ljava/lang/StackTraceElement;)V", &[&trace])?;
        self.new_global(made.get())
    }
}
