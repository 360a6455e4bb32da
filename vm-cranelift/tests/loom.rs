//! Models of the poll word, of a resolution and of the index of a code cache. Run them with
//! `cargo xtask loom vm-cranelift`.
//!
//! None has a bound on preemptions. `is_poll_requested` and `Resolution::get` stand for the loads
//! in compiled code.

#![cfg(loom)]
#![allow(unsafe_code)]

// The index is private, and a whole cache would compile its stubs for each interleaving.
#[path = "../src/sync.rs"]
mod sync;
#[path = "../src/host/index.rs"]
mod index;

use std::sync::Arc;

use loom::sync::atomic::{AtomicBool, Ordering::Relaxed};
use loom::thread;
use vm_cranelift::{Address, MethodWord, Resolution, Resolved, Thread};

use self::index::Index;

/// A VM's thread, with what others may want of it. Only the poll word orders those.
struct Mutator<const ASKERS: usize> {
    thread: Thread,
    wishes: [AtomicBool; ASKERS],
}

impl<const ASKERS: usize> Mutator<ASKERS> {
    /// One turn of a loop, and the VM's `Poll`.
    fn turn(&self, granted: &mut [bool; ASKERS]) {
        if self.thread.is_poll_requested() && self.thread.take_poll_request() {
            for (wish, granted) in self.wishes.iter().zip(granted) {
                *granted |= wish.load(Relaxed);
            }
        }
    }

    /// Each wish is seen while the askers run, or else its request is still there afterwards.
    fn check(turns: usize) {
        loom::model(move || {
            let wishes = [(); ASKERS].map(|()| AtomicBool::new(false));
            let mutator = Arc::new(Self { thread: Thread::new(Address(0)), wishes });
            let ask = |asker: usize| {
                let mutator = mutator.clone();
                thread::spawn(move || {
                    mutator.wishes[asker].store(true, Relaxed);
                    mutator.thread.request_poll();
                })
            };
            let askers: [_; ASKERS] = std::array::from_fn(ask);
            let running = thread::spawn({
                let mutator = mutator.clone();
                move || {
                    let mut granted = [false; ASKERS];
                    (0..turns).for_each(|_| mutator.turn(&mut granted));
                    granted
                }
            });
            askers.into_iter().for_each(|asker| asker.join().unwrap());
            let mut granted = running.join().unwrap();
            mutator.turn(&mut granted);
            assert_eq!(granted, [true; ASKERS]);
            assert!(!mutator.thread.is_poll_requested());
        });
    }
}

#[test]
fn a_poll_sees_what_was_written_before_its_request() {
    Mutator::<1>::check(2);
}

#[test]
fn two_requests_that_one_poll_takes_are_both_seen() {
    Mutator::<2>::check(1);
}

#[test]
fn a_resolution_is_one_setters_whole_answer_with_what_that_wrote_before() {
    const ANSWERS: [Resolved; 2] = [Resolved::Cell(Address(8)), Resolved::Selected(MethodWord(3))];
    loom::model(|| {
        let shared = Arc::new((Resolution::new(), [false; 2].map(AtomicBool::new)));
        let setters = [0, 1].map(|setter| {
            let shared = shared.clone();
            thread::spawn(move || {
                shared.1[setter].store(true, Relaxed);
                shared.0.set(ANSWERS[setter]);
            })
        });
        let reader = thread::spawn({
            let shared = shared.clone();
            move || {
                shared.0.get().inspect(|seen| {
                    let setter = ANSWERS.iter().position(|it| it == seen).expect("it is whole");
                    assert!(shared.1[setter].load(Relaxed));
                })
            }
        });
        setters.into_iter().for_each(|setter| setter.join().unwrap());
        let (seen, last) = (reader.join().unwrap(), shared.0.get().unwrap());
        assert!(ANSWERS.contains(&last) && seen.is_none_or(|seen| seen == last));
    });
}

#[test]
fn a_walk_finds_whole_entries_while_others_are_freed_and_installed() {
    loom::model(|| {
        let entry = |name: char| {
            let is_filled = AtomicBool::new(false);
            is_filled.store(true, Relaxed);
            (name, is_filled)
        };
        let index = Arc::new(Index::new(3));
        index.insert(0..1, entry('a'));
        index.insert(2..3, entry('b'));
        let walker = thread::spawn({
            let index = index.clone();
            move || {
                // SAFETY: only `a` is removed, and it has neither granule.
                let found = [1, 2].map(|granule| unsafe { index.get(granule) });
                let found = found.map(|it| it.map(|it| (it.0, it.1.load(Relaxed))));
                assert!(matches!(found, [None | Some(('c', true)), Some(('b', true))]));
            }
        });
        let installer = thread::spawn({
            let index = index.clone();
            move || {
                // SAFETY: the walker does not look at this granule.
                assert_eq!(unsafe { index.remove(0) }.map(|it| (it.0, it.1.0)), Some((0..1, 'a')));
                index.insert(0..2, entry('c'));
            }
        });
        walker.join().unwrap();
        installer.join().unwrap();
    });
}
