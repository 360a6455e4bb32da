//! Models of the lock-free code. Run them with `cargo xtask loom vm-perf`.
//!
//! Neither bounds its preemptions.

#![cfg(loom)]

use loom::thread;
use vm_perf::{ManualClock, Registry, Unit};

fn small_registry() -> Registry {
    Registry::builder().clock(ManualClock::default()).capacity(512).build()
}

/// A snapshot reads the region as the JDK's tools do, without a lock.
#[test]
fn a_reader_never_sees_half_an_entry() {
    loom::model(|| {
        let registry = small_registry();
        let standard = registry.snapshot().entries().len();
        let writer = thread::spawn({
            let registry = registry.clone();
            move || registry.text_constant("a.name", "two whole words")
        });
        let seen = registry.snapshot();
        if seen.entries().len() > standard {
            assert_eq!(seen.text("a.name"), Some("two whole words"));
        }
        writer.join().unwrap();
    });
}

#[test]
fn racing_threads_share_one_counter() {
    loom::model(|| {
        let registry = small_registry();
        let other = thread::spawn({
            let registry = registry.clone();
            move || registry.counter("shared", Unit::Events).increment()
        });
        registry.counter("shared", Unit::Events).increment();
        other.join().unwrap();
        assert_eq!(registry.snapshot().number("shared"), Some(2));
    });
}
