//! The life of a VM: start the library, run `main`, and report how that ended.

use std::{panic, thread};

use crate::classes::{ClassRef, MethodRef};
use crate::memory::Ref;
use crate::options::Options;
use crate::vm::{Result, Unwind, Vm};

/// Each Java call is a Rust call. This holds the deepest Java stack, even in a debug build.
const NATIVE_STACK_SIZE: usize = 1 << 30;

/// Runs a Java program to its end, and returns its exit status.
///
/// # Errors
/// If the VM cannot be set up: there is no JDK 17, say, or a log cannot be created.
pub fn run(options: &Options) -> anyhow::Result<u8> {
    thread::scope(|scope| {
        let main = thread::Builder::new().name("main".into()).stack_size(NATIVE_STACK_SIZE);
        let main = main.spawn_scoped(scope, || {
            let mut vm = Vm::new(options)?;
            let status = match vm.run_program(options) {
                Ok(status) | Err(Unwind::Exit(status)) => status,
                Err(Unwind::Exception) => 1,
            };
            vm.telemetry.shut_down();
            Ok(status)
        })?;
        main.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}

impl Vm {
    fn run_program(&mut self, options: &Options) -> Result<u8> {
        self.start_library()?;
        let status = match self.run_main(options) {
            Err(Unwind::Exception) => self.report_uncaught().map(|()| 1),
            other => other.map(|()| 0),
        }?;
        self.call_static("java/lang/Shutdown", "shutdown()V", &[])?;
        Ok(status)
    }

    /// Runs the first of the JDK's three start-up phases, which makes `System.out`. The others
    /// would start the module system and the class loaders.
    fn start_library(&mut self) -> Result<()> {
        for name in ["java/lang/String", "java/lang/System", "java/lang/Class"] {
            self.initialized_class(name)?;
        }
        self.start_main_thread()?;
        self.call_static("java/lang/System", "initPhase1()V", &[])?;
        self.call_static("jdk/internal/misc/VM", "initLevel(I)V", &[&4])?;
        self.prepare_reserves()
    }

    fn start_main_thread(&mut self) -> Result<()> {
        const IN_GROUP: &str = "<init>(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
        const NORMAL_PRIORITY: i32 = 5;
        const ALIVE_AND_RUNNABLE: i32 = 5;

        // The constructors ask for the current thread, so it exists before they run.
        let class = self.initialized_class("java/lang/Thread")?;
        self.thread = self.new_object(class)?;
        self.set(self.thread, "priority", NORMAL_PRIORITY);
        let thread = self.hold(self.thread);
        let name = self.held_string("main")?;
        let system = self.construct("java/lang/ThreadGroup", "<init>()V", &[])?;
        let group = self.construct("java/lang/ThreadGroup", IN_GROUP, &[&system, &name])?;
        self.call(&thread, IN_GROUP, &[&group, &name])?;
        self.set(self.thread, "threadStatus", ALIVE_AND_RUNNABLE);
        Ok(())
    }

    fn run_main(&mut self, options: &Options) -> Result<()> {
        let name = options.main_class.replace('/', ".");
        let class = self.load_main_class(&name)?;
        let main = self.find_main(class, &name)?;
        self.initialize(class)?;

        let strings = self.load_class("[Ljava/lang/String;")?;
        let arguments = self
            .new_array_from(strings, &options.arguments, |vm, argument| vm.new_string(argument))?;
        let arguments = self.hold(arguments);
        self.call_method(main, &[&arguments]).map(drop)
    }

    fn load_main_class(&mut self, name: &str) -> Result<ClassRef> {
        let loaded = self.class_for_name(name);
        let class = self.or_launch_error(loaded, |error| {
            let is_missing = ["java.lang.ClassNotFoundException", "java.lang.NoClassDefFoundError"];
            if is_missing.iter().any(|class| error.starts_with(class)) {
                format!("Could not find or load main class {name}\nCaused by: {error}")
            } else {
                format!("LinkageError occurred while loading main class {name}\n\t{error}")
            }
        })?;
        let linked = self.link(class);
        self.or_launch_error(linked, |error| {
            format!("Unable to initialize main class {name}\nCaused by: {error}")
        })?;
        Ok(class)
    }

    fn find_main(&self, class: ClassRef, name: &str) -> Result<MethodRef> {
        let main = class.find_method("main([Ljava/lang/String;)V");
        let advice = "please define the main method as:\n   public static void main(String[] args)";
        match main.filter(|main| main.flags.is_public()) {
            Some(main) if main.flags.is_static() => return Ok(main),
            Some(_) => eprintln!("Error: Main method is not static in class {name}, {advice}"),
            None => eprintln!(
                "Error: Main method not found in class {name}, {advice}\n\
                 or a JavaFX application class must extend javafx.application.Application"
            ),
        }
        Err(Unwind::Exit(1))
    }

    /// Turns an exception into a message of the launcher's, and exit status 1.
    fn or_launch_error<T>(
        &mut self,
        result: Result<T>,
        explain: impl FnOnce(&str) -> String,
    ) -> Result<T> {
        let Err(Unwind::Exception) = result else { return result };
        let error = self.catch();
        let text: Ref = self.call(&error, "toString()Ljava/lang/String;", &[])?.get();
        eprintln!("Error: {}", explain(&self.text(text)));
        Err(Unwind::Exit(1))
    }

    /// Hands the exception to the thread's handler.
    fn report_uncaught(&mut self) -> Result<()> {
        let (exception, thread) = (self.catch(), self.hold(self.thread));
        let dispatch = "dispatchUncaughtException(Ljava/lang/Throwable;)V";
        let result = self.call(&thread, dispatch, &[&exception]);
        let Err(Unwind::Exception) = result else { return result.map(drop) };
        let second = self.catch();
        let class = self.class_of(second.get());
        eprintln!(
            "\nException: {class} thrown from the UncaughtExceptionHandler in thread \"main\""
        );
        Ok(())
    }
}
