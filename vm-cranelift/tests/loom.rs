//! Models of the poll word. Run them with `cargo xtask loom vm-cranelift`.
//!
//! None has a bound on preemptions. `is_poll_requested` stands for the load in a compiled loop.

#![cfg(loom)]

use std::sync::Arc;

use loom::sync::atomic::{AtomicBool, Ordering::Relaxed};
use loom::thread;
use vm_cranelift::{Address, Thread};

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
