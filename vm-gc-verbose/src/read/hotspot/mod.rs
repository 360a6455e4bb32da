//! The readers of HotSpot's logs.

// Lowest first: pieces of a line, then what particular collectors say, then the two formats.
mod words;
mod decorations;
mod safepoint;
mod shenandoah;
mod zgc;
mod unified;
mod java8;

pub(super) use decorations::Decorated;
pub(super) use java8::Java8;
pub(super) use shenandoah::Shenandoah;
pub(super) use unified::{
    CAVEAT_TAGS, FACT_TAGS, RUN_TAGS, Unified, converted_run, is_announcement, is_from_vm_thread,
    looks_like_pause,
};
