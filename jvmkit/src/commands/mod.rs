//! The subcommands, one module each.

// Lowest first: `ctw` uses the options in `cranelift`, and no other command uses another.
mod completions;
#[cfg(feature = "cranelift")]
mod cranelift;
mod ctw;
#[cfg(feature = "dump")]
mod dump;
#[cfg(feature = "gc")]
mod gc;
#[cfg(feature = "perf")]
mod perf;
#[cfg(test)]
mod tests;
#[cfg(feature = "trace")]
mod trace;
mod which;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::outcome::exit_code;

/// Verify, link, compile and inspect Java classes, and read what JVMs report.
#[derive(Parser)]
#[command(name = "jvmkit", version)]
enum Command {
    Ctw(ctw::Args),
    Verify(ctw::VerifyArgs),
    Link(ctw::LinkArgs),
    #[cfg(feature = "dump")]
    Dump(dump::Args),
    Which(which::Args),
    #[cfg(feature = "perf")]
    Perf(perf::Args),
    #[cfg(feature = "trace")]
    Trace(trace::Args),
    #[cfg(feature = "gc")]
    Gc(gc::Args),
    Completions(completions::Args),
}

/// Runs the `jvmkit` command with this process's arguments.
pub fn main() -> ExitCode {
    exit_code(match Command::parse() {
        Command::Ctw(args) => ctw::run(args),
        Command::Verify(args) => ctw::verify(args),
        Command::Link(args) => ctw::link(args),
        #[cfg(feature = "dump")]
        Command::Dump(args) => dump::run(args),
        Command::Which(args) => which::run(args),
        #[cfg(feature = "perf")]
        Command::Perf(args) => perf::run(args),
        #[cfg(feature = "trace")]
        Command::Trace(args) => trace::run(args),
        #[cfg(feature = "gc")]
        Command::Gc(args) => gc::run(args),
        Command::Completions(args) => completions::run(args, Command::command()),
    })
}
