//! Reads GC logs as a stream: HotSpot's text from Java 1.3 on, both of OpenJ9's XML formats, and our
//! JSON Lines. A [`Reader`] gives [entries](Entry), and a [`Summary`] makes figures of them.
//!
//! ```
//! use vm_gc_verbose::read::{Reader, Summary};
//!
//! let log = "[0.2s][info][gc] GC(0) Pause Young (Allocation Failure) 12M->2M(46M) 22,022ms";
//! let summary: Summary = Reader::new(log.as_bytes())?.collect::<Result<_, _>>()?;
//! assert_eq!(summary.pauses().unwrap().total().as_micros(), 22_022);
//! # Ok::<(), vm_gc_verbose::Error>(())
//! ```

// Lowest first: the model, the input, a reader for each format, the sorting of what they find
// into runs, and then what is made of the entries.
mod number;
mod fields;
mod entry;
mod warning;
mod input;
mod lines;
mod wrapper;
mod order;
mod found;
mod json;
mod openj9;
mod hotspot;
mod queue;
mod track;
mod runs;
mod stream;
mod parser;
mod reader;
mod summary;
mod convert;

pub use convert::Converter;
pub use entry::{Caveat, Cycle, Entry, Fact, HeapChange, Quanta, Run, Safepoint, Stall};
pub use reader::{Input, Reader};
pub use summary::{
    AfterCollections, Rate, RunSummary, Summary, Symptom, SymptomKind, Tallies, Tally,
};
pub use warning::{Warning, WarningKind};
