//! HotSpot's class-loading counters. Without the feature `perf` all of this does nothing.

use crate::handle::{Class, Loader};
use crate::options::Options;
use crate::vm::Vm;
#[cfg(feature = "perf")]
use crate::{options::Role, vm::LockOwner};

#[derive(Clone, Copy)]
pub(crate) enum Phase {
    BootLoad,
    Load,
    Define,
    Parse,
    Link,
    Verify,
    Initialize,
}

#[cfg_attr(not(feature = "perf"), allow(dead_code))]
pub(crate) enum Event<V> {
    Read(Loader<V>, usize),
    Defined(Class<V>),
    Unloaded(Class<V>),
    WaitedForBootLoader,
}

/// Why the registry looks at a loader's lock.
#[derive(Clone, Copy)]
pub(crate) enum LockUse {
    Load,
    Define,
    FindLoaded,
}

#[cfg(not(feature = "perf"))]
impl Options {
    #[inline]
    pub(crate) fn timed<V: Vm, T>(
        &self,
        thread: &mut V::Thread,
        _: Phase,
        work: impl FnOnce(&mut V::Thread) -> T,
    ) -> T {
        work(thread)
    }

    pub(crate) fn count<V: Vm>(&self, _: Event<V>) {}

    pub(crate) fn count_lock<V: Vm>(&self, _: &V::Thread, _: Loader<V>, _: LockUse) {}
}

#[cfg(feature = "perf")]
impl Options {
    pub(crate) fn timed<V: Vm, T>(
        &self,
        thread: &mut V::Thread,
        phase: Phase,
        work: impl FnOnce(&mut V::Thread) -> T,
    ) -> T {
        let all = &self.counters;
        let timer = match phase {
            Phase::BootLoad => &all.boot_load,
            Phase::Load => &all.load,
            Phase::Define => &all.define,
            Phase::Parse => &all.parse,
            Phase::Link => &all.link,
            Phase::Verify => &all.verify,
            Phase::Initialize => &all.initialize,
        };
        let scope = V::timers(thread).map(|timers| timers.begin(timer));
        let result = work(thread);
        if let Some((timers, scope)) = V::timers(thread).zip(scope) {
            timers.end(scope);
        }
        result
    }

    pub(crate) fn count<V: Vm>(&self, event: Event<V>) {
        let all = &self.counters;
        match event {
            Event::Read(loader, size) if loader.role() == Role::Boot => {
                all.boot_class_bytes.add(size as u64)
            }
            Event::Read(_, size) => all.app_class_bytes.add(size as u64),
            Event::Defined(class) => {
                let Some(file) = class.file().filter(|_| all.time.is_enabled()) else { return };
                let code = file.methods().filter_map(|it| Some(it.code()?.bytecode().len() as u64));
                all.loaded_classes.increment();
                all.loaded_bytes.add(file.bytes().len() as u64);
                all.method_bytes.add(code.sum());
            }
            Event::Unloaded(class) => {
                let Some(file) = class.file() else { return };
                all.unloaded_classes.increment();
                all.unloaded_bytes.add(file.bytes().len() as u64);
            }
            Event::WaitedForBootLoader => all.boot_lock_contentions.increment(),
        }
    }

    pub(crate) fn count_lock<V: Vm>(
        &self,
        thread: &V::Thread,
        loader: Loader<V>,
        purpose: LockUse,
    ) {
        let all = &self.counters;
        if !all.time.is_enabled() || loader.role() == Role::Boot {
            return;
        }
        match (purpose, V::loader_lock_owner(thread, loader)) {
            (LockUse::Load, Some(LockOwner::Another)) => all.app_lock_contentions.increment(),
            (LockUse::Load, _) | (_, None | Some(LockOwner::Caller)) => {}
            (LockUse::Define, _) => all.unlocked_define_calls.increment(),
            (LockUse::FindLoaded, _) => all.unlocked_find_loaded_calls.increment(),
        }
    }
}
