//! Declares flaws as a table.

/// Each row is a variant with its words. Rows are grouped under the Java error that they cause.
macro_rules! flaws {
    ($(#[$doc:meta])* enum $name:ident {$(
        $kind:ident {$(
            $(#[$note:meta])*
            $variant:ident $(($($field:ident: $type:ty),*))? => $words:literal $(, $argument:expr)*;
        )*}
    )*}) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub(crate) enum $name {
            $($($(#[$note])* $variant $(($($type),*))?,)*)*
        }

        impl $name {
            pub fn kind(&self) -> $crate::ErrorKind {
                match self {
                    $($(Self::$variant { .. })|* => $crate::ErrorKind::$kind,)*
                }
            }
        }

        impl core::fmt::Display for $name {
            #[allow(unused_variables)]
            fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                match self {
                    $($(Self::$variant $(($($field),*))? => write!(out, $words $(, $argument)*),)*)*
                }
            }
        }
    };
}

pub(super) use flaws;
