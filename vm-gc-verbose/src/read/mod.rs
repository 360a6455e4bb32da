//! Reads GC logs as a stream: both of OpenJ9's XML formats, HotSpot's unified text and our
//! JSON Lines, gzipped or not, in UTF-8 or UTF-16.
//!
//! ```
//! use vm_gc_verbose::read::{Reader, Summary};
//!
//! let log = "[0.2s][info][gc] GC(0) Pause Young (Allocation Failure) 12M->2M(46M) 22,022ms";
//! let summary: Summary = Reader::new(log.as_bytes())?.collect::<Result<_, _>>()?;
//! assert_eq!(summary.all().total().as_micros(), 22_022);
//! # Ok::<(), vm_gc_verbose::Error>(())
//! ```

// Lowest first: the model, the input, a reader for each format, the sorting of what they find
// into runs, and then what is made of the entries.
mod entry;
mod warning;
mod number;
mod input;
mod lines;
mod prefix;
mod order;
mod found;
mod zone;
mod tag;
mod modern;
mod old;
mod json;
mod decorations;
mod unified;
mod xml;
mod queue;
mod track;
mod runs;
mod stream;
mod parser;
mod reader;
mod summary;
mod convert;

pub use convert::Converter;
pub use entry::{Caveat, Entry, Fact, Run};
pub use reader::Reader;
pub use summary::{RunSummary, Summary, Tally};
pub use warning::{Warning, WarningKind};
