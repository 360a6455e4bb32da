//! Why linking failed, as data.

use crate::declaration::Declaration;
use crate::flags::AccessFlags;
use crate::string::{JavaStr, JavaString};

/// The rule behind a linkage error, and the target of the reference that broke it: see
/// [`Error::refusal`](crate::Error::refusal). The class that made the reference is
/// [`Error::class`](crate::Error::class).
///
/// Programs print these errors, so a VM may want to word them as HotSpot does. That takes the
/// names of modules and loaders, which only the VM has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    reason: Reason,
    class: JavaString,
    member: Option<(JavaString, JavaString, AccessFlags)>,
}

/// The rule of a [`Violation`]. "The class" and "the member" are the violation's.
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
    /// The class is a superinterface, and no interface.
    ImplementsClass,
    /// The class is the superclass, and an interface.
    ExtendsInterface,
    /// The class is the superclass, and final.
    ExtendsFinal,
    /// The class is a superclass that has the method at fault as a final one.
    OverridesFinal,
    /// The class is a sealed supertype in another module.
    SealedInOtherModule,
    /// The class is a sealed supertype in another package, and its subtype is not public.
    SealedInOtherPackage,
    /// The class is a sealed supertype that does not list its subtype.
    NotPermitted,
    /// A lambda cannot implement the class, or cannot pass it to its method.
    UnfitForLambda,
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

impl Violation {
    pub(crate) fn new(reason: Reason, class: JavaStr<'_>, member: Option<Declaration<'_>>) -> Self {
        let member = member.map(|it| (it.name.into(), it.descriptor.into(), it.flags));
        Self { reason, class: class.into(), member }
    }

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
