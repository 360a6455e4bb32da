//! What fails a build: what `--main` reaches, baselines, services, seals and modules.

use std::process::Stdio;

use vm_classfile::build::{ClassBuilder, CodeBuilder, Const};
use vm_classfile::instruction::Opcode::*;

use crate::machine::*;

#[test]
fn main_reports_only_what_it_reaches_with_a_chain_and_fails_on_a_missing_class() {
    let machine = Machine::new();
    machine.add_user("Unused", call("gone"));
    machine.add_user("A", run("Lib"));
    machine.add(
        "more",
        ClassBuilder::new("Lib").method(PUBLIC | STATIC, "run", "()V", |code| {
            code.op_with(New, "opt/Gone").op(Return);
        }),
    );
    machine.add_main(run("A"));
    let expected = "\
more needs 1 class that no entry has, in opt
  add the jar that has them, or --ignore them if that part is never used

NoClassDefFoundError: opt/Gone is not on the class path
  from Lib in run()V at offset 0 (new) (more)
    reached from A.run()V
    reached from Main.main([Ljava/lang/String;)V
Reflection is not followed: add a --main for each class that is loaded by its name.
1 finding fails the run
3 classes, 3 methods: 2 ok, 0 failed, 1 unresolved, 0 shadowed
";
    assert_eq!(machine.link("--cp new:more --main Main"), (1, expected.to_owned()));
    for (more, status) in [
        ("--ignore opt", 0),
        ("--ignore Lib", 0),
        ("--ignore op", 1),
        ("--main Unused --ignore opt", 1),
        ("--main Typo", 2),
    ] {
        assert_eq!(machine.link(&format!("--cp new:more --main Main {more}")).0, status, "{more}");
    }
}

#[test]
fn a_service_is_loaded_whatever_other_class_its_method_names() {
    let machine = Machine::with_needy_class();
    machine.write("app/META-INF/services/lib.Service", b"Gone");
    machine.add_main(|code| {
        code.ldc(Const::class("lib/Service")).ldc(Const::class("lib/Api"));
        code.invoke(Invokestatic, LOADER, "load", "()V");
    });
    let (status, output) = machine.link("--cp new --main Main");
    assert!(status == 1 && output.contains("ServiceConfigurationError"), "{output}");
}

#[test]
fn main_is_public_and_static_with_arguments_before_java_25() {
    let machine = Machine::new();
    let mut shy = ClassBuilder::new("Shy");
    machine.add("app", shy.declare_method(STATIC | NATIVE, "main", "([Ljava/lang/String;)V"));
    let mut servlet = ClassBuilder::new("Servlet");
    servlet.default_constructor().declare_method(PUBLIC | NATIVE, "main", "()V");
    machine.add(
        "app",
        servlet.method(PUBLIC, "serve", "()V", |code| _ = code.op_with(New, "opt/Gone").op(Return)),
    );
    for class in ["Shy", "Servlet"] {
        assert_eq!(machine.link(&format!("--main {class}")).0, 1, "{class}");
        assert_eq!(machine.link(&format!("--main {class} --release 25")).0, 0, "{class}");
    }
}

#[test]
fn a_baseline_is_whole_and_alone_wherever_the_report_goes() {
    let machine = Machine::new();
    machine.add_user("A", call("gone"));
    let text = "jvmkit-link-baseline 1\nNoSuchMethodError A.run()V -> lib/Api.gone()V\n";
    let output = machine.command("--cp new --write-baseline -").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), text);
    assert!(String::from_utf8_lossy(&output.stderr).contains("1 in the baseline"));

    // A new finding is written at once, and so meets the closed pipe before the run is over.
    machine.write("empty", b"jvmkit-link-baseline 1\n");
    let mut link =
        machine.command("--cp new --baseline empty --write-baseline known --format json");
    let (reader, closed) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(link.stdout(closed).stderr(Stdio::null()).status().unwrap().code(), Some(1));
    assert_eq!(machine.read("known"), text);
}

#[test]
fn a_virtual_call_reaches_only_the_classes_that_are_instantiated() {
    for (made, status) in [("Sound", 0), ("Broken", 1)] {
        let machine = Machine::new();
        let mut sound = ClassBuilder::new("Sound");
        machine
            .add("app", sound.default_constructor().declare_method(PUBLIC | NATIVE, "go", "()V"));
        let mut broken = ClassBuilder::new("Broken");
        broken.superclass("Sound").default_constructor().method(PUBLIC, "go", "()V", |code| {
            call("gone")(code);
            code.op(Return);
        });
        machine.add("app", &broken);
        machine.add_main(|code| {
            code.op_with(New, made).op(Dup).invoke(Invokespecial, made, "<init>", "()V");
            code.invoke(Invokevirtual, "Sound", "go", "()V");
        });
        assert_eq!(machine.link("--cp new --main Main").0, status, "{made}");
    }
}

#[test]
fn a_baseline_accepts_old_findings_wherever_they_move_and_names_those_that_are_gone() {
    let machine = Machine::new();
    machine.add_user("A", call("gone"));
    machine.add_user("B", |code| _ = code.op_with(New, "odd name"));
    assert_eq!(machine.link("--cp new --write-baseline known").0, 0);
    let text = "\
jvmkit-link-baseline 1
NoClassDefFoundError B -> odd\\u{20}name
NoSuchMethodError A.run()V -> lib/Api.gone()V
";
    assert_eq!(machine.read("known"), text);

    machine.write("known", format!("\u{feff}# ours\n{text}").replace('\n', "\r\n").as_bytes());
    machine.add_user("A", |code| call("gone")(code.op(Nop)));
    let summary = "\
0 findings fail the run, 2 in the baseline
2 classes, 0 methods: 2 ok, 0 failed, 0 unresolved, 0 shadowed
";
    assert_eq!(machine.link("--cp ./new:old --baseline known"), (0, summary.to_owned()));

    machine.add_user("B", |code| _ = code.op_with(New, "Other"));
    let (status, output) = machine.link("--cp new --baseline known");
    assert!(status == 1 && output.contains("Other") && !output.contains("gone"), "{output}");
    assert!(
        output.contains("no longer applies; --write-baseline renews it\n  NoClassDefFoundError B")
    );

    for text in ["", "jvmkit-link-baseline 2\n", "jvmkit-link-baseline 1\n<<<<<<< a b\n"] {
        machine.write("known", text.as_bytes());
        assert_eq!(machine.link("--cp new --baseline known").0, 2, "{text}");
    }
    assert_eq!(machine.link("--cp new --write-baseline app/A.class").0, 2);
}

#[test]
fn a_service_file_must_name_a_fit_provider() {
    let machine = Machine::new();
    machine.add("app", ClassBuilder::new("Good").interface("lib/Service").default_constructor());
    machine.add("app", ClassBuilder::new("Stranger").default_constructor());
    machine.write("app/META-INF/services/no.Such", b"Gone");
    for (text, failures) in [("# ours\r\n Good # it\r\n", 0), ("Gone\nGood\nStranger", 2)] {
        machine.write("app/META-INF/services/lib.Service", text.as_bytes());
        let problem = "META-INF/services/lib.Service failed ServiceConfigurationError";
        assert_eq!(machine.problems("old"), vec![problem; failures]);
    }
}

#[test]
fn a_sealed_package_and_a_signature_must_cover_what_is_loaded() {
    let (class, manifest) = (plain("p/Lib"), "META-INF/MANIFEST.MF");
    // The SHA-256 of no bytes.
    let stale =
        "SHA-256-Digest-Manifest-Main-Attributes: 47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=\n";
    for (main, signature, expected) in [
        ("Sealed: false\n", "", None),
        ("Sealed: true\n", "", Some("p/Patch failed SecurityException")),
        ("Sealed: false\n", stale, Some("META-INF/A.SF failed SecurityException")),
    ] {
        let machine = Machine::new();
        machine.add_user("p/Patch", |code| _ = code.op_with(New, "p/Lib"));
        let files = [
            (manifest, main.as_bytes()),
            ("META-INF/A.SF", signature.as_bytes()),
            ("META-INF/A.RSA", b""),
            ("p/Lib.class", &class),
        ];
        machine.write_jar("lib.jar", &files);
        assert_eq!(machine.problems("lib.jar"), Vec::from_iter(expected));
    }
}

#[test]
fn a_jar_on_the_module_path_is_seen_only_once_it_is_resolved() {
    let machine = Machine::new();
    machine.write_jar("mods/my-lib-1.0.jar", &[("p/Lib.class", &plain("p/Lib"))]);
    machine.add_main(|code| _ = code.op_with(New, "p/Lib"));
    for (added, status) in [("ALL-DEFAULT", 1), ("my.lib", 0), ("ALL-MODULE-PATH", 0), ("typo", 2)]
    {
        let options = format!("--main Main --module-path mods --add-modules {added}");
        assert_eq!(machine.link(&options).0, status, "{added}");
    }
}

#[test]
fn components_are_made_if_the_path_of_their_index_is_reached() {
    let plexus = "\u{feff}<set><component><implementation>Stale</implementation></component>\r\n\
        <component><implementation>\r\n a.Part </implementation>\
        <!-- <implementation>Old</implementation> --></component><component><impl";
    for (index, text) in [
        ("META-INF/sisu/javax.inject.Named", "# Ours\r\nStale\r\n\r\na.Part\r\n"),
        ("META-INF/plexus/components.xml", plexus),
    ] {
        let machine = Machine::with_needy_class();
        let mut part = ClassBuilder::new("a/Part");
        part.default_constructor().interface("lib/Service").method(
            PUBLIC,
            "added",
            "()V",
            |code| {
                need(code);
                code.op(Return);
            },
        );
        machine.add("app", &part);
        machine.write(&format!("app/{index}"), text.as_bytes());
        for (path, is_missed) in [(index, true), ("META-INF/other", false)] {
            let main = |code: &mut CodeBuilder<'_>| {
                code.ldc(path).ops([Pop, AconstNull]).invoke(
                    Invokeinterface,
                    "lib/Service",
                    "added",
                    "()V",
                );
            };
            assert_eq!(machine.misses_class(main), is_missed, "{index} {path}");
        }
    }
}

#[test]
fn a_component_needs_one_for_each_field_that_cannot_stay_empty() {
    const INDEX: &str = "META-INF/plexus/components.xml";
    let filler = "<component><implementation>a.Filler</implementation></component>";
    for (field, option, other, status) in [
        ("one", "", "", 1),
        ("one", "<optional>false</optional>", "", 1),
        ("one", "<optional>true</optional>", "", 0),
        ("one", "", filler, 0),
        ("all", "", "", 0),
    ] {
        let machine = Machine::new();
        let mut user = ClassBuilder::new("a/User");
        user.field(PUBLIC, "one", "La/Role;").field(PUBLIC, "all", "Ljava/util/List;");
        machine.add("app", user.default_constructor());
        machine.add("app", &ClassBuilder::new_interface("a/Role"));
        machine.add("app", ClassBuilder::new("a/Filler").interface("a/Role").default_constructor());
        machine.add_main(|code| _ = code.ldc(INDEX).op(Pop));
        let text = format!(
            "<component><role>a.User</role><requirements><requirement><role>a.Role</role>{option}\
             <field-name>{field}</field-name></requirement></requirements>\
             <implementation>a.User</implementation></component>{other}"
        );
        machine.write(&format!("app/{INDEX}"), text.as_bytes());
        let (ours, output) = machine.link("--main Main");
        assert_eq!(ours, status, "{text}: {output}");
        assert_eq!(output.contains("ProvisionException: a/User requires a/Role"), status == 1);
    }
}
