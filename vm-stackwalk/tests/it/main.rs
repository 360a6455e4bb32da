//! The crate, through its public items.

mod allocation;
mod batches;
mod live;
mod parking;
mod stack;
mod text;
mod traces;
