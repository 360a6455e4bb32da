use std::collections::HashSet;
use std::time::Duration;

use vm_threads::simple::Object;
use vm_threads::{ErrorKind, Status, Timeout};

use crate::support::{Threads, on_main, start, synchronized};

#[test]
fn nesting_is_kept_through_inflation_and_wait() {
    for (depth, monitors) in [(1, 0), (32, 0), (33, 1), (1000, 1)] {
        on_main(|thread| {
            let lock = Object::new();
            (0..depth).for_each(|_| thread.lock(&lock));
            assert_eq!(thread.threads().monitor_count(), monitors);
            assert_eq!(thread.stop_the_world(|world| world.usage(&lock).entries), depth);
            thread.wait(&lock, Duration::ZERO).unwrap();
            (0..depth).for_each(|_| thread.unlock(&lock).unwrap());
            assert_eq!(thread.unlock(&lock).unwrap_err().kind(), ErrorKind::NotOwner);
        });
    }
}

#[test]
fn only_the_owner_unlocks() {
    let (threads, lock) = (Threads::new(), Object::new());
    let [mut owner, mut other] = ["owner", "other"].map(|it| threads.attach(it.into()).unwrap());
    for _inflated in [false, true] {
        owner.enter(|thread| thread.lock(&lock));
        other.enter(|thread| {
            assert!(!thread.try_lock(&lock) && !thread.holds_lock(&lock));
            assert!(thread.unlock(&lock).is_err() && thread.notify(&lock).is_err());
        });
        owner.enter(|thread| thread.wait(&lock, Duration::ZERO)).unwrap();
    }
}

#[test]
fn hashes_are_positive_spread_and_lasting() {
    on_main(|thread| {
        let objects = Vec::from_iter((0..1000).map(|_| Object::new()));
        let hashes = Vec::from_iter(objects.iter().map(|it| thread.identity_hash(it)));
        assert!(hashes.iter().all(|hash| *hash > 0));
        assert_eq!(HashSet::<_>::from_iter(hashes.iter().map(|hash| hash & 63)).len(), 64);
        for (object, hash) in objects.iter().zip(&hashes) {
            synchronized(thread, object, |thread| {
                assert_eq!(thread.identity_hash(object), *hash);
                thread.wait(object, Duration::ZERO).unwrap();
            });
        }
        assert_eq!(thread.stop_the_world(|world| world.deflate()), 1000);
        assert!(objects.iter().map(|it| thread.identity_hash(it)).eq(hashes));
    });
}

#[test]
fn a_monitor_in_use_is_not_deflated() {
    on_main(|main| {
        let lock = Object::new();
        let waiters = ["a", "b"].map(|name| {
            let lock = lock.clone();
            start(main, name, Status::Waiting, move |thread| {
                synchronized(thread, &lock, |thread| thread.wait(&lock, Timeout::NEVER))
            })
        });
        assert_eq!(main.stop_the_world(|world| world.deflate()), 0);
        synchronized(main, &lock, |main| {
            main.notify(&lock).unwrap();
            let own = main.handle().clone();
            main.stop_the_world(|world| {
                assert_eq!(world.deflate(), 0);
                let usage = world.usage(&lock);
                assert_eq!(usage.owner, Some(own));
                assert_eq!(usage.entering, [waiters[0].handle.clone()]);
                assert_eq!(usage.waiting, [waiters[1].handle.clone()]);
            });
            main.notify_all(&lock).unwrap();
        });
        waiters.into_iter().for_each(|waiter| waiter.join().unwrap());
        assert_eq!(main.stop_the_world(|world| world.deflate()), 1);
    });
}

#[test]
fn a_dead_objects_monitor_is_freed_once_it_is_idle() {
    let threads = Threads::new();
    let mut owner = threads.attach("owner".into()).unwrap();
    owner.enter(|thread| thread.lock_unscoped(&Object::new()));
    threads.stop().update_objects(|_| None);
    assert_eq!(threads.monitor_count(), 1);
    drop(owner);
    threads.stop().update_objects(|_| panic!("it is dead"));
    assert_eq!(threads.monitor_count(), 0);
}

#[test]
fn the_world_lists_the_locks_that_no_frame_shows() {
    let (threads, object) = (Threads::new(), Object::new());
    let [mut owner, other] = ["owner", "other"].map(|it| threads.attach(it.into()).unwrap());
    owner.enter(|thread| thread.lock_unscoped(&object));
    let world = threads.stop();
    assert_eq!([&owner, &other].map(|it| world.monitors_of(it.handle()).len()), [1, 0]);
}

#[test]
fn detaching_releases_unscoped_locks_and_hands_no_other_on() {
    on_main(|main| {
        let (unscoped, leaked) = (Object::new(), Object::new());
        let mut owner = main.threads().attach("owner".into()).unwrap();
        owner.enter(|thread| {
            (0..2).for_each(|_| thread.lock_unscoped(&unscoped));
            thread.lock(&leaked);
        });
        let next = start(main, "next", Status::Blocked, move |thread| {
            synchronized(thread, &unscoped, |_| ());
            thread.holds_lock(&unscoped)
        });
        drop(owner);
        assert!(!next.join());
        let mut heir = main.threads().attach("heir".into()).unwrap();
        assert!(!heir.enter(|thread| thread.try_lock(&leaked)));
    });
}
