//! Changes to attributes, and new ones of every kind in every place.

use super::codec;
use super::mutator::Mutator;
use super::raw::*;

#[derive(Clone, Copy, Debug)]
enum Place {
    Class,
    Field(usize),
    Method(usize),
    Code(usize),
}

#[rustfmt::skip]
const ANYWHERE: &[&str] = &[
    "Signature", "Synthetic", "Deprecated", "RuntimeVisibleAnnotations",
    "RuntimeInvisibleAnnotations", "RuntimeVisibleTypeAnnotations",
    "RuntimeInvisibleTypeAnnotations",
];
#[rustfmt::skip]
const ON_CLASSES: &[&str] = &[
    "SourceFile", "SourceDebugExtension", "InnerClasses", "InnerClasses", "EnclosingMethod",
    "BootstrapMethods", "NestHost", "NestMembers", "PermittedSubclasses", "Record", "Module",
    "ModulePackages", "ModuleMainClass",
];
const ON_FIELDS: &[&str] = &["ConstantValue"];
#[rustfmt::skip]
const ON_METHODS: &[&str] = &[
    "Code", "Exceptions", "MethodParameters", "AnnotationDefault",
    "RuntimeVisibleParameterAnnotations", "RuntimeInvisibleParameterAnnotations",
];
const ON_CODE: &[&str] =
    &["LineNumberTable", "LocalVariableTable", "LocalVariableTypeTable", "StackMapTable"];

impl Mutator {
    fn place(&mut self) -> Option<Place> {
        Some(match self.rng.u8(..7) {
            0 | 1 => Place::Class,
            2 => Place::Field(self.below(self.class.fields.len())?),
            3 | 4 => Place::Method(self.below(self.class.methods.len())?),
            _ => Place::Code(self.method_with_code()?),
        })
    }

    fn attributes(&mut self, place: Place) -> &mut Vec<Attribute> {
        match place {
            Place::Class => &mut self.class.attributes,
            Place::Field(at) => &mut self.class.fields[at].attributes,
            Place::Method(at) => &mut self.class.methods[at].attributes,
            Place::Code(at) => &mut self.code(at).attributes,
        }
    }

    /// An attribute that is there: its place, its position and a description.
    fn existing(&mut self) -> Option<(Place, usize, String)> {
        let place = self.place()?;
        let count = self.attributes(place).len();
        let position = self.below(count)?;
        let name = self.attributes(place)[position].name;
        Some((place, position, format!("{} of {place:?}", self.class.body(name).escape_ascii())))
    }

    /// Mostly a constant with one of these tags.
    fn likely(&mut self, tags: &[u8]) -> u16 {
        match self.constant_with(tags) {
            Some(fitting) if self.chance(92) => fitting,
            _ => self.other_index(0),
        }
    }

    fn likely_or_zero(&mut self, tag: u8) -> u16 {
        if self.chance(35) { 0 } else { self.likely(&[tag]) }
    }

    /// Mostly the first of these texts.
    fn likely_text(&mut self, texts: &[&str]) -> u16 {
        let text = if self.chance(70) { texts[0] } else { self.one_of(texts) };
        if self.chance(97) { self.class.utf8(text) } else { self.other_index(0) }
    }

    fn variable(&mut self) -> [u16; 2] {
        let name = self.likely_text(&["x", "y", "z", "", "a.b", "a-b", "<init>"]);
        [name, self.likely_text(&["I", "J", "D", "La;", "V", "()V", "TT;", ""])]
    }

    fn rows<const N: usize>(&mut self, mut row: impl FnMut(&mut Self) -> [u16; N]) -> Vec<u8> {
        let mut rows: Vec<_> = (0..self.one_of(&[0, 1, 1, 1, 2, 3])).map(|_| row(self)).collect();
        if self.chance(10) {
            rows.extend(rows.first().copied());
        }
        table(&rows)
    }

    pub(super) fn bootstrap_methods(&mut self) -> Attribute {
        let [high, low] = self.class.reference(METHOD, "a/B", "bootstrap", "()V").to_be_bytes();
        self.class.constant(METHOD_HANDLE, &[6, high, low]);
        let argument = self.likely(&[CLASS, STRING, INTEGER, LONG, METHOD_TYPE, DYNAMIC]);
        let body = table(&[[self.likely(&[METHOD_HANDLE]), 1, argument]]);
        self.class.attribute("BootstrapMethods", body)
    }

    /// An attribute that is mostly well formed.
    fn invent(&mut self, name: &str, place: Place) -> Attribute {
        let offset = |m: &mut Self| match place {
            Place::Code(method) if m.chance(60) => m.other_offset(method, 0),
            _ => 0,
        };
        let body = match name {
            "Synthetic" | "Deprecated" => Vec::new(),
            "Signature" | "SourceFile" => words(&[self.likely(&[UTF8])]),
            "NestHost" | "ModuleMainClass" => words(&[self.likely(&[CLASS])]),
            "NestMembers" | "PermittedSubclasses" | "Exceptions" => {
                self.rows(|m| [m.likely(&[CLASS])])
            }
            "ConstantValue" => {
                let tag = self.one_of(&[INTEGER, INTEGER, FLOAT, LONG, DOUBLE]);
                self.class.constant(tag, &vec![0; constant_size(tag).unwrap_or(0)]);
                words(&[self.likely(&[tag, STRING])])
            }
            "EnclosingMethod" => {
                words(&[self.likely(&[CLASS]), self.likely_or_zero(NAME_AND_TYPE)])
            }
            "InnerClasses" => self.rows(|m| {
                let flags =
                    m.one_of(&[0, 0x9, 0x608]) ^ if m.chance(30) { m.flag_bits() } else { 0 };
                [m.likely(&[CLASS]), m.likely_or_zero(CLASS), m.likely_or_zero(UTF8), flags]
            }),
            "BootstrapMethods" => return self.bootstrap_methods(),
            "MethodParameters" => {
                self.rows(|m| [m.likely_or_zero(UTF8), m.flag_bits()]).split_off(1)
            }
            "LineNumberTable" => self.rows(|m| [offset(m), 1]),
            "LocalVariableTable" | "LocalVariableTypeTable" => self.rows(|m| {
                let [name, descriptor] = m.variable();
                let (a, b) = (offset(m), offset(m));
                [a.min(b), a.abs_diff(b), name, descriptor, m.rng.u16(..3)]
            }),
            "Record" => self.record_components(),
            "Code" => {
                let method = self.class.method(0, "x", "()V", &[0x01, 0xbf]);
                return codec::code_attribute(&method.code.unwrap_or_default());
            }
            _ if self.rng.bool() => words(&[0]),
            _ => (0..self.rng.usize(..12)).map(|_| self.one_of(&[0, 0, 1, b'[', b'@'])).collect(),
        };
        self.class.attribute(name, body)
    }

    fn record_components(&mut self) -> Vec<u8> {
        let count = self.rng.u16(..3);
        let mut body = words(&[count]);
        for _ in 0..count {
            body.extend(words(&self.variable()));
            let mut attributes = Vec::new();
            for _ in 0..self.rng.u8(..3) {
                let name = self.one_of(ANYWHERE);
                let mut attribute = self.invent(name, Place::Class);
                if self.chance(10) {
                    attribute.body.push(0);
                }
                attributes.push(attribute);
            }
            codec::write_attributes(attributes.iter(), &mut body);
        }
        body
    }

    fn add(&mut self, name: &str, place: Place) -> String {
        let attribute = self.invent(name, place);
        let copies = self.one_of(&[1, 1, 1, 1, 2]);
        let text = format!("{copies} {name} {:02x?} on {place:?}", attribute.body);
        if self.chance(70) {
            self.attributes(place).retain(|it| it.name != attribute.name);
        }
        self.attributes(place).extend(vec![attribute; copies]);
        text
    }
}

/// Misstates a length, or resizes the contents and states that truly.
pub fn length(m: &mut Mutator) -> Option<String> {
    let step = m.near(0) as i16;
    if m.chance(10) {
        let method = m.method_with_code()?;
        m.code(method).length_error = step.into();
        return Some(format!("Code of method {method} is off by {step}"));
    }
    let (place, position, what) = m.existing()?;
    let truly = m.chance(60);
    let attribute = &mut m.attributes(place)[position];
    if truly {
        attribute.body.resize(attribute.body.len().saturating_add_signed(step.into()), 0);
    } else {
        attribute.length_error = step.into();
    }
    Some(format!("{what} {} by {step}", if truly { "grows" } else { "is off" }))
}

pub fn body(m: &mut Mutator) -> Option<String> {
    let (place, position, what) = m.existing()?;
    let length = m.attributes(place)[position].body.len();
    let at = 2 * m.below(length / 2)?;
    let old = word_at(&m.attributes(place)[position].body, at)?;
    let choices = [0, m.near(old), m.near(old), m.other_index(old), old ^ m.flag_bits()];
    let new = m.one_of(&choices);
    set_word(&mut m.attributes(place)[position].body, at, new)?;
    Some(format!("{what} at byte {at} from {old} to {new}"))
}

/// Removes, repeats, renames or moves an attribute.
pub fn list(m: &mut Mutator) -> Option<String> {
    if m.chance(5) {
        m.member()?.code.take()?;
        return Some("Code removed".into());
    }
    let (place, position, what) = m.existing()?;
    let attribute = m.attributes(place)[position].clone();
    Some(match m.rng.u8(..5) {
        0 => {
            m.attributes(place).remove(position);
            format!("{what} removed")
        }
        1 => {
            let known = m.one_of(&[ANYWHERE, ON_CLASSES, ON_FIELDS, ON_METHODS, ON_CODE].concat());
            let name = if m.chance(80) { m.class.utf8(known) } else { m.other_index(0) };
            m.attributes(place)[position].name = name;
            format!("{what} named #{name} ({known})")
        }
        2 => {
            let other = m.place()?;
            m.attributes(other).push(attribute);
            format!("{what} copied to {other:?}")
        }
        _ => {
            m.attributes(place).push(attribute);
            format!("{what} repeated")
        }
    })
}

pub fn new_attribute(m: &mut Mutator) -> Option<String> {
    let place = m.place()?;
    let usual = match place {
        Place::Class => ON_CLASSES,
        Place::Field(_) => ON_FIELDS,
        Place::Method(_) => ON_METHODS,
        Place::Code(_) => ON_CODE,
    };
    let names = m.one_of(&[usual, usual, usual, usual, ANYWHERE, ANYWHERE, ON_CLASSES]);
    let name = m.one_of(names);
    Some(m.add(name, place))
}

pub fn nest(m: &mut Mutator) -> Option<String> {
    m.class.major = m.class.major.max(m.one_of(&[54, 55, 61]));
    let names = m.one_of(&[&["NestHost"][..], &["NestMembers"], &["NestHost", "NestMembers"]]);
    Some(names.iter().map(|name| m.add(name, Place::Class)).collect::<Vec<_>>().join(", "))
}

pub fn record(m: &mut Mutator) -> Option<String> {
    let major = m.one_of(&[59, 60, 61, 61]);
    let superclass = m.one_of(&["java/lang/Record", "java/lang/Object"]);
    m.class = Class::new(&m.name, superclass, major);
    m.class.flags |= m.one_of(&[0, 0x10, 0x10, 0x400]);
    let name = m.one_of(&["Record", "Record", "Record", "PermittedSubclasses"]);
    Some(m.add(name, Place::Class))
}
