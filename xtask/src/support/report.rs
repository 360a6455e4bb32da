//! What a run has found, printed as it goes.

use std::fmt::Display;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, anyhow};

#[derive(Default)]
pub struct Report {
    may_skip_areas: bool,
    passed: usize,
    figures: usize,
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
    /// For a run of whatever this machine has the inputs for, in which an area may skip all its work.
    pub fn of_what_is_possible() -> Self {
        Self { may_skip_areas: true, ..Self::default() }
    }

    /// Runs one area. It fails if an error stops it or it checks nothing, and the next still runs.
    pub fn area(&mut self, name: &str, run: impl FnOnce(&mut Self) -> Result<()>) {
        println!("== {name}");
        let (start, results, skipped) = (Instant::now(), self.results(), self.skipped.len());
        if let Err(error) = run(self) {
            self.check(name, Err::<&str, _>(error));
        } else if self.results() == results
            && !(self.may_skip_areas && self.skipped.len() > skipped)
        {
            self.check(name, Err::<&str, _>(anyhow!("nothing was checked")));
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
        self.figures += 1;
    }

    /// Records a measurement against its target. `basis` gives the numbers behind it.
    pub fn target(&mut self, name: &str, value: f64, target: Target, basis: impl Display) {
        let (met, bound) = match target {
            Target::AtLeast(bound) => (value >= bound, format!("at least {bound}")),
            Target::AtMost(bound) => (value <= bound, format!("at most {bound}")),
        };
        let text = format!("{value:.2}, target {bound} ({basis})");
        self.check(
            name,
            if met && value.is_finite() { Ok(text) } else { Err(anyhow::Error::msg(text)) },
        );
    }

    fn results(&self) -> usize {
        self.passed + self.failed.len() + self.figures
    }

    /// A run fails if a check has, or if there was nothing to check.
    pub fn finish(mut self) -> ExitCode {
        if self.results() == 0 {
            self.check("the run", Err::<&str, _>(anyhow!("nothing was checked")));
        }
        self.skipped.iter().for_each(|name| println!("skipped: {name}"));
        self.failed.iter().for_each(|name| println!("failed: {name}"));
        let (failed, skipped) = (self.failed.len(), self.skipped.len());
        println!("{} passed, {failed} failed, {skipped} skipped", self.passed);
        if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a run passes that has these areas: `c` checks, `s` skips, and `-` does nothing.
    fn passes(areas: &str, are_named: bool) -> bool {
        let mut report = if are_named { Report::default() } else { Report::of_what_is_possible() };
        for area in areas.chars() {
            report.area("area", |report| {
                match area {
                    'c' => report.check("check", Ok("fine")),
                    's' => report.skip("check", "no JDK"),
                    _ => {}
                }
                Ok(())
            });
        }
        report.finish() == ExitCode::SUCCESS
    }

    #[test]
    fn a_run_that_checks_nothing_fails() {
        assert!(passes("cs", false) && passes("cc", true));
        for (areas, are_named) in [("", false), ("ss", false), ("c-", false), ("cs", true)] {
            assert!(!passes(areas, are_named), "{areas}");
        }
    }

    #[test]
    fn a_division_by_zero_meets_no_target() {
        let mut report = Report::default();
        report.target("ratio", f64::INFINITY, Target::AtLeast(10.0), "1 s against 0 s");
        assert!(report.finish() == ExitCode::FAILURE);
    }
}
