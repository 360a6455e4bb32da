//! The types before each instruction, as declared and as inferred.

use vm_classfile::build::{ClassBuilder, FrameType};
use vm_classfile::instruction::Opcode::*;
use vm_classfile::verify::{MethodTypes, SlotType, Verifier};
use vm_classfile::{CodeOffset, ErrorKind, Failure, JavaStr};

use super::{built, with_method};

fn object(name: &str) -> SlotType<'_> {
    SlotType::Object(JavaStr::new(name.as_bytes()))
}

fn locals(types: &MethodTypes, offset: u32) -> Vec<SlotType<'_>> {
    types.at(CodeOffset(offset)).unwrap().locals().collect()
}

fn stack(types: &MethodTypes, offset: u32) -> Vec<SlotType<'_>> {
    types.at(CodeOffset(offset)).unwrap().stack().collect()
}

fn inferred(class: &ClassBuilder) -> MethodTypes {
    let (class, mut verifier) = (built(class), Verifier::new());
    verifier.infer_types(class.method(0).unwrap(), |_, _| Ok::<_, ()>("Base".into())).unwrap()
}

/// `return z ? b : c;`, whose `areturn` is at 9.
fn choice() -> ClassBuilder {
    with_method("(Z[LB;[LC;)Ljava/lang/Object;", |code| {
        let [other, end] = code.labels();
        let parameters = [FrameType::Int, FrameType::Top, FrameType::object("[LC;")];
        code.op(Iload0).jump(Ifeq, other).op(Aload1).jump(Goto, end);
        code.place(other).frame(parameters, []).op(Aload2);
        code.place(end).frame([], [FrameType::object("[LDeclared;")]).op(Areturn);
    })
}

#[test]
fn declared_types_follow_the_stack_map() {
    let class = built(&choice());
    let types = Verifier::new().declared_types(class.method(0).unwrap()).unwrap();
    assert_eq!(locals(&types, 0), [SlotType::Int, object("[LB;"), object("[LC;")]);
    assert_eq!(stack(&types, 5), [object("[LB;")]);
    assert_eq!(locals(&types, 8), [SlotType::Int, SlotType::Top, object("[LC;")]);
    assert_eq!((locals(&types, 9), stack(&types, 9)), (vec![], vec![object("[LDeclared;")]));
    assert!(types.at(CodeOffset(2)).is_none());
}

#[test]
fn declared_types_need_a_stack_map() {
    let mut class = choice();
    class.edit_method("f", "(Z[LB;[LC;)Ljava/lang/Object;", |method| {
        method.edit_code(|code| _ = code.no_frames());
    });
    let error = Verifier::new().declared_types(built(&class).method(0).unwrap()).unwrap_err();
    assert_eq!((error.kind(), error.offset()), (ErrorKind::Verify, Some(CodeOffset(1))));
}

#[test]
fn inferred_types_ask_about_the_elements_of_arrays() {
    assert_eq!(stack(&inferred(&choice()), 9), [object("[LBase;")]);
    let failed = Verifier::new().infer_types(built(&choice()).method(0).unwrap(), |_, _| Err(7));
    assert_eq!(failed.unwrap_err(), Failure::Vm(7));
}

#[test]
fn half_a_long_is_unusable_and_unused_slots_keep_their_numbers() {
    use SlotType::{Float, Int, Long, Top};
    let types = inferred(&with_method("(J)V", |code| {
        code.op(Fconst0).local(Fstore, 4).ops([Iconst0, Istore1, Return]);
    }));
    assert_eq!(locals(&types, 3), [Long, Top, Top, Top, Float]);
    assert_eq!(locals(&types, 5), [Top, Int, Top, Top, Float]);
}

#[test]
fn inference_follows_subroutines_and_skips_unreachable_code() {
    let mut class = with_method("()V", |code| {
        let subroutine = code.label();
        code.jump(Jsr, subroutine).op_with(New, "B").ops([Return, Nop]);
        code.place(subroutine).op(Astore0).local(Ret, 0);
    });
    let types = inferred(class.release(5));
    assert_eq!(stack(&types, 8), [SlotType::ReturnAddress]);
    assert_eq!(stack(&types, 6), [SlotType::Uninitialized(CodeOffset(3))]);
    assert!(types.at(CodeOffset(7)).is_none());
}
