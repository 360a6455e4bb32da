//! What a collector reports. Pass any event to [`GcLog::report`](crate::GcLog::report).
//!
//! | Event | Output | Ends the chain |
//! |---|---|---|
//! | [`Initialized`] | at the top of each file | yes |
//! | [`PauseStart`], [`PauseEnd`] | one record that holds all events between them | the end |
//! | [`CollectionStart`] (optional), [`CollectionEnd`] | the end | no |
//! | [`PhaseStart`], [`PhaseEnd`] | the end | the end of [`Phase::ConcurrentSweep`] |
//! | [`Kickoff`] | yes | yes |
//! | [`HeapResize`] | unless an earlier one absorbs it | no |
//! | [`Notice`] | yes, but for a copy-forward abort | no |
//! | [`Metronome`] | yes | yes |
//! | a [`CustomEvent`] | its choice | its choice |
//!
//! ```
//! use vm_gc_verbose::event::*;
//! use vm_gc_verbose::{Agent, Format, GcLog};
//!
//! let log = GcLog::builder().agent(Agent::stdout(Format::Xml)).build()?;
//! log.report(Initialized::new("mark-sweep").heap_size(8 << 20, 64 << 20));
//!
//! log.report(PauseStart::new(Cause::explicit(), Heap::new(7 << 20, 8 << 20)));
//! log.report(PhaseStart::new(Phase::Mark));
//! log.report(PhaseEnd::new(Phase::Mark).objects(1200).bytes(2 << 20));
//! log.report(CollectionEnd::new(CollectionKind::Global, Heap::new(2 << 20, 8 << 20)));
//! log.report(PauseEnd::new());
//! log.shutdown()?;
//! # Ok::<(), vm_gc_verbose::Error>(())
//! ```

// Lowest first: what events are made of, the events, and the type that holds any of them.
mod field;
mod thread;
mod heap;
mod startup;
mod collection;
mod concurrent;
mod phase;
mod notice;
mod pause;
mod metronome;
mod custom;
mod any;

pub use any::Event;
pub(crate) use any::{Payload, Stamped};
pub use collection::{CollectionEnd, CollectionKind, CollectionStart, Objects, References};
pub use concurrent::{Kickoff, Tracing};
pub(crate) use custom::Value;
pub use custom::{CustomEvent, Earlier, Note};
pub use field::Text;
pub(crate) use heap::{Area, percent};
pub use heap::{Heap, HeapResize, Space};
pub(crate) use metronome::Beat;
pub use metronome::Metronome;
pub use notice::Notice;
pub(crate) use notice::NoticeKind;
pub(crate) use pause::Trigger;
pub use pause::{Cause, PauseEnd, PauseStart};
pub use phase::{Phase, PhaseEnd, PhaseStart};
pub use startup::Initialized;
pub use thread::Thread;
