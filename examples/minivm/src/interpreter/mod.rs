//! The interpreter. Its code has been verified, so it checks no types.

mod arithmetic;
mod execute;
mod objects;

use vm_classfile::frames::CallPath;
use vm_classfile::{CodeOffset, LocalSlot};

use crate::classes::Bytecode;
use crate::memory::{Slot, Value};
use crate::runtime::{Activity, Frame};
use crate::vm::{Result, Unwind, Vm};

/// Runs the method of the top frame until it returns or throws.
pub fn run(vm: &mut Vm, bytecode: &'static Bytecode) -> Result<Slot> {
    let Frame { method, base, .. } = *vm.stack.top();
    let operands = base + bytecode.code.max_locals();
    vm.stack.slots.resize(operands, Slot::VOID);

    let mut interpreter = Interpreter { vm, bytecode, base, path: CallPath::MAIN };
    interpreter.follow(CallPath::MAIN);
    let mut start = CodeOffset(0);
    loop {
        match interpreter.run_from(start) {
            Ok(value) => return Ok(method.result.map_or(value, |result| result.narrow(value))),
            Err(Unwind::Exception) => {
                let vm = &mut *interpreter.vm;
                vm.stack.slots.truncate(operands);
                let thrown_at = vm.stack.top().offset;
                start = vm.find_handler(method.class, &bytecode.code, thrown_at)?;
                let exception = std::mem::take(&mut vm.exception);
                vm.stack.push(exception);
            }
            Err(exit) => return Err(exit),
        }
    }
}

struct Interpreter<'a> {
    vm: &'a mut Vm,
    bytecode: &'static Bytecode,
    /// Where the locals start on the stack.
    base: usize,
    path: CallPath,
}

/// Where execution goes after an instruction.
enum Flow {
    Next,
    Jump(CodeOffset),
    Return(Slot),
}

impl Interpreter<'_> {
    fn run_from(&mut self, start: CodeOffset) -> Result<Slot> {
        let mut sites = self.bytecode.sites_from(start).iter();
        loop {
            let site = sites.next().expect("verified code does not run off its end");
            self.vm.stack.top().offset = site.instruction.offset;
            match self.execute(site)? {
                Flow::Next => {}
                Flow::Jump(target) => sites = self.bytecode.sites_from(target).iter(),
                Flow::Return(value) => return Ok(value),
            }
        }
    }

    #[inline]
    fn push<T: Value>(&mut self, value: T) {
        self.vm.stack.push(value);
    }

    #[inline]
    fn pop<T: Value>(&mut self) -> T {
        self.vm.stack.pop()
    }

    #[inline]
    fn local(&mut self, local: LocalSlot) -> &mut Slot {
        &mut self.vm.stack.slots[self.base + local.index()]
    }

    #[inline]
    fn load(&mut self, local: LocalSlot, slots: usize) {
        let value = *self.local(local);
        self.vm.stack.push_slots(value, slots);
    }

    #[inline]
    fn store(&mut self, local: LocalSlot, slots: usize) {
        *self.local(local) = self.vm.stack.pop_slots(slots);
    }

    /// Copies the top `count` slots, and puts the copy below the `under` slots beneath them.
    #[inline]
    fn duplicate(&mut self, count: usize, under: usize) {
        let slots = &mut self.vm.stack.slots;
        let originals = slots.len() - count;
        slots.extend_from_within(originals..);
        if under > 0 {
            slots[originals - under..].rotate_right(count);
        }
    }

    fn swap(&mut self) {
        let slots = &mut self.vm.stack.slots;
        let top = slots.len() - 1;
        slots.swap(top, top - 1);
    }

    /// `jsr`. The return address is the number of the path into the subroutine, so the collector
    /// can be given the reference map that is right for this caller.
    fn call_subroutine(&mut self, jsr: CodeOffset, target: CodeOffset) -> Flow {
        let path = self.bytecode.maps.subroutines().enter(self.path, jsr).expect("it is a jsr");
        self.push(i32::from(path.0));
        self.follow(path);
        Flow::Jump(target)
    }

    /// `ret`.
    fn leave_subroutine(&mut self, local: LocalSlot) -> Flow {
        let address = CallPath(self.local(local).0 as u16);
        let (path, target) =
            self.bytecode.maps.subroutines().leave(address).expect("a jsr made it");
        self.follow(path);
        Flow::Jump(target)
    }

    fn follow(&mut self, path: CallPath) {
        self.path = path;
        self.vm.stack.top().activity = Activity::Interpreted(self.bytecode, path);
    }
}
