//! Access flags.

use core::fmt;
use core::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// The access flags of a class, field, method, parameter or module directive.
///
/// Some bits have one name for each place in which they occur. Unknown bits are kept.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct AccessFlags(pub u16);

macro_rules! flags {
    ($($name:ident = $bit:literal $(, $test:ident)?;)*) => {
        impl AccessFlags {$(
            #[doc = concat!("`ACC_", stringify!($name), "`")]
            pub const $name: Self = Self($bit);
            $(
                #[doc = concat!("Whether `ACC_", stringify!($name), "` is set.")]
                #[inline]
                pub const fn $test(self) -> bool {
                    self.contains(Self::$name)
                }
            )?
        )*}
    };
}

flags! {
    PUBLIC = 0x0001, is_public;
    PRIVATE = 0x0002, is_private;
    PROTECTED = 0x0004, is_protected;
    STATIC = 0x0008, is_static;
    FINAL = 0x0010, is_final;
    SUPER = 0x0020;
    SYNCHRONIZED = 0x0020, is_synchronized;
    OPEN = 0x0020;
    TRANSITIVE = 0x0020;
    VOLATILE = 0x0040, is_volatile;
    BRIDGE = 0x0040, is_bridge;
    STATIC_PHASE = 0x0040;
    TRANSIENT = 0x0080, is_transient;
    VARARGS = 0x0080, is_varargs;
    NATIVE = 0x0100, is_native;
    INTERFACE = 0x0200, is_interface;
    ABSTRACT = 0x0400, is_abstract;
    STRICT = 0x0800;
    SYNTHETIC = 0x1000, is_synthetic;
    ANNOTATION = 0x2000, is_annotation;
    ENUM = 0x4000, is_enum;
    MODULE = 0x8000, is_module;
    MANDATED = 0x8000;
}

impl AccessFlags {
    /// No flag: package access.
    pub const NONE: Self = Self(0);
    /// Those that mean something for a class, and in a row of `InnerClasses`.
    pub(crate) const OF_CLASS: Self = Self(0x7631);
    pub(crate) const OF_INNER_CLASS: Self = Self(0x763f);

    /// Whether all of `flags` are set.
    #[inline]
    pub const fn contains(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }

    /// Whether any of `flags` is set.
    #[inline]
    pub const fn intersects(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    /// `self | flags`, for constants.
    #[inline]
    #[must_use]
    pub const fn union(self, flags: Self) -> Self {
        Self(self.0 | flags.0)
    }
}

impl BitOr for AccessFlags {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitOrAssign for AccessFlags {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for AccessFlags {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for AccessFlags {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl fmt::Debug for AccessFlags {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:#06x}", self.0)
    }
}
