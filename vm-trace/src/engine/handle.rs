//! The engine as the VM holds it.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::{fmt, panic};

use super::component::{Component, Owner};
use super::core::{Core, Numbering};
use super::current;
use super::options::{self, Setting};
use super::sync::unpoisoned;
use super::thread::{Shared, ThreadState, ThreadTrace};
use crate::{Error, ErrorKind, text};

/// Decides where tracepoints go, and takes them there. Threads share it by reference or in an `Arc`.
///
/// Dropping it shuts it down, but only [`shutdown`](Self::shutdown) tells how that went.
///
/// Here `trace` is the module that the build script generates, as on [the front page](crate).
///
/// ```
/// # mod trace { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/demo/vm.rs")); }
/// # fn main() -> Result<(), vm_trace::Error> {
/// let engine = vm_trace::Engine::builder().components(trace::COMPONENTS).build()?;
/// let thread = engine.attach_thread_with_id("main", 0x7f00);
/// assert!(!trace::TrcEnabled_Trc_VM_gc());
///
/// // As from a management interface, while the VM runs:
/// engine.configure("maximal=vm{gc}")?;
/// assert!(trace::TrcEnabled_Trc_VM_gc());
/// trace::Trc_VM_gc!(1, 4096);
///
/// drop(thread);
/// engine.shutdown()?;
/// # Ok(())
/// # }
/// ```
pub struct Engine(pub(super) Arc<Shared>);

impl Engine {
    pub(super) fn core(&self) -> &Core {
        &self.0.core
    }

    /// Adds a component and its submodules. The options given so far apply to them.
    pub fn register(&self, component: &'static Component) -> Result<(), Error> {
        let owner: Arc<Owner> = self.0.clone();
        self.core().selection()?.register(component, &owner)
    }

    /// Applies more options while the VM runs. If one of them is wrong, none is applied.
    pub fn configure(&self, options: &str) -> Result<(), Error> {
        let options = options::parse(options)?;
        if let Some(fixed) = options.iter().find(|it| matches!(it.setting, Setting::Startup(_))) {
            return Err(options::blame(&fixed.text, options::invalid("it is fixed at start-up")));
        }
        self.core().configure(options)
    }

    /// The names in the options that no component has so far. Once the VM has registered all of
    /// its components, they are probably typing errors.
    pub fn unknown_components(&self) -> Vec<String> {
        unpoisoned(self.core().selection.lock()).unknown_components()
    }

    /// Gives the calling thread a buffer, under an id that counts up from 1.
    ///
    /// The thread's `NoEnv` tracepoints use it too. A thread that hits one of those without a
    /// buffer is attached under its own name until it ends, with an id just below `0xffffffff`.
    pub fn attach_thread(&self, name: &str) -> ThreadTrace {
        current::mount(ThreadState::new(self.0.clone(), Numbering::Next, name))
    }

    /// The same, under an id of the VM's choice. No two live threads may share one, so a VM should
    /// choose for all its threads or none. 0 is the exception buffer's.
    pub fn attach_thread_with_id(&self, name: &str, id: u64) -> ThreadTrace {
        current::mount(ThreadState::new(self.0.clone(), Numbering::Chosen(id), name))
    }

    /// Saves each thread's latest records as `Snap.<date>.<time>.<pid>.<number>.trc` in the
    /// [dump directory](crate::EngineBuilder::dump_directory), while the threads run on.
    pub fn snap(&self) -> Result<PathBuf, Error> {
        self.core().snap()
    }

    /// Writes a snap to any writer.
    pub fn snap_to(&self, mut out: impl Write) -> Result<(), Error> {
        Ok(self.core().write_snap(&mut out)?)
    }

    /// Installs a panic hook that takes a snap, flushes the streams, says on standard error where
    /// the snap is, and calls the hook that was there before. It is idle after a shutdown.
    pub fn snap_on_panic(&self) {
        let (engine, previous_hook) = (Arc::downgrade(&self.0), panic::take_hook());
        panic::set_hook(Box::new(move |info| {
            if let Some(engine) = engine.upgrade() {
                engine.core.rescue_after_panic();
            }
            previous_hook(info);
        }));
    }

    /// Waits until every thread's records so far have been written to the streams.
    ///
    /// # Errors
    /// The first failure to write, since the engine started. Tracing goes on after it.
    pub fn flush(&self) -> Result<(), Error> {
        self.core().flush(None);
        self.write_failure()
    }

    fn write_failure(&self) -> Result<(), Error> {
        self.core().streams().find_map(|stream| stream.first_error().cloned()).map_or(Ok(()), Err)
    }

    /// The records that a slow or failing output has cost so far.
    pub fn lost_records(&self) -> u64 {
        self.core().streams().map(|stream| stream.queue.lost()).sum()
    }

    /// Turns every tracepoint off, writes the records of all threads, running or not, and closes
    /// the streams, however long the disk takes. The components are then free for another engine.
    ///
    /// # Errors
    /// The first failure to write, or else [`ErrorKind::RecordsLost`] if an output was too slow.
    /// Either way [`lost_records`](Self::lost_records) has the count.
    pub fn shutdown(&self) -> Result<(), Error> {
        let saved = self.stop_tracepoints();
        self.core().flush(None);
        self.core().streams().for_each(|stream| stream.close());
        self.write_failure().and(saved)?;
        match self.lost_records() {
            0 => Ok(()),
            lost => {
                let message = format_args!("the trace lost {lost} of its records");
                Err(Error::new(ErrorKind::RecordsLost, message))
            }
        }
    }

    /// Also saves the counts, under the lock: a second caller may end the process when it returns.
    fn stop_tracepoints(&self) -> Result<(), Error> {
        let Ok(mut selection) = self.core().selection() else { return Ok(()) };
        self.core().shut_down.store(true, Relaxed);
        let mut counts = String::new();
        for component in selection.components.drain(..) {
            let hit = component.counts().enumerate().filter(|(_, count)| *count > 0);
            counts.extend(hit.map(|(id, count)| format!("{}.{id} {count} \n", component.name())));
            component.detach();
        }
        if counts.is_empty() {
            return Ok(());
        }
        text::save(&self.core().dump_path("utTrcCounters")?, &counts)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        let _ = self.shutdown();
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Engine").finish_non_exhaustive()
    }
}
