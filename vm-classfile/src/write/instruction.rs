//! Encodes instructions (JVMS 6.5).

use alloc::vec::Vec;

use crate::CodeOffset;
use crate::encode::{Encode, Put};
use crate::instruction::{Encoding, Instruction, Opcode, Operands, Switch};

impl Encode for Opcode {
    fn encode(self, out: &mut Vec<u8>) {
        out.push(self as u8);
    }
}

impl Encode for Instruction<'_> {
    fn encode(self, out: &mut Vec<u8>) {
        use {Encoding as E, Operands as O};
        if self.wide {
            out.put(Opcode::Wide);
        }
        out.put(self.opcode);
        match (self.operands, self.opcode.encoding()) {
            (O::Int(value), E::Byte) => out.put(value as u8),
            (O::Int(value), E::Short) => out.put(value as i16),
            (O::Local(slot), E::Local) if self.wide => out.put(slot),
            (O::Local(slot), E::Local) => out.put(slot.0 as u8),
            (O::None | O::Int(_) | O::Local(_), _) => out,
            (O::Increment(slot, amount), _) if self.wide => out.put((slot, amount)),
            (O::Increment(slot, amount), _) => out.put((slot.0 as u8, amount as u8)),
            (O::Pool(index), E::NarrowPool) => out.put(index.0 as u8),
            (O::Pool(index), _) => out.put(index),
            (O::InvokeInterface { method, count, reserved }, _) => {
                out.put((method, count, reserved))
            }
            (O::InvokeDynamic { site, reserved }, _) => out.put((site, reserved)),
            (O::ArrayType(element), _) => out.put(element),
            (O::MultiArray(class, dimensions), _) => out.put((class, dimensions)),
            (O::Branch(target), E::WideBranch) => out.put(distance(self.offset, target)),
            (O::Branch(target), _) => out.put(distance(self.offset, target) as i16),
            (O::Switch(switch), _) => put_switch(out, &self, switch),
        };
    }
}

fn put_switch<'o>(
    out: &'o mut Vec<u8>,
    instruction: &Instruction<'_>,
    switch: Switch<'_>,
) -> &'o mut Vec<u8> {
    let to = |target| distance(instruction.offset, target);
    out.put((switch.padding(), to(switch.default_target())));
    let count = switch.cases().len() as i32;
    if instruction.opcode == Opcode::Tableswitch {
        let low = switch.cases().next().map_or(0, |(key, _)| key);
        out.put((low, low + (count - 1))).put_all(switch.cases().map(|(_, target)| to(target)))
    } else {
        out.put(count).put_all(switch.cases().map(|(key, target)| (key, to(target))))
    }
}

fn distance(from: CodeOffset, to: CodeOffset) -> i32 {
    to.0.wrapping_sub(from.0) as i32
}
