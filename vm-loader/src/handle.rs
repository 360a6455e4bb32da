//! Handles on classes and loaders. `class` and `loader` say what is behind them.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ptr::NonNull;

/// A class, an interface, an array class or a primitive type. It is one word, and `Copy`.
///
/// Two handles are equal if they are the same class. No method of it takes a lock.
///
/// The handle, and every `'static` reference that it gives, is valid until the VM
/// [frees](crate::Unloaded::free) the class, which is `unsafe` for that reason.
#[repr(transparent)]
pub struct Class<V> {
    pub(crate) record: NonNull<()>,
    pub(crate) vm: PhantomData<fn(V) -> V>,
}

/// A class loader. It is one word, `Copy`, and valid for as long as a [`Class`] is.
#[repr(transparent)]
pub struct Loader<V> {
    pub(crate) record: NonNull<()>,
    pub(crate) vm: PhantomData<fn(V) -> V>,
}

/// What lives and dies as a whole.
pub enum Unit<V> {
    /// A loader, with the classes that it has defined.
    Loader(Loader<V>),
    /// A hidden class that is not strongly tied to its loader, with its array classes.
    Hidden(Class<V>),
}

impl<V> Unit<V> {
    fn record(self) -> NonNull<()> {
        match self {
            Self::Loader(Loader { record, .. }) | Self::Hidden(Class { record, .. }) => record,
        }
    }
}

// A derive would ask for the same traits of `V`.
macro_rules! identity {
    ($($handle:ident: $record:expr;)*) => {$(
        impl<V> Clone for $handle<V> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<V> Copy for $handle<V> {}

        impl<V> PartialEq for $handle<V> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                $record(*self) == $record(*other)
            }
        }

        impl<V> Eq for $handle<V> {}

        impl<V> Hash for $handle<V> {
            #[inline]
            fn hash<H: Hasher>(&self, hasher: &mut H) {
                $record(*self).hash(hasher);
            }
        }
    )*};
}

identity! {
    Class: |class: Self| class.record;
    Loader: |loader: Self| loader.record;
    Unit: Self::record;
}
