//! The Java stack: one array of untagged slots, and the frames that divide it.
//!
//! A callee's locals start at the arguments that its caller has pushed, so a call copies nothing.
//!
//! ```text
//! | caller's locals | caller's operands | arguments, more locals | callee's operands |
//! ^ caller's base                       ^ callee's base
//! ```

use vm_classfile::CodeOffset;
use vm_classfile::descriptor::ValueKind;
use vm_classfile::frames::CallPath;

use crate::classes::{Bytecode, MethodRef};
use crate::jit::CompiledFrames;
use crate::memory::{Ref, Slot, Value};

#[derive(Default)]
pub struct Stack {
    pub slots: Vec<Slot>,
    /// The newest is last.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub method: MethodRef,
    /// Where its slots start.
    pub base: usize,
    /// The instruction that it is at.
    pub offset: CodeOffset,
    pub activity: Activity,
}

/// Who runs a frame, and so how its references are found.
#[derive(Clone, Copy)]
pub enum Activity {
    /// Rust code does. The slots are the arguments, and the descriptor gives their types.
    Native,
    /// The interpreter does. The path tells which `jsr` instructions have led here.
    Interpreted(&'static Bytecode, CallPath),
    /// Machine code does. This frame stands for all that the code has made on the native stack.
    Compiled(CompiledFrames),
}

impl Stack {
    /// The running method's frame.
    #[inline]
    pub fn top(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a method is running")
    }

    #[inline]
    pub fn push<T: Value>(&mut self, value: T) {
        self.push_slots(value.into(), T::SLOTS);
    }

    #[inline]
    pub fn pop<T: Value>(&mut self) -> T {
        self.pop_slots(T::SLOTS).get()
    }

    /// Pushes a value that takes 0, 1 or 2 slots.
    #[inline]
    pub fn push_slots(&mut self, value: Slot, slots: usize) {
        for _ in 0..slots {
            self.slots.push(value);
        }
    }

    /// Pops a value that takes 1 or 2 slots.
    #[inline]
    pub fn pop_slots(&mut self, slots: usize) -> Slot {
        let value = self.peek(slots);
        self.slots.truncate(self.slots.len() - slots);
        value
    }

    /// The deepest of the top `slots` slots.
    #[inline]
    pub fn peek(&self, slots: usize) -> Slot {
        self.slots[self.slots.len() - slots]
    }

    /// Replaces each reference in each frame with what `visit` makes of it.
    pub fn for_each_root(&mut self, mut visit: impl FnMut(Ref) -> Ref) {
        let mut older = self.slots.as_mut_slice();
        for frame in self.frames.iter().rev() {
            let slots;
            (older, slots) = older.split_at_mut(frame.base);
            if let Activity::Compiled(frames) = frame.activity {
                frames.for_each_root(slots, &mut visit);
            }
            // Operands that have been popped, or passed to a callee, are no longer among `slots`.
            frame.for_each_reference(|position| {
                if let Some(slot) = slots.get_mut(position) {
                    *slot = visit(slot.get()).into();
                }
            });
        }
    }
}

impl Frame {
    /// Gives the position of each reference, counted from the frame's base.
    fn for_each_reference(&self, mut visit: impl FnMut(usize)) {
        match self.activity {
            Activity::Native => {
                let this = (!self.method.flags.is_static()).then_some(ValueKind::Reference);
                let parameters = self.method.descriptor.parameters().map(|p| p.kind());
                let mut position = 0;
                for kind in this.into_iter().chain(parameters) {
                    if kind == ValueKind::Reference {
                        visit(position);
                    }
                    position += kind.slots();
                }
            }
            Activity::Compiled(_) => {}
            Activity::Interpreted(bytecode, path) => {
                let map = bytecode.maps.at(path, self.offset).expect("running code is reachable");
                let operands = map.stack().map(|depth| bytecode.code.max_locals() + depth);
                map.locals().map(|local| local.index()).chain(operands).for_each(visit);
            }
        }
    }
}
