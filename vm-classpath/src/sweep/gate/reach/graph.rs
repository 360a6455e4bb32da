//! The nodes and edges of reach.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use vm_classfile::JavaString;
use vm_classfile::link::{Call, Member};

use crate::sweep::link::{Caught, Fate};
use crate::sweep::{ClassId, Problem};

/// Something that the program can do.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// It starts at a class.
    Start(ClassId),
    /// It runs the method at this position.
    Method(ClassId, usize),
    Initialize(ClassId),
    /// It has an instance of exactly this class.
    Instance(ClassId),
    Lambda(Arc<LambdaObject>),
    /// It makes a virtual or interface call.
    Selector(Selector),
    /// It asks `ServiceLoader` for a service.
    Service(ClassId),
    /// It has the class object of a service, which it may pass to `ServiceLoader`.
    ServiceClass(ClassId),
    /// It passes `ServiceLoader` a class that the method does not name.
    SomeService,
}

impl Node {
    pub(super) fn method(method: &Member<ClassId>) -> Self {
        Self::Method(*method.class(), method.position())
    }
}

/// Lambdas that differ only in their code are one receiver.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct LambdaObject {
    pub interfaces: Vec<ClassId>,
    pub name: JavaString,
    pub descriptors: Vec<JavaString>,
}

/// Calls that differ only in their callers are one selector.
#[derive(Clone)]
pub(super) struct Selector {
    /// The type that the call names, and that each receiver has.
    pub named: ClassId,
    pub call: Call<ClassId>,
}

impl PartialEq for Selector {
    fn eq(&self, other: &Self) -> bool {
        (self.named, self.call.method) == (other.named, other.call.method)
    }
}

impl Eq for Selector {}

impl Hash for Selector {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.named, self.call.method).hash(state);
    }
}

/// A place in [`Graph::nodes`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NodeId(pub u32);

impl NodeId {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The absent packages whose flags keep some code from running.
#[derive(Clone, Default)]
pub(super) struct Flags(Option<Arc<Vec<JavaString>>>);

impl Flags {
    pub(super) fn new(packages: Vec<JavaString>) -> Self {
        Self((!packages.is_empty()).then(|| Arc::new(packages)))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether one of them is this package, or lies above it.
    pub(super) fn cover(&self, package: &[u8]) -> bool {
        self.0.iter().flat_map(|it| it.iter()).any(|above| {
            let rest = package.strip_prefix(above.as_java_str().as_bytes());
            matches!(rest, Some([] | [b'/', ..]))
        })
    }
}

/// What stands around a site.
#[derive(Clone, Default)]
pub(super) struct Guard {
    /// What becomes of an error that is thrown there, or beyond.
    pub fate: Fate,
    pub flags: Flags,
}

pub(super) struct Edge<N = NodeId> {
    pub to: N,
    pub guard: Guard,
    /// The only receiver for which a selector leads there.
    pub receiver: Option<NodeId>,
}

/// A problem that the program meets at a node.
pub(super) struct Met {
    pub holder: Holder,
    pub problem: Problem,
    pub guard: Guard,
    pub receiver: Option<NodeId>,
}

/// What a problem is reported for.
pub(super) enum Holder {
    Class(ClassId),
    /// A file of the entry at a position.
    File(String, usize),
    /// The class that first made this lambda.
    Maker(NodeId),
}

/// What one node leads to.
#[derive(Default)]
pub(super) struct Expansion {
    pub edges: Vec<Edge<Node>>,
    pub problems: Vec<Met>,
    /// For a receiver, all of its types.
    pub types: Vec<ClassId>,
    /// The absent packages whose flags it looks at.
    pub probed: Vec<JavaString>,
}

impl Expansion {
    pub(super) fn lead_to(&mut self, to: Node, caught: Caught) {
        let guard =
            Guard { fate: Fate { survived: caught, ..Fate::default() }, ..Guard::default() };
        self.edges.push(Edge { to, guard, receiver: None });
    }

    pub(super) fn meet(&mut self, holder: Holder, problem: Problem) {
        self.problems.push(Met { holder, problem, guard: Guard::default(), receiver: None });
    }
}

#[derive(Default)]
pub(super) struct Graph {
    /// In the order in which they were reached. The starts come first.
    pub nodes: Vec<Node>,
    pub edges: Vec<Vec<Edge>>,
    pub problems: Vec<(NodeId, Met)>,
    /// The [`Node::ServiceClass`]es that lead nowhere yet.
    pub service_classes: Vec<NodeId>,
    pub probed: HashSet<JavaString>,
    ids: HashMap<Node, NodeId>,
}

impl Graph {
    pub(super) fn add(&mut self, node: Node) -> NodeId {
        *self.ids.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.edges.push(Vec::new());
            let id = NodeId(self.nodes.len() as u32 - 1);
            self.service_classes.extend(matches!(node, Node::ServiceClass(_)).then_some(id));
            id
        })
    }

    pub(super) fn find(&self, node: &Node) -> Option<NodeId> {
        self.ids.get(node).copied()
    }

    pub(super) fn extend(&mut self, from: NodeId, edges: Vec<Edge<Node>>, problems: Vec<Met>) {
        self.edges[from.index()].reserve(edges.len());
        for Edge { to, guard, receiver } in edges {
            let to = self.add(to);
            self.edges[from.index()].push(Edge { to, guard, receiver });
        }
        self.problems.extend(problems.into_iter().map(|met| (from, met)));
    }
}
