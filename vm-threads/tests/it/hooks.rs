//! A VM that uses all that `Vm` offers, and reads the words as compiled code does.

#![allow(unsafe_code)]

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use vm_threads::{
    ErrorKind, Handle, Header, Heap, Layout, Root, State, Status, Threads, Vm, Words,
};

use crate::support::until;

struct Full;

#[derive(Default)]
struct Data {
    armed: AtomicBool,
    interrupted: AtomicBool,
    history: Mutex<Vec<Status>>,
}

#[derive(Clone, Default)]
struct Object(Arc<Header>);

impl Root<Full> for Object {
    fn get<'h>(&'h self, _: Heap<'h>) -> &'h Object {
        self
    }
}

impl Vm for Full {
    type Object<'h> = &'h Object;
    type Weak = Object;
    type ThreadData = Data;
    const LAYOUT: Layout = Layout::new().vm_lock_bits(8).vm_hash_bits(16);

    fn header<'h>(object: Self::Object<'h>) -> &'h Header {
        &object.0
    }

    fn downgrade(object: &Object) -> Object {
        object.clone()
    }

    fn poll_requested(thread: &Data) {
        thread.armed.store(true, Release);
    }

    fn interrupt_status<'h>(_: Heap<'h>, thread: &'h Data) -> Option<&'h AtomicBool> {
        Some(&thread.interrupted)
    }

    fn status_changed(_: Heap<'_>, thread: &Data, status: Status) {
        thread.history.lock().unwrap().push(status);
    }
}

fn on_main(code: impl FnOnce(&mut vm_threads::Thread<Full>)) {
    Threads::new().attach(Data::default()).unwrap().enter(code);
}

fn word(thread: &Handle<Full>, offset: usize) -> u32 {
    let words = std::ptr::from_ref(thread.words());
    assert_eq!(
        words.addr() + Handle::<Full>::DATA_OFFSET,
        std::ptr::from_ref(thread.data()).addr()
    );
    // SAFETY: the offsets are those of 32-bit words, which others write only atomically.
    unsafe { &*words.byte_add(offset).cast::<AtomicU32>() }.load(Relaxed)
}

#[test]
fn the_vms_bits_stay() {
    on_main(|thread| {
        let object = Object::default();
        let (lock, hash) = (object.0.lock_word(), object.0.hash_word());
        lock.store(0xa5, Relaxed);
        hash.store(0xbeef, Relaxed);
        let made = thread.identity_hash(&object) as u32;
        (0..40).for_each(|_| thread.lock(&object));
        (0..40).for_each(|_| thread.unlock(&object).unwrap());
        assert_eq!(lock.load(Relaxed) & 0x1ff, 0x1a5);
        thread.stop_the_world(|world| world.deflate());
        assert_eq!((lock.load(Relaxed), hash.load(Relaxed)), (0xa5, made << 16 | 0xbeef));
    });
}

#[test]
fn inline_locks_mix_with_calls() {
    on_main(|thread| {
        let (object, own) = (Object::default(), word(thread.handle(), Words::LOCK));
        let lock = object.0.lock_word();
        assert!(lock.compare_exchange(0, own, Acquire, Relaxed).is_ok());
        thread.unlock(&object).unwrap();
        (0..2).for_each(|_| thread.lock(&object));
        assert!(lock.compare_exchange(own, 0, Release, Relaxed).is_err());
        thread.unlock(&object).unwrap();
        assert!(lock.compare_exchange(own, 0, Release, Relaxed).is_ok());
    });
}

#[test]
fn a_stop_sets_the_poll_word_and_tells_the_vm() {
    on_main(|thread| {
        thread.java(|thread| {
            assert_eq!(word(thread.handle(), Words::STATE), State::Java as u32);
            assert_eq!(word(thread.handle(), Words::POLL), 0);
            let threads = thread.threads().clone();
            let stopper = thread::spawn(move || drop(threads.stop()));
            until(|| thread.handle().data().armed.load(Acquire));
            assert_ne!(word(thread.handle(), Words::POLL), 0);
            thread.poll();
            stopper.join().unwrap();
            assert_eq!(word(thread.handle(), Words::POLL), 0);
        });
    });
}

#[test]
fn the_vm_keeps_the_interrupt_status_and_hears_of_each_status() {
    on_main(|thread| {
        let handle = thread.handle().clone();
        // Java code has set the field, and cleared it again.
        handle.interrupt();
        thread.sleep(Duration::ZERO).unwrap();
        handle.data().interrupted.store(true, SeqCst);
        assert!(thread.sleep(Duration::MAX).is_err() && !handle.data().interrupted.load(SeqCst));
        assert_eq!(*handle.data().history.lock().unwrap(), [Status::Sleeping, Status::Runnable]);
    });
}

#[test]
fn threads_are_limited_by_the_layout() {
    let threads = Threads::<Full>::new();
    let attach = || threads.attach(Data::default());
    let mut all = Vec::from_iter((0..Full::LAYOUT.max_threads()).map(|_| attach().unwrap()));
    assert_eq!(attach().unwrap_err().kind(), ErrorKind::TooManyThreads);
    let freed = word(all.swap_remove(7).handle(), Words::LOCK);
    assert_eq!(word(attach().unwrap().handle(), Words::LOCK), freed);
}
