//! Java's rules for `wait`, `park`, `sleep` and interrupts. `cargo xtask conformance` has real JVMs
//! print the same file.

use std::fmt::Write;
use std::time::{Duration, Instant};

use vm_threads::simple::Object;
use vm_threads::{Error, ErrorKind, Status, Timeout};

use crate::support::{Started, Thread, on_main, start, synchronized, until};

const SHORT: Duration = Duration::from_millis(20);
const LONG: Duration = Duration::from_secs(1000);

type Action = fn(&mut Thread, &Object) -> Result<(), Error>;

fn outcome(thread: &mut Thread, lock: &Object, action: Action) -> String {
    let text = match action(thread, lock).map_err(|error| (error.kind(), error)) {
        Ok(()) => "returns".into(),
        Err((ErrorKind::Interrupted, _)) => "InterruptedException".into(),
        Err((ErrorKind::NotOwner, error)) => format!("IllegalMonitorStateException: {error}"),
        Err((ErrorKind::NegativeTimeout, error)) => format!("IllegalArgumentException: {error}"),
        Err((_, error)) => panic!("{error}"),
    };
    text + if thread.take_interrupt() { ", still interrupted" } else { "" }
}

fn alone(action: Action) -> String {
    on_main(|thread| outcome(thread, &Object::new(), action))
}

fn interrupted_before(action: Action) -> String {
    on_main(|thread| {
        thread.handle().interrupt();
        outcome(thread, &Object::new(), action)
    })
}

fn timed(action: Action) -> String {
    let start = Instant::now();
    let text = alone(action);
    if text == "returns" && start.elapsed() >= SHORT { "takes its time".into() } else { text }
}

fn started(main: &Thread, lock: &Object, status: Status, action: Action) -> Started<String> {
    let lock = lock.clone();
    start(main, "other", status, move |thread| outcome(thread, &lock, action))
}

/// Interrupts a thread that has come to `status`. Gives its `threadStatus` then, and its outcome.
fn meanwhile(status: Status, notifies: bool, action: Action) -> (String, String) {
    on_main(|main| {
        let lock = Object::new();
        let early = (status != Status::Blocked).then(|| started(main, &lock, status, action));
        let (other, seen) = synchronized(main, &lock, |main| {
            let other = early.unwrap_or_else(|| started(main, &lock, status, action));
            if notifies {
                main.notify(&lock).unwrap();
            }
            let seen = other.handle.status().thread_status();
            other.handle.interrupt();
            (other, seen)
        });
        (seen.to_string(), other.join())
    })
}

fn wait(thread: &mut Thread, lock: &Object, timeout: impl Into<Timeout>) -> Result<(), Error> {
    synchronized(thread, lock, |thread| thread.wait(lock, timeout))
}

fn park(thread: &mut Thread, timeout: impl Into<Timeout>) -> Result<(), Error> {
    thread.park(timeout);
    Ok(())
}

fn clear_an_interrupt(thread: &mut Thread) -> &mut Thread {
    thread.handle().interrupt();
    assert!(thread.take_interrupt());
    thread
}

fn order_of_notify(main: &mut Thread) -> String {
    let lock = Object::new();
    let forever: Action = |it, lock| wait(it, lock, Timeout::NEVER);
    let waiters = [(); 3].map(|()| started(main, &lock, Status::Waiting, forever).handle);
    let mut order = Vec::new();
    while order.len() < waiters.len() {
        synchronized(main, &lock, |main| main.notify(&lock)).unwrap();
        let next =
            || (0..3).find(|n| waiters[*n].status() == Status::Runnable && !order.contains(n));
        until(|| next().is_some());
        order.push(next().unwrap());
    }
    format!("{} {} {}", order[0], order[1], order[2])
}

#[test]
fn the_rules_are_hotspots() {
    let forever: Action = |it, lock| wait(it, lock, Timeout::NEVER);
    let waiting = meanwhile(Status::Waiting, false, forever);
    let notified = meanwhile(Status::Waiting, true, forever);
    let timed_wait = meanwhile(Status::TimedWaiting, false, |it, lock| wait(it, lock, LONG));
    let blocked = meanwhile(Status::Blocked, false, |it, lock| synchronized(it, lock, |_| Ok(())));
    let sleeping = meanwhile(Status::Sleeping, false, |it, _| it.sleep(LONG));
    let parked = meanwhile(Status::Parked, false, |it, _| park(it, Timeout::of_park(false, 0)));
    let timed_park = meanwhile(Status::TimedParked, false, |it, _| park(it, LONG));
    let unlocked: Action = |it, lock| it.wait(lock, Timeout::NEVER);

    let mut text = String::new();
    let mut rule = |name: &str, outcome: String| writeln!(text, "{name}: {outcome}").unwrap();
    rule("wait without the lock", alone(unlocked));
    rule("notify without the lock", alone(|it, lock| it.notify(lock)));
    rule("notifyAll without the lock", alone(|it, lock| it.notify_all(lock)));
    rule("wait(-1)", alone(|it, lock| wait(it, lock, Timeout::of_wait(-1)?)));
    rule("wait without the lock, interrupted", interrupted_before(unlocked));
    rule("wait, interrupted before", interrupted_before(forever));
    rule("wait, interrupted meanwhile", waiting.1);
    rule("wait, notified and then interrupted", notified.1);
    let stale: Action = |it, lock| wait(clear_an_interrupt(it), lock, SHORT);
    rule("wait, after an interrupt that was cleared", timed(stale));
    let unheard: Action = |it, lock| {
        synchronized(it, lock, |it| it.notify(lock))?;
        wait(it, lock, SHORT)
    };
    rule("wait, after a notify that nobody heard", timed(unheard));
    rule("notify chooses", on_main(order_of_notify));
    rule("lock, interrupted meanwhile", blocked.1);
    rule("sleep(0), interrupted before", interrupted_before(|it, _| it.sleep(Duration::ZERO)));
    rule("sleep, interrupted meanwhile", sleeping.1);
    rule("sleep, with the permit", timed(|it, _| clear_an_interrupt(it).sleep(SHORT)));
    let kept: Action = |it, lock| {
        it.handle().unpark();
        it.sleep(SHORT)?;
        wait(it, lock, SHORT)?;
        park(it, Timeout::NEVER)
    };
    rule("park, after unpark, sleep and wait", alone(kept));
    let doubled: Action = |it, _| {
        (0..2).for_each(|_| it.handle().unpark());
        it.park(Timeout::NEVER);
        park(it, SHORT)
    };
    rule("park again, after two unparks", timed(doubled));
    let twice: Action = |it, _| (0..2).try_for_each(|_| park(it, Timeout::NEVER));
    rule("park twice, interrupted before", interrupted_before(twice));
    rule("park, interrupted meanwhile", parked.1);
    let cleared: Action = |it, _| park(clear_an_interrupt(it), Timeout::NEVER);
    rule("park, after an interrupt that was cleared", alone(cleared));
    rule("park until 1970", alone(|it, _| park(it, Timeout::of_park(true, 0))));
    rule("threadStatus of running", on_main(|it| it.handle().status().thread_status().to_string()));
    rule("threadStatus of lock", blocked.0);
    rule("threadStatus of wait", waiting.0);
    rule("threadStatus of timed wait", timed_wait.0);
    rule("threadStatus of notified", notified.0);
    rule("threadStatus of park", parked.0);
    rule("threadStatus of timed park", timed_park.0);
    rule("threadStatus of sleep", sleeping.0);
    assert_eq!(text, include_str!("../hotspot/rules.txt"));
}

#[test]
fn block_is_deaf_to_interrupts_and_leaves_the_permit() {
    on_main(|main| {
        let other = start(main, "other", Status::Runnable, |thread| {
            thread.handle().interrupt();
            thread.block();
            let woken = Instant::now();
            assert!(thread.take_interrupt());
            thread.park(Timeout::NEVER);
            woken
        });
        until(|| other.handle.state() == vm_threads::State::Blocked);
        other.handle.unpark();
        main.sleep(SHORT).unwrap();
        let before = Instant::now();
        other.handle.wake();
        assert!(other.join() >= before);
    });
}

#[test]
fn the_longest_timeouts_do_not_overflow() {
    let (_, outcome) = meanwhile(Status::TimedParked, false, |it, lock| {
        it.park(Timeout::of_park(true, i64::MAX));
        it.park(Duration::MAX);
        wait(it, lock, Timeout::of_wait(i64::MAX)?)
    });
    assert_eq!(outcome, "InterruptedException");
    assert_eq!(Timeout::of_park(false, -1), Duration::ZERO.into());
}
