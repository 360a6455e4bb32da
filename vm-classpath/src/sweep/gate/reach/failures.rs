//! Where an error ends the program, as no guard is in its way.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

use super::chains::{Passage, Step, Ways};
use super::explorer::Explorer;
use super::graph::{Edge, Graph, Met, Node, NodeId};
use crate::sweep::{ProblemKind, Severity};

/// The ways on which nothing stops one kind of error.
pub(super) struct Unguarded {
    kind: ProblemKind,
    open: Ways,
    /// What runs only under a guard, and may lead to such an error.
    tried: HashSet<NodeId>,
    /// Also past handlers that name the error, as they do not see one that is lost on its way out.
    past_names: Ways,
    /// From the calls around which it is lost.
    lost: Ways,
}

impl Unguarded {
    pub(super) fn find(graph: &Graph, kind: ProblemKind, explorer: &mut Explorer<'_>) -> Self {
        let is_open = |edge: &Edge| !edge.guard.is_dead && !edge.guard.fate.survives(kind);
        // An object that stays under its guard gets no call from outside.
        let passage = |edge: &Edge| match edge.receiver {
            Some(receiver) if is_open(edge) => Passage::After(receiver),
            _ => is_open(edge).into(),
        };
        let mut open = Ways::along(graph, passage);
        let tried = loop {
            let (tried, ways_out) = leave_guards(graph, kind, &mut open, explorer);
            if ways_out.is_empty() {
                break tried;
            }
            open.spread(graph, ways_out, passage);
        };

        let arrives = |edge: &Edge| edge.receiver.is_none_or(|it| open.reaches(it));
        let passes_names = |edge: &Edge| {
            let survived = edge.guard.fate.survived;
            let is_object = !graph.nodes[edge.to.index()].own_types().is_empty();
            !edge.guard.is_dead && survived == survived.by_name() && arrives(edge) && !is_object
        };
        let mut past_names = open.clone();
        let steps = open.edges(graph).filter(|it| !open.reaches(it.1.to) && passes_names(it.1));
        past_names
            .spread(graph, steps.map(|(from, it)| (from, it.to)), |it| passes_names(it).into());
        let mut lost = Ways::none(graph);
        let losing = past_names
            .edges(graph)
            .filter(|it| it.1.guard.fate.lost.includes(kind) && is_open(it.1));
        lost.spread(graph, losing.map(|it| (it.1.to, it.1.to)), |it| {
            (is_open(it) && arrives(it)).into()
        });
        Self { kind, open, tried, past_names, lost }
    }

    /// Ways that lead to a problem, if it fails the run.
    pub(super) fn to(&self, at: NodeId, met: &Met) -> Option<&Ways> {
        let arrives = met.receiver.is_none_or(|it| self.open.reaches(it));
        if met.problem.severity() != Severity::Error || !arrives {
            return None;
        }
        if self.open.reaches(at)
            || self.tried.contains(&at) && met.guard.fate.fatal.includes(self.kind)
        {
            return Some(&self.open);
        }
        let is_lost = self.lost.reaches(at) || met.guard.fate.lost.includes(self.kind);
        (is_lost && self.past_names.reaches(at)).then_some(&self.past_names)
    }
}

/// Goes through the code under guards, as far as it runs. It gives that, and the steps from there
/// that no guard covers: to what runs later, and past a handler that ends the program.
fn leave_guards(
    graph: &Graph,
    kind: ProblemKind,
    open: &mut Ways,
    explorer: &mut Explorer<'_>,
) -> (HashSet<NodeId>, Vec<Step>) {
    let suspects = suspects(graph, kind, open);
    let mut may_arrive = |edge: &Edge| match edge.receiver.map(|it| &graph.nodes[it.index()]) {
        Some(&Node::Instance(class)) => !explorer.is_doomed(class),
        _ => true,
    };
    let entries = open
        .edges(graph)
        .filter(|(_, it)| !it.guard.is_dead && suspects.contains(&it.to) && may_arrive(it));
    let mut pending = VecDeque::from_iter(entries.map(|(from, it)| (from, it.to)));
    let (mut tried, mut ways_out) = (HashSet::new(), Vec::new());
    while let Some(step @ (_, node)) = pending.pop_front() {
        if !tried.insert(node) {
            continue;
        }
        open.note(step);
        let onward = match graph.nodes[node.index()] {
            Node::Method(class, position) => {
                let edges = explorer.tried_method(class, position).into_iter();
                edges.filter_map(|it| Some((graph.find(&it.to)?, it.guard))).collect()
            }
            _ => Vec::from_iter(graph.edges[node.index()].iter().map(|it| (it.to, it.guard))),
        };
        for (to, guard) in onward.into_iter().filter(|it| !it.1.is_dead && suspects.contains(&it.0))
        {
            if guard.fate.fatal.includes(kind) {
                ways_out.push((node, to));
            } else {
                pending.push_back((node, to));
            }
        }
    }
    (tried, ways_out)
}

/// The nodes that are not open, and would bring an error of this kind into the open if they were.
fn suspects(graph: &Graph, kind: ProblemKind, open: &Ways) -> HashSet<NodeId> {
    let mut causes = HashMap::<_, Vec<_>>::new();
    for (from, edge) in graph.all_edges().filter(|it| !it.1.guard.is_dead && !open.reaches(it.1.to))
    {
        causes.entry(edge.to).or_default().extend([from].into_iter().chain(edge.receiver));
    }
    let counts =
        |met: &Met| met.problem.kind() == kind && met.problem.severity() == Severity::Error;
    let met = graph.problems.iter().filter(|it| counts(&it.1));
    let mut pending =
        Vec::from_iter(met.flat_map(|(at, met)| [*at].into_iter().chain(met.receiver)));
    let mut suspects = HashSet::new();
    while let Some(node) = pending.pop() {
        if !open.reaches(node) && suspects.insert(node) {
            pending.extend(causes.get(&node).into_iter().flatten());
        }
    }
    suspects
}
