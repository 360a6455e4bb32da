//! From declarations to a graph, as `java.lang.ModuleLayer` does it.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::declaration::{Declaration, Grant, Kind};
use super::graph::{Audience, Graph, ModuleId};
use crate::{AccessFlags, JavaString};

type Layer<'a> = HashMap<&'a JavaString, (ModuleId, &'a Declaration)>;

impl Graph {
    /// Adds modules with all the edges that they declare among themselves, and gives their ids by
    /// name. An edge to a module that is not among them is left out.
    pub fn add_layer<'a>(
        &mut self,
        modules: impl IntoIterator<Item = &'a Declaration>,
    ) -> BTreeMap<JavaString, ModuleId> {
        let added = Vec::from_iter(
            modules.into_iter().map(|it| (self.add_named(it.name.clone(), it.kind), it)),
        );
        self.connect(added.iter().copied());
        added.into_iter().map(|(id, module)| (module.name.clone(), id)).collect()
    }

    /// Adds those edges between modules that are in the graph already.
    pub fn connect<'a>(&mut self, modules: impl IntoIterator<Item = (ModuleId, &'a Declaration)>) {
        let layer: Layer<'_> = modules.into_iter().map(|(id, it)| (&it.name, (id, it))).collect();
        for &(id, module) in layer.values() {
            for read in read_by(module, &layer) {
                self.add_read(id, Audience::Module(read));
            }
            for export in &module.exports {
                audiences(export, &layer).for_each(|to| self.add_export(id, &export.package, to));
            }
            for open in &module.opens {
                audiences(open, &layer).for_each(|to| self.add_open(id, &open.package, to));
            }
        }
    }
}

/// What a module requires, and what those pass on.
fn read_by(reader: &Declaration, layer: &Layer<'_>) -> HashSet<ModuleId> {
    let mut pending = Vec::from_iter(reader.requires.iter().map(|it| &it.module));
    let (mut read, mut reads_automatic) = (HashSet::new(), false);
    while let Some(name) = pending.pop() {
        let Some((_, module)) = layer.get(name).filter(|(id, _)| read.insert(*id)) else {
            continue;
        };
        let passed_on =
            module.requires.iter().filter(|it| it.flags.contains(AccessFlags::TRANSITIVE));
        pending.extend(passed_on.map(|it| &it.module));
        reads_automatic |= module.kind == Kind::Automatic;
    }
    if reads_automatic {
        // An automatic module passes on all the others.
        read.extend(layer.values().filter(|it| it.1.kind == Kind::Automatic).map(|it| it.0));
    }
    read
}

fn audiences(grant: &Grant, layer: &Layer<'_>) -> impl Iterator<Item = Audience> {
    let named = grant.to.iter().filter_map(|name| Some(Audience::Module(layer.get(name)?.0)));
    grant.to.is_empty().then_some(Audience::Everyone).into_iter().chain(named)
}
