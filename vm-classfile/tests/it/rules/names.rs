//! Names, descriptors and their encoding (JVMS 4.2, 4.3, 4.4.7).

use vm_classfile::JavaStr;
use vm_classfile::build::Const;

use super::case::*;
use super::constants::with_constant;

fn class_named(name: &str) -> Case {
    with_constant(Const::class(name))
}

fn field(name: &str, descriptor: &str) -> Case {
    class(|class| class.field(NONE, name, descriptor))
}

fn native(name: &str, descriptor: &str) -> Case {
    class(|class| class.declare_method(NATIVE, name, descriptor))
}

fn text(bytes: &[u8]) -> Case {
    with_constant(Const::utf8(JavaStr::new(bytes)))
}

#[test]
fn a_member_name_has_no_punctuation_of_descriptors() {
    for name in ["a-b", "1", " ", "(", "\u{d7}"] {
        field(name, "I").passes();
        native(name, "()V").passes();
    }
    for name in ["", "a.b", "a;b", "a[b", "a/b"] {
        field(name, "I").fails_format();
        native(name, "()V").fails_format();
    }
}

#[test]
fn only_the_two_special_methods_have_angle_brackets() {
    for name in ["<x>", "a<b", "a>b", "<init"] {
        field(name, "I").passes();
        native(name, "()V").fails_format();
    }
}

#[test]
fn a_class_name_is_simple_names_between_slashes() {
    for name in ["A", "a/b/C-1", "<a>", "I"] {
        class_named(name).passes();
    }
    for name in ["", "a.B", "a;", "a[", "a//B", "La;"] {
        class_named(name).fails_format();
    }
}

#[test]
fn a_class_name_does_not_end_in_a_slash() {
    class_named("a/").fails_format();
    class_named("a/").on(&[4]).despite_hotspot(17).fails_format();
    field("x", "La/;").fails_format();
}

#[test]
fn other_stray_slashes_pass_before_java_5() {
    field("x", "La/;").on(&[4]).passes();
    class_named("/a").on(&[4]).passes();
    class_named("/a").on(&[5]).fails_format();
}

#[test]
fn an_array_class_is_a_descriptor() {
    class_named("[[La/B;").passes();
    for name in ["[", "[V", "[La", "[L;", "[La.B;"] {
        class_named(name).fails_format();
    }
}

#[test]
fn names_are_java_identifiers_before_java_5() {
    for name in ["a1", "$", "_", "\u{e9}", "\u{4e2d}", "\u{20ac}", "a\u{300}"] {
        field(name, "I").on(&[4]).passes();
    }
    for name in ["a-b", "1a", "a b", "\u{d7}", "\u{300}"] {
        field(name, "I").on(&[4]).fails_format();
        native(name, "()V").on(&[4]).fails_format();
        class_named(name).on(&[4]).fails_format();
        field("x", &format!("L{name};")).on(&[4]).fails_format();
        field(name, "I").on(&[5]).passes();
    }
}

#[test]
fn a_field_descriptor_is_one_type() {
    field("x", "[[La/B;").passes();
    for descriptor in ["", "V", "[V", "[", "II", "Q", "L;", "La", "La.B;", "La//B;", "L[I;", "()V"]
    {
        field("x", descriptor).fails_format();
    }
}

#[test]
fn a_method_descriptor_is_parameters_and_a_result() {
    native("x", "(I[JLa/B;)La/B;").passes();
    for descriptor in ["", "I", "(", "()", "(V)V", "()VV", "()[V", "(La)V", "I)V"] {
        native("x", descriptor).fails_format();
    }
}

#[test]
fn an_array_has_at_most_255_dimensions() {
    let array = |depth| "[".repeat(depth) + "I";
    field("x", &array(255)).passes();
    field("x", &array(256)).fails_format();
    class_named(&array(256)).fails_format();
    native("x", &format!("({})V", array(256))).fails_format();
}

#[test]
fn text_is_modified_utf8() {
    for sound in [&b"\xc0\x80"[..], b"\xc3\xa9", b"\xef\xbf\xbf", b"\xed\xa0\xbd\xed\xb8\x80"] {
        text(sound).passes();
    }
    for broken in
        [&b"\0"[..], b"\x80", b"\xc3", b"\xc3A", b"\xe2\x82", b"\xf0\x9f\x98\x80", b"\xff"]
    {
        text(broken).on(&[1, NEW]).fails_format();
    }
}

#[test]
fn needlessly_long_sequences_end_with_java_1_3() {
    for overlong in [&b"\xc1\x81"[..], b"\xe0\x81\x81"] {
        text(overlong).on(&[3]).passes();
        text(overlong).on(&[4]).fails_format();
    }
}
