use std::path::Path;
use std::{env, fs};

use vm_trace::codegen::Generator;

/// The other tests, the benchmark and the README use this code, as the crate has no build script.
#[test]
fn the_checked_in_code_is_fresh() {
    let demo = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/demo");
    for names in [&["vm"][..], &["wire", "util", "stack"]] {
        let add =
            |generator: Generator, name: &&str| generator.file(demo.join(format!("{name}.tdf")));
        let generated = names.iter().fold(Generator::new(), add).generate().unwrap();
        assert!(generated.warnings().is_empty());
        let path = demo.join(names[0]).with_extension("rs");
        if env::var_os("BLESS").is_some() {
            fs::write(&path, generated.code()).unwrap();
        }
        let is_fresh = fs::read_to_string(&path).unwrap() == generated.code();
        assert!(
            is_fresh,
            "{} is stale; run `BLESS=1 cargo test -p vm-trace fresh`",
            path.display()
        );
    }
}

#[test]
fn what_rust_cannot_express_is_an_error_with_a_place() {
    let directory = tempfile::tempdir().unwrap();
    let generate = |texts: &[&str]| {
        let mut generator = Generator::new();
        for (number, text) in texts.iter().enumerate() {
            let path = directory.path().join(format!("{number}.tdf"));
            fs::write(&path, text).unwrap();
            generator = generator.file(path);
        }
        generator.generate()
    };
    let line_of_error = |texts: &[&str]| generate(texts).unwrap_err().line();
    assert_eq!(line_of_error(&["Executable=c\nTraceEvent=a-b"]), Some(2));
    assert_eq!(line_of_error(&["Executable=c\nTraceEvent=A Template=\"%Lf\""]), Some(2));
    assert_eq!(
        line_of_error(&["Executable=c\nTraceEvent=A", "Executable=d\n\nTraceEvent=A"]),
        Some(3)
    );
    assert!(generate(&["Executable=c", "Executable=C"]).is_err());

    let twice =
        generate(&["Executable=c\nTraceEvent=A\nTraceEvent=A\nTraceEvent=Old Obsolete"]).unwrap();
    assert_eq!(twice.warnings().len(), 1);
    assert_eq!(twice.code().matches("macro_rules!").count(), 1);
}
