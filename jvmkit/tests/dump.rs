//! `jvmkit dump`, run as a user runs it.
#![cfg(feature = "dump")]

use std::fs;
use std::path::Path;
use std::process::Command;

use vm_classfile::ClassFile;
use vm_classfile::build::ClassBuilder;

/// The exit status, standard output and standard error, on a machine without a JDK.
fn dump(dir: &Path, arguments: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jvmkit"));
    command.env_clear().current_dir(dir).arg("dump").args(arguments.split(' '));
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn class() -> Vec<u8> {
    ClassBuilder::new("p/A").default_constructor().build().unwrap()
}

#[test]
fn a_class_is_found_by_file_or_by_name() {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir_all(dir.path().join("classes/p")).unwrap();
    fs::write(dir.path().join("classes/p/A.class"), class()).unwrap();
    let by_file = dump(dir.path(), "classes/p/A.class");
    assert_eq!((by_file.0, &*by_file.2), (0, ""));
    assert!(by_file.1.starts_with("public class p.A\n") && by_file.1.contains("4: return"));
    assert_eq!(dump(dir.path(), "p.A --cp classes"), by_file);
}

#[test]
fn a_broken_class_is_printed_with_status_1() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("A.class"), &class()[..40]).unwrap();
    let (status, out, errors) = dump(dir.path(), "A.class");
    assert!(status == 1 && out.contains("// p/A"), "{out}");
    assert!(errors.ends_with("cut off in the constant pool\n"), "{errors}");
}

#[test]
fn what_is_no_class_is_status_2() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("app.jar"), b"PK\x03\x04").unwrap();
    let huge = fs::File::create(dir.path().join("huge")).unwrap();
    huge.set_len(ClassFile::MAX_SIZE as u64 + 1).unwrap();
    for (subject, cause) in [("gone", "neither a file"), ("app.jar", "--cp"), ("huge", "64 MiB")] {
        let (status, _, errors) = dump(dir.path(), subject);
        assert!(status == 2 && errors.contains(cause), "{errors}");
    }
}
