//! Problems that many classes share, gathered so that each is told once.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub(super) struct Groups {
    groups: BTreeMap<String, Group>,
    places_kept: usize,
}

#[derive(Default)]
pub(super) struct Group {
    /// Those of the first problem.
    pub details: Vec<String>,
    /// The first few.
    pub places: Vec<String>,
    pub problems: usize,
    pub classes: usize,
    last_class: Option<usize>,
}

impl Groups {
    pub(super) fn keeping(places_kept: usize) -> Self {
        Self { groups: BTreeMap::new(), places_kept }
    }

    /// The problems of one class, which is given by its number, must come together.
    pub(super) fn add(
        &mut self,
        key: &str,
        class: usize,
        details: &[Cow<'_, str>],
        place: impl FnOnce() -> String,
    ) {
        let group = self.groups.entry(key.to_owned()).or_insert_with(|| Group {
            details: details.iter().map(ToString::to_string).collect(),
            ..Group::default()
        });
        group.problems += 1;
        group.classes += usize::from(group.last_class != Some(class));
        group.last_class = Some(class);
        if group.places.len() < self.places_kept {
            group.places.push(place());
        }
    }

    pub(super) fn largest_first(&self) -> Vec<(&String, &Group)> {
        let mut groups = Vec::from_iter(&self.groups);
        groups.sort_by_key(|(_, group)| Reverse(group.classes));
        groups
    }
}
