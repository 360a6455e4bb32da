//! Instructions that depend on a type.

use vm_classfile::build::CodeBuilder;
use vm_classfile::descriptor::{FieldType, Primitive, ValueKind};
use vm_classfile::instruction::Opcode::{self, *};
use vm_classfile::{JavaStr, JavaString};

pub const BUILDER: &str = "java/lang/StringBuilder";

pub fn load(kind: ValueKind) -> Opcode {
    match kind {
        ValueKind::Int => Iload,
        ValueKind::Long => Lload,
        ValueKind::Float => Fload,
        ValueKind::Double => Dload,
        ValueKind::Reference => Aload,
    }
}

pub fn returning(result: Option<FieldType<'_>>) -> Opcode {
    match result.map(FieldType::kind) {
        None => Return,
        Some(ValueKind::Int) => Ireturn,
        Some(ValueKind::Long) => Lreturn,
        Some(ValueKind::Float) => Freturn,
        Some(ValueKind::Double) => Dreturn,
        Some(ValueKind::Reference) => Areturn,
    }
}

/// Each parameter with its local variable, counting from `first`.
pub fn with_slots<'a>(
    parameters: impl Iterator<Item = FieldType<'a>>,
    first: u16,
) -> impl Iterator<Item = (FieldType<'a>, u16)> {
    parameters.scan(first, |next, parameter| {
        let slot = *next;
        *next += parameter.kind().slots() as u16;
        Some((parameter, slot))
    })
}

pub fn letter(primitive: Primitive) -> char {
    primitive.descriptor().into()
}

/// Pushes an empty `StringBuilder`.
pub fn start_text(code: &mut CodeBuilder<'_>) {
    code.op_with(New, BUILDER).op(Dup).invoke(Invokespecial, BUILDER, "<init>", "()V");
}

/// Appends the value on the stack, a primitive or a string, to the `StringBuilder` beneath it.
pub fn append(code: &mut CodeBuilder<'_>, value: FieldType<'_>) {
    let parameter = match value {
        FieldType::Primitive(Primitive::Byte | Primitive::Short) => "I".into(),
        FieldType::Primitive(primitive) => letter(primitive).to_string(),
        _ => "Ljava/lang/String;".into(),
    };
    code.invoke(Invokevirtual, BUILDER, "append", format!("({parameter})L{BUILDER};"));
}

pub fn append_text(code: &mut CodeBuilder<'_>, text: impl Into<JavaString>) {
    append(code.ldc(text.into()), FieldType::Object(JavaStr::new(b"java/lang/String")));
}

pub fn return_text(code: &mut CodeBuilder<'_>) {
    code.invoke(Invokevirtual, BUILDER, "toString", "()Ljava/lang/String;").op(Areturn);
}
