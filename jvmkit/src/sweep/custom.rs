//! The sweep's command line around a backend of anyone's.

use std::fmt::Display;
use std::process::ExitCode;
use std::str::FromStr;

use anyhow::anyhow;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use vm_classpath::sweep::{Backend, BackendError};

use super::SweepOptions;
use crate::outcome::exit_code;

/// A program that sweeps as `jvmkit ctw` does, with all its options, reports and exit statuses,
/// but for a [`Backend`] of your own.
///
/// ```no_run
#[doc = include_str!("../../examples/my_jit.rs")]
/// ```
#[derive(Debug)]
#[must_use]
pub struct SweepCommand(Command);

impl SweepCommand {
    /// A command with this name, and this line at the top of its help.
    pub fn new(name: &'static str, about: &'static str) -> Self {
        Self(SweepOptions::augment_args(Command::new(name)).about(about))
    }

    /// Adds the option `--NAME VALUE`. No option of the sweep may have that name.
    pub fn option(self, name: &'static str, value: &'static str, help: &'static str) -> Self {
        Self(self.0.arg(backend_arg(name, help).value_name(value)))
    }

    /// Adds the option `--NAME`, which takes no value.
    pub fn flag(self, name: &'static str, help: &'static str) -> Self {
        Self(self.0.arg(backend_arg(name, help).action(ArgAction::SetTrue)))
    }

    /// Reads this process's arguments, makes the backend, and sweeps. Return the result from
    /// `main`: with `--isolate` the program starts itself again, and must come to this call.
    ///
    /// `backend` is called once in each process, on this thread, before any class is read. The
    /// status is 0 if all is fine and 1 if a class has failed. It is 2 for bad usage or input, for
    /// an error of `backend`, and if there was nothing to check. `--help` and bad usage end the
    /// process at once.
    pub fn main<B: Backend>(
        self,
        backend: impl FnOnce(&BackendOptions) -> Result<B, BackendError>,
    ) -> ExitCode {
        let options = BackendOptions(self.0.get_matches());
        let sweep = SweepOptions::from_arg_matches(&options.0).unwrap_or_else(|error| error.exit());
        let backend = backend(&options).map_err(|error| anyhow!(error));
        exit_code(backend.and_then(|backend| super::run(&sweep, &backend)))
    }
}

fn backend_arg(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).help(help).help_heading("Backend")
}

/// What the user gave for the options that were added to a [`SweepCommand`].
///
/// ```no_run
/// # use jvmkit::vm_classpath::sweep::VerifyOnly;
/// # fn my_backend(_: u8, _: bool) -> VerifyOnly { VerifyOnly }
/// let status = jvmkit::SweepCommand::new("my_jit", "Compile the world.")
///     .option("level", "N", "How hard to optimise")
///     .flag("listing", "Print the code")
///     .main(|options| Ok(my_backend(options.value("level")?.unwrap_or(1), options.flag("listing"))));
/// ```
#[derive(Debug)]
pub struct BackendOptions(ArgMatches);

impl BackendOptions {
    /// The value of an [`option`](SweepCommand::option), if it was given.
    pub fn value<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>, BackendError> {
        let Some(text) = self.0.try_get_one::<String>(name)? else { return Ok(None) };
        text.parse().map(Some).map_err(|error| format!("--{name} {text}: {error}").into())
    }

    /// Whether a [`flag`](SweepCommand::flag) was given.
    pub fn flag(&self, name: &str) -> bool {
        matches!(self.0.try_get_one(name), Ok(Some(&true)))
    }
}
