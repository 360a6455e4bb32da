//! Huge and deep classes end soon, and overflow no stack.

use std::thread;

use vm_classfile::build::{Attr, ClassBuilder, FrameType};
use vm_classfile::instruction::Opcode::*;
use vm_classfile::verify::Verifier;
use vm_classfile::{AccessFlags, ClassFile, ErrorKind, Options, OwnedClass};

use super::attributes::on_class;
use super::case::*;

/// The verdict, on a stack that no recursion into these classes would fit.
fn verdict(case: Case) -> Result<(), vm_classfile::Error> {
    let thread = thread::Builder::new().stack_size(256 << 10);
    thread.spawn(|| case.verdict(Options::new())).unwrap().join().unwrap()
}

/// Fills the last attribute up, until the file has `MAX_SIZE` bytes and `EXTRA` more.
fn pad<const EXTRA: usize>(file: &mut Vec<u8>) {
    let (size, header_end) = (ClassFile::MAX_SIZE + EXTRA, file.len());
    let mut padded = vec![0; size];
    padded[..header_end].copy_from_slice(file);
    padded[header_end - 4..header_end].copy_from_slice(&((size - header_end) as u32).to_be_bytes());
    *file = padded;
}

#[test]
fn a_class_has_at_most_64_mib() {
    let empty = || on_class(&[Attr::new("Padding")]);
    assert_eq!(verdict(empty().patch(pad::<0>)), Ok(()));
    let error = verdict(empty().patch(pad::<1>)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ClassFormat);
    assert!(error.message().contains("64 MiB"), "{error}");
}

#[test]
fn all_locals_with_thousands_of_branches() {
    for release in [OLD, NEW] {
        let case = code("()V", |c| {
            c.max_locals(u16::MAX);
            for step in 0..3_000 {
                let next = c.label();
                c.op(Iconst0).local(Istore, u16::MAX - 1 - step).op(Iconst0).jump(Ifeq, next);
                c.place(next).frame([], []);
            }
            c.op(Return)
        });
        assert_eq!(verdict(case.on(&[release])), Ok(()));
    }
}

#[test]
fn thousands_of_frames_that_each_hold_all_locals() {
    const LOCALS: u16 = u16::MAX;
    const BRANCHES: u16 = 2_000;
    // One full frame of tops at offset 4, and then a byte for each of its copies.
    let table = Attr::new("StackMapTable").u16(BRANCHES).u8(255).u16(4).u16(LOCALS);
    let table = table.bytes(vec![0; LOCALS.into()]).u16(0).bytes([3; BRANCHES as usize - 1]);
    let case = code("()V", |c| {
        for _ in 0..BRANCHES {
            c.ops([Iconst0, Ifeq]).bytes([0, 3]);
        }
        c.op(Return).max_locals(LOCALS).attribute(table)
    });
    assert_eq!(verdict(case.checked()), Ok(()));
}

#[test]
fn a_thousand_handlers_over_the_same_code() {
    for release in [OLD, NEW] {
        let case = code("()V", |c| {
            let start = c.here();
            let end = c.ops([Nop; 2_000]).op(Return).here();
            for _ in 0..1_000 {
                let handler = c.here();
                c.frame([], [FrameType::object(THROWABLE)])
                    .op(Athrow)
                    .catch_all(start, end, handler);
            }
            c
        });
        assert_eq!(verdict(case.on(&[release])), Ok(()));
    }
}

#[test]
fn subroutines_nested_a_thousand_deep() {
    const DEPTH: u16 = 1_000;
    let case = code("()V", |c| {
        let mut next = c.max_locals(DEPTH).label();
        c.jump(Jsr, next).op(Return);
        for level in 0..DEPTH {
            next = c.place(next).local(Astore, level).label();
            if level + 1 < DEPTH {
                c.jump(Jsr, next);
            }
            c.local(Ret, level);
        }
        c
    });
    assert_eq!(verdict(case.inferred()), Ok(()));
}

#[test]
fn annotations_nested_100_000_deep() {
    let start = Attr::new("RuntimeVisibleAnnotations").u16(1).utf8("Lp/A;").u16(1).utf8("value");
    let nested = start.bytes([b'[', 0, 1].repeat(100_000)).u8(b's').utf8("text");
    assert_eq!(verdict(on_class(&[nested])), Ok(()));
}

#[test]
fn a_hierarchy_10_000_deep() {
    let upcast = code("(Lp/Case;)Lp/Base;", |c| c.ops([Aload0, Areturn])).extends("p/Level0");
    let case = (0..10_000).fold(upcast, |case, level| {
        let next = if level == 9_999 { BASE.into() } else { format!("p/Level{}", level + 1) };
        case.with(&format!("p/Level{level}"), |class| class.superclass(next))
    });
    assert_eq!(verdict(case), Ok(()));
}

#[test]
fn a_search_among_long_names_counts_against_the_limit_of_steps() {
    let mut class = ClassBuilder::new("A");
    let name = class.constant("x".repeat(65_535));
    for field in 0..10_000 {
        class.field(AccessFlags::NONE, name, format!("LT{field};"));
    }
    class.method(AccessFlags::NONE, "<init>", "()V", |c| {
        for _ in 0..200 {
            c.ops([Aload0, AconstNull]).field(Putfield, "A", name, "LT0;");
        }
    });
    let class = OwnedClass::parse(class.build().unwrap()).unwrap();
    let error = Verifier::new().declared_types(class.method(0).unwrap()).unwrap_err();
    assert!(error.message().contains("2^32 steps"), "{error}");
}

fn assert_past_limit(case: Case, limit: &str) {
    let error = verdict(case).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Verify);
    assert!(error.message().contains(limit), "{error}");
}

#[test]
fn the_frames_of_a_method_have_a_limit() {
    const LOCALS: u16 = u16::MAX;
    const PAIRS: u16 = 1_100;
    // A full frame of tops. Each pair of frames after it drops a local, and adds one again.
    let table = Attr::new("StackMapTable").u16(1 + 2 * PAIRS).u8(255).u16(0).u16(LOCALS);
    let pairs = [250, 0, 0, 252, 0, 0, 0].repeat(PAIRS.into());
    let table = table.bytes(vec![0; LOCALS.into()]).u16(0).bytes(pairs);
    let case = code("()V", |c| c.ops([Nop; 3_000]).op(Return).max_locals(LOCALS).attribute(table));
    assert_past_limit(case.checked(), "frames exceed the verifier's limit of 2^26 slots");
}

#[test]
fn the_blocks_and_locals_of_subroutines_have_a_limit() {
    let case = code("()V", |c| {
        let subroutine = c.max_locals(9_000).label();
        c.jump(Jsr, subroutine).op(Return).place(subroutine).op(Astore0);
        for _ in 0..9_000 {
            c.op(Goto).bytes([0, 3]);
        }
        (0..9_000).fold(c.local(Ret, 0), |c, slot| c.local(Iload, slot))
    });
    assert_past_limit(case.inferred(), "subroutines exceed the verifier's limit of 2^26 slots");
}
