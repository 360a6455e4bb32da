//! The module graph of a JDK, against the boot layer of its `java`.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use vm_classfile::module::Graph;

use crate::support::{Jdk, stdout_of};

pub fn compare(jdk: &Jdk) -> Result<String> {
    let theirs =
        stdout_of(jdk.tool("java").arg("-cp").arg(jdk.compile("modules")?).arg("BootLayer"))?;
    let theirs = BTreeSet::from_iter(theirs.lines().map(String::from));

    let observable = vm_classpath::Jdk::open(&jdk.home)?.declared_modules()?;
    let resolved = observable.resolve(observable.default_roots());
    let mut graph = Graph::new();
    let mut ids = graph.add_layer(resolved.iter().copied());
    ids.insert("-".into(), graph.add_unnamed());

    let mut ours = BTreeSet::new();
    for module in &resolved {
        let owner = ids[&module.name];
        for (name, &user) in &ids {
            let pair = format!("{} {name}", module.name);
            ours.extend(graph.reads(user, owner).then(|| format!("read {pair}")));
            for package in &module.packages {
                let edges = [
                    ("exported", graph.is_exported(owner, package, user)),
                    ("open", graph.is_open(owner, package, user)),
                ];
                let edges = edges.into_iter().filter(|(_, holds)| *holds);
                ours.extend(edges.map(|(edge, _)| format!("{edge} {pair} {package}")));
            }
        }
    }
    let only = |a: &BTreeSet<String>, b| Vec::from_iter(a.difference(b).take(5).cloned());
    ensure!(
        ours == theirs,
        "only ours: {:?}; only java's: {:?}",
        only(&ours, &theirs),
        only(&theirs, &ours)
    );
    Ok(format!("{} modules, {} edges", resolved.len(), ours.len()))
}
