//! The Java errors that loading and linking throw.

use core::fmt;

/// The Java error that a VM throws for an [`Error`](crate::Error).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// `ClassFormatError`
    ClassFormat,
    /// `UnsupportedClassVersionError`
    UnsupportedClassVersion,
    /// `VerifyError`
    Verify,
    /// `NoClassDefFoundError`
    NoClassDefFound,
    /// `ClassCircularityError`
    ClassCircularity,
    /// `IncompatibleClassChangeError`
    IncompatibleClassChange,
    /// `IllegalAccessError`
    IllegalAccess,
    /// `NoSuchFieldError`
    NoSuchField,
    /// `NoSuchMethodError`
    NoSuchMethod,
    /// `InstantiationError`
    Instantiation,
    /// `AbstractMethodError`
    AbstractMethod,
    /// `BootstrapMethodError`
    BootstrapMethod,
    /// `LinkageError` itself, as for a violated loader constraint.
    Linkage,
}

impl ErrorKind {
    /// The internal name of the error's class, such as `java/lang/VerifyError`.
    pub const fn class_name(self) -> &'static str {
        match self {
            Self::ClassFormat => "java/lang/ClassFormatError",
            Self::UnsupportedClassVersion => "java/lang/UnsupportedClassVersionError",
            Self::Verify => "java/lang/VerifyError",
            Self::NoClassDefFound => "java/lang/NoClassDefFoundError",
            Self::ClassCircularity => "java/lang/ClassCircularityError",
            Self::IncompatibleClassChange => "java/lang/IncompatibleClassChangeError",
            Self::IllegalAccess => "java/lang/IllegalAccessError",
            Self::NoSuchField => "java/lang/NoSuchFieldError",
            Self::NoSuchMethod => "java/lang/NoSuchMethodError",
            Self::Instantiation => "java/lang/InstantiationError",
            Self::AbstractMethod => "java/lang/AbstractMethodError",
            Self::BootstrapMethod => "java/lang/BootstrapMethodError",
            Self::Linkage => "java/lang/LinkageError",
        }
    }

    /// The name without its package, such as `VerifyError`.
    pub const fn simple_name(self) -> &'static str {
        self.class_name().split_at("java/lang/".len()).1
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.simple_name())
    }
}
