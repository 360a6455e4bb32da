//! From the graph to a result for each class that it reaches.

use hashbrown::{HashMap, HashSet};
use vm_classfile::link::Members;

use super::chains::{Passage, Ways};
use super::explorer::Explorer;
use super::failures::Unguarded;
use super::graph::{Graph, Holder, Met, Node, NodeId};
use super::rounds::Rounds;
use crate::sweep::classes::Scratch;
use crate::sweep::gate::judged::{Judged, Ledger};
use crate::sweep::gate::services;
use crate::sweep::world::Loader;
use crate::sweep::{ClassId, Classes, Plan, Severity};
use crate::{Error, ErrorKind, Result};

/// A longer chain loses its start.
const MAX_CHAIN: usize = 200;

impl Plan<'_> {
    /// Links only what the main classes of the [`Launch`](crate::sweep::Launch) can reach, in any
    /// entry. It gives each class that is reached, sorted by name, and with them what
    /// [`check_path`](Self::check_path) would find about those.
    ///
    /// Reach is by method. A virtual call reaches the classes that are instantiated, and lambdas,
    /// service files and indexes of components are followed. Reflection is not. It fails if a main
    /// class is not on the path.
    pub fn reach(&self) -> Result<Vec<Judged>> {
        let (world, mut scratch, mut ledger) = (&self.world, Scratch::default(), Ledger::default());
        let (classes, mut mains) = (&mut Classes::new(world, &mut scratch), Vec::new());
        for name in self.sweep.launched.iter().flat_map(|it| &it.mains).map(|it| it.as_java_str()) {
            let found =
                world.find(Loader::Application, name)?.filter(|&it| !classes.is_from_jdk(it));
            let absent = || {
                Error::new(
                    ErrorKind::NotFound,
                    name.to_dotted(),
                    "the application has no such main class",
                )
            };
            let source = world.source(found.ok_or_else(absent)?).entry.path();
            ledger.entry(name, source).methods = Some(0);
            match services::load(classes, name) {
                Ok(class) => mains.push(class),
                Err(problem) => ledger.add(name, source, problem),
            }
        }
        let is_application = |it: &usize| world.sources()[*it].loader == Loader::Application;
        let providers =
            services::find(world, (0..world.sources().len()).filter(is_application), false)?;
        let mut rounds = Rounds::new(world, self.pool.as_ref(), &providers);
        let (graph, loaded) = rounds.grow(classes, &mains);

        count_methods(&graph, classes, &mut ledger);
        rounds.explore(|explorer| report(&graph, classes, explorer, &mut ledger));
        self.check_used(classes, loaded, &mut ledger)?;
        world.lost_file.get().cloned().map_or_else(|| Ok(ledger.finish()), Err)
    }
}

fn count_methods(graph: &Graph, classes: &Classes<'_>, ledger: &mut Ledger) {
    let mut counts = HashMap::<ClassId, usize>::new();
    for node in &graph.nodes {
        if let Node::Method(class, _) | Node::Initialize(class) = *node {
            *counts.entry(class).or_default() += usize::from(matches!(node, Node::Method(..)));
        }
    }
    for (class, count) in counts {
        ledger.entry(classes.world.name(class), classes.source(class).path()).methods = Some(count);
    }
}

fn report(graph: &Graph, classes: &Classes<'_>, explorer: &mut Explorer<'_>, ledger: &mut Ledger) {
    let all = Ways::along(graph, |_| Passage::Open);
    let (mut by_kind, mut reported) = (HashMap::new(), HashSet::new());
    for (at, met @ Met { holder, problem, .. }) in &graph.problems {
        let kind = problem.kind();
        let unguarded =
            by_kind.entry(kind).or_insert_with(|| Unguarded::find(graph, kind, explorer));
        let (ways, severity) =
            unguarded.to(*at, met).map_or((&all, Severity::Guarded), |it| (it, Severity::Error));
        let of_class =
            |class| (classes.world.name(class).to_string(), classes.source(class).path());
        let (name, source) = match holder {
            Holder::Class(class) => of_class(*class),
            Holder::File(name, position) => {
                (name.clone(), classes.world.sources()[*position].entry.path())
            }
            Holder::Maker(lambda) => {
                match all.back_from(*lambda).nth(1).map(|it| &graph.nodes[it.index()]) {
                    Some(Node::Method(class, _)) => of_class(*class),
                    _ => continue,
                }
            }
        };
        // A missing class is named once for a class, and anything else once for a method.
        let method = problem.method().filter(|_| problem.missing_class().is_none());
        if reported.insert((
            name.clone(),
            method,
            problem.missing_class().unwrap_or(problem.message()),
            severity,
        )) {
            let mut chain = Vec::from_iter(
                ways.back_from(*at).filter_map(|it| step(graph, classes, it)).take(MAX_CHAIN),
            );
            chain.reverse();
            ledger.add(name, source, problem.clone().with_severity(severity).with_chain(chain));
        }
    }
}

fn step(graph: &Graph, classes: &Classes<'_>, node: NodeId) -> Option<String> {
    let name = |class: &ClassId| classes.world.name(*class);
    Some(match &graph.nodes[node.index()] {
        Node::Method(class, position) => {
            let method = classes.method(class, *position)?;
            format!("{}.{}{}", name(class), method.name, method.descriptor)
        }
        Node::Instance(class) => format!("an instance of {}, which the JDK may call", name(class)),
        Node::Service(class) => format!("the service {}", name(class)),
        Node::Components(index) => format!("the components in {}", index.path()),
        _ => return None,
    })
}
