//! 64 threads lock, wait, park and stop the world, in a VM whose collector moves every object.
//!
//!     cargo run --release -p vm-threads --example stress -- [SECONDS [SEED]]
//!
//! Fields and roots are plain memory, and a moved object is freed, so a sanitizer sees any race.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;
use std::{env, process, thread};

use fastrand::Rng;
use vm_threads::{Handle, Header, Heap, Layout, Root, Threads, Timeout, Vm, World};

const THREADS: usize = 64;
const ACCOUNTS: usize = 12;
/// The tickets in the pool that threads wait on.
const TICKETS: u64 = 3;
/// A thread that has not ended this long after the run hangs.
const PATIENCE: Duration = Duration::from_secs(120);

type Thread = vm_threads::Thread<Toy>;

/// Memory that only `vm-threads` keeps two threads from using at once.
#[derive(Default)]
struct Plain<T>(Cell<T>);

// SAFETY: that is what this program tests.
unsafe impl<T> Sync for Plain<T> {}

impl Plain<u64> {
    fn add(&self, amount: i64) {
        self.0.set(self.0.get().strict_add_signed(amount));
    }
}

#[derive(Default)]
struct Object {
    header: Header,
    /// Guarded by the object's lock.
    value: Plain<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Address(*mut Object);

// SAFETY: an object is `Sync`.
unsafe impl Send for Address {}

impl Root<Toy> for Address {
    fn get<'h>(&'h self, _: Heap<'h>) -> &'h Object {
        // SAFETY: the collector mends each address that is kept, and cannot run during `'h`.
        unsafe { &*self.0 }
    }
}

impl Root<Toy> for Plain<Address> {
    fn get<'h>(&'h self, _: Heap<'h>) -> &'h Object {
        // SAFETY: as for an address.
        unsafe { &*self.0.get().0 }
    }
}

struct Toy;

impl Vm for Toy {
    type Object<'h> = &'h Object;
    type Weak = Address;
    /// How often its stack was touched: by itself while it ran, and by handshakes.
    type ThreadData = Plain<u64>;
    const LAYOUT: Layout = Layout::new().vm_lock_bits(1);

    fn header<'h>(object: Self::Object<'h>) -> &'h Header {
        &object.header
    }

    fn downgrade(object: &Object) -> Address {
        Address(std::ptr::from_ref(object).cast_mut())
    }
}

#[derive(Clone, Copy, Debug)]
enum Total {
    Deposits,
    Tickets,
    Waits,
    Interrupts,
    Parks,
    Natives,
    Attachments,
    Touches,
    Handshakes,
    Collections,
    Deflations,
}

struct Run {
    threads: Threads<Toy>,
    /// The accounts, and then the pool.
    roots: [Plain<Address>; ACCOUNTS + 1],
    hashes: [AtomicU64; ACCOUNTS],
    /// Each thread's turn in a game of ping-pong with its neighbour.
    balls: [AtomicBool; THREADS],
    totals: [AtomicU64; Total::Deflations as usize + 1],
    is_over: AtomicBool,
}

impl Run {
    fn count(&self, total: Total, amount: u64) {
        self.totals[total as usize].fetch_add(amount, Relaxed);
    }

    fn total(&self, total: Total) -> u64 {
        self.totals[total as usize].load(Relaxed)
    }

    fn work(&self, thread: &mut Thread, number: usize, all: &[Handle<Toy>], mut random: Rng) {
        while !self.is_over.load(Relaxed) {
            thread.handle().data().add(1);
            self.count(Total::Touches, 1);
            let other = &all[random.usize(..THREADS)];
            match random.u32(..2000) {
                0 => thread.stop_the_world(|world| self.collect(world, random.bool())),
                1..3 => self.shake_hands(thread, other),
                3..10 => thread.native(|_| self.visit(&mut random)),
                10..50 => other.interrupt(),
                50..150 => self.borrow_a_ticket(thread, &mut random),
                150..250 => self.play(thread, number, &all[number ^ 1]),
                250..260 => self.note(thread.sleep(Duration::from_micros(50))),
                260..500 => {
                    thread.native(|native| native.enter(|it| self.deposit(it, &mut random)));
                    self.count(Total::Natives, 1);
                }
                _ => thread.java(|thread| self.deposit(thread, &mut random)),
            }
            thread.poll();
        }
        all[number ^ 1].unpark();
    }

    fn note(&self, result: Result<(), vm_threads::Error>) {
        if let Err(error) = result {
            assert_eq!(error.kind(), vm_threads::ErrorKind::Interrupted);
            self.count(Total::Interrupts, 1);
        }
    }

    fn deposit(&self, thread: &mut Thread, random: &mut Rng) {
        let number = random.usize(..ACCOUNTS).min(random.usize(..ACCOUNTS));
        let root = &self.roots[number];
        let depth = if random.u8(..) == 0 { 40 } else { random.u8(1..3) };
        (0..depth).for_each(|_| thread.lock(root));
        let before = root.get(thread.heap()).value.0.get();
        if random.u8(..) == 0 {
            thread.blocked(thread::yield_now);
        }
        thread.poll();

        let object = root.get(thread.heap());
        object.value.0.set(before + 1);
        let hash = thread.identity_hash(object) as u64;
        assert!([0, hash].contains(&self.hashes[number].swap(hash, Relaxed)), "a hash changed");
        (0..depth).for_each(|_| thread.unlock(object).unwrap());
        // The VM's own bit, beside whatever others do to the lock.
        object.header.lock_word().fetch_xor(1, Relaxed);
        self.count(Total::Deposits, 1);
    }

    /// With one `notify` for each ticket, a lost one leaves a thread waiting at the end.
    fn borrow_a_ticket(&self, thread: &mut Thread, random: &mut Rng) {
        let pool = &self.roots[ACCOUNTS];
        thread.lock(pool);
        while pool.get(thread.heap()).value.0.get() == 0 {
            let short = Duration::from_micros(random.u64(..300)).into();
            self.note(thread.wait(pool, if random.u8(..4) == 0 { short } else { Timeout::NEVER }));
            self.count(Total::Waits, 1);
        }
        pool.get(thread.heap()).value.add(-1);
        thread.unlock(pool.get(thread.heap())).unwrap();

        thread.blocked(thread::yield_now);

        thread.lock(pool);
        let object = pool.get(thread.heap());
        object.value.add(1);
        thread.notify(object).and_then(|()| thread.unlock(object)).unwrap();
        self.count(Total::Tickets, 1);
    }

    /// Parks until the neighbour has passed the ball, and passes it back.
    fn play(&self, thread: &mut Thread, number: usize, neighbour: &Handle<Toy>) {
        while !self.balls[number].swap(false, Relaxed) && !self.is_over.load(Relaxed) {
            thread.park(Timeout::NEVER);
            self.count(Total::Interrupts, thread.take_interrupt().into());
            self.count(Total::Parks, 1);
        }
        self.balls[number ^ 1].store(true, Relaxed);
        neighbour.unpark();
    }

    /// Attaches as another thread, and detaches with a lock held.
    fn visit(&self, random: &mut Rng) {
        self.threads.attach(Plain::default()).unwrap().enter(|thread| {
            let root = &self.roots[random.usize(..ACCOUNTS)];
            thread.lock_unscoped(root);
            root.get(thread.heap()).value.add(1);
        });
        self.count(Total::Attachments, 1);
    }

    fn shake_hands(&self, thread: &mut Thread, other: &Handle<Toy>) {
        let shaken = thread.handshake(other, |paused| paused.thread().data().add(1));
        self.count(Total::Handshakes, shaken.is_ok().into());
    }

    fn collect(&self, world: &mut World<Toy>, deflates: bool) {
        assert!(world.deadlocks(|_| None).is_empty());
        let moves = HashMap::<_, _>::from_iter(self.roots.iter().map(|root| {
            // SAFETY: it is a box, and the world is stopped.
            let copy = Box::new(unsafe { root.0.get().0.read() });
            let new = Address(Box::into_raw(copy));
            (root.0.replace(new), new)
        }));
        world.update_objects(|old| Some(moves[old]));
        // SAFETY: they are boxes, to which no address is left.
        moves.keys().for_each(|old| drop(unsafe { Box::from_raw(old.0) }));
        self.count(Total::Deflations, if deflates { world.deflate() as u64 } else { 0 });
        self.count(Total::Collections, 1);
    }

    fn check(&self, all: &[Handle<Toy>]) {
        let mut world = self.threads.stop();
        world.deflate();
        assert_eq!((world.threads().len(), self.threads.monitor_count()), (0, 0));
        let (pool, accounts) = self.roots.split_last().unwrap();
        let accounts = || accounts.iter().map(|root| root.get(world.heap()));
        let deposits = self.total(Total::Deposits);
        let balance: u64 = accounts().map(|it| it.value.0.get()).sum();
        assert_eq!(balance, deposits + self.total(Total::Attachments));
        let locks = accounts().map(|it| u64::from(it.header.lock_word().load(Relaxed)));
        assert_eq!(locks.fold(0, |all, word| all ^ word), deposits % 2);
        assert_eq!(pool.get(world.heap()).value.0.get(), TICKETS);
        let touches: u64 = all.iter().map(|thread| thread.data().0.get()).sum();
        assert_eq!(touches, self.total(Total::Touches) + self.total(Total::Handshakes));
    }
}

fn stress(length: Duration, seed: u64) -> Run {
    let run = Run {
        threads: Threads::new(),
        roots: std::array::from_fn(|number| {
            let value = Plain(Cell::new(if number == ACCOUNTS { TICKETS } else { 0 }));
            Plain(Cell::new(Address(Box::into_raw(Box::new(Object {
                value,
                ..Object::default()
            })))))
        }),
        hashes: Default::default(),
        balls: std::array::from_fn(|number| AtomicBool::new(number % 2 == 0)),
        totals: Default::default(),
        is_over: AtomicBool::new(false),
    };
    let attached = [(); THREADS].map(|()| run.threads.attach(Plain::default()).unwrap());
    let all = attached.each_ref().map(|it| it.handle().clone());
    let (alive, ended) = std::sync::mpsc::channel::<()>();
    thread::scope(|scope| {
        let mut random = Rng::with_seed(seed);
        for (number, mut attachment) in attached.into_iter().enumerate() {
            let (run, all, random, alive) = (&run, &all, random.fork(), alive.clone());
            scope.spawn(move || {
                attachment.enter(|thread| run.work(thread, number, all, random));
                drop((attachment, alive));
            });
        }
        drop(alive);
        thread::sleep(length);
        run.is_over.store(true, Relaxed);
        if ended.recv_timeout(PATIENCE) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
            eprintln!("these threads hang: {:#?}", run.threads);
            process::exit(1);
        }
    });
    run.check(&all);
    run
}

fn main() -> Result<(), std::num::ParseIntError> {
    use Total::*;
    let argument = |place, default| env::args().nth(place).map_or(Ok(default), |it| it.parse());
    let run = stress(Duration::from_secs(argument(1, 60)?), argument(2, 1)?);
    for total in [
        Deposits,
        Tickets,
        Waits,
        Interrupts,
        Parks,
        Natives,
        Attachments,
        Handshakes,
        Collections,
        Deflations,
    ] {
        println!("{:>12} {}", run.total(total), format!("{total:?}").to_lowercase());
    }
    println!("ok      the totals of {THREADS} threads agree");
    Ok(())
}

#[test]
fn the_totals_agree() {
    stress(Duration::from_millis(500), 1);
}
