//! Going on in the interpreter, where compiled code has taken an exit.
//!
//! The compiled frame stays on the native stack, unseen. Above it the interpreter runs the rest of
//! each inlined method and of the compiled one, whose result the compiled frame then returns.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use vm_cranelift::host::Frame;

use super::super::interpreter::interpret_above;
use super::super::translate::resumption;
use crate::model::{Compiled, Method, Pc, Slot};
use crate::state::{Holder, Result, Thread};

/// Code is compiled anew after this many exits. Each costs a hundredth of that, and adds to the profile.
const EXITS_TO_RETIRE: u32 = 8;

/// The names under which the newest compiled frame holds locks. A loop has those of the interpreted
/// frame that it has taken over, which is on top.
pub fn holders(thread: &Thread, frame: &Frame<'_, Arc<Compiled>>) -> [Holder; 2] {
    let own = Holder(frame.pointer().0 as usize);
    [own, frame.data().loop_entry.map_or(own, |_| thread.data().stack.top().holder())]
}

pub fn resume(thread: &mut Thread, frame: &Frame<'_, Arc<Compiled>>, exit: u32) -> Result<Slot> {
    let (compiled, stack) = (frame.data(), &thread.data().stack);
    // A loop would be entered again at once.
    if compiled.loop_entry.is_some()
        || compiled.exits_taken.fetch_add(1, Relaxed) + 1 == EXITS_TO_RETIRE
    {
        compiled.retire();
    }
    let first_lock = thread.data().locks.first_of(&holders(thread, frame));

    let (mut registers, mut scopes) =
        (stack.unused(), frame.exit(exit).expect("the code has it").peekable());
    let mut has_room = stack.push(None, registers, Method::SPARE_REGISTERS, Pc::CALLED);
    let boundary = stack.top();
    while let Some(scope) = scopes.next() {
        let method = compiled.method.or_inlined(scope.inlined);
        let start = resumption(method, scope.offset, scopes.peek().is_some());
        has_room &= stack.push(Some(method), registers, method.frame_size, start.pc);
        assert!(has_room, "code is entered only if there is room for an exit");
        registers.place().fill(0, method.frame_size * size_of::<Slot>());
        for &(slot, source) in scope.values {
            // SAFETY: the frame has taken this exit.
            registers.set(slot as u16, Slot(unsafe { frame.read(source) }.0));
        }
        start
            .copies
            .iter()
            .for_each(|&(copy, original)| registers.set(original, registers.slot(copy)));
        if scope.inlined.is_none() {
            for (position, lock) in thread.data().locks.all()[first_lock..].iter().enumerate() {
                lock.give_to(stack.top().holder(), position == 0 && method.is_synchronized());
            }
        }
        registers = registers.from(start.pc.op().b.into());
    }
    interpret_above(thread, boundary)
}
