//! String concatenation: `StringConcatFactory`.

use vm_classfile::build::ClassBuilder;
use vm_classfile::descriptor::ValueKind;
use vm_classfile::instruction::Opcode::Invokestatic;
use vm_classfile::{JavaStr, Result};

use super::{Bootstrap, CALL, STATIC, emit};

/// In a recipe: the next argument goes here.
const ARGUMENT: u8 = 1;
/// In a recipe: the next constant goes here.
const CONSTANT: u8 = 2;

pub fn build(bootstrap: &Bootstrap, class: &mut ClassBuilder) -> Result<()> {
    let pool = bootstrap.pool;
    let recipe = pool.string(bootstrap.argument(0)?)?.as_bytes();
    let constants = bootstrap.arguments[1..].iter().map(|&index| pool.string(index));
    let mut constants = constants.collect::<Result<Vec<_>>>()?.into_iter();
    let mut arguments = emit::with_slots(bootstrap.descriptor.parameters(), 0);

    class.method(STATIC, CALL, bootstrap.site.descriptor, |code| {
        emit::start_text(code);
        let is_text = |byte: &u8| ![ARGUMENT, CONSTANT].contains(byte);
        for piece in recipe.chunk_by(|a, b| is_text(a) && is_text(b)) {
            match piece {
                [ARGUMENT] => {
                    let Some((argument, slot)) = arguments.next() else { continue };
                    code.local(emit::load(argument.kind()), slot);
                    if argument.kind() == ValueKind::Reference {
                        // The JDK's own helper, which shows in the trace if `toString` throws.
                        let descriptor = "(Ljava/lang/Object;)Ljava/lang/String;";
                        code.invoke(
                            Invokestatic,
                            "java/lang/StringConcatHelper",
                            "stringOf",
                            descriptor,
                        );
                    }
                    emit::append(code, argument);
                }
                [CONSTANT] => {
                    let Some(constant) = constants.next() else { continue };
                    emit::append_text(code, constant);
                }
                text => emit::append_text(code, JavaStr::new(text)),
            }
        }
        emit::return_text(code);
    });
    Ok(())
}
