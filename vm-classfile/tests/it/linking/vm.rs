//! A VM with several loaders, hidden classes and errors of its own.

use std::cell::{OnceCell, RefCell};
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use vm_classfile::link::{self, Ancestries, Ancestry, Declaration, LoaderConstraints, Tables};
use vm_classfile::verify::Verifier;
use vm_classfile::{Failure, Hierarchy, JavaString, Lineage, Options, check_supertypes};

use super::*;

pub type LoaderId = u8;
pub const BOOT: LoaderId = 0;

#[derive(Debug, PartialEq)]
pub enum Thrown {
    Java(Error),
    /// An object that a loader written in Java has thrown.
    Object(u32),
}

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        Self::Java(error)
    }
}

#[derive(Clone, Debug)]
pub struct Class(pub Rc<Defined>);

#[derive(Debug)]
pub struct Defined {
    file: OwnedClass,
    loader: LoaderId,
    superclass: Option<Class>,
    interfaces: Vec<Class>,
    /// The nest that a hidden class has joined.
    host: Option<Class>,
    lineage: OnceCell<Lineage<Class>>,
    ancestry: OnceCell<Arc<Ancestry<Class>>>,
}

impl PartialEq for Class {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Class {}

impl Hash for Class {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Rc::as_ptr(&self.0).hash(state);
    }
}

#[derive(Default)]
pub struct Vm {
    /// A loader looks at its own files first, and then asks the loader numbered one less.
    files: Vec<HashMap<String, Bytes>>,
    records: HashMap<(LoaderId, JavaString), Class>,
    pub constraints: LoaderConstraints<LoaderId>,
    /// Whether loading a class also verifies it, as running `loadClass` would some class.
    pub verifies_on_load: bool,
    /// Loading the name throws the object, once.
    pub trap: Option<(&'static str, u32)>,
    /// Each name that a loader was asked for.
    pub requests: Vec<String>,
    /// The most verifiers that have run at once, and those that run now.
    pub deepest: usize,
    depth: usize,
    /// The one package whose module exports nothing.
    pub concealed: Option<&'static str>,
    /// Whether every class has a lineage and an ancestry.
    pub has_indexes: bool,
    ancestries: RefCell<Ancestries<Class>>,
}

impl Vm {
    /// The loaders are numbered from 1.
    pub fn new(loaders: impl IntoIterator<Item = Vec<ClassBuilder>>) -> Self {
        let files = [vec![object()]].into_iter().chain(loaders).map(files).collect();
        Self { files, ..Self::default() }
    }

    pub fn load_with(&mut self, loader: LoaderId, name: &str) -> Result<Class, Thrown> {
        if let Some(known) = self.records.get(&(loader, name.into())) {
            return Ok(known.clone());
        }
        self.requests.push(name.to_owned());
        if let Some((_, object)) = self.trap.take_if(|trap| trap.0 == name) {
            return Err(Thrown::Object(object));
        }
        let (class, is_new) = match self.files[usize::from(loader)].get(name) {
            Some(bytes) => (self.define(loader, bytes.clone(), None)?, true),
            None if loader == BOOT => {
                return Err(Error::new(vm_classfile::ErrorKind::NoClassDefFound, name).into());
            }
            None => (self.load_with(loader - 1, name)?, false),
        };
        self.constraints.check(&loader, text(name), &class, recorded(&self.records))?;
        self.records.insert((loader, name.into()), class.clone());
        if is_new && self.verifies_on_load {
            self.verify(&class)?;
        }
        Ok(class)
    }

    /// Defines a class that no name leads to, in the nest of `host`.
    pub fn define_hidden(&mut self, host: &Class, class: &ClassBuilder) -> Result<Class, Thrown> {
        self.define(host.0.loader, class.build()?.into(), Some(host.clone()))
    }

    fn define(
        &mut self,
        loader: LoaderId,
        bytes: Bytes,
        host: Option<Class>,
    ) -> Result<Class, Thrown> {
        let file = OwnedClass::parse(bytes)?;
        let mut load = |name: JavaStr<'_>| self.load_with(loader, &name.to_string());
        let interfaces = file.interface_names().map(&mut load).collect::<Result<_, _>>()?;
        let superclass = file.superclass_name().map(load).transpose()?;
        let (lineage, ancestry) = Default::default();
        let class = Class(Rc::new(Defined {
            file,
            loader,
            superclass,
            interfaces,
            host,
            lineage,
            ancestry,
        }));
        check_supertypes(&class.0.file, &class, self, Options::new())?;
        Ok(class)
    }

    pub fn verify(&mut self, class: &Class) -> Result<(), Thrown> {
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        let verdict = Verifier::new().verify(&class.0.file, class, self, Options::new());
        self.depth -= 1;
        verdict.map_err(Failure::flatten)
    }

    /// Builds a class's tables, and imposes the constraints of its overriding.
    pub fn prepare(&mut self, class: &Class) -> Result<Tables<Class>, Thrown> {
        let inherited = class.0.superclass.as_ref().map(|it| self.prepare(it)).transpose()?;
        let tables = Tables::new(self, class, inherited.as_ref());
        for (method, other) in tables.overrides(inherited.as_ref()) {
            self.constrain(method, other)?;
        }
        Ok(tables)
    }

    /// Links a call, and imposes its constraints.
    pub fn link(
        &mut self,
        from: &Class,
        opcode: Opcode,
        method: MemberRef<'_>,
    ) -> Result<link::Call<Class>, Thrown> {
        let call = link::link_call(self, from, opcode, method).map_err(Failure::flatten)?;
        self.constrain(&call.method, from)?;
        Ok(call)
    }

    fn constrain(&mut self, method: &link::Member<Class>, other: &Class) -> Result<(), Error> {
        let holder = &method.class().0;
        let descriptor = holder.file.method(method.position()).unwrap().descriptor();
        let loaders = [&holder.loader, &other.0.loader];
        self.constraints.require(descriptor, loaders, recorded(&self.records))
    }

    pub fn drop_loader(&mut self, loader: LoaderId) {
        self.records.retain(|key, _| key.0 != loader);
        self.constraints.forget(&loader);
    }
}

fn recorded(
    records: &HashMap<(LoaderId, JavaString), Class>,
) -> impl Fn(&LoaderId, JavaStr<'_>) -> Option<Class> {
    |loader, name| records.get(&(*loader, name.into())).cloned()
}

impl Hierarchy for Vm {
    type Class = Class;
    type Error = Thrown;

    fn load(&mut self, from: &Class, name: JavaStr<'_>) -> Result<Class, Thrown> {
        assert_ne!(name, from.0.file.name(), "a class's own name means itself");
        self.load_with(from.0.loader, &name.to_string())
    }

    fn name<'a>(&'a self, class: &'a Class) -> JavaStr<'a> {
        class.0.file.name()
    }

    fn flags(&self, class: &Class) -> AccessFlags {
        class.0.file.flags()
    }

    fn superclass(&self, class: &Class) -> Option<Class> {
        class.0.superclass.clone()
    }

    fn interfaces(&self, class: &Class) -> impl Iterator<Item = Class> {
        class.0.interfaces.iter().cloned()
    }

    fn field_flags(
        &self,
        class: &Class,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<AccessFlags> {
        Some(class.0.file.find_field(name, descriptor)?.flags())
    }

    fn method_flags(
        &self,
        class: &Class,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<AccessFlags> {
        Some(class.0.file.find_method(name, descriptor)?.flags())
    }

    fn same_package(&self, a: &Class, b: &Class) -> bool {
        a.0.loader == b.0.loader && self.name(a).package() == self.name(b).package()
    }

    fn permits(&self, _: &Class, _: JavaStr<'_>) -> Option<bool> {
        None
    }

    fn lineage<'a>(&'a self, class: &'a Class) -> Option<&'a Lineage<Class>> {
        let Defined { file, superclass, interfaces, lineage, .. } = &*class.0;
        let fields = file.fields().map(|it| (it.name(), it.descriptor(), it.flags()));
        let members =
            fields.chain(file.methods().map(|it| (it.name(), it.descriptor(), it.flags())));
        let above = || superclass.as_ref().and_then(|it| self.lineage(it));
        let build = || Lineage::new(above(), class, file.name(), !interfaces.is_empty(), members);
        self.has_indexes.then(|| lineage.get_or_init(build))
    }

    fn is_exported_to(&self, class: &Class, user: &Class) -> bool {
        self.same_package(class, user)
            || self.concealed.is_none_or(|it| self.name(class).package() != it)
    }
}

impl Members for Vm {
    fn loaded(&self, from: &Class, name: JavaStr<'_>) -> Option<Class> {
        recorded(&self.records)(&from.0.loader, name)
    }

    fn field<'a>(&'a self, class: &'a Class, position: usize) -> Option<Declaration<'a>> {
        class.0.file.field(position).map(Into::into)
    }

    fn method<'a>(&'a self, class: &'a Class, position: usize) -> Option<Declaration<'a>> {
        class.0.file.method(position).map(Into::into)
    }

    fn ancestry<'a>(&'a self, class: &'a Class) -> Option<&'a Ancestry<Class>> {
        let build = || self.ancestries.borrow_mut().of(self, class);
        self.has_indexes.then(|| &**class.0.ancestry.get_or_init(build))
    }

    fn nest_host(&mut self, class: &Class) -> Result<Class, Thrown> {
        Ok(class.0.host.as_ref().unwrap_or(class).clone())
    }

    fn loaded_nest_host(&self, class: &Class) -> Option<Class> {
        Some(class.0.host.as_ref().unwrap_or(class).clone())
    }
}
