//! Tests of the public API. Their classes come from the builder.

mod linking;
mod parsing;
mod rules;
mod writing;
