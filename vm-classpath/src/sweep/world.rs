//! What the workers share: every class, and what is known about it so far.
//!
//! All that is stored here follows from the class path alone. So it does not matter which worker
//! finds it out first, and the report does not depend on the number of threads.

use std::sync::{Mutex, OnceLock, PoisonError};

use hashbrown::HashMap;
use vm_classfile::link::Ancestries;
use vm_classfile::{ClassFile, JavaStr, JavaString, Options};

use super::applications::{self, Application};
use super::id::ClassId;
use super::inherited::{Blamed, Inherited};
use super::modules::{Module, Modules};
use super::problem::Problem;
use super::slot::{Shape, Slot};
use crate::list::Snapshot;
use crate::sync::AppendList;
use crate::{ClassList, Entry, Error, Jdk, ListedClass, Opened, Result};

/// The loaders of `java -cp`. Each sees its own classes and those of the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Loader {
    Jdk,
    /// That of JDK 8's `lib/ext`.
    Extension,
    Application,
}

impl Loader {
    const COUNT: usize = 3;
}

/// One entry of the class path.
pub(super) struct Source<'p> {
    pub entry: &'p dyn Entry,
    pub loader: Loader,
    /// `None` if every application sees it.
    pub application: Option<Application>,
    pub options: Options,
    /// Whether it is the JDK itself, and not a target that stands in for a part of it.
    is_jdk: bool,
    /// Empty unless the entry is swept.
    classes: ClassList,
    first_class: usize,
}

impl Source<'_> {
    /// Small, and the same for two entries only if one loader defines the classes of both.
    #[inline]
    pub(super) fn loader_number(&self) -> usize {
        self.application.map_or(self.loader as usize, |it| Loader::COUNT + it.0)
    }
}

pub(super) struct World<'p> {
    path: Snapshot<'p>,
    pub jdk: Option<&'p Jdk>,
    /// The release that the application runs on, if one is known.
    pub release: Option<u16>,
    pub modules: Modules,
    sources: Vec<Source<'p>>,
    /// For each loader, the first position that it does not see.
    horizons: [usize; Loader::COUNT],
    has_applications: bool,
    /// The classes of the entries that are swept.
    listed: Vec<Slot>,
    /// Other entries are never listed. Their classes come here when they are first needed.
    needed: AppendList<(JavaString, Slot)>,
    needed_ids: Mutex<HashMap<(usize, JavaString), ClassId>>,
    pub ancestries: Mutex<Ancestries<ClassId>>,
    /// A class that was read once could not be read again, so later verdicts are in doubt.
    pub lost_file: OnceLock<Error>,
}

impl<'p> World<'p> {
    /// `lists` has the position and the classes of each entry that is swept.
    pub(super) fn new(
        opened: &'p Opened,
        modules: Option<Modules>,
        lists: Vec<(usize, ClassList)>,
    ) -> Result<Self> {
        let jdk = opened.jdk.as_ref();
        let extensions_end =
            opened.jdk_positions.end + jdk.map_or(0, |jdk| jdk.extension_entries().len());
        let (mut sources, applications) = (Vec::new(), applications::find(opened));
        for (position, entry) in opened.path.entries().enumerate() {
            let is_jdk = (opened.jdk_positions.start..extensions_end).contains(&position);
            let loader = match position {
                _ if is_jdk && position < opened.jdk_positions.end => Loader::Jdk,
                _ if is_jdk => Loader::Extension,
                _ if position < opened.jdk_positions.start && stands_in_for_jdk(&**entry)? => {
                    Loader::Jdk
                }
                _ => Loader::Application,
            };
            let options = match (loader, opened.path.options.release, jdk) {
                (_, _, Some(jdk)) if is_jdk => Options::new().release(jdk.release()).preview(true),
                (Loader::Application, Some(release), _) => Options::new().release(release),
                (Loader::Application, None, _) => Options::new(),
                _ => Options::new().release(release_of_stand_in(&**entry)?).preview(true),
            };
            let (entry, classes) = (&**entry, ClassList::default());
            let application = applications.get(&position).copied();
            sources.push(Source {
                entry,
                loader,
                application,
                options,
                is_jdk,
                classes,
                first_class: 0,
            });
        }

        let mut listed = Vec::with_capacity(lists.iter().map(|(_, classes)| classes.len()).sum());
        for (position, classes) in lists {
            sources[position].first_class = listed.len();
            let slot = || Slot::at(position);
            listed.resize_with(listed.len() + classes.len(), slot);
            sources[position].classes = classes;
        }
        Ok(Self {
            path: Snapshot::new(&opened.path),
            jdk,
            release: opened.path.options.release,
            modules: match modules {
                Some(modules) => modules,
                None => {
                    Modules::new(&jdk.map(Jdk::declared_modules).transpose()?.unwrap_or_default())
                }
            },
            horizons: [opened.jdk_positions.end, extensions_end, sources.len()],
            has_applications: !applications.is_empty(),
            sources,
            listed,
            needed: AppendList::new(),
            needed_ids: Mutex::default(),
            ancestries: Mutex::default(),
            lost_file: OnceLock::new(),
        })
    }

    /// The classes of the entries that are swept, entry by entry and sorted within each.
    pub(super) fn listed_classes(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.listed.len()).map(ClassId::at)
    }

    /// Those, and the others that have been asked for so far.
    pub(super) fn known_classes(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.listed.len() + self.needed.len()).map(ClassId::at)
    }

    pub(super) fn loaded(&self) -> impl Iterator<Item = ClassId> {
        self.known_classes().filter(|&class| self.slot(class).defined.get().is_some())
    }

    pub(super) fn sources(&self) -> &[Source<'p>] {
        &self.sources
    }

    /// That of a class's entry among the [`sources`](Self::sources).
    pub(super) fn position(&self, class: ClassId) -> usize {
        self.slot(class).position as usize
    }

    #[inline]
    pub(super) fn slot(&self, class: ClassId) -> &Slot {
        self.listed.get(class.index()).unwrap_or_else(|| &self.needed(class).1)
    }

    fn needed(&self, class: ClassId) -> &(JavaString, Slot) {
        self.needed.get(class.index() - self.listed.len()).expect("a class of this sweep")
    }

    #[inline]
    pub(super) fn shape(&self, class: ClassId) -> &Shape {
        self.slot(class).shape.get().expect("only loaded classes are handed out")
    }

    #[inline]
    pub(super) fn source(&self, class: ClassId) -> &Source<'p> {
        &self.sources[self.slot(class).position as usize]
    }

    /// `None` unless the class's entry is swept.
    #[inline]
    pub(super) fn listing(&self, class: ClassId) -> Option<ListedClass<'_>> {
        let source = &self.sources[self.listed.get(class.index())?.position as usize];
        source.classes.get(class.index() - source.first_class)
    }

    #[inline]
    pub(super) fn name(&self, class: ClassId) -> JavaStr<'_> {
        match self.listing(class) {
            Some(listed) => JavaStr::new(listed.name()),
            None => self.needed(class).0.as_java_str(),
        }
    }

    pub(super) fn module(&self, class: ClassId) -> Module {
        let source = self.source(class);
        match source.loader {
            Loader::Application | Loader::Extension => self.modules.at(self.position(class)),
            Loader::Jdk if !source.is_jdk => Module::Unchecked,
            Loader::Jdk => {
                let listed = self.listing(class).and_then(ListedClass::module);
                self.modules.get(listed.or_else(|| self.module_of_package(self.name(class))))
            }
        }
    }

    fn module_of_package(&self, class: JavaStr<'_>) -> Option<&'p str> {
        self.jdk?.module_of_package(class.package())
    }

    /// The JDK module for whose sake `java -cp` would not look for this class where it is.
    pub(super) fn rival_module(&self, class: ClassId) -> Option<&'p str> {
        let is_application = self.source(class).loader == Loader::Application;
        let module = is_application.then(|| self.module_of_package(self.name(class)))?;
        module.filter(|module| self.modules.is_resolved(module))
    }

    /// Whether the class is under `java/`, where only the JDK may define classes.
    pub(super) fn is_prohibited(&self, class: ClassId) -> bool {
        self.name(class).as_bytes().starts_with(b"java/")
            && self.source(class).loader != Loader::Jdk
            && self.jdk.is_some()
    }

    /// Whether its loader takes another copy for the class's name.
    pub(super) fn is_shadowed(&self, class: ClassId) -> Result<bool> {
        let position = self.slot(class).position as usize;
        if position == 0 || !self.path.has_class_before(self.name(class).as_bytes(), position)? {
            return Ok(false);
        }
        let supplier = self.supplier_for(self.source(class), self.name(class))?;
        Ok(supplier.is_some_and(|supplier| supplier < position))
    }

    /// The copy that a name means to a class. Workers remember the answer.
    pub(super) fn find_for(&self, from: ClassId, name: JavaStr<'_>) -> Result<Option<ClassId>> {
        Ok(self.supplier_for(self.source(from), name)?.map(|position| self.copy_at(position, name)))
    }

    /// The first copy that a loader sees, in whichever application.
    pub(super) fn find(&self, loader: Loader, name: JavaStr<'_>) -> Result<Option<ClassId>> {
        Ok(self.supplier(loader, name)?.map(|position| self.copy_at(position, name)))
    }

    /// Every copy of a class, in the order of search.
    pub(super) fn copies(&self, name: JavaStr<'_>) -> Result<Vec<ClassId>> {
        let positions = self.path.class_copies(name)?.into_iter();
        let known = positions.filter(|&position| position < self.sources.len());
        Ok(known.map(|position| self.copy_at(position, name)).collect())
    }

    /// What `class` inherits, worded for the report on it.
    pub(super) fn problems_of(&self, class: ClassId, inherited: &Inherited) -> Vec<Problem> {
        let word = |Blamed { culprit, problem }: &Blamed| {
            if *culprit == class {
                return problem.clone();
            }
            let (name, source) = (self.name(*culprit), self.source(*culprit));
            let place = format_args!("{name} is in {}", source.entry.path().display());
            problem.inherited_from(name).with_detail(place)
        };
        inherited.iter().map(word).collect()
    }

    /// As in a servlet container: the JDK, then the application's own, then what all share.
    fn supplier_for(&self, user: &Source<'_>, name: JavaStr<'_>) -> Result<Option<usize>> {
        if !self.has_applications {
            return self.supplier(user.loader, name);
        }
        let is_visible = |&position: &usize| {
            self.sees(user.loader, position, name)
                && self.sources[position].application.is_none_or(|it| Some(it) == user.application)
        };
        let is_shared = |&position: &usize| {
            let source = &self.sources[position];
            source.loader == Loader::Application && source.application.is_none()
        };
        Ok(self.path.class_copies(name)?.into_iter().filter(is_visible).min_by_key(is_shared))
    }

    fn supplier(&self, loader: Loader, name: JavaStr<'_>) -> Result<Option<usize>> {
        let sees = |&position: &usize| self.sees(loader, position, name);
        match self.path.locate_class(name)? {
            Some(first) if !sees(&first) => {
                Ok(self.path.class_copies(name)?.into_iter().find(sees))
            }
            first => Ok(first),
        }
    }

    fn sees(&self, loader: Loader, position: usize, name: JavaStr<'_>) -> bool {
        let is_unresolved = || {
            loader == Loader::Application
                && self.sources[position].is_jdk
                && self.module_of_package(name).is_some_and(|it| !self.modules.is_resolved(it))
        };
        position < self.horizons[loader as usize]
            && !is_unresolved()
            && self.modules.may_supply(position, name)
    }

    fn copy_at(&self, position: usize, name: JavaStr<'_>) -> ClassId {
        let source = &self.sources[position];
        if let Some(row) = source.classes.position(name) {
            return ClassId::at(source.first_class + row);
        }
        let mut ids = self.needed_ids.lock().unwrap_or_else(PoisonError::into_inner);
        *ids.entry((position, name.into())).or_insert_with(|| {
            let class = ClassId::at(self.listed.len() + self.needed.len());
            self.needed.push((name.into(), Slot::at(position)));
            class
        })
    }
}

/// Whether a target that is an image or a jmod holds the JDK's own classes.
fn stands_in_for_jdk(entry: &dyn Entry) -> Result<bool> {
    let is_reserved = |module: &str| module.starts_with("java.") || module.starts_with("jdk.");
    Ok(entry.is_runtime()? || entry.module_of(b"module-info.class").is_some_and(is_reserved))
}

/// The release of the JDK that a target is a part of, which may be newer than any that we know.
fn release_of_stand_in(entry: &dyn Entry) -> Result<u16> {
    let telling = match entry.read(b"java/lang/Object.class")? {
        Some(object) => Some(object),
        None => entry.read(b"module-info.class")?,
    };
    let release =
        telling.and_then(|bytes| Some(ClassFile::parse(&bytes).ok()?.version().release()));
    Ok(release.unwrap_or(0).max(Options::NEWEST_RELEASE))
}
