//! Tests of the public API. Their classes come from the builder.

mod defining;
mod linking;
mod modules;
mod null_pointers;
mod parsing;
mod rules;
mod writing;
