//! Gives an error its [`Violation`], and the class that made the reference.

use super::member::Member;
use super::members::{Linked, Members};
use crate::declaration::Declaration;
use crate::violation::{Reason, Violation};
use crate::{Error, Failure, JavaStr};

/// Runs one stage for the code of `from`, and names that class in the error.
#[inline]
pub(super) fn on_behalf_of<V: Members, T>(
    vm: &mut V,
    from: &V::Class,
    stage: impl FnOnce(&mut V) -> Linked<T, V>,
) -> Linked<T, V> {
    stage(vm).map_err(|failure| match failure {
        Failure::Java(error) => Failure::Java(error.in_class(vm.name(from))),
        thrown => thrown,
    })
}

impl Error {
    #[cold]
    pub(super) fn refusing_member(
        self,
        reason: Reason,
        class: JavaStr<'_>,
        member: Declaration<'_>,
    ) -> Self {
        self.with_violation(Violation::new(reason, class, Some(member)))
    }

    #[cold]
    pub(super) fn refusing_method<V: Members>(
        self,
        reason: Reason,
        vm: &V,
        method: &Member<V::Class>,
    ) -> Self {
        let declaration = vm.method(method.class(), method.position()).unwrap_or_default();
        self.refusing_member(reason, vm.name(method.class()), declaration)
    }

    #[cold]
    pub(super) fn refusing_field<V: Members>(
        self,
        reason: Reason,
        vm: &V,
        field: &Member<V::Class>,
    ) -> Self {
        let declaration = vm.field(field.class(), field.position()).unwrap_or_default();
        self.refusing_member(reason, vm.name(field.class()), declaration)
    }
}
