//! Finds the shadowed copy of a class that has a member which the copy in use lacks.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use vm_classfile::link::{self, Declaration};
use vm_classfile::{ClassFile, Hierarchy, JavaStr, JavaString};

use crate::sweep::{ClassId, Classes};

/// The most copies and supertypes that one search walks. Past that it uses an index.
const WALKED: usize = 256;

/// What one worker has learnt about the copies of classes.
#[derive(Debug, Default)]
pub(in crate::sweep) struct Copies {
    by_name: HashMap<JavaString, Arc<[ClassId]>>,
    /// The classes in use whose shadowed copies, and those of their supertypes, are indexed.
    indexed: HashSet<ClassId>,
    /// By the hash of a member: a class in use, and a shadowed copy of it that declares one.
    by_member: HashMap<u64, Vec<(ClassId, ClassId)>>,
}

impl Copies {
    /// Every copy of a class, in the order of search.
    pub(super) fn of(&mut self, classes: &Classes<'_>, name: JavaStr<'_>) -> Arc<[ClassId]> {
        if let Some(known) = self.by_name.get(name.as_bytes()) {
            return known.clone();
        }
        let copies: Arc<[_]> = classes.world.copies(name).unwrap_or_default().into();
        self.by_name.insert(name.into(), copies.clone());
        copies
    }

    /// The shadowed copies, of `class` or of its supertypes, with which it would have the member.
    pub(super) fn with_member(
        &mut self,
        classes: &Classes<'_>,
        class: ClassId,
        member: Declaration<'_>,
    ) -> Vec<ClassId> {
        self.walk(classes, class, member).unwrap_or_else(|| self.look_up(classes, class, member))
    }

    /// Searches through the supertypes of every copy of every class on the way, if they are few.
    fn walk(
        &mut self,
        classes: &Classes<'_>,
        class: ClassId,
        member: Declaration<'_>,
    ) -> Option<Vec<ClassId>> {
        let mut pending = VecDeque::from([(classes.name(&class), None)]);
        let (mut seen, mut found, mut steps_left) = (HashSet::new(), Vec::new(), WALKED);
        while let Some((name, via)) = pending.pop_front() {
            if !seen.insert(name) {
                continue;
            }
            let copies = self.of(classes, name);
            steps_left = steps_left.checked_sub(copies.len())?;
            for (rank, &copy) in copies.iter().enumerate() {
                let Ok(file) = classes.file(copy) else { continue };
                let shadowed = via.or((rank > 0).then_some(copy));
                if declares(classes, copy, member) {
                    found.extend(shadowed);
                } else if member.name != "<init>" {
                    steps_left = steps_left.checked_sub(file.interfaces().len())?;
                    pending.extend(supertypes(file).map(|supertype| (supertype, shadowed)));
                }
            }
        }
        found.dedup();
        Some(found)
    }

    /// Unlike the walk, this misses what only a shadowed copy inherits.
    fn look_up(
        &mut self,
        classes: &Classes<'_>,
        class: ClassId,
        member: Declaration<'_>,
    ) -> Vec<ClassId> {
        self.index(classes, class);
        let key = self.by_member.hasher().hash_one((member.name, member.descriptor));
        let is_inherited =
            |used| member.name != "<init>" && link::is_subtype(classes, &class, used);
        let candidates = self.by_member.get(&key).into_iter().flatten();
        let mut found: Vec<_> = candidates
            .filter(|(used, copy)| {
                (*used == class || is_inherited(used)) && declares(classes, *copy, member)
            })
            .map(|&(_, copy)| copy)
            .collect();
        // The order of the index depends on what this worker has met before.
        found.sort_by_key(|&copy| classes.world.name(copy));
        found
    }

    fn index(&mut self, classes: &Classes<'_>, class: ClassId) {
        let mut pending = vec![class];
        while let Some(used) = pending.pop() {
            if !self.indexed.insert(used) {
                continue;
            }
            pending.extend(classes.interfaces(&used).chain(classes.superclass(&used)));
            let copies = self.of(classes, classes.name(&used));
            for &copy in copies.iter().filter(|&&it| it != used && classes.file(it).is_ok()) {
                for (name, descriptor, _) in classes.members(copy).all() {
                    let key = self.by_member.hasher().hash_one((name, descriptor));
                    self.by_member.entry(key).or_default().push((used, copy));
                }
            }
        }
    }
}

fn declares(classes: &Classes<'_>, class: ClassId, member: Declaration<'_>) -> bool {
    classes.members(class).flags(member.name, member.descriptor).is_some()
}

fn supertypes<'a>(file: &'a ClassFile<'_>) -> impl Iterator<Item = JavaStr<'a>> {
    file.superclass_name().into_iter().chain(file.interface_names())
}
