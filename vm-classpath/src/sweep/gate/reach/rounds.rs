//! Grows the graph until nothing new is reached.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use hashbrown::HashMap;
use rayon::ThreadPool;
use rayon::prelude::*;

use super::explorer::{Explorer, Memory};
use super::graph::{Edge, Expansion, Graph, Guard, Node, NodeId};
use crate::sweep::classes::Scratch;
use crate::sweep::gate::services::Providers;
use crate::sweep::known_names::KnownNames;
use crate::sweep::world::World;
use crate::sweep::{ClassId, Classes};

/// The jobs that a thread takes at once, and those whose results wait to be added to the graph.
const BATCH: usize = 64;
const WAVE: usize = 512 * BATCH;

pub(super) struct Rounds<'a> {
    world: &'a World<'a>,
    pool: Option<&'a ThreadPool>,
    providers: &'a Providers,
    /// The state of the threads that are not at work.
    idle: Mutex<Vec<(Vec<KnownNames>, Memory)>>,
}

/// The objects that have one type, and the calls that name it.
#[derive(Default)]
struct Meeting {
    receivers: Vec<NodeId>,
    selectors: Vec<NodeId>,
    /// How many of each have met.
    met: (usize, usize),
    is_due: bool,
}

impl<'a> Rounds<'a> {
    pub(super) fn new(
        world: &'a World<'a>,
        pool: Option<&'a ThreadPool>,
        providers: &'a Providers,
    ) -> Self {
        Self { world, pool, providers, idle: Mutex::default() }
    }

    pub(super) fn grow(&self, graph: &mut Graph) {
        let (mut meetings, mut due, mut next) = (HashMap::<ClassId, Meeting>::new(), Vec::new(), 0);
        while next < graph.nodes.len() {
            let wave = next..graph.nodes.len().min(next + WAVE);
            let expansions =
                self.map(&graph.nodes[wave.clone()], |explorer, node| explorer.expand(node));
            for (id, expansion) in (next as u32..).map(NodeId).zip(expansions) {
                let mut join = |class, list: fn(&mut Meeting) -> &mut Vec<NodeId>| {
                    let meeting = meetings.entry(class).or_default();
                    list(meeting).push(id);
                    due.extend((!std::mem::replace(&mut meeting.is_due, true)).then_some(class));
                };
                expansion.types.iter().for_each(|&class| join(class, |it| &mut it.receivers));
                if let Node::Selector(selector) = &graph.nodes[id.index()] {
                    join(selector.named, |it| &mut it.selectors);
                }
                graph.probed.extend(expansion.probed);
                graph.extend(id, expansion.edges, expansion.problems);
            }
            next = wave.end;
            // Late, so that a call meets many receivers at once.
            if next == graph.nodes.len() {
                self.dispatch(graph, &mut meetings, std::mem::take(&mut due));
                load_passed_services(graph);
            }
        }
    }

    fn dispatch(
        &self,
        graph: &mut Graph,
        meetings: &mut HashMap<ClassId, Meeting>,
        due: Vec<ClassId>,
    ) {
        let mut jobs: Vec<(NodeId, ClassId, Range<usize>)> = Vec::new();
        for class in due {
            let Some(Meeting { receivers, selectors, met, is_due }) = meetings.get_mut(&class)
            else {
                continue;
            };
            let first = if met.0 == receivers.len() { met.1 } else { 0 };
            for (number, &selector) in selectors.iter().enumerate().skip(first) {
                jobs.push((
                    selector,
                    class,
                    if number < met.1 { met.0 } else { 0 }..receivers.len(),
                ));
            }
            (*met, *is_due) = ((receivers.len(), selectors.len()), false);
        }
        for jobs in jobs.chunks(WAVE) {
            let expansions =
                self.map(jobs, |explorer, (id, class, receivers)| match &graph.nodes[id.index()] {
                    Node::Selector(selector) => explorer.dispatch(
                        selector,
                        &meetings[class].receivers[receivers.clone()],
                        &graph.nodes,
                    ),
                    _ => Expansion::default(),
                });
            jobs.iter()
                .zip(expansions)
                .for_each(|(job, it)| graph.extend(job.0, it.edges, it.problems));
        }
    }

    fn map<J: Sync>(
        &self,
        jobs: &[J],
        work: impl Fn(&mut Explorer<'_>, &J) -> Expansion + Sync,
    ) -> Vec<Expansion> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let batch = |jobs: &[J]| {
            let (names, mut memory) = idle().pop().unwrap_or_default();
            let mut scratch = Scratch::default();
            scratch.names = names;
            let classes = Classes::new(self.world, &mut scratch);
            let mut explorer = Explorer { classes, memory: &mut memory, providers: self.providers };
            let expansions: Vec<_> = jobs.iter().map(|job| work(&mut explorer, job)).collect();
            idle().push((scratch.names, memory));
            expansions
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
            graph.extend(
                id,
                vec![Edge { to: Node::Service(class), guard: Guard::default(), receiver: None }],
                Vec::new(),
            );
        }
    }
}
