//! The `minivm` command.

use std::process::ExitCode;

use minivm::{Options, Request, USAGE};

fn main() -> ExitCode {
    let status = Options::parse(std::env::args_os().skip(1)).and_then(|request| match request {
        Request::Run(options) => minivm::run(&options),
        Request::Help => {
            print!("{USAGE}");
            Ok(0)
        }
    });
    ExitCode::from(status.unwrap_or_else(|error| {
        eprintln!("minivm: {error:#}");
        2
    }))
}
