//! The two rules: nothing is imported from a later module, and files form no circle.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use super::imports::Imports;
use super::tree::{ModuleId, Tree};

/// One text for each breach. Files are named from `base`.
pub fn breaches(tree: &Tree, imports: &Imports, base: &Path) -> Vec<String> {
    let describe = |(from, to): (ModuleId, ModuleId)| {
        let (file, mention) = (&tree.modules[from].file, &imports[&(from, to)]);
        let (file, path) = (file.strip_prefix(base).unwrap_or(file), mention.path.join("::"));
        let (from, to) = (tree.full_name(from), tree.full_name(to));
        format!("{}:{}: `{from}` takes `{path}` from `{to}`", file.display(), mention.line)
    };
    let mut breaches = Vec::new();
    let mut in_order = BTreeSet::new();
    for &(from, to) in imports.keys() {
        // Where the two ways down from the root part.
        match tree.ancestry(from).into_iter().zip(tree.ancestry(to)).find(|(a, b)| a != b) {
            Some((user, used)) if user < used => {
                let (user, used) = (tree.full_name(user), tree.full_name(used));
                let import = describe((from, to));
                breaches.push(format!("{import}, but `{used}` is declared after `{user}`"));
            }
            _ => _ = in_order.insert((from, to)),
        }
    }
    // Any circle that is left has a step from a module up to one that contains it.
    for &(from, to) in in_order.iter().filter(|(from, to)| tree.ancestry(*from).contains(to)) {
        if let Some(way_back) = shortest_way(&in_order, to, from) {
            let steps: String =
                way_back.into_iter().map(|it| format!("\n    {}", describe(it))).collect();
            breaches.push(format!("{}, which closes a circle:{steps}", describe((from, to))));
        }
    }
    breaches
}

fn shortest_way(
    steps: &BTreeSet<(ModuleId, ModuleId)>,
    start: ModuleId,
    goal: ModuleId,
) -> Option<Vec<(ModuleId, ModuleId)>> {
    let mut ways = BTreeMap::from([(start, Vec::new())]);
    let mut pending = VecDeque::from([start]);
    while let Some(here) = pending.pop_front() {
        for &(_, next) in steps.range((here, 0)..(here + 1, 0)) {
            if !ways.contains_key(&next) {
                ways.insert(next, [&ways[&here][..], &[(here, next)]].concat());
                pending.push_back(next);
            }
        }
    }
    ways.remove(&goal)
}
