//! Parse, check, verify, link, write and print Java class files.
// The README's example needs the builder and the verifier.
#![cfg_attr(feature = "write", doc = concat!("\n", include_str!("../README.md")))]
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

pub mod attribute;
#[cfg(feature = "write")]
pub mod build;
pub mod define;
pub mod descriptor;
pub mod format;
#[cfg(feature = "link")]
pub mod frames;
pub mod instruction;
#[cfg(feature = "link")]
pub mod link;
pub mod module;
pub mod pool;
#[cfg(feature = "print")]
pub mod print;
#[cfg(feature = "verify")]
pub mod verify;
#[cfg(feature = "write")]
pub mod write;

mod class;
mod error;
mod flags;
mod hierarchy;
mod loader;
mod numbers;
mod options;
mod reader;
mod string;
mod text;
mod vm_annotations;

pub use bytes::Bytes;

pub use self::class::{ClassFile, Field, Method, OwnedClass};
pub use self::define::check_supertypes;
pub use self::error::{Error, ErrorKind, Failure, Result};
pub use self::flags::AccessFlags;
pub use self::hierarchy::Hierarchy;
pub use self::loader::{ClassId, Loader};
pub use self::numbers::{CodeOffset, LocalSlot, PoolIndex, Version};
pub use self::options::Options;
pub use self::string::{JavaStr, JavaString};
pub use self::vm_annotations::{Privilege, VmAnnotations};
