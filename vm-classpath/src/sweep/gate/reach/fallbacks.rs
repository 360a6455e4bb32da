//! Handlers for errors that do not come, such as the call of an old API when the new one is there.
//!
//! The code of such a handler is dead, until its error is found in what it covers.

use vm_classfile::ErrorKind;
use vm_classfile::link::Members;

use super::graph::{Graph, Node, NodeId};
use crate::sweep::link::Caught;
use crate::sweep::{Classes, Severity};

/// The handlers that are taken for dead, and may get their error after all: each by its method and
/// its number. `failing` has the selectors that fail on some receiver.
pub(super) fn needed(
    graph: &Graph,
    classes: &Classes<'_>,
    failing: impl Iterator<Item = NodeId>,
) -> Vec<(Node, usize)> {
    if graph.fallbacks.is_empty() {
        return Vec::new();
    }
    let thrown = thrown(graph, classes, failing);
    let needed = graph.fallbacks.iter().filter(|(_, fallback)| {
        let mut covered = fallback.covered.iter().filter_map(|it| graph.find(it));
        covered.any(|it| thrown[it.index()].among(fallback.errors) != Caught::NOTHING)
    });
    needed.map(|(at, fallback)| (graph.nodes[at.index()].clone(), fallback.number)).collect()
}

/// The errors that may come out of each node, whatever handlers lie between.
fn thrown(
    graph: &Graph,
    classes: &Classes<'_>,
    failing: impl Iterator<Item = NodeId>,
) -> Vec<Caught> {
    let mut pending = Vec::from_iter(failing.map(|it| (it, Caught::ALL)));
    let met = graph.problems.iter().filter(|it| it.1.problem.severity() == Severity::Error);
    pending.extend(met.map(|(at, met)| (*at, Caught::only(met.problem.kind()))));
    for (id, node) in (0..).map(NodeId).zip(&graph.nodes) {
        match node {
            Node::Unseen => pending.push((id, Caught::ALL)),
            // As `ExceptionInInitializerError`.
            Node::Method(class, position)
                if classes.method(class, *position).is_some_and(|it| it.name == "<clinit>") =>
            {
                pending.push((id, Caught::only(ErrorKind::Linkage.into())));
            }
            _ => {}
        }
    }
    let mut callers = vec![Vec::new(); graph.nodes.len()];
    graph.all_edges().for_each(|(from, edge)| callers[edge.to.index()].push(from));
    let mut thrown = vec![Caught::NOTHING; graph.nodes.len()];
    while let Some((node, errors)) = pending.pop() {
        let known = &mut thrown[node.index()];
        if std::mem::replace(known, known.and(errors)) != *known {
            pending.extend(callers[node.index()].iter().map(|&it| (it, errors)));
        }
    }
    thrown
}
