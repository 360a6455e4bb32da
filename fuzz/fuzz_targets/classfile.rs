//! The parser, the format check, the printer, the messages of null pointers, and the round trip
//! through writer and builder.
#![no_main]

use vm_classfile::build::ClassBuilder;
use vm_classfile::format::FormatChecker;
use vm_classfile::print::Disassembly;
use vm_classfile::{ClassFile, Options, null_pointer_message, write};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = Disassembly::new(bytes).to_string();
    assert_eq!(text.chars().find(|&c| c.is_control() && c != '\n'), None);

    let Ok(class) = ClassFile::parse(bytes) else { return };
    if let Err(error) = FormatChecker::new().check(&class, None, Options::new().preview(true)) {
        assert!(!error.to_string().is_empty());
    }
    for method in class.methods() {
        let instructions = method.code().into_iter().flat_map(|code| code.instructions());
        for instruction in instructions.flatten().take(64) {
            let message = null_pointer_message(method, instruction.offset);
            assert!(message.is_none_or(|text| text.as_bytes().starts_with(b"Cannot ")));
        }
    }
    assert!(write::encode(&class) == bytes, "the writer changes the class");
    if let Ok(rebuilt) = ClassBuilder::from(&class).build() {
        assert!(rebuilt == bytes, "the builder changes the class");
    }
});
