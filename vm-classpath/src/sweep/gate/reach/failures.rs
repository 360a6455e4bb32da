//! Where an error ends the program, as no guard is in its way.

use hashbrown::{HashMap, HashSet};
use vm_classfile::link::Members;

use super::chains::Ways;
use super::graph::{Edge, Graph, Met, Node, NodeId};
use crate::sweep::link::Caught;
use crate::sweep::{Classes, Problem, ProblemKind, Severity};

/// Errors that the same guards stop.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Sort<'a> {
    kind: ProblemKind,
    /// For a missing class, the nearest package at or above its own that has a flag.
    package: Option<&'a [u8]>,
}

impl<'a> Sort<'a> {
    pub(super) fn of(problem: &'a Problem, graph: &Graph) -> Self {
        let package = problem.missing_class().and_then(|name| {
            let mut packages = name.rmatch_indices('/').map(|(end, _)| &name.as_bytes()[..end]);
            packages.find(|&it| graph.probed.contains(it))
        });
        Self { kind: problem.kind(), package }
    }

    fn is_guarded(self, met: &Met) -> bool {
        met.problem.severity() != Severity::Error
            || self.package.is_some_and(|it| met.guard.flags.cover(it))
    }
}

/// The ways on which nothing stops one sort of error.
pub(super) struct Unguarded<'a> {
    sort: Sort<'a>,
    open: Ways,
    /// Also past handlers that name the error, as they do not see one that is lost on its way out.
    past_names: Ways,
    /// From the calls around which it is lost.
    lost: Ways,
    /// The doomed objects that are made only under a guard: the program tries them and does
    /// without, so no call arrives at them.
    excused: HashSet<NodeId>,
}

impl<'a> Unguarded<'a> {
    pub(super) fn find(graph: &Graph, sort: Sort<'a>, doomed: &HashSet<NodeId>) -> Self {
        let is_flagged = |edge: &Edge| sort.package.is_some_and(|it| edge.guard.flags.cover(it));
        let survived = |edge: &Edge| match edge.guard.fate.survived {
            Caught::NOTHING => Caught::NOTHING,
            // The JDK calls an object that came to be at any later time.
            it if matches!(graph.nodes[edge.to.index()], Node::Instance(_))
                && !doomed.contains(&edge.to) =>
            {
                it.by_name()
            }
            it => it,
        };
        let is_open = |edge: &Edge| !survived(edge).includes(sort.kind) && !is_flagged(edge);
        let mut open = Ways::along(graph, is_open);
        let excused: HashSet<_> = doomed.iter().copied().filter(|&it| !open.reaches(it)).collect();
        let arrives = |edge: &Edge| edge.receiver.is_none_or(|it| !excused.contains(&it));
        if !excused.is_empty() {
            open = Ways::along(graph, |edge| is_open(edge) && arrives(edge));
        }
        let past_names = Ways::along(graph, |edge| {
            let survived = survived(edge);
            survived == survived.by_name()
                && !is_flagged(edge)
                && arrives(edge)
                && !excused.contains(&edge.to)
        });
        let reached = (0..).map(NodeId).zip(&graph.edges).filter(|it| past_names.reaches(it.0));
        let losing = reached
            .flat_map(|it| it.1)
            .filter(|it| it.guard.fate.lost.includes(sort.kind) && is_open(it));
        let lost = Ways::from(graph, losing.map(|it| it.to), |edge| is_open(edge) && arrives(edge));
        Self { sort, open, past_names, lost, excused }
    }

    /// Ways that lead to a problem, if it fails the run.
    pub(super) fn to(&self, at: NodeId, met: &Met) -> Option<&Ways> {
        if self.sort.is_guarded(met) || met.receiver.is_some_and(|it| self.excused.contains(&it)) {
            return None;
        }
        let is_lost = self.lost.reaches(at) || met.guard.fate.lost.includes(self.sort.kind);
        [Some(&self.open), is_lost.then_some(&self.past_names)]
            .into_iter()
            .flatten()
            .find(|it| it.reaches(at))
    }
}

/// The objects that cannot come to be: their class's initialiser fails, or each constructor does.
/// These also fail by the initialisers and constructors that they run, such as a superclass's.
pub(super) fn doomed(graph: &Graph, classes: &Classes<'_>) -> HashSet<NodeId> {
    let (mut callers, mut constructors) =
        (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    let mut makers = HashSet::new();
    for (id, node) in (0..).map(NodeId).zip(&graph.nodes) {
        match node {
            Node::Initialize(_) => {}
            Node::Method(class, position) => {
                match classes.method(class, *position).unwrap_or_default().name.as_bytes() {
                    b"<init>" => constructors.entry(*class).or_default().push(id),
                    b"<clinit>" => {}
                    _ => continue,
                }
            }
            _ => continue,
        }
        makers.insert(id);
    }
    for &id in &makers {
        let is_bare =
            |it: &&Edge| it.guard.fate.survived == Caught::NOTHING && it.guard.flags.is_empty();
        for edge in
            graph.edges[id.index()].iter().filter(is_bare).filter(|it| makers.contains(&it.to))
        {
            callers.entry(edge.to).or_default().push(id);
        }
    }
    let met = graph
        .problems
        .iter()
        .filter(|(at, met)| makers.contains(at) && !Sort::of(&met.problem, graph).is_guarded(met));
    let (mut pending, mut failing) = (Vec::from_iter(met.map(|it| it.0)), HashSet::new());
    while let Some(id) = pending.pop() {
        if failing.insert(id) {
            pending.extend(callers.get(&id).into_iter().flatten());
        }
    }
    let is_doomed = |(class, own): &(_, Vec<NodeId>)| {
        own.iter().all(|it| failing.contains(it))
            || graph.find(&Node::Initialize(*class)).is_some_and(|it| failing.contains(&it))
    };
    constructors
        .into_iter()
        .filter(is_doomed)
        .filter_map(|it| graph.find(&Node::Instance(it.0)))
        .collect()
}
