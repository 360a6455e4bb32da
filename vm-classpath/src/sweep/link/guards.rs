//! Which errors a method catches and survives.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use vm_classfile::ErrorKind::*;
use vm_classfile::attribute::{Code, Handler};
use vm_classfile::instruction::{Instruction, Opcode};
use vm_classfile::pool::Pool;
use vm_classfile::{CodeOffset, ErrorKind, JavaStr};

use crate::sweep::ProblemKind;

/// Each error with its superclass.
const ERRORS: [(ErrorKind, ErrorKind); 13] = [
    (Linkage, Linkage),
    (NoClassDefFound, Linkage),
    (ClassCircularity, Linkage),
    (Verify, Linkage),
    (BootstrapMethod, Linkage),
    (ClassFormat, Linkage),
    (UnsupportedClassVersion, ClassFormat),
    (IncompatibleClassChange, Linkage),
    (IllegalAccess, IncompatibleClassChange),
    (NoSuchField, IncompatibleClassChange),
    (NoSuchMethod, IncompatibleClassChange),
    (Instantiation, IncompatibleClassChange),
    (AbstractMethod, IncompatibleClassChange),
];

/// A set of errors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::sweep) struct Caught(u16);

impl Caught {
    pub const NOTHING: Self = Self(0);
    /// By `Throwable` or `Error`, which says nothing of what the author expected.
    pub const ANYTHING: Self = Self(1 << 15);
    /// Not by a handler: the code has looked at a flag that says whether a library is there.
    pub const PROBED: Self = Self(1 << 13);
    const SERVICES: Self = Self(1 << 14);

    fn by(class: JavaStr<'_>) -> Self {
        let is_caught = |&(error, above): &(ErrorKind, ErrorKind)| {
            [error, above, Linkage].iter().any(|it| class == it.class_name())
        };
        match class.as_bytes() {
            b"java/lang/Throwable" | b"java/lang/Error" => Self::ANYTHING,
            b"java/util/ServiceConfigurationError" => Self::SERVICES,
            name if !name.ends_with(b"Error") => Self::NOTHING,
            _ => {
                Self((0..).zip(&ERRORS).filter(|it| is_caught(it.1)).map(|(bit, _)| 1 << bit).sum())
            }
        }
    }

    pub fn includes(self, kind: ProblemKind) -> bool {
        let own = match kind {
            ProblemKind::Linkage(kind) => {
                ERRORS.iter().position(|it| it.0 == kind).map_or(0, |bit| 1 << bit)
            }
            ProblemKind::ServiceConfiguration => Self::SERVICES.0,
            _ => 0,
        };
        self.0 & (own | Self::ANYTHING.0) != 0
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn is_probed(self) -> bool {
        self.0 & Self::PROBED.0 != 0
    }

    /// Only the errors that a handler names. Most programs catch `Throwable` somewhere near their
    /// `main`, and that must not excuse all that they call.
    pub fn by_name(self) -> Self {
        Self(self.0 & !Self::ANYTHING.0)
    }
}

/// The handlers of one method that catch a linkage error, and go on.
pub(in crate::sweep) struct Guards(Vec<(Handler, Caught)>);

impl Guards {
    pub fn of(code: &Code<'_>, pool: Pool<'_>) -> Self {
        let mut known = HashMap::new();
        let guard = |handler: Handler| {
            let caught = Caught::by(pool.class_name(handler.catch_type?).ok()?);
            let goes_on = || recovers(code, pool, handler.target);
            (caught != Caught::NOTHING && *known.entry(handler.target).or_insert_with(goes_on))
                .then_some((handler, caught))
        };
        Self(code.handlers().filter_map(guard).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn at(&self, offset: CodeOffset) -> Caught {
        Caught(self.0.iter().filter(|it| it.0.covers(offset)).fold(0, |all, it| all | it.1.0))
    }
}

/// Whether a method goes on after some exception at this offset.
pub(in crate::sweep) fn is_tried(code: &Code<'_>, pool: Pool<'_>, offset: CodeOffset) -> bool {
    code.handlers_at(offset).any(|it| it.catch_type.is_some() && recovers(code, pool, it.target))
}

/// Whether a handler can return or rejoin the code before it. That of `try` with resources, like
/// one that only logs and throws, cannot.
fn recovers(code: &Code<'_>, pool: Pool<'_>, handler: CodeOffset) -> bool {
    let (mut pending, mut seen) = (vec![handler], HashSet::new());
    while let Some(offset) = pending.pop() {
        let Ok(instruction) = Instruction::decode(code.bytecode(), offset) else { continue };
        let returns =
            (Opcode::Ireturn as u8..=Opcode::Return as u8).contains(&(instruction.opcode as u8));
        if returns || offset < handler {
            return true;
        }
        let callee = instruction.pool_index().and_then(|it| pool.member(it).ok());
        if !callee.is_some_and(|it| it.class == "java/lang/System" && it.name == "exit") {
            pending.extend(successors(&instruction).filter(|&it| seen.insert(it)));
        }
    }
    false
}

/// The instructions that can run, if those at `throwing` always throw.
pub(in crate::sweep) fn live(
    code: &Code<'_>,
    throwing: &HashSet<CodeOffset>,
) -> BTreeSet<CodeOffset> {
    let (mut live, mut pending) = (BTreeSet::new(), vec![CodeOffset(0)]);
    let mut handlers = Vec::from_iter(code.handlers().filter(|it| it.start < it.end));
    while !pending.is_empty() {
        while let Some(offset) = pending.pop() {
            if live.insert(offset) && !throwing.contains(&offset) {
                pending.extend(
                    Instruction::decode(code.bytecode(), offset).iter().flat_map(successors),
                );
            }
        }
        let entered = handlers.extract_if(.., |it| live.range(it.start..it.end).next().is_some());
        pending.extend(entered.map(|it| it.target));
    }
    live
}

fn successors<'a>(instruction: &Instruction<'a>) -> impl Iterator<Item = CodeOffset> + use<'a> {
    let returns_here = matches!(instruction.opcode, Opcode::Jsr | Opcode::JsrW);
    instruction
        .targets()
        .chain((instruction.opcode.falls_through() || returns_here).then_some(instruction.end))
}
