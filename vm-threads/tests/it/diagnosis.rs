//! Deadlocks, counters and the time to safepoint. `cargo xtask conformance` compares the files in
//! `tests/hotspot` with real JVMs.

use std::fmt::{self, Display, Write};
use std::time::Duration;

use vm_gc_verbose::event::{Cause, CollectionEnd, CollectionKind, Heap, PauseEnd, PauseStart};
use vm_gc_verbose::{Agent, Format, GcLog};
use vm_threads::simple::{Object, SimpleVm};
use vm_threads::{Describe, Handle, Status, Timeout, write_deadlocks};

use crate::support::{Thread, on_main, start, until};

struct Words {
    synchronizer: u64,
}

impl Describe<SimpleVm> for Words {
    fn name(&self, thread: &Handle<SimpleVm>) -> impl Display {
        thread.data()
    }

    fn object(&self, object: &Object) -> (u64, impl Display) {
        match object.address() == self.synchronizer {
            true => (object.address(), "java.util.concurrent.locks.ReentrantLock$NonfairSync"),
            false => (object.address(), "java.lang.Object"),
        }
    }

    fn stack(&self, _: &Handle<SimpleVm>, _: &mut impl Write) -> fmt::Result {
        Ok(())
    }
}

/// Starts a thread that locks `held`, and parks. Unparked, it locks `wanted`.
fn start_locker(main: &Thread, name: &str, held: &Object, wanted: &Object) -> Handle<SimpleVm> {
    let (held, wanted) = (held.clone(), wanted.clone());
    let started = start(main, name, Status::Parked, move |thread| {
        thread.lock(&held);
        thread.park(Timeout::NEVER);
        thread.lock(&wanted);
    });
    started.handle
}

fn set_off(thread: &Handle<SimpleVm>) {
    thread.unpark();
    until(|| thread.status() == Status::Blocked);
}

#[test]
fn the_report_of_deadlocks_is_hotspots() {
    on_main(|main| {
        let [own, a, b, c, d, other, synchronizer] = [(); 7].map(|()| Object::new());
        let lockers = [("lead-in", &own, &b), ("a", &a, &b), ("b", &b, &c), ("c", &c, &a)];
        let lockers = lockers.map(|(name, held, wanted)| start_locker(main, name, held, wanted));
        let parker = start_locker(main, "parker", &d, &d);
        let holder = start_locker(main, "holder", &other, &d);
        lockers[..3].iter().chain([&holder]).for_each(set_off);
        assert!(main.stop_the_world(|world| world.deadlocks(|_| None)).is_empty());
        set_off(&lockers[3]);

        let mut text = String::new();
        main.stop_the_world(|world| {
            assert_eq!(world.deadlocks(|_| None).len(), 1);
            let found = world.deadlocks(|thread| {
                assert_eq!(*thread, parker);
                Some((synchronizer.clone(), holder.clone()))
            });
            assert!(found[0].cycle().iter().map(|it| it.thread.data()).eq(["b", "c", "a"]));
            let words = Words { synchronizer: synchronizer.address() };
            write_deadlocks(&mut text, &found, &words).unwrap();
        });
        let mut parts = text.split("0x");
        let start = parts.next().unwrap().to_owned();
        let text = parts.fold(start, |text, part| text + "ADDRESS" + &part[16..]);
        assert_eq!(text, include_str!("../hotspot/deadlocks.txt"));
    });
}

#[test]
fn a_name_cannot_forge_a_line() {
    on_main(|main| {
        let (a, b) = (Object::new(), Object::new());
        [start_locker(main, "a\nb", &a, &b), start_locker(main, "c", &b, &a)]
            .iter()
            .for_each(set_off);
        let mut text = String::new();
        main.stop_the_world(|world| {
            write_deadlocks(&mut text, &world.deadlocks(|_| None), &Words { synchronizer: 0 })
        })
        .unwrap();
        assert_eq!(text.matches("\"a\\u000ab\"").count(), 3);
        assert!(text.ends_with("\nFound 1 deadlock.\n\n"));
    });
}

#[test]
fn the_time_to_safepoint_goes_into_a_gc_log() {
    let (sender, records) = std::sync::mpsc::channel();
    let keep = move |record: &vm_gc_verbose::Record<'_>| _ = sender.send(record.text().to_owned());
    let log = GcLog::builder().agent(Agent::callback(Format::Xml, keep)).build().unwrap();
    let slow = Duration::from_millis(20);
    let time = on_main(|main| {
        let straggler = start(main, "straggler", Status::Runnable, move |thread| {
            until(|| thread.is_poll_requested());
            std::thread::sleep(slow);
        });
        until(|| straggler.handle.state() == vm_threads::State::Vm);
        main.stop_the_world(|world| {
            let (heap, time) = (Heap::new(1, 2), world.time_to_stop());
            log.report(PauseStart::new(Cause::explicit(), heap).time_to_stop(time));
            log.report(CollectionEnd::new(CollectionKind::Global, heap));
            log.report(PauseEnd::new());
            time
        })
    });
    log.shutdown().unwrap();
    let text = String::from_iter(records.try_iter());
    let logged = text.split_once("timems=\"").unwrap().1.split_once('"').unwrap().0;
    assert!(time >= slow);
    assert!((logged.parse::<f64>().unwrap() - time.as_secs_f64() * 1e3).abs() < 0.002, "{text}");
}

#[cfg(feature = "perf")]
#[test]
fn the_counters_are_hotspots() {
    use crate::support::{Threads, synchronized};

    let registry = vm_perf::Registry::new();
    let (threads, lock) = (Threads::with_counters(&registry), Object::new());
    threads.attach_daemon("main".into()).unwrap().enter(|main| {
        let shared = lock.clone();
        let waiter = start(main, "waiter", Status::Waiting, move |thread| {
            synchronized(thread, &shared, |thread| thread.wait(&shared, Timeout::NEVER))
        });
        synchronized(main, &lock, |main| main.notify(&lock)).unwrap();
        waiter.join().unwrap();
        assert_eq!(registry.snapshot().number("sun.rt._sync_MonExtant"), Some(1));
        main.stop_the_world(|world| world.deflate());

        let snapshot = registry.snapshot();
        let names = snapshot.entries().iter().map(|entry| entry.name());
        let own = vm_perf::Registry::new().snapshot();
        let mut names = Vec::from_iter(names.filter(|name| own.get(name).is_none()));
        names.sort();
        assert_eq!(names, Vec::from_iter(include_str!("../hotspot/counters.txt").lines()));
        let number = |name: &str| snapshot.number(name).unwrap();
        let levels = ["started", "live", "livePeak", "daemon"];
        assert_eq!(levels.map(|it| number(&format!("java.threads.{it}"))), [2, 1, 2, 1]);
        let events = ["Inflations", "Deflations", "MonExtant", "Notifications"];
        assert_eq!(events.map(|it| number(&format!("sun.rt._sync_{it}"))), [1, 1, 0, 1]);
        assert_eq!(number("sun.rt.safepoints"), 1);
        assert!(number("sun.rt.safepointTime") > number("sun.rt.safepointSyncTime"));
        assert!(number("sun.rt.applicationTime") > 0);
    });
}
