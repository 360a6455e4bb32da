//! The nodes and edges of reach.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use vm_classfile::JavaString;
use vm_classfile::link::{Call, Declaration, Member};

use crate::sweep::gate::components::Index;
use crate::sweep::link::{Caught, Fate, Keeper};
use crate::sweep::{ClassId, Problem};

/// Something that the program can do.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// It starts at a class.
    Start(ClassId),
    /// It runs the method at this position.
    Method(ClassId, usize),
    Initialize(ClassId),
    /// It initialises a class that implements this interface.
    Implement(ClassId),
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
    /// It has the path of an index of components.
    Components(Index),
    /// It runs code that is not read, and that may throw any error.
    Unseen,
}

impl Node {
    pub(super) fn method(method: &Member<ClassId>) -> Self {
        Self::Method(*method.class(), method.position())
    }

    /// For an object, its class or the interfaces of its lambda.
    pub(super) fn own_types(&self) -> &[ClassId] {
        match self {
            Self::Instance(class) => std::slice::from_ref(class),
            Self::Lambda(lambda) => &lambda.interfaces,
            _ => &[],
        }
    }
}

/// Lambdas that differ only in their code are one receiver.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct LambdaObject {
    pub interfaces: Vec<ClassId>,
    pub name: JavaString,
    pub descriptors: Vec<JavaString>,
}

impl LambdaObject {
    pub(super) fn implements(&self, method: Declaration<'_>) -> bool {
        self.name.as_java_str() == method.name
            && self.descriptors.iter().any(|it| it.as_java_str() == method.descriptor)
    }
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

/// What stands around a site.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Guard {
    /// What becomes of an error that is thrown there, or beyond.
    pub fate: Fate,
    /// The program has found a class missing, and does not come here.
    pub is_dead: bool,
}

pub(super) struct Edge<N = NodeId> {
    pub to: N,
    pub guard: Guard,
    /// The only receiver for which a selector leads there.
    pub receiver: Option<NodeId>,
}

impl Edge<Node> {
    pub(super) fn to(to: Node) -> Self {
        Self { to, guard: Guard::default(), receiver: None }
    }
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

/// A handler that is taken for dead.
pub(super) struct Fallback {
    /// Among those of its method that catch errors.
    pub number: usize,
    pub errors: Caught,
    pub covered: Vec<Node>,
}

/// What one node leads to.
#[derive(Default)]
pub(super) struct Expansion {
    pub edges: Vec<Edge<Node>>,
    pub problems: Vec<Met>,
    /// The flags of other classes that it writes.
    pub written: Vec<Member<ClassId>>,
    /// Where its handlers leave the errors that they survive.
    pub keepers: Vec<Keeper>,
    pub fallbacks: Vec<Fallback>,
    /// Whether it depends on what handlers and flags are trusted.
    pub has_guards: bool,
}

impl Expansion {
    pub(super) fn lead_to(&mut self, to: Node) {
        self.edges.push(Edge::to(to));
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
    pub written: HashSet<Member<ClassId>>,
    pub keepers: HashSet<Keeper>,
    pub fallbacks: Vec<(NodeId, Fallback)>,
    /// The nodes whose expansion has guards.
    guarded: Vec<NodeId>,
    /// The edges into dead code wait here, until all that lives is known.
    postponed: Vec<(NodeId, Edge<Node>)>,
    is_in_dead_code: bool,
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

    pub(super) fn all_edges(&self) -> impl Iterator<Item = (NodeId, &Edge)> {
        (0..).zip(&self.edges).flat_map(|(id, edges)| edges.iter().map(move |it| (NodeId(id), it)))
    }

    pub(super) fn extend(&mut self, from: NodeId, expansion: Expansion) {
        self.edges[from.index()].reserve(expansion.edges.len());
        expansion.edges.into_iter().for_each(|edge| self.connect(from, edge));
        self.problems.extend(expansion.problems.into_iter().map(|met| (from, met)));
        self.written.extend(expansion.written);
        self.keepers.extend(expansion.keepers);
        self.fallbacks.extend(expansion.fallbacks.into_iter().map(|it| (from, it)));
        self.guarded.extend(expansion.has_guards.then_some(from));
    }

    /// Takes back each expansion that has guards, and gives their nodes.
    pub(super) fn forget_guarded(&mut self) -> Vec<NodeId> {
        let guarded = std::mem::take(&mut self.guarded);
        guarded.iter().for_each(|it| self.edges[it.index()].clear());
        let forgotten = HashSet::<NodeId>::from_iter(guarded.iter().copied());
        self.problems.retain(|it| !forgotten.contains(&it.0));
        self.postponed.clear();
        self.keepers.clear();
        self.fallbacks.clear();
        guarded
    }

    /// Each edge from now on is dead.
    pub(super) fn enter_dead_code(&mut self) {
        self.is_in_dead_code = true;
        for (from, edge) in std::mem::take(&mut self.postponed) {
            self.connect(from, edge);
        }
    }

    fn connect(&mut self, from: NodeId, edge: Edge<Node>) {
        if edge.guard.is_dead && !self.is_in_dead_code {
            return self.postponed.push((from, edge));
        }
        let (to, guard) =
            (self.add(edge.to), Guard { is_dead: self.is_in_dead_code, ..edge.guard });
        self.edges[from.index()].push(Edge { to, guard, receiver: edge.receiver });
    }
}
