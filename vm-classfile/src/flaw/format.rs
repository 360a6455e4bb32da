//! What can be wrong with a class file, apart from its instructions.

use alloc::format;
use alloc::string::String;
use core::fmt;

use super::declare::flaws;
use crate::tag::{HandleKind, Tag};
use crate::{AccessFlags, CodeOffset, JavaString, PoolIndex, Version};

/// What has attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Class,
    Field,
    StaticField,
    Method,
    Code,
    RecordComponent,
}

impl Place {
    pub(crate) const ALL: [Self; 6] = {
        use Place::*;
        [Class, Field, StaticField, Method, Code, RecordComponent]
    };
}

/// What a `Utf8` constant is used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    ClassName,
    FieldName,
    MethodName,
    FieldDescriptor,
    MethodDescriptor,
}

impl fmt::Display for Role {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::ClassName => "class name",
            Self::FieldName => "field or variable name",
            Self::MethodName => "method name",
            Self::FieldDescriptor => "field descriptor",
            Self::MethodDescriptor => "method descriptor",
        })
    }
}

/// The first thing that is wrong with an illegal name or descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Defect {
    Dimensions,
    /// Of a class inside a descriptor.
    InnerName,
    Other,
}

/// Where the file has an index into the pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usage {
    /// In another constant, or the caller's own.
    Link,
    NameAndType,
    ThisClass,
    Superclass,
    Interface,
    FieldName,
    FieldDescriptor,
    MethodName,
    MethodDescriptor,
    AttributeName(Place),
    Signature(Place),
    SourceFile,
    Exception,
    CatchType,
    VariableName {
        generic: bool,
    },
    VariableDescriptor {
        generic: bool,
    },
    InnerClass,
    OuterClass,
    InnerName,
    EnclosingClass,
    EnclosingMethod,
    NestHost,
    NestMember,
    PermittedSubclass,
    BootstrapMethod,
    ComponentName,
    ComponentDescriptor,
    ConstantValue,
}

/// Our words for an index that leads to the wrong thing.
pub(crate) fn wrong(index: PoolIndex, found: Option<Tag>, expected: impl fmt::Display) -> String {
    match found {
        Some(found) => format!("constant {index} is {found:?}, not {expected}"),
        None => format!("there is no constant {index}; expected {expected}"),
    }
}

flaws! {
    enum FormatFlaw {
        UnsupportedClassVersion {
            TooOld(version: Version) => "class version {version} is older than Java";
            TooNew(version: Version, ours: u16) =>
                "class version {version} needs Java {}, and this is Java {ours}", version.release();
            OtherPreview(version: Version, ours: u16) =>
                "it uses preview features of Java {}, and this is Java {ours}", version.release();
            PreviewOff(version: Version) => "it uses preview features, which are off";
            MinorVersion(version: Version) => "{version} is no class version";
        }
        NoClassDefFound {
            IsModule => "it is marked as a module, not a class";
            WrongName(expected: JavaString, found: JavaString) => "{expected} (wrong name: {found})";
        }
        ClassFormat {
            Magic(magic: u32) => "not a class file: it starts with {magic:#010x}";
            CutOff(part: &'static str) => "the file is cut off in {part}";
            ExtraBytes(count: usize) => "{count} extra bytes follow the class";

            EmptyPool => "the constant pool's count is 0";
            HalfConstant(index: PoolIndex) => "the last constant needs two indices, and has one";
            UnknownTag(index: PoolIndex, tag: u8) => "constant {index} has unknown tag {tag}";
            ModuleTag(index: PoolIndex, tag: Tag) => "constant {index} may occur only in a module";
            NewerTag(index: PoolIndex, tag: Tag, version: Version) =>
                "version {version} has no {tag:?}, as at {index}";
            Encoding(index: PoolIndex) => "constant {index} is not modified UTF-8";
            WrongConstant(usage: Usage, index: PoolIndex, found: Option<Tag>, expected: Tag) =>
                "{}", wrong(*index, *found, format_args!("{expected:?}"));
            /// `owner` is the name that goes with a descriptor.
            IllegalText(role: Role, text: JavaString, defect: Defect, owner: JavaString) =>
                "{text:?} is not a legal {role}";
            EmptyText(index: PoolIndex) => "the name or descriptor at {index} is empty";
            WrongDescriptor(index: PoolIndex, tag: Tag, name: JavaString, descriptor: JavaString) =>
                "constant {index} cannot have the descriptor {descriptor}";
            InitializerDescriptor(name: JavaString, descriptor: JavaString) =>
                "{name} cannot have the descriptor {descriptor}";
            CallsSpecialName(index: PoolIndex, name_index: PoolIndex, name: JavaString) =>
                "the Methodref {index} names {name}";
            UnknownHandle(index: PoolIndex, kind: u8) =>
                "method handle {index} has the unknown kind {kind}";
            HandleTarget(index: PoolIndex, kind: HandleKind, target: PoolIndex, in_pool: bool) =>
                "the {kind:?} handle {index} cannot refer to constant {target}";
            HandleName(index: PoolIndex, kind: HandleKind, name_index: PoolIndex, name: JavaString) =>
                "the {kind:?} handle {index} refers to {name}";

            /// The flags in the file, and those among them that count.
            ClassFlags(flags: AccessFlags, counted: AccessFlags) =>
                "a class cannot have the flags {flags:?}";
            NamedLikeArray => "the class is named like an array";
            NoSuperclass => "only java/lang/Object has no superclass";
            ArraySuperclass(name: JavaString) => "the superclass {name} is an array";
            InterfaceSuperclass(name: JavaString) => "an interface has the superclass {name}";
            ArrayInterface(name: JavaString) => "the superinterface {name} is an array";
            ObjectImplements => "java/lang/Object has a superinterface";
            RepeatedInterface(name: JavaString) => "the superinterface {name} is listed twice";

            FieldFlags(name: JavaString, flags: AccessFlags) =>
                "the field {name} cannot have the flags {flags:?}";
            RepeatedField(name: JavaString, descriptor: JavaString) =>
                "the field {name} {descriptor} is declared twice";
            ValueOutsidePool(index: PoolIndex) => "there is no constant {index} for a field's value";
            NoValueForType(name: JavaString, value: PoolIndex, is_array: bool) =>
                "the field {name} cannot have a constant value";

            MethodFlags(flags: AccessFlags) => "it cannot have the flags {flags:?}";
            InterfaceConstructor => "an interface has a constructor";
            TooManyParameters => "its parameters take more than 255 slots";
            RepeatedMethod => "the method is declared twice";
            NeedlessCode => "an abstract or native method has code";
            NoCode => "it has no code, and is neither abstract nor native";
            CodeLength(length: usize) => "its code has {length} bytes";
            TooFewLocals(slots: usize, max_locals: usize) =>
                "its parameters take {slots} slots, and max_locals is {max_locals}";
            HandlerRange(start: CodeOffset, end: CodeOffset) => "a handler covers {start}..{end}";
            HandlerTarget(target: CodeOffset) => "a handler is at {target}, past the code";
            LineStart(start: CodeOffset) => "a line starts at {start}, past the code";
            VariableStart(name: JavaString, start: usize, generic: bool) =>
                "the variable {name} is live from {start}, past the code";
            VariableEnd(name: JavaString, start: usize, end: usize, generic: bool) =>
                "the variable {name} is live in {start}..{end}, past the code";
            VariableSlot(name: JavaString, first: usize, last: usize, generic: bool) =>
                "the variable {name} is in slot {last}, past max_locals";
            RepeatedVariable(name: JavaString, generic: bool) => "a local variable is listed twice";
            OnlyGenericVariable(name: JavaString) =>
                "LocalVariableTypeTable has a variable that LocalVariableTable lacks";

            AttributeLength(name: JavaString, place: Option<Place>, length: usize) =>
                "the {name} attribute is malformed, or its length {length} is wrong";
            RepeatedAttribute(name: JavaString, place: Place) => "there are two {name} attributes";
            TwoNests(host_first: bool) => "it has both NestHost and NestMembers";
            SealedAndFinal => "a final class has PermittedSubclasses";
            ArrayAsOuterClass(name: JavaString) => "InnerClasses has the array {name} as an outer class";
            InsideItself(name: JavaString) => "InnerClasses has {name} inside itself";
            RepeatedInnerClass => "InnerClasses has the same row twice";
            TooFewBootstrapMethods(needed: usize, present: Option<usize>) =>
                "its constants need {needed} bootstrap methods, and it has {}", present.unwrap_or(0);
            BootstrapOverrun => "a bootstrap method reaches past the end of its attribute";
            BootstrapArgument(index: PoolIndex) =>
                "the bootstrap argument {index} is no loadable constant";
        }
    }
}
