//! Trace definition files: one component and its tracepoints, one to a line.
//!
//! ```
//! use vm_trace::{ArgType, tdf::Tdf};
//!
//! let text = "Executable=gc\nTraceEvent=Trc_GC_freed Level=3 Template=\"freed %zu bytes\"\n";
//! let tdf = Tdf::parse(text, "gc.tdf")?;
//! let freed = &tdf.tracepoints()[0];
//! assert_eq!((tdf.component(), freed.name(), freed.level()), ("gc", "Trc_GC_freed", 3));
//! assert!(freed.args().eq([ArgType::Usize]));
//! # Ok::<(), vm_trace::Error>(())
//! ```

// Lowest first: the data, then its parser.
mod tracepoint;
mod file;
mod flat;
mod parse;

pub use file::Tdf;
pub use tracepoint::Tracepoint;
