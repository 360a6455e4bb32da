//! Whether an error that a handler keeps is thrown later.

use hashbrown::{HashMap, HashSet};
use vm_classfile::link::{Declaration, Members};
use vm_classfile::pool::Tag;
use vm_classfile::{CodeOffset, JavaString, PoolIndex};

use super::caught::Caught;
use super::errors::{Endings, Keeper, Pursuit};
use super::trace::{Fuel, Handlers, Outcome, Routine};
use super::values::{May, State};
use crate::sweep::{ClassId, Classes};

/// Through how many fields and results an error is followed.
const MAX_HANDOVERS: usize = 3;

/// Those of the keepers whose error ends one of these methods, which are given for each class.
pub(in crate::sweep) fn thrown_later(
    classes: &mut Classes<'_>,
    keepers: impl IntoIterator<Item = Keeper>,
    readers: &HashMap<ClassId, Vec<usize>>,
) -> HashSet<Keeper> {
    let mut frontier = HashSet::<Keeper>::from_iter(keepers);
    let (mut seen, mut thrown, mut handovers) = (frontier.clone(), HashSet::new(), Vec::new());
    for _ in 0..MAX_HANDOVERS {
        let mut next = HashSet::new();
        for (routine, source) in reads(classes, &frontier, readers) {
            match endings(classes, routine, source).filter(Endings::is_survived) {
                Some(Endings { keepers, .. }) => {
                    handovers.extend(keepers.iter().map(|&to| (source, to)));
                    next.extend(keepers.into_iter().filter(|&it| seen.insert(it)));
                }
                None => _ = thrown.insert(source),
            }
        }
        frontier = next;
    }
    for _ in 0..MAX_HANDOVERS {
        let sources =
            Vec::from_iter(handovers.iter().filter(|it| thrown.contains(&it.1)).map(|it| it.0));
        thrown.extend(sources);
    }
    thrown
}

fn reads<'a>(
    classes: &mut Classes<'a>,
    keepers: &HashSet<Keeper>,
    readers: &HashMap<ClassId, Vec<usize>>,
) -> Vec<(Routine<'a>, Keeper)> {
    let signature = |keeper: &Keeper| {
        let declared = match keeper {
            Keeper::Field(class, position) => classes.field(class, *position),
            Keeper::ResultOf(class, position) => classes.method(class, *position),
        };
        let Declaration { name, descriptor, .. } = declared.unwrap_or_default();
        (JavaString::from(name), JavaString::from(descriptor))
    };
    let owned = Vec::from_iter(keepers.iter().map(signature));
    let signatures: HashSet<_> = owned
        .iter()
        .map(|(name, descriptor)| (name.as_java_str(), descriptor.as_java_str()))
        .collect();
    let mut found = Vec::new();
    for (&class, positions) in readers.iter().filter(|_| !keepers.is_empty()) {
        let Ok(pool) = classes.file(class).map(|it| it.pool()) else { continue };
        // Few classes name a keeper, and the pool tells that sooner than the code.
        let indices = (1..pool.count() as u16).map(PoolIndex);
        let pairs = indices.filter(|&it| pool.tag(it) == Some(Tag::NameAndType));
        if !pairs.flat_map(|it| pool.name_and_type(it)).any(|it| signatures.contains(&it)) {
            continue;
        }
        let is_named = |index| {
            pool.member(index).is_ok_and(|it| signatures.contains(&(it.name, it.descriptor)))
        };
        for &position in positions {
            let Some(routine) = Routine::at(classes, class, position) else { continue };
            let uses = routine.instructions().filter(|it| it.pool_index().is_some_and(is_named));
            let read: HashSet<_> =
                uses.filter_map(|it| Keeper::of(routine.resolve(classes, &it)?)).collect();
            found.extend(read.intersection(keepers).map(|&it| (routine, it)));
        }
    }
    found
}

/// What a method does if it finds the error, and would not do if it found null.
fn endings(classes: &mut Classes<'_>, routine: Routine<'_>, source: Keeper) -> Option<Endings> {
    let fuel = &Fuel::default();
    let mut pursuit = Pursuit { classes, fuel, error: Caught::ALL, source: Some(source) };
    let usual = routine.trace(Handlers::LeftOut, fuel, |it, _, _| {
        if pursuit.reads_source(routine, it) { Outcome::Gives(May::NULL) } else { Outcome::Usual }
    })?;
    let start = (CodeOffset(0), State::entering(routine.method, []));
    pursuit.run(routine, start, &|it| usual.passes(it))
}
