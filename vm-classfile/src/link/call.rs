//! A linked call.

use super::member::Member;

/// How a [`Call`] finds the method to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dispatch {
    /// Run [`Call::method`], once its class is initialised.
    Static,
    /// Run [`Call::method`] on the receiver: it is private, final, or chosen by `invokespecial`.
    Direct,
    /// Look in the receiver's vtable. An array has that of `Object`.
    Virtual,
    /// Look in the receiver's itable for [`Call::holder`].
    Interface,
    /// The method is signature polymorphic, so the VM links the call by its own descriptor.
    Polymorphic,
}

/// A linked call instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call<C> {
    /// The class whose code makes the call.
    pub caller: C,
    /// The resolved method; for `invokespecial`, the selected one.
    pub method: Member<C>,
    /// How to find the method to run.
    pub dispatch: Dispatch,
    /// The class or interface whose [`Tables::slot`](super::Tables::slot) knows the method.
    pub holder: C,
    /// The interface that the receiver must implement, which no verifier checks: the one that an
    /// `invokeinterface` names, or the one whose code has an `invokespecial`.
    pub interface: Option<C>,
    pub(super) is_special: bool,
}
