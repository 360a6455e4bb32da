//! Generic signatures (JVMS 4.7.9.1), as Java source spells them. A malformed one gives `None`.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::text::{dotted, source_type};
use crate::JavaStr;
use crate::descriptor::{MethodDescriptor, Primitive};

/// How deep type arguments may nest.
const MAX_DEPTH: usize = 64;

pub(super) struct ClassSignature {
    /// With their angle brackets, or else empty.
    pub type_parameters: String,
    pub superclass: String,
    pub interfaces: Vec<String>,
}

impl ClassSignature {
    pub fn parse(signature: JavaStr<'_>) -> Option<Self> {
        let mut parser = Parser::new(signature);
        let (type_parameters, superclass) = (parser.type_parameters()?, parser.java_type()?);
        let mut interfaces = Vec::new();
        while !parser.rest.is_empty() {
            interfaces.push(parser.java_type()?);
        }
        Some(Self { type_parameters, superclass, interfaces })
    }
}

pub(super) struct MethodSignature {
    /// With their angle brackets, or else empty.
    pub type_parameters: String,
    pub parameters: Vec<String>,
    pub result: String,
    pub throws: Vec<String>,
}

impl MethodSignature {
    pub fn parse(signature: JavaStr<'_>) -> Option<Self> {
        let mut parser = Parser::new(signature);
        let type_parameters = parser.type_parameters()?;
        parser.expect(b'(')?;
        let parameters = parser.list_until(b')', Parser::java_type)?;
        let result = if parser.eat(b'V') { "void".into() } else { parser.java_type()? };
        let mut throws = Vec::new();
        while parser.eat(b'^') {
            throws.push(parser.java_type()?);
        }
        parser.rest.is_empty().then_some(Self { type_parameters, parameters, result, throws })
    }

    /// What a method without a signature has in its place.
    pub fn of_descriptor(descriptor: JavaStr<'_>) -> Option<Self> {
        let descriptor = MethodDescriptor::parse(descriptor).ok()?;
        let spelled = |of| source_type(of).to_string();
        Some(Self {
            type_parameters: String::new(),
            parameters: descriptor.parameters().map(spelled).collect(),
            result: descriptor.result().map_or("void".into(), spelled),
            throws: Vec::new(),
        })
    }
}

/// The type of a field or a record component.
pub(super) fn field_type(signature: JavaStr<'_>) -> Option<String> {
    let mut parser = Parser::new(signature);
    parser.java_type().filter(|_| parser.rest.is_empty())
}

struct Parser<'a> {
    rest: &'a [u8],
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(signature: JavaStr<'a>) -> Self {
        Self { rest: signature.as_bytes(), depth: 0 }
    }

    fn type_parameters(&mut self) -> Option<String> {
        self.in_angle_brackets(|parser| {
            let name = parser.name()?;
            parser.expect(b':')?;
            // The class bound may be left out; the interface bounds follow it.
            let mut bounds = Vec::new();
            if matches!(parser.rest, [b'L' | b'T' | b'[', ..]) {
                bounds.push(parser.java_type()?);
            }
            while parser.eat(b':') {
                bounds.push(parser.java_type()?);
            }
            let relation = if bounds.is_empty() { "" } else { " extends " };
            Some(format!("{name}{relation}{}", bounds.join(" & ")))
        })
    }

    fn java_type(&mut self) -> Option<String> {
        let mut brackets = String::new();
        while self.eat(b'[') {
            brackets += "[]";
        }
        let element = match *self.rest.split_off_first()? {
            b'L' => self.class_type()?,
            b'T' => self.name().filter(|_| self.eat(b';'))?,
            letter => Primitive::from_descriptor(letter)?.name().into(),
        };
        Some(element + &brackets)
    }

    /// `a.Outer<T>.Inner<U>`
    fn class_type(&mut self) -> Option<String> {
        let mut text = String::new();
        loop {
            text += &self.name()?;
            text += &self.in_angle_brackets(Self::type_argument)?;
            if self.eat(b';') {
                return Some(text);
            }
            self.expect(b'.')?;
            text.push('.');
        }
    }

    fn type_argument(&mut self) -> Option<String> {
        if self.eat(b'*') {
            Some("?".into())
        } else if self.eat(b'+') {
            Some(format!("? extends {}", self.java_type()?))
        } else if self.eat(b'-') {
            Some(format!("? super {}", self.java_type()?))
        } else {
            self.java_type()
        }
    }

    /// Empty unless an angle bracket comes next.
    fn in_angle_brackets(&mut self, item: fn(&mut Self) -> Option<String>) -> Option<String> {
        if !self.eat(b'<') {
            return Some(String::new());
        }
        self.depth = Some(self.depth + 1).filter(|&depth| depth <= MAX_DEPTH)?;
        let items = self.list_until(b'>', item)?;
        self.depth -= 1;
        Some(format!("<{}>", items.join(", ")))
    }

    fn list_until(
        &mut self,
        end: u8,
        item: fn(&mut Self) -> Option<String>,
    ) -> Option<Vec<String>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            items.push(item(self)?);
        }
        Some(items)
    }

    /// An identifier, with its package if it has one.
    fn name(&mut self) -> Option<String> {
        let length = self.rest.iter().position(|byte| b".;[<>:".contains(byte))?;
        let name = self.rest.split_off(..length).filter(|name| !name.is_empty())?;
        Some(dotted(JavaStr::new(name)).to_string())
    }

    fn eat(&mut self, wanted: u8) -> bool {
        self.expect(wanted).is_some()
    }

    fn expect(&mut self, wanted: u8) -> Option<()> {
        self.rest = self.rest.strip_prefix(&[wanted])?;
        Some(())
    }
}
