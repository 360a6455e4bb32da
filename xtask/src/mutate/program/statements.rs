//! The statements of random methods. Each leaves the stack as it found it.

use vm_classfile::instruction::Opcode::*;

use super::super::raw::{FIELD, INTERFACE_METHOD, METHOD};
use super::assembler::{Program, SUBROUTINES, Type};

pub const OBJECT: &str = "java/lang/Object";

#[rustfmt::skip]
const CLASSES: &[&str] = &[
    OBJECT, OBJECT, "java/lang/String", "java/lang/Integer", "java/lang/Long", "java/lang/Number",
    "java/lang/Runnable", "java/lang/Cloneable", "java/io/Serializable", "java/util/List",
    "java/util/ArrayList", "java/util/AbstractList", "java/lang/Error", "no/Such", "no/Other",
];

/// Members of the JDK, each with the classes through which it may be named.
#[rustfmt::skip]
const PROTECTED: &[(&str, &str, &[&str])] = &[
    ("clone", "()Ljava/lang/Object;", &[OBJECT, "java/util/AbstractList", "[I", "java/util/List"]),
    ("finalize", "()V", &[OBJECT, "java/util/ArrayList", "java/io/InputStream", "[I"]),
    ("modCount", "I", &["java/util/AbstractList", "java/util/ArrayList", "java/util/Vector"]),
    ("in", "Ljava/io/InputStream;", &["java/io/FilterInputStream", "java/io/DataInputStream"]),
    ("<init>", "()V", &["java/util/AbstractList", "java/util/AbstractCollection", OBJECT]),
];

fn superclass(p: &Program<'_>) -> String {
    p.m.class.class_name(p.m.class.superclass)
}

fn some_class(p: &mut Program<'_>) -> String {
    if p.m.chance(10) { p.m.name.clone() } else { p.m.one_of(CLASSES).into() }
}

fn some_reference(p: &mut Program<'_>) -> Type {
    let (class, primitive) = (some_class(p), p.m.one_of(&["I", "B", "Z", "J", "C"]));
    Type::Object(match p.m.rng.u8(..12) {
        0 | 1 => format!("[L{class};"),
        2 => format!("[[L{class};"),
        3 => format!("[{primitive}"),
        4 => format!("[[{primitive}"),
        _ => class,
    })
}

fn some_type(p: &mut Program<'_>) -> Type {
    let simple = [Type::Int, Type::Int, Type::Float, Type::Long, Type::Double, Type::Null];
    if p.m.chance(55) { p.m.one_of(&simple) } else { some_reference(p) }
}

/// A type of the same shape: arrays stay arrays of as many dimensions.
fn similar(p: &mut Program<'_>, value: &Type) -> Type {
    match value {
        Type::Object(name) if name.ends_with(';') && p.m.chance(70) => {
            let brackets = &name[..name.find('L').unwrap_or(0)];
            Type::Object(format!("{brackets}L{};", some_class(p)))
        }
        _ => some_reference(p),
    }
}

/// Mostly a local that holds what is wanted, if there is one.
fn slot_with(p: &mut Program<'_>, wanted: impl Fn(&Type) -> bool) -> Option<usize> {
    let slots: Vec<_> = (0..4).filter(|&slot| wanted(&p.locals[slot])).collect();
    if p.m.chance(4) { Some(p.m.rng.usize(..6)) } else { p.m.pick(&slots) }
}

fn free_slot(p: &mut Program<'_>) -> usize {
    p.m.one_of(&[0, 1, 1, 1, 1, 2, 2, 2, 2, 3])
}

fn push(p: &mut Program<'_>, value: &Type) {
    match value {
        Type::Int => p.op(Iconst0),
        Type::Float => p.op(Fconst0),
        Type::Long => p.op(Lconst0),
        Type::Double => p.op(Dconst0),
        Type::Object(name) => {
            let class = p.m.class.class(name);
            p.op(AconstNull);
            p.indexed(Checkcast, class);
        }
        _ => p.op(AconstNull),
    }
}

/// Takes the top of the stack with an instruction that needs this type.
fn consume(p: &mut Program<'_>, value: &Type) {
    let descriptor = match value {
        Type::Int => "I".into(),
        Type::Float => "F".into(),
        Type::Long => "J".into(),
        Type::Double => "D".into(),
        Type::Object(array) if array.starts_with('[') => array.clone(),
        Type::Object(class) if p.m.chance(25) => {
            let (opcode, tag) =
                p.m.one_of(&[(Invokevirtual, METHOD), (Invokeinterface, INTERFACE_METHOD)]);
            return p.member(opcode, tag, [class, "run", "()V"]);
        }
        Type::Object(class) => format!("L{class};"),
        _ => {
            let lenient = [&[Pop][..], &[Pop], &[Monitorenter], &[Arraylength, Pop]];
            let opcodes = p.m.one_of(&lenient);
            return match p.m.rng.u8(..8) {
                0 => p.jump_to_some_label(Ifnull),
                1 => consume(p, &Type::Object(OBJECT.into())),
                2 => {
                    p.op(Dup);
                    p.jump_to_some_label(IfAcmpeq);
                }
                _ => p.ops(opcodes),
            };
        }
    };
    if p.m.rng.bool() {
        p.member(Putstatic, FIELD, ["a/B", "sink", &descriptor]);
    } else {
        p.member(Invokestatic, METHOD, ["a/B", "sink", &format!("({descriptor})V")]);
    }
}

pub fn assign(p: &mut Program<'_>) {
    let (value, slot) = (some_type(p), free_slot(p));
    push(p, &value);
    p.store(slot, value);
}

pub fn read(p: &mut Program<'_>) {
    if let Some(slot) = slot_with(p, |it| !matches!(it, Type::Top | Type::ReturnAddress)) {
        let value = p.load(slot);
        consume(p, &value);
    }
}

pub fn copy(p: &mut Program<'_>) {
    if let Some(from) = slot_with(p, |it| *it != Type::Top) {
        let (value, to) = (p.load(from), free_slot(p));
        p.store(to, value);
    }
}

pub fn convert(p: &mut Program<'_>) {
    let from = some_reference(p);
    let to = similar(p, &from);
    push(p, &from);
    consume(p, &to);
}

/// A conditional expression, whose two values meet on the stack.
pub fn choose(p: &mut Program<'_>) {
    let first = if p.m.chance(85) { some_reference(p) } else { some_type(p) };
    let second = if p.m.chance(85) { similar(p, &first) } else { some_type(p) };
    let choices = [first.clone(), similar(p, &first), Type::Object(OBJECT.into())];
    let merged = p.m.one_of(&choices);
    let (otherwise, end) = (p.new_label(), p.new_label());
    p.op(Iconst0);
    p.jump(Ifeq, otherwise);
    push(p, &first);
    p.jump(Goto, end);
    p.place(otherwise, &[]);
    push(p, &second);
    p.place(end, std::slice::from_ref(&merged));
    match p.m.rng.u8(..6) {
        0 => p.ops(&[Arraylength, Pop]),
        1 => p.ops(&[Iconst0, Aaload, Pop]),
        _ => consume(p, &merged),
    }
}

pub fn element(p: &mut Program<'_>) {
    let arrays = ["[I", "[B", "[Z", "[C", "[J", "[[I", "[Lno/Such;", "[Ljava/lang/Object;", OBJECT];
    let array = if p.m.chance(20) { Type::Null } else { Type::Object(p.m.one_of(&arrays).into()) };
    push(p, &array);
    p.op(Iconst0);
    let value = if p.m.rng.bool() { Type::Int } else { some_type(p) };
    let (load, store) = match value {
        Type::Int => p.m.one_of(&[(Iaload, Iastore), (Baload, Bastore), (Caload, Castore)]),
        Type::Long => (Laload, Lastore),
        _ => (Aaload, Aastore),
    };
    if p.m.rng.bool() {
        p.op(load);
        consume(p, &value);
    } else {
        push(p, &value);
        p.op(store);
    }
}

/// Moves values of both sizes around, and ends the method.
pub fn shuffle(p: &mut Program<'_>) {
    for _ in 0..p.m.rng.u8(1..5) {
        let opcode = p.m.one_of(&[Iconst0, AconstNull, Lconst0, Dconst0, Fconst0]);
        p.op(opcode);
    }
    for _ in 0..p.m.rng.u8(1..3) {
        let opcode = p.m.one_of(&[Pop, Pop2, Dup, DupX1, DupX2, Dup2, Dup2X1, Dup2X2, Swap]);
        p.op(opcode);
    }
    p.op(Return);
    p.frame(&[]);
}

pub fn branch(p: &mut Program<'_>) {
    p.op(Iconst0);
    p.jump_to_some_label(Ifeq);
}

pub fn label(p: &mut Program<'_>) {
    p.place_some_label();
}

pub fn leave(p: &mut Program<'_>) {
    match p.m.rng.u8(..4) {
        0 => p.op(Return),
        1 => p.ops(&[AconstNull, Athrow]),
        _ => p.jump_to_some_label(Goto),
    }
    p.place_some_label();
}

/// Subroutines mostly call later ones only.
pub fn call_subroutine(p: &mut Program<'_>) {
    let first = p.subroutine.filter(|_| p.m.chance(90)).map_or(0, |current| current + 1);
    if first < SUBROUTINES {
        let subroutine = p.m.rng.usize(first..SUBROUTINES);
        p.jump(Jsr, subroutine);
    }
}

/// Keeps a value on the stack across a call, or across the end of a block.
pub fn carry(p: &mut Program<'_>) {
    let value = match slot_with(p, |it| !matches!(it, Type::Top | Type::ReturnAddress)) {
        Some(slot) => p.load(slot),
        None => return,
    };
    if p.m.class.major < 50 && p.m.rng.bool() {
        call_subroutine(p);
    } else {
        let next = p.new_label();
        p.jump(Goto, next);
        p.place(next, std::slice::from_ref(&value));
    }
    let slot = free_slot(p);
    if p.m.rng.bool() { p.store(slot, value) } else { consume(p, &value) }
}

pub fn allocate(p: &mut Program<'_>) {
    let (offset, class, slot) = (p.offset(), p.m.class.class(OBJECT), free_slot(p));
    p.indexed(New, class);
    p.store(slot, Type::Uninitialized(offset));
}

pub fn construct(p: &mut Program<'_>) {
    let waits = |it: &Type| matches!(it, Type::Uninitialized(_) | Type::UninitializedThis);
    if let Some(slot) = slot_with(p, waits) {
        construct_in(p, slot);
    }
}

pub fn finish_constructor(p: &mut Program<'_>) {
    if p.locals[0] == Type::UninitializedThis && p.m.chance(90) {
        construct_in(p, 0);
    }
}

fn construct_in(p: &mut Program<'_>, slot: usize) {
    let value = p.load(slot);
    let (owners, result) = match value {
        Type::UninitializedThis => ([superclass(p), p.m.name.clone()], p.m.name.clone()),
        _ => ([OBJECT.into(), OBJECT.into()], OBJECT.into()),
    };
    let owner = if p.m.chance(93) { p.m.one_of(&owners) } else { some_class(p) };
    p.member(Invokespecial, METHOD, [&owner, "<init>", "()V"]);
    // Now and then a stale copy stays, to be constructed again.
    if p.m.chance(92) {
        let copies = p.locals.iter_mut().filter(|local| **local == value);
        copies.for_each(|local| *local = Type::Object(result.clone()));
    }
}

pub fn own_field(p: &mut Program<'_>) {
    let owner = if p.m.chance(85) { p.m.name.clone() } else { superclass(p) };
    let field = [owner.as_str(), p.m.one_of(&["own", "own", "own", "modCount"]), "I"];
    p.local(Aload, 0);
    if p.m.chance(85) {
        p.op(Iconst0);
        p.member(Putfield, FIELD, field);
    } else {
        p.member(Getfield, FIELD, field);
        p.op(Pop);
    }
}

pub fn call_special(p: &mut Program<'_>) {
    let owners =
        [superclass(p), some_class(p), "java/util/List".into(), "java/util/Collection".into()];
    let (owner, tag) = (p.m.one_of(&owners), p.m.one_of(&[METHOD, METHOD, INTERFACE_METHOD]));
    let receiver = if p.m.chance(80) { p.m.name.clone() } else { owner.clone() };
    push(p, &Type::Object(receiver));
    p.member(Invokespecial, tag, [&owner, "clear", "()V"]);
}

pub fn use_protected(p: &mut Program<'_>) {
    let (name, descriptor, owners) = p.m.one_of(PROTECTED);
    let owner = if p.m.chance(10) { p.m.name.clone() } else { p.m.one_of(owners).into() };
    let member = [&owner, name, descriptor];
    if name == "<init>" {
        let class = p.m.class.class(&owner);
        p.indexed(New, class);
        return p.member(Invokespecial, METHOD, member);
    }
    let [own, named] = [p.m.name.clone(), owner.clone()].map(Type::Object);
    let receivers = [own, named, Type::Object(superclass(p)), some_reference(p), Type::Null];
    let receiver = p.m.one_of(&receivers);
    push(p, &receiver);
    if descriptor.starts_with('(') {
        let (opcode, tag) = p.m.one_of(&[
            (Invokevirtual, METHOD),
            (Invokevirtual, METHOD),
            (Invokespecial, METHOD),
            (Invokeinterface, INTERFACE_METHOD),
        ]);
        p.member(opcode, tag, member);
    } else if p.m.rng.bool() {
        p.member(Getfield, FIELD, member);
    } else {
        p.op(if descriptor == "I" { Iconst0 } else { AconstNull });
        p.member(Putfield, FIELD, member);
    }
    p.op(Return);
    p.frame(&[]);
}
