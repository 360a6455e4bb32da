use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;
use std::time::Duration;

use vm_threads::{ErrorKind, State, Status};

use crate::support::{Started, Thread, Threads, on_main, start, until};

/// A thread that counts its polls, until it is interrupted.
fn start_counter(main: &Thread) -> (Started<()>, Arc<AtomicU64>) {
    let count = Arc::new(AtomicU64::new(0));
    let shared = count.clone();
    let started = start(main, "counter", Status::Runnable, move |thread| {
        while !thread.take_interrupt() {
            shared.fetch_add(1, Relaxed);
            thread.poll();
        }
    });
    until(|| count.load(Relaxed) > 0);
    (started, count)
}

#[test]
fn a_handshake_stops_one_thread_only() {
    on_main(|main| {
        let [(target, stopped), (other, running)] = [start_counter(main), start_counter(main)];
        let shake = main.handshake(&target.handle, |_| {
            let before = (stopped.load(Relaxed), running.load(Relaxed));
            until(|| running.load(Relaxed) > before.1 + 1000);
            assert_eq!(stopped.load(Relaxed), before.0);
        });
        shake.unwrap();
        for started in [target, other] {
            let handle = started.handle.clone();
            handle.interrupt();
            started.join();
            assert_eq!(main.handshake(&handle, |_| ()).unwrap_err().kind(), ErrorKind::Detached);
        }
    });
}

#[test]
fn a_thread_of_another_vm_is_not_attached() {
    let (ours, theirs) = (Threads::new(), Threads::new());
    let attached = [&ours, &theirs].map(|threads| threads.attach("main".into()).unwrap());
    assert!(ours.pause(attached[0].handle()).is_ok());
    assert!(ours.pause(attached[1].handle()).is_err());
}

#[test]
fn a_newcomer_runs_once_any_thread_has_resumed_the_world() {
    let (threads, has_run) = (Threads::new(), AtomicBool::new(false));
    let world = threads.stop();
    let mut late = threads.attach("late".into()).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| late.enter(|_| has_run.store(true, Relaxed)));
        thread::sleep(Duration::from_millis(20));
        assert!(!has_run.load(Relaxed) && world.threads().is_empty());
        scope.spawn(move || drop(world));
    });
    assert!(has_run.into_inner());
}

#[test]
fn a_parent_drops_a_child_that_never_ran_while_a_stop_waits_for_it() {
    on_main(|main| {
        let (threads, child) = (main.threads().clone(), main.threads().attach("child".into()));
        let stopper = thread::spawn(move || threads.stop().threads().len());
        until(|| main.is_poll_requested());
        drop(child);
        assert_eq!(main.blocked(|| stopper.join().unwrap()), 1);
    });
}

#[test]
fn a_panic_leaves_each_state_as_it_came() {
    let threads = Threads::new();
    let mut main = threads.attach("main".into()).unwrap();
    let result = catch_unwind(AssertUnwindSafe(|| {
        main.enter(|it| {
            it.java(|it| it.native(|it| it.enter(|it| it.stop_the_world(|_| panic!()))))
        })
    }));
    assert!(result.is_err());
    assert_eq!(threads.stop().threads()[0].state(), State::Native);
    main.enter(|thread| assert!(!thread.is_poll_requested()));
}

#[test]
fn the_vm_ends_with_its_last_non_daemon() {
    on_main(|main| {
        let _daemon = main.threads().attach_daemon("daemon".into()).unwrap();
        let own = main.handle().clone();
        let _other = start(main, "other", Status::Runnable, move |_| {
            until(|| own.state() == State::Blocked);
        });
        main.await_non_daemons();
        assert_eq!(main.threads().list().len(), 2);
    });
}
