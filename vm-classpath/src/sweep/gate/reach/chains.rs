//! Shortest ways from a main class to each node.

use std::collections::VecDeque;

use super::graph::{Edge, Graph, Node, NodeId};

/// For each node that is reached, the one before it. A start is its own.
pub(super) struct Ways(Vec<Option<NodeId>>);

impl Ways {
    pub(super) fn along(graph: &Graph, is_open: impl Fn(&Edge) -> bool) -> Self {
        let starts = graph.nodes.iter().take_while(|node| matches!(node, Node::Start(_))).count();
        Self::from(graph, (0..starts as u32).map(NodeId), is_open)
    }

    pub(super) fn from(
        graph: &Graph,
        starts: impl Iterator<Item = NodeId>,
        is_open: impl Fn(&Edge) -> bool,
    ) -> Self {
        let mut pending = VecDeque::from_iter(starts);
        let mut before = vec![None; graph.nodes.len()];
        pending.iter().for_each(|&start| before[start.index()] = Some(start));
        while let Some(from) = pending.pop_front() {
            for edge in &graph.edges[from.index()] {
                if before[edge.to.index()].is_none() && is_open(edge) {
                    before[edge.to.index()] = Some(from);
                    pending.push_back(edge.to);
                }
            }
        }
        Self(before)
    }

    pub(super) fn reaches(&self, node: NodeId) -> bool {
        self.0[node.index()].is_some()
    }

    /// The node, and those before it back to a start.
    pub(super) fn back_from(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self.0[node.index()].filter(|&it| it != node))
    }
}
