//! Calls into Java, and all that the interpreter's loop stops for.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use vm_loader::Unit;

use super::execute::{Stop, execute};
use super::linking::Use;
use super::resolving::Step;
use super::translate::translate;
use super::{jit, native};
use crate::model::{ClassExt, Code, Jvm, Method, MethodRef, Pc, Slot, registry};
use crate::process::options;
use crate::state::{Activity, Frame, Handle, Result, Thread, Thrown, Upcalls, Value};
use crate::telemetry::tracer;
use crate::trace;

static COMPILES: AtomicBool = AtomicBool::new(false);

/// Has each method compiled at its next call. The JDK's start-up has been interpreted.
pub fn compile_from_now_on() {
    COMPILES.store(true, Relaxed);
    let classes = registry().classes_of(Unit::Loader(registry().boot()));
    classes
        .into_iter()
        .flat_map(ClassExt::used_methods)
        .for_each(|method| method.set_entry(Pc::PREPARE));
}

/// See [`Upcalls::run`].
pub fn run(thread: &mut Thread, method: MethodRef, arguments: &[Value]) -> Result<Value> {
    assert_eq!(arguments.len(), method.parameters.len(), "the arguments of {method}");
    thread.check_native_stack()?;
    let stack = &thread.data().stack;
    let registers = stack.unused();
    if !stack.push(None, registers, Method::SPARE_REGISTERS, Pc::CALLED) {
        return Err(thread.throw_stack_overflow());
    }
    if !stack.push(Some(method), registers, method.frame_size, method.entry()) {
        stack.pop();
        return Err(thread.throw_stack_overflow());
    }
    let mut register = 0;
    for (storage, argument) in method.parameters.iter().zip(arguments) {
        registers.set(register, argument.slot());
        register += storage.slots() as u16;
    }
    let outcome = interpret(thread);
    stack.pop();
    outcome.map(|()| thread.value(method.result, registers.slot(0)))
}

/// Runs until the frame from which the VM has called is on top.
fn interpret(thread: &mut Thread) -> Result<()> {
    let stack = &thread.data().stack;
    loop {
        let (stop, frame) = (execute(thread), stack.top());
        let outcome = match (stop, frame.pc.get().op().code(), frame.method.get()) {
            (Stop::Slow, Code::Builtin, Some(method)) => {
                let builtin = method.builtin.get().expect("it has been prepared");
                builtin(thread, frame.registers).map(|result| give_back(thread, result))
            }
            (_, _, None) => return Ok(()),
            (_, _, Some(method)) => thread.scope(|thread| serve(thread, stop, frame, method)),
        };
        if let Err(thrown) = outcome {
            unwind(thread, thrown)?;
        }
    }
}

/// Ends the top frame.
#[inline]
fn give_back(thread: &Thread, result: Slot) {
    let stack = &thread.data().stack;
    stack.pop();
    let caller = stack.top();
    caller.registers.set(caller.pc.get().op().a, result);
    caller.pc.set(caller.pc.get().plus(1));
}

fn serve(thread: &mut Thread, stop: Stop, frame: &Frame, method: MethodRef) -> Result<()> {
    let (op, registers) = (frame.pc.get().op(), frame.registers);
    let class_in = |register| registers.object(register).expect("the loop has seen it").class();
    Err(match stop {
        Stop::Slow => return step(thread, frame, method),
        Stop::Poll => {
            thread.safepoint();
            return thread.take_stop();
        }
        Stop::NullPointer => thread.throw_null_pointer(),
        Stop::OutOfBounds => {
            let length = registers.object(op.b).map_or(0, |array| array.length());
            thread.throw_out_of_bounds(registers.get(op.c()), length)
        }
        Stop::ArrayStore => thread.throw_array_store(class_in(op.a)),
        Stop::DivisionByZero => thread.throw_division_by_zero(),
        Stop::StackOverflow => thread.throw_stack_overflow(),
    })
}

/// Does the op that the top frame is at.
fn step(thread: &mut Thread, frame: &Frame, method: MethodRef) -> Result<()> {
    let (pc, registers) = (frame.pc.get(), frame.registers);
    let operand =
        |thread: &mut Thread| thread.non_null(Handle::at(registers.from(pc.op().b.into()).place()));
    match pc.op().code() {
        Code::Prepare => return prepare(thread, method).map(|entry| frame.pc.set(entry)),
        Code::Native => {
            enter(thread, frame, method);
            let result = native::call(thread, method, registers);
            return leave(thread, method).and(result).map(|result| give_back(thread, result));
        }
        Code::Compiled => {
            return jit::run(thread, frame, method).map(|result| give_back(thread, result));
        }
        Code::Throw => return Err(operand(thread).map(|exception| thread.throw_object(exception))?),
        Code::Lock => operand(thread).map(|object| thread.enter_monitor(object, false))?,
        Code::Unlock => operand(thread).and_then(|object| thread.exit_monitor(object))?,
        Code::Enter => enter(thread, frame, method),
        Code::Leave => leave(thread, method)?,
        _ => {
            let Activity::Interpreted(_, _, site) = frame.activity() else {
                unreachable!("it has a program")
            };
            let step = Step { site: Use::at(method, site.offset()), op: pc.op(), registers };
            if let Some(callee) = step.take(thread)? {
                let arguments = registers.from(pc.op().b.into());
                let has_room = thread.data().stack.push(
                    Some(callee),
                    arguments,
                    callee.frame_size,
                    callee.entry(),
                );
                return if has_room { Ok(()) } else { Err(thread.throw_stack_overflow()) };
            }
        }
    }
    frame.pc.set(pc.plus(1));
    Ok(())
}

/// Decides how a method runs, at its first call.
fn prepare(thread: &mut Thread, method: MethodRef) -> Result<Pc> {
    let is_traced = !options().trace.is_empty();
    let entry = if let Some(builtin) = Jvm::builtin(method) {
        method.builtin.get_or_init(|| builtin);
        if is_traced || is_synchronized(method) { Pc::NATIVE } else { Pc::BUILTIN }
    } else if method.flags.is_native() {
        Pc::NATIVE
    } else if method.flags.is_abstract() {
        return Err(thread.throw("java/lang/AbstractMethodError", format_args!("'{method}'")));
    } else if COMPILES.load(Relaxed) && jit::compile(thread, method) {
        Pc::COMPILED
    } else if let Some(program) = method.program.get() {
        program.start()
    } else {
        let program =
            translate(method, is_traced).map_err(|error| thread.throw_class_file_error(&error))?;
        method.program.get_or_init(|| program).start()
    };
    method.set_entry(entry);
    Ok(entry)
}

fn is_synchronized(method: MethodRef) -> bool {
    method.flags.is_synchronized() && !method.file.is_class_initializer()
}

fn enter(thread: &mut Thread, frame: &Frame, method: MethodRef) {
    let (class, file) = (method.class, method.file);
    trace::Trc_VM_method_Entry!(
        tracer(),
        class.name().as_bytes(),
        file.name().as_bytes(),
        file.descriptor().as_bytes()
    );
    if is_synchronized(method) {
        let receiver =
            (!method.flags.is_static()).then(|| thread.hold_slot(frame.registers.slot(0)));
        let object = receiver.flatten().unwrap_or_else(|| thread.mirror(class));
        thread.enter_monitor(object, true);
    }
}

fn leave(thread: &mut Thread, method: MethodRef) -> Result<()> {
    let (class, file) = (method.class, method.file);
    trace::Trc_VM_method_Exit!(
        tracer(),
        class.name().as_bytes(),
        file.name().as_bytes(),
        file.descriptor().as_bytes()
    );
    thread.exit_monitors(is_synchronized(method))
}

/// Ends frames until one catches the pending exception, or the VM's own call is on top.
fn unwind(thread: &mut Thread, thrown: Thrown) -> Result<()> {
    let stack = &thread.data().stack;
    loop {
        let frame = stack.top();
        match frame.activity() {
            Activity::Interpreted(method, program, site) => {
                // A callee may have left anything in the place of its arguments.
                let operands = frame.registers.from(program.locals);
                operands.place().fill(0, (method.frame_size - program.locals) * size_of::<Slot>());
                let has_handlers = !program.landings.is_empty();
                if let Some(handler) =
                    has_handlers.then(|| thread.find_handler(method, site.offset())).flatten()
                {
                    operands.set(0, thread.data().exception.take());
                    frame.pc.set(program.landing(site.path, handler));
                    // A handler may cover itself.
                    thread.poll();
                    return Ok(());
                }
                // An unbalanced lock replaces the exception.
                _ = thread.scope(|thread| leave(thread, method));
            }
            Activity::Outside(_) => {}
            Activity::Compiled(_) | Activity::Boundary => return Err(thrown),
        }
        stack.pop();
    }
}
