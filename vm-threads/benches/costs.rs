//! What locks and transitions cost. `cargo xtask bench --only threads` adds HotSpot's.

use std::hint::black_box;
use std::sync::Barrier;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use divan::{Bencher, Divan};
use vm_threads::{Header, Heap, Root, Thread, Threads, Vm};

/// How often the threads of a contended run lock, all together. HotSpot's run has the same.
const CONTENDED_LOCKS: u64 = 3_200_000;

#[derive(Default)]
struct Object {
    header: Header,
    count: AtomicU64,
}

/// Its objects never die. A root is one load away from its object, as a slot of a frame is.
struct Plain;

impl Vm for Plain {
    type Object<'h> = &'static Object;
    type Weak = &'static Object;
    type ThreadData = ();

    fn header<'h>(object: Self::Object<'h>) -> &'h Header {
        &object.header
    }

    fn downgrade(object: Self::Object<'_>) -> Self::Weak {
        object
    }
}

impl Root<Plain> for &'static Object {
    fn get<'h>(&'h self, _: Heap<'h>) -> <Plain as Vm>::Object<'h> {
        self
    }
}

fn main() {
    Divan::default().config_with_args().main();
}

fn new_object() -> &'static Object {
    Box::leak(Box::default())
}

fn on_a_thread(code: impl FnOnce(&mut Thread<Plain>)) {
    Threads::new().attach(()).unwrap().enter(code);
}

fn lock_and_unlock(bencher: Bencher<'_, '_>, thread: &mut Thread<Plain>, object: &'static Object) {
    bencher.bench_local(|| {
        thread.lock(&object);
        thread.unlock(object).unwrap();
    });
}

#[divan::bench(sample_size = 10_000, sample_count = 1000)]
fn thin_lock(bencher: Bencher<'_, '_>) {
    on_a_thread(|thread| lock_and_unlock(bencher, thread, black_box(new_object())));
}

#[divan::bench(sample_size = 10_000, sample_count = 1000)]
fn inflated_lock(bencher: Bencher<'_, '_>) {
    on_a_thread(|thread| {
        let object = new_object();
        thread.lock(&object);
        thread.wait(&object, Duration::ZERO).unwrap();
        thread.unlock(object).unwrap();
        lock_and_unlock(bencher, thread, object);
    });
}

#[divan::bench(sample_size = 10_000, sample_count = 1000)]
fn parking_lot_mutex(bencher: Bencher<'_, '_>) {
    let mutex = parking_lot::Mutex::new(());
    let mutex = black_box(&mutex);
    bencher.bench_local(|| drop(mutex.lock()));
}

#[divan::bench(sample_size = 10_000, sample_count = 1000)]
fn native_call(bencher: Bencher<'_, '_>) {
    extern "C" fn empty() {}
    let empty = black_box(empty as extern "C" fn());
    on_a_thread(|thread| bencher.bench_local(|| thread.native(|_| empty())));
}

/// A whole run, in which each thread adds to one counter under its lock.
#[divan::bench(args = [2, 8, 64], sample_size = 1, sample_count = 7)]
fn contended(count: u64) {
    let (threads, object) = (Threads::<Plain>::new(), new_object());
    let start = Barrier::new(count as usize);
    let work = |thread: &mut Thread<Plain>| {
        thread.blocked(|| start.wait());
        for _ in 0..CONTENDED_LOCKS / count {
            thread.lock(&object);
            object.count.store(object.count.load(Relaxed) + 1, Relaxed);
            thread.unlock(object).unwrap();
            thread.poll();
        }
    };
    thread::scope(|scope| {
        (0..count).for_each(|_| drop(scope.spawn(|| threads.attach(()).unwrap().enter(work))));
    });
    assert_eq!(object.count.load(Relaxed), CONTENDED_LOCKS);
}
