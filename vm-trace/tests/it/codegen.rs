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
