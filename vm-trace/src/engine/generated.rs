//! What generated code calls. It is no part of the stable interface.

pub use super::args::{Counted, Packed, Terminated};
pub use super::component::{Switch, component, define};
use super::current;
pub use super::dispatch::Site;
#[cfg(loom)]
pub use super::models;
use super::thread::ThreadTrace;

/// Handles a hit of a tracepoint.
#[inline(always)]
pub fn fire(thread: &ThreadTrace, site: Site, args: impl Packed) {
    thread.fire(site, args);
}

/// Handles a hit of a `NoEnv` tracepoint.
#[inline(always)]
pub fn fire_here(site: Site, args: impl Packed) {
    if let Some(thread) = current::thread_for(site.component) {
        thread.fire(site, args);
    }
}

/// Negates an assertion's condition, and insists that it is a `bool`.
#[inline(always)]
pub fn fails(holds: bool) -> bool {
    !holds
}

/// Handles a failed assertion.
#[track_caller]
pub fn fail(thread: Option<&ThreadTrace>, site: Site, args: impl Packed) {
    if let Some(thread) =
        thread.map(ThreadTrace::share).or_else(|| current::thread_for(site.component))
    {
        let mut bytes = vec![0; args.size()];
        args.pack(&mut bytes);
        thread.fail(site, &bytes);
    }
}
