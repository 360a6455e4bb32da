//! Comparing two versions of a catalogue.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use super::entry::Entry;
use super::table::Catalog;

/// One way in which a tracepoint differs between two catalogues. It prints as a sentence.
#[derive(Clone, Debug)]
pub struct Change {
    breaking: bool,
    description: String,
}

impl Change {
    /// Whether a trace written with one catalogue is misread with the other.
    pub fn is_breaking(&self) -> bool {
        self.breaking
    }
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.description)
    }
}

impl Catalog {
    /// What became of this catalogue's ids in a later version.
    ///
    /// An id that is gone, has moved or stores other arguments is a breaking change. A new name or
    /// kind is listed, but harmless. New tracepoints at the end and new wording are not listed.
    pub fn changes_in(&self, new: &Catalog) -> Vec<Change> {
        let mut changes = Vec::new();
        for component in &self.names {
            match new.components.get(component) {
                Some(new) => compare(component, &self.components[component], new, &mut changes),
                // A .dat file has no line for a component without tracepoints.
                None if self.components[component].is_empty() => {}
                None => {
                    let description = format!("the component {component} is gone");
                    changes.push(Change { breaking: true, description });
                }
            }
        }
        changes
    }
}

type Entries = BTreeMap<u16, Entry>;

fn compare(component: &str, old: &Entries, new: &Entries, changes: &mut Vec<Change>) {
    let (old_ids, new_ids) = (ids_by_name(old), ids_by_name(new));
    for (id, before) in old {
        let after = new.get(id);
        let renamed = after.is_none_or(|after| after.name != before.name);
        // An old name that now has an id which it did not have before has moved there.
        let moved_to = new_ids.get(before.name()).filter(|&new_id| {
            renamed && old.get(new_id).is_none_or(|there| there.name != before.name)
        });
        let (breaking, what) = match (after, moved_to) {
            (_, Some(new_id)) => (true, format!("has moved to {component}.{new_id}")),
            (None, None) => (true, "is gone; mark it Obsolete instead".to_owned()),
            (Some(after), None) if renamed && old_ids.contains_key(after.name()) => {
                (true, format!("has lost its id to {}", after.name))
            }
            (Some(after), None) if !stored_alike(before, after) => {
                let (from, to) = (before.template(), after.template());
                (true, format!("has changed its arguments, from \"{from}\" to \"{to}\""))
            }
            (Some(after), None) if renamed => (false, format!("is now called {}", after.name)),
            (Some(after), None) if after.kind != before.kind => {
                (false, format!("is now a {}", after.kind.keyword()))
            }
            (Some(_), None) => continue,
        };
        let description = format!("{component}.{id} {} {what}", before.name);
        changes.push(Change { breaking, description });
    }
}

fn ids_by_name(entries: &Entries) -> HashMap<&str, u16> {
    entries.iter().map(|(id, entry)| (entry.name(), *id)).collect()
}

fn stored_alike(one: &Entry, other: &Entry) -> bool {
    one.args().map(|arg| arg.codes()).eq(other.args().map(|arg| arg.codes()))
}
