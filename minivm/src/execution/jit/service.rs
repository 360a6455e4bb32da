//! What compiled code asks of the VM.
#![allow(unsafe_code)]

use std::iter::{self, repeat_n};
use std::sync::Arc;
use std::sync::atomic::Ordering::Release;

use smallvec::SmallVec;
use vm_classfile::CodeOffset;
use vm_classfile::descriptor::{MethodDescriptor, ValueKind};
use vm_classfile::instruction::{Opcode, Operands};
use vm_cranelift::host::{Bits, CodeCache, Frame, Landing, Position, Upcall};
use vm_cranelift::{FieldOffset, Helper, MethodWord, Resolved};
use vm_loader::State;

use super::super::interpreter::run_with;
use super::super::linking::{Call, Loaded, Use, known_target};
use super::layout::{address_of, class_of, link_of, route, word_of};
use super::resuming::{holders, resume};
use crate::model::{CODE, Class, ClassExt, Compiled, Method, Object, Slot, Storage};
use crate::state::{Handle, Holder, Result, Thread, ThreadData, Value};

fn cache() -> &'static CodeCache<Arc<Compiled>> {
    CODE.get().expect("there is compiled code")
}

fn class(word: Bits) -> Class {
    class_of(word.class())
}

fn object<'h>(word: Bits) -> Option<Object<'h>> {
    Object::from_slot(Slot(word.0))
}

/// # Safety
/// Only the stubs of the code cache may call this, while the thread is lent to the code.
pub unsafe extern "C" fn serve(upcall: &mut Upcall) -> Bits {
    ThreadData::at(upcall.thread().expose_provenance()).borrow_lent(|thread| {
        if let Some(answer) = answer_at_once(thread, upcall) {
            return answer;
        }
        thread.data().stack.top().set_compiled(upcall.caller());
        let called = (upcall.helper() == Helper::Invoke)
            .then(|| Method::from_cell(thread.data().called.get()));
        let outcome = thread.scope(|thread| match called.flatten() {
            Some(method) => {
                // SAFETY: a call through a method's cell passes its arguments.
                let arguments =
                    unsafe { upcall.arguments(method.parameters.iter().map(|it| it.kind())) };
                run_with(thread, method, arguments.map(|it| Slot(it.0)))
            }
            None => help(thread, upcall).map(Value::slot),
        });
        outcome.map(|result| Bits(result.0)).unwrap_or_else(|_| {
            let landing = thread.scope(|thread| unwind(thread, upcall.caller()));
            // SAFETY: the walk started at the caller, and only helpers that may throw do so.
            unsafe { upcall.throw_to(landing) };
            Bits(thread.data().exception.take().0)
        })
    })
}

/// The usual cases, and the helpers that must reach no safepoint.
#[inline]
fn answer_at_once(thread: &Thread, upcall: &Upcall) -> Option<Bits> {
    let [first, second, _] = upcall.words();
    let is_instance =
        || object(first).is_some_and(|it| it.record().is_subtype(class(second).record()));
    let can_store = || object(second).is_some_and(|array| array.can_hold(object(first)));
    match upcall.helper() {
        Helper::InstanceOf => Some(i32::from(is_instance()).into()),
        Helper::CanStore => Some(i32::from(can_store()).into()),
        Helper::Remember => object(first).map(|it| thread.remember(it)).map(|()| Bits::VOID),
        Helper::MonitorEnter => {
            let (locked, holder) =
                (object(first)?, Holder(upcall.caller().frame_pointer().0 as usize));
            thread
                .try_lock(locked)
                .then(|| thread.data().locks.push(locked.slot(), holder, false))?;
            Some(Bits::VOID)
        }
        Helper::MonitorExit => {
            let (locked, locks) = (object(first)?, &thread.data().locks);
            let newest = locks.all().len().checked_sub(1)?;
            let is_left =
                locks.all()[newest].object.get() == locked.slot() && thread.unlock(locked).is_ok();
            is_left.then(|| locks.remove(newest)).map(|()| Bits::VOID)
        }
        Helper::CheckCast => is_instance().then_some(Bits::VOID),
        Helper::SelectMethod => {
            Some(known_target(link_of(second.method()), object(first)?.record())?.cell().into())
        }
        _ => None,
    }
}

fn help(thread: &mut Thread, upcall: &Upcall) -> Result<Value> {
    let [first, second, _] = upcall.words();
    let hold = |thread: &Thread| thread.hold_slot(Slot(first.0));
    let class_of_first = || object(first).expect("the stub answers for null").class();
    let word = |bits: u64| Value::Plain(Slot(bits));
    Ok(match upcall.helper() {
        Helper::Invoke => invoke(thread, upcall)?,
        Helper::SelectMethod => {
            let (call, receiver) = (Call::Linked(link_of(second.method())), hold(thread));
            word(thread.target(call, 0, |_, _| receiver)?.cell().0)
        }
        // Its caller takes the result before any safepoint.
        Helper::Resume => Value::Plain(resume(thread, &caller(upcall), first.0 as u32)?),
        Helper::LoadConstant
        | Helper::ResolveClass
        | Helper::ResolveTestedClass
        | Helper::ResolveField => word(resolve(thread, upcall)?),
        Helper::Initialize => {
            let class = class(first);
            thread.initialize(class)?;
            if class.state() == State::Initialized {
                class.record().is_initialized.store(true, Release);
            }
            Value::NULL
        }

        Helper::New => {
            thread.initialize(class(first)).and_then(|()| thread.new_object(class(first)))?.into()
        }
        Helper::NewArray | Helper::NewObjectArray => {
            let class = match vm_classfile::descriptor::Primitive::from_array_type(first.0 as u8) {
                Some(primitive) if upcall.helper() == Helper::NewArray => {
                    thread.primitive_array(primitive)?
                }
                _ => thread.array_of(class(first))?,
            };
            thread
                .array_length(second.int())
                .and_then(|length| thread.new_array(class, length))?
                .into()
        }
        Helper::NewMultiArray => thread.new_multi_array(class(first), &lengths(upcall))?.into(),

        Helper::CheckCast => return Err(thread.throw_class_cast(class_of_first(), class(second))),
        Helper::CheckStore => return Err(thread.throw_array_store(class_of_first())),
        Helper::MonitorEnter | Helper::LockMethod => {
            let frame = caller(upcall);
            let locked = hold(thread).unwrap_or_else(|| thread.mirror(frame.data().method.class));
            thread.enter_monitor(locked, Holder(frame.pointer().0 as usize), false);
            locked.into()
        }
        Helper::MonitorExit => {
            let (locked, holders) =
                (thread.non_null(hold(thread))?, holders(thread, &caller(upcall)));
            thread.exit_monitor(locked, &holders).map(Value::from)?
        }
        Helper::Poll => {
            thread.safepoint();
            thread.take_stop().map(Value::from)?
        }

        Helper::Throw => {
            return Err(thread.non_null(hold(thread)).map(|it| thread.throw_object(it))?);
        }
        Helper::ThrowNullPointer => return Err(thread.throw_null_pointer()),
        Helper::ThrowIndexOutOfBounds => {
            return Err(thread.throw_out_of_bounds(first.int(), second.int() as usize));
        }
        Helper::ThrowDivisionByZero => return Err(thread.throw_division_by_zero()),
        Helper::ThrowStackOverflow => return Err(thread.throw_stack_overflow()),
        other => unreachable!("the layout asks for no {other:?}"),
    })
}

fn caller(upcall: &Upcall) -> Frame<'static, Arc<Compiled>> {
    // SAFETY: the upcall is under way.
    unsafe { cache().frame(upcall.caller()) }.expect("compiled code has called")
}

/// Where a frame is: in which inlined method, if any, and at what offset there.
fn place(frame: &Frame<'_, Arc<Compiled>>) -> (Option<MethodWord>, CodeOffset) {
    let (inlined, offset) = frame.site().inlined().next().unzip();
    (inlined, offset.unwrap_or(frame.site().offset()))
}

/// The instruction that has called the VM.
fn site(upcall: &Upcall) -> Use {
    let frame = caller(upcall);
    let (inlined, offset) = place(&frame);
    Use::at(frame.data().method.or_inlined(inlined), offset)
}

/// Spares that instruction its helper from now on.
fn set_resolved(upcall: &Upcall, resolved: Resolved) {
    let frame = caller(upcall);
    frame.data().resolutions.get(&place(&frame)).inspect(|it| it.set(resolved));
}

/// Resolves what could not be when the method was compiled.
fn resolve(thread: &mut Thread, upcall: &Upcall) -> Result<u64> {
    let site = &site(upcall);
    let (result, resolved) = match (upcall.helper(), site.instruction.opcode) {
        (Helper::LoadConstant, _) => match thread.link_constant(site)? {
            Loaded::Number(number) => (number.0, None),
            Loaded::Root(root) => (root.read(), Some(Resolved::Constant(address_of(root)))),
        },
        (Helper::ResolveField, Opcode::Getfield | Opcode::Putfield) => {
            let offset = thread.link_field(site)?.spot.offset;
            (offset.into(), Some(Resolved::Field(FieldOffset(offset))))
        }
        (Helper::ResolveField, _) => {
            let field = thread.link_field(site)?;
            let address = address_of(field.class.static_place(field.spot.offset));
            (address.0, site.can_rely_on(field.class).then_some(Resolved::Static(address)))
        }
        _ => thread
            .link_class(site)
            .map(word_of)
            .map(|word| (word.0, Some(Resolved::Class(word))))?,
    };
    resolved.inspect(|&resolved| set_resolved(upcall, resolved));
    Ok(result)
}

/// Makes a call as the interpreter would, and opens the direct way for the next time.
fn invoke(thread: &mut Thread, upcall: &Upcall) -> Result<Value> {
    let site = &site(upcall);
    let kinds = argument_kinds(site);
    // SAFETY: the call passes what its descriptor says.
    let words = unsafe { upcall.arguments(kinds.clone()) };
    let value = |(kind, Bits(bits))| {
        thread.value((kind == ValueKind::Reference).then_some(Storage::Reference), Slot(bits))
    };
    let mut arguments: SmallVec<[Value; 8]> = kinds.zip(words).map(value).collect();

    let call = thread.link_call(site)?;
    let last = arguments.len().saturating_sub(1);
    let target = thread.target(call, last, |_, position| arguments[position].object())?;
    match call {
        Call::Static(method) if site.can_rely_on(method.class) => {
            set_resolved(upcall, Resolved::Cell(method.cell()));
        }
        Call::Linked(link) => set_resolved(upcall, route(link)),
        Call::Adapter(linked) => {
            arguments.extend(linked.appendix.map(|root| Value::from(Handle::at(root))))
        }
        Call::LinkTo(_) => arguments.truncate(target.parameters.len()),
        Call::Static(_) | Call::Basic => {}
    }
    thread.run(target, &arguments)
}

fn argument_kinds(site: &Use) -> impl Iterator<Item = ValueKind> + Clone + use<> {
    let (pool, opcode) = (site.method.file.class().pool(), site.instruction.opcode);
    let descriptor = match opcode {
        Opcode::Invokedynamic => pool.dynamic(site.index()).map(|it| it.descriptor),
        _ => pool.member(site.index()).map(|it| it.descriptor),
    };
    let descriptor = descriptor.and_then(MethodDescriptor::parse).expect("it has been compiled");
    let receiver = (!matches!(opcode, Opcode::Invokestatic | Opcode::Invokedynamic))
        .then_some(ValueKind::Reference);
    receiver.into_iter().chain(descriptor.parameters().map(|parameter| parameter.kind()))
}

fn lengths(upcall: &Upcall) -> Vec<i32> {
    let Operands::MultiArray(_, dimensions) = site(upcall).instruction.operands else {
        unreachable!("it makes an array of arrays")
    };
    let kinds = iter::once(ValueKind::Long).chain(repeat_n(ValueKind::Int, dimensions.into()));
    // SAFETY: the helper gets the class's word, and a length for each dimension.
    unsafe { upcall.arguments(kinds) }.skip(1).map(Bits::int).collect()
}

/// Drops compiled frames until one catches the pending exception, or none is left.
fn unwind(thread: &mut Thread, mut position: Position) -> Landing {
    // SAFETY: the position is the upcall's, or that of a caller.
    while let Some(frame) = unsafe { cache().frame(position) } {
        thread.data().stack.top().set_compiled(position);
        let site = frame.site();
        let method = frame.data().method;
        if let Some(handler) =
            site.has_handlers().then(|| thread.find_handler(method, site.offset())).flatten()
        {
            // A handler may cover itself.
            thread.poll();
            return frame.handler(handler).expect("the handler covers the instruction");
        }
        if let Some(locked) = frame.locked_object().and_then(|it| thread.hold_slot(Slot(it.0))) {
            // A failure replaces the exception.
            _ = thread.exit_monitor(locked, &holders(thread, &frame));
        }
        position = frame.caller();
    }
    cache().exit(position).expect("the VM has called the oldest frame")
}
