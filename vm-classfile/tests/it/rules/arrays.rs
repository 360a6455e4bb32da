//! Making and using arrays.

use vm_classfile::build::{CodeBuilder, Const};
use vm_classfile::instruction::Opcode::*;

use super::case::*;

#[test]
fn elements_are_reached_through_an_array_of_their_type() {
    let families = [
        (Iaload, Iastore, Iconst0, "[I", "[F"),
        (Laload, Lastore, Lconst0, "[J", "[D"),
        (Faload, Fastore, Fconst0, "[F", "[I"),
        (Daload, Dastore, Dconst0, "[D", "[J"),
        (Baload, Bastore, Iconst0, "[B", "[C"),
        (Baload, Bastore, Iconst0, "[Z", "[[B"),
        (Caload, Castore, Iconst0, "[C", "[S"),
        (Saload, Sastore, Iconst0, "[S", "[I"),
        (Aaload, Aastore, AconstNull, "[[I", "[I"),
        (Aaload, Aastore, AconstNull, "[Lno/Such;", "Ljava/lang/Object;"),
    ];
    for (load, store, value, right, wrong) in families {
        for access in [&[Aload0, Iconst0, load][..], &[Aload0, Iconst0, value, store]] {
            ops(&format!("({right})V"), access).passes();
            ops(&format!("({wrong})V"), access).fails();
        }
    }
}

#[test]
fn aaload_gives_the_component_type() {
    let first = |descriptor| code(descriptor, |c| c.ops([Aload0, Iconst0, Aaload, Areturn]));
    first("([[I)[I").passes();
    first("([[I)[[I").fails();
    first("([Lp/Left;)Lp/Base;").passes();
    first("([Lp/Base;)Lp/Left;").fails();
    code("()[I", |c| c.ops([AconstNull, Iconst0, Aaload, Areturn])).passes();
}

#[test]
fn aastore_leaves_the_class_of_the_value_to_run_time() {
    ops("([Lp/Left;Lp/Right;)V", &[Aload0, Iconst0, Aload1, Aastore]).passes();
}

/// The type checker passes over the usual elements without running them.
#[test]
fn the_elements_of_a_literal_keep_the_rules() {
    type Value = for<'c, 'p> fn(&'c mut CodeBuilder<'p>) -> &'c mut CodeBuilder<'p>;
    fn array<'c, 'p>(c: &'c mut CodeBuilder<'p>) -> &'c mut CodeBuilder<'p> {
        c.int(2).op_with(Anewarray, Const::class("java/lang/Object"))
    }
    let literal = |descriptor, value: Value, max_stack| {
        code(descriptor, move |c| {
            array(c).op(Dup).int(300).ldc("first").op(Aastore);
            value(c.op(Dup).int(1)).ops([Aastore, Return]).max_stack(max_stack)
        })
    };
    literal("()V", |c| c.ldc("second"), 4).passes();
    literal("()V", |c| c.ldc("second"), 3).fails();
    literal("()V", |c| c.ldc(1.5_f32), 4).fails();
    literal("([I)V", |c| c.op(Aload0), 4).passes();
    literal("(I)V", |c| c.op(Aload0), 4).fails();
    literal("(JJ[I)V", |c| c.local(Aload, 4), 4).passes();
    literal("(JJI)V", |c| c.local(Aload, 4), 4).fails();
    constructor("()V", |c| array(c).ops([Dup, Iconst0, Aload0, Aastore, AconstNull, Athrow]))
        .fails();
    code("([I)V", |c| array(c).ops([Dup, Iconst0, Aload0, Aastore])).fails();
}

#[test]
fn a_variable_may_start_inside_a_literal() {
    code("([I)V", |c| {
        c.int(1).op_with(Anewarray, Const::class("[I")).op(Dup);
        let start = c.here();
        let end = c.ops([Iconst0, Aload0, Aastore]).here();
        c.op(Return).variable(start, end, 0, "a", "[I")
    })
    .passes();
}

#[test]
fn arraylength_needs_an_array() {
    ops("([I)V", &[Aload0, Arraylength]).passes();
    ops("(Ljava/lang/Object;)V", &[Aload0, Arraylength]).fails();
}

#[test]
fn newarray_names_a_primitive_type() {
    let make =
        |length, operand| code("()[I", |c| c.ops([length, Newarray]).bytes([operand]).op(Areturn));
    make(Iconst0, 10).passes();
    make(Fconst0, 10).fails();
    for other in [3, 11, 12] {
        make(Iconst0, other).fails();
    }
}

#[test]
fn anewarray_adds_a_dimension_up_to_255() {
    code("()[[I", |c| c.op(Iconst0).op_with(Anewarray, "[I").op(Areturn)).passes();
    code("()[I", |c| c.op(Iconst0).op_with(Anewarray, "[I").op(Areturn)).fails();
    code("()V", |c| c.op(Fconst0).op_with(Anewarray, BASE).op(Return)).fails();
    let over = |depth| {
        code("()V", |c| c.op(Iconst0).op_with(Anewarray, "[".repeat(depth) + "I").op(Return))
    };
    over(254).passes();
    over(255).fails();
}

#[test]
fn multianewarray_fills_some_of_the_dimensions_that_its_class_has() {
    let make = |class, dimensions| {
        code("()V", |c| c.ops([Iconst0; 3]).multianewarray(class, dimensions).op(Return))
    };
    make("[[I", 1).passes();
    make("[[I", 2).passes();
    make("[[I", 0).fails();
    make("[[I", 3).fails();
    make(BASE, 1).fails();
    code("()V", |c| c.ops([Fconst0, Iconst0]).multianewarray("[[I", 2).op(Return)).fails();
}

#[test]
fn new_makes_no_array() {
    code("()V", |c| c.op_with(New, BASE).op(Return)).passes();
    code("()V", |c| c.op_with(New, "[I").op(Return)).fails();
}

#[test]
fn instructions_on_classes_need_a_class_constant() {
    for (operand, opcode) in
        [(Nop, New), (Iconst0, Anewarray), (AconstNull, Checkcast), (AconstNull, Instanceof)]
    {
        let with = |constant| code("()V", |c| c.op(operand).op_with(opcode, constant).op(Return));
        with(Const::class(MISSING)).passes();
        with(Const::string(MISSING)).fails();
    }
}

#[test]
fn casts_and_tests_take_references() {
    code("(Lp/Base;)[I", |c| c.op(Aload0).op_with(Checkcast, "[I").op(Areturn)).passes();
    code("(Lp/Base;)I", |c| c.op(Aload0).op_with(Instanceof, LEFT).op(Ireturn)).passes();
    for opcode in [Checkcast, Instanceof] {
        code("()V", |c| c.op(Iconst0).op_with(opcode, BASE).op(Return)).fails();
    }
}
