//! The fields of the JDK's classes, by name.

use std::sync::OnceLock;

use vm_jni::Chars;

use super::object::{ARRAY_ELEMENTS, Object};
use super::place::Place;
use super::record::{Class, Loader};
use super::slot::{Scalar, Storage};
use crate::process::release;

/// `Unsafe` takes an offset with this bit for the address of a static field, whatever its base.
pub const STATIC_TAG: u64 = 1 << 62;

/// Where a field lies in an instance, or among its class's statics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    pub offset: u32,
    pub storage: Storage,
}

/// Of the field at a position of a class's file.
pub fn declared_spot(class: Class, position: usize) -> Spot {
    let field = class.file().and_then(|file| file.field(position)).expect("the field is there");
    spot(class, position, field.descriptor().as_bytes())
}

fn spot(class: Class, position: usize, descriptor: &[u8]) -> Spot {
    let offset = class.layout().offset(position).expect("each field is laid out");
    Spot { offset, storage: Storage::of_descriptor(descriptor).expect("no field is void") }
}

/// The name of an instance field that a class of the JDK declares, or that the VM has injected.
pub trait Locate: Copy {
    /// # Panics
    /// If the JDK has no such field.
    fn locate(self, class: Class) -> Spot;
}

impl Locate for &str {
    fn locate(self, class: Class) -> Spot {
        let in_class = |class: Class| {
            let file = class.file().filter(|_| class.loader().parent().is_none())?;
            let injected = release().injected_fields(class.name()).iter().copied();
            let mut fields =
                file.fields().map(vm_classfile::Declaration::from).chain(injected).zip(0..);
            let (field, position) =
                fields.find(|(it, _)| it.name == self && !it.flags.is_static())?;
            Some(spot(class, position, field.descriptor.as_bytes()))
        };
        // The last is the nearest to `Object`, which no subclass can hide.
        let found = class.ancestry().filter_map(in_class).last();
        found.unwrap_or_else(|| panic!("this JDK's {class} has no field {self}"))
    }
}

/// A name that is looked up only once.
pub struct Field(&'static str, OnceLock<Spot>);

impl Field {
    pub const fn new(name: &'static str) -> Self {
        Self(name, OnceLock::new())
    }
}

impl Locate for &Field {
    #[inline(always)]
    fn locate(self, class: Class) -> Spot {
        *self.1.get_or_init(|| self.0.locate(class))
    }
}

impl<'h> Object<'h> {
    #[inline(always)]
    pub fn field(self, field: impl Locate) -> Place<'h> {
        self.place(field.locate(self.class()).offset as usize)
    }

    #[inline(always)]
    pub fn get<T: Scalar>(self, field: impl Locate) -> T {
        self.field(field).get()
    }

    #[inline(always)]
    pub fn reference(self, field: impl Locate) -> Option<Self> {
        Self::from_slot(self.field(field).read())
    }

    /// Where a `Class` object has its class.
    #[inline(always)]
    pub fn class_place(self) -> Place<'h> {
        static CLASS: Field = Field::new("vmclass");
        self.field(&CLASS)
    }

    /// The class that a `Class` object stands for.
    #[inline(always)]
    pub fn as_class(self) -> Class {
        self.class_place().read::<Option<Class>>().expect("the VM has made this Class object")
    }

    /// Where a `ClassLoader` has its loader, once the VM knows it.
    #[inline]
    pub fn loader_place(self) -> Place<'h> {
        static LOADER: Field = Field::new("vmloader");
        self.field(&LOADER)
    }

    pub fn known_loader(self) -> Option<Loader> {
        self.loader_place().read()
    }

    /// Of a `String`.
    #[inline]
    pub fn chars(self) -> Chars<'h> {
        static VALUE: Field = Field::new("value");
        static CODER: Field = Field::new("coder");
        match (self.reference(&VALUE), self.get::<i8>(&CODER)) {
            (None, _) => Chars::Latin1(&[]),
            (Some(bytes), 0) => Chars::Latin1(bytes.elements()),
            (Some(bytes), _) => Chars::Utf16(bytes.place(ARRAY_ELEMENTS).slice(bytes.length() / 2)),
        }
    }

    /// The UTF-16 of a `String`.
    pub fn units(self) -> impl Iterator<Item = u16> + Clone + use<'h> {
        let (narrow, wide): (&[u8], &[u16]) = match self.chars() {
            Chars::Latin1(bytes) => (bytes, &[]),
            Chars::Utf16(units) => (&[], units),
        };
        narrow.iter().map(|&byte| byte.into()).chain(wide.iter().copied())
    }

    /// Of a `String`.
    pub fn text(self) -> String {
        char::decode_utf16(self.units())
            .map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER))
            .collect()
    }
}
