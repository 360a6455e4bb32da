//! What compiled code asks of the VM.

use std::iter::{self, repeat_n};
use std::mem;

use vm_classfile::descriptor::ValueKind;
use vm_classfile::instruction::{Opcode, Operands};
use vm_classfile::link::Dispatch;
use vm_cranelift::Helper;
use vm_cranelift::host::Upcall;

use super::frames::argument_kinds;
use super::{CompiledFrames, Jit};
use crate::classes::{ClassRef, Link, Site, State};
use crate::memory::{Address, Ref, Slot};
use crate::runtime::Activity;
use crate::vm::{Result, Vm};

/// # Safety
/// Only the stubs of a [`Jit`]'s cache may call this, inside [`run`](super::run).
pub unsafe extern "C" fn serve(upcall: &mut Upcall) -> u64 {
    // SAFETY: `run` gave the address of its `Jit` as the thread.
    let jit = unsafe { &*upcall.thread().cast::<Jit>() };
    // SAFETY: `run` has lent its VM, and does not touch that until the code returns.
    let vm = unsafe { &mut *jit.vm.get() };
    let frames = CompiledFrames { jit, position: upcall.caller() };
    vm.stack.top().activity = Activity::Compiled(frames);
    match vm.help(upcall, frames) {
        Ok(result) => result.0,
        Err(why) => {
            let landing = vm.unwind(frames, why);
            // SAFETY: the walk started at the caller, and only helpers that may throw do so.
            unsafe { upcall.throw_to(landing) };
            mem::take(&mut vm.exception).0 as u64
        }
    }
}

impl Vm {
    fn help(&mut self, upcall: &Upcall, frames: CompiledFrames) -> Result<Slot> {
        let [first, second, _] = upcall.words().map(Slot);
        let (jit, nothing) = (frames.jit, |()| Slot::VOID);
        match upcall.helper() {
            Helper::Invoke => self.call_from_compiled(upcall, frames),
            Helper::SelectMethod => self.select_code(jit, first.get(), second.0 as usize),
            Helper::ResolveTestedClass
            | Helper::ResolveClass
            | Helper::ResolveField
            | Helper::LoadConstant => self.resolve_late(jit, frames.site()),
            Helper::Initialize => {
                let class = self.class_by_word(first.0);
                self.initialize(class)?;
                if let State::Initialized = class.state.get() {
                    jit.records.set_initialized(&mut self.heap, class);
                }
                Ok(Slot::VOID)
            }

            Helper::New => {
                let class = self.class_by_word(first.0);
                self.initialize(class)?;
                self.new_object(class).map(Slot::from)
            }
            Helper::NewArray => {
                let class = self.array_class(frames.site())?;
                self.new_array(class, second.get()).map(Slot::from)
            }
            Helper::NewObjectArray => {
                self.new_array(self.class_by_word(first.0), second.get()).map(Slot::from)
            }
            Helper::NewMultiArray => {
                let lengths = lengths(upcall, frames.site());
                self.new_multi_array(self.class_by_word(first.0), &lengths).map(Slot::from)
            }

            Helper::InstanceOf => {
                Ok(self.is_instance(first.get(), self.class_by_word(second.0)).into())
            }
            Helper::CheckCast => {
                self.check_cast(first.get(), self.class_by_word(second.0)).map(nothing)
            }
            Helper::CheckStore => self.check_array_store(second.get(), first.get()).map(nothing),

            Helper::MonitorEnter => self.enter_monitor(first.get()).map(nothing),
            Helper::MonitorExit => self.exit_monitor(first.get()).map(nothing),
            Helper::LockMethod => {
                let is_static = first.get::<Ref>().is_null();
                let object =
                    if is_static { self.mirror(frames.site().method.class)? } else { first.get() };
                self.enter_monitor(object).map(|()| object.into())
            }

            Helper::Throw => Err(self.throw_object(first.get())),
            Helper::ThrowNullPointer => Err(self.throw_null_pointer()),
            Helper::ThrowIndexOutOfBounds => {
                Err(self.throw_out_of_bounds(first.get(), second.get::<i32>() as usize))
            }
            Helper::ThrowDivisionByZero => Err(self.throw_division_by_zero()),
            Helper::ThrowStackOverflow => Err(self.throw_stack_overflow()),
            other => unreachable!("the layout asks for no {other:?}"),
        }
    }

    /// Makes a call as the interpreter would, and opens the direct way for the next time.
    fn call_from_compiled(&mut self, upcall: &Upcall, frames: CompiledFrames) -> Result<Slot> {
        let site = frames.site();
        let kinds = argument_kinds(site);
        // SAFETY: the call passes what its descriptor says.
        let arguments = unsafe { upcall.arguments(kinds.clone()) };
        for (kind, bits) in kinds.zip(arguments) {
            self.stack.push_slots(Slot(bits), kind.slots());
        }
        let call = match self.resolve(site)? {
            Link::Call(call) => call,
            Link::Dynamic(method) => return self.invoke(method),
            _ => unreachable!("the instruction is a call"),
        };
        let method = self.dispatch(call)?;
        if let (Dispatch::Virtual, Some(slot)) = (call.call.dispatch, call.slot) {
            let class = self.class_of(self.stack.peek(method.argument_slots).get());
            frames.jit.records.update_vtable(&mut self.heap, class, slot, method);
        }
        self.invoke(method)
    }

    fn select_code(&mut self, jit: &Jit, receiver: Ref, number: usize) -> Result<Slot> {
        let (class, call) = (self.heap.class_id(receiver), jit.interface_calls.borrow()[number]);
        let method = match call.last {
            Some((last, method)) if last == class => method,
            _ => self.select(call.site, self.class_of(receiver))?,
        };
        jit.interface_calls.borrow_mut()[number].last = Some((class, method));
        Ok(word(jit.records.code(&self.heap, method)))
    }

    /// Resolves what could not be when the method was compiled.
    fn resolve_late(&mut self, jit: &Jit, site: &'static Site) -> Result<Slot> {
        Ok(match (self.resolve(site)?, site.instruction.opcode) {
            (Link::Constant(constant), _) => constant.value(self),
            (Link::Class(class), _) => Slot(jit.records.word(&self.heap, class)),
            (Link::Field(_, field), Opcode::Getfield | Opcode::Putfield) => word(field.offset),
            (Link::Field(class, field), _) => {
                self.initialize(class)?;
                word(class.statics + field.offset)
            }
            _ => unreachable!("calls are resolved as they are made"),
        })
    }

    fn array_class(&mut self, newarray: &'static Site) -> Result<ClassRef> {
        let Link::Class(class) = self.resolve(newarray)? else { unreachable!("it makes an array") };
        Ok(class)
    }
}

fn word(address: Address) -> Slot {
    Slot(address as u64)
}

fn lengths(upcall: &Upcall, multianewarray: &Site) -> Vec<i32> {
    let Operands::MultiArray(_, dimensions) = multianewarray.instruction.operands else {
        unreachable!("it makes an array of arrays")
    };
    let kinds = iter::once(ValueKind::Long).chain(repeat_n(ValueKind::Int, dimensions.into()));
    // SAFETY: the helper gets the class's word, and a length for each dimension.
    unsafe { upcall.arguments(kinds) }.skip(1).map(|length| length as i32).collect()
}
