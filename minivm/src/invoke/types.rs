//! Descriptors as objects, and back.

use vm_classfile::JavaStr;
use vm_classfile::descriptor::{FieldType, MethodDescriptor};
use vm_loader::Kind;

use crate::model::{Class, ClassExt, Object, Shape, registry};
use crate::state::{Handle, Result, Thread};

impl Thread {
    /// The class that a type of a descriptor means to another class. `None` is `void`.
    pub fn class_of_type(&mut self, from: Class, field: Option<FieldType<'_>>) -> Result<Class> {
        match field {
            None => registry().primitive(self, None),
            Some(FieldType::Primitive(primitive)) => registry().primitive(self, Some(primitive)),
            Some(FieldType::Object(name) | FieldType::Array(name)) => {
                registry().load(self, from.loader(), name)
            }
        }
    }

    /// A `Class[]`.
    pub fn parameter_classes(
        &mut self,
        from: Class,
        descriptor: MethodDescriptor<'_>,
    ) -> Result<Handle> {
        let classes: Result<Vec<_>> =
            descriptor.parameters().map(|it| self.class_of_type(from, Some(it))).collect();
        self.new_classes(classes?)
    }

    /// The `Class` of a field's descriptor, or the `MethodType` of a method's.
    pub fn type_object(&mut self, from: Class, descriptor: JavaStr<'_>) -> Result<Handle> {
        let Ok(method) = MethodDescriptor::parse(descriptor) else {
            let class = self
                .class_of_type(from, Some(FieldType::parse(descriptor).expect("it is checked")))?;
            return Ok(self.mirror(class));
        };
        let parameters = self.parameter_classes(from, method)?;
        let result = self.class_of_type(from, method.result())?;
        let find = "findMethodHandleType(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;";
        let found = self.call_in(
            "java/lang/invoke/MethodHandleNatives",
            find,
            &[result.into(), parameters.into()],
        )?;
        self.non_null(found.object())
    }
}

/// Of a `Class`, a `MethodType`, or a `String` that is one already.
pub fn descriptor_of(object: Object<'_>) -> Vec<u8> {
    let mut descriptor = Vec::new();
    if object.record().shape == Shape::Mirror {
        append(&mut descriptor, object.as_class());
    } else if object.class().is_named("java/lang/String") {
        descriptor.extend(vm_classfile::JavaString::from_utf16(object.units()).as_bytes());
    } else {
        let parameters = object.reference("ptypes").into_iter().flat_map(|it| it.elements());
        descriptor.push(b'(');
        parameters
            .filter_map(|&it| Object::from_slot(it))
            .for_each(|it| append(&mut descriptor, it.as_class()));
        descriptor.push(b')');
        object.reference("rtype").inspect(|it| append(&mut descriptor, it.as_class()));
    }
    descriptor
}

fn append(descriptor: &mut Vec<u8>, class: Class) {
    match class.kind() {
        Kind::Primitive(primitive) => descriptor.push(primitive.map_or(b'V', |it| it.descriptor())),
        Kind::Array { .. } => descriptor.extend(class.name().as_bytes()),
        _ => descriptor.extend([b"L", class.name().as_bytes(), b";"].concat()),
    }
}
