//! Taking turns. Each note in the placeholders is removed by a guard, also when the VM panics.

use hashbrown::hash_map::Entry;

use crate::counters::Event;
use crate::placeholders::{Activity, Claim, Name, Task, TaskOf};
use crate::registry::Registry;
use crate::vm::Vm;

pub(crate) enum Turn<'a, V: Vm, T> {
    /// The work is done, with this result.
    Done(T),
    /// It is this thread's to do. The others wait until the guard is dropped.
    Ours(Claimed<'a, V>),
    /// This thread is in the middle of it.
    Nested,
}

pub(crate) struct Claimed<'a, V: Vm> {
    registry: &'a Registry<V>,
    task: TaskOf<V>,
}

pub(crate) struct Entered<'a, V: Vm> {
    registry: &'a Registry<V>,
    name: Name<V>,
    thread: V::ThreadId,
    activity: Activity,
}

impl<V: Vm> Registry<V> {
    /// Waits until no other thread has the task. `done` runs under the lock, so it sees whatever
    /// an earlier owner did before it let go.
    pub(crate) fn take_turn<T>(
        &self,
        thread: &mut V::Thread,
        task: TaskOf<V>,
        done: impl Fn() -> Option<T>,
    ) -> Turn<'_, V, T> {
        let id = V::thread_id(thread);
        loop {
            let mut shared = self.lock();
            if let Some(result) = done() {
                return Turn::Done(result);
            }
            match shared.placeholders.claims.entry(task.clone()) {
                Entry::Vacant(free) => {
                    free.insert(Claim { owner: id, waiters: Vec::new() });
                    return Turn::Ours(Claimed { registry: self, task });
                }
                Entry::Occupied(taken) if taken.get().owner == id => return Turn::Nested,
                Entry::Occupied(taken) if taken.get().waiters.contains(&id) => {}
                Entry::Occupied(taken) => {
                    taken.into_mut().waiters.push(id.clone());
                    if matches!(task, Task::LoadBoot(_)) {
                        self.options.count::<V>(Event::WaitedForBootLoader);
                    }
                }
            }
            drop(shared);
            V::block(thread);
        }
    }

    /// Notes an activity. `None` if the thread is inside the same one.
    pub(crate) fn enter(
        &self,
        thread: &V::Thread,
        name: Name<V>,
        activity: Activity,
    ) -> Option<Entered<'_, V>> {
        let thread = V::thread_id(thread);
        let is_new = self.lock().placeholders.enter(name.clone(), thread.clone(), activity.clone());
        is_new.then(|| Entered { registry: self, name, thread, activity })
    }
}

impl<V: Vm> Drop for Claimed<'_, V> {
    fn drop(&mut self) {
        let claim = self.registry.lock().placeholders.claims.remove(&self.task);
        claim.iter().flat_map(|claim| &claim.waiters).for_each(V::wake);
    }
}

impl<V: Vm> Drop for Entered<'_, V> {
    fn drop(&mut self) {
        self.registry.lock().placeholders.leave(self.name.clone(), &self.thread, &self.activity);
    }
}
