//! `jvmkit ctw` with its default backend, on a machine without a JDK.
#![cfg(feature = "cranelift")]

use std::fs;
use std::process::Command;

use serde_json::Value;
use vm_classfile::AccessFlags;
use vm_classfile::build::ClassBuilder;
use vm_classfile::instruction::Opcode::*;

/// The exit status, standard output and standard error.
fn ctw(arguments: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jvmkit"));
    let output = command.env_clear().arg("ctw").args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn summary(output: &str) -> Value {
    serde_json::from_str::<Value>(output.lines().last().unwrap()).unwrap()["summary"].take()
}

#[test]
fn every_method_compiles_for_each_target_and_level() {
    let mut sizes = Vec::new();
    for target in ["x86-64", "aarch64"] {
        for level in ["none", "speed"] {
            let (status, out, _) =
                ctw(&["--format=json", "--verify-ir", "--target", target, "--opt", level]);
            let summary = summary(&out);
            assert_eq!((status, &summary["compiled"]), (0, &summary["methods"]));
            assert!(!sizes.contains(&summary["code_bytes"]), "{target} {level} changes nothing");
            sizes.push(summary["code_bytes"].clone());
        }
    }
}

#[test]
fn chosen_methods_are_listed() {
    for (form, word) in [("clif", "block0"), ("asm", "%rbp")] {
        let (_, out, _) =
            ctw(&["--method", "shapes.Circle.area", "--target", "x86-64", "--emit", form]);
        assert!(out.contains("; shapes/Circle.area()D\n") && out.contains(word), "{out}");
        assert_eq!(out.matches("with the stack check").count(), 1);
    }
}

#[test]
fn its_options_are_refused_with_another_backend() {
    let (status, _, errors) = ctw(&["--backend", "verify", "--opt", "speed"]);
    assert!(status == 2 && errors.contains("--backend cranelift"), "{errors}");
}

/// Compiles one class, with the sample for a JDK. Gives the exit status and standard output.
fn ctw_of(class: &ClassBuilder, option: &str) -> (i32, String) {
    let dir = tempfile::tempdir().unwrap();
    let (jdk, file) = (dir.path().join("jdk"), dir.path().join("Odd.class"));
    fs::create_dir_all(jdk.join("lib")).unwrap();
    fs::write(jdk.join("lib/rt.jar"), include_bytes!("../sample/sample.jar")).unwrap();
    fs::write(&file, class.build().unwrap()).unwrap();
    let (status, out, _) = ctw(&[option, "--jdk", jdk.to_str().unwrap(), file.to_str().unwrap()]);
    (status, out)
}

#[test]
fn a_name_forges_no_line_of_a_listing() {
    let mut class = ClassBuilder::new("Odd");
    class.release(8).method(AccessFlags::STATIC, "a\nb\t", "(Lc\r;)V", |code| _ = code.op(Return));
    for form in ["--emit=asm", "--emit=clif"] {
        let (status, out) = ctw_of(&class, form);
        assert!(status == 0 && out.contains("; Odd.a\\u000ab\\u0009(Lc\\u000d;)V\n"), "{out}");
    }
}

#[test]
fn a_method_that_is_too_large_is_its_own_error() {
    let mut class = ClassBuilder::new("Odd");
    class.release(8).method(AccessFlags::STATIC, "deep", "()V", |code| {
        code.ops([Lconst0; 12_000]).op(Return);
    });
    let (status, out) = ctw_of(&class, "--format=json");
    let verdict: Value = serde_json::from_str(out.lines().next().unwrap()).unwrap();
    let problem = &verdict["problems"][0];
    assert_eq!(
        (status, &problem["error"], &problem["method"]),
        (1, &"BackendError".into(), &"deep()V".into())
    );
    assert!(problem["message"].as_str().unwrap().contains("too large"));
}
