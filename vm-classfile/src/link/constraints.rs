//! Loader constraints (JVMS 5.3.4).

use alloc::vec::Vec;
use core::hash::Hash;

use hashbrown::{HashMap, HashSet};

use super::Reason;
use crate::descriptor::{FieldType, MethodDescriptor};
use crate::error::error;
use crate::{Error, JavaStr, JavaString, Result};

/// The types in a field or method descriptor on which two loaders must agree: each as the
/// descriptor has it, and the class of its elements. A malformed descriptor has none.
pub fn constrained_types(
    descriptor: JavaStr<'_>,
) -> impl Iterator<Item = (JavaStr<'_>, JavaStr<'_>)> {
    let is_method = descriptor.as_bytes().starts_with(b"(");
    let method = is_method.then(|| MethodDescriptor::parse(descriptor).ok()).flatten();
    let field = (!is_method).then(|| FieldType::parse(descriptor).ok()).flatten();
    let parts = method.into_iter().flat_map(|it| it.parameters().chain(it.result())).chain(field);
    parts.filter_map(|part| part.class_name().zip(part.element().class_name()))
}

/// Which loaders must agree on which names. A VM with one loader needs none of this, and
/// `vm-loader` does it all.
///
/// `L` identifies a loader. The table holds no class, so it keeps none alive. Its methods take a
/// function `loaded`, which gives the class that a loader has recorded for a name, and must not
/// load. A VM with threads calls them under the lock that guards those records.
/// Their errors know no class that made the reference: add it with [`Error::in_class`].
///
/// ```
/// use vm_classfile::JavaStr;
/// use vm_classfile::link::LoaderConstraints;
///
/// // The loader "app" has class number 1 for the name Key, and "plugin" has none yet.
/// let loaded = |loader: &&str, _: JavaStr<'_>| (*loader == "app").then_some(1);
/// let mut constraints = LoaderConstraints::new();
/// constraints.require(JavaStr::new(b"(LKey;)V"), [&"app", &"plugin"], loaded)?;
/// assert!(constraints.check(&"plugin", JavaStr::new(b"Key"), &1, loaded).is_ok());
/// assert!(constraints.check(&"plugin", JavaStr::new(b"Key"), &2, loaded).is_err());
/// # Ok::<(), vm_classfile::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LoaderConstraints<L> {
    /// For each name, disjoint groups of at least two loaders.
    groups: HashMap<JavaString, Vec<HashSet<L>>>,
}

impl<L: Clone + Eq + Hash> LoaderConstraints<L> {
    /// A table without constraints.
    pub fn new() -> Self {
        Self { groups: HashMap::new() }
    }

    /// Demands that two loaders agree on each class in a field or method descriptor.
    ///
    /// Call it with the loaders of the user and of the declaring class when a member is resolved,
    /// and for each of a class's [`overrides`](super::Tables::overrides) when it is prepared.
    pub fn require<C: Eq>(
        &mut self,
        descriptor: JavaStr<'_>,
        [a, b]: [&L; 2],
        loaded: impl Fn(&L, JavaStr<'_>) -> Option<C>,
    ) -> Result<()> {
        if a == b {
            return Ok(());
        }
        constrained_types(descriptor).try_for_each(|(_, name)| self.join(name, [a, b], &loaded))
    }

    /// Checks that a loader may record `class` for a name. Call it just before it does.
    pub fn check<C: Eq>(
        &self,
        loader: &L,
        name: JavaStr<'_>,
        class: &C,
        loaded: impl Fn(&L, JavaStr<'_>) -> Option<C>,
    ) -> Result<()> {
        let agreed =
            self.group(name, loader).and_then(|it| it.iter().find_map(|l| loaded(l, name)));
        if agreed.is_some_and(|agreed| agreed != *class) {
            return Err(violation("another loader has a different class", name));
        }
        Ok(())
    }

    /// Drops all that is known about a loader. Loaders that it tied together stay tied.
    pub fn forget(&mut self, loader: &L) {
        self.groups.retain(|_, groups| {
            groups.retain_mut(|group| !group.remove(loader) || group.len() > 1);
            !groups.is_empty()
        });
    }

    /// Whether there is no constraint.
    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    fn group(&self, name: JavaStr<'_>, loader: &L) -> Option<&HashSet<L>> {
        self.groups.get(name.as_bytes())?.iter().find(|group| group.contains(loader))
    }

    fn join<C: Eq>(
        &mut self,
        name: JavaStr<'_>,
        pair: [&L; 2],
        loaded: impl Fn(&L, JavaStr<'_>) -> Option<C>,
    ) -> Result<()> {
        if self.group(name, pair[0]).is_some_and(|group| group.contains(pair[1])) {
            return Ok(());
        }
        let [a, b] = pair.map(|loader| {
            let in_group = || self.group(name, loader)?.iter().find_map(|it| loaded(it, name));
            loaded(loader, name).or_else(in_group)
        });
        if a.zip(b).is_some_and(|(a, b)| a != b) {
            return Err(violation("two loaders have different classes", name));
        }
        let groups = self.groups.entry(name.into()).or_default();
        let [a, b] = pair.map(|loader| match groups.iter().position(|it| it.contains(loader)) {
            Some(index) => groups.swap_remove(index),
            None => HashSet::from([loader.clone()]),
        });
        let (mut larger, smaller) = if a.len() < b.len() { (b, a) } else { (a, b) };
        larger.extend(smaller);
        groups.push(larger);
        Ok(())
    }
}

#[cold]
fn violation(what: &str, name: JavaStr<'_>) -> Error {
    error!(Linkage, "loader constraint violation: {what} {name}")
        .refusing_class(Reason::LoaderConstraint, name)
}

impl<L: Clone + Eq + Hash> Default for LoaderConstraints<L> {
    fn default() -> Self {
        Self::new()
    }
}
