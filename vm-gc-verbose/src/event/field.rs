//! What the fields of all events share.

use std::borrow::Cow;

/// A reason or a name: a literal, which costs no allocation, or a `String`.
pub type Text = Cow<'static, str>;

/// Defines builder methods that each set the field of the same name.
macro_rules! setters {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        #[inline]
        #[must_use]
        pub fn $field(mut self, $field: $type) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}
pub(super) use setters;
