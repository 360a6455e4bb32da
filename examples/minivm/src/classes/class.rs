//! What the VM attaches to a class.
//!
//! No class is ever unloaded, so everything that borrows from its file is `'static`, and nothing is
//! copied out of it.

use std::cell::{Cell, OnceCell};
use std::{fmt, iter, ptr};

use vm_classfile::descriptor::FieldType;
use vm_classfile::link::Declaration;
use vm_classfile::{AccessFlags, JavaStr, OwnedClass};
use vm_loader::Kind;

use super::{Method, MethodRef};
use crate::memory::{Address, Global, Storage};
use crate::vm::Vm;

pub type ClassRef = &'static Class;

/// A field that the VM adds to `java.lang.Class`, to get from the object back to the class.
const MIRRORED_ID: Declaration<'_> =
    Declaration::new(JavaStr::new(b"<id>"), JavaStr::new(b"I"), AccessFlags::PRIVATE);

/// How an object's header names its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassId(pub u32);

pub struct Class {
    /// Where its `Class` object is kept, followed by its static fields.
    pub statics: Address,
    /// The last class that a cast found it to be a subtype of.
    pub known_supertype: Cell<Option<ClassRef>>,
    /// The cause to give to each later user, once its initialiser has thrown.
    pub(super) failure: Cell<Option<Global>>,
    /// Set when the class is added, before any other code sees it.
    identity: OnceCell<Identity>,
    methods: OnceCell<Vec<Method>>,
}

struct Identity {
    id: ClassId,
    handle: vm_loader::Class<Vm>,
    fields: Vec<Field>,
    elements: Option<Storage>,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub name: JavaStr<'static>,
    /// From the start of an object, or of the class's statics.
    pub offset: usize,
    pub storage: Storage,
}

pub(super) fn injected_fields(class: JavaStr<'_>) -> &'static [Declaration<'static>] {
    if class == "java/lang/Class" { &[MIRRORED_ID] } else { &[] }
}

impl Class {
    pub(super) fn new(statics: Address) -> Self {
        let (known_supertype, failure, identity, methods) = Default::default();
        Self { statics, known_supertype, failure, identity, methods }
    }

    pub(super) fn identify(&self, id: ClassId, handle: vm_loader::Class<Vm>) {
        let declared =
            handle.file().into_iter().flat_map(|file| file.fields()).map(Declaration::from);
        let all = declared.chain(injected_fields(handle.name()).iter().copied());
        let fields = all.enumerate().map(|(position, field)| Field {
            name: field.name,
            offset: handle.layout().offset(position).expect("each field has an offset") as usize,
            storage: FieldType::parse(field.descriptor).expect("its format is checked").into(),
        });
        let elements = handle.component().map(|component| match component.kind() {
            Kind::Primitive(Some(primitive)) => Storage::Primitive(primitive),
            _ => Storage::Reference,
        });
        self.identity.get_or_init(|| Identity { id, handle, fields: fields.collect(), elements });
    }

    #[inline]
    fn identity(&self) -> &Identity {
        self.identity.get().expect("the class has been added")
    }

    #[inline]
    pub fn id(&self) -> ClassId {
        self.identity().id
    }

    /// The class as `vm-loader` knows it.
    #[inline]
    pub fn handle(&self) -> vm_loader::Class<Vm> {
        self.identity().handle
    }

    /// Its internal name, such as `java/lang/String` or `[I`. It prints as `Class.getName` does.
    pub fn name(&self) -> JavaStr<'static> {
        self.handle().name()
    }

    /// The file of a class that has code or constants.
    pub fn file(&self) -> &'static OwnedClass {
        self.handle().file().expect("it is no array class or primitive type")
    }

    /// Its own fields, in the order of its file.
    pub fn fields(&self) -> &[Field] {
        &self.identity().fields
    }

    /// Whether it is the JDK's, all of whose classes are in named modules.
    pub fn is_in_library(&self) -> bool {
        self.handle().module() != self.handle().loader().unnamed_module()
    }

    /// The type of an array's elements.
    pub fn component(&self) -> Option<ClassRef> {
        Some(self.handle().component()?.data())
    }

    /// How an array's elements are stored.
    #[inline]
    pub fn elements(&self) -> Option<Storage> {
        self.identity().elements
    }

    /// The class itself, and then its superclasses.
    pub fn ancestry(&'static self) -> impl Iterator<Item = ClassRef> {
        iter::successors(Some(self), |class| Some(class.handle().superclass()?.data()))
    }

    /// Its own methods, in the order of its file.
    #[inline]
    pub fn methods(&'static self) -> &'static [Method] {
        let declared = || self.handle().file().into_iter().flat_map(|file| file.methods());
        self.methods.get_or_init(|| declared().map(|it| Method::new(self, it)).collect())
    }

    /// One of its own methods, by name and descriptor: `length()I`.
    pub fn declared_method(&'static self, signature: &str) -> Option<MethodRef> {
        let (name, descriptor) = signature.split_at(signature.find('(')?);
        Some(&self.methods()[self.handle().find_method(name, descriptor)?.position()])
    }

    /// The nearest method with this signature in it or a superclass.
    pub fn find_method(&'static self, signature: &str) -> Option<MethodRef> {
        self.ancestry().find_map(|class| class.declared_method(signature))
    }

    /// A field that the VM knows by name. One of a subclass does not hide it.
    pub fn library_field(&'static self, name: &str) -> Field {
        let fields = self.ancestry().flat_map(Class::fields);
        let field = fields.filter(|field| field.name == name).last();
        *field.unwrap_or_else(|| panic!("this JDK's {self} has no field {name}"))
    }
}

impl PartialEq for Class {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl Eq for Class {}

impl fmt::Display for Class {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.handle().fmt(out)
    }
}
