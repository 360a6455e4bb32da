//! From a name to a class (JVMS 5.3.1, 5.3.2).

use vm_classfile::JavaStr;
use vm_classfile::descriptor::FieldType;

use crate::blueprint::Kind;
use crate::claims::Turn;
use crate::counters::{LockUse, Phase};
use crate::error::{Error, ErrorKind};
use crate::handle::{Class, Loader};
use crate::options::Role;
use crate::placeholders::{Activity, Name, Task};
use crate::registry::Registry;
use crate::symbol::Symbol;
use crate::vm::Vm;
use crate::words;

/// The longest name that a class file can hold.
const MAX_NAME: usize = u16::MAX as usize;

type Found<V> = Result<Option<Class<V>>, <V as Vm>::Error>;

impl<V: Vm> Registry<V> {
    /// The class with an internal name or an array's descriptor, as resolution loads it: if there
    /// is none, it throws `NoClassDefFoundError`. A class that the loader has already takes no lock.
    #[inline]
    pub fn load(
        &self,
        thread: &mut V::Thread,
        loader: Loader<V>,
        name: impl AsRef<[u8]>,
    ) -> Result<Class<V>, V::Error> {
        let name = JavaStr::new(name.as_ref());
        let cause = match self.find(thread, loader, name) {
            Ok(Some(class)) => return Ok(class),
            Ok(None) => None,
            Err(thrown) => match V::describe(thread, &thrown).map(|it| it.kind()) {
                Some(ErrorKind::ClassNotFound) => Some(thrown),
                _ => return Err(thrown),
            },
        };
        Err(V::throw(
            thread,
            &Error::linkage(vm_classfile::ErrorKind::NoClassDefFound, name),
            cause,
        ))
    }

    /// The same as `Class.forName` loads it: a loader's `ClassNotFoundException` comes through, and
    /// `None` means that it gave no class and no exception.
    #[inline]
    pub fn find(
        &self,
        thread: &mut V::Thread,
        loader: Loader<V>,
        name: impl AsRef<[u8]>,
    ) -> Found<V> {
        let name = JavaStr::new(name.as_ref());
        match self.loaded(loader, name) {
            Some(known) => Ok(Some(known)),
            None if name.is_empty() || name.len() > MAX_NAME => Ok(None),
            None if name.as_bytes().starts_with(b"[") => self.find_array(thread, loader, name),
            None => self.find_named(thread, (loader, self.symbols.intern(name))),
        }
    }

    /// [`loaded`](Self::loaded) for `findLoadedClass`, which the counters watch.
    pub fn find_loaded(
        &self,
        thread: &V::Thread,
        loader: Loader<V>,
        name: impl AsRef<[u8]>,
    ) -> Option<Class<V>> {
        self.options.count_lock(thread, loader, LockUse::FindLoaded);
        self.loaded(loader, name)
    }

    fn find_array(&self, thread: &mut V::Thread, loader: Loader<V>, name: JavaStr<'_>) -> Found<V> {
        let Ok(array) = FieldType::parse(name) else { return Ok(None) };
        let element = match array.element() {
            _ if array.dimensions() > u8::MAX.into() => None,
            FieldType::Primitive(primitive) => Some(self.primitive(thread, Some(primitive))?),
            FieldType::Object(name) if !name.as_bytes().starts_with(b"[") => {
                self.find(thread, loader, name)?
            }
            _ => None,
        };
        let wrap =
            |element| (0..array.dimensions()).try_fold(element, |it, _| self.array_of(thread, it));
        element.map(wrap).transpose()
    }

    fn find_named(&self, thread: &mut V::Thread, name: Name<V>) -> Found<V> {
        if !name.0.needs_lock() {
            return self.find_in_turn(thread, &name);
        }
        self.options.count_lock(thread, name.0, LockUse::Load);
        V::with_loader_locked(thread, name.0, |thread| self.find_in_turn(thread, &name))
    }

    fn find_in_turn(&self, thread: &mut V::Thread, name: &Name<V>) -> Found<V> {
        let (loader, symbol) = (name.0, &name.1);
        // The class may be half defined, and waiting for a supertype. Loading that here too leads
        // a thread round any circle and back to itself, where waiting would be a deadlock.
        let needed = self.lock().placeholders.supertype_needed_by(name);
        if let Some(supertype) = needed {
            self.load_supertype(thread, name.clone(), supertype)?;
        }
        if let Some(known) = loader.get(symbol) {
            return Ok(Some(known));
        }
        let circle = |thread| Err(self.throw(thread, &words::circularity(symbol.as_java_str())));
        if loader.role() == Role::Boot {
            match self.take_turn(thread, Task::LoadBoot(symbol.clone()), || loader.get(symbol)) {
                Turn::Done(class) => Ok(Some(class)),
                Turn::Ours(_claim) => self.ask(thread, name, Phase::BootLoad),
                Turn::Nested => circle(thread),
            }
        } else if loader.needs_lock() {
            match self.enter(thread, name.clone(), Activity::Loading) {
                Some(_entered) => self.ask(thread, name, Phase::Load),
                None => circle(thread),
            }
        } else {
            self.ask(thread, name, Phase::Load)
        }
    }

    fn ask(&self, thread: &mut V::Thread, (loader, name): &Name<V>, phase: Phase) -> Found<V> {
        let name = name.as_java_str();
        let answer = self
            .options
            .timed::<V, _>(thread, phase, |thread| V::load_class(thread, *loader, name))?;
        let Some(class) = answer.filter(|it| it.name() == name && it.kind() == Kind::Named) else {
            return Ok(None);
        };
        if loader.get(name) != Some(class) {
            self.record(*loader, class).map_err(|error| self.throw(thread, &error))?;
        }
        Ok(Some(class))
    }

    /// Loads a supertype of a class that is being defined.
    pub(crate) fn load_supertype(
        &self,
        thread: &mut V::Thread,
        class: Name<V>,
        supertype: Symbol,
    ) -> Result<Class<V>, V::Error> {
        let (loader, name) = class.clone();
        match self.enter(thread, class, Activity::Needs(supertype.clone())) {
            Some(_entered) => self.load(thread, loader, supertype),
            None => Err(self.throw(thread, &words::circularity(name.as_java_str()))),
        }
    }
}
