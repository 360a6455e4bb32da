//! Compile the world: verify every class of a class path in parallel, and hand each to a backend.
//!
//! A [`Sweep`] holds the options, and makes a [`Plan`]. Running that gives a [`Verdict`] for each
//! class, with its [`Problem`]s, in an order that does not depend on the number of threads.
//!
//! ```
//! use std::ops::ControlFlow;
//! use vm_classpath::ClassPath;
//! use vm_classpath::sweep::{Status, Sweep, VerifyOnly};
//! # let directory = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sweep/example.rs"));
//!
//! // This directory has a `java/lang/Object` of its own. A real application needs `.jdk(..)`.
//! let opened = ClassPath::builder().targets([directory.path()]).open()?;
//! let summary = Sweep::new(&opened).threads(4).plan()?.run(&VerifyOnly, |verdict| {
//!     for problem in verdict.problems() {
//!         println!("{}: {problem}", verdict.name());
//!     }
//!     ControlFlow::Continue(())
//! })?;
//! assert_eq!((summary.count(Status::Ok), summary.count(Status::Failed)), (2, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Compile or inspect each verified method | [`Backend`], which sees the other classes as [`Classes`] |
//! | Find the references that would not link | [`Link`] |
//! | Link only what a program reaches, as `java` would start it | [`Launch`], [`Plan::reach`] |
//! | Check services, seals and copies; accept known findings | [`Plan::check_path`], [`Baseline`] |
//! | Count or trace what the workers do | [`Observer`] |

// Lowest first: a module uses only those above it. What is reported, what is known of a class,
// the classes that all workers share, one worker's way with them, a whole run, and what plugs in.
mod id;
mod problem;
mod outcome;
mod observe;
mod inherited;
mod members;
mod modules;
mod linked;
mod module_path;
mod launch;
mod slot;
mod applications;
mod world;
mod known_names;
mod classes;
mod load;
mod verify;
mod backend;
mod planned;
mod verdict;
mod options;
mod judge;
mod schedule;
mod plan;
mod link;
mod gate;
#[cfg(feature = "perf")]
mod counters;

pub use backend::{Backend, BackendError, Context, VerifyOnly};
pub use classes::Classes;
#[cfg(feature = "perf")]
pub use counters::Counters;
pub use gate::{Baseline, Judged};
pub use id::ClassId;
pub use launch::{Launch, Launched};
pub use link::{Link, LinkWorker};
pub use observe::{Event, Listener, Observer};
pub use options::{Shard, Sweep};
pub use outcome::Status;
pub use plan::Plan;
pub use planned::PlannedClass;
pub use problem::{Problem, ProblemKind, Severity};
pub use verdict::{MethodTime, Summary, Verdict};
