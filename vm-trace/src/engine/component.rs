//! A generated component: its tracepoints, and the switches that their calls test.

use std::any::Any;
use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use super::sync::unpoisoned;
use crate::{Error, ErrorKind, Kind};

/// The bits of a switch, one for each destination. They are OpenJ9's.
pub(super) mod to {
    pub const MINIMAL: u8 = 1;
    pub const MAXIMAL: u8 = 2;
    pub const COUNT: u8 = 4;
    pub const PRINT: u8 = 8;
    pub const PLATFORM: u8 = 16;
    pub const EXCEPTION: u8 = 32;
    pub const EXTERNAL: u8 = 64;
    pub const TRIGGER: u8 = 128;
    pub const ALL: u8 = u8::MAX;
}

/// An engine, as a component knows it: something to belong to, and to hand to a `NoEnv` call.
pub(super) type Owner = dyn Any + Send + Sync;

/// Where one tracepoint's records go.
#[derive(Debug)]
pub struct Switch(AtomicU8);

impl Switch {
    /// To nowhere.
    pub const fn off() -> Self {
        Self(AtomicU8::new(0))
    }

    /// Whether they go anywhere.
    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.get() != 0
    }

    #[inline(always)]
    pub(super) fn get(&self) -> u8 {
        self.0.load(Relaxed)
    }

    pub(super) fn set(&self, destinations: u8) {
        self.0.store(destinations, Relaxed);
    }
}

/// What the engine knows of a tracepoint.
#[derive(Debug)]
pub struct Definition {
    pub(super) kind: Kind,
    pub(super) level: u32,
    pub(super) name: &'static str,
    pub(super) groups: &'static [&'static str],
    pub(super) template: &'static str,
}

/// Describes a tracepoint.
pub const fn define(
    kind: Kind,
    level: u32,
    name: &'static str,
    groups: &'static [&'static str],
    template: &'static str,
) -> Definition {
    Definition { kind, level, name, groups, template }
}

/// The tracepoints of one .tdf file. Generated code holds each in a static.
///
/// Its switches are static too, so that a call costs one load while it is off. A component
/// therefore belongs to one [`Engine`](crate::Engine) at a time.
pub struct Component {
    name: &'static str,
    /// The name in records, which for a submodule is `name(parent)`.
    pub(super) label: &'static str,
    pub(super) auxiliary: bool,
    pub(super) submodules: &'static [&'static Component],
    pub(super) switches: &'static [Switch],
    pub(super) definitions: &'static [Definition],
    counts: OnceLock<Box<[AtomicU64]>>,
    engine: Mutex<Weak<Owner>>,
    /// The address of the same, which a `NoEnv` call can compare without a lock.
    engine_address: AtomicUsize,
}

/// Describes a component.
pub const fn component(
    name: &'static str,
    label: &'static str,
    auxiliary: bool,
    submodules: &'static [&'static Component],
    switches: &'static [Switch],
    definitions: &'static [Definition],
) -> Component {
    Component {
        name,
        label,
        auxiliary,
        submodules,
        switches,
        definitions,
        counts: OnceLock::new(),
        engine: Mutex::new(Weak::<()>::new()),
        engine_address: AtomicUsize::new(0),
    }
}

impl Component {
    /// The name that selectors use.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Where each tracepoint goes now, by id, as OpenJ9's bits: 1 minimal, 2 maximal, 4 count,
    /// 8 print, 16 platform, 32 exception, 64 external and 128 trigger.
    pub fn destinations(&self) -> impl Iterator<Item = u8> {
        self.switches.iter().map(Switch::get)
    }

    /// How often each tracepoint was hit under `count`, by id, since the component was registered.
    pub fn counts(&self) -> impl Iterator<Item = u64> {
        self.counters().iter().map(|count| count.load(Relaxed))
    }

    pub(super) fn count(&self, id: u16) {
        self.counters()[usize::from(id)].fetch_add(1, Relaxed);
    }

    fn counters(&self) -> &[AtomicU64] {
        self.counts.get_or_init(|| self.switches.iter().map(|_| AtomicU64::new(0)).collect())
    }

    pub(super) fn attach(&self, owner: &Arc<Owner>) -> Result<(), Error> {
        let mut engine = unpoisoned(self.engine.lock());
        if engine.strong_count() > 0 {
            let message = format!("the component {} belongs to another trace engine", self.name);
            return Err(Error::new(ErrorKind::Unavailable, message));
        }
        *engine = Arc::downgrade(owner);
        self.engine_address.store(Arc::as_ptr(owner).addr(), Relaxed);
        self.counters().iter().for_each(|count| count.store(0, Relaxed));
        for (switch, definition) in self.switches.iter().zip(self.definitions) {
            switch.set(match definition {
                // Any bit that leaves the hot path: the destinations are decided for each call.
                _ if self.auxiliary => to::TRIGGER,
                Definition { kind: Kind::Assert, level: ..=1, .. } => to::MINIMAL,
                _ => 0,
            });
        }
        Ok(())
    }

    pub(super) fn detach(&self) {
        let mut engine = unpoisoned(self.engine.lock());
        self.switches.iter().for_each(|switch| switch.set(0));
        self.engine_address.store(0, Relaxed);
        *engine = Weak::<()>::new();
    }

    pub(super) fn engine(&self) -> Option<Arc<Owner>> {
        unpoisoned(self.engine.lock()).upgrade()
    }

    #[inline]
    pub(super) fn engine_address(&self) -> usize {
        self.engine_address.load(Relaxed)
    }
}

impl fmt::Debug for Component {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Component").field("name", &self.name).finish_non_exhaustive()
    }
}
