//! Models of the races between threads, run by `cargo xtask loom`.
//!
//! Each explores the interleavings with up to the number of preemptions that it names. The heap lies
//! in loom's cells, so an access that the crate fails to order fails the model, as a hang does.
//! Under loom a thread does not spin, and reserves a monitor after one wake-up in vain; a stopper
//! yields where it would nap.

#![cfg(loom)]
#![allow(unsafe_code)]

use std::sync::Arc;
use std::time::Duration;

use loom::cell::Cell;
use loom::thread::{self, JoinHandle};
use vm_threads::{ErrorKind, Handle, Header, Heap, Root, Threads, Timeout, Vm};

type Thread = vm_threads::Thread<Model>;

/// Memory with no ordering of its own.
#[derive(Default)]
struct Plain(Cell<usize>);

// SAFETY: loom checks each access for a race.
unsafe impl Sync for Plain {}

impl Plain {
    fn bump(&self) {
        self.0.set(self.0.get() + 1);
    }
}

/// A heap of one object, which a collector can move from the first place to the second.
#[derive(Default)]
struct Space {
    places: [Header; 2],
    current: Plain,
    field: Plain,
}

struct Model;

#[derive(Clone)]
struct Address(Arc<Space>, usize);

impl Vm for Model {
    type Object<'h> = (&'h Arc<Space>, usize);
    type Weak = Address;
    /// The thread's stack.
    type ThreadData = Plain;

    fn header<'h>((space, place): Self::Object<'h>) -> &'h Header {
        &space.places[place]
    }

    fn downgrade((space, place): Self::Object<'_>) -> Address {
        Address(space.clone(), place)
    }
}

impl Root<Model> for Address {
    fn get<'h>(&'h self, _: Heap<'h>) -> (&'h Arc<Space>, usize) {
        (&self.0, self.1)
    }
}

#[derive(Clone, Default)]
struct Scene {
    threads: Threads<Model>,
    space: Arc<Space>,
}

impl Root<Model> for Scene {
    fn get<'h>(&'h self, _: Heap<'h>) -> (&'h Arc<Space>, usize) {
        (&self.space, self.space.current.0.get())
    }
}

impl Scene {
    /// Starts a thread that is attached already, and detaches at its end.
    fn start(&self, code: impl FnOnce(&Self, &mut Thread) + Send + 'static) -> Started {
        let (scene, mut attachment) =
            (self.clone(), self.threads.attach(Plain::default()).unwrap());
        let handle = attachment.handle().clone();
        Started(handle, thread::spawn(move || attachment.enter(|thread| code(&scene, thread))))
    }

    fn run<R>(&self, code: impl FnOnce(&mut Thread) -> R) -> R {
        self.threads.attach(Plain::default()).unwrap().enter(code)
    }

    fn touch(&self) {
        self.space.field.bump();
    }

    fn touches(&self) -> usize {
        self.space.field.0.get()
    }

    fn unlock(&self, thread: &Thread) {
        thread.unlock(self.get(thread.heap())).unwrap();
    }

    fn notify(&self, thread: &Thread) {
        thread.notify(self.get(thread.heap())).unwrap();
    }

    fn touch_locked(&self, thread: &mut Thread) {
        thread.lock(self);
        self.touch();
        self.unlock(thread);
    }

    fn touch_stopped(&self) {
        let _world = self.threads.stop();
        self.touch();
    }

    /// Starts a thread, and returns once it is in the wait set. `then` gets the result, and the lock.
    fn start_waiter(
        &self,
        main: &mut Thread,
        then: impl FnOnce(&Self, &mut Thread, Result<(), ErrorKind>) + Send + 'static,
    ) -> Started {
        let starter = main.handle().clone();
        let waiter = self.start(move |scene, thread| {
            thread.lock(scene);
            starter.wake();
            let result = thread.wait(scene, Timeout::NEVER).map_err(|error| error.kind());
            then(scene, thread, result);
            scene.unlock(thread);
        });
        main.block();
        self.touch_locked(main);
        waiter
    }

    /// Nobody is left in a queue, and no flag is left set.
    fn assert_at_rest(&self) {
        self.threads.stop().deflate();
        assert_eq!(self.threads.monitor_count(), 0);
    }
}

struct Started(Handle<Model>, JoinHandle<()>);

impl Started {
    fn join(self) {
        self.1.join().unwrap();
    }
}

fn model(preemptions: usize, check: impl Fn(&Scene) + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check(move || check(&Scene::default()));
}

/// Two stops in a row, while a thread uses the heap on either side of a transition.
fn stops_against(transition: fn(&Scene, &mut Thread)) {
    model(3, move |scene| {
        let mutator = scene.start(move |scene, thread| {
            scene.touch();
            transition(scene, thread);
            scene.touch();
        });
        scene.touch_stopped();
        scene.touch_stopped();
        mutator.join();
    });
}

#[test]
fn a_stop_against_a_poll() {
    stops_against(|_, thread| thread.java(|thread| thread.poll()));
}

#[test]
fn a_stop_against_a_native_call_that_calls_back() {
    stops_against(|scene, thread| thread.native(|native| native.enter(|_| scene.touch())));
}

#[test]
fn a_stop_does_not_wait_for_a_blocked_thread() {
    model(3, |scene| {
        let sleeper = scene.start(|scene, thread| {
            scene.touch();
            thread.block();
            scene.touch();
        });
        let world = scene.threads.stop();
        sleeper.0.wake();
        scene.touch();
        drop(world);
        sleeper.join();
    });
}

#[test]
fn a_stop_against_attach_and_detach() {
    model(3, |scene| {
        let other = scene.clone();
        let visitor = thread::spawn(move || {
            let mut attachment = other.threads.attach(Plain::default()).unwrap();
            let handle = attachment.handle().clone();
            attachment.enter(|_| other.touch());
            drop(attachment);
            // Its stack goes away.
            handle.data().bump();
        });
        let world = scene.threads.stop();
        scene.touch();
        world.threads().iter().for_each(|thread| thread.data().bump());
        drop(world);
        visitor.join().unwrap();
    });
}

#[test]
fn two_threads_stop_the_world() {
    model(2, |scene| {
        let stop = |scene: &Scene, thread: &mut Thread| thread.stop_the_world(|_| scene.touch());
        let other = scene.start(stop);
        scene.run(|thread| stop(scene, thread));
        other.join();
        assert_eq!(scene.touches(), 2);
    });
}

#[test]
fn a_handshake_against_a_poll_and_detach() {
    model(3, |scene| {
        let target = scene.start(|_, thread| {
            thread.handle().data().bump();
            thread.poll();
            thread.handle().data().bump();
        });
        let asked = scene.threads.pause(&target.0).map(|it| it.thread().data().bump());
        let handle = target.0.clone();
        target.join();
        assert_eq!(handle.data().0.get(), 2 + usize::from(asked.is_ok()));
    });
}

#[test]
fn two_threads_shake_hands_with_each_other() {
    model(2, |scene| {
        let shake = |thread: &mut Thread, other: &Handle<Model>| {
            thread.handle().data().bump();
            _ = thread.handshake(other, |it| it.thread().data().bump());
            thread.handle().data().bump();
        };
        let other = scene.run(|main| {
            let first = main.handle().clone();
            let other = scene.start(move |_, thread| shake(thread, &first));
            shake(main, &other.0);
            other
        });
        other.join();
    });
}

#[test]
fn inflation_against_nested_lock_and_unlock() {
    model(3, |scene| {
        let other = scene.start(Scene::touch_locked);
        scene.run(|thread| {
            thread.lock(scene);
            scene.touch_locked(thread);
            scene.touch();
            scene.unlock(thread);
            assert!(!thread.holds_lock(scene.get(thread.heap())));
        });
        other.join();
        assert_eq!(scene.touches(), 3);
        scene.assert_at_rest();
    });
}

#[test]
fn two_sleepers_against_a_thread_that_overtakes() {
    model(1, |scene| {
        let others = scene.run(|thread| {
            thread.lock_unscoped(scene);
            let others = [(); 2].map(|()| {
                let owner = thread.handle().clone();
                let other = scene.start(move |scene, thread| {
                    owner.wake();
                    scene.touch_locked(thread);
                });
                thread.block();
                other
            });
            scene.unlock(thread);
            scene.touch_locked(thread);
            others
        });
        others.into_iter().for_each(Started::join);
        assert_eq!(scene.touches(), 3);
        scene.assert_at_rest();
    });
}

#[test]
fn a_sleeper_that_was_overtaken_reserves_the_monitor() {
    model(2, |scene| {
        let other = scene.run(|thread| {
            thread.lock_unscoped(scene);
            let other = scene.start(Scene::touch_locked);
            scene.unlock(thread);
            scene.touch_locked(thread);
            scene.touch_locked(thread);
            other
        });
        other.join();
        assert_eq!(scene.touches(), 3);
        scene.assert_at_rest();
    });
}

#[test]
fn deflation_and_a_move_against_lock() {
    use std::sync::atomic::Ordering::Relaxed;
    model(3, |scene| {
        let other = scene.run(|thread| {
            thread.lock_unscoped(scene);
            let other = scene.start(Scene::touch_locked);
            scene.touch();
            scene.unlock(thread);
            thread.stop_the_world(|world| {
                world.deflate();
                let [old, new] = &scene.space.places;
                new.lock_word().store(old.lock_word().swap(0, Relaxed), Relaxed);
                scene.space.current.bump();
                world.update_objects(|old| Some(Address(old.0.clone(), 1)));
            });
            scene.touch_locked(thread);
            other
        });
        other.join();
        assert_eq!(scene.touches(), 3);
        scene.assert_at_rest();
        assert_eq!(scene.space.places[1].lock_word().load(Relaxed), 0);
    });
}

/// The second waiter ends only if the one notification is not lost.
#[test]
fn notify_against_interrupt() {
    model(1, |scene| {
        let waiters = scene.run(|main| {
            let first = scene.start_waiter(main, |scene, thread, result| {
                assert_eq!(thread.take_interrupt(), result.is_ok());
                if result.is_ok() {
                    scene.notify(thread);
                }
            });
            let second = scene.start_waiter(main, |_, _, result| result.unwrap());
            main.lock(scene);
            first.0.interrupt();
            scene.notify(main);
            scene.unlock(main);
            [first, second]
        });
        waiters.into_iter().for_each(Started::join);
        scene.assert_at_rest();
    });
}

/// Loom has no clock. A timeout of zero ends wherever the scheduler lets the waiter run.
#[test]
fn notify_against_timeout() {
    model(2, |scene| {
        let notifier = scene.run(|thread| {
            thread.lock_unscoped(scene);
            let notifier = scene.start(|scene, thread| {
                thread.lock(scene);
                scene.notify(thread);
                scene.touch();
                scene.unlock(thread);
            });
            thread.wait(scene, Duration::ZERO).unwrap();
            scene.touch();
            scene.unlock(thread);
            notifier
        });
        notifier.join();
        scene.assert_at_rest();
    });
}

#[test]
fn notify_against_the_start_of_wait() {
    model(3, |scene| {
        let waiter = scene.start(|scene, thread| {
            thread.lock(scene);
            if scene.touches() == 0 {
                thread.wait(scene, Timeout::NEVER).unwrap();
            }
            assert_eq!(scene.touches(), 1);
            scene.unlock(thread);
        });
        scene.run(|thread| {
            thread.lock(scene);
            scene.touch();
            scene.notify(thread);
            scene.unlock(thread);
        });
        waiter.join();
    });
}

#[test]
fn park_against_unpark() {
    model(4, |scene| {
        let parker = scene.start(|scene, thread| {
            thread.park(Timeout::NEVER);
            assert_eq!(scene.touches(), 1);
        });
        scene.touch();
        parker.0.unpark();
        parker.join();
    });
}

#[test]
fn an_interrupt_against_each_wait() {
    let waits: [fn(&Scene, &mut Thread); 3] = [
        |_, thread| {
            thread.park(Timeout::NEVER);
            assert!(thread.take_interrupt());
        },
        |_, thread| assert!(thread.sleep(Duration::MAX).is_err()),
        |scene, thread| {
            thread.lock(scene);
            assert!(thread.wait(scene, Timeout::NEVER).is_err());
            scene.unlock(thread);
        },
    ];
    for wait in waits {
        model(3, move |scene| {
            let waiter = scene.start(move |scene, thread| {
                wait(scene, thread);
                assert_eq!(scene.touches(), 1);
            });
            scene.touch();
            waiter.0.interrupt();
            waiter.join();
        });
    }
}

#[test]
fn two_threads_hash_one_object() {
    model(3, |scene| {
        let hash = |scene: &Scene, thread: &Thread| thread.identity_hash(scene.get(thread.heap()));
        let other = scene.start(move |scene, it| scene.space.field.0.set(hash(scene, it) as usize));
        let own = scene.run(|thread| hash(scene, thread));
        other.join();
        assert_eq!(scene.touches(), own as usize);
    });
}
