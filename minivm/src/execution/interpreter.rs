//! Calls into Java, and all that the interpreter's loop stops for.

use vm_classfile::CodeOffset;
use vm_cranelift::Address;

use super::execute::{Stop, execute};
use super::linking::Use;
use super::requests::{self, Task};
use super::resolving::Step;
use super::translate::program_of;
use super::{entering, native};
use crate::model::{Code, Jvm, Method, MethodRef, Pc, Slot};
use crate::options::Execution;
use crate::process::options;
use crate::state::{Activity, Frame, Handle, Result, Shortcut, Thread, Thrown, Upcalls, Value};
use crate::telemetry::tracer;
use crate::trace;

/// See [`Upcalls::run`].
pub fn run(thread: &mut Thread, method: MethodRef, arguments: &[Value]) -> Result<Value> {
    assert_eq!(arguments.len(), method.parameters.len(), "the arguments of {method}");
    let result = run_with(thread, method, arguments.iter().map(|it| it.slot()))?;
    Ok(thread.value(method.result, result))
}

/// The same with bare values, which are all read before any safepoint.
#[inline]
pub fn run_with(
    thread: &mut Thread,
    method: MethodRef,
    arguments: impl Iterator<Item = Slot>,
) -> Result<Slot> {
    thread.check_native_stack()?;
    let stack = &thread.data().stack;
    let registers = stack.unused();
    if !stack.push(None, registers, Method::SPARE_REGISTERS, Pc::CALLED) {
        return Err(thread.throw_stack_overflow());
    }
    let boundary = stack.top();
    if !stack.push(Some(method), registers, method.frame_size, method.entry()) {
        stack.pop();
        return Err(thread.throw_stack_overflow());
    }
    let mut register = 0;
    for (storage, argument) in method.parameters.iter().zip(arguments) {
        registers.set(register, argument);
        register += storage.slots() as u16;
    }
    interpret_above(thread, boundary)
}

/// Runs the frames above one from which the VM has called, ends that too, and gives their result.
#[inline]
pub fn interpret_above(thread: &mut Thread, boundary: &Frame) -> Result<Slot> {
    let outcome = interpret(thread).map(|()| boundary.registers.slot(0));
    thread.data().stack.pop();
    outcome
}

/// Runs until the frame from which the VM has called is on top.
fn interpret(thread: &mut Thread) -> Result<()> {
    let stack = &thread.data().stack;
    loop {
        // A call from outside often starts or ends at once.
        let next = stack.top().pc.get().op().code();
        let has_stopped =
            matches!(next, Code::Builtin | Code::Native | Code::Compiled | Code::Finish);
        let (stop, frame) = (if has_stopped { Stop::Slow } else { execute(thread) }, stack.top());
        let outcome = match (stop, frame.pc.get().op().code(), frame.method.get()) {
            (Stop::Slow, Code::Builtin, Some(method)) => {
                let builtin = method.builtin.get().expect("it has been prepared");
                builtin(thread, frame.registers).map(|result| give_back(thread, result))
            }
            (Stop::Slow, Code::Compiled, Some(method))
                if let Some(code) = usable(thread, method) =>
            {
                thread
                    .scope(|thread| entering::run(thread, frame, method, code))
                    .map(|result| give_back(thread, result))
            }
            (_, _, None) => return Ok(()),
            (_, _, Some(method)) => thread.scope(|thread| serve(thread, stop, frame, method)),
        };
        if let Err(thrown) = outcome {
            unwind(thread, thrown)?;
        }
    }
}

/// The code of a method, if the stacks have room for it.
#[inline]
fn usable(thread: &Thread, method: MethodRef) -> Option<Address> {
    method.code().filter(|_| entering::can_enter(thread))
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

/// Its large frame must not be part of each call from compiled code to the interpreter.
#[inline(never)]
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
        Code::Compiled if method.code().is_some() => {
            return first_op(thread, method).map(|start| frame.pc.set(start));
        }
        // The code has been retired since the call.
        Code::Prepare | Code::Compiled => {
            return prepare(thread, method).map(|entry| frame.pc.set(entry));
        }
        Code::Native => {
            enter(thread, frame, method);
            let result = native::call(thread, method, registers);
            return leave(thread, method).and(result).map(|result| give_back(thread, result));
        }
        Code::CountCall => {
            thread.note_hot_method(method, pc.op());
            if usable(thread, method).is_some() {
                method.set_entry(Pc::COMPILED);
                frame.pc.set(Pc::COMPILED);
                return Ok(());
            }
        }
        Code::CountTurn => {
            let header = offset_in(frame);
            let can_take_over = entering::can_take_over(thread);
            if method.loop_code(header).is_none() || !can_take_over {
                thread.note_hot_loop(method, header, pc.op());
            }
            if let Some(code) = method.loop_code(header).filter(|_| can_take_over) {
                return entering::take_over(thread, frame, method, code)
                    .map(|result| give_back(thread, result));
            }
        }
        Code::Throw => return Err(operand(thread).map(|exception| thread.throw_object(exception))?),
        Code::Lock => {
            operand(thread).map(|object| thread.enter_monitor(object, frame.holder(), false))?
        }
        Code::Unlock => {
            operand(thread).and_then(|object| thread.exit_monitor(object, &[frame.holder()]))?
        }
        Code::Enter => enter(thread, frame, method),
        Code::Leave => leave(thread, method)?,
        _ => {
            let step = Step { site: Use::at(method, offset_in(frame)), op: pc.op(), registers };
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

fn offset_in(frame: &Frame) -> CodeOffset {
    let Activity::Interpreted(_, _, site) = frame.activity() else {
        unreachable!("it has a program")
    };
    site.offset()
}

/// Decides how a method runs, at its first call and when it has lost its code.
fn prepare(thread: &mut Thread, method: MethodRef) -> Result<Pc> {
    let is_traced = !options().trace.is_empty();
    let entry = if let Some(builtin) = Jvm::builtin(method) {
        method.builtin.get_or_init(|| builtin);
        if let Some(Shortcut::Always(function)) = Jvm::shortcut(method) {
            method.set_stand_in(function);
        }
        if is_traced || method.is_synchronized() { Pc::NATIVE } else { Pc::BUILTIN }
    } else if method.flags.is_native() {
        Pc::NATIVE
    } else if method.flags.is_abstract() {
        return Err(thread.throw("java/lang/AbstractMethodError", format_args!("'{method}'")));
    } else {
        if matches!(options().execution, Execution::Compiled(_)) && requests::is_open() {
            thread.request(Task { method, loop_entry: None }, None);
        }
        match method.code() {
            Some(_) => Pc::COMPILED,
            None => first_op(thread, method)?,
        }
    };
    method.set_entry(entry);
    Ok(entry)
}

fn first_op(thread: &mut Thread, method: MethodRef) -> Result<Pc> {
    Ok(program_of(method).map_err(|error| thread.throw_class_file_error(&error))?.start())
}

fn enter(thread: &mut Thread, frame: &Frame, method: MethodRef) {
    let (class, file) = (method.class, method.file);
    trace::Trc_VM_method_Entry!(
        tracer(),
        class.name().as_bytes(),
        file.name().as_bytes(),
        file.descriptor().as_bytes()
    );
    if method.is_synchronized() {
        let receiver =
            (!method.flags.is_static()).then(|| thread.hold_slot(frame.registers.slot(0)));
        let object = receiver.flatten().unwrap_or_else(|| thread.mirror(class));
        thread.enter_monitor(object, frame.holder(), true);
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
    thread.exit_monitors(method.is_synchronized())
}

/// Ends frames until one catches the pending exception, or the VM's own call is on top.
#[inline(never)]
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
