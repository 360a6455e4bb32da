//! What a run has found, printed as it goes.

use std::fmt::Display;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;

#[derive(Default)]
pub struct Report {
    passed: usize,
    failed: Vec<String>,
    skipped: Vec<String>,
}

/// The bound that a measured figure should keep.
#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

impl Report {
    /// Runs one area. An error that stops it counts as a failure, and the next area still runs.
    pub fn area(&mut self, name: &str, run: impl FnOnce(&mut Self) -> Result<()>) {
        println!("== {name}");
        let start = Instant::now();
        if let Err(error) = run(self) {
            self.check(name, Err::<&str, _>(error));
        }
        println!("   ({:.0} s)", start.elapsed().as_secs_f64());
    }

    /// Records a check. On success it says what was compared.
    pub fn check(&mut self, name: &str, result: Result<impl Display>) {
        match result {
            Ok(compared) => {
                println!("ok      {name}: {compared}");
                self.passed += 1;
            }
            Err(error) => {
                println!("FAILED  {name}: {error:#}");
                self.failed.push(name.to_owned());
            }
        }
    }

    pub fn skip(&mut self, name: &str, why: &str) {
        println!("skipped {name}: {why}");
        self.skipped.push(format!("{name} ({why})"));
    }

    /// Prints a measurement that has no target.
    pub fn figure(&mut self, name: &str, value: impl Display) {
        println!("        {name}: {value}");
    }

    /// Records a measurement against its target. `basis` gives the numbers behind it.
    pub fn target(&mut self, name: &str, value: f64, target: Target, basis: impl Display) {
        let (met, bound) = match target {
            Target::AtLeast(bound) => (value >= bound, format!("at least {bound}")),
            Target::AtMost(bound) => (value <= bound, format!("at most {bound}")),
        };
        let text = format!("{value:.2}, target {bound} ({basis})");
        self.check(name, if met { Ok(text) } else { Err(anyhow::Error::msg(text)) });
    }

    pub fn finish(self) -> ExitCode {
        self.skipped.iter().for_each(|name| println!("skipped: {name}"));
        self.failed.iter().for_each(|name| println!("failed: {name}"));
        let (failed, skipped) = (self.failed.len(), self.skipped.len());
        println!("{} passed, {failed} failed, {skipped} skipped", self.passed);
        if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
