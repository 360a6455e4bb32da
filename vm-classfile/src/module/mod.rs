//! Modules as plain data (JVMS 5.3.6).
//!
//! | Type | Is |
//! |---|---|
//! | [`Declaration`] | What one `module-info.class` says |
//! | [`Observable`] | The modules that could be resolved: the root set, and what it needs |
//! | [`Graph`] | Who reads whom, and what is exported or open to whom |
//!
//! A tool fills a graph from declarations. A VM fills one as the JDK's own code calls
//! `JVM_DefineModule` and its kin, and answers
//! [`Hierarchy::is_exported_to`](crate::Hierarchy::is_exported_to) from it.
//!
//! ```
//! use vm_classfile::module::{Audience, Declaration, Denial, Graph, Grant, Observable};
//!
//! let mut base = Declaration::new("java.base");
//! base.exports.push(Grant::new("java/lang"));
//! let observable = Observable::from_iter([base, Declaration::new("unused")]);
//! let resolved = observable.resolve(observable.default_roots());
//!
//! let mut graph = Graph::new();
//! let base = graph.add_layer(resolved.iter().copied())[&b"java.base"[..]];
//! let class_path = graph.add_unnamed();
//! assert_eq!(resolved.len(), 1);
//! assert_eq!(graph.check_access(class_path, base, "java/lang"), Ok(()));
//! assert_eq!(graph.check_access(class_path, base, "sun/nio/ch"), Err(Denial::NotExported));
//!
//! // --add-exports java.base/sun.nio.ch=ALL-UNNAMED
//! graph.add_export(base, "sun/nio/ch", Audience::AllUnnamed);
//! assert_eq!(graph.check_access(class_path, base, "sun/nio/ch"), Ok(()));
//! ```

// Lowest first: one module, sets of them, and what holds between them at run time.
mod declaration;
mod observable;
mod graph;
mod layer;

pub use self::declaration::{Declaration, Dependence, Grant, Kind, Resolution, Service};
pub use self::graph::{Audience, Denial, Graph, ModuleId};
pub use self::observable::Observable;
