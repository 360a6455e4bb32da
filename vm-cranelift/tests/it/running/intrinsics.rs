//! Calls that become a few instructions.

use vm_classfile::JavaStr;
use vm_classfile::descriptor::{MethodDescriptor, ValueKind};
use vm_classfile::instruction::Opcode::*;
use vm_cranelift::{
    Callee, HeaderOffset, Helper, Intrinsic, Layout, MethodWord, VtableOffset, WriteBarrier,
};

use super::hinted::{Hinted, Hints, word};
use super::{address, int};
use crate::class;

const UNSAFE: &str = "jdk/internal/misc/Unsafe";

fn of(class: &str, name: &str, descriptor: &str) -> Option<Intrinsic> {
    let [class, name, descriptor] = [class, name, descriptor].map(|it| JavaStr::new(it.as_bytes()));
    Intrinsic::of(class, name, descriptor)
}

/// Passes the arguments on to a static method.
fn call(vm: &mut Hinted, intrinsic: Intrinsic, descriptor: &str, arguments: &[u64]) -> u64 {
    let parsed = MethodDescriptor::parse(JavaStr::new(descriptor.as_bytes())).unwrap();
    let pick = |kind, opcodes: [_; 5]| {
        use ValueKind::*;
        opcodes[[Int, Long, Float, Double, Reference].iter().position(|&it| it == kind).unwrap()]
    };
    let caller = class(descriptor, |code| {
        parsed.parameters().fold(0, |slot, it| {
            code.local(pick(it.kind(), [Iload, Lload, Fload, Dload, Aload]), slot);
            slot + it.kind().slots() as u16
        });
        let leave = parsed
            .result()
            .map_or(Return, |it| pick(it.kind(), [Ireturn, Lreturn, Freturn, Dreturn, Areturn]));
        code.invoke(Invokestatic, "T", "f", descriptor).op(leave);
    });
    vm.hints.callee = Some(Callee::direct(MethodWord(vm.way_in())).intrinsic(intrinsic));
    vm.run(&caller, arguments).unwrap()
}

#[test]
fn functions_of_numbers_are_javas() {
    let double = f64::to_bits;
    let cases: [(&str, &str, &str, &[u64], u64); 16] = [
        ("Math", "sqrt", "(D)D", &[double(6.25)], double(2.5)),
        ("Math", "floor", "(D)D", &[double(-0.5)], double(-1.0)),
        ("Math", "ceil", "(D)D", &[double(-0.5)], double(-0.0)),
        ("Math", "rint", "(D)D", &[double(2.5)], double(2.0)),
        ("Math", "abs", "(I)I", &[int(i32::MIN)], int(i32::MIN)),
        ("Math", "abs", "(D)D", &[double(-0.0)], 0),
        ("Math", "min", "(DD)D", &[0, double(-0.0)], double(-0.0)),
        ("Math", "max", "(JJ)J", &[u64::MAX, 1], 1),
        ("Math", "multiplyHigh", "(JJ)J", &[u64::MAX, 2], u64::MAX),
        ("Math", "unsignedMultiplyHigh", "(JJ)J", &[u64::MAX, 2], 1),
        ("Long", "bitCount", "(J)I", &[u64::MAX], 64),
        ("Long", "numberOfLeadingZeros", "(J)I", &[0], 64),
        ("Integer", "numberOfTrailingZeros", "(I)I", &[0], 32),
        ("Integer", "reverseBytes", "(I)I", &[0x0102_0304], 0x0403_0201),
        ("Float", "floatToRawIntBits", "(F)I", &[0x7fc0_0001], 0x7fc0_0001),
        ("Double", "longBitsToDouble", "(J)D", &[12], 12),
    ];
    for mut vm in Hinted::all(Layout::new(), Hints::default) {
        for (class, name, descriptor, arguments, expected) in cases {
            let intrinsic = of(&format!("java/lang/{class}"), name, descriptor).unwrap();
            assert_eq!(call(&mut vm, intrinsic, descriptor, arguments), expected, "{name}");
        }
        assert!(
            f64::from_bits(call(&mut vm, Intrinsic::Max, "(DD)D", &[double(f64::NAN), 0])).is_nan()
        );
        assert_eq!(vm.helpers_called(), []);
    }
}

#[test]
fn unsafe_reaches_fields_addresses_and_the_barrier() {
    const ABSOLUTE: u64 = 1 << 62;
    let layout = Layout::new()
        .absolute_bit(62)
        .write_barrier(WriteBarrier::Remember { flags: HeaderOffset(0), mask: 1 });
    for mut vm in Hinted::all(layout, Hints::default) {
        let mut fields = [1u64, 0xff];
        let object = address(&mut fields);
        let mut access = |name: &str, rest: &str, arguments: &[u64]| {
            let intrinsic = of(UNSAFE, name, &format!("(Ljava/lang/Object;J{rest}")).unwrap();
            let result =
                call(&mut vm, intrinsic, &format!("(LT;LT;J{rest}"), &[&[8], arguments].concat());
            (result, vm.helpers_called() == [Helper::Remember])
        };
        assert_eq!(access("getByte", ")B", &[object, 8]), (int(-1), false));
        assert_eq!(access("getBooleanVolatile", ")Z", &[0, object + 8]), (1, false));
        assert_eq!(access("getAndAddInt", "I)I", &[8, (object + 8) | ABSOLUTE, 1]), (0xff, false));
        assert_eq!(access("compareAndSetLong", "JJ)Z", &[object, 8, 0, 5]), (0, false));
        assert_eq!(
            access("compareAndExchangeLong", "JJ)J", &[object, 8, 0x100, 16]),
            (0x100, false)
        );
        assert_eq!(access("compareAndSetReference", "LT;LT;)Z", &[object, 8, 16, 24]), (1, true));
        assert_eq!(access("getAndSetReference", "LT;)LT;", &[object, 8, 32]), (24, true));
        assert_eq!(
            access("putReferenceRelease", "LT;)V", &[object, (object + 8) | ABSOLUTE, 40]),
            (0, false)
        );
        access("putShortVolatile", "S)V", &[object, 10, 1]);
        assert_eq!(fields, [1, 0x1_0000 + 40]);
    }
    assert_eq!(of(UNSAFE, "getIntUnaligned", "(Ljava/lang/Object;JZ)I"), None);
    assert_eq!(of(UNSAFE, "compareAndSetByte", "(Ljava/lang/Object;JBB)Z"), None);
    assert_eq!(of(UNSAFE, "getInt", "(J)I"), None);
}

#[test]
fn others_read_the_thread_the_class_and_a_strings_bytes() {
    for mut vm in Hinted::all(Layout::new(), Hints::default) {
        vm.words[2].set(48);
        assert_eq!(call(&mut vm, Intrinsic::OfThread(word(2)), "()LT;", &[]), 48);
        let (mut root, mut bytes) = (56u64, [0u64; 3]);
        let mut class = [0, address(&mut root)];
        assert_eq!(
            call(
                &mut vm,
                Intrinsic::GetClass(VtableOffset(8)),
                "(LT;)LT;",
                &[address(&mut address(&mut class))]
            ),
            56
        );
        call(&mut vm, Intrinsic::PutChar, "([BII)V", &[address(&mut bytes), 1, 0x1_ffee]);
        assert_eq!(
            (call(&mut vm, Intrinsic::GetChar, "([BI)C", &[address(&mut bytes), 1]), bytes[2]),
            (0xffee, 0xffee_0000)
        );
        for fence in [Intrinsic::Nothing, Intrinsic::WeakFence, Intrinsic::FullFence] {
            call(&mut vm, fence, "(LT;)V", &[8]);
        }
        assert_eq!(vm.helpers_called(), []);
    }
}
