//! The crate through its public interface.

#![cfg(all(feature = "codegen", feature = "engine", feature = "format", not(loom)))]

mod allocation;
mod catalog;
mod codegen;
mod damage;
mod engine;
mod foreign;
mod format;
mod limits;
mod options;
mod stream;
mod support;
mod tdf;

mod trace {
    include!("../demo/wire.rs");
}
