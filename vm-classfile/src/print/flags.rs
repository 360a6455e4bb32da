//! What the access flags are called in each place.

use core::fmt::{Display, from_fn};

use super::text::joined;
use crate::AccessFlags;

/// Each flag with its name in the JVMS, and the modifier that stands for it, if any.
#[derive(Clone, Copy)]
pub(super) struct FlagNames(&'static [(AccessFlags, &'static str, Option<&'static str>)]);

macro_rules! flag_names {
    ($($place:ident: $($flag:ident $($modifier:literal)?),*;)*) => {$(
        pub(super) const $place: FlagNames = FlagNames(&[$(
            (AccessFlags::$flag, concat!("ACC_", stringify!($flag)), flag_names!(@ $($modifier)?))
        ),*]);
    )*};
    (@) => { None };
    (@ $modifier:literal) => { Some($modifier) };
}

flag_names! {
    CLASS: PUBLIC "public", FINAL "final", SUPER, INTERFACE, ABSTRACT "abstract", SYNTHETIC,
        ANNOTATION, ENUM, MODULE;
    INNER_CLASS: PUBLIC "public", PRIVATE "private", PROTECTED "protected", STATIC "static",
        ABSTRACT "abstract", FINAL "final";
    FIELD: PUBLIC "public", PRIVATE "private", PROTECTED "protected", STATIC "static",
        FINAL "final", VOLATILE "volatile", TRANSIENT "transient", SYNTHETIC, ENUM;
    METHOD: PUBLIC "public", PRIVATE "private", PROTECTED "protected", STATIC "static",
        FINAL "final", SYNCHRONIZED "synchronized", BRIDGE, VARARGS, NATIVE "native",
        ABSTRACT "abstract", STRICT "strictfp", SYNTHETIC;
    PARAMETER: FINAL "final", MANDATED "mandated", SYNTHETIC "synthetic";
    MODULE: OPEN, MANDATED, SYNTHETIC;
    REQUIRES: TRANSITIVE, STATIC_PHASE, SYNTHETIC, MANDATED;
    GRANT: MANDATED, SYNTHETIC;
}

impl FlagNames {
    /// The names of the flags that are set.
    pub fn names(self, flags: AccessFlags) -> impl Iterator<Item = &'static str> + Clone {
        self.0.iter().filter(move |row| flags.contains(row.0)).map(|row| row.1)
    }

    /// `flags: (0x0021) ACC_PUBLIC, ACC_SUPER`
    pub fn line(self, flags: AccessFlags) -> impl Display {
        let gap = if self.names(flags).next().is_some() { " " } else { "" };
        let names = joined(self.names(flags), ", ");
        from_fn(move |out| write!(out, "flags: ({flags:?}){gap}{names}"))
    }

    /// The modifiers, each followed by a space.
    pub fn modifiers(self, flags: AccessFlags) -> impl Display {
        from_fn(move |out| {
            let set = self.0.iter().filter(|row| flags.contains(row.0));
            set.filter_map(|row| row.2).try_for_each(|modifier| write!(out, "{modifier} "))
        })
    }
}

/// An interface is abstract without saying so.
pub(super) fn as_declared(flags: AccessFlags) -> AccessFlags {
    if flags.is_interface() { flags - AccessFlags::ABSTRACT } else { flags }
}
