//! The handlers and flags that keep a reference from failing a program.

use vm_classfile::build::{ClassBuilder, CodeBuilder, Const};
use vm_classfile::instruction::Opcode::*;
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
fn a_caller_guards_by_naming_the_error_and_not_by_catching_everything() {
    for (class, status) in [(NO_SUCH_METHOD, 0), (THROWABLE, 1)] {
        let machine = Machine::new();
        let mut error = ClassBuilder::new(NO_SUCH_METHOD);
        machine.add_to_jdk([error.superclass(THROWABLE)]);
        machine.add_user("A", call("gone"));
        machine.add_main(catching(class, Pop, run("A")));
        assert_eq!(machine.link("--cp new --main Main").0, status, "{class}");
    }
}

#[test]
fn a_test_for_an_optional_class_guards_only_its_own_branch_and_package() {
    let machine = Machine::with_needy_class();
    let mut probe = ClassBuilder::new("Probe");
    for (name, class) in [("hasOpt", "opt.Gone"), ("hasZip", "zip.Gone")] {
        probe.method(STATIC, name, "()Z", |code| {
            catching(THROWABLE, Pop, |code| _ = code.ldc(class).op(Pop))(code);
            code.ops([Iconst0, Ireturn]);
        });
    }
    probe.method(STATIC, "isSet", "()Z", |code| {
        code.ldc("opt.Debug")
            .invoke(Invokestatic, "java/lang/Boolean", "getBoolean", "(Ljava/lang/String;)Z")
            .op(Ireturn);
    });
    machine.add("app", &probe);
    let behind = |code: &mut CodeBuilder<'_>, test: &str, skip| {
        let after = code.label();
        run("Needy")(code.invoke(Invokestatic, "Probe", test, "()Z").jump(skip, after));
        code.place(after);
    };
    assert!(!machine.misses_class(|code| behind(code, "hasOpt", Ifeq)));
    assert!(machine.misses_class(|code| behind(code, "hasOpt", Ifne)));
    assert!(machine.misses_class(|code| behind(code, "isSet", Ifeq)));
    assert!(machine.misses_class(|code| {
        behind(code, "hasOpt", Ifeq);
        behind(code, "hasZip", Ifeq);
    }));
    assert!(machine.misses_class(|code| {
        behind(code, "hasOpt", Ifeq);
        run("Needy")(code);
    }));
}

#[test]
fn a_handler_for_anything_does_not_guard_what_the_jdk_calls_later() {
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
    assert!(machine.misses_class(catching(THROWABLE, Pop, |code| {
        make("Worker")(code);
        code.op(Pop);
    })));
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
                catching(caught, Pop, |code| {
                    make(made)(code);
                    code.op(Pop);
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
    assert!(machine.misses_class(
        catching(LINKAGE, Pop, |code| _ = code.op_with(Invokedynamic, site.clone()).op(Pop))
    ));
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
