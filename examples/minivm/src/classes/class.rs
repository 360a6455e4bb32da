//! What the VM keeps of a class.
//!
//! No class is ever unloaded, so each is leaked. Everything that borrows from its file is then
//! `'static`, and nothing is copied out of it.

use std::cell::{Cell, OnceCell};
use std::hash::{Hash, Hasher};
use std::{fmt, iter};

use vm_classfile::descriptor::Primitive;
use vm_classfile::link::{ClassLayout, Tables};
use vm_classfile::{JavaStr, OwnedClass};

use super::{Method, MethodRef};
use crate::memory::{Address, Global, Storage};

pub type ClassRef = &'static Class;

/// How an object's header names its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassId(pub u32);

pub struct Class {
    pub id: ClassId,
    /// Arrays and primitive types have one too, which the VM builds.
    pub file: OwnedClass,
    pub kind: Kind,
    pub origin: Origin,
    pub superclass: Option<ClassRef>,
    pub interfaces: Vec<ClassRef>,
    pub layout: ClassLayout,
    pub fields: Vec<Field>,
    /// Where its `Class` object is kept, followed by its static fields.
    pub statics: Address,
    pub state: Cell<State>,
    pub(super) methods: OnceCell<Vec<Method>>,
    pub(super) tables: OnceCell<Tables<ClassRef>>,
    pub(super) array_class: OnceCell<ClassRef>,
    /// The last class that a cast found it to be a subtype of.
    pub known_supertype: Cell<Option<ClassRef>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A class or an interface with a name.
    Named,
    /// One that the VM has built for a call site of this class. It has no name to be found by,
    /// and its frames are not shown.
    Hidden { host: ClassRef },
    /// An array with this type of elements.
    Array { component: ClassRef, elements: Storage },
    /// A primitive type, or `void`.
    Primitive(Option<Primitive>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The JDK's image. Its classes are trusted, and so not verified.
    Library,
    Application,
}

/// How far a class has come (JVMS 5.5).
#[derive(Clone, Copy, Debug)]
pub enum State {
    Loaded,
    Linked,
    Initializing,
    Initialized,
    /// Its initialiser threw. This is the cause to give to each later user.
    Failed(Global),
}

#[derive(Clone, Copy)]
pub struct Field {
    pub name: JavaStr<'static>,
    /// From the start of an object, or of the class's statics.
    pub offset: usize,
    pub storage: Storage,
}

impl Class {
    /// Its internal name, such as `java/lang/String` or `[I`. It prints as `Class.getName` does.
    pub fn name(&self) -> JavaStr<'_> {
        self.file.name()
    }

    pub fn is_interface(&self) -> bool {
        self.file.flags().is_interface()
    }

    pub fn is_hidden(&self) -> bool {
        matches!(self.kind, Kind::Hidden { .. })
    }

    /// The type of an array's elements.
    pub fn component(&self) -> Option<ClassRef> {
        if let Kind::Array { component, .. } = self.kind { Some(component) } else { None }
    }

    /// How an array's elements are stored.
    pub fn elements(&self) -> Option<Storage> {
        if let Kind::Array { elements, .. } = self.kind { Some(elements) } else { None }
    }

    /// The type without any dimensions: `int` for `int[][]`.
    pub fn innermost(&'static self) -> ClassRef {
        self.component().map_or(self, Self::innermost)
    }

    /// The class itself, and then its superclasses.
    pub fn ancestry(&'static self) -> impl Iterator<Item = ClassRef> {
        iter::successors(Some(self), |class| class.superclass)
    }

    /// Its own methods, in the order of its file.
    pub fn methods(&'static self) -> &'static [Method] {
        self.methods.get_or_init(|| self.file.methods().map(|m| Method::new(self, m)).collect())
    }

    /// One of its own methods, by name and descriptor: `length()I`.
    pub fn declared_method(&'static self, signature: &str) -> Option<MethodRef> {
        let (name, descriptor) = signature.split_at(signature.find('(')?);
        Some(&self.methods()[self.file.find_method(name, descriptor)?.position()])
    }

    /// The nearest method with this signature in it or a superclass.
    pub fn find_method(&'static self, signature: &str) -> Option<MethodRef> {
        self.ancestry().find_map(|class| class.declared_method(signature))
    }

    /// A field that the VM knows by name. One of a subclass does not hide it.
    pub fn library_field(&'static self, name: &str) -> Field {
        let fields = self.ancestry().flat_map(|class| &class.fields);
        let field = fields.filter(|field| field.name == name).last();
        *field.unwrap_or_else(|| panic!("this JDK's {self} has no field {name}"))
    }
}

impl PartialEq for Class {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Class {}

impl Hash for Class {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.id.hash(hasher);
    }
}

impl fmt::Display for Class {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name().to_dotted())?;
        if self.is_hidden() { write!(out, "/{:#018x}", self.id.0) } else { Ok(()) }
    }
}
