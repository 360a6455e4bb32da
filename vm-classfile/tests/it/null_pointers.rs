//! Helpful `NullPointerException`s. The texts are those of `java` 17 and 25.

use vm_classfile::build::{ClassBuilder, CodeBuilder};
use vm_classfile::instruction::Opcode::*;
use vm_classfile::{AccessFlags, ClassFile, CodeOffset, JavaStr, JavaString, null_pointer_message};

/// For the last instruction of `void f(long, A)`, which need not end well.
fn raw_message(write: impl FnOnce(&mut CodeBuilder<'_>)) -> Option<JavaString> {
    let mut class = ClassBuilder::new("A");
    class.method(AccessFlags::NONE, "f", "(JLA;)V", |code| write(code.no_frames().limits(9, 9)));
    let bytes = class.build().unwrap();
    let class = ClassFile::parse(&bytes).unwrap();
    let method = class.method(0).unwrap();
    null_pointer_message(method, method.code()?.instructions().last()?.unwrap().offset)
}

fn message(write: impl FnOnce(&mut CodeBuilder<'_>)) -> String {
    raw_message(write).map_or("none".into(), |text| text.to_string())
}

/// What is said of the value that `write` leaves on the stack.
fn cause(write: impl FnOnce(&mut CodeBuilder<'_>)) -> String {
    let message = message(|code| {
        write(code);
        code.op(Athrow);
    });
    message.strip_prefix("Cannot throw exception").unwrap().into()
}

fn because(expression: &str) -> String {
    format!(" because \"{expression}\" is null")
}

#[test]
fn each_check_for_null_has_its_words_and_finds_its_operand() {
    let rows: [(&[_], &str); 6] = [
        (&[Iconst0, Baload], "load from byte/boolean array"),
        (&[Iconst0, Dconst0, Dastore], "store to double array"),
        (&[Iconst0, Aload3, Aastore], "store to object array"),
        (&[Arraylength], "read the array length"),
        (&[Monitorenter], "enter synchronized block"),
        (&[Monitorexit], "exit synchronized block"),
    ];
    for (opcodes, action) in rows {
        let found = message(|code| _ = code.op(AconstNull).ops(opcodes.iter().copied()));
        assert_eq!(found, format!("Cannot {action}{}", because("null")));
    }
    assert_eq!(
        message(|code| _ = code.ops([Aload0, Lload1]).field(Putfield, "A", "size", "J")),
        r#"Cannot assign field "size" because "this" is null"#
    );
    assert_eq!(message(|code| _ = code.ops([Iconst0, Iconst0, Idiv])), "none");
    assert_eq!(
        message(|code| _ = code.op(Aload0).invoke(Invokespecial, "A", "<init>", "()V")),
        "none"
    );
}

#[test]
fn calls_abridge_object_and_string() {
    let descriptor = "([[Ljava/lang/Object;Ljava/lang/StringBuilder;Ljava/lang/Long;J)V";
    let found = message(|code| {
        code.invoke(Invokestatic, "java/lang/StringBuilder", "f", "()Ljava/lang/String;");
        code.ops([AconstNull, Dup, Dup, Lconst0]).invoke(
            Invokevirtual,
            "java/lang/String",
            "g",
            descriptor,
        );
    });
    let expected = "Cannot invoke \"String.g(Object[][], StringBuilder, java.lang.Long, long)\" \
        because the return value of \"java.lang.StringBuilder.f()\" is null";
    assert_eq!(found, expected);
}

#[test]
fn a_variable_has_its_name_or_else_its_place() {
    assert_eq!(cause(|code| _ = code.op(Aload3)), because("<parameter2>"));
    assert_eq!(cause(|code| _ = code.ops([Aload0, Astore3, Aload3])), because("<local3>"));
    assert_eq!(cause(|code| _ = code.ops([Aload3, Astore0, Aload0])), because("<local0>"));
    let named = cause(|code| {
        let (start, end) = (code.here(), code.op(Aload3).here());
        code.variable(start, end, 3, "other", "LA;");
    });
    assert_eq!(named, because("other"));
}

#[test]
fn a_chain_shows_its_last_five_links() {
    let found = cause(|code| {
        code.field(Getstatic, "a/B", "all", "[LA;").int(300).op(Aaload).op_with(Checkcast, "A");
        code.field(Getfield, "A", "next", "[LA;").ops([Iconst1, Iconst1, Iadd, Aaload]);
    });
    assert_eq!(found, because("a.B.all[300].next[...]"));
    let fields = cause(|code| {
        "abcdef"
            .chars()
            .fold(code.op(Aload0), |code, name| code.field(Getfield, "A", name.to_string(), "LA;"));
    });
    assert_eq!(fields, because("b.c.d.e.f"));
    let elements = cause(|code| _ = code.op(Aload0).ops([[Iconst0, Aaload]; 6].concat()));
    assert_eq!(elements, because("<array>[0][0][0][0][0]"));
}

#[test]
fn values_are_followed_through_the_stack_but_not_past_a_join() {
    assert_eq!(cause(|code| _ = code.ops([Aload0, Aload3, Swap])), because("this"));
    let shuffled = cause(|code| _ = code.ops([Aload3, Aload0, AconstNull, DupX2, Pop2, Pop]));
    assert_eq!(shuffled, because("null"));
    let joined = cause(|code| {
        let join = code.label();
        code.ops([Aload0, Aload3]).jump(Ifnull, join).ops([Pop, Aload3]).place(join);
    });
    assert_eq!(joined, "");
}

#[test]
fn names_keep_their_unpaired_surrogates() {
    let name = JavaStr::new(b"\xed\xa0\x80");
    let found = raw_message(|code| _ = code.op(Aload0).field(Getfield, "A", name, "I")).unwrap();
    assert!(found.as_java_str().utf16().any(|unit| unit == 0xd800));
}

#[test]
fn an_expression_of_too_many_parts_is_cut() {
    let nested = cause(|code| _ = code.ops([Aload0; 1000]).op(Iconst0).ops([Aaload; 1000]));
    assert_eq!(nested.matches("this[").count(), 128);
    let doubling = cause(|code| _ = code.op(Aload0).ops([[Dup, Aaload]; 20_000].concat()));
    assert!(doubling.len() < 4000 && doubling.ends_with("is null"));
}

#[test]
fn code_that_is_broken_or_too_tangled_gets_no_cause() {
    assert_eq!(cause(|code| _ = code.ops([Pop, Aload0])), "");
    // Each jump backwards costs a pass over all of the code.
    let backwards = |jumps| {
        cause(|code| {
            let (entry, exit) = (code.label(), code.label());
            let mut target = exit;
            code.op(Aload0).jump(Goto, entry);
            for _ in 0..jumps {
                let here = code.here();
                code.jump(Goto, target);
                target = here;
            }
            code.place(entry).jump(Goto, target).place(exit);
        })
    };
    assert_eq!((backwards(100), backwards(3000)), (because("this"), "".into()));
}

#[test]
fn any_bytes_at_any_offset_give_a_message_or_none() {
    let mut rng = fastrand::Rng::with_seed(358);
    let common = [Aload0, Aload3, Iconst1, Aaload, Dup, DupX2, Dup2X2, Swap, Goto, Nop, Athrow];
    let mut causes = 0;
    for _ in 0..2000 {
        let byte =
            |_| if rng.u8(..8) == 0 { rng.u8(..) } else { rng.choice(common).unwrap() as u8 };
        let bytecode = Vec::from_iter((0..12).map(byte));
        let mut class = ClassBuilder::new("A");
        class.method(AccessFlags::NONE, "f", "(", |code| {
            _ = code.no_frames().limits(9, 9).bytes(bytecode)
        });
        let bytes = class.build().unwrap();
        let class = ClassFile::parse(&bytes).unwrap();
        for text in (0..14).filter_map(|at| null_pointer_message(class.method(0)?, CodeOffset(at)))
        {
            assert!(text.as_bytes().starts_with(b"Cannot "));
            causes += usize::from(text.as_bytes().ends_with(b"is null"));
        }
    }
    assert!(causes > 100, "{causes}");
}
