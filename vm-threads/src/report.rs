//! The end of HotSpot's thread dump: its report of deadlocks.

use std::fmt::{self, Display, Write};

use crate::deadlock::{Awaited, Deadlock, Link};
use crate::escape::Escaped;
use crate::handle::Handle;
use crate::vm::Vm;

/// The VM's words for [`write_deadlocks`], which calls this on its own thread while the world is
/// stopped. It may read the heap, and must not run Java code or collect.
pub trait Describe<V: Vm> {
    /// `Thread.getName`.
    fn name(&self, thread: &Handle<V>) -> impl Display;

    /// The object's address, and the name of its class as `Class.getName` has it.
    fn object(&self, object: &V::Weak) -> (u64, impl Display);

    /// Writes the thread's frames and their locks, as in a thread dump.
    fn stack(&self, thread: &Handle<V>, out: &mut impl Write) -> fmt::Result;
}

/// Writes what `jstack` prints after the threads, or nothing if there is no deadlock.
///
/// Unlike HotSpot it spells out control characters in names, so that a name cannot forge a line.
/// `examples/thread_dump.rs` writes a whole dump.
///
/// # Errors
/// Those of `out`.
pub fn write_deadlocks<V: Vm>(
    out: &mut impl Write,
    deadlocks: &[Deadlock<V>],
    vm: &impl Describe<V>,
) -> fmt::Result {
    for deadlock in deadlocks {
        writeln!(out, "\nFound one Java-level deadlock:\n{:=<29}", "")?;
        deadlock.links().iter().try_for_each(|link| write_link(out, link, vm))?;
        writeln!(out, "Java stack information for the threads listed above:\n{:=<51}", "")?;
        for Link { thread, .. } in deadlock.links() {
            writeln!(out, "\"{}\":", Escaped(vm.name(thread)))?;
            vm.stack(thread, out)?;
        }
    }
    match deadlocks.len() {
        0 => Ok(()),
        1 => writeln!(out, "\nFound 1 deadlock.\n"),
        count => writeln!(out, "\nFound {count} deadlocks.\n"),
    }
}

fn write_link<V: Vm>(out: &mut impl Write, link: &Link<V>, vm: &impl Describe<V>) -> fmt::Result {
    writeln!(out, "\"{}\":", Escaped(vm.name(&link.thread)))?;
    match &link.awaited {
        Awaited::Monitor { address, object } => {
            write!(out, "  waiting to lock monitor {address:#018x}")?;
            if let Some((address, class)) = object.as_ref().map(|object| vm.object(object)) {
                write!(out, " (object {address:#018x}, a {})", Escaped(class))?;
            }
        }
        Awaited::Synchronizer(object) => {
            let (address, class) = vm.object(object);
            let class = Escaped(class);
            write!(out, "  waiting for ownable synchronizer {address:#018x}, (a {class})")?;
        }
    }
    writeln!(out, ",\n  which is held by \"{}\"\n", Escaped(vm.name(&link.owner)))
}
