//! Follows each path to the module that defines what it names.

use std::collections::BTreeMap;

use super::scan::Mention;
use super::tree::{ModuleId, ROOT, Tree};

/// For each pair of a file and another file that it imports from, the first such mention.
pub type Imports = BTreeMap<(ModuleId, ModuleId), Mention>;

#[derive(Clone, Copy)]
enum Meaning {
    Module(ModuleId),
    ItemOf(ModuleId),
}

pub fn imports(tree: &Tree) -> Imports {
    let mut resolver = Resolver { tree, pending: Vec::new() };
    let mut imports = Imports::new();
    for (id, module) in tree.modules.iter().enumerate() {
        let mut add = |mention: &Mention, home: ModuleId| {
            let files = (module.owner, tree.modules[home].owner);
            if files.0 != files.1 && imports.get(&files).is_none_or(|it| mention.line < it.line) {
                imports.insert(files, mention.clone());
            }
        };
        for import in &module.scan.uses {
            // To hand on what a child defines is not to use it.
            let is_handed_on = |home| import.is_reexport && tree.ancestry(home).contains(&id);
            let homes = resolver.homes(id, &import.mention.path).into_iter();
            homes.filter(|&home| !is_handed_on(home)).for_each(|home| add(&import.mention, home));
        }
        for mention in &module.scan.mentions {
            resolver.homes(id, &mention.path).into_iter().for_each(|home| add(mention, home));
        }
        for call in &module.scan.macro_calls {
            // `#[macro_use]` needs no import. A name that several modules define is left out.
            if let [home] = resolver.macro_homes(&call.path[0])[..] {
                add(call, home);
            }
        }
    }
    imports
}

struct Resolver<'a> {
    tree: &'a Tree,
    /// The look-ups under way, since globs and `use name;` lead back to themselves.
    pending: Vec<(ModuleId, &'a str)>,
}

impl<'a> Resolver<'a> {
    /// The modules that define the item. There are none for a module, or another crate's item.
    fn homes(&mut self, from: ModuleId, path: &'a [String]) -> Vec<ModuleId> {
        let home = |meaning| if let Meaning::ItemOf(home) = meaning { Some(home) } else { None };
        self.resolve(from, path).into_iter().filter_map(home).collect()
    }

    fn macro_homes(&self, name: &str) -> Vec<ModuleId> {
        let modules = self.tree.modules.iter().enumerate();
        modules.filter(|(_, it)| it.scan.macros.contains(name)).map(|(id, _)| id).collect()
    }

    fn resolve(&mut self, from: ModuleId, path: &'a [String]) -> Vec<Meaning> {
        let mut meanings = vec![Meaning::Module(from)];
        for (position, name) in path.iter().enumerate() {
            // In `parse::parse`, the first word is the module, even if the function is in scope.
            if meanings.iter().any(|it| matches!(it, Meaning::Module(_))) {
                meanings.retain(|it| matches!(it, Meaning::Module(_)));
            }
            let step = |meaning| match meaning {
                Meaning::Module(module) => self.step(module, name, position > 0),
                item => vec![item],
            };
            meanings = meanings.into_iter().flat_map(step).collect();
        }
        meanings
    }

    fn step(&mut self, module: ModuleId, name: &'a str, is_qualified: bool) -> Vec<Meaning> {
        match name {
            "crate" => vec![Meaning::Module(ROOT)],
            "self" => vec![Meaning::Module(module)],
            "super" => Vec::from_iter(self.tree.modules[module].parent.map(Meaning::Module)),
            _ => self.look_up(module, name).unwrap_or_else(|| {
                // What a module is asked for and does not show is an exported macro, or generated.
                match &self.macro_homes(name)[..] {
                    _ if !is_qualified => Vec::new(),
                    [] => vec![Meaning::ItemOf(module)],
                    homes => homes.iter().copied().map(Meaning::ItemOf).collect(),
                }
            }),
        }
    }

    /// `None` if the module has no such name. It has no meaning if it is from another crate.
    fn look_up(&mut self, module: ModuleId, name: &'a str) -> Option<Vec<Meaning>> {
        let scan = &self.tree.modules[module].scan;
        let children = self.tree.children(module, name).into_iter().map(Meaning::Module);
        let defined = scan.definitions.contains(name).then_some(Meaning::ItemOf(module));
        let own: Vec<_> = children.chain(defined).collect();
        let mut found = (!own.is_empty()).then_some(own);
        if self.pending.contains(&(module, name)) {
            return found;
        }
        self.pending.push((module, name));
        for import in scan.uses.iter().filter(|it| it.name.as_deref() == Some(name)) {
            found.get_or_insert_default().extend(self.resolve(module, &import.mention.path));
        }
        for glob in scan.uses.iter().filter(|it| it.name.is_none()) {
            if found.is_none()
                && let [Meaning::Module(source), ..] = self.resolve(module, &glob.mention.path)[..]
            {
                found = self.look_up(source, name);
            }
        }
        self.pending.pop();
        found.or_else(|| scan.generated.contains(name).then(|| vec![Meaning::ItemOf(module)]))
    }
}
