//! The attributes that a VM checks, and those that it does not (JVMS 4.7, 4.8).

use vm_classfile::build::{Attr, Const};
use vm_classfile::instruction::Opcode::Return;
use vm_classfile::{AccessFlags, PoolIndex};

use super::case::*;

type Place = fn(&[Attr]) -> Case;

pub fn on_class(attributes: &[Attr]) -> Case {
    class(|class| attributes.iter().cloned().fold(class, |class, it| class.attribute(it)))
}

fn on_typed_field(flags: AccessFlags, descriptor: &str, attributes: &[Attr]) -> Case {
    class(|class| {
        class.field_with(flags, "x", descriptor, |field| {
            attributes.iter().for_each(|it| _ = field.attribute(it.clone()));
        })
    })
}

pub fn on_field(attributes: &[Attr]) -> Case {
    on_typed_field(STATIC, "I", attributes)
}

pub fn on_method(attributes: &[Attr]) -> Case {
    class(|class| {
        class.method_with(NATIVE, "x", "(I)V", |method| {
            attributes.iter().for_each(|it| _ = method.attribute(it.clone()));
        })
    })
}

/// The code is a `bipush` and, at offset 2, a `return`. It has two locals.
pub fn on_code(attributes: &[Attr]) -> Case {
    let case = code("()V", |c| {
        attributes
            .iter()
            .cloned()
            .fold(c.max_locals(2).int(100).op(Return), |c, it| c.attribute(it))
    });
    case.checked()
}

fn on_component(attributes: &[Attr]) -> Case {
    on_class(&[Attr::new("Record").u16(1).utf8("x").utf8("I").attributes(attributes.to_vec())])
}

fn variables(table: &str, rows: &[([u16; 2], &str, &str, u16)]) -> Attr {
    let table = Attr::new(table).u16(rows.len() as u16);
    rows.iter().fold(table, |table, &([start, length], name, descriptor, slot)| {
        table.u16(start).u16(length).utf8(name).utf8(descriptor).u16(slot)
    })
}

fn inner_classes(rows: &[(&str, &str)]) -> Attr {
    let table = Attr::new("InnerClasses").u16(rows.len() as u16);
    rows.iter()
        .fold(table, |table, &(inner, outer)| table.class(inner).class(outer).utf8("A").u16(0))
}

/// A sound attribute of each kind that may appear only once, and whose length is checked.
fn single_attributes() -> Vec<(Place, Attr)> {
    let signature = Attr::new("Signature").utf8("not checked");
    vec![
        (on_class, Attr::new("SourceFile").utf8("Case.java")),
        (on_class, inner_classes(&[("p/Case$A", CASE)])),
        (on_class, Attr::new("EnclosingMethod").class(BASE).u16(0)),
        (on_class, Attr::new("BootstrapMethods").u16(0)),
        (on_class, Attr::new("NestHost").class(MISSING)),
        (on_class, Attr::new("NestMembers").classes([MISSING])),
        (on_class, Attr::new("PermittedSubclasses").classes([MISSING])),
        (on_class, Attr::new("Record").u16(0)),
        (on_field, Attr::new("ConstantValue").value(1)),
        (on_method, Attr::new("Exceptions").classes([MISSING])),
        (on_method, Attr::new("MethodParameters").u8(1).utf8("x").u16(0)),
        (on_class, signature.clone()),
        (on_field, signature.clone()),
        (on_method, signature.clone()),
        (on_component, signature),
    ]
}

#[test]
fn most_attributes_appear_once() {
    for (place, attribute) in single_attributes() {
        place(std::slice::from_ref(&attribute)).passes();
        place(&[attribute.clone(), attribute]).fails_format();
    }
    let frames = Attr::new("StackMapTable").u16(0);
    on_code(&[frames.clone(), frames]).fails_format();
    on_class(&[Attr::new("SourceDebugExtension"), Attr::new("SourceDebugExtension")])
        .fails_format();
}

#[test]
fn an_attribute_is_as_long_as_its_contents() {
    let repeatable: [(Place, Attr); 6] = [
        (on_class, Attr::new("Synthetic")),
        (on_field, Attr::new("Deprecated")),
        (on_method, Attr::new("Synthetic")),
        (on_code, Attr::new("LineNumberTable").u16(0)),
        (on_code, Attr::new("LocalVariableTable").u16(0)),
        (on_code, Attr::new("LocalVariableTypeTable").u16(0)),
    ];
    for (place, attribute) in &repeatable {
        place(&[attribute.clone(), attribute.clone()]).passes();
    }
    for (place, attribute) in single_attributes().into_iter().chain(repeatable) {
        place(&[attribute.u8(0)]).fails_format();
    }
}

#[test]
fn annotations_appear_once_and_may_hold_anything() {
    let places: [Place; 4] = [on_class, on_field, on_method, on_component];
    let everywhere = ["RuntimeVisibleAnnotations", "RuntimeInvisibleTypeAnnotations"];
    let on_methods = ["AnnotationDefault", "RuntimeVisibleParameterAnnotations"];
    let cases = places.into_iter().flat_map(|place| everywhere.map(|name| (place, name)));
    for (place, name) in cases.chain(on_methods.map(|name| (on_method as Place, name))) {
        let junk = Attr::new(name).bytes([0xff; 5]);
        place(std::slice::from_ref(&junk)).passes();
        place(&[junk.clone(), junk]).fails_format();
    }
}

#[test]
fn an_attribute_is_named_by_a_utf8_constant() {
    for place in [on_class, on_field, on_method, on_code, on_component] {
        place(&[Attr::new("Anything")]).passes();
        place(&[Attr::new(PoolIndex(0))]).fails_format();
        place(&[Attr::new("Anything").length(1000)]).fails_format();
    }
}

#[test]
fn an_attribute_means_nothing_before_its_version_or_out_of_its_place() {
    let introduced = [
        ("Signature", 5),
        ("EnclosingMethod", 5),
        ("BootstrapMethods", 7),
        ("NestHost", 11),
        ("NestMembers", 11),
        ("Record", 16),
        ("PermittedSubclasses", 17),
    ];
    for (name, release) in introduced {
        let junk = [Attr::new(name).u8(0xff)];
        on_class(&junk).on(&[release]).fails_format();
        on_class(&junk).on(&[release - 1]).passes();
        on_code(&junk).passes();
    }
}

#[test]
fn attributes_lead_to_constants_of_the_right_kinds() {
    let wrong = || Const::from(1);
    let on_classes = [
        Attr::new("SourceFile").utf8(wrong()),
        Attr::new("Signature").utf8(wrong()),
        Attr::new("NestHost").class(wrong()),
        Attr::new("NestMembers").classes([wrong()]),
        Attr::new("PermittedSubclasses").classes([wrong()]),
        Attr::new("EnclosingMethod").u16(0).u16(0),
        Attr::new("EnclosingMethod").class(BASE).value(wrong()),
        Attr::new("InnerClasses").u16(1).u16(0).u16(0).u16(0).u16(0),
        Attr::new("InnerClasses").u16(1).class(BASE).class(wrong()).u16(0).u16(0),
        Attr::new("InnerClasses").u16(1).class(BASE).u16(0).utf8(wrong()).u16(0),
        Attr::new("Record").u16(1).utf8(wrong()).utf8("I").u16(0),
    ];
    for attribute in on_classes {
        on_class(&[attribute]).fails_format();
    }
    on_method(&[Attr::new("Exceptions").classes([wrong()])]).fails_format();
}

#[test]
fn the_constant_of_a_static_field_has_its_type() {
    let constant = |flags, descriptor, value: Const| {
        on_typed_field(flags, descriptor, &[Attr::new("ConstantValue").value(value)])
    };
    let pairs: [(_, Const); 5] = [
        ("Z", 1.into()),
        ("J", 1_i64.into()),
        ("F", 1_f32.into()),
        ("D", 1_f64.into()),
        ("Ljava/lang/String;", "x".into()),
    ];
    for (at, (descriptor, value)) in pairs.iter().enumerate() {
        let wrong = &pairs[(at + 1) % pairs.len()].1;
        constant(STATIC, descriptor, value.clone()).passes();
        constant(STATIC, descriptor, wrong.clone()).fails_format();
        constant(NONE, descriptor, wrong.clone()).passes();
    }
    constant(STATIC, "Ljava/lang/Object;", "x".into()).fails_format();
    constant(STATIC, "[I", 1.into()).fails_format();
}

#[test]
fn a_class_is_not_its_own_outer_class_nor_in_an_array() {
    on_class(&[inner_classes(&[(CASE, CASE)])]).fails_format();
    on_class(&[inner_classes(&[(CASE, "[I")])]).fails_format();
}

#[test]
fn no_row_of_inner_classes_is_repeated_from_java_5_on() {
    let twice = [inner_classes(&[("p/Case$A", CASE); 2])];
    on_class(&twice).on(&[4]).passes();
    on_class(&twice).on(&[5]).fails_format();
}

#[test]
fn inner_classes_that_contradict_themselves_are_ignored_before_a_repeat_is_seen() {
    let row = ("p/Case$A", CASE);
    on_class(&[inner_classes(&[row, ("p/Case$A", BASE), row])]).passes();
    on_class(&[inner_classes(&[row, (CASE, "p/Case$A"), row])]).passes();
    on_class(&[inner_classes(&[row, row, ("p/Case$A", BASE)])]).fails_format();
}

#[test]
fn a_nest_host_is_no_member_of_a_nest() {
    let (host, members) =
        (Attr::new("NestHost").class(BASE), Attr::new("NestMembers").classes([LEFT]));
    on_class(&[host.clone(), members.clone()]).fails_format();
    on_class(&[members, host]).fails_format();
}

#[test]
fn a_final_class_permits_no_subclasses() {
    let sealed = on_class(&[Attr::new("PermittedSubclasses").classes([LEFT])]);
    sealed.edit(|class| class.flags(FINAL)).fails_format();
}

#[test]
fn a_record_component_is_like_a_field() {
    for (name, descriptor) in [("a.b", "I"), ("x", "V")] {
        on_class(&[Attr::new("Record").u16(1).utf8(name).utf8(descriptor).u16(0)]).fails_format();
    }
}

#[test]
fn a_line_starts_inside_the_code() {
    let line_at = |start| on_code(&[Attr::new("LineNumberTable").u16(1).u16(start).u16(7)]);
    line_at(1).passes();
    line_at(3).fails_format();
}

#[test]
fn a_variable_lies_inside_the_code_and_the_locals() {
    let variable = |range, name, descriptor, slot| {
        on_code(&[variables("LocalVariableTable", &[(range, name, descriptor, slot)])])
            .on(&[OLD, NEW])
    };
    variable([0, 3], "x", "J", 0).passes();
    variable([0, 4], "x", "I", 0).fails_format();
    variable([3, 0], "x", "I", 0).fails_format();
    variable([0, 3], "x", "I", 2).fails_format();
    variable([0, 3], "x", "J", 1).fails_format();
    variable([0, 3], "a.b", "I", 0).fails_format();
    variable([0, 3], "x", "V", 0).fails_format();
}

#[test]
fn only_the_type_checker_wants_a_variable_to_span_whole_instructions() {
    for range in [[1, 1], [0, 1]] {
        let table = [variables("LocalVariableTable", &[(range, "x", "I", 0)])];
        on_code(&table).on(&[5, 6]).passes();
        on_code(&table).on(&[7]).fails_format();
    }
}

#[test]
fn no_variable_is_listed_twice_from_java_5_on() {
    let twice = [variables("LocalVariableTable", &[([0, 3], "x", "I", 0), ([0, 3], "x", "F", 0)])];
    on_code(&twice).on(&[4]).passes();
    on_code(&twice).on(&[5]).fails_format();
}

#[test]
fn a_generic_variable_is_also_a_plain_one() {
    let plain = variables("LocalVariableTable", &[([0, 3], "x", "I", 0)]);
    let generic =
        |name, copies| variables("LocalVariableTypeTable", &vec![([0, 3], name, "TT;", 0); copies]);
    on_code(&[plain.clone(), generic("x", 1)]).passes();
    on_code(&[plain.clone(), generic("y", 1)]).fails_format();
    on_code(&[plain, generic("x", 2)]).fails_format();
    on_code(&[generic("y", 1)]).passes();
}
