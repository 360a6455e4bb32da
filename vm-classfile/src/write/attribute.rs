//! Encodes attributes (JVMS 4.7).

use alloc::vec::Vec;

use crate::attribute::{
    AnnotationTarget, Attribute, AttributeValue, Attributes, Code, ElementValue, FrameChange,
    StackMapFrame, StackMapType, TypeAnnotation,
};
use crate::encode::{Encode, Put, put_sized};

/// Attributes that hold attributes are decoded only where they belong, which bounds the recursion.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Class,
    Method,
    Other,
}

pub(super) fn put_attributes(out: &mut Vec<u8>, attributes: Attributes<'_>, place: Place) {
    out.put(attributes.len() as u16);
    for attribute in attributes {
        put_sized(out.put(attribute.name_index()), |out| put_contents(out, attribute, place));
    }
}

fn put_contents(out: &mut Vec<u8>, attribute: Attribute<'_>, place: Place) {
    use AttributeValue as V;
    match attribute.decode().unwrap_or(V::Unknown) {
        V::Code(code) if place == Place::Method => out.put(code),
        V::Record(components) if place == Place::Class => {
            out.put(components.len() as u16);
            for component in components {
                out.put((component.name, component.descriptor));
                put_attributes(out, component.attributes, Place::Other);
            }
            out
        }
        V::Unknown | V::Code(_) | V::Record(_) => out.put(attribute.bytes()),
        V::Synthetic | V::Deprecated => out,
        V::Signature(index)
        | V::ConstantValue(index)
        | V::SourceFile(index)
        | V::NestHost(index)
        | V::ModuleMainClass(index) => out.put(index),
        V::Exceptions(indices)
        | V::NestMembers(indices)
        | V::ModulePackages(indices)
        | V::PermittedSubclasses(indices) => out.put(indices),
        V::LineNumberTable(rows) => out.put(rows),
        V::LocalVariableTable(rows) | V::LocalVariableTypeTable(rows) => out.put(rows),
        V::StackMapTable(frames) => out.put(frames),
        V::InnerClasses(rows) => out.put(rows),
        V::EnclosingMethod(class, method) => out.put((class, method)),
        V::BootstrapMethods(rows) => out.put(rows),
        V::MethodParameters(rows) => out.put(rows.len() as u8).put_all(rows),
        V::SourceDebugExtension(text) => out.put(text.as_bytes()),
        V::RuntimeVisibleAnnotations(annotations) | V::RuntimeInvisibleAnnotations(annotations) => {
            out.put(annotations)
        }
        V::RuntimeVisibleParameterAnnotations(parameters)
        | V::RuntimeInvisibleParameterAnnotations(parameters) => {
            out.put(parameters.len() as u8).put_all(parameters)
        }
        V::RuntimeVisibleTypeAnnotations(annotations)
        | V::RuntimeInvisibleTypeAnnotations(annotations) => out.put(annotations),
        V::AnnotationDefault(value) => out.put(value),
        V::Module(module) => out.put(module),
    };
}

impl Encode for Code<'_> {
    fn encode(self, out: &mut Vec<u8>) {
        out.put((self.max_stack() as u16, self.max_locals() as u16));
        put_sized(out, |out| {
            let mut end = 0;
            for instruction in self.instructions().flatten() {
                end = instruction.end.index();
                out.put(instruction);
            }
            out.put(&self.bytecode()[end..]);
        });
        put_attributes(out.put(self.handlers()), self.attributes(), Place::Other);
    }
}

impl Encode for StackMapType {
    fn encode(self, out: &mut Vec<u8>) {
        match self {
            Self::Top => out.put(0_u8),
            Self::Int => out.put(1_u8),
            Self::Float => out.put(2_u8),
            Self::Double => out.put(3_u8),
            Self::Long => out.put(4_u8),
            Self::Null => out.put(5_u8),
            Self::UninitializedThis => out.put(6_u8),
            Self::Object(class) => out.put((7_u8, class)),
            Self::Uninitialized(new) => out.put((8_u8, new)),
        };
    }
}

impl Encode for StackMapFrame<'_> {
    fn encode(self, out: &mut Vec<u8>) {
        out.put(self.frame_type);
        if self.frame_type >= 128 {
            out.put(self.offset_delta);
        }
        match self.change {
            FrameChange::Same | FrameChange::Chop(_) => out,
            FrameChange::SameLocals(stack) => out.put(stack),
            FrameChange::Append(locals) => out.put_all(locals),
            FrameChange::Full { locals, stack } => out.put((locals, stack)),
        };
    }
}

impl Encode for ElementValue<'_> {
    fn encode(self, out: &mut Vec<u8>) {
        match self {
            Self::Primitive(primitive, value) => out.put((primitive.descriptor(), value)),
            Self::String(text) => out.put((b's', text)),
            Self::Enum { descriptor, name } => out.put((b'e', descriptor, name)),
            Self::Class(descriptor) => out.put((b'c', descriptor)),
            Self::Annotation(annotation) => out.put(b'@').put(annotation),
            Self::Array(values) => out.put(b'[').put(values),
        };
    }
}

impl Encode for TypeAnnotation<'_> {
    fn encode(self, out: &mut Vec<u8>) {
        use AnnotationTarget as Target;
        out.put(self.target_type);
        match self.target {
            Target::Empty => &mut *out,
            Target::TypeParameter(position) | Target::FormalParameter(position) => {
                out.put(position)
            }
            Target::Supertype(position) | Target::Throws(position) | Target::Catch(position) => {
                out.put(position)
            }
            Target::TypeParameterBound { parameter, bound } => out.put((parameter, bound)),
            Target::LocalVariable(ranges) => out.put(ranges),
            Target::Offset(offset) => out.put(offset),
            Target::TypeArgument { offset, argument } => out.put((offset, argument)),
        };
        out.put(self.path.len() as u8).put_all(self.path).put(self.annotation);
    }
}
