//! The attributes of the JVMS, listed once.

use super::{
    Annotation, Attribute, BootstrapMethod, Code, ElementValue, InnerClass, LineNumber, List,
    LocalVariable, MethodParameter, Module, RecordComponents, StackMapFrame, TypeAnnotation,
};
use crate::reader::Reader;
use crate::{JavaStr, PoolIndex, Result};

macro_rules! attributes {
    ($($(#[$doc:meta])* $name:ident $(($($part:ty),*))?,)*) => {
        /// The contents of an attribute. Each variant has the attribute's name.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub enum AttributeValue<'a> {
            $($(#[$doc])* $name $(($($part),*))?,)*
            /// An attribute that the JVMS does not define. [`Attribute::bytes`] has its contents.
            Unknown,
        }

        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum AttributeKind {
            $($name,)*
            Unknown,
        }

        impl AttributeKind {
            pub(crate) const ALL: &[Self] = &[$(Self::$name,)* Self::Unknown];

            pub(crate) fn named(name: JavaStr<'_>) -> Self {
                $(if name.as_bytes() == stringify!($name).as_bytes() {
                    return Self::$name;
                })*
                Self::Unknown
            }
        }
    };
}

attributes! {
    /// A method's body.
    Code(Code<'a>),
    /// Which code belongs to which source line.
    LineNumberTable(List<'a, LineNumber>),
    /// The names and types of local variables.
    LocalVariableTable(List<'a, LocalVariable>),
    /// The types at branch targets, for the verifier.
    StackMapTable(List<'a, StackMapFrame<'a>>),
    /// A generic signature.
    Signature(PoolIndex),
    /// The generic signatures of local variables.
    LocalVariableTypeTable(List<'a, LocalVariable>),
    /// The `Class` constants of a method's `throws` clause.
    Exceptions(List<'a, PoolIndex>),
    /// The constant that a static field starts with.
    ConstantValue(PoolIndex),
    /// The name of the source file.
    SourceFile(PoolIndex),
    /// The nested classes that this class mentions.
    InnerClasses(List<'a, InnerClass>),
    /// The `Class` constant of the host of this class's nest.
    NestHost(PoolIndex),
    /// The `Class` constants of the other members of this host's nest.
    NestMembers(List<'a, PoolIndex>),
    /// The `Class` around a local class and, if there is one, the `NameAndType` of the method.
    EnclosingMethod(PoolIndex, Option<PoolIndex>),
    /// The bootstrap methods of dynamic constants and call sites.
    BootstrapMethods(List<'a, BootstrapMethod<'a>>),
    /// The names and flags of a method's parameters.
    MethodParameters(List<'a, MethodParameter>),
    /// A mark on something that the source does not have.
    Synthetic,
    /// A mark on something that should no longer be used.
    Deprecated,
    /// Text for debuggers.
    SourceDebugExtension(JavaStr<'a>),
    /// Annotations for reflection.
    RuntimeVisibleAnnotations(List<'a, Annotation<'a>>),
    /// Annotations for tools.
    RuntimeInvisibleAnnotations(List<'a, Annotation<'a>>),
    /// Each parameter's annotations for reflection.
    RuntimeVisibleParameterAnnotations(List<'a, List<'a, Annotation<'a>>>),
    /// Each parameter's annotations for tools.
    RuntimeInvisibleParameterAnnotations(List<'a, List<'a, Annotation<'a>>>),
    /// Annotations on types, for reflection.
    RuntimeVisibleTypeAnnotations(List<'a, TypeAnnotation<'a>>),
    /// Annotations on types, for tools.
    RuntimeInvisibleTypeAnnotations(List<'a, TypeAnnotation<'a>>),
    /// The default of an annotation's element.
    AnnotationDefault(ElementValue<'a>),
    /// A module declaration.
    Module(Module<'a>),
    /// The `Package` constants of all of a module's packages.
    ModulePackages(List<'a, PoolIndex>),
    /// The `Class` constant of a module's main class.
    ModuleMainClass(PoolIndex),
    /// The components of a record.
    Record(RecordComponents<'a>),
    /// The `Class` constants of a sealed class's direct subclasses.
    PermittedSubclasses(List<'a, PoolIndex>),
}

impl<'a> Attribute<'a> {
    /// Decodes the attribute by its name, wherever it stands.
    ///
    /// Fails if the contents do not fill its length exactly, or if annotations nest more than
    /// 256 lists deep. The indices inside are not followed.
    pub fn decode(self) -> Result<AttributeValue<'a>> {
        self.decode_as(AttributeKind::named(self.name())).ok_or_else(|| self.malformed(None))
    }

    fn decode_as(self, kind: AttributeKind) -> Option<AttributeValue<'a>> {
        use {AttributeKind as K, AttributeValue as V};
        let mut reader = Reader::new(self.bytes);
        let r = &mut reader;
        let value = match kind {
            K::Unknown => return Some(V::Unknown),
            K::Code => return Code::read_exactly(self).map(V::Code),
            K::Record => return RecordComponents::read(self).map(V::Record),
            K::SourceDebugExtension => {
                return Some(V::SourceDebugExtension(JavaStr::new(r.rest())));
            }
            K::LineNumberTable => V::LineNumberTable(r.read()?),
            K::LocalVariableTable => V::LocalVariableTable(r.read()?),
            K::StackMapTable => V::StackMapTable(r.read()?),
            K::Signature => V::Signature(r.read()?),
            K::LocalVariableTypeTable => V::LocalVariableTypeTable(r.read()?),
            K::Exceptions => V::Exceptions(r.read()?),
            K::ConstantValue => V::ConstantValue(r.read()?),
            K::SourceFile => V::SourceFile(r.read()?),
            K::InnerClasses => V::InnerClasses(r.read()?),
            K::NestHost => V::NestHost(r.read()?),
            K::NestMembers => V::NestMembers(r.read()?),
            K::EnclosingMethod => V::EnclosingMethod(r.read()?, r.read()?),
            K::BootstrapMethods => V::BootstrapMethods(r.read()?),
            K::MethodParameters => V::MethodParameters(r.short_list()?),
            K::Synthetic => V::Synthetic,
            K::Deprecated => V::Deprecated,
            K::RuntimeVisibleAnnotations => V::RuntimeVisibleAnnotations(r.read()?),
            K::RuntimeInvisibleAnnotations => V::RuntimeInvisibleAnnotations(r.read()?),
            K::RuntimeVisibleParameterAnnotations => {
                V::RuntimeVisibleParameterAnnotations(r.short_list()?)
            }
            K::RuntimeInvisibleParameterAnnotations => {
                V::RuntimeInvisibleParameterAnnotations(r.short_list()?)
            }
            K::RuntimeVisibleTypeAnnotations => V::RuntimeVisibleTypeAnnotations(r.read()?),
            K::RuntimeInvisibleTypeAnnotations => V::RuntimeInvisibleTypeAnnotations(r.read()?),
            K::AnnotationDefault => V::AnnotationDefault(r.read()?),
            K::Module => V::Module(r.read()?),
            K::ModulePackages => V::ModulePackages(r.read()?),
            K::ModuleMainClass => V::ModuleMainClass(r.read()?),
            K::PermittedSubclasses => V::PermittedSubclasses(r.read()?),
        };
        reader.rest().is_empty().then_some(value)
    }
}
