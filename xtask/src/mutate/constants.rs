//! Changes to constants: their links, kinds, names, descriptors and encoding.

use vm_classfile::instruction::Opcode;

use super::code::with_index;
use super::mutator::Mutator;
use super::raw::*;

const REFERENCES: [u8; 3] = [FIELD, METHOD, INTERFACE_METHOD];

#[rustfmt::skip]
const TYPES: &[&str] = &[
    "I", "J", "F", "D", "Z", "B", "C", "S", "V", "[I", "[B", "[Z", "[V", "[", "", "II", "Q", "L;",
    "Ljava/lang/Object", "Ljava/lang/Object;", "Ljava/lang/String;", "Ljava/lang/Runnable;",
    "Ljava/lang/Cloneable;", "[Ljava/lang/Object;", "Ljava.lang.Object;", "Lno/Such;", "[Lno/Such;",
    "La//b;", "L/a;", "La/;", "L[I;", "La[b;", "La-b;", "L1a;", "La/1b;", "La<b>;", "La)b;", "(", ")",
];

#[rustfmt::skip]
const NAMES: &[&str] = &[
    "", "<init>", "<clinit>", "<x>", "<init", "a<b", "a>b", "a.b", "a;b", "a[b", "a/b", "/a", "a/",
    "/", "a//b", "a-b", "a b", "1a", "a1", "a/1", "$", "_", "\u{e9}", "\u{d7}", "a\u{300}", "\u{300}",
    "\u{20ac}", "a\u{200b}", "\u{4e2d}", "a\u{1}", "a\u{7f}", "[I", "[", "[V", "[La;", "[La", "[L;",
    "[La.b;", "[La;b", "[La/;", "[L/a;", "La;", "I", "java/lang/Object", "clone", "this", "(", "module-info",
];

#[rustfmt::skip]
const ENCODINGS: &[&[u8]] = &[
    b"\0", b"\xc0\x80", b"\xc0\x81", b"\xc1\x81", b"\xc0\xaf", b"\xc0\xae", b"\xc0\xbb", b"\xc2",
    b"\xc2\x41", b"\xc3\xa9", b"\x80", b"\xbf", b"\xe0\x80\x80", b"\xe0\x81\x81", b"\xe0\x9f\xbf",
    b"\xe0\xa0\x80", b"\xe2\x82", b"\xed\xa0\x80", b"\xed\xb0\x80", b"\xed\xa0\x81\xed\xb0\x80",
    b"\xed\xa0\xbd\xed\xb8\x80", b"\xef\xbf\xbf", b"\xf0\x9f\x98\x80", b"\xff",
];

pub fn index(m: &mut Mutator) -> Option<String> {
    let tag = m.rng.u8(CLASS..=INVOKE_DYNAMIC);
    let index = m.constant_with(&[tag])?;
    let last = m.class.body(index).len().checked_sub(2)?;
    let at = if tag == METHOD_HANDLE { last } else { m.one_of(&[0, last]) };
    let new = m.other_index(word_at(m.class.body(index), at)?);
    set_word(&mut m.class.pool[usize::from(index)].body, at, new)?;
    Some(format!("#{index} (tag {tag}) has #{new} at byte {at}"))
}

pub fn tag(m: &mut Mutator) -> Option<String> {
    let old = m.rng.u8(INTEGER..=INVOKE_DYNAMIC);
    let index = m.constant_with(&[old])?;
    if old == METHOD_HANDLE {
        let kind = m.rng.u8(..11);
        *m.class.pool[usize::from(index)].body.first_mut()? = kind;
        return Some(format!("#{index} is a handle of kind {kind}"));
    }
    let same_size: Vec<_> =
        (0..=PACKAGE).filter(|&it| constant_size(it) == constant_size(old)).collect();
    let stay_related = REFERENCES.contains(&old) && m.chance(60);
    let new = m.one_of(if stay_related { &REFERENCES } else { &same_size });
    m.class.pool[usize::from(index)].tag = new;
    Some(format!("#{index} from {old} to {new}"))
}

/// Adds one of the rarer constants, and mostly a method that uses it.
pub fn new_constant(m: &mut Mutator) -> Option<String> {
    let name = m.one_of(&["x", "x", "x", "<init>", "<clinit>"]);
    let descriptor = m.one_of(&["I", "J", "Ljava/lang/String;", "()V", "()V", "()I"]);
    let reference = m.one_of(&REFERENCES);
    let tag = m.one_of(&[METHOD_HANDLE, METHOD_TYPE, DYNAMIC, INVOKE_DYNAMIC, reference, CLASS]);
    let index = match tag {
        METHOD_HANDLE => {
            let [high, low] = m.class.reference(reference, "a/B", name, descriptor).to_be_bytes();
            m.class.push(tag, &[m.rng.u8(1..10), high, low])
        }
        METHOD_TYPE => {
            let descriptor = m.class.utf8(descriptor);
            m.class.push(tag, &words(&[descriptor]))
        }
        DYNAMIC | INVOKE_DYNAMIC => {
            let attribute = m.bootstrap_methods();
            if m.class.attributes.iter().all(|it| it.name != attribute.name) && m.chance(90) {
                m.class.attributes.push(attribute);
            }
            let parts = [m.one_of(&[0, 0, 0, 0, 1]), m.class.name_and_type(name, descriptor)];
            m.class.push(tag, &words(&parts))
        }
        CLASS => m.class.class("[".repeat(m.rng.usize(253..=256)) + "I"),
        _ => m.class.reference(tag, "a/B", name, descriptor),
    };
    if m.chance(70) {
        use Opcode::*;
        let user = match tag {
            INVOKE_DYNAMIC => Invokedynamic,
            CLASS => m.one_of(&[Anewarray, Anewarray, LdcW, New]),
            _ if tag == reference => m.one_of(&[Getstatic, Invokestatic]),
            _ => m.one_of(&[LdcW, LdcW, Ldc2W]),
        };
        let body = [&[Iconst0 as u8][..], &with_index(user, index), &[0, 0, Return as u8]].concat();
        let method = m.class.method(0x9, "user", "()V", &body);
        m.class.methods.push(method);
    }
    if m.chance(50) {
        m.class.major = m.class.major.max(m.one_of(&[51, 52, 55]));
    }
    Some(format!("#{index} (tag {tag}) with {name} {descriptor}"))
}

/// Replaces the name (position 0) or the descriptor (1) of a member or of a `NameAndType`.
fn rewrite(
    m: &mut Mutator,
    position: usize,
    change: impl FnOnce(&mut Mutator, Vec<u8>) -> Option<Vec<u8>>,
) -> Option<String> {
    let constant = m.constant_with(&[NAME_AND_TYPE]).filter(|_| m.chance(55));
    let member = m.member().map(|it| [it.name, it.descriptor]);
    let old = constant.map(|it| m.class.link(it, position)).or(member.map(|it| it[position]))?;
    let text = change(m, m.class.body(old).to_vec())?;
    let new = m.class.utf8(&text);
    if let Some(index) = constant {
        set_word(&mut m.class.pool[usize::from(index)].body, 2 * position, new)?;
    } else {
        let mut members = m.class.fields.iter_mut().chain(&mut m.class.methods);
        let member = members.find(|it| Some([it.name, it.descriptor]) == member)?;
        *[&mut member.name, &mut member.descriptor][position] = new;
    }
    let owner = constant.map_or("a member".into(), |index| format!("#{index}"));
    Some(format!("{owner} has \"{:.80}\"", text.escape_ascii().to_string()))
}

pub fn descriptor(m: &mut Mutator) -> Option<String> {
    rewrite(m, 1, |m, mut text| {
        let part = m.pick(&types_in(&text))?;
        let new = match m.rng.u8(..20) {
            0 => "[".repeat(m.rng.usize(254..=256)) + "I",
            1 => "J".repeat(126) + &"I".repeat(m.rng.usize(..5)),
            2 | 3 => format!("[{}", text[part.clone()].escape_ascii()),
            _ => m.one_of(TYPES).into(),
        };
        text.splice(part, new.bytes());
        Some(text)
    })
}

fn types_in(descriptor: &[u8]) -> Vec<std::ops::Range<usize>> {
    let (mut types, mut start, mut in_name) = (Vec::new(), 0, false);
    for (at, &byte) in descriptor.iter().enumerate() {
        in_name = if in_name { byte != b';' } else { byte == b'L' };
        if !in_name && byte != b'[' {
            if !b"()".contains(&byte) {
                types.push(start..at + 1);
            }
            start = at + 1;
        }
    }
    types
}

pub fn name(m: &mut Mutator) -> Option<String> {
    let name = m.one_of(NAMES);
    if m.chance(60) {
        return rewrite(m, 0, |_, _| Some(name.into()));
    }
    let index = if m.rng.bool() { m.constant_with(&[CLASS])? } else { m.class.push(CLASS, &[]) };
    m.class.pool[usize::from(index)].body = words(&[m.class.utf8(name)]);
    Some(format!("class #{index} is {name:?}"))
}

pub fn utf8(m: &mut Mutator) -> Option<String> {
    let bytes = m.one_of(ENCODINGS);
    let index = m.constant_with(&[UTF8])?;
    let length = m.class.body(index).len();
    let anywhere = m.rng.usize(..=length);
    let at = m.one_of(&[0, length, anywhere]);
    m.class.pool[usize::from(index)].body.splice(at..at, bytes.iter().copied());
    Some(format!("#{index} has {bytes:02x?} at {at}"))
}
