//! Throwing and catching. Each `throw` method returns the [`Unwind`] for its caller to pass on.

use std::fmt::Display;
use std::mem;

use vm_classfile::attribute::Code;
use vm_classfile::{CodeOffset, Failure};

use crate::classes::{ClassRef, MethodRef};
use crate::memory::{Global, Handle, Ref};
use crate::trace;
use crate::vm::{RELEASE, Result, Unwind, Vm};

/// About as deep as HotSpot's default stack lets a small method go.
const MAX_FRAMES: usize = 20_000;
const RESERVED_FRAMES: usize = 500;
/// HotSpot has stack traces for only its first few `OutOfMemoryError`s.
const TRACED_OUT_OF_MEMORY: usize = 2;
/// The exit status of a program that needs something that this VM lacks.
const UNSUPPORTED: u8 = 3;
const NULL_POINTER: &str = "java/lang/NullPointerException";
/// The state in which a `NullPointerException` no longer asks the VM for its message.
const MESSAGE_IS_FINAL: i32 = 2;

/// It takes stack to make a `StackOverflowError`, and heap to make an `OutOfMemoryError`. Some of
/// each is kept back for that.
#[derive(Default)]
pub struct Reserves {
    pub stack_is_open: bool,
    pub heap_is_open: bool,
    out_of_memory_count: usize,
    /// An `OutOfMemoryError` for when even the reserve is used up.
    last_resort: Option<Global>,
}

impl Reserves {
    #[inline]
    pub fn max_frames(&self) -> usize {
        MAX_FRAMES + if self.stack_is_open { RESERVED_FRAMES } else { 0 }
    }
}

impl Vm {
    pub fn throw_object(&mut self, throwable: Ref) -> Unwind {
        if throwable.is_null() {
            return self.throw_null_pointer();
        }
        trace::Trc_VM_throw!(self.telemetry.trace, self.class_of(throwable).name().as_bytes());
        self.exception = throwable;
        Unwind::Exception
    }

    /// Takes the exception that is being thrown.
    pub fn catch(&mut self) -> Handle {
        let exception = mem::take(&mut self.exception);
        self.hold(exception)
    }

    /// Where a method of `class` handles the exception that is being thrown at `offset`. If it
    /// does not, the exception is still being thrown.
    pub fn find_handler(
        &mut self,
        class: ClassRef,
        code: &Code<'_>,
        offset: CodeOffset,
    ) -> Result<CodeOffset> {
        for handler in code.handlers_at(offset) {
            let Some(catch_type) = handler.catch_type else { return Ok(handler.target) };
            // Resolving may run Java code, which must not find an exception on its way.
            let exception = self.catch();
            let caught = self.resolve_class(class, catch_type)?;
            self.exception = exception.get();
            if self.is_instance(self.exception, caught) {
                return Ok(handler.target);
            }
        }
        Err(Unwind::Exception)
    }

    pub fn new_throwable(&mut self, class: &str, message: &str) -> Result<Handle> {
        let message = self.held_string(message)?;
        self.construct(class, "<init>(Ljava/lang/String;)V", &[&message])
    }

    /// Throws what was made, or else goes on with the failure to make it.
    fn throw_made(&mut self, made: Result<Handle>) -> Unwind {
        made.map_or_else(|failure| failure, |throwable| self.throw_object(throwable.get()))
    }

    #[cold]
    pub fn throw(&mut self, class: &str, message: impl Display) -> Unwind {
        if self.reserves.last_resort.is_none() {
            return self.unsupported(format_args!("this JDK: starting it gave {class}: {message}"));
        }
        let made = self.new_throwable(class, &message.to_string());
        self.throw_made(made)
    }

    #[cold]
    pub fn throw_without_message(&mut self, class: &str) -> Unwind {
        let made = self.construct(class, "<init>()V", &[]);
        self.throw_made(made)
    }

    /// Throws the Java error that `vm-classfile` names. One of the VM's own is thrown already.
    #[cold]
    pub fn throw_linkage(&mut self, failure: impl Into<Failure<Unwind>>) -> Unwind {
        match failure.into() {
            Failure::Java(error) => {
                self.throw(error.kind().class_name(), error.hotspot_message(RELEASE))
            }
            Failure::Vm(unwind) => unwind,
        }
    }

    #[cold]
    pub fn throw_null_pointer(&mut self) -> Unwind {
        let unwind = self.throw_without_message(NULL_POINTER);
        // A hidden frame is not in the trace, so the message would be about its caller.
        let is_hidden =
            self.method_at_depth(0).is_some_and(|method| method.class.handle().is_hidden());
        if is_hidden
            && unwind == Unwind::Exception
            && self.class_of(self.exception).name() == NULL_POINTER
        {
            self.set(self.exception, "extendedMessageState", MESSAGE_IS_FINAL);
        }
        unwind
    }

    #[cold]
    pub fn throw_division_by_zero(&mut self) -> Unwind {
        self.throw("java/lang/ArithmeticException", "/ by zero")
    }

    #[cold]
    pub fn throw_out_of_bounds(&mut self, index: i32, length: usize) -> Unwind {
        let message = format_args!("Index {index} out of bounds for length {length}");
        self.throw("java/lang/ArrayIndexOutOfBoundsException", message)
    }

    #[cold]
    pub fn throw_stack_overflow(&mut self) -> Unwind {
        if mem::replace(&mut self.reserves.stack_is_open, true) {
            return self.unsupported("a stack overflow while one is being reported");
        }
        let unwind = self.throw_without_message("java/lang/StackOverflowError");
        self.reserves.stack_is_open = false;
        unwind
    }

    #[cold]
    pub fn throw_out_of_memory(&mut self, message: &str) -> Unwind {
        match self.reserves.last_resort {
            None => self.unsupported("a heap that is too small to start in"),
            Some(Global(error)) if self.reserves.heap_is_open => {
                self.throw_object(self.heap.reference(error))
            }
            Some(_) => {
                self.reserves.heap_is_open = true;
                let unwind = self.throw("java/lang/OutOfMemoryError", message);
                self.reserves.heap_is_open = false;
                self.reserves.out_of_memory_count += 1;
                if self.reserves.out_of_memory_count > TRACED_OUT_OF_MEMORY
                    && unwind == Unwind::Exception
                {
                    self.set(self.exception, "depth", 0);
                }
                unwind
            }
        }
    }

    pub fn prepare_reserves(&mut self) -> Result<()> {
        self.initialized_class("java/lang/StackOverflowError")?;
        let error = self.new_throwable("java/lang/OutOfMemoryError", "Java heap space")?;
        self.reserves.last_resort = Some(self.new_global(error.get())?);
        Ok(())
    }

    #[cold]
    pub fn missing_native(&mut self, method: MethodRef) -> Unwind {
        if method.class.is_in_library() {
            return self.unsupported(format_args!("the native method {method}"));
        }
        let name = format_args!("{}.{}", method.class, method.file.name());
        let message = format!("'{}'", method.descriptor.declaration(name));
        self.throw("java/lang/UnsatisfiedLinkError", message)
    }

    /// Stops the VM, saying what it lacks and where that was needed. This is no exception, so that
    /// a program cannot catch it and carry on with a wrong answer.
    #[cold]
    pub fn unsupported(&mut self, what: impl Display) -> Unwind {
        eprintln!("minivm does not support {what}");
        for frame in self.backtrace(None) {
            eprintln!("\tat {}", self.trace_element(&frame));
        }
        Unwind::Exit(UNSUPPORTED)
    }
}
