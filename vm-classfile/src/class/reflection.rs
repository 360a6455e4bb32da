//! What the attributes of a class and its members say, for linking and reflection.

use super::{ClassFile, Field, Method};
use crate::attribute::{
    AttributeValue, Attributes, BootstrapMethod, InnerClass, List, MethodParameter, Module,
    RecordComponents,
};
use crate::{AccessFlags, JavaStr, PoolIndex};

impl ClassFile<'_> {
    /// The name of the source file, if the class has one.
    pub fn source_file(&self) -> Option<JavaStr<'_>> {
        match self.known_since(1, "SourceFile")? {
            AttributeValue::SourceFile(name) => self.pool().utf8(name).ok(),
            _ => None,
        }
    }

    /// The generic signature, unchecked, as reflection wants it.
    pub fn signature(&self) -> Option<JavaStr<'_>> {
        self.signature_among(&self.attributes())
    }

    /// The class that this one claims as the host of its nest.
    pub fn nest_host(&self) -> Option<JavaStr<'_>> {
        match self.known_since(11, "NestHost")? {
            AttributeValue::NestHost(host) => self.pool().class_name(host).ok(),
            _ => None,
        }
    }

    /// The classes that this one admits to its nest.
    pub fn nest_members(&self) -> impl Iterator<Item = JavaStr<'_>> {
        self.class_names(match self.known_since(11, "NestMembers") {
            Some(AttributeValue::NestMembers(members)) => members,
            _ => List::default(),
        })
    }

    /// The only classes that may extend or implement this one; `None` unless it is sealed.
    pub fn permitted_subclasses(&self) -> Option<impl Iterator<Item = JavaStr<'_>>> {
        match self.known_since(17, "PermittedSubclasses")? {
            AttributeValue::PermittedSubclasses(classes) => Some(self.class_names(classes)),
            _ => None,
        }
    }

    /// The bootstrap methods of the dynamic constants and call sites.
    pub fn bootstrap_methods(&self) -> List<'_, BootstrapMethod<'_>> {
        match self.known_since(7, "BootstrapMethods") {
            Some(AttributeValue::BootstrapMethods(methods)) => methods,
            _ => List::default(),
        }
    }

    /// The nested classes that this class mentions, its own members among them.
    pub fn inner_classes(&self) -> List<'_, InnerClass> {
        match self.known_since(1, "InnerClasses") {
            Some(AttributeValue::InnerClasses(rows)) => rows,
            _ => List::default(),
        }
    }

    /// The row of [`inner_classes`](Self::inner_classes) about this class, if it is nested.
    /// `Class.getModifiers`, `getSimpleName` and `getDeclaringClass` go by it.
    pub fn as_inner_class(&self) -> Option<InnerClass> {
        let (pool, name) = (self.pool(), self.name());
        self.inner_classes().find(|row| pool.class_name(row.class) == Ok(name))
    }

    /// What `Class.getModifiers` gives.
    pub fn modifiers(&self) -> AccessFlags {
        let flags = match self.as_inner_class() {
            Some(row) => self.with_implied(row.flags & AccessFlags::OF_INNER_CLASS),
            None => self.flags(),
        };
        flags - AccessFlags::SUPER - AccessFlags::MODULE
    }

    /// For a local or anonymous class: the `Class` constant of the class around it and, unless it
    /// is in an initializer, the `NameAndType` of the method.
    pub fn enclosing_method(&self) -> Option<(PoolIndex, Option<PoolIndex>)> {
        match self.known_since(5, "EnclosingMethod")? {
            AttributeValue::EnclosingMethod(class, method) => Some((class, method)),
            _ => None,
        }
    }

    /// The components of a record. To `Class.isRecord`, the class must also be final and extend
    /// `java/lang/Record`.
    pub fn record_components(&self) -> Option<RecordComponents<'_>> {
        match self.known_since(16, "Record")? {
            AttributeValue::Record(components) => Some(components),
            _ => None,
        }
    }

    /// The module that a `module-info` class declares.
    pub fn module(&self) -> Option<Module<'_>> {
        match self.known_since(9, "Module")? {
            AttributeValue::Module(module) if self.flags().is_module() => Some(module),
            _ => None,
        }
    }

    fn known_since(&self, release: u16, name: &str) -> Option<AttributeValue<'_>> {
        if self.version().release() < release {
            return None;
        }
        self.attributes().get(name)?.decode().ok()
    }

    fn signature_among<'c>(&self, attributes: &Attributes<'c>) -> Option<JavaStr<'c>> {
        attributes.signature().filter(|_| self.version().release() >= 5)
    }

    fn class_names<'c>(&'c self, list: List<'c, PoolIndex>) -> impl Iterator<Item = JavaStr<'c>> {
        let pool = self.pool();
        list.filter_map(move |index| pool.class_name(index).ok())
    }
}

impl<'a> Field<'a> {
    /// The generic signature, unchecked, as reflection wants it.
    pub fn signature(self) -> Option<JavaStr<'a>> {
        self.class().signature_among(&self.attributes())
    }

    /// The constant that a static field starts with. On other fields the attribute means nothing.
    pub fn constant_value(self) -> Option<PoolIndex> {
        match self.attributes().get("ConstantValue")?.decode() {
            Ok(AttributeValue::ConstantValue(value)) if self.flags().is_static() => Some(value),
            _ => None,
        }
    }
}

impl<'a> Method<'a> {
    /// The generic signature, unchecked, as reflection wants it.
    pub fn signature(self) -> Option<JavaStr<'a>> {
        self.class().signature_among(&self.attributes())
    }

    /// The classes of its `throws` clause.
    pub fn exception_names(self) -> impl Iterator<Item = JavaStr<'a>> {
        self.class().class_names(match self.attributes().get("Exceptions").map(|it| it.decode()) {
            Some(Ok(AttributeValue::Exceptions(classes))) => classes,
            _ => List::default(),
        })
    }

    /// The names and flags of its parameters, if the compiler has kept them.
    pub fn parameters(self) -> Option<List<'a, MethodParameter>> {
        match self.attributes().get("MethodParameters")?.decode() {
            Ok(AttributeValue::MethodParameters(rows)) => Some(rows),
            _ => None,
        }
    }
}
