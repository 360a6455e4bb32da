//! What a tracepoint takes as arguments, and how they are packed.

use std::borrow::Cow;
use std::ffi::{CStr, CString, OsStr};
use std::path::{Path, PathBuf};
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::Arc;

use crate::template::NULL_TEXT;

/// An argument for `%s` or `%.*s`. A VM may implement it for its own strings and symbols.
///
/// A tracepoint that is on calls it on the thread that hit it, and copies the bytes before it returns.
/// It must not load a class, collect or block, since the engine holds the bytes meanwhile.
///
/// ```
/// struct Symbol(Box<[u8]>);
///
/// impl vm_trace::Text for Symbol {
///     fn text(&self) -> Option<&[u8]> {
///         Some(&self.0)
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(label = "the template has `%s` here")]
pub trait Text {
    /// The bytes to record, or `None` for a null string.
    fn text(&self) -> Option<&[u8]>;
}

/// An argument for `%p`. A VM may implement it for its own references and handles.
///
/// A tracepoint that is on calls it on the thread that hit it. The number is never followed, so the
/// object may move afterwards. It must not load a class, collect or block: the engine may hold the
/// bytes of a [`Text`] meanwhile.
///
/// ```
/// struct CompressedReference(u32);
///
/// impl vm_trace::Address for CompressedReference {
///     fn address(&self) -> usize {
///         (self.0 as usize) << 3
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(label = "the template has `%p` here")]
pub trait Address {
    /// The number to record.
    fn address(&self) -> usize;
}

macro_rules! text {
    ($($type:ty: |$it:ident| $bytes:expr;)*) => {$(
        impl Text for $type {
            #[inline]
            fn text(&self) -> Option<&[u8]> {
                let $it = self;
                Some($bytes)
            }
        }
    )*};
}

text! {
    str: |it| it.as_bytes();
    String: |it| it.as_bytes();
    Cow<'_, str>: |it| it.as_bytes();
    [u8]: |it| it;
    Vec<u8>: |it| it;
    CStr: |it| it.to_bytes();
    CString: |it| it.to_bytes();
    OsStr: |it| it.as_encoded_bytes();
    Path: |it| it.as_os_str().as_encoded_bytes();
    PathBuf: |it| it.as_os_str().as_encoded_bytes();
}

macro_rules! text_behind {
    ($($pointer:ty),*) => {$(
        impl<T: Text + ?Sized> Text for $pointer {
            fn text(&self) -> Option<&[u8]> {
                T::text(self)
            }
        }
    )*};
}

text_behind!(&T, Box<T>, Rc<T>, Arc<T>);

impl<const N: usize> Text for [u8; N] {
    fn text(&self) -> Option<&[u8]> {
        Some(self)
    }
}

impl<T: Text> Text for Option<T> {
    fn text(&self) -> Option<&[u8]> {
        self.as_ref()?.text()
    }
}

impl Address for usize {
    #[inline]
    fn address(&self) -> usize {
        *self
    }
}

impl<T: ?Sized> Address for *const T {
    fn address(&self) -> usize {
        self.addr()
    }
}

impl<T: ?Sized> Address for *mut T {
    fn address(&self) -> usize {
        self.addr()
    }
}

impl<T: ?Sized> Address for NonNull<T> {
    fn address(&self) -> usize {
        self.addr().get()
    }
}

impl<T: ?Sized> Address for &T {
    fn address(&self) -> usize {
        std::ptr::from_ref(*self).addr()
    }
}

impl<T: Address> Address for Option<T> {
    fn address(&self) -> usize {
        self.as_ref().map_or(0, T::address)
    }
}

/// Values in the form in which a record holds them. A list is nested pairs: `(((), a), b)`.
pub trait Packed: Copy {
    /// The number of bytes.
    fn size(self) -> usize;
    /// Fills exactly that many.
    fn pack(self, out: &mut [u8]);
}

impl Packed for () {
    #[inline(always)]
    fn size(self) -> usize {
        0
    }

    #[inline(always)]
    fn pack(self, _: &mut [u8]) {}
}

impl<A: Packed, B: Packed> Packed for (A, B) {
    #[inline(always)]
    fn size(self) -> usize {
        self.0.size() + self.1.size()
    }

    #[inline(always)]
    fn pack(self, out: &mut [u8]) {
        let (first, second) = out.split_at_mut(self.0.size());
        self.0.pack(first);
        self.1.pack(second);
    }
}

impl Packed for &[u8] {
    #[inline(always)]
    fn size(self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn pack(self, out: &mut [u8]) {
        out.copy_from_slice(self);
    }
}

macro_rules! packed_numbers {
    ($($type:ty),*) => {$(
        impl Packed for $type {
            #[inline(always)]
            fn size(self) -> usize {
                size_of::<Self>()
            }

            #[inline(always)]
            fn pack(self, out: &mut [u8]) {
                out.copy_from_slice(&self.to_ne_bytes());
            }
        }
    )*};
}

packed_numbers!(u8, i16, u16, i32, u32, i64, u64, isize, usize, f64);

/// OpenJ9's formatter reads a string's length as a signed 16-bit number.
const MAX_TEXT: usize = i16::MAX as usize;

#[inline]
fn bounded(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(MAX_TEXT)]
}

/// A `%s`: its bytes, then NUL.
#[derive(Clone, Copy, Debug)]
pub struct Terminated<'a>(&'a [u8]);

impl<'a> Terminated<'a> {
    /// Borrows the text.
    #[inline]
    pub fn new(text: &'a (impl Text + ?Sized)) -> Self {
        Self(bounded(text.text().unwrap_or(NULL_TEXT)))
    }
}

impl Packed for Terminated<'_> {
    #[inline(always)]
    fn size(self) -> usize {
        self.0.len() + 1
    }

    #[inline]
    fn pack(self, out: &mut [u8]) {
        // A NUL within the text would make the rest of it pass for the next arguments.
        for (place, &byte) in out.iter_mut().zip(self.0) {
            *place = if byte == 0 { b'?' } else { byte };
        }
        out[self.0.len()] = 0;
    }
}

/// A `%.*s`: its length, then its bytes.
#[derive(Clone, Copy, Debug)]
pub struct Counted<'a>(&'a [u8]);

impl<'a> Counted<'a> {
    /// Borrows the text.
    #[inline]
    pub fn new(text: &'a (impl Text + ?Sized)) -> Self {
        Self(bounded(text.text().unwrap_or_default()))
    }
}

impl Packed for Counted<'_> {
    #[inline(always)]
    fn size(self) -> usize {
        2 + self.0.len()
    }

    #[inline]
    fn pack(self, out: &mut [u8]) {
        (self.0.len() as u16, self.0).pack(out);
    }
}
