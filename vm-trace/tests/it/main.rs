//! The crate through its public interface.

#![cfg(all(feature = "codegen", feature = "engine", feature = "format", not(loom)))]

mod codegen;
