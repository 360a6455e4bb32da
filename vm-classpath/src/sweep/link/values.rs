//! The little that is known about the values of a method.

use std::ops::BitOr;

use vm_classfile::attribute::Code;
use vm_classfile::{CodeOffset, Method};

/// What a slot may hold, as a set. A `Boolean` is the same as its `boolean`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::sweep) struct May(u16);

impl May {
    pub const NOTHING: Self = Self(0);
    pub const FALSE: Self = Self(1);
    pub const TRUE: Self = Self(1 << 1);
    pub const NULL: Self = Self(1 << 2);
    /// Any other number or object.
    pub const OTHER: Self = Self(1 << 3);
    pub const ANY: Self = Self(0b1111);
    /// The one object that is being followed.
    pub const FOLLOWED: Self = Self(1 << 4);
    /// An object that has it, or was got from it.
    pub const HOLDER: Self = Self(1 << 5);
    /// The name of a class that is not on the path, or of its file.
    pub const ABSENT_NAME: Self = Self(1 << 6);
    /// A loader that searches the path.
    pub const OWN_LOADER: Self = Self(1 << 7);

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn among(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    pub fn leads_to_followed(self) -> bool {
        self.meets(Self::FOLLOWED | Self::HOLDER)
    }
}

impl BitOr for May {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// One slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::sweep) struct Value {
    pub may: May,
    /// The instruction that made it, if it is always the same.
    pub origin: Option<CodeOffset>,
}

impl Value {
    pub const UNKNOWN: Self = Self::of(May::ANY);

    pub const fn of(may: May) -> Self {
        Self { may, origin: None }
    }
}

/// The slots before an instruction. An observer may keep more locals after those of the method.
#[derive(Clone)]
pub(in crate::sweep) struct State {
    pub locals: Vec<Value>,
    pub stack: Vec<Value>,
}

impl State {
    /// At the start of a method. Arguments that are left out are unknown.
    pub fn entering(method: Method<'_>, arguments: impl IntoIterator<Item = May>) -> Self {
        let mut locals = Vec::from_iter(arguments.into_iter().map(Value::of));
        locals.resize(method.code().as_ref().map_or(0, Code::max_locals), Value::UNKNOWN);
        Self { locals, stack: Vec::new() }
    }

    /// Notes that an object now has the followed one, in each slot that has a copy of it.
    pub fn put_into(&mut self, holder: Value) {
        let slots = self.locals.iter_mut().chain(&mut self.stack);
        for copy in slots.filter(|it| it.origin.is_some() && it.origin == holder.origin) {
            copy.may = copy.may | May::HOLDER;
        }
    }

    /// Takes in what another way brings, and says whether that is more.
    pub(super) fn join(&mut self, locals: &[Value], stack: &[Value]) -> bool {
        let mut has_grown = false;
        for (own, other) in
            self.locals.iter_mut().zip(locals).chain(self.stack.iter_mut().zip(stack))
        {
            let origin = own.origin.filter(|_| own.origin == other.origin);
            let both = Value { may: own.may | other.may, origin };
            has_grown |= std::mem::replace(own, both) != both;
        }
        has_grown
    }
}
