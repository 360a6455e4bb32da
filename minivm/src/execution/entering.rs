//! Calls from the interpreter to compiled code.
//!
//! The top frame loses its method, and stands for the compiled ones until they return.
//!
//! Each such call, with the one back, takes as much of the native stack as dozens of compiled frames.
//! So once half of that stack is gone, few are allowed inside each other, and a recursion goes on
//! mostly in the interpreter. A call that returns allows the next at once: the work at the bottom of
//! the recursion stays compiled.
#![allow(unsafe_code)]

use std::ptr;

use vm_classfile::descriptor::ValueKind;
use vm_cranelift::Address;
use vm_cranelift::host::Bits;

use crate::model::{CODE, MethodRef, Pc, Slot};
use crate::state::{Frame, Result, Thread, Thrown};

/// The bytes of the Java stack that the frames of an exit may need. Those must not overflow it, as
/// the handlers of the methods would be passed over.
pub const ROOM_FOR_EXIT: usize = 32 << 10;

/// Past the middle of the native stack, a call is followed by this many that are interpreted. Those
/// fill the Java stack before the calls have taken the other half.
const REFUSALS: u8 = 255;

/// Whether both stacks have room for a method's code. A refusal is counted.
#[inline]
pub fn can_enter(thread: &Thread) -> bool {
    let (here, data) = (Address::of(&thread), thread.data());
    let is_due = || data.refusals_left.replace(data.refusals_left.get().saturating_sub(1)) == 0;
    data.stack.has_room(ROOM_FOR_EXIT) && (here.0 > data.halfway.get().0 || is_due())
}

/// Runs the method of the top frame, which has its arguments, if it [can](can_enter).
#[inline]
pub fn run(thread: &mut Thread, frame: &Frame, method: MethodRef, code: Address) -> Result<Slot> {
    let arguments = method.parameters.iter().scan(frame.registers, |next, &storage| {
        let argument = std::mem::replace(next, next.from(storage.slots())).slot(0);
        Some((storage.kind(), Bits(argument.0)))
    });
    let locks = thread.data().locks.all().len();
    call(thread, frame, method, code, arguments, locks)
}

/// Whether both stacks have room for a loop's code. The frame has handlers, so it must not overflow.
pub fn can_take_over(thread: &Thread) -> bool {
    const LARGEST_FRAME: u64 = 64 << 10;
    let here = Address::of(&thread);
    can_enter(thread) && here.0 > thread.data().compiled.stack_limit().0 + LARGEST_FRAME
}

/// Runs the rest of the top frame's method, which is at the start of a loop. The code gets its locks.
pub fn take_over(
    thread: &mut Thread,
    frame: &Frame,
    method: MethodRef,
    code: Address,
) -> Result<Slot> {
    let locks = &thread.data().locks;
    let first = locks.first_of(&[frame.holder()]);
    let own = locks.all().get(first).map_or(Slot::NULL, |lock| lock.object.get());
    let registers = frame.registers.place().address() as u64;
    let arguments = [(ValueKind::Long, Bits(registers)), (ValueKind::Reference, Bits(own.0))];
    call(thread, frame, method, code, arguments, first)
}

/// The locks from position `own_locks` on must be gone when it ends.
#[inline(always)]
fn call(
    thread: &mut Thread,
    frame: &Frame,
    method: MethodRef,
    code: Address,
    arguments: impl IntoIterator<Item = (ValueKind, Bits)>,
    own_locks: usize,
) -> Result<Slot> {
    let gate = CODE.get().expect("it is compiled").gate();
    let data = ptr::with_exposed_provenance(thread.data().address());
    frame.method.set(None);
    thread.data().refusals_left.set(REFUSALS);
    // SAFETY: the code is this method's, which is verified or the JDK's, and these are its
    // arguments. `jit` describes the object model to the compiler.
    let result = thread
        .lend(|| unsafe { gate.call(data, code, arguments, method.result.map(|it| it.kind())) });
    thread.data().refusals_left.set(0);
    frame.pc.set(Pc::CALLED);
    let result = result.map_err(|thrown| thread.data().exception.set(Slot(thrown.0.0)));
    let is_balanced = thread.exit_monitors_from(own_locks, false);
    if result.is_err() || is_balanced.is_err() {
        thread.data().stack.pop();
    }
    Ok(Slot(is_balanced.and(result.map_err(|()| Thrown))?.0))
}
