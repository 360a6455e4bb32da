//! Catalogues: the .dat files that turn the ids in a trace back into text.
//!
//! ```
//! use vm_trace::catalog::Catalog;
//!
//! let old = Catalog::parse("Executable=vm\nTraceEvent=Load Template=\"load %s\"", "old.tdf")?;
//! assert_eq!(old.get("vm", 0).map(|entry| entry.template()), Some("load %s"));
//! assert_eq!(old.to_string(), "5.1\nvm.0 0 0 1 N Load \"  load %s\"\r\n");
//!
//! // A tracepoint that is put first takes another's id, so old traces would be misread.
//! let new = Catalog::parse("Executable=vm\nTraceEvent=Start\nTraceEvent=Load", "new.tdf")?;
//! assert_eq!(old.changes_in(&new)[0].to_string(), "vm.0 Load has moved to vm.1");
//! # Ok::<(), vm_trace::Error>(())
//! ```

// Lowest first: a line, a file, and two files.
mod entry;
mod table;
mod changes;

pub use changes::Change;
pub use entry::Entry;
pub use table::Catalog;
