//! The printer and the writer on odd and damaged classes.

use vm_classfile::build::{Attr, ClassBuilder, Const};
use vm_classfile::instruction::Opcode::*;
use vm_classfile::print::Disassembly;
use vm_classfile::{AccessFlags, ClassFile, JavaStr, JavaString};

use super::{assert_round_trip, built, with_method};

fn printed(class: &ClassBuilder) -> String {
    Disassembly::new(built(class).bytes()).to_string()
}

fn sample() -> Vec<u8> {
    let mut class = with_method("(I)V", |code| {
        let [start, end] = code.labels();
        code.place(start).line(1).ldc("text").op(Pop).op(Iload0).tableswitch(0, [start], end);
        code.place(end).iinc(0, 300).op(Return).variable(start, end, 0, "i", "I");
    });
    let annotation = Attr::new("RuntimeVisibleAnnotations").u16(1).utf8("LB;").u16(1).utf8("v");
    class.attribute(annotation.u8(b'[').u16(1).u8(b'C').value(65));
    class.attribute(Attr::new("Record").u16(1).utf8("x").utf8("I").attributes([]));
    class.attribute(Attr::new("InnerClasses").u16(1).class("A$B").class("A").utf8("B").u16(8));
    class.build().unwrap()
}

#[test]
fn no_text_can_drive_the_terminal_or_forge_a_line() {
    const EVIL: &str = "\x1b[2J\nforged\u{9b}\u{202e}\u{2028}";
    let mut class = ClassBuilder::new(EVIL);
    class.superclass(EVIL).interface(EVIL).attribute(Attr::new(EVIL));
    class.attribute(Attr::new("SourceDebugExtension").bytes(EVIL));
    class.attribute(Attr::new("Signature").utf8(format!("<{0}:>L{0};", EVIL.replace('[', ""))));
    class.field(AccessFlags::NONE, EVIL, format!("[L{EVIL};"));
    class.method(AccessFlags::NONE, EVIL, format!("(L{EVIL};)V"), |code| {
        let start = code.here();
        code.ldc(EVIL).invoke(Invokestatic, EVIL, EVIL, EVIL).variable(start, start, 0, EVIL, EVIL);
    });
    let text = printed(&class);
    assert!(text.chars().all(|c| c == '\n' || (' '..='~').contains(&c)), "{text}");
    assert!(!text.lines().any(|line| line.trim().starts_with("forged")), "{text}");
    assert!(text.contains(r"String \u001b[2J\nforged\u009b\u202e\u2028"));
}

#[test]
fn half_pairs_and_malformed_bytes_stay_visible() {
    let mut class = ClassBuilder::new("é");
    class.constant(Const::string(JavaString::from_utf16([0xd800])));
    class.constant(JavaStr::new(b"a\xff"));
    let text = printed(&class);
    assert!([r"// \ud800", r" a\xff", "class é"].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn printing_goes_on_after_damage() {
    let mut class = with_method("()V", |code| _ = code.bytes([0xff, 0x13, 9, 9]).op(Return));
    let text = printed(class.attribute(Attr::new("SourceFile").u8(7)));
    for part in ["0: <0xff>", "<invalid #2313>", "4: return", "(malformed attribute)\n  07"] {
        assert!(text.contains(part), "{part} in {text}");
    }
}

#[test]
fn a_file_cut_inside_a_method_shows_the_instructions_before() {
    let bytes = with_method("()V", |code| _ = code.ops([Iconst5, Pop, Return])).build().unwrap();
    let cut = Disassembly::new(&bytes[..bytes.len() - 7]);
    assert!(cut.error().unwrap().message().contains("cut off"));
    assert!(cut.to_string().contains("1: pop\n      <the attribute ends too early>"), "{cut}");
}

#[test]
fn every_mutant_prints_and_those_that_parse_come_back() {
    let (original, mut random) = (sample(), fastrand::Rng::with_seed(1));
    let mut parsed = 0;
    for round in 0..3000 {
        let mut bytes = original.clone();
        bytes[random.usize(10..original.len())] = random.u8(..);
        bytes.truncate(if round < original.len() { round } else { usize::MAX });
        let text = Disassembly::new(&bytes).to_string();
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'));
        if let Ok(class) = ClassFile::parse(&bytes) {
            assert_round_trip(&class);
            parsed += 1;
        }
    }
    assert!(parsed > 1000, "{parsed}");
}

#[test]
fn deep_nesting_overflows_no_stack() {
    for (depth, is_decoded) in [(255, true), (100_000, false)] {
        let arrays = Attr::new("AnnotationDefault").bytes(b"[\0\x01".repeat(depth));
        let text = printed(ClassBuilder::new("A").attribute(arrays.u8(b's').utf8("x")));
        assert_eq!(text.contains("[[\"x\"]]"), is_decoded);
    }

    let mut class = ClassBuilder::new("A");
    let name = class.constant("Code").0;
    let header = |code: Attr| code.u32(0).u32(0).u16(0);
    let mut nested = header(Attr::new("Code"));
    for inside in (0..10_000).rev() {
        nested = header(nested.u16(1).u16(name).u32(12 + 18 * inside));
    }
    class.method_with(AccessFlags::NONE, "f", "()V", |method| _ = method.attribute(nested.u16(0)));
    assert!(printed(&class).contains("(misplaced attribute)"));
}

#[test]
fn declarations_are_spelled_from_their_signatures() {
    let signature = |text: &str| Attr::new("Signature").utf8(text);
    let mut class = ClassBuilder::new_interface("A");
    class.attribute(signature("<T::LI;:LJ<-TT;>;>Ljava/lang/Object;LI;"));
    class.field_with(AccessFlags::STATIC, "x", "[Lp/B$C;", |field| {
        field.attribute(signature("[Lp/B<*>.C<+[I>;"));
    });
    class.method_with(AccessFlags::PUBLIC | AccessFlags::VARARGS, "f", "(J[[LB;)V", |method| {
        method.attribute(signature("<U:LB;>(J[[TU;)V"));
        method.attribute(Attr::new("Exceptions").classes(["p/E"]));
    });
    let text = printed(&class);
    for line in [
        "public interface A<T extends I & J<? super T>> extends I",
        "static p.B<?>.C<? extends int[]>[] x;",
        "public default <U extends B> void f(long, U[]...) throws p.E;",
    ] {
        assert!(text.lines().any(|found| found.trim() == line), "{line} in {text}");
    }
}

#[test]
fn a_malformed_or_too_deep_signature_gives_way_to_the_descriptor() {
    let nested = |depth: usize| format!("{}TT;{}", "LB<".repeat(depth), ">;".repeat(depth));
    for (signature, is_used) in [(nested(64), true), (nested(10_000), false), ("LB<".into(), false)]
    {
        let mut class = ClassBuilder::new("A");
        class.field_with(AccessFlags::NONE, "x", "LErased;", |field| {
            field.attribute(Attr::new("Signature").utf8(signature));
        });
        assert_eq!(printed(&class).contains("Erased x;"), !is_used);
    }
}

#[test]
fn numbers_are_spelled_as_java_spells_them() {
    for (number, expected) in [
        (Const::from(f64::from_bits(1)), "4.9E-324d"),
        (f32::from_bits(1).into(), "1.4E-45f"),
        (1e7.into(), "1.0E7d"),
        (f32::MAX.into(), "3.4028235E38f"),
        (0.001.into(), "0.001d"),
    ] {
        let mut class = ClassBuilder::new("A");
        class.constant(number);
        assert!(printed(&class).contains(&format!(" {expected}\n")), "{expected}");
    }
}

#[test]
fn annotation_values_nest_at_most_256_lists() {
    let is_decoded = |lists| {
        // The annotations and their elements are the first two.
        let start = Attr::new("RuntimeVisibleAnnotations").u16(1).utf8("LA;").u16(1).utf8("x");
        let nested = (2..lists).fold(start, |it, _| it.u8(b'[').u16(1)).u8(b's').utf8("innermost");
        printed(ClassBuilder::new("A").attribute(nested)).contains("\"innermost\"")
    };
    assert_eq!([256, 257].map(is_decoded), [true, false]);
}
