//! Two threads deadlock, and a third prints what `jstack` would, with `vm-stackwalk`.

use std::error::Error;
use std::fmt::{self, Display, Write};
use std::sync::{Arc, Barrier};
use std::thread;

use vm_stackwalk::{DumpStyle, LockObject, StackTraceElement, ThreadDump, ThreadInfo, ThreadState};
use vm_threads::simple::{Object, SimpleVm};
use vm_threads::{Describe, Handle, Status, Threads, World, write_deadlocks};

struct Dumper<'a> {
    world: &'a World<SimpleVm>,
    /// A real VM finds a thread's locks in its frames.
    accounts: &'a [Object],
}

fn shown(object: &Object) -> LockObject<'static> {
    LockObject::new(object.address(), "Account")
}

impl Dumper<'_> {
    fn thread(&self, thread: &Handle<SimpleVm>, id: u64) -> Result<String, fmt::Error> {
        let state = match (thread.status(), self.world.awaited_by(thread).as_ref().map(shown)) {
            (Status::Blocked, Some(lock)) => ThreadState::Blocked(lock),
            (Status::Waiting, Some(lock)) => ThreadState::Waiting(lock),
            (Status::TimedWaiting, Some(lock)) => ThreadState::TimedWaiting(lock),
            (Status::Relocking, Some(lock)) => ThreadState::Relocking(lock),
            (Status::Parked, _) => ThreadState::Parked(None),
            (Status::TimedParked, _) => ThreadState::TimedParked(None),
            (Status::Sleeping, _) => ThreadState::Sleeping,
            _ => ThreadState::Runnable,
        };
        let is_held = |it: &&Object| self.world.usage(it).owner.as_ref() == Some(thread);
        let held = self.accounts.iter().filter(is_held).map(shown);

        let mut dump = ThreadDump::new(String::new(), DumpStyle::Jdk17);
        let info = ThreadInfo::new(thread.data(), id, state).daemon(thread.is_daemon());
        let mut stack = dump.thread(&info)?;
        stack.frame(&StackTraceElement::new("Bank", "transfer").file("Bank.java").line(7), held)?;
        stack.finish()?;
        Ok(dump.into_inner())
    }
}

impl Describe<SimpleVm> for Dumper<'_> {
    fn name(&self, thread: &Handle<SimpleVm>) -> impl Display {
        thread.data()
    }

    fn object(&self, object: &Object) -> (u64, impl Display) {
        (object.address(), "Account")
    }

    fn stack(&self, thread: &Handle<SimpleVm>, out: &mut impl Write) -> fmt::Result {
        let text = self.thread(thread, 0)?;
        text.lines().filter(|line| line.starts_with('\t')).try_for_each(|it| writeln!(out, "{it}"))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (threads, accounts) = (Threads::<SimpleVm>::new(), [Object::new(), Object::new()]);
    let both_hold_one = Arc::new(Barrier::new(2));
    for (name, from, to) in [("left", 0, 1), ("right", 1, 0)] {
        let mut attachment = threads.attach_daemon(name.into())?;
        let (accounts, both_hold_one) = (accounts.clone(), both_hold_one.clone());
        thread::spawn(move || {
            attachment.enter(|thread| {
                thread.lock(&accounts[from]);
                thread.blocked(|| both_hold_one.wait());
                thread.lock(&accounts[to]);
            });
        });
    }
    while threads.list().iter().any(|thread| thread.status() != Status::Blocked) {
        thread::yield_now();
    }

    let world = threads.stop();
    let (dumper, mut text) = (Dumper { world: &world, accounts: &accounts }, String::new());
    for (thread, id) in world.threads().iter().zip(1..) {
        text += &dumper.thread(thread, id)?;
    }
    write_deadlocks(&mut text, &world.deadlocks(|_| None), &dumper)?;
    print!("{text}");
    Ok(())
}
