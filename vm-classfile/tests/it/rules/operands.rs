//! The operand stack and the local variables.

use vm_classfile::build::Const;
use vm_classfile::descriptor::ValueKind;
use vm_classfile::instruction::Opcode::{self, *};

use super::case::*;

const KINDS: [ValueKind; 5] =
    [ValueKind::Int, ValueKind::Long, ValueKind::Float, ValueKind::Double, ValueKind::Reference];

/// The instructions that push, load, store and return a value of this kind, and its descriptor.
fn handling(kind: ValueKind) -> ([Opcode; 4], &'static str) {
    match kind {
        ValueKind::Int => ([Iconst0, Iload, Istore, Ireturn], "I"),
        ValueKind::Long => ([Lconst0, Lload, Lstore, Lreturn], "J"),
        ValueKind::Float => ([Fconst0, Fload, Fstore, Freturn], "F"),
        ValueKind::Double => ([Dconst0, Dload, Dstore, Dreturn], "D"),
        _ => ([AconstNull, Aload, Astore, Areturn], "Ljava/lang/Object;"),
    }
}

/// Another kind of the same size.
fn mistaken(kind: ValueKind) -> ValueKind {
    match kind {
        ValueKind::Int => ValueKind::Float,
        ValueKind::Long => ValueKind::Double,
        ValueKind::Double => ValueKind::Long,
        _ => ValueKind::Int,
    }
}

#[test]
fn each_simple_instruction_takes_and_leaves_its_own_types() {
    let families =
        [AconstNull..=Dconst1, Iaload..=Saload, Iastore..=Sastore, Iadd..=Lxor, I2l..=Dcmpg];
    let simple = |it: &Opcode| {
        families.iter().any(|family| family.contains(it))
            || matches!(it, Arraylength | Monitorenter | Monitorexit)
    };
    for opcode in (0..=u8::MAX).filter_map(Opcode::from_byte).filter(simple) {
        let effect = opcode.stack_effect().unwrap();
        let run = |operands: &[ValueKind], result: Option<ValueKind>| {
            code("()V", |c| {
                c.ops(operands.iter().map(|&kind| handling(kind).0[0])).op(opcode);
                result.inspect(|&kind| _ = c.local(handling(kind).0[2], 0));
                c.op(Return)
            })
        };
        run(effect.pops, effect.pushes).passes();
        if let Some(result) = effect.pushes {
            run(effect.pops, Some(mistaken(result))).fails();
        }
        for wrong in 0..effect.pops.len() {
            let mut operands = effect.pops.to_vec();
            operands[wrong] = mistaken(operands[wrong]);
            run(&operands, effect.pushes).fails();
        }
    }
}

#[test]
fn a_load_needs_a_local_of_its_type() {
    for kind in KINDS {
        let load = |held| {
            let descriptor = format!("({})V", handling(held).1);
            code(&descriptor, |c| c.local(handling(kind).0[1], 0).op(Return))
        };
        load(kind).passes();
        load(mistaken(kind)).fails();
    }
}

#[test]
fn a_return_matches_the_descriptor_and_the_stack() {
    for kind in KINDS {
        let give = |declared, pushed| {
            let descriptor = format!("(){}", handling(declared).1);
            code(&descriptor, |c| c.ops([handling(pushed).0[0], handling(kind).0[3]]))
        };
        give(kind, kind).passes();
        give(mistaken(kind), kind).fails();
        give(kind, mistaken(kind)).fails();
    }
    ops("()I", &[]).fails();
    ops("()V", &[Iconst0, Ireturn]).fails();
}

#[test]
fn narrow_types_are_ints() {
    for narrow in ["Z", "B", "C", "S"] {
        code(&format!("({narrow}){narrow}"), |c| c.ops([Iload0, Ineg, Ireturn])).passes();
    }
}

#[test]
fn a_local_is_set_before_it_is_read() {
    ops("()V", &[Iconst0, Istore0, Iload0]).passes();
    ops("()V", &[Iload0]).fails();
    ops("()V", &[Aload0]).fails();
}

#[test]
fn iinc_needs_an_int() {
    let increment = |descriptor, amount| code(descriptor, |c| c.iinc(0, amount).op(Return));
    increment("(I)V", 1).passes();
    increment("(I)V", 1000).passes();
    increment("(F)V", 1).fails();
    increment("(F)V", 1000).fails();
}

#[test]
fn overwriting_half_of_a_long_loses_it() {
    ops("(J)V", &[Iconst0, Istore2, Lload0]).passes();
    ops("(J)V", &[Iconst0, Istore1, Lload0]).fails();
    ops("(J)V", &[Iconst0, Istore0, Lload0]).fails();
    ops("(JJ)V", &[Lconst0, Lstore1, Lload2]).fails();
    ops("(II)V", &[Lconst0, Lstore0, Iload1]).fails();
    ops("(J)V", &[Iload1]).fails();
}

#[test]
fn locals_stay_below_max_locals() {
    let store = |push, store, slot| {
        code("()V", |c| c.max_locals(300).op(push).local(store, slot).op(Return))
    };
    store(Iconst0, Istore, 299).passes();
    store(Iconst0, Istore, 300).fails();
    store(Lconst0, Lstore, 298).passes();
    store(Lconst0, Lstore, 299).fails();
    code("(I)V", |c| c.max_locals(1).op(Iload1).op(Return)).fails();
    code("(I)V", |c| c.max_locals(1).iinc(1, 1).op(Return)).fails();
}

#[test]
fn the_stack_stays_below_max_stack() {
    let push =
        |max, opcodes: [Opcode; 2]| code("()V", |c| c.max_stack(max).ops(opcodes).op(Return));
    push(2, [Iconst0, Dup]).passes();
    push(1, [Iconst0, Dup]).fails();
    push(2, [Nop, Lconst0]).passes();
    push(1, [Nop, Lconst0]).fails();
    push(1, [Iconst0, I2l]).fails();
}

#[test]
fn the_stack_does_not_underflow() {
    ops("()V", &[Pop]).fails();
    ops("()V", &[Iconst0, Iadd]).fails();
    ops("()V", &[Iconst0, Pop2]).fails();
    ops("()V", &[Iconst0, Swap]).fails();
    ops("()V", &[Iconst0, Iconst0, DupX2]).fails();
}

#[test]
fn shuffles_never_split_a_long() {
    let (one, two) = (Iconst0, Lconst0);
    let sound: &[&[Opcode]] = &[
        &[two, Pop2],
        &[one, one, Pop2],
        &[two, Dup2],
        &[one, one, Dup2],
        &[two, one, DupX2],
        &[one, one, one, DupX2],
        &[one, two, Dup2X1],
        &[one, one, one, Dup2X1],
        &[two, two, Dup2X2],
        &[one, one, two, Dup2X2],
        &[two, one, one, Dup2X2],
        &[one, one, one, one, Dup2X2],
    ];
    let broken: &[&[Opcode]] = &[
        &[two, Pop],
        &[two, one, Pop2],
        &[two, Dup],
        &[two, one, Dup2],
        &[two, Swap],
        &[two, one, Swap],
        &[two, DupX1],
        &[two, one, DupX1],
        &[one, two, DupX2],
        &[two, one, one, DupX2],
        &[two, two, Dup2X1],
        &[two, one, Dup2X1],
        &[two, one, two, Dup2X2],
        &[one, two, one, Dup2X2],
    ];
    sound.iter().for_each(|opcodes| ops("()V", opcodes).passes());
    broken.iter().for_each(|opcodes| ops("()V", opcodes).fails());
}

#[test]
fn shuffles_keep_the_order_of_types() {
    ops("()V", &[Iconst0, Fconst0, Swap, Istore0, Fstore0]).passes();
    ops("()V", &[Iconst0, Fconst0, Swap, Fstore0]).fails();
    ops("()V", &[Iconst0, Fconst0, DupX1, Fstore0, Istore0, Fstore0]).passes();
    ops("()V", &[Lconst0, Fconst0, DupX2, Fstore0, Lstore0, Fstore0]).passes();
    ops("()V", &[Iconst0, Lconst0, Dup2X1, Lstore0, Istore0, Lstore0]).passes();
    ops("()V", &[Dconst0, Lconst0, Dup2X2, Lstore0, Dstore0, Lstore0]).passes();
}

#[test]
fn ldc_takes_constants_of_its_own_size() {
    let load = |opcode, value: Const| code("()V", |c| c.op_with(opcode, value).op(Return));
    for opcode in [Ldc, LdcW] {
        load(opcode, 1.into()).passes();
        load(opcode, 1_i64.into()).fails();
        load(opcode, Const::utf8("text")).fails();
        load(opcode, Const::field(BASE, "field", "I")).fails();
    }
    load(Ldc2W, 1_f64.into()).passes();
    load(Ldc2W, 1_f32.into()).fails();
    load(Ldc2W, Const::string("text")).fails();
}

#[test]
fn ldc_pushes_the_type_of_its_constant() {
    let give = |value: Const, class| code(&format!("()L{class};"), |c| c.ldc(value).op(Areturn));
    give(Const::string("text"), STRING).passes();
    give(Const::string("text"), BASE).fails();
    give(Const::class(BASE), "java/lang/Class").passes();
    give(Const::class(BASE), BASE).fails();
    give(Const::method_type("()V"), "java/lang/invoke/MethodType").checked().passes();
    give(Const::method_type("()V"), STRING).checked().fails();
}

#[test]
fn ldc_takes_a_class_from_java_5_on() {
    let load = || code("()V", |c| c.ldc(Const::class(BASE)).op(Return));
    load().on(&[5]).passes();
    load().on(&[4]).fails();
}

#[test]
fn an_index_stays_inside_the_pool() {
    for index in [[0, 0], [0xff, 0xff]] {
        for opcode in [LdcW, Ldc2W, Getstatic, Invokestatic, New] {
            code("()V", |c| c.op(opcode).bytes(index).op(Return)).fails();
        }
    }
}
