//! Compile the world: verify every class of a class path in parallel, and hand each to a backend.
//!
//! ```no_run
//! use std::ops::ControlFlow;
//! use vm_classpath::sweep::{Status, Sweep, VerifyOnly};
//! use vm_classpath::{ClassPath, Jdk};
//!
//! let jdk = Jdk::open("/usr/lib/jvm/default-java")?;
//! let opened = ClassPath::builder().jdk(&jdk).targets(["app.jar"]).open()?;
//! let summary = Sweep::new(&opened).threads(4).plan()?.run(&VerifyOnly, |verdict| {
//!     for problem in verdict.problems() {
//!         println!("{}: {problem}", verdict.name());
//!     }
//!     ControlFlow::Continue(())
//! })?;
//! println!("{} classes failed", summary.count(Status::Failed));
//! # Ok::<(), vm_classpath::Error>(())
//! ```

mod backend;
mod classes;
#[cfg(feature = "perf")]
mod counters;
mod define;
mod judge;
mod known_names;
mod link;
mod members;
mod modules;
mod observe;
mod options;
mod plan;
mod problem;
mod schedule;
mod inherited;
mod verdict;
mod verify;
mod world;

pub use backend::{Backend, BackendError, Context, VerifyOnly};
pub use classes::Classes;
#[cfg(feature = "perf")]
pub use counters::Counters;
pub use link::{Link, LinkWorker};
pub use observe::{Event, Listener, Observer};
pub use options::{Shard, Sweep};
pub use plan::{Plan, PlannedClass};
pub use problem::{Problem, ProblemKind};
pub use verdict::{MethodTime, Status, Summary, Verdict};
pub use world::ClassId;
