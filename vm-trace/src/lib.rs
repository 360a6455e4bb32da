//! OpenJ9-style tracepoints for Rust VMs, from .tdf file to formatted trace.
