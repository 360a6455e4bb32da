//! What selection arrives at.

use alloc::vec::Vec;

use super::member::Member;
use super::members::Members;
use crate::error::error;
use crate::violation::Reason;
use crate::{Error, Result};

/// What a call arrives at: a method to run, or a reason to throw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target<C> {
    /// This method runs.
    Method(Member<C>),
    /// Nothing implements this method: `AbstractMethodError`. As in HotSpot, `invokeinterface` can
    /// also arrive here for a default method that a rival or a private method hides.
    Abstract(Member<C>),
    /// This default method is one of several: `IncompatibleClassChangeError`.
    Conflict(Member<C>),
    /// An interface's method is implemented by this one, which is not public: `IllegalAccessError`.
    NotPublic(Member<C>),
}

impl<C> Target<C> {
    pub(super) fn of(method: Member<C>) -> Self {
        if method.flags().is_abstract() { Self::Abstract(method) } else { Self::Method(method) }
    }

    /// The choice among maximally specific interface methods, if there are any.
    pub(super) fn among_defaults(methods: Vec<Member<C>>) -> Option<Self> {
        let defaults = methods.iter().filter(|method| !method.flags().is_abstract()).count();
        let first = methods.into_iter().min_by_key(|method| method.flags().is_abstract())?;
        Some(if defaults > 1 { Self::Conflict(first) } else { Self::of(first) })
    }

    /// The method that runs, or that the error is about.
    pub const fn member(&self) -> &Member<C> {
        let (Self::Method(member)
        | Self::Abstract(member)
        | Self::Conflict(member)
        | Self::NotPublic(member)) = self;
        member
    }

    /// The method that runs, or the error that a call on an instance of `receiver` throws. With
    /// no caller to name, the error is one of `receiver`.
    #[inline]
    pub fn method_or_error<V: Members<Class = C>>(
        &self,
        vm: &V,
        receiver: &C,
    ) -> Result<&Member<C>> {
        match self {
            Self::Method(method) => Ok(method),
            _ => Err(self.error(vm, receiver).in_class(vm.name(receiver))),
        }
    }

    /// The same for a call that the code of `caller` makes.
    #[inline]
    pub(super) fn called_by<V: Members<Class = C>>(
        &self,
        vm: &V,
        caller: &C,
        receiver: &C,
    ) -> Result<&Member<C>> {
        match self {
            Self::Method(method) => Ok(method),
            _ => Err(self.error(vm, receiver).in_class(vm.name(caller))),
        }
    }

    #[cold]
    fn error<V: Members<Class = C>>(&self, vm: &V, receiver: &C) -> Error {
        let (class, method) = (vm.name(receiver), self.member().display(vm));
        let (reason, error) = match self {
            Self::NotPublic(_) => (
                Reason::ImplementationNotPublic,
                error!(IllegalAccess, "{method} implements an interface, but is not public"),
            ),
            Self::Conflict(_) => (
                Reason::RivalDefaults,
                error!(IncompatibleClassChange, "{class} inherits {method} and a rival default"),
            ),
            _ if self.member().flags().is_abstract() => (
                Reason::NotImplemented,
                error!(AbstractMethod, "{class} does not implement {method}"),
            ),
            _ => (
                Reason::HiddenDefault,
                error!(
                    AbstractMethod,
                    "a rival default or a private method hides {method} from {class}"
                ),
            ),
        };
        error.refusing_method(reason, vm, self.member())
    }
}
