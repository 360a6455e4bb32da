//! Which reference may stand for which, and which classes are loaded to tell.

use vm_classfile::build::FrameType;
use vm_classfile::instruction::Opcode::*;

use super::case::*;

fn assign(from: &str, to: &str) -> Case {
    code(&format!("({from}){to}"), |c| c.ops([Aload0, Areturn]))
}

/// Returns one of two parameters, which meet on the stack.
fn merge(first: &str, second: &str, result: &str) -> Case {
    let case = code(&format!("({first}{second}){result}"), |c| {
        let [otherwise, end] = c.labels();
        c.op(Iconst0).jump(Ifeq, otherwise).op(Aload0).jump(Goto, end);
        c.place(otherwise).op(Aload1).place(end).op(Areturn)
    });
    case.inferred()
}

#[test]
fn a_class_stands_for_its_superclasses() {
    assign("Lp/Left;", "Lp/Base;").passes();
    assign("Lp/Base;", "Lp/Left;").fails();
    assign("Lp/Left;", "Lp/Right;").fails();
    assign("Ljava/lang/Object;", "Lp/Base;").fails();
}

#[test]
fn any_class_stands_for_any_interface() {
    assign("Lp/Base;", "Lp/Face;").passes();
    assign("Lp/Face;", "Ljava/lang/Object;").passes();
    assign("Lp/Face;", "Lp/Base;").fails();
}

#[test]
fn an_array_stands_for_object_and_two_interfaces() {
    for array in ["[I", "[Lp/Base;"] {
        assign(array, "Ljava/lang/Object;").passes();
        assign(array, "Ljava/lang/Cloneable;").passes();
        assign(array, "Ljava/io/Serializable;").passes();
        assign(array, "Lp/Base;").fails();
        assign(array, "Lp/Face;").checked().fails();
        assign("Ljava/lang/Object;", array).fails();
    }
}

#[test]
fn inference_takes_an_array_of_primitives_for_a_plain_object() {
    assign("[I", "Lp/Face;").inferred().passes();
    assign("[Lp/Base;", "Lp/Face;").inferred().fails();
}

#[test]
fn arrays_of_references_follow_their_components() {
    assign("[Lp/Left;", "[Lp/Base;").passes();
    assign("[Lp/Base;", "[Lp/Left;").fails();
    assign("[Lp/Base;", "[Lp/Face;").passes();
    assign("[[I", "[Ljava/lang/Object;").passes();
    assign("[[I", "[Ljava/lang/Cloneable;").passes();
    assign("[[Lp/Base;", "[Lp/Base;").fails();
    assign("[Lp/Base;", "[[Lp/Base;").fails();
}

#[test]
fn arrays_of_primitives_are_all_different() {
    assign("[B", "[I").fails();
    assign("[[S", "[[C").fails();
    assign("[I", "[Ljava/lang/Object;").fails();
    assign("[Z", "[B").fails();
}

#[test]
fn equal_names_object_and_null_need_no_loading() {
    assign("Lno/Such;", "Lno/Such;").passes();
    assign("Lno/Such;", "Ljava/lang/Object;").passes();
    assign("[Lno/Such;", "[Ljava/lang/Object;").passes();
    code("()Lno/Such;", |c| c.ops([AconstNull, Areturn])).passes();
}

#[test]
fn the_target_is_loaded_and_the_source_only_if_that_is_no_interface() {
    assign("Lp/Base;", "Lno/Such;").needs_the_missing_class();
    assign("Lno/Such;", "Lp/Base;").needs_the_missing_class();
    assign("Lno/Such;", "Lp/Face;").passes();
    assign("[I", "Lno/Such;").checked().needs_the_missing_class();
}

#[test]
fn a_class_that_cannot_be_loaded_passes_its_error_on() {
    assign("Lp/Bad;", "Lp/Base;").with("p/Bad", |bad| bad.flags(FINAL | ABSTRACT)).fails_format();
}

#[test]
fn athrow_needs_a_throwable() {
    let throw = |class| code(&format!("(L{class};)V"), |c| c.ops([Aload0, Athrow]));
    throw("java/lang/Exception").passes();
    throw(BASE).fails();
    throw(MISSING).needs_the_missing_class();
    code("()V", |c| c.ops([Iconst0, Athrow])).fails();
}

#[test]
fn a_handler_catches_a_throwable() {
    let catch = |class| {
        code("()V", |c| {
            let start = c.here();
            let handler = c.op(Return).here();
            c.frame([], [FrameType::object(class)]).op(Return).catch(start, handler, handler, class)
        })
    };
    catch("java/lang/Exception").passes();
    catch(BASE).fails();
    catch("[I").fails();
    catch(MISSING).needs_the_missing_class();
}

#[test]
fn inference_merges_classes_into_their_common_superclass() {
    merge("Lp/Left;", "Lp/Right;", "Lp/Base;").passes();
    merge("Lp/Left;", "Lp/Right;", "Lp/Left;").fails();
    merge("[Lp/Left;", "[Lp/Right;", "[Lp/Base;").passes();
    merge("[Lp/Left;", "[Lp/Right;", "[Lp/Left;").fails();
}

#[test]
fn inference_merges_unlike_arrays_into_objects() {
    merge("[I", "[J", "Ljava/lang/Object;").passes();
    merge("[I", "[J", "[I").fails();
    merge("[[I", "[[J", "[Ljava/lang/Object;").passes();
    merge("[[Lp/Base;", "[Lp/Base;", "[Ljava/lang/Object;").passes();
    merge("[[Lp/Base;", "[Lp/Base;", "[Lp/Base;").fails();
}

#[test]
fn inference_loads_the_classes_that_it_merges() {
    merge("Lp/Base;", "Lno/Such;", "Ljava/lang/Object;").needs_the_missing_class();
    merge("Ljava/lang/Object;", "Lno/Such;", "Ljava/lang/Object;").passes();
}

/// The array reaches the loop's head once its body has run with the missing class.
#[test]
fn inference_loads_a_class_that_an_array_displaces_in_code_that_has_run() {
    let displace = |descriptor: &str| {
        let case = code(descriptor, |c| {
            let head = c.here();
            c.ops([Aload1, Astore0]).jump(Goto, head)
        });
        case.inferred()
    };
    displace("(Lno/Such;[Lp/Base;)V").needs_the_missing_class();
    displace("(Lno/Such;[I)V").needs_the_missing_class();
    displace("([Lno/Such;[[Lp/Base;)V").needs_the_missing_class();
    displace("([Lno/Such;[I)V").passes();
    displace("([[Lno/Such;[Lp/Base;)V").passes();
    displace("(Lp/Base;[Lno/Such;)V").passes();
}
