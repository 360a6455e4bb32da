//! Other supertypes: final, sealed, hidden, circular, missing or broken ones.

use vm_classfile::AccessFlags;
use vm_classfile::instruction::Opcode;

use super::mutator::Mutator;
use super::raw::{Class, table};

const OBJECT: &str = "java/lang/Object";
const PUBLIC: u16 = AccessFlags::PUBLIC.0;
const FINAL: u16 = AccessFlags::FINAL.0;
const INTERFACE: u16 = AccessFlags::INTERFACE.0 | AccessFlags::ABSTRACT.0;

#[rustfmt::skip]
const JDK_TYPES: &[&str] = &[
    OBJECT, "java/lang/String", "java/lang/Runnable", "java/lang/Thread", "java/lang/Enum",
    "java/lang/Record", "java/lang/AbstractStringBuilder", "java/lang/constant/ConstantDesc",
    "java/lang/reflect/Executable", "java/util/stream/Sink", "java/sql/Date", "java/sql/Driver",
    "sun/nio/ch/DirectBuffer", "sun/security/x509/X500Name", "sun/misc/SignalHandler",
    "jdk/internal/misc/Unsafe", "jdk/internal/reflect/MethodAccessorImpl", "no/Such", "[I",
    "com/sun/source/tree/Tree", "com/sun/tools/javac/util/Context", "java/lang/NoSuch",
];

pub fn jdk_supertype(m: &mut Mutator) -> Option<String> {
    if m.chance(60) {
        m.class = Class::new(&m.name, OBJECT, 52);
    }
    let mut names = Vec::new();
    for _ in 0..m.one_of(&[1, 1, 2]) {
        let name = m.one_of(JDK_TYPES);
        let index = m.class.class(name);
        if m.rng.bool() {
            m.class.superclass = index;
            names.push(format!("extends {name}"));
        } else {
            m.class.interfaces.push(index);
            names.push(format!("implements {name}"));
        }
    }
    if m.chance(30) {
        let name = m.one_of(&["notify", "finalize", "join"]);
        add_method(m, name);
    }
    Some(names.join(" "))
}

/// Replaces the class with the youngest of a few new ones, which mostly fit together.
pub fn new_supertypes(m: &mut Mutator) -> Option<String> {
    if !m.relatives.is_empty() {
        return None;
    }
    let count = m.rng.usize(1..=3);
    let package = m.name.rsplit_once('/').map_or(String::new(), |(it, _)| format!("{it}/"));
    let mut names: Vec<_> = (0..count)
        .map(|at| format!("{}Super{at}_m{}", m.one_of(&[&package, &package, "far/"]), m.number))
        .collect();
    names.push(m.name.clone());

    let mut text = Vec::new();
    for (at, name) in names.iter().enumerate() {
        let major = m.one_of(&[49, 52, 60, 61, 61, 61, 61]);
        m.class = Class::new(name, OBJECT, major);
        m.class.flags = m.one_of(&[PUBLIC, PUBLIC, PUBLIC, 0])
            | m.one_of(&[0, 0, 0, 0, 0, INTERFACE, INTERFACE, INTERFACE, FINAL]);
        inherit(m, &names);
        if m.chance(30) {
            let listed: Vec<_> = names.iter().filter(|_| m.chance(75)).collect();
            let rows: Vec<_> = listed.iter().map(|name| [m.class.class(name)]).collect();
            let attribute = m.class.attribute("PermittedSubclasses", table(&rows));
            m.class.attributes.push(attribute);
        }
        if m.chance(60) {
            add_method(m, "shared");
        }
        text.push(format!("{name} {:#x}", m.class.flags));
        if at < count {
            m.relatives.push(m.class.clone());
        }
    }
    Some(text.join(", "))
}

/// Derives the class from its elders, rarely in the wrong role, and rarely from a younger one.
fn inherit(m: &mut Mutator, family: &[String]) {
    for (at, name) in family.iter().enumerate() {
        let is_interface = m.relatives.get(at).map(|elder| elder.flags & INTERFACE != 0);
        if !m.chance(if is_interface.is_some() { 80 } else { 2 }) {
            continue;
        }
        let index = m.class.class(name);
        if is_interface.unwrap_or_else(|| m.rng.bool()) != m.chance(5) {
            m.class.interfaces.push(index);
        } else if m.class.flags & INTERFACE == 0 || m.chance(5) {
            m.class.superclass = index;
        }
    }
    if m.chance(4) {
        let missing = m.class.class("no/Such");
        m.class.interfaces.push(missing);
    }
}

/// A method with any access, which now and then does not verify.
fn add_method(m: &mut Mutator, name: &str) {
    let flags = match m.class.flags & INTERFACE {
        0 => m.one_of(&[0, 1, 2, 4]) | m.one_of(&[0, 0, FINAL, FINAL, 8, 8 | FINAL]),
        _ if m.class.major < 52 => return,
        _ => m.one_of(&[PUBLIC, PUBLIC | 8]),
    };
    let body = if m.chance(8) { Opcode::Ireturn } else { Opcode::Return };
    let method = m.class.method(flags, name, "()V", &[body as u8]);
    m.class.methods.push(method);
}
