//! Finding the threads that wait for each other.

use std::fmt;

use crate::handle::Handle;
use crate::status::Status;
use crate::vm::Vm;
use crate::world::World;

/// Threads that can never go on: each waits for the next, and the last for one of them.
pub struct Deadlock<V: Vm> {
    links: Vec<Link<V>>,
    cycle_start: usize,
}

/// One thread of a [`Deadlock`].
#[non_exhaustive]
pub struct Link<V: Vm> {
    /// The thread that waits.
    pub thread: Handle<V>,
    /// What it waits for.
    pub awaited: Awaited<V::Weak>,
    /// The thread that holds that.
    pub owner: Handle<V>,
}

/// What a thread of a [`Deadlock`] waits for. An object is good until the next collection.
#[derive(Clone, Debug)]
pub enum Awaited<W> {
    /// An object's monitor.
    Monitor {
        /// The address of the monitor, which tells it from others.
        address: usize,
        /// Its object, unless the VM has said that it is dead.
        object: Option<W>,
    },
    /// A lock of `java.util.concurrent`.
    Synchronizer(W),
}

impl<V: Vm> Deadlock<V> {
    /// All its threads. As in HotSpot's report, the first ones may only lead into the cycle.
    pub fn links(&self) -> &[Link<V>] {
        &self.links
    }

    /// The threads that wait for each other.
    pub fn cycle(&self) -> &[Link<V>] {
        &self.links[self.cycle_start..]
    }
}

impl<V: Vm> World<V> {
    /// Each deadlock, once. [`write_deadlocks`](crate::write_deadlocks) prints them.
    ///
    /// `parked_on` is asked about each parked thread. If its `parkBlocker` is an
    /// `AbstractOwnableSynchronizer` with an owner, it gives the two. `|_| None` finds the
    /// deadlocks of monitors alone.
    pub fn deadlocks(
        &self,
        mut parked_on: impl FnMut(&Handle<V>) -> Option<(V::Weak, Handle<V>)>,
    ) -> Vec<Deadlock<V>> {
        // A thread waits for one other at most, so a walk from it ends, or joins an earlier one,
        // or meets itself. `seen` has the walk that came to each thread, and at which step.
        let (mut found, mut seen) = (Vec::new(), vec![None; self.threads().len()]);
        for start in 0..seen.len() {
            let (mut links, mut place) = (Vec::new(), start);
            while seen[place].is_none() {
                seen[place] = Some((start, links.len()));
                let Some((link, next)) = self.link_from(place, &mut parked_on) else { break };
                links.push(link);
                place = next;
            }
            if let Some((walk, cycle_start)) = seen[place]
                && walk == start
                && cycle_start < links.len()
            {
                found.push(Deadlock { links, cycle_start });
            }
        }
        found
    }

    /// What the thread at `place` waits for, and the place of the owner.
    fn link_from(
        &self,
        place: usize,
        parked_on: &mut impl FnMut(&Handle<V>) -> Option<(V::Weak, Handle<V>)>,
    ) -> Option<(Link<V>, usize)> {
        let thread = &self.threads()[place];
        let (awaited, owner) = if thread.is_entering() {
            let monitor = self.all().0.monitors.get(thread.monitor()?);
            let (address, object) = (std::ptr::from_ref(monitor).addr(), self.awaited_by(thread));
            (Awaited::Monitor { address, object }, monitor.owner()?)
        } else if matches!(thread.status(), Status::Parked | Status::TimedParked) {
            let (synchronizer, owner) = parked_on(thread)?;
            (Awaited::Synchronizer(synchronizer), owner.id())
        } else {
            return None;
        };
        let next = self.place_of(owner)?;
        Some((Link { thread: thread.clone(), awaited, owner: self.threads()[next].clone() }, next))
    }
}

impl<V: Vm> fmt::Debug for Deadlock<V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(&self.links).finish()
    }
}

impl<V: Vm> fmt::Debug for Link<V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?} waits for {:?}", self.thread, self.owner)
    }
}
