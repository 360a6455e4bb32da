//! Parse, check, verify, link, write and print Java class files.
// The README's example needs the builder and the verifier.
#![cfg_attr(feature = "write", doc = concat!("\n", include_str!("../README.md")))]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

// Lowest first: plain values, errors, the parts of a class file, and then the stages that a class
// goes through in a VM. The writer, the builder and the printer come last.
mod numbers;
mod options;
mod flags;
mod string;
mod value_kind;
mod tag;
mod opcode;
mod reader;
#[cfg(feature = "write")]
mod encode;
mod text;
mod declaration;
mod violation;
mod error_kind;
mod flaw;
mod error;
mod version;
pub mod descriptor;
mod hotspot;
pub mod pool;
pub mod instruction;
pub mod attribute;
mod class;
mod vm_annotations;
mod null_pointer;
pub mod format;
mod lineage;
mod hierarchy;
#[cfg(any(feature = "link", feature = "verify"))]
mod superclasses;
pub mod define;
pub mod module;
#[cfg(feature = "verify")]
pub mod verify;
#[cfg(feature = "link")]
pub mod link;
#[cfg(feature = "link")]
pub mod frames;
mod class_source;
mod loader;
#[cfg(feature = "link")]
mod loader_link;
#[cfg(feature = "write")]
pub mod write;
#[cfg(feature = "write")]
pub mod build;
#[cfg(feature = "print")]
pub mod print;

pub use bytes::Bytes;

pub use self::class::{ClassFile, Field, Method, OwnedClass};
pub use self::class_source::{ClassSource, Reading};
pub use self::declaration::Declaration;
pub use self::define::check_supertypes;
pub use self::error::{Error, Failure, Result};
pub use self::error_kind::ErrorKind;
pub use self::flags::AccessFlags;
pub use self::hierarchy::Hierarchy;
pub use self::lineage::Lineage;
pub use self::loader::{ClassFiles, ClassId, Loader};
pub use self::null_pointer::null_pointer_message;
pub use self::numbers::{CodeOffset, LocalSlot, PoolIndex, Version};
pub use self::options::Options;
pub use self::string::{JavaStr, JavaString};
pub use self::violation::{Reason, Violation};
pub use self::vm_annotations::{Privilege, VmAnnotations};
