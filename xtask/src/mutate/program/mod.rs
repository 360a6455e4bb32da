//! Short random methods, for the rules that compiled code hardly ever comes near.
//!
//! The writer follows the types of the locals from top to bottom, and mostly uses them rightly.
//! It ignores where jumps go, so whether a program is sound is left to chance.

// Lowest first: instructions, and the statements that are made of them.
mod assembler;
mod statements;

use vm_classfile::instruction::Opcode::*;

use self::assembler::{Program, Type};
use self::statements::*;
use super::mutator::Mutator;
use super::raw::Class;

type Statement = fn(&mut Program<'_>);

const STATIC: u16 = 0x8;

pub fn types(m: &mut Mutator) -> Option<String> {
    let statements: &[Statement] = &[
        assign,
        assign,
        read,
        read,
        convert,
        convert,
        choose,
        choose,
        element,
        shuffle,
        branch,
        label,
        leave,
        call_special,
    ];
    let major = m.one_of(&[49, 49, 50, 52, 61]);
    Some(generate(m, major, "run", statements))
}

pub fn uninitialized(m: &mut Mutator) -> Option<String> {
    let statements: &[Statement] = &[
        allocate,
        allocate,
        construct,
        construct,
        construct,
        copy,
        carry,
        read,
        assign,
        own_field,
        branch,
        branch,
        label,
        label,
        leave,
        call_subroutine,
    ];
    let (major, name) = (m.one_of(&[49, 49, 50, 52, 61]), m.one_of(&["<init>", "<init>", "run"]));
    let without_subroutines = &statements[..statements.len() - 1];
    Some(generate(m, major, name, if major < 50 { statements } else { without_subroutines }))
}

pub fn protected(m: &mut Mutator) -> Option<String> {
    let major = m.one_of(&[49, 52]);
    Some(generate(m, major, "run", &[use_protected]))
}

pub fn subroutines(m: &mut Mutator) -> Option<String> {
    let statements: &[Statement] = &[
        call_subroutine,
        call_subroutine,
        call_subroutine,
        assign,
        assign,
        read,
        read,
        copy,
        carry,
        branch,
        label,
        leave,
    ];
    let major = m.one_of(&[45, 49, 49, 49, 49, 49, 49, 50, 50, 51]);
    Some(generate(m, major, "run", statements))
}

/// Replaces the class with one that has a single method, made of these statements.
fn generate(m: &mut Mutator, major: u16, name: &str, statements: &[Statement]) -> String {
    let superclass = m.one_of(&[OBJECT, "java/util/ArrayList", "java/io/DataInputStream"]);
    m.class = Class::new(&m.name, superclass, major);
    m.class.minor = if major == 45 { 3 } else { 0 };
    let (field, interface) = (m.class.member(0, "own", "I"), m.class.class("java/util/List"));
    m.class.fields.push(field);
    if m.chance(30) {
        m.class.interfaces.push(interface);
    }

    let this = match name {
        "<init>" => Type::UninitializedThis,
        _ if m.chance(30) => Type::Top,
        _ => Type::Object(m.name.clone()),
    };
    let flags = if this == Type::Top { STATIC } else { 0 };
    let mut program = Program::new(m, this);
    block(&mut program, statements, 7.min(statements.len()));
    finish_constructor(&mut program);
    program.op(Return);
    let handler = program.m.chance(35).then(|| handler(&mut program, statements));
    for subroutine in 0..assembler::SUBROUTINES {
        subroutine_body(&mut program, subroutine, statements);
    }
    let (bytecode, frames) = program.finish();

    let mut method = m.class.method(flags, name, "()V", &bytecode);
    if let Some(code) = &mut method.code {
        code.handlers.extend(handler);
        code.attributes.extend((major >= 50).then(|| m.class.attribute("StackMapTable", frames)));
    }
    m.class.methods.push(method);
    format!("{name} of {} bytes", bytecode.len())
}

fn block(p: &mut Program<'_>, statements: &[Statement], longest: usize) {
    for _ in 0..p.m.rng.usize(1..=longest) {
        p.m.one_of(statements)(p);
    }
}

/// Writes a handler for a part of what is there so far, and returns its row.
fn handler(p: &mut Program<'_>, statements: &[Statement]) -> [u16; 4] {
    let ((start, locals), (other, _)) = (p.some_instruction(), p.some_instruction());
    let end = if other > start { other } else { p.offset() };
    let caught = p.m.one_of(&[None, None, None, Some("java/lang/Error"), Some("no/Such")]);
    p.locals = locals;
    let target = p.offset();
    p.frame(&[Type::Object("java/lang/Throwable".into())]);
    p.op(Pop);
    if p.m.rng.bool() {
        block(p, statements, 2);
    }
    match p.m.rng.u8(..4) {
        0 => p.op(Return),
        1 => p.jump_to_some_label(Goto),
        _ => p.ops(&[AconstNull, Athrow]),
    }
    [start, end, target, caught.map_or(0, |name| p.m.class.class(name))]
}

fn subroutine_body(p: &mut Program<'_>, subroutine: usize, statements: &[Statement]) {
    if !p.begin_subroutine(subroutine) {
        return;
    }
    let slot = if p.m.chance(85) { 5 - subroutine } else { p.m.rng.usize(..6) };
    p.store(slot, Type::ReturnAddress);
    if p.m.chance(75) {
        block(p, statements, 3);
    }
    let other = p.m.rng.usize(3..6);
    match p.m.rng.u8(..12) {
        0 => p.op(Return),
        1 => p.jump_to_some_label(Goto),
        2 | 3 => p.local(Ret, other),
        _ => p.local(Ret, slot),
    }
}
