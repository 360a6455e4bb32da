//! Field and method descriptors (JVMS 4.3).
//!
//! Parsing looks at the grammar only. Whether the class names inside are legal is for the
//! [format check](crate::format).
//!
//! ```
//! use vm_classfile::JavaStr;
//! use vm_classfile::descriptor::MethodDescriptor;
//!
//! let method = MethodDescriptor::parse(JavaStr::new(b"(J[Ljava/lang/String;)V"))?;
//! let parameters: Vec<_> = method.parameters().map(|it| it.to_string()).collect();
//! assert_eq!(parameters, ["long", "java.lang.String[]"]);
//! assert_eq!((method.parameter_slots(), method.result()), (3, None));
//! # Ok::<(), vm_classfile::Error>(())
//! ```

use core::fmt;

use crate::error::error;
pub use crate::value_kind::ValueKind;
use crate::{JavaStr, JavaString, Result};

/// A primitive type. Its number is the operand of `newarray`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Primitive {
    Boolean = 4,
    Char,
    Float,
    Double,
    Byte,
    Short,
    Int,
    Long,
}

impl Primitive {
    /// All eight, in the order of their numbers.
    pub const ALL: [Self; 8] = {
        use Primitive::*;
        [Boolean, Char, Float, Double, Byte, Short, Int, Long]
    };

    /// The type that this operand of `newarray` stands for.
    #[inline]
    pub const fn from_array_type(operand: u8) -> Option<Self> {
        match operand {
            4..=11 => Self::from_descriptor(b"ZCFDBSIJ"[operand as usize - 4]),
            _ => None,
        }
    }

    /// The type that this letter of a descriptor stands for.
    #[inline]
    pub const fn from_descriptor(letter: u8) -> Option<Self> {
        // A table, because a `match` becomes a jump that is hard to predict.
        static TABLE: [Option<Primitive>; 256] = {
            let (mut table, mut all) = ([None; 256], Primitive::ALL.as_slice());
            while let [primitive, rest @ ..] = all {
                table[primitive.descriptor() as usize] = Some(*primitive);
                all = rest;
            }
            table
        };
        TABLE[letter as usize]
    }

    /// Its letter in a descriptor.
    pub const fn descriptor(self) -> u8 {
        b"ZCFDBSIJ"[self as usize - 4]
    }

    /// Its name in Java source.
    pub const fn name(self) -> &'static str {
        ["boolean", "char", "float", "double", "byte", "short", "int", "long"][self as usize - 4]
    }

    /// The internal name of the class whose instances box it, such as `java/lang/Integer`.
    pub const fn box_class(self) -> &'static str {
        match self {
            Self::Boolean => "java/lang/Boolean",
            Self::Char => "java/lang/Character",
            Self::Float => "java/lang/Float",
            Self::Double => "java/lang/Double",
            Self::Byte => "java/lang/Byte",
            Self::Short => "java/lang/Short",
            Self::Int => "java/lang/Integer",
            Self::Long => "java/lang/Long",
        }
    }

    /// The type that the class with this internal name boxes.
    pub fn from_box_class(name: JavaStr<'_>) -> Option<Self> {
        Self::ALL.into_iter().find(|primitive| name == primitive.box_class())
    }

    /// Its size in a field or an array, in bytes.
    #[inline]
    pub const fn size(self) -> usize {
        1 << (self as usize % 4)
    }

    /// How it is held in a frame.
    #[inline]
    pub const fn kind(self) -> ValueKind {
        match self {
            Self::Long => ValueKind::Long,
            Self::Float => ValueKind::Float,
            Self::Double => ValueKind::Double,
            _ => ValueKind::Int,
        }
    }
}

/// The type of a field, a parameter or a result. It prints as in Java source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FieldType<'a> {
    /// `I`, `J`, ...
    Primitive(Primitive),
    /// A class or an interface, by its internal name.
    Object(JavaStr<'a>),
    /// An array, by its whole descriptor, which is also the name of its class.
    Array(JavaStr<'a>),
}

impl<'a> FieldType<'a> {
    /// Parses a field descriptor.
    #[inline]
    pub fn parse(descriptor: JavaStr<'a>) -> Result<Self> {
        match Self::split(descriptor.as_bytes()) {
            Some((parsed, [])) => Ok(parsed),
            _ => Err(error!(ClassFormat, "{descriptor:?} is not a field descriptor")),
        }
    }

    /// The type that a class constant with this name denotes: a class or an array.
    #[inline]
    pub fn of_class(name: JavaStr<'a>) -> Self {
        if name.as_bytes().starts_with(b"[") { Self::Array(name) } else { Self::Object(name) }
    }

    /// The first type in `text`, and what follows it.
    #[inline]
    pub(crate) fn split(text: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let dimensions = leading_brackets(text);
        let (&letter, rest) = text[dimensions..].split_first()?;
        let (element, rest) = if letter == b'L' {
            let end = memchr::memchr(b';', rest)?;
            (Self::Object(JavaStr::new(&rest[..end])), &rest[end + 1..])
        } else {
            (Self::Primitive(Primitive::from_descriptor(letter)?), rest)
        };
        let whole = JavaStr::new(&text[..text.len() - rest.len()]);
        Some((if dimensions == 0 { element } else { Self::Array(whole) }, rest))
    }

    /// How it is held in a frame.
    #[inline]
    pub const fn kind(self) -> ValueKind {
        match self {
            Self::Primitive(primitive) => primitive.kind(),
            _ => ValueKind::Reference,
        }
    }

    /// The text that [`parse`](Self::parse) makes it from.
    pub fn descriptor(self) -> JavaString {
        match self {
            Self::Primitive(primitive) => JavaString::from_bytes([primitive.descriptor()]),
            Self::Object(name) => JavaString::from_bytes([b"L", name.as_bytes(), b";"].concat()),
            Self::Array(descriptor) => descriptor.into(),
        }
    }

    /// The name of its class, unless it is primitive.
    pub const fn class_name(self) -> Option<JavaStr<'a>> {
        match self {
            Self::Primitive(_) => None,
            Self::Object(name) | Self::Array(name) => Some(name),
        }
    }

    /// The number of array dimensions; 0 for any other type.
    pub fn dimensions(self) -> usize {
        if let Self::Array(name) = self { leading_brackets(name.as_bytes()) } else { 0 }
    }

    /// What an array holds: `int[]` for `int[][]`.
    pub fn component(self) -> Option<Self> {
        let Self::Array(name) = self else { return None };
        Some(Self::split(name.as_bytes().get(1..)?)?.0)
    }

    /// The type without any dimensions: `int` for `int[][]`.
    pub fn element(self) -> Self {
        let Self::Array(name) = self else { return self };
        Self::split(&name.as_bytes()[self.dimensions()..]).map_or(self, |(element, _)| element)
    }
}

#[inline]
pub(crate) fn leading_brackets(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| byte == b'[').count()
}

impl fmt::Display for FieldType<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.element() {
            Self::Primitive(primitive) => out.write_str(primitive.name())?,
            Self::Object(name) => out.write_str(&name.to_dotted())?,
            Self::Array(malformed) => return malformed.fmt(out),
        }
        (0..self.dimensions()).try_for_each(|_| out.write_str("[]"))
    }
}

/// A parsed method descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MethodDescriptor<'a> {
    parameters: &'a [u8],
    parameter_slots: usize,
    result: Option<FieldType<'a>>,
}

impl<'a> MethodDescriptor<'a> {
    /// Parses a method descriptor.
    pub fn parse(descriptor: JavaStr<'a>) -> Result<Self> {
        Self::split(descriptor.as_bytes())
            .ok_or_else(|| error!(ClassFormat, "{descriptor:?} is not a method descriptor"))
    }

    fn split(text: &'a [u8]) -> Option<Self> {
        let inside = text.strip_prefix(b"(")?;
        let (mut rest, mut parameter_slots) = (inside, 0);
        while *rest.first()? != b')' {
            let (parameter, after) = FieldType::split(rest)?;
            parameter_slots += parameter.kind().slots();
            rest = after;
        }
        let result = match &rest[1..] {
            b"V" => None,
            other => Some(FieldType::split(other).filter(|(_, after)| after.is_empty())?.0),
        };
        Some(Self { parameters: &inside[..inside.len() - rest.len()], parameter_slots, result })
    }

    /// The parameters, in order.
    pub fn parameters(self) -> impl Iterator<Item = FieldType<'a>> + Clone + use<'a> {
        let mut rest = self.parameters;
        core::iter::from_fn(move || {
            let (parameter, after) = FieldType::split(rest)?;
            rest = after;
            Some(parameter)
        })
    }

    /// The slots that the parameters take, not counting `this`.
    pub const fn parameter_slots(self) -> usize {
        self.parameter_slots
    }

    /// The result, or `None` for `void`.
    pub const fn result(self) -> Option<FieldType<'a>> {
        self.result
    }

    /// A method of this type as Java source and HotSpot's messages have it: `int area(double)`.
    pub fn declaration(self, name: impl fmt::Display) -> impl fmt::Display {
        fmt::from_fn(move |out| {
            match self.result() {
                Some(result) => write!(out, "{result} {name}(")?,
                None => write!(out, "void {name}(")?,
            }
            for (position, parameter) in self.parameters().enumerate() {
                write!(out, "{}{parameter}", if position == 0 { "" } else { ", " })?;
            }
            out.write_str(")")
        })
    }
}

#[cfg(test)]
mod tests {
    use alloc::string::ToString;
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn a_method_descriptor_gives_types_and_slots() {
        let parsed = MethodDescriptor::parse(JavaStr::new(b"(JLa/B);[[DZ)[La/B;")).unwrap();
        let parameters: Vec<_> = parsed.parameters().map(|p| p.to_string()).collect();
        assert_eq!(parameters, ["long", "a.B)", "double[][]", "boolean"]);
        assert_eq!(parsed.parameter_slots(), 5);
        let component = parsed.result().and_then(FieldType::component);
        assert_eq!(component, Some(FieldType::Object(JavaStr::new(b"a/B"))));
    }

    #[test]
    fn broken_descriptors_are_refused() {
        for text in ["", "()", "(V)V", "(I", "()VV", "()[V", "(La)V", "I"] {
            assert!(MethodDescriptor::parse(JavaStr::new(text.as_bytes())).is_err(), "{text}");
        }
    }

    #[test]
    fn a_field_type_gives_its_descriptor_back() {
        for text in ["I", "La/B;", "[[J", "[La/B;"] {
            assert_eq!(FieldType::parse(JavaStr::new(text.as_bytes())).unwrap().descriptor(), text);
        }
    }

    #[test]
    fn each_primitive_has_a_box_class_of_its_own() {
        let unbox = |name: &str| Primitive::from_box_class(JavaStr::new(name.as_bytes()));
        assert_eq!(Primitive::ALL.map(|it| unbox(it.box_class())), Primitive::ALL.map(Some));
        assert_eq!(unbox("java/lang/Character"), Some(Primitive::Char));
        assert_eq!(unbox("java/lang/Number"), None);
    }

    #[test]
    fn primitives_have_java_sizes() {
        let sizes = b"ZBCSIFJD".map(|letter| Primitive::from_descriptor(letter).unwrap().size());
        assert_eq!(sizes, [1, 1, 2, 2, 4, 4, 8, 8]);
    }
}
