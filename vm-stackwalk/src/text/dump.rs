//! HotSpot's thread dumps, written as the stacks are walked.

use core::fmt::{self, Display, Write};

use crate::escape::Escaping;
use crate::{LockObject, StackTraceElement, ThreadInfo};

/// HotSpot shows only the page of the newest frame.
const PAGE_MASK: u64 = !0xfff;

/// Whose first line of a thread to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DumpStyle {
    /// `#13 ... nid=0x6110`
    Jdk17,
    /// `#13 [24848] ... nid=24848`
    Jdk25,
}

/// Writes a thread dump as `jstack` prints it, without allocating.
///
/// Unlike HotSpot it spells out control characters in names, so that a name cannot forge a line.
///
/// ```
/// use vm_stackwalk::*;
///
/// let mut dump = ThreadDump::new(String::new(), DumpStyle::Jdk17);
/// dump.heading("2025-01-31 12:00:00", "Toy VM (1.0 interpreted mode)")?;
/// let mut stack = dump.thread(&ThreadInfo::new("main", 1, ThreadState::Runnable))?;
/// stack.frame(&StackTraceElement::new("Main", "main"), [LockObject::new(0x10, "Account")])?;
/// stack.finish()?;
/// assert!(dump.into_inner().ends_with("\t- locked <0x0000000000000010> (a Account)\n\n"));
/// # Ok::<(), std::fmt::Error>(())
/// ```
#[derive(Debug)]
pub struct ThreadDump<W> {
    out: W,
    style: DumpStyle,
}

/// The frames of one thread in a [`ThreadDump`].
#[derive(Debug)]
#[must_use = "call `finish` after the last frame"]
pub struct ThreadStack<'a, W> {
    dump: &'a mut ThreadDump<W>,
    awaited: Option<(&'static str, LockObject<'a>)>,
}

impl<W: Write> ThreadDump<W> {
    /// A dump that has written nothing yet.
    pub fn new(out: W, style: DumpStyle) -> Self {
        Self { out, style }
    }

    /// Writes the lines by which analysers know a dump. HotSpot's `time` is `YYYY-MM-DD hh:mm:ss`.
    pub fn heading(&mut self, time: impl Display, vm: impl Display) -> fmt::Result {
        self.line("", time)?;
        self.line("Full thread dump ", format_args!("{vm}:"))?;
        self.line("", "")
    }

    /// Writes a thread's first two lines. Its frames follow, hidden ones included.
    pub fn thread<'a>(
        &'a mut self,
        thread: &ThreadInfo<'a>,
    ) -> Result<ThreadStack<'a, W>, fmt::Error> {
        let ThreadInfo { name, id, priority, os_priority, os_id, address, .. } = *thread;
        let (status, state) = thread.state.words();
        let out = &mut Escaping(&mut self.out);
        write!(out, "\"{name}\" #{id} ")?;
        if self.style == DumpStyle::Jdk25 {
            write!(out, "[{os_id}] ")?;
        }
        let daemon = if thread.daemon { "daemon " } else { "" };
        write!(out, "{daemon}prio={priority} os_prio={os_priority} ")?;
        let (cpu, elapsed) = (thread.cpu.as_secs_f64() * 1e3, thread.elapsed.as_secs_f64());
        write!(out, "cpu={cpu:.2}ms elapsed={elapsed:.2}s tid={address:#018x} ")?;
        match self.style {
            DumpStyle::Jdk17 => write!(out, "nid={os_id:#x} ")?,
            DumpStyle::Jdk25 => write!(out, "nid={os_id} ")?,
        }
        self.line(status, format_args!("  [{:#018x}]", thread.stack_pointer & PAGE_MASK))?;
        self.line("   java.lang.Thread.State: ", state)?;
        Ok(ThreadStack { dump: self, awaited: thread.state.awaited() })
    }

    /// Gives the output back.
    pub fn into_inner(self) -> W {
        self.out
    }

    fn line(&mut self, start: &'static str, rest: impl Display) -> fmt::Result {
        self.out.write_str(start)?;
        write!(Escaping(&mut self.out), "{rest}")?;
        self.out.write_char('\n')
    }
}

impl<W: Write> ThreadStack<'_, W> {
    /// Writes the next frame. `monitors` are those that it has entered, outermost first: with one
    /// that it has given up in `wait`, and without one that it is blocked on.
    pub fn frame<'m>(
        &mut self,
        element: &StackTraceElement<impl AsRef<str>>,
        monitors: impl IntoIterator<Item = LockObject<'m>, IntoIter: DoubleEndedIterator>,
    ) -> fmt::Result {
        self.dump.line("\tat ", fmt::from_fn(|out| element.write_as_in_dumps(out)))?;
        if let Some((action, lock)) = self.awaited.take() {
            self.dump.line("\t- ", format_args!("{action} {lock}"))?;
        }
        monitors.into_iter().rev().try_for_each(|lock| self.dump.line("\t- locked ", lock))
    }

    /// Ends the thread.
    pub fn finish(self) -> fmt::Result {
        self.dump.line("", "")
    }

    /// Ends the thread as `jstack -l` does, with the `java.util.concurrent` locks that it owns.
    pub fn finish_with_synchronizers<'m>(
        self,
        owned: impl IntoIterator<Item = LockObject<'m>>,
    ) -> fmt::Result {
        self.dump.line("\n   Locked ownable synchronizers:", "")?;
        let mut owned = owned.into_iter().peekable();
        if owned.peek().is_none() {
            self.dump.line("\t- None", "")?;
        }
        owned.try_for_each(|lock| self.dump.line("\t- ", lock))?;
        self.finish()
    }
}
