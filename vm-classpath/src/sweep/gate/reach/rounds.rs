//! Grows the graph until nothing new is reached.

use std::sync::{Mutex, PoisonError};

use hashbrown::HashMap;
use rayon::ThreadPool;
use rayon::prelude::*;

use super::explorer::{Doubts, Explorer, Memory};
use super::fallbacks;
use super::graph::{Edge, Expansion, Graph, Node, NodeId};
use super::receivers::{Due, Receivers};
use crate::sweep::classes::Scratch;
use crate::sweep::gate::components::Index;
use crate::sweep::gate::services::Providers;
use crate::sweep::known_names::KnownNames;
use crate::sweep::link::thrown_later;
use crate::sweep::world::World;
use crate::sweep::{ClassId, Classes};

/// The jobs that a thread takes at once, and those whose results wait to be added to the graph.
const BATCH: usize = 64;
const WAVE: usize = 512 * BATCH;

/// How often guards are judged anew, as the code behind one belies the next.
const MAX_REVISIONS: usize = 12;

pub(super) struct Rounds<'a> {
    world: &'a World<'a>,
    pool: Option<&'a ThreadPool>,
    providers: &'a Providers,
    doubts: Doubts,
    /// The state of the threads that are not at work.
    idle: Mutex<Vec<(Vec<KnownNames>, Memory)>>,
}

/// A graph that is growing.
#[derive(Default)]
struct Growth {
    graph: Graph,
    receivers: Receivers,
    /// How many nodes are expanded.
    expanded: usize,
    /// How many of those the receivers know.
    dispatched: usize,
    lone: Vec<LoneEdge>,
    /// The runs on which a selector fails, by their starts.
    failing: Vec<(NodeId, usize)>,
}

/// An edge of a selector that has one receiver so far.
struct LoneEdge {
    from: NodeId,
    /// Among the edges of the selector.
    number: usize,
    /// That of the receiver, in the row.
    place: usize,
}

impl Growth {
    /// An edge no longer hangs on one receiver if others have joined its run.
    fn untie_grown_runs(&mut self, classes: &Classes<'_>) {
        for &LoneEdge { from, number, place } in &self.lone {
            if let Node::Selector(selector) = &self.graph.nodes[from.index()]
                && self.receivers.runs(classes, selector).at(place).len() > 1
            {
                self.graph.edges[from.index()][number].receiver = None;
            }
        }
    }
}

impl<'a> Rounds<'a> {
    pub(super) fn new(
        world: &'a World<'a>,
        pool: Option<&'a ThreadPool>,
        providers: &'a Providers,
    ) -> Self {
        Self { world, pool, providers, doubts: Doubts::default(), idle: Mutex::default() }
    }

    /// With the graph come the classes that the living code loads.
    pub(super) fn grow(
        &mut self,
        classes: &mut Classes<'_>,
        mains: &[ClassId],
    ) -> (Graph, Vec<ClassId>) {
        let mut growth = Growth::default();
        mains.iter().for_each(|&class| _ = growth.graph.add(Node::Start(class)));
        self.exhaust(classes, &mut growth);
        // Code that is reached may belie a guard that was trusted, and more code lives without it.
        for revision in 1..=MAX_REVISIONS {
            if !self.has_new_doubts(classes, &growth) {
                break;
            }
            self.doubts.are_total = revision == MAX_REVISIONS;
            self.idle = Mutex::default();
            let graph = &mut growth.graph;
            let doubted = graph.forget_guarded();
            let expansions =
                self.map(&doubted, |explorer, id| explorer.expand(&graph.nodes[id.index()]));
            doubted.into_iter().zip(expansions).for_each(|(id, it)| graph.extend(id, it));
            self.exhaust(classes, &mut growth);
        }
        let loaded = self.world.loaded().collect();
        if let Some(id) = growth.graph.find(&Node::Components(Index::Plexus)) {
            let unmet = self.explore(|it| it.unmet_requirements(Index::Plexus, &growth.receivers));
            growth.graph.extend(id, unmet);
        }
        // Only now, so that no call of the living code arrives at an object of the dead.
        growth.untie_grown_runs(classes);
        growth.graph.enter_dead_code();
        self.exhaust(classes, &mut growth);
        let Growth { mut graph, receivers, failing, .. } = growth;
        let expansions = self.map(&failing, |explorer, &(id, start)| {
            explorer.failing_run(&graph.nodes, id, &receivers, start)
        });
        failing.iter().zip(expansions).for_each(|(job, it)| graph.extend(job.0, it));
        (graph, loaded)
    }

    fn has_new_doubts(&mut self, classes: &mut Classes<'_>, growth: &Growth) -> bool {
        let graph = &growth.graph;
        let needed = fallbacks::needed(graph, classes, growth.failing.iter().map(|it| it.0));
        let has_needed = !needed.is_empty();
        self.doubts.needed.extend(needed);

        let idle = self.idle.get_mut().unwrap_or_else(PoisonError::into_inner);
        let is_belied = idle.iter().any(|it| !it.1.flags.trusted.is_disjoint(&graph.written));
        self.doubts.written.extend(&graph.written);

        let mut readers = HashMap::<_, Vec<_>>::new();
        for node in graph.nodes.iter().filter(|_| !graph.keepers.is_empty()) {
            if let Node::Method(class, position) = *node {
                readers.entry(class).or_default().push(position);
            }
        }
        let mut thrown = thrown_later(classes, graph.keepers.iter().copied(), &readers);
        thrown.retain(|it| graph.keepers.contains(it));
        self.doubts.thrown.extend(&thrown);
        has_needed || is_belied || !thrown.is_empty()
    }

    fn exhaust(&self, classes: &Classes<'_>, growth: &mut Growth) {
        while growth.expanded < growth.graph.nodes.len() {
            let (graph, next) = (&mut growth.graph, growth.expanded);
            let wave = next..graph.nodes.len().min(next + WAVE);
            growth.expanded = wave.end;
            let expansions = self.map(&graph.nodes[wave], |explorer, node| explorer.expand(node));
            (next as u32..).zip(expansions).for_each(|(id, it)| graph.extend(NodeId(id), it));
            // Late, so that a call meets many receivers at once.
            if growth.expanded == graph.nodes.len() {
                self.dispatch(classes, growth);
                load_passed_services(&mut growth.graph);
            }
        }
    }

    fn dispatch(&self, classes: &Classes<'_>, growth: &mut Growth) {
        let Growth { graph, receivers, expanded, dispatched, lone, failing } = growth;
        let Due { selectors, objects } =
            receivers.add(classes, &graph.nodes, *dispatched..*expanded);
        *dispatched = *expanded;
        let expansions = self.map(&objects, |explorer, (id, of_jdk)| {
            explorer.callbacks(*id, &graph.nodes[id.index()], of_jdk)
        });
        objects.iter().zip(expansions).for_each(|(job, it)| graph.extend(job.0, it));
        for jobs in selectors.chunks(WAVE) {
            let arrivals = self
                .map(jobs, |explorer, &(id, from)| explorer.dispatch(graph, id, receivers, from));
            for (&(id, _), arrival) in jobs.iter().zip(arrivals) {
                if let Node::Selector(selector) = &graph.nodes[id.index()] {
                    receivers.pause(classes, id, selector, arrival.left);
                }
                let numbered = (graph.edges[id.index()].len()..).zip(&arrival.targets);
                lone.extend(numbered.filter_map(|(number, &(_, place))| {
                    Some(LoneEdge { from: id, number, place: place? })
                }));
                let edges = arrival.targets.into_iter().map(|(to, place)| Edge {
                    receiver: place.map(|it| receivers.row[it]),
                    ..Edge::to(to)
                });
                failing.extend(arrival.failing.iter().map(|&start| (id, start)));
                graph.extend(id, Expansion { edges: edges.collect(), ..Expansion::default() });
            }
        }
    }

    pub(super) fn explore<R>(&self, work: impl FnOnce(&mut Explorer<'_>) -> R) -> R {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let (names, mut memory) = idle().pop().unwrap_or_default();
        let mut scratch = Scratch::default();
        scratch.names = names;
        let classes = Classes::new(self.world, &mut scratch);
        let (providers, doubts) = (self.providers, &self.doubts);
        let result = work(&mut Explorer { classes, memory: &mut memory, providers, doubts });
        idle().push((scratch.names, memory));
        result
    }

    fn map<J: Sync, R: Send>(
        &self,
        jobs: &[J],
        work: impl Fn(&mut Explorer<'_>, &J) -> R + Sync,
    ) -> Vec<R> {
        let batch = |jobs: &[J]| {
            self.explore(|explorer| Vec::from_iter(jobs.iter().map(|job| work(explorer, job))))
        };
        match self.pool.filter(|_| jobs.len() > BATCH) {
            Some(pool) => pool.install(|| jobs.par_chunks(BATCH).flat_map_iter(batch).collect()),
            None => batch(jobs),
        }
    }
}

/// Once `ServiceLoader` gets a class from elsewhere, it may be any whose class object is reached.
fn load_passed_services(graph: &mut Graph) {
    if graph.find(&Node::SomeService).is_none() {
        return;
    }
    for id in std::mem::take(&mut graph.service_classes) {
        if let Node::ServiceClass(class) = graph.nodes[id.index()] {
            let edges = vec![Edge::to(Node::Service(class))];
            graph.extend(id, Expansion { edges, ..Expansion::default() });
        }
    }
}
