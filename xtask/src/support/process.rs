//! Running and timing child processes.

use std::io::{self, Read};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::root;

/// The cargo that runs us. Its first arguments may be given from any directory of the checkout.
pub fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    if !std::env::current_dir().is_ok_and(|dir| dir.starts_with(root())) {
        command.current_dir(root());
    }
    // These describe xtask, and build scripts that watch them would run again.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
    command
}

/// Runs a command in our place, and passes its exit status on.
pub fn hand_over(command: &mut Command) -> Result<ExitCode> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    Ok(status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)))
}

/// The standard output of a command that must succeed.
pub fn stdout_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} ended with {}:\n{errors}", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// What a benchmark has printed, as lines of a name, a space and a number.
pub struct Measured(String);

impl Measured {
    pub fn of(benchmark: &mut Command) -> Result<Self> {
        stdout_of(benchmark).map(Self)
    }

    /// The fastest time of each row of divan's table, in nanoseconds. A nested row is `outer/inner`.
    pub fn of_divan(benchmark: &mut Command) -> Result<Self> {
        stdout_of(benchmark.arg("--color=never")).map(|table| Self::from_divan(&table))
    }

    fn from_divan(table: &str) -> Self {
        const UNITS: [(&str, f64); 5] =
            [("ps", 1e-3), ("ns", 1.0), ("µs", 1e3), ("ms", 1e6), ("s", 1e9)];
        let (mut path, mut lines) = (Vec::new(), String::new());
        for (branches, row) in table.lines().filter_map(|line| line.split_once("─ ")) {
            let mut words = row.split_whitespace();
            path.truncate(branches.chars().count() / 3);
            path.extend(words.next());
            if let (Some(Ok(time)), Some(unit)) =
                (words.next().map(str::parse::<f64>), words.next())
                && let Some((_, nanos)) = UNITS.iter().find(|(name, _)| *name == unit)
            {
                lines += &format!("{} {:.3}\n", path.join("/"), time * nanos);
            }
        }
        Self(lines)
    }

    pub fn get(&self, name: &str) -> Result<f64> {
        let mut rows = self.0.lines().filter_map(|line| line.rsplit_once(' '));
        let value = rows.find_map(|(known, value)| (known == name).then_some(value));
        Ok(value.with_context(|| format!("no figure for {name}"))?.parse()?)
    }
}

/// What a whole process cost.
pub struct Usage {
    pub wall: Duration,
    pub cpu: Duration,
    /// Never less than what xtask itself held when it started the process.
    pub peak_mib: f64,
    /// `None` if a signal ended it.
    pub exit_status: Option<i32>,
    pub stdout: String,
}

/// Runs a command to its end. Its standard error is dropped.
#[allow(unsafe_code)]
pub fn measure(command: &mut Command) -> Result<Usage> {
    // Linux hands our own peak down to a child. This lowers it to what we hold now.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
    let start = Instant::now();
    let spawned = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut child = spawned.with_context(|| format!("cannot run {command:?}"))?;
    let mut stdout = Vec::new();
    child.stdout.take().context("no pipe")?.read_to_end(&mut stdout)?;

    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is a value.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live values, and nobody else waits for this child.
    if unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error().into());
    }
    let time = |t: libc::timeval| Duration::new(t.tv_sec as u64, t.tv_usec as u32 * 1000);
    Ok(Usage {
        wall: start.elapsed(),
        cpu: time(usage.ru_utime) + time(usage.ru_stime),
        peak_mib: usage.ru_maxrss as f64 / 1024.0,
        exit_status: libc::WIFEXITED(status).then(|| libc::WEXITSTATUS(status)),
        stdout: String::from_utf8_lossy(&stdout).into_owned(),
    })
}
