//! Why linking failed, as data.

use super::{Declaration, Member, Members};
use crate::{AccessFlags, Error, JavaStr, JavaString};

/// The rule behind a linkage error, and what broke it: see [`Error::refusal`].
///
/// Programs print these errors, so a VM may want to word them as HotSpot does. That takes the
/// names of modules and loaders, which only the VM has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    reason: Reason,
    class: JavaString,
    member: Option<(JavaString, JavaString, AccessFlags)>,
}

/// The sorts of [`Refusal`]. "The class" and "the member" are the refusal's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The class is private to another package.
    ClassNotPublic,
    /// The class's module does not export it to that of its user.
    ClassNotExported,
    /// `new` names the class, which is abstract, an interface or an array.
    NotInstantiable,
    /// A `Methodref` names the class, which is an interface.
    ExpectedClass,
    /// An `InterfaceMethodref` names the class, which is no interface.
    ExpectedInterface,
    /// `invokespecial` names the class, an interface that its user does not name as its own.
    NotDirectSuperinterface,
    /// The receiver is not a subtype of the class.
    WrongReceiver,
    /// Two loaders disagree about the class.
    LoaderConstraint,
    /// The class neither declares nor inherits the member, whose flags are therefore empty.
    NoSuchMember,
    /// The member's flags keep its user out.
    MemberInaccessible,
    /// The instruction is for static members, and the member is not one.
    ExpectedStatic,
    /// The instruction is for instance members, and the member is static.
    ExpectedInstance,
    /// The member is a final field, and another class writes it.
    FinalOfOtherClass,
    /// The member is a final field, and its own class writes it outside an initialiser.
    FinalOutsideInitializer,
    /// The member is the abstract method at which a call arrives.
    NotImplemented,
    /// The member is one of several default methods at which a call arrives.
    RivalDefaults,
    /// The member is a default method that a rival or a private method hides.
    HiddenDefault,
    /// The member implements an interface's method, but is not public.
    ImplementationNotPublic,
}

impl Refusal {
    /// The rule that was broken.
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// The name of the class that is refused, or that declares the member.
    ///
    /// An error holds no handle. A class that declares a member may belong to a loader that its
    /// user cannot see: look for it among the supertypes of the receiver, or of the named class.
    pub fn class(&self) -> JavaStr<'_> {
        self.class.as_java_str()
    }

    /// The field or method that is refused, unless the class is.
    pub fn member(&self) -> Option<Declaration<'_>> {
        let (name, descriptor, flags) = self.member.as_ref()?;
        Some(Declaration::new(name.into(), descriptor.into(), *flags))
    }
}

impl Error {
    #[cold]
    pub(super) fn refusing_class(self, reason: Reason, class: JavaStr<'_>) -> Self {
        self.with_refusal(Refusal { reason, class: class.into(), member: None })
    }

    #[cold]
    pub(super) fn refusing_member(
        self,
        reason: Reason,
        class: JavaStr<'_>,
        Declaration { name, descriptor, flags }: Declaration<'_>,
    ) -> Self {
        let member = Some((name.into(), descriptor.into(), flags));
        self.with_refusal(Refusal { reason, class: class.into(), member })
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
