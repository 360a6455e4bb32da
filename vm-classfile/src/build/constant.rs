//! Constants by value, before they have an index.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use crate::encode::Put;
use crate::pool::{Constant, HandleKind, Tag};
use crate::{JavaStr, JavaString, PoolIndex};

/// A constant, which the builder adds to the pool unless it is there.
///
/// Wherever one is wanted, these do as well:
/// - an `i32`, `i64`, `f32` or `f64`;
/// - text, which becomes what suits the place: a `Utf8` for a name, a `Class` for a class, and a
///   `String` for a value;
/// - a [`PoolIndex`], which is written as it is, whatever it leads to;
/// - a parsed [`Constant`], whose indices are written as they are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Const(pub(super) Shape);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Index(PoolIndex),
    /// Text whose kind is up to the place where it is used.
    Text(JavaString),
    Utf8(JavaString),
    /// The tag and the body.
    Encoded(Vec<u8>),
    /// These bytes, then the index of each part. The tag says what text means in that part.
    Composite(Vec<u8>, Vec<(Tag, Const)>),
    /// The bootstrap method, its arguments, and the name and type.
    Dynamic(Tag, Box<Const>, Vec<Const>, Box<Const>),
}

impl Const {
    /// A `Utf8` constant. [`JavaStr::new`] gives it any bytes.
    pub fn utf8(text: impl Into<JavaString>) -> Self {
        Self(Shape::Utf8(text.into()))
    }

    /// A `Class` constant, by its internal name or array descriptor.
    pub fn class(name: impl Into<Self>) -> Self {
        Self::named(Tag::Class, name.into())
    }

    /// A `String` constant.
    pub fn string(text: impl Into<Self>) -> Self {
        Self::named(Tag::String, text.into())
    }

    /// A `MethodType` constant.
    pub fn method_type(descriptor: impl Into<Self>) -> Self {
        Self::named(Tag::MethodType, descriptor.into())
    }

    /// A `Module` constant.
    pub fn module(name: impl Into<Self>) -> Self {
        Self::named(Tag::Module, name.into())
    }

    /// A `Package` constant.
    pub fn package(name: impl Into<Self>) -> Self {
        Self::named(Tag::Package, name.into())
    }

    /// A `NameAndType` constant.
    pub fn name_and_type(name: impl Into<Self>, descriptor: impl Into<Self>) -> Self {
        let parts = vec![(Tag::Utf8, name.into()), (Tag::Utf8, descriptor.into())];
        Self(Shape::Composite(vec![Tag::NameAndType as u8], parts))
    }

    /// A `Fieldref` constant.
    pub fn field(
        class: impl Into<Self>,
        name: impl Into<Self>,
        descriptor: impl Into<Self>,
    ) -> Self {
        Self::member(Tag::Fieldref, class.into(), Self::name_and_type(name, descriptor))
    }

    /// A `Methodref` constant.
    pub fn method(
        class: impl Into<Self>,
        name: impl Into<Self>,
        descriptor: impl Into<Self>,
    ) -> Self {
        Self::member(Tag::Methodref, class.into(), Self::name_and_type(name, descriptor))
    }

    /// An `InterfaceMethodref` constant.
    pub fn interface_method(
        class: impl Into<Self>,
        name: impl Into<Self>,
        descriptor: impl Into<Self>,
    ) -> Self {
        Self::member(Tag::InterfaceMethodref, class.into(), Self::name_and_type(name, descriptor))
    }

    /// A `MethodHandle` constant.
    pub fn method_handle(kind: HandleKind, member: impl Into<Self>) -> Self {
        let head = vec![Tag::MethodHandle as u8, kind as u8];
        Self(Shape::Composite(head, vec![(Tag::Utf8, member.into())]))
    }

    /// A `Dynamic` constant. Its row of `BootstrapMethods` is added with it.
    pub fn dynamic(
        bootstrap: Self,
        arguments: impl IntoIterator<Item = Self>,
        name: impl Into<Self>,
        descriptor: impl Into<Self>,
    ) -> Self {
        let (arguments, named) = (Vec::from_iter(arguments), Self::name_and_type(name, descriptor));
        Self(Shape::Dynamic(Tag::Dynamic, bootstrap.into(), arguments, named.into()))
    }

    /// An `InvokeDynamic` constant. Its row of `BootstrapMethods` is added with it.
    pub fn call_site(
        bootstrap: Self,
        arguments: impl IntoIterator<Item = Self>,
        name: impl Into<Self>,
        descriptor: impl Into<Self>,
    ) -> Self {
        let (arguments, named) = (Vec::from_iter(arguments), Self::name_and_type(name, descriptor));
        Self(Shape::Dynamic(Tag::InvokeDynamic, bootstrap.into(), arguments, named.into()))
    }

    /// Any tag with any body.
    pub fn raw(tag: u8, body: impl AsRef<[u8]>) -> Self {
        Self(Shape::Encoded([&[tag], body.as_ref()].concat()))
    }

    fn named(tag: Tag, text: Self) -> Self {
        Self(Shape::Composite(vec![tag as u8], vec![(Tag::Utf8, text)]))
    }

    fn member(tag: Tag, class: Self, name_and_type: Self) -> Self {
        let parts = vec![(Tag::Class, class), (Tag::Utf8, name_and_type)];
        Self(Shape::Composite(vec![tag as u8], parts))
    }
}

impl From<PoolIndex> for Const {
    fn from(index: PoolIndex) -> Self {
        Self(Shape::Index(index))
    }
}

impl From<Constant<'_>> for Const {
    fn from(constant: Constant<'_>) -> Self {
        if let Constant::Utf8(text) = constant {
            return Self::utf8(text);
        }
        let mut bytes = Vec::new();
        bytes.put(constant);
        Self(Shape::Encoded(bytes))
    }
}

impl From<&JavaString> for Const {
    fn from(text: &JavaString) -> Self {
        text.clone().into()
    }
}

macro_rules! conversions {
    ($($number:ty => $variant:ident),*; $($text:ty),*) => {
        $(impl From<$number> for Const {
            fn from(value: $number) -> Self {
                Constant::$variant(value).into()
            }
        })*
        $(impl From<$text> for Const {
            fn from(text: $text) -> Self {
                Self(Shape::Text(text.into()))
            }
        })*
    };
}

conversions! {
    i32 => Integer, i64 => Long, f32 => Float, f64 => Double;
    &str, &String, String, JavaStr<'_>, JavaString
}
