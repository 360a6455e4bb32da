#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

// Lowest first. The vocabulary and the VM's trait:
mod sync;
mod symbol;
mod error;
mod options;
mod handle;
mod blueprint;
mod request;
mod vm;
// What is kept of one class and of one loader:
mod cache;
mod members;
mod class;
mod loader;
// What is kept of all of them:
mod placeholders;
mod agreements;
mod owners;
mod module_table;
mod loader_map;
mod counters;
mod registry;
mod hierarchy;
mod words;
// The way of a class:
mod claims;
mod modules;
mod create;
mod constraints;
mod arrays;
mod load;
mod define;
mod nest;
mod link;
mod initialize;
mod lookup;
mod resolve;
mod constants;
mod subtypes;
mod unload;
// A ready VM.
#[cfg(not(loom))]
pub mod simple;

pub use vm_classfile;

pub use self::blueprint::{Blueprint, Kind};
pub use self::cache::{CallLink, CallSite, FieldLink, MemberLink};
pub use self::class::State;
pub use self::define::HiddenOptions;
pub use self::error::{Error, ErrorKind};
pub use self::handle::{Class, Loader, Unit};
pub use self::hierarchy::NotLoaded;
pub use self::loader_map::LoaderMap;
pub use self::options::{LoaderOptions, Options, Role};
pub use self::registry::Registry;
pub use self::request::{Bootstrap, Loadable, Request};
pub use self::symbol::{Symbol, SymbolTable};
pub use self::unload::Unloaded;
pub use self::vm::{LockOwner, Vm};
