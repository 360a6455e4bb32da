//! What `vm-loader` asks of the VM.

use vm_classfile::{Declaration, JavaStr};
use vm_loader::{Blueprint, Error, Loadable, Request};

use super::exceptions::describe;
use crate::model::{
    Class, ClassData, ClassExt, Constant, Jvm, Loader, LoaderData, Object, Slot, declared_spot,
    registry,
};
use crate::process::release;
use crate::state::{Result, Thread, ThreadHandle, Thrown, Upcalls};
use crate::telemetry::{telemetry, tracer};
use crate::trace;

impl vm_loader::Vm for Jvm {
    type Thread = Thread;
    type ThreadId = ThreadHandle;
    type Error = Thrown;
    type ClassData = ClassData;
    type LoaderData = LoaderData;
    type Constant = Constant;

    fn thread_id(thread: &Thread) -> ThreadHandle {
        thread.handle().clone()
    }

    fn thread_name(thread: &mut Thread) -> String {
        thread.thread_name()
    }

    fn block(thread: &mut Thread) {
        thread.block();
    }

    fn wake(thread: &ThreadHandle) {
        thread.wake();
    }

    fn load_class(thread: &mut Thread, loader: Loader, name: JavaStr<'_>) -> Result<Option<Class>> {
        thread.check_native_stack()?;
        let Some(loader) = thread.loader_object(loader) else {
            return thread.load_boot_class(name);
        };
        let dotted: Vec<_> =
            name.as_bytes().iter().map(|&it| if it == b'/' { b'.' } else { it }).collect();
        let name = thread.new_java_string(JavaStr::new(&dotted))?;
        let load = "loadClass(Ljava/lang/String;)Ljava/lang/Class;";
        let found = thread.serving_vm(|thread| thread.call(loader, load, &[name.into()]))?;
        Ok(found.object().map(|mirror| mirror.as_class()))
    }

    fn with_loader_locked<T>(
        thread: &mut Thread,
        loader: Loader,
        work: impl FnOnce(&mut Thread) -> Result<T>,
    ) -> Result<T> {
        let object = thread.loader_object(loader).expect("the boot loader needs no lock");
        thread.lock(&object);
        let result = work(thread);
        thread.unlock(thread.object(object)).expect("it has been locked");
        result
    }

    fn injected_fields(class: JavaStr<'_>) -> &'static [Declaration<'static>] {
        release().injected_fields(class)
    }

    fn class_data(_: &mut Thread, class: Blueprint<'_, Class, Loader>) -> Result<ClassData> {
        Ok(ClassData::new(class.layout, class.file.map_or(0, |file| file.methods().len())))
    }

    fn class_added(thread: &mut Thread, class: Class) -> Result<()> {
        if let Some(file) = class.file() {
            trace::Trc_VM_classLoaded!(tracer(), class.name().as_bytes(), file.bytes().len());
        }
        thread.add_record(class)?;
        thread.add_mirror(class)
    }

    fn set_constant_fields(thread: &mut Thread, class: Class) -> Result<()> {
        for field in class.file().into_iter().flat_map(|file| file.fields()) {
            let Some(index) = field.constant_value().filter(|_| field.flags().is_static()) else {
                continue;
            };
            let value: Slot = match registry().resolve_constant(thread, class, index)? {
                Loadable::Int(number) => number.into(),
                Loadable::Long(number) => number.into(),
                Loadable::Float(number) => number.into(),
                Loadable::Double(number) => number.into(),
                Loadable::Made(Constant::Object(string)) => string.read(),
                _ => unreachable!("the format check allows no other"),
            };
            let spot = declared_spot(class, field.position());
            class.static_place(spot.offset).store(spot.storage, value);
        }
        Ok(())
    }

    fn run_initializer(thread: &mut Thread, class: Class) -> Result<()> {
        let initializer =
            class.find_method("<clinit>", "()V").filter(|it| it.is_class_initializer());
        trace::Trc_VM_initialize_Entry!(tracer(), class.name().as_bytes());
        let run = |thread: &mut Thread| {
            initializer.map_or(Ok(()), |it| thread.run(class.method(it.position()), &[]).map(drop))
        };
        let result =
            if class.loader() == registry().boot() { thread.serving_vm(run) } else { run(thread) };
        trace::Trc_VM_initialize_Exit!(tracer(), class.name().as_bytes());
        result
    }

    fn initialization_failed(thread: &mut Thread, class: Class, thrown: &Thrown, summary: &Error) {
        let exception = thread.catch(*thrown);
        // This runs Java code, whose own failure must not replace the first.
        let saved =
            thread.new_throwable(summary.class_name(), summary.message()).and_then(|saved| {
                let trace =
                    thread.call(exception, "getStackTrace()[Ljava/lang/StackTraceElement;", &[])?;
                thread.set_field(saved, "stackTrace", trace);
                // That would keep the classes of this stack alive.
                thread.set_field(saved, "backtrace", ());
                Ok(saved)
            });
        saved.iter().for_each(|saved| class.data().failure.set_once(saved.slot()));
        thread.rethrow(exception);
    }

    fn throw_summary(thread: &mut Thread, class: Class, summary: &Error) -> Thrown {
        match thread.hold_slot(class.data().failure.get()) {
            Some(saved) => thread.rethrow(saved),
            None => thread.throw_described(summary, None),
        }
    }

    fn make_constant(
        thread: &mut Thread,
        class: Class,
        request: Request<'_, Class, Constant>,
    ) -> Result<Constant> {
        thread.scope(|thread| {
            thread.serving_vm(|it| <Self as Upcalls>::make_constant(it, class, request))
        })
    }

    fn throw(thread: &mut Thread, error: &Error, cause: Option<Thrown>) -> Thrown {
        let cause = cause.map(|thrown| thread.catch(thrown));
        thread.throw_described(error, cause)
    }

    fn describe(thread: &mut Thread, _: &Thrown) -> Option<Error> {
        Object::from_slot(thread.data().exception.get()).map(describe)
    }

    fn discard(thread: &mut Thread, _: Thrown) {
        thread.data().exception.take();
    }

    fn timers(thread: &Thread) -> Option<&vm_perf::ThreadTimers> {
        Some(thread.data().timers.get_or_init(|| telemetry().counters.thread_timers()))
    }
}
