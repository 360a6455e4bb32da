//! The `toString`, `hashCode` and `equals` of records: `ObjectMethods`.

use vm_classfile::Result;
use vm_classfile::build::{ClassBuilder, CodeBuilder, Const};
use vm_classfile::descriptor::{FieldType, ValueKind};
use vm_classfile::instruction::Opcode::*;
use vm_classfile::pool::MemberRef;

use super::{Bootstrap, CALL, STATIC, emit};
use crate::classes::ClassRef;

struct Component {
    field: MemberRef<'static>,
    of_type: FieldType<'static>,
}

impl Component {
    /// Pushes the component of the record in a local variable.
    fn load(&self, code: &mut CodeBuilder<'_>, record: u16) {
        let MemberRef { class, name, descriptor, .. } = self.field;
        code.local(Aload, record).field(Getfield, class, name, descriptor);
    }
}

pub fn build(bootstrap: &Bootstrap, class: &mut ClassBuilder) -> Result<()> {
    // The record's class and the names of its components come before the getters.
    let components = bootstrap.arguments.iter().skip(2).map(|&getter| {
        let (_, field) = bootstrap.pool.method_handle(getter)?;
        Ok(Component { field, of_type: FieldType::parse(field.descriptor)? })
    });
    let components = components.collect::<Result<Vec<_>>>()?;
    class.method(STATIC, CALL, bootstrap.site.descriptor, |code| {
        match bootstrap.site.name.as_bytes() {
            b"toString" => to_string(code, bootstrap.host, &components),
            b"hashCode" => hash_code(code, &components),
            _ => equals(code, bootstrap.host, &components),
        }
    });
    Ok(())
}

fn to_string(code: &mut CodeBuilder<'_>, record: ClassRef, components: &[Component]) {
    emit::start_text(code);
    code.ldc(Const::class(record.name()));
    code.invoke(Invokevirtual, "java/lang/Class", "getSimpleName", "()Ljava/lang/String;");
    emit::append(code, FieldType::of_class(record.name()));
    emit::append_text(code, "[");
    for (position, component) in components.iter().enumerate() {
        let separator = if position == 0 { "" } else { ", " };
        emit::append_text(code, format!("{separator}{}=", component.field.name));
        component.load(code, 0);
        if component.of_type.kind() == ValueKind::Reference {
            let descriptor = "(Ljava/lang/Object;)Ljava/lang/String;";
            code.invoke(Invokestatic, "java/lang/String", "valueOf", descriptor);
        }
        emit::append(code, component.of_type);
    }
    emit::append_text(code, "]");
    emit::return_text(code);
}

fn hash_code(code: &mut CodeBuilder<'_>, components: &[Component]) {
    code.int(0);
    for component in components {
        component.load(code.int(31).op(Imul), 0);
        if let FieldType::Primitive(primitive) = component.of_type {
            let descriptor = format!("({})I", emit::letter(primitive));
            code.invoke(Invokestatic, primitive.box_class(), "hashCode", descriptor);
        } else {
            code.invoke(Invokestatic, "java/util/Objects", "hashCode", "(Ljava/lang/Object;)I");
        }
        code.op(Iadd);
    }
    code.op(Ireturn);
}

fn equals(code: &mut CodeBuilder<'_>, record: ClassRef, components: &[Component]) {
    let differs = code.label();
    code.local(Aload, 1).op_with(Instanceof, record.name()).jump(Ifeq, differs);
    code.local(Aload, 1).op_with(Checkcast, record.name()).local(Astore, 1);
    // The JDK compares from the last component to the first, and side effects can tell.
    for component in components.iter().rev() {
        component.load(code, 0);
        component.load(code, 1);
        if let FieldType::Primitive(primitive) = component.of_type {
            let descriptor = format!("({0}{0})I", emit::letter(primitive));
            code.invoke(Invokestatic, primitive.box_class(), "compare", descriptor);
            code.jump(Ifne, differs);
        } else {
            let descriptor = "(Ljava/lang/Object;Ljava/lang/Object;)Z";
            code.invoke(Invokestatic, "java/util/Objects", "equals", descriptor);
            code.jump(Ifeq, differs);
        }
    }
    code.int(1).op(Ireturn).place(differs).int(0).op(Ireturn);
}
