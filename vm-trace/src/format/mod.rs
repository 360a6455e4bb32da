//! Reading .trc files, ours or OpenJ9's, and formatting them.
//!
//! ```
//! use vm_trace::catalog::Catalog;
//! use vm_trace::format::{Formatter, Style, Trace};
//!
//! # let demo = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/demo");
//! let catalog = Catalog::read(demo.join("sample.dat"))?;
//! let mut trace = Trace::open([demo.join("sample.trc")])?;
//!
//! // As data:
//! let second = trace.records(&catalog).nth(1).unwrap()?;
//! assert_eq!((second.thread_name(), &*second.message()), ("main", "enter 1"));
//!
//! // As text:
//! let formatter = Formatter::new(&catalog).style(Style::Chrome).thread("main");
//! let formatted = formatter.write(&mut trace, std::io::stdout())?;
//! assert_eq!((formatted.records(), formatted.warnings().len()), (6, 0));
//! # Ok::<(), vm_trace::Error>(())
//! ```

// Lowest first: from a file to its pages, to their records, to text.
mod header;
mod file;
mod trace;
mod walk;
mod record;
mod records;
mod openj9;
mod lines;
mod chrome;
mod formatter;

pub use formatter::{Formatted, Formatter, Style};
pub use record::Record;
pub use records::Records;
pub use trace::Trace;
