//! What compiled code asks of the VM.

use std::iter::{self, repeat_n};
use std::mem;

use vm_classfile::descriptor::ValueKind;
use vm_classfile::instruction::{Opcode, Operands};
use vm_classfile::link::Dispatch;
use vm_cranelift::host::{Bits, Upcall};
use vm_cranelift::{FieldOffset, Helper, MethodWord, Resolved};
use vm_loader::State;

use super::frames::argument_kinds;
use super::words::fixed;
use super::{CompiledFrames, Jit};
use crate::classes::{ClassRef, Constant, Link, Site};
use crate::memory::{Global, Ref, Slot};
use crate::runtime::Activity;
use crate::vm::{Result, Vm};

/// # Safety
/// Only the stubs of a [`Jit`]'s cache may call this, inside [`run`](super::run).
pub unsafe extern "C" fn serve(upcall: &mut Upcall) -> Bits {
    // SAFETY: `run` gave the address of its `Jit` as the thread.
    let jit = unsafe { &*upcall.thread().cast::<Jit>() };
    // SAFETY: `run` has lent its VM, and does not touch that until the code returns.
    let vm = unsafe { &mut *jit.vm.get() };
    let frames = CompiledFrames { jit, position: upcall.caller() };
    vm.stack.top().activity = Activity::Compiled(frames);
    match vm.help(upcall, frames) {
        Ok(result) => result,
        Err(why) => {
            let landing = vm.unwind(frames, why);
            // SAFETY: the walk started at the caller, and only helpers that may throw do so.
            unsafe { upcall.throw_to(landing) };
            object(mem::take(&mut vm.exception))
        }
    }
}

impl Vm {
    fn help(&mut self, upcall: &Upcall, frames: CompiledFrames) -> Result<Bits> {
        let [first, second, _] = upcall.words();
        let (jit, nothing) = (frames.jit, |()| Bits::VOID);
        let first_object = Ref::from(first.reference());
        match upcall.helper() {
            Helper::Invoke => self.call_from_compiled(upcall, frames),
            Helper::SelectMethod => self.select_code(jit, first_object, second.method()),
            Helper::ResolveTestedClass
            | Helper::ResolveClass
            | Helper::ResolveField
            | Helper::LoadConstant => self.resolve_late(jit, frames.site()),
            Helper::Initialize => {
                let class = self.class_by_word(first.class());
                self.initialize(class)?;
                if let State::Initialized = class.handle().state() {
                    jit.records.set_initialized(&mut self.heap, class);
                }
                Ok(Bits::VOID)
            }

            Helper::New => {
                let class = self.class_by_word(first.class());
                self.initialize(class)?;
                self.new_object(class).map(object)
            }
            Helper::NewArray => {
                let class = self.array_class(frames.site())?;
                self.new_array(class, second.int()).map(object)
            }
            Helper::NewObjectArray => {
                self.new_array(self.class_by_word(first.class()), second.int()).map(object)
            }
            Helper::NewMultiArray => {
                let lengths = lengths(upcall, frames.site());
                self.new_multi_array(self.class_by_word(first.class()), &lengths).map(object)
            }

            Helper::InstanceOf => {
                Ok(i32::from(self.is_instance(first_object, self.class_by_word(second.class())))
                    .into())
            }
            Helper::CheckCast => {
                self.check_cast(first_object, self.class_by_word(second.class())).map(nothing)
            }
            Helper::CheckStore => {
                self.check_array_store(second.reference().into(), first_object).map(nothing)
            }

            Helper::MonitorEnter => self.enter_monitor(first_object).map(nothing),
            Helper::MonitorExit => self.exit_monitor(first_object).map(nothing),
            Helper::LockMethod => {
                let is_static = first_object.is_null();
                let locked =
                    if is_static { self.mirror(frames.site().method.class)? } else { first_object };
                self.enter_monitor(locked).map(|()| object(locked))
            }

            Helper::Throw => Err(self.throw_object(first_object)),
            Helper::ThrowNullPointer => Err(self.throw_null_pointer()),
            Helper::ThrowIndexOutOfBounds => {
                Err(self.throw_out_of_bounds(first.int(), second.int() as usize))
            }
            Helper::ThrowDivisionByZero => Err(self.throw_division_by_zero()),
            Helper::ThrowStackOverflow => Err(self.throw_stack_overflow()),
            other => unreachable!("the layout asks for no {other:?}"),
        }
    }

    /// Makes a call as the interpreter would, and opens the direct way for the next time.
    fn call_from_compiled(&mut self, upcall: &Upcall, frames: CompiledFrames) -> Result<Bits> {
        let site = frames.site();
        let kinds = argument_kinds(site);
        // SAFETY: the call passes what its descriptor says.
        let arguments = unsafe { upcall.arguments(kinds.clone()) };
        for (kind, bits) in kinds.zip(arguments) {
            self.stack.push_slots(Slot(bits.0), kind.slots());
        }
        let call = match self.resolve(site)? {
            Link::Call(call) => call,
            Link::Dynamic(method) => {
                let cell = fixed(frames.jit.records.cell(&self.heap, method));
                frames.jit.set_resolved(site, Resolved::Cell(cell));
                return self.invoke(method).map(Bits::from);
            }
            _ => unreachable!("the instruction is a call"),
        };
        let method = self.dispatch(call)?;
        if let (Dispatch::Virtual, Some(slot)) = (call.link.call.dispatch, call.link.slot) {
            let class = self.class_of(self.stack.peek(method.argument_slots).get());
            frames.jit.records.update_vtable(&mut self.heap, class, slot, method);
        }
        self.invoke(method).map(Bits::from)
    }

    fn select_code(&mut self, jit: &Jit, receiver: Ref, call: MethodWord) -> Result<Bits> {
        let number = call.0 as usize;
        let (class, call) = (self.heap.class_id(receiver), jit.interface_calls.borrow()[number]);
        let method = match call.last {
            Some((last, method)) if last == class => method,
            _ => self.select(call.site, self.class_of(receiver))?,
        };
        jit.interface_calls.borrow_mut()[number].last = Some((class, method));
        Ok(fixed(jit.records.code(&self.heap, method)).into())
    }

    /// Resolves what could not be when the method was compiled.
    fn resolve_late(&mut self, jit: &Jit, site: &'static Site) -> Result<Bits> {
        Ok(match (self.resolve(site)?, site.instruction.opcode) {
            (Link::Constant(constant), _) => {
                if let Constant::Object(Global(root)) = constant {
                    jit.set_resolved(site, Resolved::Constant(fixed(*root)));
                }
                constant.value(self).into()
            }
            (Link::Class(class), _) => jit.records.word(&self.heap, class).into(),
            (Link::Field(_, field), Opcode::Getfield | Opcode::Putfield) => {
                FieldOffset(field.offset as u32).into()
            }
            (Link::Field(class, field), _) => {
                self.initialize(class)?;
                fixed(class.statics + field.offset).into()
            }
            _ => unreachable!("calls are resolved as they are made"),
        })
    }

    fn array_class(&mut self, newarray: &'static Site) -> Result<ClassRef> {
        let Link::Class(class) = self.resolve(newarray)? else { unreachable!("it makes an array") };
        Ok(class)
    }
}

fn object(object: Ref) -> Bits {
    Slot::from(object).into()
}

fn lengths(upcall: &Upcall, multianewarray: &Site) -> Vec<i32> {
    let Operands::MultiArray(_, dimensions) = multianewarray.instruction.operands else {
        unreachable!("it makes an array of arrays")
    };
    let kinds = iter::once(ValueKind::Long).chain(repeat_n(ValueKind::Int, dimensions.into()));
    // SAFETY: the helper gets the class's word, and a length for each dimension.
    unsafe { upcall.arguments(kinds) }.skip(1).map(Bits::int).collect()
}
