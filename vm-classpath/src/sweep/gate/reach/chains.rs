//! Shortest ways from a main class to each node.

use std::collections::VecDeque;

use hashbrown::HashMap;

use super::graph::{Edge, Graph, Node, NodeId};

/// Whether an edge may be taken.
pub(super) enum Passage {
    Open,
    Closed,
    /// Once this node is reached.
    After(NodeId),
}

impl From<bool> for Passage {
    fn from(is_open: bool) -> Self {
        if is_open { Self::Open } else { Self::Closed }
    }
}

/// A node, after the one that leads to it. A start leads to itself.
pub(super) type Step = (NodeId, NodeId);

#[derive(Clone)]
pub(super) struct Ways {
    /// The first that was found to lead to each node, so there is no circle.
    before: Vec<Option<NodeId>>,
    is_reached: Vec<bool>,
    waiting: HashMap<NodeId, Vec<Step>>,
}

impl Ways {
    pub(super) fn none(graph: &Graph) -> Self {
        let count = graph.nodes.len();
        Self { before: vec![None; count], is_reached: vec![false; count], waiting: HashMap::new() }
    }

    pub(super) fn along(graph: &Graph, passage: impl Fn(&Edge) -> Passage) -> Self {
        let starts = graph.nodes.iter().take_while(|node| matches!(node, Node::Start(_))).count();
        let mut ways = Self::none(graph);
        ways.spread(graph, (0..starts as u32).map(|it| (NodeId(it), NodeId(it))), passage);
        ways
    }

    /// Takes these steps, and goes on from there.
    pub(super) fn spread(
        &mut self,
        graph: &Graph,
        steps: impl IntoIterator<Item = Step>,
        passage: impl Fn(&Edge) -> Passage,
    ) {
        let mut pending = VecDeque::from_iter(steps);
        while let Some(step @ (_, node)) = pending.pop_front() {
            if std::mem::replace(&mut self.is_reached[node.index()], true) {
                continue;
            }
            self.note(step);
            pending.extend(self.waiting.remove(&node).into_iter().flatten());
            for edge in
                graph.edges[node.index()].iter().filter(|it| !self.is_reached[it.to.index()])
            {
                match passage(edge) {
                    Passage::Closed => {}
                    Passage::After(other) if !self.is_reached[other.index()] => {
                        self.waiting.entry(other).or_default().push((node, edge.to));
                    }
                    _ => pending.push_back((node, edge.to)),
                }
            }
        }
    }

    /// Keeps a step for the chains, without reaching its node.
    pub(super) fn note(&mut self, (from, to): Step) {
        self.before[to.index()].get_or_insert(from);
    }

    pub(super) fn reaches(&self, node: NodeId) -> bool {
        self.is_reached[node.index()]
    }

    /// The edges from each node that is reached.
    pub(super) fn edges<'a>(
        &'a self,
        graph: &'a Graph,
    ) -> impl Iterator<Item = (NodeId, &'a Edge)> {
        graph.all_edges().filter(|it| self.reaches(it.0))
    }

    /// The node, and those before it back to a start.
    pub(super) fn back_from(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| {
            self.before[node.index()].filter(|&it| it != node)
        })
    }
}
