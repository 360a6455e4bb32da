//! The verifier's questions about other classes, put to a VM or to nobody.
//!
//! The verifier sees them through a trait object, so that it is compiled once and not per VM.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::names::Names;
use super::ty::{ClassName, Type};
use crate::error::error;
use crate::lineage::Clue;
use crate::pool::{MemberRef, Tag};
use crate::{Error, Failure, Hierarchy, JavaStr, JavaString, Result, superclasses};

pub(super) trait Oracle {
    /// Loads the class.
    fn is_interface(&mut self, names: &mut Names, class: ClassName) -> Result<bool>;

    /// Whether `sub` is `class` or extends it. Loads both.
    fn is_subclass(&mut self, names: &mut Names, sub: ClassName, class: ClassName) -> Result<bool>;

    /// The nearest superclass of two classes, neither of which is an interface.
    fn common_superclass(&mut self, names: &mut Names, a: ClassName, b: ClassName) -> Result<Type>;

    /// Whether the class that is being verified has a superclass of this name. Loads nothing.
    fn has_superclass_named(&mut self, name: JavaStr<'_>) -> bool;

    /// Drops a callback's error, because the method has an earlier flaw.
    fn forget_failure(&mut self);

    /// Whether a reference through `class`, a superclass, leads to a protected member of another
    /// run-time package.
    fn is_protected_elsewhere(
        &mut self,
        names: &mut Names,
        class: ClassName,
        member: &MemberRef<'_>,
        search: FieldSearch,
    ) -> Result<bool>;
}

/// Where a field is looked for, on the way up from the class that a reference names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FieldSearch {
    Superclasses,
    AllSupertypes,
}

/// Keeps a callback's error while the verifier unwinds with an ordinary one.
pub(super) struct Parked<E>(Option<E>);

impl<E> Parked<E> {
    fn park(&mut self, error: E) -> Error {
        self.0 = Some(error);
        error!(Linkage, "a callback failed")
    }

    /// What really stopped the verifier, which returned `error`.
    pub fn cause(&mut self, error: Error) -> Failure<E> {
        self.0.take().map_or(Failure::Java(error), Failure::Vm)
    }
}

/// Asks a VM, and remembers its answers for as long as one class is verified.
pub(super) struct AskVm<'a, H: Hierarchy> {
    vm: &'a mut H,
    this: &'a H::Class,
    this_name: JavaStr<'a>,
    /// The note of each name has its position here.
    loaded: Vec<(ClassName, H::Class)>,
    /// One bit for the length of each superclass's name, which rules out most other names.
    superclass_lengths: Option<u64>,
    pub parked: Parked<H::Error>,
}

impl<'a, H: Hierarchy> AskVm<'a, H> {
    pub fn new(vm: &'a mut H, this: &'a H::Class, this_name: JavaStr<'a>) -> Self {
        Self {
            vm,
            this,
            this_name,
            loaded: Vec::new(),
            superclass_lengths: None,
            parked: Parked(None),
        }
    }

    #[inline]
    fn load(&mut self, names: &mut Names, name: ClassName) -> Result<H::Class> {
        match self.loaded.get(*names.note(name) as usize) {
            Some((known, class)) if *known == name => Ok(class.clone()),
            _ => self.ask(names, name),
        }
    }

    #[inline(never)]
    fn ask(&mut self, names: &mut Names, name: ClassName) -> Result<H::Class> {
        let class = match names.get(name) {
            own if own == self.this_name => self.this.clone(),
            other => self.vm.load(self.this, other).map_err(|error| self.parked.park(error))?,
        };
        self.remember(names, name, class.clone());
        Ok(class)
    }

    fn remember(&mut self, names: &mut Names, name: ClassName, class: H::Class) {
        /// Enough for most classes in one allocation.
        const USUAL: usize = 32;
        if self.loaded.is_empty() {
            self.loaded.reserve(USUAL);
        }
        *names.note(name) = self.loaded.len() as u32;
        self.loaded.push((name, class));
    }

    #[inline(never)]
    fn search_superclasses(&mut self, name: JavaStr<'_>) -> bool {
        /// Above this many superclasses, any length may occur.
        const COUNTED: usize = 16;
        let vm = &*self.vm;
        let lengths = self.superclass_lengths.get_or_insert_with(|| {
            let mut above = superclasses::all(vm, self.this).skip(1);
            let lengths =
                above.by_ref().take(COUNTED).fold(0, |all, it| all | length_bit(vm.name(&it)));
            if above.next().is_some() { u64::MAX } else { lengths }
        });
        *lengths & length_bit(name) != 0 && superclasses::named(vm, self.this, name).is_some()
    }

    /// Whether the field is declared by a superinterface of `start`, or of a superclass of it
    /// below `holder`.
    fn interfaces_declare(
        &self,
        start: &H::Class,
        holder: &H::Class,
        field: &MemberRef<'_>,
    ) -> bool {
        let vm = &*self.vm;
        let classes = superclasses::candidates(vm, Some(start.clone()), || Clue::Implements);
        let mut pending: Vec<_> =
            classes.take_while(|class| !superclasses::is_subclass(vm, holder, class)).collect();
        // A handle need not have a hash, and names hardly repeat.
        let mut seen = HashMap::<_, Vec<_>>::new();
        while let Some(class) = pending.pop() {
            for interface in vm.interfaces(&class) {
                let namesakes = seen.entry(Clue::Named(vm.name(&interface)).key()).or_default();
                if !namesakes.contains(&interface) {
                    if vm.field_flags(&interface, field.name, field.descriptor).is_some() {
                        return true;
                    }
                    namesakes.push(interface.clone());
                    pending.push(interface);
                }
            }
        }
        false
    }
}

impl<H: Hierarchy> Oracle for AskVm<'_, H> {
    fn is_interface(&mut self, names: &mut Names, class: ClassName) -> Result<bool> {
        let class = self.load(names, class)?;
        Ok(self.vm.flags(&class).is_interface())
    }

    fn is_subclass(&mut self, names: &mut Names, sub: ClassName, class: ClassName) -> Result<bool> {
        let (class, sub) = (self.load(names, class)?, self.load(names, sub)?);
        Ok(superclasses::is_subclass(self.vm, &sub, &class))
    }

    fn common_superclass(&mut self, names: &mut Names, a: ClassName, b: ClassName) -> Result<Type> {
        let (a, b) = (self.load(names, a)?, self.load(names, b)?);
        let common = superclasses::nearest_shared(self.vm, &a, &b);
        let Some(common) = common.filter(|class| self.vm.superclass(class).is_some()) else {
            return Ok(Type::OBJECT);
        };
        if let Some((known, _)) = self.loaded.iter().find(|(_, class)| *class == common) {
            return Ok(Type::class(*known));
        }
        // To this class's loader its name may mean another class, or none.
        let name = names.add_unlisted(self.vm.name(&common));
        self.remember(names, name, common);
        Ok(Type::class(name))
    }

    fn has_superclass_named(&mut self, name: JavaStr<'_>) -> bool {
        self.superclass_lengths.is_none_or(|lengths| lengths & length_bit(name) != 0)
            && self.search_superclasses(name)
    }

    fn forget_failure(&mut self) {
        self.parked.0 = None;
    }

    fn is_protected_elsewhere(
        &mut self,
        names: &mut Names,
        class: ClassName,
        member: &MemberRef<'_>,
        search: FieldSearch,
    ) -> Result<bool> {
        let start = self.load(names, class)?;
        let is_field = member.tag == Tag::Fieldref;
        let flags_in = if is_field { H::field_flags } else { H::method_flags };
        let clue = || Clue::Declares(member.name, member.descriptor);
        let declared =
            superclasses::candidates(self.vm, Some(start.clone()), clue).find_map(|class| {
                Some((flags_in(self.vm, &class, member.name, member.descriptor)?, class))
            });
        let Some((flags, holder)) = declared else { return Ok(false) };
        if !flags.is_protected() || self.vm.same_package(self.this, &holder) {
            return Ok(false);
        }
        let hidden = is_field
            && search == FieldSearch::AllSupertypes
            && self.interfaces_declare(&start, &holder, member);
        Ok(!hidden && start != *self.this && superclasses::is_subclass(self.vm, self.this, &start))
    }
}

fn length_bit(name: JavaStr<'_>) -> u64 {
    1 << (name.len() % 64)
}

/// Loads nothing, and lets every class pass for every other. Merges go to a function.
pub(super) struct Trusting<F, E> {
    merge: F,
    pub parked: Parked<E>,
}

impl<F, E> Trusting<F, E> {
    pub fn new(merge: F) -> Self {
        Self { merge, parked: Parked(None) }
    }
}

impl<F, E> Oracle for Trusting<F, E>
where
    F: FnMut(JavaStr<'_>, JavaStr<'_>) -> Result<JavaString, E>,
{
    fn is_interface(&mut self, _: &mut Names, _: ClassName) -> Result<bool> {
        Ok(false)
    }

    fn is_subclass(&mut self, _: &mut Names, _: ClassName, _: ClassName) -> Result<bool> {
        Ok(true)
    }

    fn common_superclass(&mut self, names: &mut Names, a: ClassName, b: ClassName) -> Result<Type> {
        let common =
            (self.merge)(names.get(a), names.get(b)).map_err(|error| self.parked.park(error))?;
        Ok(Type::class(names.intern(common.as_java_str())))
    }

    fn has_superclass_named(&mut self, _: JavaStr<'_>) -> bool {
        false
    }

    fn forget_failure(&mut self) {
        self.parked.0 = None;
    }

    fn is_protected_elsewhere(
        &mut self,
        _: &mut Names,
        _: ClassName,
        _: &MemberRef<'_>,
        _: FieldSearch,
    ) -> Result<bool> {
        Ok(false)
    }
}
