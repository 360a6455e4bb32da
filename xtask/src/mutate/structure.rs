//! Changes to the header, to the tables of members, and to the file as a whole.

use vm_classfile::instruction::Opcode;

use super::mutator::{Damage, Mutator};
use super::raw::Member;

impl Mutator {
    /// A field or a method.
    pub(super) fn member(&mut self) -> Option<&mut Member> {
        let is_field = self.chance(35);
        let members = if is_field { &mut self.class.fields } else { &mut self.class.methods };
        self.rng.choice(members)
    }

    /// One bit, and now and then more.
    pub(super) fn flag_bits(&mut self) -> u16 {
        (0..self.one_of(&[1, 1, 1, 2, 3])).fold(0, |bits, _| bits | 1 << self.rng.u8(..16))
    }

    /// A version at which some rule changes.
    pub(super) fn some_version(&mut self) -> u16 {
        self.one_of(&[45, 47, 48, 49, 49, 50, 50, 51, 52, 52, 53, 55, 59, 60, 61, 61])
    }
}

pub fn flags(m: &mut Mutator) -> Option<String> {
    let bits = m.flag_bits();
    let (owner, flags) = if m.chance(25) {
        ("class", &mut m.class.flags)
    } else {
        ("member", &mut m.member()?.flags)
    };
    *flags ^= bits;
    Some(format!("{owner} {:#06x} to {flags:#06x}", *flags ^ bits))
}

pub fn version(m: &mut Mutator) -> Option<String> {
    let (common, any) = (m.some_version(), m.rng.u16(44..=70));
    m.class.major = m.one_of(&[common, any]);
    m.class.minor = m.one_of(&[0, 0, 0, 0, 0, 0, 2, 3, u16::MAX]);
    Some(format!("{}.{}", m.class.major, m.class.minor))
}

pub fn header_index(m: &mut Mutator) -> Option<String> {
    let (class, text) = (m.other_index(m.class.this), m.other_index(m.class.link(m.class.this, 0)));
    let (what, place, new) = match m.rng.u8(..6) {
        0 => ("this", &mut m.class.this, class),
        1 | 2 => ("superclass", &mut m.class.superclass, class),
        3 => ("interface", m.rng.choice(&mut m.class.interfaces)?, class),
        4 => ("name", &mut m.member()?.name, text),
        _ => ("descriptor", &mut m.member()?.descriptor, text),
    };
    *place = new;
    Some(format!("{what} to #{new}"))
}

/// Repeats a member or an interface, sometimes under a second constant with the same text.
pub fn repeated_member(m: &mut Mutator) -> Option<String> {
    let alias = |m: &mut Mutator, index: u16| {
        let (tag, body) = (m.class.tag(index), m.class.body(index).to_vec());
        if tag != 0 && m.rng.bool() { m.class.push(tag, &body) } else { index }
    };
    if m.chance(30) {
        let interface = m.pick(&m.class.interfaces.clone())?;
        let interface = alias(m, interface);
        m.class.interfaces.push(interface);
        return Some(format!("interface #{interface}"));
    }
    let mut copy = m.member()?.clone();
    copy.name = alias(m, copy.name);
    let is_method = m.class.body(copy.descriptor).starts_with(b"(");
    if is_method { &mut m.class.methods } else { &mut m.class.fields }.push(copy);
    Some(if is_method { "method" } else { "field" }.into())
}

/// Adds a `<clinit>` or an `<init>` with unusual flags, type or body.
pub fn initializer(m: &mut Mutator) -> Option<String> {
    let (name, usual) = m.one_of(&[("<clinit>", 8), ("<clinit>", 8), ("<init>", 1)]);
    let flags = if m.chance(60) { usual ^ m.flag_bits() } else { usual };
    let descriptor = m.one_of(&["()V", "()V", "()V", "(I)V", "()I", "(JJJ)V"]);
    let body = [Opcode::AconstNull as u8, Opcode::Athrow as u8];
    let mut method = m.class.method(flags, name, descriptor, &body);
    if m.chance(15) {
        method.code = None;
    }
    m.class.methods.retain(|it| it.name != method.name);
    m.class.methods.push(method);
    Some(format!("{flags:#06x} {name}{descriptor}"))
}

pub fn file(m: &mut Mutator) -> Option<String> {
    let (place, byte) = (m.rng.usize(..1 << 20), m.rng.u8(..));
    let damage = match m.rng.u8(..10) {
        0 => Damage::Cut(place),
        1 => Damage::Remove(place),
        2 => Damage::Append(byte),
        _ => Damage::Overwrite(place, byte),
    };
    m.damage = Some(damage);
    Some(format!("{damage:?}"))
}
