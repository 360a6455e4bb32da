//! A ready [`Hierarchy`]: one loader over a function from names to bytes.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

use bytes::Bytes;
use hashbrown::{HashMap, HashSet};

use crate::class_source::{ClassSource, Reading};
use crate::define::{Definition, Outline, circularity};
use crate::error::error;
use crate::format::FormatChecker;
use crate::{AccessFlags, Hierarchy, JavaStr, JavaString, Options, OwnedClass, Result};
use crate::{Error, Failure};

/// A class that a [`Loader`] has defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassId(u32);

impl ClassId {
    /// Its position in the order of definition, from 0, for a table of the caller's.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// One class loader without modules, for tools, tests and simple VMs.
///
/// It parses each class that it is asked for, checks its format and its supertypes, and keeps it.
/// Verifying is a call of its own. A hierarchy of any depth takes constant stack.
pub struct Loader<S> {
    source: S,
    pub(crate) options: Options,
    checker: FormatChecker,
    classes: Vec<Defined>,
    by_name: HashMap<JavaString, ClassId>,
}

struct Defined {
    file: OwnedClass,
    /// Copies, which spare the verifier a look into the file of each class that it asks about.
    name: JavaString,
    flags: AccessFlags,
    superclass: Option<ClassId>,
    interfaces: Vec<ClassId>,
    has_final_methods: bool,
    superclass_with_final_methods: Option<ClassId>,
}

/// The source of a [`Loader::over`].
pub type ClassFiles = Box<dyn FnMut(JavaStr<'_>) -> Option<Bytes> + Send + Sync>;

impl Loader<ClassFiles> {
    /// A loader of these classes, among which `java/lang/Object` must be. Of two with one name,
    /// the first counts.
    pub fn over(files: impl IntoIterator<Item = OwnedClass>) -> Self {
        let mut by_name = HashMap::<JavaString, _>::new();
        for file in files {
            by_name.entry(file.name().into()).or_insert_with(|| file.to_bytes());
        }
        Self::new(Box::new(move |name| by_name.get(name.as_bytes()).cloned()))
    }
}

impl<S: FnMut(JavaStr<'_>) -> Option<Bytes>> Loader<S> {
    /// `source` gives the class file for an internal name such as `java/lang/Object`.
    pub fn new(source: S) -> Self {
        Self::with_source(source)
    }
}

impl<F> Loader<Reading<F>> {
    /// For a source that can fail, such as a class path. As with `java`, a class that cannot be
    /// read is a `NoClassDefFoundError`, whose message also gives the cause.
    pub fn reading<B, E>(read: F) -> Self
    where
        F: FnMut(JavaStr<'_>) -> core::result::Result<Option<B>, E>,
        B: Into<Bytes>,
        E: fmt::Display,
    {
        Self::with_source(Reading(read))
    }
}

impl<S: ClassSource> Loader<S> {
    fn with_source(source: S) -> Self {
        let (options, checker) = Default::default();
        Self { source, options, checker, classes: Vec::new(), by_name: HashMap::new() }
    }

    /// Sets how the classes that it defines are checked.
    #[must_use]
    pub fn options(mut self, options: Options) -> Self {
        self.options = options;
        self
    }

    /// The class with this internal name, defined now if it was not before.
    pub fn load_class(&mut self, name: impl AsRef<[u8]>) -> Result<ClassId> {
        let name = JavaStr::new(name.as_ref());
        if let Some(known) = self.loaded_class(name) {
            return Ok(known);
        }
        let mut waiting = Vec::new();
        let mut started = HashSet::<JavaString>::from([name.into()]);
        let mut current = self.start(name)?;
        loop {
            let Some(name) = current.needs() else {
                let defined = self.finish(&current)?;
                let Some(subtype) = waiting.pop() else { return Ok(defined) };
                current = subtype;
                continue;
            };
            if let Some(supertype) = self.loaded_class(name) {
                current.resume(self, supertype)?;
            } else if started.insert(name.into()) {
                let supertype = self.start(name).map_err(|it| it.in_class(current.name()))?;
                waiting.push(core::mem::replace(&mut current, supertype));
            } else {
                return Err(circularity(name));
            }
        }
    }

    fn start(&mut self, name: JavaStr<'_>) -> Result<Definition<'static, ClassId>> {
        let bytes =
            self.source.class_file(name)?.ok_or_else(|| error!(NoClassDefFound, "{name}"))?;
        Ok(Definition::start_owned(&mut self.checker, bytes, Some(name), self.options))
    }

    fn finish(&mut self, definition: &Definition<'_, ClassId>) -> Result<ClassId> {
        let count = self.classes.len();
        let finished = definition.finish(self, |loader, outline| Ok(loader.create(&outline)));
        let class =
            finished.inspect_err(|_| self.classes.truncate(count)).map_err(Failure::flatten)?;
        self.by_name.insert(definition.name().into(), class);
        Ok(class)
    }

    fn create(&mut self, outline: &Outline<'_, ClassId>) -> ClassId {
        let superclass = outline.superclass().copied();
        let superclass_with_final_methods = superclass.and_then(|id| {
            let above = &self.classes[id.index()];
            if above.has_final_methods { Some(id) } else { above.superclass_with_final_methods }
        });
        self.classes.push(Defined {
            file: outline.owned_file(),
            name: outline.file().name().into(),
            flags: outline.file().flags(),
            superclass,
            interfaces: outline.interfaces().into(),
            has_final_methods: outline.has_final_methods(),
            superclass_with_final_methods,
        });
        ClassId(self.classes.len() as u32 - 1)
    }
}

impl<S> Loader<S> {
    /// The class with this name, if it is defined already.
    pub fn loaded_class(&self, name: impl AsRef<[u8]>) -> Option<ClassId> {
        self.by_name.get(name.as_ref()).copied()
    }

    /// The parsed file of one of this loader's classes.
    ///
    /// # Panics
    /// May panic if another loader defined the class.
    pub fn file(&self, class: ClassId) -> &OwnedClass {
        &self.classes[class.index()].file
    }
}

impl<S: ClassSource> Hierarchy for Loader<S> {
    type Class = ClassId;
    type Error = Error;

    fn load(&mut self, from: &ClassId, name: JavaStr<'_>) -> Result<ClassId> {
        self.load_class(name).map_err(|error| error.in_class(self.name(from)))
    }

    fn name<'a>(&'a self, class: &'a ClassId) -> JavaStr<'a> {
        self.classes[class.index()].name.as_java_str()
    }

    fn flags(&self, class: &ClassId) -> AccessFlags {
        self.classes[class.index()].flags
    }

    fn superclass(&self, class: &ClassId) -> Option<ClassId> {
        self.classes[class.index()].superclass
    }

    fn interfaces(&self, class: &ClassId) -> impl Iterator<Item = ClassId> {
        self.classes[class.index()].interfaces.iter().copied()
    }

    fn field_flags(
        &self,
        class: &ClassId,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<AccessFlags> {
        Some(self.file(*class).find_field(name, descriptor)?.flags())
    }

    fn method_flags(
        &self,
        class: &ClassId,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<AccessFlags> {
        Some(self.file(*class).find_method(name, descriptor)?.flags())
    }

    fn same_package(&self, a: &ClassId, b: &ClassId) -> bool {
        self.name(a).package() == self.name(b).package()
    }

    fn permits(&self, class: &ClassId, subclass: JavaStr<'_>) -> Option<bool> {
        Some(self.file(*class).permitted_subclasses()?.any(|permitted| permitted == subclass))
    }

    fn superclass_with_final_methods(&self, class: &ClassId) -> Option<ClassId> {
        self.classes[class.index()].superclass_with_final_methods
    }
}

impl<S> fmt::Debug for Loader<S> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Loader").field("classes", &self.classes.len()).finish_non_exhaustive()
    }
}
