//! Reads a sound class into its raw form, and writes any raw class out.

use super::raw::{self, Attribute, Class, Code, Constant, Member, words};

pub fn read(bytes: &[u8]) -> Option<Class> {
    let mut input = Input(bytes.strip_prefix(b"\xca\xfe\xba\xbe")?);
    let mut class = Class { minor: input.word()?, major: input.word()?, ..Class::default() };
    class.pool.push(Constant::default());
    let count = input.word()?;
    while class.pool.len() < count.into() {
        let tag = input.take(1)?[0];
        let size = if tag == raw::UTF8 { input.word()?.into() } else { raw::constant_size(tag)? };
        class.push(tag, input.take(size)?);
    }
    [class.flags, class.this, class.superclass] = input.words()?;
    class.interfaces = input.list(Input::word)?;
    class.fields = input.list(|input| input.member(&class))?;
    class.methods = input.list(|input| input.member(&class))?;
    class.attributes = input.list(Input::attribute)?;
    Some(class)
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn take(&mut self, size: usize) -> Option<&'a [u8]> {
        self.0.split_off(..size)
    }

    fn word(&mut self) -> Option<u16> {
        raw::word_at(self.take(2)?, 0)
    }

    fn words<const N: usize>(&mut self) -> Option<[u16; N]> {
        let (pairs, _) = self.take(2 * N)?.as_chunks();
        Some(std::array::from_fn(|at| u16::from_be_bytes(pairs[at])))
    }

    fn block(&mut self) -> Option<Vec<u8>> {
        let size = u32::from_be_bytes(self.take(4)?.try_into().ok()?);
        Some(self.take(size as usize)?.to_vec())
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.word()?).map(|_| item(self)).collect()
    }

    fn attribute(&mut self) -> Option<Attribute> {
        Some(Attribute { name: self.word()?, length_error: 0, body: self.block()? })
    }

    fn member(&mut self, class: &Class) -> Option<Member> {
        let [flags, name, descriptor] = self.words()?;
        let mut attributes = self.list(Self::attribute)?;
        let code = match attributes.iter().position(|it| class.body(it.name) == b"Code") {
            Some(position) => Some(read_code(&attributes.remove(position))?),
            None => None,
        };
        Some(Member { flags, name, descriptor, code, attributes })
    }
}

fn read_code(attribute: &Attribute) -> Option<Code> {
    let mut input = Input(&attribute.body);
    Some(Code {
        name: attribute.name,
        length_error: 0,
        max_stack: input.word()?,
        max_locals: input.word()?,
        bytecode: input.block()?,
        handlers: input.list(Input::words)?,
        attributes: input.list(Input::attribute)?,
    })
}

pub fn write(class: &Class) -> Vec<u8> {
    let mut out = words(&[0xcafe, 0xbabe, class.minor, class.major, class.pool.len() as u16]);
    for Constant { tag, body } in class.pool.iter().filter(|constant| constant.tag != 0) {
        out.push(*tag);
        if *tag == raw::UTF8 {
            out.extend((body.len() as u16).to_be_bytes());
        }
        out.extend(body);
    }
    out.extend(words(&[class.flags, class.this, class.superclass, class.interfaces.len() as u16]));
    out.extend(words(&class.interfaces));
    for members in [&class.fields, &class.methods] {
        out.extend(words(&[members.len() as u16]));
        for member in members {
            out.extend(words(&[member.flags, member.name, member.descriptor]));
            let code = member.code.as_ref().map(code_attribute);
            write_attributes(code.iter().chain(&member.attributes), &mut out);
        }
    }
    write_attributes(class.attributes.iter(), &mut out);
    out
}

pub fn code_attribute(code: &Code) -> Attribute {
    let mut body = words(&[code.max_stack, code.max_locals]);
    body.extend((code.bytecode.len() as u32).to_be_bytes());
    body.extend(&code.bytecode);
    body.extend(raw::table(&code.handlers));
    write_attributes(code.attributes.iter(), &mut body);
    Attribute { name: code.name, length_error: code.length_error, body }
}

pub fn write_attributes<'a>(all: impl Iterator<Item = &'a Attribute> + Clone, out: &mut Vec<u8>) {
    out.extend((all.clone().count() as u16).to_be_bytes());
    for Attribute { name, length_error, body } in all {
        out.extend(name.to_be_bytes());
        out.extend((body.len() as i32 + length_error).to_be_bytes());
        out.extend(body);
    }
}
