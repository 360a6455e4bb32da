//! A class file as plain numbers, which holds a broken class as readily as a sound one.
//!
//! It shares no code with the parser under test, and the builder refuses to make such classes.

pub const UTF8: u8 = 1;
pub const INTEGER: u8 = 3;
pub const FLOAT: u8 = 4;
pub const LONG: u8 = 5;
pub const DOUBLE: u8 = 6;
pub const CLASS: u8 = 7;
pub const STRING: u8 = 8;
pub const FIELD: u8 = 9;
pub const METHOD: u8 = 10;
pub const INTERFACE_METHOD: u8 = 11;
pub const NAME_AND_TYPE: u8 = 12;
pub const METHOD_HANDLE: u8 = 15;
pub const METHOD_TYPE: u8 = 16;
pub const DYNAMIC: u8 = 17;
pub const INVOKE_DYNAMIC: u8 = 18;
pub const MODULE: u8 = 19;
pub const PACKAGE: u8 = 20;

/// The size of a constant's body, unless it varies or the tag is none.
pub fn constant_size(tag: u8) -> Option<usize> {
    match tag {
        CLASS | STRING | METHOD_TYPE | MODULE | PACKAGE => Some(2),
        METHOD_HANDLE => Some(3),
        INTEGER | FLOAT | FIELD..=NAME_AND_TYPE | DYNAMIC | INVOKE_DYNAMIC => Some(4),
        LONG | DOUBLE => Some(8),
        _ => None,
    }
}

/// Tag 0 marks an index that takes no room in the file.
#[derive(Clone, Default, PartialEq)]
pub struct Constant {
    pub tag: u8,
    pub body: Vec<u8>,
}

#[derive(Clone, Default)]
pub struct Class {
    pub minor: u16,
    pub major: u16,
    pub pool: Vec<Constant>,
    pub flags: u16,
    pub this: u16,
    pub superclass: u16,
    pub interfaces: Vec<u16>,
    pub fields: Vec<Member>,
    pub methods: Vec<Member>,
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Default)]
pub struct Member {
    pub flags: u16,
    pub name: u16,
    pub descriptor: u16,
    /// Written as the first attribute.
    pub code: Option<Code>,
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Default)]
pub struct Code {
    pub name: u16,
    /// What is added to the true length of the attribute.
    pub length_error: i32,
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytecode: Vec<u8>,
    /// Start, end, target and catch type.
    pub handlers: Vec<[u16; 4]>,
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Default)]
pub struct Attribute {
    pub name: u16,
    /// What is added to the true length.
    pub length_error: i32,
    pub body: Vec<u8>,
}

pub fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

/// A count, then the rows.
pub fn table<const N: usize>(rows: &[[u16; N]]) -> Vec<u8> {
    [words(&[rows.len() as u16]), words(rows.as_flattened())].concat()
}

pub fn word_at(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

pub fn set_word(bytes: &mut [u8], at: usize, word: u16) -> Option<()> {
    *bytes.get_mut(at..)?.first_chunk_mut()? = word.to_be_bytes();
    Some(())
}

impl Class {
    /// A public class without members.
    pub fn new(name: &str, superclass: &str, major: u16) -> Self {
        let pool = vec![Constant::default()];
        let mut class = Self { major, pool, flags: 0x21, ..Self::default() };
        class.this = class.class(name);
        class.superclass = class.class(superclass);
        class
    }

    pub fn tag(&self, index: u16) -> u8 {
        self.pool.get(usize::from(index)).map_or(0, |constant| constant.tag)
    }

    /// The body of a constant; for a `Utf8`, its text.
    pub fn body(&self, index: u16) -> &[u8] {
        self.pool.get(usize::from(index)).map_or(&[], |constant| &constant.body)
    }

    /// One of the indices in a constant's body.
    pub fn link(&self, index: u16, position: usize) -> u16 {
        word_at(self.body(index), 2 * position).unwrap_or(0)
    }

    pub fn class_name(&self, index: u16) -> String {
        String::from_utf8_lossy(self.body(self.link(index, 0))).into_owned()
    }

    /// The indices of the constants with one of these tags.
    pub fn indices(&self, tags: &[u8]) -> Vec<u16> {
        (1..self.pool.len() as u16).filter(|&index| tags.contains(&self.tag(index))).collect()
    }

    /// Finds or adds a constant.
    pub fn constant(&mut self, tag: u8, body: &[u8]) -> u16 {
        let known = self.pool.iter().position(|it| it.tag == tag && it.body == body);
        known.map_or_else(|| self.push(tag, body), |index| index as u16)
    }

    /// Adds a constant, even if it has an equal.
    pub fn push(&mut self, tag: u8, body: &[u8]) -> u16 {
        let index = self.pool.len() as u16;
        self.pool.push(Constant { tag, body: body.to_vec() });
        if matches!(tag, LONG | DOUBLE) {
            self.pool.push(Constant::default());
        }
        index
    }

    pub fn utf8(&mut self, text: impl AsRef<[u8]>) -> u16 {
        self.constant(UTF8, text.as_ref())
    }

    pub fn class(&mut self, name: impl AsRef<[u8]>) -> u16 {
        let name = self.utf8(name);
        self.constant(CLASS, &words(&[name]))
    }

    pub fn name_and_type(&mut self, name: &str, descriptor: &str) -> u16 {
        let parts = [self.utf8(name), self.utf8(descriptor)];
        self.constant(NAME_AND_TYPE, &words(&parts))
    }

    pub fn reference(&mut self, tag: u8, class: &str, name: &str, descriptor: &str) -> u16 {
        let parts = [self.class(class), self.name_and_type(name, descriptor)];
        self.constant(tag, &words(&parts))
    }

    pub fn attribute(&mut self, name: &str, body: Vec<u8>) -> Attribute {
        Attribute { name: self.utf8(name), length_error: 0, body }
    }

    pub fn member(&mut self, flags: u16, name: &str, descriptor: &str) -> Member {
        let (name, descriptor) = (self.utf8(name), self.utf8(descriptor));
        Member { flags, name, descriptor, ..Member::default() }
    }

    /// A method with generous limits.
    pub fn method(&mut self, flags: u16, name: &str, descriptor: &str, bytecode: &[u8]) -> Member {
        let code = Code {
            name: self.utf8("Code"),
            max_stack: 12,
            max_locals: 6,
            bytecode: bytecode.to_vec(),
            ..Code::default()
        };
        Member { code: Some(code), ..self.member(flags, name, descriptor) }
    }

    /// Replaces text in every `Utf8` constant.
    pub fn replace_text(&mut self, old: &str, new: &str) {
        for constant in self.pool.iter_mut().filter(|constant| constant.tag == UTF8) {
            if let Ok(text) = str::from_utf8(&constant.body)
                && text.contains(old)
            {
                constant.body = text.replace(old, new).into_bytes();
            }
        }
    }
}
