//! A child process, as its parent sees it.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{self, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, bail};

use super::share::{MARK, Message, Share, VARIABLE};
use crate::sweep::record::Record;

/// Why no record came.
pub(super) enum Death {
    Ended(ExitStatus),
    Silent,
}

/// Dropping it kills the process.
pub(super) struct Child {
    process: process::Child,
    messages: Receiver<Message<'static>>,
}

impl Child {
    /// Starts a child, and waits until it is about to judge its first class.
    pub(super) fn start(share: Share) -> Result<Self> {
        let mut command = Command::new(env::current_exe().context("--isolate")?);
        command.args(env::args_os().skip(1)).env(VARIABLE, serde_json::to_string(&share)?);
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let (sender, messages) = mpsc::sync_channel(64);
        let mut child =
            Self { process: spawned.context("--isolate cannot start a child")?, messages };
        let output = child.process.stdout.take().context("the child has no output")?;
        thread::Builder::new().spawn(move || forward(output, &sender))?;
        match child.messages.recv() {
            Ok(Message::Ready) => Ok(child),
            _ => bail!("--isolate: a child ended before its first class, with {}", child.end()?),
        }
    }

    pub(super) fn next_record(
        &mut self,
        limit: Duration,
    ) -> Result<Result<Record<'static>, Death>> {
        Ok(match self.messages.recv_timeout(limit) {
            Ok(Message::Judged(record)) => Ok(*record),
            Ok(Message::Failed(error)) => bail!(error),
            Ok(Message::Ready) => bail!("--isolate: a child has started twice"),
            Err(RecvTimeoutError::Timeout) => Err(Death::Silent),
            Err(RecvTimeoutError::Disconnected) => Err(Death::Ended(self.end()?)),
        })
    }

    /// Gives the backend time to drop its worker, unless more records are coming.
    pub(super) fn let_finish(self, limit: Duration) {
        let _ = self.messages.recv_timeout(limit);
    }

    /// A process that has begun to exit keeps its own status.
    fn end(&mut self) -> io::Result<ExitStatus> {
        self.process.kill()?;
        self.process.wait()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // It can only have gone already.
        let _ = self.end();
    }
}

/// Passes on the child's messages, and sends whatever else it prints to standard error.
fn forward(output: ChildStdout, messages: &SyncSender<Message<'static>>) {
    for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        let (printed, message) = line.split_once(MARK).unwrap_or((&line, ""));
        if !printed.is_empty() {
            let _ = writeln!(io::stderr(), "{printed}");
        }
        if serde_json::from_str(message).is_ok_and(|message| messages.send(message).is_err()) {
            return;
        }
    }
}
