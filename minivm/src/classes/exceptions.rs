//! The exceptions that the VM throws, and its end where it lacks something.

use std::fmt::Display;
use std::sync::Once;

use vm_loader::{Error, ErrorKind};

use super::backtrace::element_of;
use crate::console::{self, warning};
use crate::model::{Class, Object, registry};
use crate::process::{LACKING, options};
use crate::state::{Handle, Result, Thread, Thrown, Value};
use crate::telemetry::{self, tracer};
use crate::trace;

/// An exception as plain data, with its direct cause.
pub fn describe(throwable: Object<'_>) -> Error {
    let alone = |throwable: Object<'_>| {
        let error =
            Error::new(throwable.class().error_kind(), throwable.class().name().to_string());
        throwable
            .reference("detailMessage")
            .iter()
            .fold(error, |error, it| error.with_message(it.text()))
    };
    // A throwable without a cause has itself there.
    alone(throwable)
        .with_cause(throwable.reference("cause").filter(|&it| it != throwable).map(alone))
}

impl Thread {
    /// Throws an object, as `athrow` does.
    pub fn throw_object(&self, exception: Handle) -> Thrown {
        trace::Trc_VM_throw!(tracer(), exception.class().name().as_bytes());
        self.rethrow(exception)
    }

    /// Throws what has been made, unless making it has thrown.
    pub fn throw_made(&self, made: Result<Handle>) -> Thrown {
        made.map_or_else(|thrown| thrown, |exception| self.throw_object(exception))
    }

    pub fn new_throwable(&mut self, class: &str, message: Option<&str>) -> Result<Handle> {
        let Some(message) = message else { return self.construct(class, "<init>()V", &[]) };
        let message = self.new_string(message)?;
        self.construct(class, "<init>(Ljava/lang/String;)V", &[message.into()])
    }

    /// Throws an exception of the JDK, by its internal name.
    #[cold]
    pub fn throw(&mut self, class: &str, message: impl Display) -> Thrown {
        let made = self.new_throwable(class, Some(&message.to_string()));
        self.throw_made(made)
    }

    #[cold]
    pub fn throw_bare(&mut self, class: &str) -> Thrown {
        let made = self.new_throwable(class, None);
        self.throw_made(made)
    }

    /// Throws an error of `vm-loader`'s. One that describes a class that is not the JDK's comes
    /// back as the JDK's class of its family.
    #[cold]
    pub fn throw_described(&mut self, error: &Error, cause: Option<Handle>) -> Thrown {
        let is_known =
            matches!(registry().find(self, registry().boot(), error.class_name()), Ok(Some(_)));
        let class = match error.kind() {
            _ if is_known => error.class_name(),
            ErrorKind::Linkage => "java/lang/LinkageError",
            ErrorKind::ClassNotFound => "java/lang/ClassNotFoundException",
            ErrorKind::Exception => "java/lang/RuntimeException",
            _ => "java/lang/Error",
        };
        let made = self.new_throwable(class, error.message());
        if let (Ok(made), Some(cause)) = (made, cause) {
            self.set_field(made, "cause", cause);
        }
        self.throw_made(made)
    }

    /// For a broken rule of class files.
    #[cold]
    pub fn throw_class_file_error(&mut self, error: &vm_classfile::Error) -> Thrown {
        self.throw(error.kind().class_name(), error.message())
    }

    #[cold]
    pub fn throw_null_pointer(&mut self) -> Thrown {
        self.throw_bare("java/lang/NullPointerException")
    }

    #[cold]
    pub fn throw_illegal_argument(&mut self, message: impl Display) -> Thrown {
        self.throw("java/lang/IllegalArgumentException", message)
    }

    #[inline]
    pub fn non_null<T>(&mut self, value: Option<T>) -> Result<T> {
        value.ok_or_else(|| self.throw_null_pointer())
    }

    #[cold]
    pub fn throw_out_of_bounds(&mut self, index: i32, length: usize) -> Thrown {
        let message = format_args!("Index {index} out of bounds for length {length}");
        self.throw("java/lang/ArrayIndexOutOfBoundsException", message)
    }

    #[cold]
    pub fn throw_division_by_zero(&mut self) -> Thrown {
        self.throw("java/lang/ArithmeticException", "/ by zero")
    }

    #[cold]
    pub fn throw_class_cast(&mut self, class: Class, to: Class) -> Thrown {
        let places = registry().places(class, to);
        let message = format_args!("class {class} cannot be cast to class {to} ({places})");
        self.throw("java/lang/ClassCastException", message)
    }

    #[cold]
    pub fn throw_array_store(&mut self, value: Class) -> Thrown {
        self.throw("java/lang/ArrayStoreException", value)
    }

    /// It runs no Java code, for which there is no room.
    #[cold]
    pub fn throw_stack_overflow(&mut self) -> Thrown {
        let made = self.new_without_java("java/lang/StackOverflowError", None);
        self.throw_made(made)
    }

    /// Fails if the native stack has too little room left for the VM's own work.
    #[inline]
    pub fn check_native_stack(&mut self) -> Result<()> {
        let here = 0_u8;
        if ((&raw const here).addr() as u64) < self.data().compiled.stack_limit().0 {
            return Err(self.throw_stack_overflow());
        }
        Ok(())
    }

    /// The error takes memory beyond the heap's limit. The next allocation has to collect again.
    #[cold]
    pub fn throw_out_of_memory(&mut self, message: &str) -> Thrown {
        static FIRST: Once = Once::new();
        FIRST.call_once(|| {
            let asks =
                |word: &&String| word.contains("OnOutOfMemoryError") && !word.starts_with("-XX:-");
            let unheeded = options().words.iter().filter(asks).filter(|it| !it.contains("+Exit"));
            unheeded.for_each(|word| warning!("minivm: {word} is ignored"));
        });
        if options().exit_on_out_of_memory {
            console::print(&format!("Terminating due to java.lang.OutOfMemoryError: {message}\n"));
            telemetry::exit(3);
        }
        assert!(
            !self.data().may_overcommit.replace(true),
            "there is no memory for an OutOfMemoryError"
        );
        let made = self.new_without_java("java/lang/OutOfMemoryError", Some(message));
        self.data().may_overcommit.set(false);
        self.throw_made(made)
    }

    /// The class has been initialised when the VM started.
    fn new_without_java(&mut self, class: &str, message: Option<&str>) -> Result<Handle> {
        let class = registry().boot().get(class).unwrap_or_else(|| {
            warning!("Error occurred during initialization of VM\n{}", class.replace('/', "."));
            telemetry::exit(1)
        });
        let error = self.new_object(class)?;
        let message = message.map(|text| self.new_string(text)).transpose()?;
        self.set_field(error, "detailMessage", Value::from(message));
        self.fill_in_backtrace(error).map(|()| error)
    }

    /// For what minivm lacks, where the JDK's method may say so.
    pub fn throw_unsupported(&mut self, what: &str) -> Thrown {
        self.throw("java/lang/UnsupportedOperationException", format_args!("minivm has no {what}"))
    }

    /// Ends the process, since the program needs something that minivm does not have.
    pub fn lack(&self, what: impl Display) -> ! {
        warning!("minivm has no {what}");
        self.cursor().for_each(|frame| warning!("\tat {}", element_of(&frame)));
        telemetry::exit(LACKING.into())
    }
}
