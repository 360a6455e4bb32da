//! Snaps: what is in memory, saved as a trace file on demand or when something goes wrong.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use std::{process, thread};

use super::clock::{date_and_time, epoch_millis};
use super::core::Core;
use super::sync::unpoisoned;
use crate::Error;

/// How long a thread in trouble waits for a slow disk.
const PATIENCE: Duration = Duration::from_secs(5);
/// A tracepoint or a caught panic in a loop must not fill the disk.
const MAX_AUTOMATIC_SNAPS: u64 = 100;

impl Core {
    /// The path of a file in the dump directory, which is made if it is missing.
    pub(super) fn dump_path(&self, name: &str) -> Result<PathBuf, Error> {
        let directory = &self.dump_directory;
        fs::create_dir_all(directory).map_err(|error| Error::writing(directory, error))?;
        Ok(directory.join(name))
    }

    pub(super) fn write_snap(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.header(0))?;
        self.logs().iter().try_for_each(|log| out.write_all(&log.snap()))?;
        out.flush()
    }

    pub(super) fn snap(&self) -> Result<PathBuf, Error> {
        let (date, time) = date_and_time(epoch_millis());
        loop {
            let sequence = self.snaps.fetch_add(1, Relaxed) + 1;
            let name = format!("Snap.{date}.{time}.{}.{sequence:04}.trc", process::id());
            let path = self.dump_path(&name)?;
            match File::create_new(&path).and_then(|mut file| self.write_snap(&mut file)) {
                Ok(()) => return Ok(path),
                // Another engine in this process took the name.
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(Error::writing(&path, error)),
            }
        }
    }

    /// Takes a snap and flushes the streams, as the process may be about to end.
    /// Returns a sentence that says what became of the snap.
    pub(super) fn rescue(&self) -> String {
        let is_allowed = self.automatic_snaps.fetch_add(1, Relaxed) < MAX_AUTOMATIC_SNAPS;
        let snap = is_allowed.then(|| self.snap());
        self.flush(Some(Instant::now() + PATIENCE));
        match snap {
            Some(Ok(path)) => format!("the trace is in {}", path.display()),
            Some(Err(error)) => format!("the trace could not be saved: {error:#}"),
            None => {
                format!("the trace was not saved: there are {MAX_AUTOMATIC_SNAPS} snaps already")
            }
        }
    }

    #[track_caller]
    pub(super) fn fail(&self, assertion: &str) {
        let snap = self.rescue();
        if self.fatal_assertions.load(Relaxed) {
            *unpoisoned(self.failing.lock()) = Some(thread::current().id());
            panic!("{assertion}; {snap}");
        }
    }

    /// For a panic hook. A failed assertion has had its snap.
    pub(super) fn rescue_after_panic(&self) {
        let this_thread = thread::current().id();
        let assertion = unpoisoned(self.failing.lock()).take_if(|it| *it == this_thread);
        if assertion.is_none() && !self.has_shut_down() {
            // Not the console: the panic may have come from there, under its lock.
            let outcome = self.rescue();
            let _ = writeln!(io::stderr(), "vm-trace: {outcome}");
        }
    }
}
