//! Sets of errors, as handlers name them.

use vm_classfile::ErrorKind::*;
use vm_classfile::{ErrorKind, JavaStr};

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::sweep) struct Caught(u16);

impl Caught {
    pub const NOTHING: Self = Self(0);
    /// By `Throwable` or `Error`, which says nothing of what the author expected.
    pub const ANYTHING: Self = Self(1 << 15);
    /// Each error that has a name here, and the rest.
    pub const ALL: Self = Self(u16::MAX);
    const SERVICES: Self = Self(1 << 14);

    pub fn by(class: JavaStr<'_>) -> Self {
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

    pub fn only(kind: ProblemKind) -> Self {
        match kind {
            ProblemKind::Linkage(kind) => {
                Self(ERRORS.iter().position(|it| it.0 == kind).map_or(0, |bit| 1 << bit))
            }
            ProblemKind::ServiceConfiguration => Self::SERVICES,
            _ => Self::NOTHING,
        }
    }

    pub fn includes(self, kind: ProblemKind) -> bool {
        self.among(Self::only(kind).and(Self::ANYTHING)) != Self::NOTHING
    }

    /// Whether it has linkage errors, and no others.
    pub fn is_of_linkage(self) -> bool {
        self != Self::NOTHING && self == self.by_name().without(Self::SERVICES)
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Each error of the set, alone.
    pub(super) fn each(self) -> impl Iterator<Item = Self> {
        (0..u16::BITS).map(move |bit| Self(self.0 & 1 << bit)).filter(|&it| it != Self::NOTHING)
    }

    pub fn among(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// With each error that `ANYTHING` stands for, so that some can be taken out.
    pub(super) fn spelled_out(self) -> Self {
        if self == self.by_name() { self } else { Self::ALL }
    }

    /// Only the errors that a handler names. Most programs catch `Throwable` somewhere near their
    /// `main`, and that must not excuse all that they call.
    pub fn by_name(self) -> Self {
        Self(self.0 & !Self::ANYTHING.0)
    }
}
