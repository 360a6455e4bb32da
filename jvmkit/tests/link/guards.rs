//! The handlers and flags that keep a reference from failing a program.

use vm_classfile::build::{ClassBuilder, CodeBuilder, Const};
use vm_classfile::instruction::Opcode::{self, *};
use vm_classfile::pool::HandleKind;

use crate::machine::*;

#[test]
fn a_reference_is_guarded_only_by_a_handler_that_catches_its_error_and_goes_on() {
    for (class, end, status) in
        [(THROWABLE, Pop, 0), (THROWABLE, Athrow, 1), ("java/lang/Exception", Pop, 1)]
    {
        let machine = Machine::new();
        machine.add_user("A", catching(class, end, call("gone")));
        let (found, output) = machine.link("--cp new");
        assert_eq!(
            (found, output.contains("guarded: NoSuchMethodError")),
            (status, status == 0),
            "{output}"
        );
    }
}

#[test]
fn a_caller_does_not_guard_by_catching_everything_to_report_it() {
    let machine = Machine::with_needy_class();
    assert!(!machine.misses_class(handling(LINKAGE, report, run("Needy"))));
    assert!(!machine.misses_class(catching(THROWABLE, Pop, run("Needy"))));
    assert!(machine.misses_class(handling(THROWABLE, report, run("Needy"))));
    assert!(!machine.misses_class(handling(THROWABLE, report, need)));
}

/// It takes an object, as far as anyone can tell for good.
fn report(code: &mut CodeBuilder<'_>) {
    code.invoke(Invokestatic, "java/lang/System", "keep", "(Ljava/lang/Object;)V");
}

fn behind(test: impl Fn(&mut CodeBuilder<'_>), skip: Opcode) -> impl Fn(&mut CodeBuilder<'_>) {
    move |code| {
        let after = code.label();
        test(code);
        run("Needy")(code.jump(skip, after));
        code.place(after);
    }
}

#[test]
fn a_test_for_an_optional_class_guards_only_the_branch_that_is_not_taken() {
    let machine = Machine::with_needy_class();
    let mut probe = ClassBuilder::new("Probe");
    for (name, class, found, absent) in [
        ("has", "opt.Gone", Iconst1, Iconst0),
        ("lacks", "opt.Gone", Iconst0, Iconst1),
        ("hasOther", "lib.Api", Iconst1, Iconst0),
    ] {
        probe.method(STATIC, name, "()Z", |code| {
            let start = code.here();
            code.ldc(class).invoke(Invokestatic, CLASS, "forName", FOR_NAME).op(Pop);
            let stop = code.ops([found, Ireturn]).here();
            code.catch(start, stop, stop, THROWABLE).ops([Pop, absent, Ireturn]);
        });
    }
    probe.method(STATIC, "isSet", "()Z", |code| {
        code.ldc("opt.Debug")
            .invoke(Invokestatic, "java/lang/Boolean", "getBoolean", "(Ljava/lang/String;)Z")
            .op(Ireturn);
    });
    machine.add("app", &probe);
    for (test, skip, is_missed) in [
        ("has", Ifeq, false),
        ("has", Ifne, true),
        ("lacks", Ifeq, true),
        ("lacks", Ifne, false),
        ("hasOther", Ifeq, true),
        ("isSet", Ifeq, true),
    ] {
        let main = behind(|code| _ = code.invoke(Invokestatic, "Probe", test, "()Z"), skip);
        assert_eq!(machine.misses_class(main), is_missed, "{test} {skip:?}");
    }
}

#[test]
fn a_flag_guards_only_if_the_missing_class_decides_it_and_nobody_else_writes_it() {
    let machine = Machine::with_needy_class();
    let set = |flag| {
        move |code: &mut CodeBuilder<'_>| _ = code.op(Iconst1).field(Putstatic, "Probe", flag, "Z")
    };
    let test = |flag| behind(move |code| _ = code.field(Getstatic, "Probe", flag, "Z"), Ifeq);
    let mut probe = ClassBuilder::new("Probe");
    probe.field(STATIC, "has", "Z").field(STATIC, "other", "Z");
    probe.method(STATIC, "<clinit>", "()V", |code| {
        set("other")(code);
        catching(LINKAGE, Pop, |code| {
            need(code);
            set("has")(code);
        })(code);
        code.op(Return);
    });
    machine.add("app", &probe);
    assert!(!machine.misses_class(test("has")));
    assert!(machine.misses_class(test("other")));
    assert!(machine.misses_class(|code| {
        set("has")(code);
        test("has")(code);
    }));
}

#[test]
fn a_handler_that_keeps_its_error_guards_unless_code_is_reached_that_throws_it() {
    let (machine, kind) = (Machine::with_needy_class(), "Ljava/lang/Throwable;");
    machine.add("app", ClassBuilder::new("Note").field(STATIC, "error", kind));
    machine.add_user(
        "Keep",
        handling(LINKAGE, |code| _ = code.field(Putstatic, "Note", "error", kind), need),
    );
    machine.add_user("Check", |code| {
        let fine = code.label();
        code.field(Getstatic, "Note", "error", kind).jump(Ifnull, fine);
        code.field(Getstatic, "Note", "error", kind).op(Athrow).place(fine);
    });
    assert!(!machine.misses_class(run("Keep")));
    assert!(
        machine.misses_class(|code| ["Keep", "Check"].into_iter().for_each(|it| run(it)(code)))
    );
}

#[test]
fn no_handler_guards_what_the_jdk_calls_later() {
    let machine = Machine::with_needy_class();
    let mut worker = ClassBuilder::new("Worker");
    worker.superclass("java/lang/Thread").default_constructor().method(
        PUBLIC,
        "run",
        "()V",
        |code| {
            need(code);
            code.op(Return);
        },
    );
    machine.add("app", &worker);
    let kept = |code: &mut CodeBuilder<'_>| {
        make("Worker")(code);
        report(code);
    };
    let run_here = |code: &mut CodeBuilder<'_>| {
        make("Worker")(code);
        code.invoke(Invokevirtual, "java/lang/Thread", "run", "()V");
    };
    machine.add_user("Maker", kept);
    machine.add_user("TooLate", |code| {
        run("Needy")(code);
        kept(code);
    });
    for caught in [THROWABLE, LINKAGE] {
        assert!(machine.misses_class(catching(caught, Pop, kept)));
        assert!(machine.misses_class(catching(caught, Pop, run("Maker"))));
        assert!(!machine.misses_class(catching(caught, Pop, run("TooLate"))));
        assert!(!machine.misses_class(catching(caught, Pop, run_here)));
    }
}

#[test]
fn no_call_arrives_at_an_object_that_is_tried_and_cannot_be_made() {
    for (failing, is_missed) in [("<init>", false), ("<clinit>", false), ("neither", true)] {
        let machine = Machine::with_needy_class();
        let mut base = ClassBuilder::new("Base");
        for (flags, name) in [(PUBLIC, "<init>"), (STATIC, "<clinit>"), (PUBLIC, "go")] {
            base.method(flags, name, "()V", |code| {
                if name == "<init>" {
                    code.op(Aload0).invoke(Invokespecial, "java/lang/Object", name, "()V");
                }
                if name == failing || name == "go" {
                    need(code);
                }
                code.op(Return);
            });
        }
        machine.add("app", &base);
        machine.add("app", ClassBuilder::new("Heir").superclass("Base").default_constructor());
        for (made, caught) in [("Base", THROWABLE), ("Heir", THROWABLE), ("Heir", LINKAGE)] {
            let main = |code: &mut CodeBuilder<'_>| {
                handling(caught, report, |code| {
                    make(made)(code);
                    report(code);
                })(code);
                code.op(AconstNull).invoke(Invokevirtual, "Base", "go", "()V");
            };
            assert_eq!(machine.misses_class(main), is_missed, "{failing} {made} {caught}");
        }
    }
}

#[test]
fn a_handler_that_exits_in_a_helper_or_throws_on_the_errors_path_is_no_guard() {
    let machine = Machine::with_needy_class();
    machine.add_user("Die", |code| {
        _ = code.op(Iconst1).invoke(Invokestatic, "java/lang/System", "exit", "(I)V")
    });
    machine.add_user("Log", |_| {});
    for (helper, is_missed) in [("Die", true), ("Log", false)] {
        let main = handling(THROWABLE, |code| run(helper)(code.op(Pop)), need);
        assert_eq!(machine.misses_class(main), is_missed, "{helper}");
    }
    let exit = handling(LINKAGE, |code| run("Die")(code.op(Pop)), need);
    assert!(machine.misses_class(catching(THROWABLE, Pop, exit)));
    assert!(!machine.misses_class(|code| {
        catching(LINKAGE, Pop, need)(code);
        run("Die")(code);
    }));
    let other = "java/lang/Exception";
    for (class, keep, is_missed) in
        [(other, Ifne, true), (other, Ifeq, false), (LINKAGE, Ifne, false), (LINKAGE, Ifeq, true)]
    {
        let handle = |code: &mut CodeBuilder<'_>| {
            let kept = code.label();
            code.ops([Astore1, Aload1]).op_with(Instanceof, class).jump(keep, kept);
            code.ops([Aload1, Athrow]).place(kept);
        };
        assert_eq!(
            machine.misses_class(handling(THROWABLE, handle, need)),
            is_missed,
            "{class} {keep:?}"
        );
    }
}

#[test]
fn a_caller_does_not_catch_an_error_that_was_wrapped() {
    let machine = Machine::with_needy_class();
    let wrap = |code: &mut CodeBuilder<'_>| {
        make("java/lang/RuntimeException")(code.op(Pop));
        code.op(Athrow);
    };
    machine.add_user("WrapsOwn", handling(LINKAGE, wrap, need));
    machine.add_user("WrapsCall", handling(LINKAGE, wrap, run("Needy")));
    machine.add_user("PassesOn", catching(LINKAGE, Athrow, need));
    for (callee, is_missed) in [("WrapsOwn", true), ("WrapsCall", true), ("PassesOn", false)] {
        assert_eq!(
            machine.misses_class(catching(LINKAGE, Pop, run(callee))),
            is_missed,
            "{callee}"
        );
    }
}

#[test]
fn a_lambda_is_not_guarded_where_it_is_made_unless_it_runs_there() {
    let machine = Machine::with_needy_class();
    let handle = |class, name| {
        Const::method_handle(HandleKind::InvokeStatic, Const::method(class, name, "()V"))
    };
    let arguments = [Const::method_type("()V"), handle("Needy", "run"), Const::method_type("()V")];
    let site =
        Const::call_site(handle(METAFACTORY, "metafactory"), arguments, "added", "()Llib/Service;");
    assert!(machine.misses_class(catching(LINKAGE, Pop, |code| report(
        code.op_with(Invokedynamic, site.clone())
    ))));
    assert!(!machine.misses_class(catching(LINKAGE, Pop, |code| {
        code.op_with(Invokedynamic, site.clone());
        code.invoke(
            Invokestatic,
            "java/security/AccessController",
            "doPrivileged",
            "(Ljava/lang/Object;)V",
        );
    })));
}
