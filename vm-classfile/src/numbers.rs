//! A type for each kind of number, so that mixing two fails to compile.

use core::fmt;

/// A position in a constant pool. The first constant is 1, and 0 often means "none".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PoolIndex(pub u16);

/// A byte offset from the start of a method's bytecode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CodeOffset(pub u32);

/// The number of a local variable. A `long` or `double` takes the next one too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LocalSlot(pub u16);

macro_rules! number {
    ($($name:ident prints $prefix:literal;)*) => {$(
        impl $name {
            /// The number, for indexing a slice.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str($prefix)?;
                self.0.fmt(out)
            }
        }
    )*};
}

number! {
    PoolIndex prints "#";
    CodeOffset prints "";
    LocalSlot prints "";
}

impl CodeOffset {
    /// The target of a jump from here. One before the start wraps around.
    #[inline]
    pub(crate) const fn jump(self, distance: i32) -> Self {
        Self(self.0.wrapping_add_signed(distance))
    }
}

/// The version of a class file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// 45 for Java 1.1, and one more for each release since.
    pub major: u16,
    /// From Java 12 on: 0, or 65535 for a class that uses preview features.
    pub minor: u16,
}

impl Version {
    /// What `javac --release N` writes.
    pub const fn of_release(release: u16) -> Self {
        Self { major: release.saturating_add(44), minor: 0 }
    }

    /// The Java release that introduced this version: 1 for 45, 17 for 61.
    #[inline]
    pub const fn release(self) -> u16 {
        self.major.saturating_sub(44)
    }

    /// Whether the class depends on the preview features of its release.
    pub const fn is_preview(self) -> bool {
        self.release() >= 12 && self.minor == u16::MAX
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", self.major, self.minor)
    }
}
