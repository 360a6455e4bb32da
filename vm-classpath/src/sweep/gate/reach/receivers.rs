//! Which objects a virtual call must be tried on.
//!
//! Trying each call on each object of its type costs their product. So the objects stand in a row,
//! relatives side by side, and one set of supertypes is moved along it. A call selects the same method
//! as on the object before, unless a type that declares its signature has entered or left that set. It
//! is tried only at the start of each such run.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::quality::FixedState;
use hashbrown::{HashMap, HashSet};
use vm_classfile::link::Members;
use vm_classfile::{Hierarchy, JavaStr};

use super::graph::{Node, NodeId, Selector};
use crate::sweep::{ClassId, Classes};

/// Signatures that share one only cut more runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key(u64);

impl Key {
    fn of(name: JavaStr<'_>, descriptor: JavaStr<'_>) -> Self {
        Self(FixedState::default().hash_one((name.as_bytes(), descriptor.as_bytes())))
    }

    fn called_by(classes: &Classes<'_>, selector: &Selector) -> Self {
        let method = &selector.call.method;
        let declared = classes.method(method.class(), method.position()).unwrap_or_default();
        Self::of(declared.name, declared.descriptor)
    }
}

/// The places in the row where something changes, and the selectors that wait for the next.
#[derive(Default)]
struct Marks {
    places: Vec<usize>,
    selectors: Vec<NodeId>,
}

impl Marks {
    fn add(&mut self, place: usize, due: &mut Vec<NodeId>) {
        due.append(&mut self.selectors);
        self.places.extend(Some(place).filter(|it| self.places.last() != Some(it)));
    }

    /// How many lie at or before a place.
    fn up_to(&self, place: usize) -> usize {
        self.places.partition_point(|&it| it <= place)
    }

    fn after(&self, place: usize) -> Option<usize> {
        self.places.get(self.up_to(place)).copied()
    }
}

struct Type {
    parents: Vec<ClassId>,
    signatures: Vec<Key>,
    /// What it costs to bring it and its heaviest line of supertypes into the set.
    weight: usize,
    /// How many in the set have it as their parent, and the last object if it is its own.
    holders: usize,
}

#[derive(Default)]
pub(super) struct Receivers {
    pub row: Vec<NodeId>,
    types: HashMap<ClassId, Type>,
    /// A type enters the set and leaves it by turns.
    spans: HashMap<ClassId, Marks>,
    changes: HashMap<Key, Marks>,
    /// What the last object holds in the set, and declares by itself.
    last: (Vec<ClassId>, Vec<Key>),
    /// The types in the set that are the JDK's.
    of_jdk: Vec<ClassId>,
    /// For each selector, how much of the row it has seen, and the type that it has left to another.
    paused: HashMap<NodeId, (usize, Option<ClassId>)>,
    due: Vec<NodeId>,
}

/// What is to be done after new objects and selectors have come.
pub(super) struct Due {
    /// Each with the first place that it has not seen.
    pub selectors: Vec<(NodeId, usize)>,
    /// Each with those of its types that are the JDK's.
    pub objects: Vec<(NodeId, Vec<ClassId>)>,
}

/// Those of one selector. The last may grow with the row.
pub(super) struct Runs<'r> {
    spans: &'r Marks,
    changes: &'r Marks,
    end: usize,
}

impl Runs<'_> {
    pub(super) fn at(&self, start: usize) -> Range<usize> {
        let ends = [self.spans, self.changes].into_iter().filter_map(|it| it.after(start));
        start..ends.min().unwrap_or(self.end)
    }

    /// The first that starts at this place or later.
    pub(super) fn first_from(&self, place: usize) -> Option<Range<usize>> {
        let is_inside = |place| self.spans.up_to(place) % 2 == 1;
        let start = match place.checked_sub(1) {
            Some(before) if is_inside(before) => self.at(before).end,
            _ => place,
        };
        let start = if is_inside(start) { start } else { self.spans.after(start)? };
        (start < self.end).then(|| self.at(start))
    }
}

impl Receivers {
    /// Takes in the objects and the selectors among these nodes.
    pub(super) fn add(&mut self, classes: &Classes<'_>, nodes: &[Node], new: Range<usize>) -> Due {
        let new = || new.clone().map(|it| (NodeId(it as u32), &nodes[it]));
        let objects = new().filter_map(|(id, node)| Some((id, *node.own_types().first()?)));
        let objects = self.in_order(classes, objects.collect());

        let objects = objects.into_iter().map(|id| {
            self.push(classes, id, &nodes[id.index()]);
            (id, self.of_jdk.clone())
        });
        let objects = objects.collect();

        let mut old = std::mem::take(&mut self.due);
        old.sort_unstable();
        old.dedup();
        let resume = |id| match self.paused[&id] {
            (seen, None) => Some((id, seen)),
            (seen, Some(left)) => Some((id, self.end_of(left, seen - 1)?)),
        };
        let mut selectors = Vec::from_iter(old.into_iter().filter_map(resume));
        selectors.extend(new().filter(|it| matches!(it.1, Node::Selector(_))).map(|it| (it.0, 0)));
        Due { selectors, objects }
    }

    /// A selector has seen the whole row. It is due again when a run starts, but not before the
    /// objects end that it has `left` to a selector of that subtype.
    pub(super) fn pause(
        &mut self,
        classes: &Classes<'_>,
        id: NodeId,
        selector: &Selector,
        left: Option<ClassId>,
    ) {
        self.paused.insert(id, (self.row.len(), left));
        self.spans.entry(left.unwrap_or(selector.named)).or_default().selectors.push(id);
        if left.is_none() {
            self.changes.entry(Key::called_by(classes, selector)).or_default().selectors.push(id);
        }
    }

    /// Whether some object has this type.
    pub(super) fn have_type(&self, class: ClassId) -> bool {
        self.types.contains_key(&class)
    }

    /// Where the objects of a type end that stand around a place, unless the row ends first.
    pub(super) fn end_of(&self, class: ClassId, place: usize) -> Option<usize> {
        self.spans.get(&class)?.after(place)
    }

    pub(super) fn runs(&self, classes: &Classes<'_>, selector: &Selector) -> Runs<'_> {
        static NONE: Marks = Marks { places: Vec::new(), selectors: Vec::new() };
        Runs {
            spans: self.spans.get(&selector.named).unwrap_or(&NONE),
            changes: self.changes.get(&Key::called_by(classes, selector)).unwrap_or(&NONE),
            end: self.row.len(),
        }
    }

    /// Depth first, in the tree of each type's heaviest parent. Its roots are in the set already.
    fn in_order(&mut self, classes: &Classes<'_>, objects: Vec<(NodeId, ClassId)>) -> Vec<NodeId> {
        let (mut roots, mut seen) = (Vec::new(), HashSet::new());
        let mut below = HashMap::<ClassId, (Vec<NodeId>, Vec<ClassId>)>::new();
        for (id, mut class) in objects {
            self.learn(classes, class);
            below.entry(class).or_default().0.push(id);
            while seen.insert(class) {
                let Type { parents, holders, .. } = &self.types[&class];
                match parents
                    .iter()
                    .max_by_key(|&it| self.types[it].weight)
                    .filter(|_| *holders == 0)
                {
                    Some(&parent) => below
                        .entry(parent)
                        .or_default()
                        .1
                        .push(std::mem::replace(&mut class, parent)),
                    None => roots.push(class),
                }
            }
        }
        roots.sort_by_key(|it| self.types[it].weight);
        let mut order = Vec::new();
        while let Some(class) = roots.pop() {
            let (objects, mut heirs) = below.remove(&class).unwrap_or_default();
            // Along a chain, objects then come from the top down.
            heirs.sort_by_key(|it| !below[it].1.is_empty());
            order.extend(objects);
            roots.extend(heirs.into_iter().rev());
        }
        order
    }

    /// Makes a [`Type`] of a class and of each supertype.
    fn learn(&mut self, classes: &Classes<'_>, class: ClassId) {
        let mut pending = vec![(class, false)];
        while let Some((class, are_parents_known)) = pending.pop() {
            if self.types.contains_key(&class) {
                continue;
            }
            let parents = classes.superclass(&class).into_iter().chain(classes.interfaces(&class));
            if !are_parents_known {
                pending.push((class, true));
                pending.extend(parents.map(|it| (it, false)));
                continue;
            }
            let methods = (0..).map_while(|position| classes.method(&class, position));
            let named = methods.filter(|it| !it.name.as_bytes().starts_with(b"<"));
            let signatures = Vec::from_iter(named.map(|it| Key::of(it.name, it.descriptor)));
            let parents = Vec::from_iter(parents);
            let above = parents.iter().map(|it| self.types[it].weight).max().unwrap_or(0);
            let weight = 1 + parents.len() + signatures.len() + above;
            self.types.insert(class, Type { parents, signatures, weight, holders: 0 });
        }
    }

    fn push(&mut self, classes: &Classes<'_>, id: NodeId, object: &Node) {
        let (place, own) = (self.row.len(), object.own_types().to_vec());
        let declared = match object {
            Node::Lambda(it) => Vec::from_iter(
                it.descriptors
                    .iter()
                    .map(|descriptor| Key::of(it.name.as_java_str(), descriptor.as_java_str())),
            ),
            _ => Vec::new(),
        };
        own.iter().for_each(|&class| self.learn(classes, class));
        let (left, undeclared) = std::mem::replace(&mut self.last, (own.clone(), declared.clone()));
        for key in declared.into_iter().chain(undeclared) {
            self.changes.entry(key).or_default().add(place, &mut self.due);
        }
        // In this order, what both objects have stays.
        self.shift(classes, own, 1);
        self.shift(classes, left, -1);
        self.row.push(id);
    }

    /// Gives each of these types one holder more, or less.
    fn shift(&mut self, classes: &Classes<'_>, mut pending: Vec<ClassId>, by: isize) {
        let place = self.row.len();
        while let Some(class) = pending.pop() {
            let Some(it) = self.types.get_mut(&class) else { continue };
            let was_out = it.holders == 0;
            it.holders = it.holders.saturating_add_signed(by);
            if was_out == (it.holders == 0) {
                continue;
            }
            pending.extend(&it.parents);
            self.spans.entry(class).or_default().add(place, &mut self.due);
            for &key in &it.signatures {
                self.changes.entry(key).or_default().add(place, &mut self.due);
            }
            if classes.is_from_jdk(class) {
                self.of_jdk.retain(|&it| it != class);
                self.of_jdk.extend(was_out.then_some(class));
            }
        }
    }
}
