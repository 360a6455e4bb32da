//! Every attribute of the JVMS but the annotations, and the getters that read them.

use vm_classfile::attribute::{AttributeValue as Value, FrameChange, StackMapType};
use vm_classfile::build::{Attr, ClassBuilder, Const, Label};
use vm_classfile::instruction::Opcode::*;
use vm_classfile::pool::Constant;
use vm_classfile::{AccessFlags, CodeOffset, LocalSlot, PoolIndex};

use super::{built, first_body, only_attribute, with_attribute, with_method};

fn numbers(name: &str, numbers: &[u16]) -> Attr {
    numbers.iter().fold(Attr::new(name), |attribute, &number| attribute.u16(number))
}

#[test]
fn plain_attributes_decode_and_must_fill_their_length() {
    let rows: [(&str, &[u16], &str); 13] = [
        ("Synthetic", &[], ""),
        ("Deprecated", &[], ""),
        ("Signature", &[7], "(#7)"),
        ("ConstantValue", &[7], "(#7)"),
        ("SourceFile", &[7], "(#7)"),
        ("NestHost", &[7], "(#7)"),
        ("ModuleMainClass", &[7], "(#7)"),
        ("EnclosingMethod", &[7, 8], "(#7, Some(#8))"),
        ("Exceptions", &[2, 7, 8], "([#7, #8])"),
        ("NestMembers", &[2, 7, 8], "([#7, #8])"),
        ("ModulePackages", &[2, 7, 8], "([#7, #8])"),
        ("PermittedSubclasses", &[0], "([])"),
        ("BootstrapMethods", &[1, 7, 1, 8], "([BootstrapMethod { method: #7, arguments: [#8] }])"),
    ];
    for (name, contents, expected) in rows {
        let expected = expected.replace("#7", "PoolIndex(7)").replace("#8", "PoolIndex(8)");
        let class = with_attribute(numbers(name, contents));
        assert_eq!(format!("{:?}", only_attribute(&class)), format!("{name}{expected}"));

        let class = with_attribute(numbers(name, contents).u8(0));
        let attribute = class.attributes().get(name).unwrap();
        assert_eq!(attribute.decode().unwrap_err().file_offset(), Some(attribute.file_offset()));
    }
}

#[test]
fn any_attribute_gives_its_bytes() {
    let class = with_attribute(Attr::new("ScalaSig").bytes([5, 0, 1]));
    let attribute = class.attributes().get("ScalaSig").unwrap();
    assert!(matches!(attribute.decode(), Ok(Value::Unknown)));
    assert_eq!([attribute.bytes(), &class.bytes()[attribute.file_offset()..]], [[5, 0, 1]; 2]);

    let class = with_attribute(Attr::new("SourceDebugExtension").bytes("SMAP"));
    assert!(matches!(only_attribute(&class), Value::SourceDebugExtension(text) if text == "SMAP"));
}

#[test]
fn nests_sealing_and_signatures_count_from_their_releases() {
    let mut class = ClassBuilder::new("A");
    class.attribute(Attr::new("Signature").utf8("LB<TT;>;"));
    class.attribute(Attr::new("NestHost").class("Host"));
    class.attribute(Attr::new("NestMembers").classes(["B", "C"]));
    class.attribute(Attr::new("PermittedSubclasses").classes(["D"]));
    let new = built(&class);
    assert_eq!([new.signature().unwrap(), new.nest_host().unwrap()], ["LB<TT;>;", "Host"]);
    assert_eq!(Vec::from_iter(new.nest_members()), ["B", "C"]);
    assert_eq!(Vec::from_iter(new.permitted_subclasses().unwrap()), ["D"]);

    assert!(built(class.release(16)).permitted_subclasses().is_none());
    assert_eq!(built(class.release(10)).nest_host(), None);
    assert_eq!(built(class.release(4)).signature(), None);
}

#[test]
fn a_nested_class_finds_its_own_row() {
    let rows = Attr::new("InnerClasses").u16(2);
    let rows = rows.class("A$1$B").class("A$1").utf8("B").u16(2).class("A$1").u32(0).u16(8);
    let around = Attr::new("EnclosingMethod").class("A").u16(0);
    let class = built(ClassBuilder::new("A$1").attribute(rows).attribute(around));

    let member = class.inner_classes().next().unwrap();
    assert_eq!(member.outer_class, Some(class.this_class()));
    assert_eq!(class.pool().utf8(member.simple_name.unwrap()).unwrap(), "B");
    let own = class.as_inner_class().unwrap();
    assert_eq!((own.outer_class, own.simple_name, own.flags), (None, None, AccessFlags::STATIC));
    let (outer, method) = class.enclosing_method().unwrap();
    assert_eq!(class.pool().class_name(outer).unwrap(), "A");
    assert_eq!(method, None);
}

#[test]
fn members_answer_what_reflection_asks() {
    let mut class = ClassBuilder::new("A");
    for flags in [AccessFlags::STATIC, AccessFlags::FINAL] {
        class.field_with(flags, "x", "J", |field| {
            field.attribute(Attr::new("ConstantValue").value(7_i64));
            field.attribute(Attr::new("Signature").utf8("TT;"));
        });
    }
    let class = built(class.method_with(AccessFlags::NATIVE, "f", "(II)V", |method| {
        method.attribute(Attr::new("Exceptions").classes(["E", "F"]));
        method.attribute(Attr::new("Signature").utf8("(II)V^TE;"));
        method.attribute(Attr::new("MethodParameters").u8(2).u16(1).u16(0x10).u16(0).u16(0x8000));
    }));
    let (field, method) = (class.field(0).unwrap(), class.method(0).unwrap());
    assert_eq!(class.pool().get(field.constant_value().unwrap()), Ok(Constant::Long(7)));
    assert_eq!(class.field(1).unwrap().constant_value(), None);
    assert_eq!([field.signature().unwrap(), method.signature().unwrap()], ["TT;", "(II)V^TE;"]);
    assert_eq!(Vec::from_iter(method.exception_names()), ["E", "F"]);
    let parameters = Vec::from_iter(method.parameters().unwrap().map(|it| (it.name, it.flags)));
    assert_eq!(
        parameters,
        [(Some(PoolIndex(1)), AccessFlags::FINAL), (None, AccessFlags::MANDATED)]
    );
}

#[test]
fn record_components_have_attributes_of_their_own() {
    let record = Attr::new("Record").u16(2).utf8("x").utf8("LB;");
    let record = record.attributes([Attr::new("Signature").utf8("TT;")]);
    let class = with_attribute(record.utf8("y").utf8("I").attributes([]));
    let [x, y] = &Vec::from_iter(class.record_components().unwrap())[..] else { panic!() };
    let texts = [x.name, x.descriptor, y.name].map(|index| class.pool().utf8(index).unwrap());
    assert_eq!(texts, ["x", "LB;", "y"]);
    assert!(x.signature().unwrap() == "TT;" && y.signature().is_none());

    let short = with_attribute(Attr::new("Record").u16(1).utf8("x"));
    assert!(short.record_components().is_none());
}

#[test]
fn a_module_has_its_five_kinds_of_directive() {
    let module = Attr::new("Module").utf8(Const::module("m")).u16(0x20).u16(0);
    let directives = [1, 10, 0x40, 11, 1, 12, 0, 2, 13, 14, 1, 15, 0, 0, 1, 16, 1, 17, 1, 18];
    let module = directives.into_iter().fold(module, Attr::u16);
    let class =
        built(ClassBuilder::new("module-info").flags(AccessFlags::MODULE).attribute(module));

    let mut module = class.module().unwrap();
    assert_eq!(class.pool().module_name(module.name).unwrap(), "m");
    assert_eq!((module.flags, module.version), (AccessFlags::OPEN, None));
    let requires = module.requires.next().unwrap();
    assert_eq!((requires.module.0, requires.version), (10, Some(PoolIndex(11))));
    assert_eq!(requires.flags, AccessFlags::STATIC_PHASE);
    let (exports, opens) = (module.exports.next().unwrap(), module.opens.next().unwrap());
    assert!(exports.package.0 == 12 && exports.to.eq([13, 14].map(PoolIndex)));
    assert!(opens.package.0 == 15 && opens.to.is_empty() && module.uses.eq([PoolIndex(16)]));
    let provides = module.provides.next().unwrap();
    assert!(provides.service.0 == 17 && provides.with.eq([PoolIndex(18)]));
}

#[test]
fn a_list_skips_to_any_item() {
    let class = with_attribute(numbers("Exceptions", &[4, 10, 11, 12, 13]));
    let Value::Exceptions(mut list) = only_attribute(&class) else { panic!() };
    assert_eq!((list.nth(2), list.len()), (Some(PoolIndex(12)), 1));
    assert_eq!((list.nth(usize::MAX), list.next()), (None, None));

    let class = with_attribute(numbers("BootstrapMethods", &[2, 10, 2, 1, 1, 11, 0]));
    assert_eq!(class.bootstrap_methods().nth(1).unwrap().method, PoolIndex(11));
}

#[test]
fn handlers_and_variables_end_before_their_end() {
    let class = built(&with_method("()V", |code| {
        let [a, b, c, d] = [0, 1, 2, 3].map(Label::at);
        code.ops([Nop, Nop, Nop, Return]).no_frames().catch(b, c, d, "E").catch_all(a, d, a);
        code.variable(a, b, 1, "i", "I").variable(b, d, 1, "f", "F");
        code.attribute(numbers("LocalVariableTypeTable", &[1, 0, 4, 1, 3, 9]));
    }));
    let code = first_body(&class);
    let targets = |at| Vec::from_iter(code.handlers_at(CodeOffset(at)).map(|it| it.target.0));
    assert_eq!([0, 1, 2, 3].map(targets), [vec![0], vec![3, 0], vec![0], vec![]]);

    let name = |at, slot| {
        let variable = code.variable_at(CodeOffset(at), LocalSlot(slot));
        variable.map_or("-".into(), |it| class.pool().utf8(it.name).unwrap().to_string())
    };
    assert_eq!([name(0, 1), name(1, 1), name(3, 1), name(0, 0)], ["i", "f", "-", "-"]);
    let generic = code.attributes().get("LocalVariableTypeTable").unwrap().decode();
    let Ok(Value::LocalVariableTypeTable(mut rows)) = generic else { panic!() };
    let row = rows.next().unwrap();
    assert_eq!([row.length, row.name.0, row.descriptor.0, row.slot.0], [4, 1, 3, 9]);
}

#[test]
fn a_line_is_the_first_exact_row_or_else_the_last_of_the_nearest() {
    let class = built(&with_method("()V", |code| {
        code.bytes([0; 9]).attribute(numbers("LineNumberTable", &[2, 6, 30, 2, 10]));
        code.attribute(numbers("LineNumberTable", &[1, 2, 20]));
    }));
    let lines = [1, 2, 3, 6, 8].map(|at| first_body(&class).line_at(CodeOffset(at)));
    assert_eq!(lines, [None, Some(10), Some(20), Some(30), Some(30)]);
}

#[test]
fn every_form_of_frame_is_read_back() {
    use StackMapType::*;
    let frames: [&[u8]; 7] = [
        &[63],
        &[65, 1],
        &[247, 1, 0, 7, 0, 2],
        &[248, 0, 2],
        &[251, 0, 3],
        &[254, 0, 4, 0, 2, 3],
        &[255, 0, 5, 0, 2, 4, 5, 0, 2, 6, 8, 0, 9],
    ];
    let class = with_attribute(Attr::new("StackMapTable").u16(7).bytes(frames.concat()));
    let Value::StackMapTable(frames) = only_attribute(&class) else { panic!() };
    assert!(frames.clone().map(|frame| frame.offset_delta).eq([63, 1, 256, 2, 3, 4, 5]));
    let [
        FrameChange::Same,
        FrameChange::SameLocals(Int),
        FrameChange::SameLocals(Object(PoolIndex(2))),
        FrameChange::Chop(3),
        FrameChange::Same,
        FrameChange::Append(appended),
        FrameChange::Full { locals, stack },
    ] = &Vec::from_iter(frames.map(|frame| frame.change))[..]
    else {
        panic!()
    };
    assert!(appended.clone().eq([Top, Float, Double]) && locals.clone().eq([Long, Null]));
    assert!(stack.clone().eq([UninitializedThis, Uninitialized(CodeOffset(9))]));

    let reserved = with_attribute(Attr::new("StackMapTable").u16(1).bytes([128, 0, 0]));
    assert!(reserved.attributes().next().unwrap().decode().is_err());
}
