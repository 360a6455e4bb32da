//! The instruction decoder (JVMS 6.5).

use vm_classfile::instruction::Opcode::*;
use vm_classfile::instruction::{Instruction, Instructions, Opcode, Operands, Switch};
use vm_classfile::{CodeOffset, LocalSlot, PoolIndex};

use super::{built, with_method};

/// A switch after `nops` instructions, whose operands are these words.
fn switch_code(nops: usize, opcode: Opcode, words: &[i32]) -> Vec<u8> {
    let mut code = vec![0; nops];
    code.push(opcode as u8);
    code.resize(code.len().next_multiple_of(4), 0xee);
    code.extend(words.iter().flat_map(|word| word.to_be_bytes()));
    code
}

fn last_switch(code: &[u8]) -> Switch<'_> {
    let last = Instructions::new(code).last().unwrap().unwrap();
    let Operands::Switch(switch) = last.operands else { panic!("{last:?}") };
    switch
}

fn refusal(code: &[u8]) -> String {
    Instructions::new(code).last().unwrap().unwrap_err().to_string()
}

#[test]
fn the_table_has_the_202_opcodes_in_order() {
    let opcodes = Vec::from_iter((0..=255).filter_map(Opcode::from_byte));
    assert!(opcodes.iter().map(|&opcode| opcode as u8).eq(0..202));
    for opcode in opcodes {
        assert_eq!(opcode.mnemonic().replace('_', ""), format!("{opcode:?}").to_lowercase());
    }
}

#[test]
fn every_encoding_gives_its_operands() {
    use Operands as O;
    let index = PoolIndex(0x102);
    let rows: [(&[u8], Opcode, O<'_>); 17] = [
        (&[0x60], Iadd, O::None),
        (&[0x02], IconstM1, O::Int(-1)),
        (&[0x4a], Dstore3, O::Local(LocalSlot(3))),
        (&[0x10, 0x80], Bipush, O::Int(-128)),
        (&[0x11, 0x80, 0], Sipush, O::Int(-32768)),
        (&[0x19, 0xff], Aload, O::Local(LocalSlot(255))),
        (&[0x84, 0xff, 0xff], Iinc, O::Increment(LocalSlot(255), -1)),
        (&[0x12, 0xff], Ldc, O::Pool(PoolIndex(255))),
        (&[0xbb, 1, 2], New, O::Pool(index)),
        (
            &[0xb9, 1, 2, 3, 4],
            Invokeinterface,
            O::InvokeInterface { method: index, count: 3, reserved: 4 },
        ),
        (&[0xba, 1, 2, 0, 4], Invokedynamic, O::InvokeDynamic { site: index, reserved: 4 }),
        (&[0xbc, 10], Newarray, O::ArrayType(10)),
        (&[0xc5, 1, 2, 3], Multianewarray, O::MultiArray(index, 3)),
        (&[0xa7, 0xff, 0xff], Goto, O::Branch(CodeOffset(u32::MAX))),
        (&[0xc9, 0, 1, 0, 0], JsrW, O::Branch(CodeOffset(65536))),
        (&[0xc4, 0xa9, 0xff, 0xff], Ret, O::Local(LocalSlot(65535))),
        (&[0xc4, 0x84, 1, 0, 0x80, 0], Iinc, O::Increment(LocalSlot(256), -32768)),
    ];
    for (code, opcode, operands) in rows {
        let found = Instruction::decode(code, CodeOffset(0)).unwrap();
        assert_eq!((found.opcode, found.operands), (opcode, operands));
        assert_eq!((found.end.index(), found.wide), (code.len(), code[0] == 0xc4));
        assert!(Instruction::decode(&code[..code.len() - 1], CodeOffset(0)).is_err());
    }
}

#[test]
fn wide_takes_only_loads_stores_iinc_and_ret() {
    let decodes =
        |&byte: &u8| Instruction::decode(&[0xc4, byte, 0, 0, 0, 0], CodeOffset(0)).is_ok();
    let expected = (0x15..=0x19).chain(0x36..=0x3a).chain([0x84, 0xa9]);
    assert!((0..=255).filter(decodes).eq(expected));
}

#[test]
fn switches_are_aligned_from_the_start_of_the_code() {
    for (nops, padding) in [(0, 3), (1, 2), (2, 1), (3, 0), (4, 3)] {
        let table = switch_code(nops, Tableswitch, &[10, -1, 0, 20, 30]);
        let lookup = switch_code(nops, Lookupswitch, &[10, 2, -1, 20, 0, 30]);
        for switch in [last_switch(&table), last_switch(&lookup)] {
            assert_eq!(switch.padding(), vec![0xee; padding]);
            let distances = [-2, -1, 0, 1].map(|key| switch.target(key).index() - nops);
            assert_eq!(distances, [10, 20, 30, 10]);
            assert!(switch.cases().map(|(key, _)| key).eq([-1, 0]));
        }
    }
}

#[test]
fn keys_at_the_ends_of_the_range_do_not_wrap_around() {
    let code = switch_code(0, Tableswitch, &[10, i32::MAX, i32::MAX, 20]);
    let targets = [i32::MIN, -1, i32::MAX].map(|key| last_switch(&code).target(key).0);
    assert_eq!(targets, [10, 10, 20]);
}

#[test]
fn what_cannot_be_decoded_is_named_with_its_offset() {
    assert_eq!(refusal(&[0, 0xca, 0]), "VerifyError at 1: 0xca is not an opcode");
    assert_eq!(
        refusal(&[0x11, 0]),
        "VerifyError at 0 (sipush): the code ends inside an instruction"
    );
    for code in [
        switch_code(0, Tableswitch, &[0, 1, 0]),
        switch_code(0, Tableswitch, &[0, i32::MIN, i32::MAX, 0]),
        switch_code(0, Lookupswitch, &[0, -1]),
        switch_code(0, Lookupswitch, &[0, i32::MAX, 0, 0]),
    ] {
        assert!(refusal(&code).ends_with("reversed, or it has more cases than the code"));
    }
}

#[test]
fn any_bytes_decode_without_gaps_and_encode_to_themselves() {
    let (mut random, mut switches) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..2000 {
        // Mostly zeros, so that the bounds of some switches make sense.
        let mut byte = || match random.u8(..10) {
            0 => random.u8(..),
            1 => [Tableswitch, Lookupswitch, Wide][random.usize(..3)] as u8,
            _ => 0,
        };
        let code = [(); 48].map(|()| byte());
        let mut next = Some(CodeOffset(0));
        for decoded in Instructions::new(&code) {
            let offset = decoded.as_ref().map_or_else(|error| error.offset(), |it| Some(it.offset));
            assert_eq!(offset, next, "{code:?}");
            next = decoded.as_ref().ok().map(|it| it.end);
            switches +=
                usize::from(decoded.is_ok_and(|it| matches!(it.operands, Operands::Switch(_))));
        }
        assert!(next.is_none_or(|end| end.index() == code.len()), "{code:?}");
        built(&with_method("()V", |body| _ = body.bytes(code).no_frames()));
    }
    assert!(switches > 200, "{switches}");
}
