//! The only class loader (JVMS 5.3): it asks `vm-classpath` for a file, and defines a class.

use std::cell::{Cell, OnceCell};
use std::collections::HashMap;

use vm_classfile::build::ClassBuilder;
use vm_classfile::define::{Definition, circularity};
use vm_classfile::descriptor::{FieldType, Primitive};
use vm_classfile::format::FormatChecker;
use vm_classfile::link::{ClassLayout, Declaration, LayoutOptions};
use vm_classfile::{AccessFlags, Bytes, JavaStr, JavaString, OwnedClass, PoolIndex};
use vm_classpath::EntryKind;

use super::{Class, ClassId, ClassRef, Field, Kind, Origin, State};
use crate::memory::{Global, HEADER_SIZE, Ref, Storage};
use crate::trace;
use crate::vm::{RELEASE, Result, Unwind, Vm};

const LAYOUT: LayoutOptions = LayoutOptions::new()
    .header_size(HEADER_SIZE as u16)
    .reference_size(size_of::<Ref>() as u8)
    .statics_start(size_of::<Ref>() as u16);

/// A field that the VM adds to `java.lang.Class`, to get from the object back to the class.
const MIRRORED_ID: Declaration<'_> =
    Declaration::new(JavaStr::new(b"<id>"), JavaStr::new(b"I"), AccessFlags::PRIVATE);

/// The flags of array classes and primitive types.
const BUILT_IN: AccessFlags =
    AccessFlags::PUBLIC.union(AccessFlags::FINAL).union(AccessFlags::ABSTRACT);

#[derive(Default)]
pub struct Classes {
    /// Ids count from 1, so that zeroed memory is no object.
    all: Vec<ClassRef>,
    named: HashMap<&'static [u8], ClassRef>,
    primitives: HashMap<Option<Primitive>, ClassRef>,
    /// The classes that wait for their supertypes.
    loading: Vec<JavaString>,
}

impl Classes {
    pub fn by_id(&self, id: ClassId) -> ClassRef {
        self.all[id.0 as usize - 1]
    }

    pub fn by_name(&self, name: JavaStr<'_>) -> Option<ClassRef> {
        self.named.get(name.as_bytes()).copied()
    }

    pub fn next_id(&self) -> ClassId {
        ClassId(self.all.len() as u32 + 1)
    }
}

impl Origin {
    /// How strictly its classes are checked.
    pub fn checks(self) -> vm_classfile::Options {
        vm_classfile::Options::new().release(RELEASE).trusted(self == Self::Library)
    }
}

/// Finding classes.
impl Vm {
    /// The class with this internal name or array descriptor, or `NoClassDefFoundError`.
    pub fn load_class(&mut self, name: impl AsRef<[u8]>) -> Result<ClassRef> {
        let name = JavaStr::new(name.as_ref());
        self.find_class(name)?.ok_or_else(|| self.throw_no_class(name))
    }

    /// The class with a name such as `Class.forName` takes, or `ClassNotFoundException`.
    pub fn class_for_name(&mut self, name: &str) -> Result<ClassRef> {
        let internal = JavaString::from(name.replace('.', "/"));
        let found = if name.contains('/') { None } else { self.find_class((&internal).into())? };
        found.ok_or_else(|| self.throw("java/lang/ClassNotFoundException", name))
    }

    fn find_class(&mut self, name: JavaStr<'_>) -> Result<Option<ClassRef>> {
        if let Some(known) = self.classes.by_name(name) {
            return Ok(Some(known));
        }
        if name.as_bytes().starts_with(b"[") {
            let component = FieldType::parse(name).ok().and_then(FieldType::component);
            let component = match component {
                Some(FieldType::Primitive(primitive)) => Some(self.primitive(Some(primitive))?),
                Some(FieldType::Object(name) | FieldType::Array(name)) => self.find_class(name)?,
                None => None,
            };
            return component.map(|component| self.array_of(component)).transpose();
        }
        if self.classes.loading.iter().any(|waiting| waiting.as_java_str() == name) {
            return Err(self.throw(circularity(name).kind().class_name(), name));
        }
        self.classes.loading.push(name.into());
        let class = self.timed(|telemetry| &telemetry.classes.load, |vm| vm.read_class(name));
        self.classes.loading.pop();
        class
    }

    fn read_class(&mut self, name: JavaStr<'_>) -> Result<Option<ClassRef>> {
        // To `java` too, a class that cannot be read is not there.
        let Ok(Some(found)) = self.class_path.find_class(name) else { return Ok(None) };
        let is_library = found.entry.kind() == EntryKind::Image;
        let origin = if is_library { Origin::Library } else { Origin::Application };
        let class = self.define(found.bytes, Some(name), Kind::Named, origin)?;
        self.classes.named.insert(class.name().as_bytes(), class);
        Ok(Some(class))
    }

    /// The class of arrays of `component`.
    pub fn array_of(&mut self, component: ClassRef) -> Result<ClassRef> {
        if let Some(known) = component.array_class.get() {
            return Ok(known);
        }
        let inner = component.name().as_bytes();
        let (name, elements) = match component.kind {
            Kind::Primitive(Some(primitive)) => {
                (vec![b'[', primitive.descriptor()], Storage::Primitive(primitive))
            }
            Kind::Array { .. } => ([b"[", inner].concat(), Storage::Reference),
            _ => ([b"[L", inner, b";"].concat(), Storage::Reference),
        };
        let mut file = ClassBuilder::new(JavaStr::new(&name));
        file.flags(BUILT_IN).interface("java/lang/Cloneable").interface("java/io/Serializable");
        let class = self.define_built(&file, Kind::Array { component, elements })?;
        if !component.innermost().is_hidden() {
            self.classes.named.insert(class.name().as_bytes(), class);
        }
        Ok(component.array_class.get_or_init(|| class))
    }

    /// The class of a primitive type, or of `void`.
    pub fn primitive(&mut self, primitive: Option<Primitive>) -> Result<ClassRef> {
        if let Some(known) = self.classes.primitives.get(&primitive) {
            return Ok(known);
        }
        let mut file = ClassBuilder::new(primitive.map_or("void", Primitive::name));
        file.flags(BUILT_IN).superclass(PoolIndex(0));
        let class = self.define_built(&file, Kind::Primitive(primitive))?;
        self.classes.primitives.insert(primitive, class);
        Ok(class)
    }
}

/// Defining classes.
impl Vm {
    /// Defines a class that the VM has built.
    pub fn define_built(&mut self, file: &ClassBuilder, kind: Kind) -> Result<ClassRef> {
        let bytes = file.build().map_err(|error| self.throw_linkage(error))?;
        if let Kind::Hidden { host } = kind {
            return self.define(bytes.into(), None, kind, host.origin);
        }
        // No real class file could describe an array or a primitive type, so nothing is checked.
        let file = OwnedClass::parse(bytes).map_err(|error| self.throw_linkage(error))?;
        let interfaces = file.interface_names().map(|name| self.load_class(name));
        let interfaces = interfaces.collect::<Result<_>>()?;
        let superclass = file.superclass_name().map(|name| self.load_class(name)).transpose()?;
        self.create(file, superclass, interfaces, kind, Origin::Library)
    }

    fn define(
        &mut self,
        bytes: Bytes,
        name: Option<JavaStr<'_>>,
        kind: Kind,
        origin: Origin,
    ) -> Result<ClassRef> {
        let checker = &mut FormatChecker::new();
        let mut definition = Definition::start_owned(checker, bytes, name, origin.checks());
        while let Some(name) = definition.needs() {
            let supertype = self.load_class(name)?;
            definition.resume(self, supertype).map_err(|error| self.throw_linkage(error))?;
        }
        let finished = definition.finish(self, |vm, it| {
            vm.create(
                it.owned_file(),
                it.superclass().copied(),
                it.interfaces().into(),
                kind,
                origin,
            )
        });
        let class = finished.map_err(|failure| self.throw_linkage(failure))?;
        let size = class.file.bytes().len();
        self.telemetry.classes.loaded_classes.increment();
        self.telemetry.classes.loaded_bytes.add(size as u64);
        trace::Trc_VM_classLoaded!(self.telemetry.trace, class.name().as_bytes(), size);
        Ok(class)
    }

    fn create(
        &mut self,
        file: OwnedClass,
        superclass: Option<ClassRef>,
        interfaces: Vec<ClassRef>,
        kind: Kind,
        origin: Origin,
    ) -> Result<ClassRef> {
        let file: &'static OwnedClass = Box::leak(Box::new(file));
        let (layout, fields) = lay_out(file, superclass).map_err(|e| self.throw_linkage(e))?;
        let references = [&[0], layout.statics().references()].concat();
        let statics = self.heap.take_permanent(layout.statics().size() as usize, &references);
        let class: ClassRef = Box::leak(Box::new(Class {
            statics: statics.ok_or_else(|| self.throw_out_of_memory("Metaspace"))?,
            id: self.classes.next_id(),
            file: file.clone(),
            kind,
            origin,
            superclass,
            interfaces,
            layout,
            fields,
            state: Cell::new(State::Loaded),
            methods: OnceCell::new(),
            tables: OnceCell::new(),
            array_class: OnceCell::new(),
            known_supertype: Cell::new(None),
        }));
        self.classes.all.push(class);
        if let Some(jit) = self.jit {
            self.add_record(jit, class)?;
        }
        Ok(class)
    }

    #[cold]
    fn throw_no_class(&mut self, name: JavaStr<'_>) -> Unwind {
        let missing = FieldType::of_class(name).element();
        match self.throw("java/lang/ClassNotFoundException", missing) {
            Unwind::Exception => {
                let cause = self.catch();
                self.throw_caused("java/lang/NoClassDefFoundError", name, &cause)
            }
            exit => exit,
        }
    }
}

fn lay_out(
    file: &'static OwnedClass,
    superclass: Option<ClassRef>,
) -> vm_classfile::Result<(ClassLayout, Vec<Field>)> {
    let injected = (file.name() == "java/lang/Class").then_some(MIRRORED_ID);
    let declared = file.fields().map(Declaration::from).chain(injected);
    let layout = ClassLayout::new(LAYOUT, superclass.map(|class| &class.layout), declared.clone())?;
    let fields = declared.enumerate().map(|(position, field)| {
        let offset = layout.offset(position).expect("each field has an offset") as usize;
        Ok(Field { name: field.name, offset, storage: FieldType::parse(field.descriptor)?.into() })
    });
    let fields = fields.collect::<vm_classfile::Result<_>>()?;
    Ok((layout, fields))
}

/// Mirrors: the `java.lang.Class` objects.
impl Vm {
    /// Where the class's mirror is kept. It is made when it is first asked for.
    pub fn mirror_global(&mut self, class: ClassRef) -> Result<Global> {
        if self.heap.reference(class.statics).is_null() {
            let class_class = self.load_class("java/lang/Class")?;
            let component = class.component().map(|class| self.mirror_global(class)).transpose()?;
            let mirror = self.new_object(class_class)?;
            self.set(mirror, "<id>", class.id.0 as i32);
            if let Some(Global(component)) = component {
                self.set(mirror, "componentType", self.heap.reference(component));
            }
            self.heap.set_reference(class.statics, mirror);
        }
        Ok(Global(class.statics))
    }

    pub fn mirror(&mut self, class: ClassRef) -> Result<Ref> {
        self.mirror_global(class).map(|global| self.heap.reference(global.0))
    }

    /// The class that a mirror stands for.
    pub fn mirrored(&self, mirror: Ref) -> ClassRef {
        self.classes.by_id(ClassId(self.get::<i32>(mirror, "<id>") as u32))
    }

    /// The JDK module that a class is in.
    pub fn module_of(&self, class: ClassRef) -> Option<&str> {
        let class = class.innermost();
        match (class.kind, class.origin) {
            (Kind::Primitive(_), _) => Some("java.base"),
            (_, Origin::Library) => self.jdk.module_of_package(class.name().package()),
            (_, Origin::Application) => None,
        }
    }
}
