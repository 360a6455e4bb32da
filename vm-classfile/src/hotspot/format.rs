//! HotSpot's words for a class that it cannot define.

use alloc::format;
use alloc::string::{String, ToString};

use crate::flaw::{Defect, FormatFlaw, Place, Role, Usage};
use crate::tag::{HandleKind, Tag};
use crate::{Error, JavaString, PoolIndex, Version};

const FIELD_FLAGS: u16 = 0x50df;

pub(super) fn words(error: &Error, flaw: &FormatFlaw) -> Option<String> {
    use FormatFlaw::*;
    let class = &error.class().map_or("<Unknown>".into(), |name| name.to_string());
    let (method, descriptor) = error.method().unwrap_or_default();
    let in_file = |what: &str| format!("{what} in class file {class}");
    let compiled =
        |version, how| format!("{class} (class file version {version}) was compiled with {how}");
    Some(match flaw {
        TooOld(version) => compiled(version, "an invalid major version"),
        MinorVersion(version) => compiled(version, "an invalid non-zero minor version"),
        TooNew(version, ours) => format!(
            "{class} has been compiled by a more recent version of the Java Runtime (class file \
             version {version}), this version of the Java Runtime only recognizes class file \
             versions up to {}",
            Version::of_release(*ours)
        ),
        OtherPreview(version, ours) => format!(
            "{}. This version of the Java Runtime only recognizes preview features for class file \
             version {}.65535",
            compiled(version, "preview features that are unsupported"),
            Version::of_release(*ours).major
        ),
        PreviewOff(version) => format!(
            "Preview features are not enabled for {class} (class file version {version}). Try \
             running with '--enable-preview'"
        ),
        IsModule => format!("{class} is not a class because access_flag ACC_MODULE is set"),
        WrongName(expected, found) => format!("{expected} (wrong name: {found})"),
        Magic(magic) => in_file(&format!("Incompatible magic value {magic}")),
        CutOff(_) => "Truncated class file".into(),
        ExtraBytes(_) => format!("Extra bytes at the end of class file {class}"),

        EmptyPool => in_file("Illegal constant pool size 0"),
        HalfConstant(PoolIndex(index)) => in_file(&format!("Invalid constant pool entry {index}")),
        UnknownTag(_, tag) => in_file(&format!("Unknown constant tag {tag}")),
        ModuleTag(_, tag) => in_file(&format!("Unknown constant tag {}", *tag as u8)),
        NewerTag(_, tag, _) => {
            in_file(&format!("Class file version does not support constant tag {}", *tag as u8))
        }
        Encoding(_) => in_file("Illegal UTF8 string in constant pool"),
        WrongConstant(usage, index, _, expected) => {
            in_file(&wrong_constant(*usage, *index, *expected))
        }
        IllegalText(_, _, Defect::Dimensions, _) => {
            in_file("Array type descriptor has more than 255 dimensions")
        }
        IllegalText(_, _, Defect::InnerName, _) => {
            in_file("Class name is empty or contains illegal character in descriptor")
        }
        IllegalText(role, text, _, owner) => match role {
            Role::ClassName => in_file(&format!("Illegal class name \"{text}\"")),
            Role::FieldName => format!("Illegal field name \"{text}\" in class {class}"),
            Role::MethodName => format!("Illegal method name \"{text}\" in class {class}"),
            Role::FieldDescriptor => illegal_signature("Field", owner, class, text),
            // Only that of a `MethodType` has no name.
            Role::MethodDescriptor if *owner == "" => {
                illegal_signature("Method", &"type".into(), class, text)
            }
            Role::MethodDescriptor => illegal_signature("Method", owner, class, text),
        },
        EmptyText(PoolIndex(index)) => {
            format!("Illegal zero length constant pool entry at {index} in class {class}")
        }
        WrongDescriptor(_, tag, name, descriptor) => match tag {
            Tag::Fieldref => illegal_signature("Field", name, class, descriptor),
            Tag::Dynamic => illegal_signature("CONSTANT_Dynamic", name, class, descriptor),
            _ => illegal_signature("Method", name, class, descriptor),
        },
        InitializerDescriptor(name, descriptor) => {
            illegal_signature("Method", name, class, descriptor)
        }
        UnknownHandle(PoolIndex(index), _) => {
            in_file(&format!("Bad method handle kind at constant pool index {index}"))
        }
        HandleTarget(_, kind, PoolIndex(target), in_pool) => {
            let note = match kind {
                _ if !in_pool => "",
                HandleKind::InvokeInterface => " (not an interface method)",
                _ if *kind as u8 <= HandleKind::PutStatic as u8 => " (not a field)",
                _ => " (not a method)",
            };
            in_file(&format!("Invalid constant pool index {target}")) + note
        }
        HandleName(_, HandleKind::NewInvokeSpecial, PoolIndex(name), _) => {
            in_file(&format!("Bad constructor name at constant pool index {name}"))
        }
        HandleName(_, _, PoolIndex(name), _) | CallsSpecialName(_, PoolIndex(name), _) => {
            in_file(&format!("Bad method name at constant pool index {name}"))
        }

        ClassFlags(_, flags) => format!("Illegal class modifiers in class {class}: {:#X}", flags.0),
        NamedLikeArray => in_file("Bad class name"),
        NoSuperclass => in_file("Invalid superclass index 0"),
        ArraySuperclass(_) => in_file("Bad superclass name"),
        InterfaceSuperclass(_) => in_file("Interfaces must have java.lang.Object as superclass"),
        ArrayInterface(_) => in_file("Bad interface name"),
        ObjectImplements => in_file("java.lang.Object cannot implement an interface"),
        RepeatedInterface(name) => in_file(&format!("Duplicate interface name \"{name}\"")),

        FieldFlags(_, flags) => {
            format!("Illegal field modifiers in class {class}: {:#X}", flags.0 & FIELD_FLAGS)
        }
        RepeatedField(name, descriptor) => {
            let descriptor = descriptor.as_java_str().to_dotted();
            in_file(&format!("Duplicate field name \"{name}\" with signature \"{descriptor}\""))
        }
        ValueOutsidePool(PoolIndex(value)) => {
            in_file(&format!("Bad initial value index {value} in ConstantValue attribute"))
        }
        NoValueForType(_, PoolIndex(value), true) => {
            in_file(&format!("Unable to set initial value {value}"))
        }
        NoValueForType(_, _, false) => in_file("Bad string initial value"),

        MethodFlags(_) if method == "<clinit>" => in_file("Method <clinit> is not static"),
        MethodFlags(flags) => {
            format!("Method {method} in class {class} has illegal modifiers: {:#X}", flags.0)
        }
        InterfaceConstructor => {
            format!("Interface cannot have a method named <init>, class file {class}")
        }
        TooManyParameters => in_file("Too many arguments in method signature"),
        RepeatedMethod => {
            let descriptor = descriptor.to_dotted();
            in_file(&format!("Duplicate method name \"{method}\" with signature \"{descriptor}\""))
        }
        NeedlessCode => in_file("Code attribute in native or abstract methods"),
        NoCode => in_file("Absent Code attribute in method that is not native or abstract"),
        CodeLength(length) => in_file(&format!("Invalid method Code length {length}")),
        TooFewLocals(..) => in_file("Arguments can't fit into locals"),
        HandlerRange(..) => in_file("Illegal exception table range"),
        HandlerTarget(_) => in_file("Illegal exception table handler"),
        LineStart(_) => in_file("Invalid pc in LineNumberTable"),
        VariableStart(_, start, generic) => {
            in_file(&format!("Invalid start_pc {start} in {}", table(*generic)))
        }
        VariableEnd(_, start, end, generic) => {
            in_file(&format!("Invalid length {} in {}", end - start, table(*generic)))
        }
        VariableSlot(_, slot, _, generic) => {
            in_file(&format!("Invalid index {slot} in {}", table(*generic)))
        }
        RepeatedVariable(name, generic) => {
            in_file(&format!("Duplicated {} attribute entry for '{name}'", table(*generic)))
        }
        OnlyGenericVariable(name) => {
            in_file(&format!("LVTT entry for '{name}'")) + " does not match any LVT entry"
        }

        AttributeLength(name, _, length) if *name == "MethodParameters" => {
            format!("Invalid MethodParameters method attribute length {length} in class file")
        }
        AttributeLength(name, place, length) => {
            in_file(&wrong_length(&name.to_string(), *place, *length)?)
        }
        RepeatedAttribute(name, place) => in_file(&repeated(&name.to_string(), *place)),
        TwoNests(true) => in_file("Conflicting NestHost and NestMembers attributes"),
        TwoNests(false) => in_file("Conflicting NestMembers and NestHost attributes"),
        SealedAndFinal => format!("PermittedSubclasses attribute in final class file {class}"),
        ArrayAsOuterClass(_) => in_file("Outer class is an array class"),
        InsideItself(_) => in_file("Class is both outer and inner class"),
        RepeatedInnerClass => in_file("Duplicate entry in InnerClasses attribute"),
        TooFewBootstrapMethods(_, None) => in_file("Missing BootstrapMethods attribute"),
        TooFewBootstrapMethods(_, Some(_)) => in_file("Short length on BootstrapMethods"),
        BootstrapOverrun => in_file(
            "Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value",
        ),
        BootstrapArgument(PoolIndex(index)) => {
            in_file(&format!("argument_index {index} has bad constant type"))
        }
    })
}

fn illegal_signature(
    what: &str,
    name: &JavaString,
    class: &str,
    descriptor: &JavaString,
) -> String {
    format!("{what} \"{name}\" in class {class} has illegal signature \"{descriptor}\"")
}

fn table(generic: bool) -> &'static str {
    if generic { "LocalVariableTypeTable" } else { "LocalVariableTable" }
}

fn wrong_constant(usage: Usage, PoolIndex(index): PoolIndex, expected: Tag) -> String {
    let invalid = |rest| format!("Invalid constant pool index {index}{rest}");
    let bad_type = |what| format!("{what} {index} has bad constant type");
    match usage {
        Usage::Link | Usage::NameAndType => invalid(""),
        Usage::ThisClass => format!("Invalid this class index {index} in constant pool"),
        Usage::Superclass => format!("Invalid superclass index {index}"),
        Usage::Interface => format!("Interface name has bad constant pool index {index}"),
        Usage::FieldName => invalid(" for field name"),
        Usage::FieldDescriptor => invalid(" for field signature"),
        Usage::MethodName => format!("Illegal constant pool index {index} for method name"),
        Usage::MethodDescriptor => {
            format!("Illegal constant pool index {index} for method signature")
        }
        Usage::AttributeName(place) => match place {
            Place::Class => format!("Attribute name has bad constant pool index {index}"),
            Place::Field | Place::StaticField => format!("Invalid field attribute index {index}"),
            Place::Method => format!("Invalid method attribute name index {index}"),
            Place::Code => format!("Invalid code attribute name index {index}"),
            Place::RecordComponent => format!("Invalid Record attribute name index {index}"),
        },
        Usage::Signature(Place::Class) => invalid(" in Signature attribute"),
        Usage::Signature(_) => {
            format!("Invalid Signature attribute at constant pool index {index}")
        }
        Usage::SourceFile => format!("Invalid SourceFile attribute at constant pool index {index}"),
        Usage::Exception => format!("Exception name has bad type at constant pool {index}"),
        Usage::CatchType => "Catch type in exception table has bad constant type".into(),
        Usage::VariableName { generic } => {
            format!("Name index {index} in {} has bad constant type", table(generic))
        }
        Usage::VariableDescriptor { generic } => {
            format!("Signature index {index} in {} has bad constant type", table(generic))
        }
        Usage::InnerClass => bad_type("inner_class_info_index"),
        Usage::OuterClass => bad_type("outer_class_info_index"),
        Usage::InnerName => bad_type("inner_name_index"),
        Usage::EnclosingClass if index == 0 => {
            "Invalid class index in EnclosingMethod attribute".into()
        }
        Usage::EnclosingClass => {
            "Invalid or out-of-bounds class index in EnclosingMethod attribute".into()
        }
        Usage::EnclosingMethod => {
            "Invalid or out-of-bounds method index in EnclosingMethod attribute".into()
        }
        Usage::NestHost => bad_type("Nest-host class_info_index"),
        Usage::NestMember => bad_type("Nest member class_info_index"),
        Usage::PermittedSubclass => bad_type("Permitted subclass class_info_index"),
        Usage::BootstrapMethod => bad_type("bootstrap_method_index"),
        Usage::ComponentName => invalid(" for name in Record attribute"),
        Usage::ComponentDescriptor => invalid(" for descriptor in Record attribute"),
        Usage::ConstantValue if expected == Tag::String => "Bad string initial value".into(),
        Usage::ConstantValue => "Inconsistent constant value type".into(),
    }
}

fn wrong_length(name: &str, place: Option<Place>, length: usize) -> Option<String> {
    use Place::*;
    Some(match (name, place) {
        ("Code", _) => "Code segment has wrong length".into(),
        ("Exceptions" | "LineNumberTable" | "Record", _) => {
            format!("{name} attribute has wrong length")
        }
        ("LocalVariableTable" | "LocalVariableTypeTable", _) => format!("{name} has wrong length"),
        ("InnerClasses" | "NestHost" | "NestMembers" | "PermittedSubclasses" | "SourceFile", _) => {
            format!("Wrong {name} attribute length")
        }
        ("EnclosingMethod", _) | ("Signature", Some(Class)) => {
            format!("Wrong {name} attribute length {length}")
        }
        ("Signature", Some(Field | StaticField)) => {
            format!("Wrong size {length} for field's Signature attribute")
        }
        ("Signature", Some(RecordComponent)) => {
            format!("Invalid Signature attribute length {length} in Record component")
        }
        ("BootstrapMethods", _) if length >= 2 => "Bad length on BootstrapMethods".into(),
        ("Signature" | "BootstrapMethods", _) => {
            format!("Invalid {name} attribute length {length}")
        }
        (_, Some(Class)) => format!("Invalid {name} classfile attribute length {length}"),
        (_, Some(Field | StaticField)) => format!("Invalid {name} field attribute length {length}"),
        (_, Some(Method)) => format!("Invalid {name} method attribute length {length}"),
        _ => return None,
    })
}

fn repeated(name: &str, place: Place) -> String {
    let owner = match (name, place) {
        ("ConstantValue", _) => return "Duplicate ConstantValue attribute".into(),
        ("Code" | "Exceptions" | "MethodParameters", _) | (_, Place::Class | Place::Code) => "",
        (_, Place::Field | Place::StaticField) => " for field",
        (_, Place::Method) => " for method",
        (_, Place::RecordComponent) => " for Record component",
    };
    format!("Multiple {name} attributes{owner}")
}
