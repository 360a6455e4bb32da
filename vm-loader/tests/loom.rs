//! Models of the races in a registry, run by `cargo xtask loom`.
//!
//! Each explores every interleaving with up to [`PREEMPTIONS`] preemptions. What the VM attaches to
//! a class lies in loom's cells, so a read that no write happens before fails the model.

#![cfg(loom)]
#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use loom::cell::Cell;
use loom::sync::{Condvar, Mutex};
use loom::thread;
use vm_classfile::build::{ClassBuilder, Const};
use vm_classfile::{Bytes, JavaStr, PoolIndex};
use vm_loader::{
    Blueprint, Error, ErrorKind, Loadable, LoaderOptions, Options, Request, State, Unit, Vm,
};

const PREEMPTIONS: usize = 3;
/// In words. The parser and the verifier need more than loom's default.
const STACK: usize = 1 << 17;

type Class = vm_loader::Class<Model>;
type Loader = vm_loader::Loader<Model>;
type Registry = vm_loader::Registry<Model>;

struct Model;

/// Memory with no ordering of its own.
struct Plain(Cell<usize>);

// SAFETY: loom checks each access for a race.
unsafe impl Sync for Plain {}

#[derive(Clone)]
struct Permit(Arc<(Mutex<bool>, Condvar)>);

impl PartialEq for Permit {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Permit {}

struct World {
    registry: Registry,
    /// Not loom's: counting must not order anything.
    added: AtomicUsize,
}

struct Thread {
    world: Arc<World>,
    permit: Permit,
    /// What it marks its constants with. Thread 0 fails to make any.
    number: usize,
}

/// `A` and `B` extend each other; any other class extends `Object`.
fn file(name: JavaStr<'_>) -> Bytes {
    let mut class = ClassBuilder::new(name);
    match name.as_bytes() {
        b"A" => _ = class.superclass("B"),
        b"B" => _ = class.superclass("A"),
        _ => _ = class.constant(Const::string("text")),
    }
    class.build().unwrap().into()
}

impl Vm for Model {
    type Thread = Thread;
    type ThreadId = Permit;
    type Error = Error;
    type ClassData = Plain;
    /// Whom it delegates to.
    type LoaderData = Option<Loader>;
    type Constant = Plain;

    fn thread_id(thread: &Thread) -> Permit {
        thread.permit.clone()
    }

    fn thread_name(_: &mut Thread) -> String {
        "racer".into()
    }

    fn block(thread: &mut Thread) {
        let (permit, granted) = &*thread.permit.0;
        let mut permit = permit.lock().unwrap();
        while !std::mem::take(&mut *permit) {
            permit = granted.wait(permit).unwrap();
        }
    }

    fn wake(Permit(shared): &Permit) {
        *shared.0.lock().unwrap() = true;
        shared.1.notify_one();
    }

    fn load_class(
        thread: &mut Thread,
        loader: Loader,
        name: JavaStr<'_>,
    ) -> Result<Option<Class>, Error> {
        let world = Arc::clone(&thread.world);
        match *loader.data() {
            Some(other) => world.registry.find(thread, other, name),
            None => world.registry.define(thread, loader, Some(name), file(name)).map(Some),
        }
    }

    fn with_loader_locked<T>(
        _: &mut Thread,
        _: Loader,
        _: impl FnOnce(&mut Thread) -> Result<T, Error>,
    ) -> Result<T, Error> {
        unreachable!("every loader is parallel capable")
    }

    fn class_data(_: &mut Thread, _: Blueprint<'_, Class, Loader>) -> Result<Plain, Error> {
        Ok(Plain(Cell::new(0)))
    }

    fn class_added(thread: &mut Thread, class: Class) -> Result<(), Error> {
        thread.world.added.fetch_add(1, Relaxed);
        if class.is_hidden() {
            // A collection here finds nothing that leads to the class.
            assert_eq!(thread.world.registry.unload([class.unit()]).classes(), []);
        }
        class.data().0.set(1);
        Ok(())
    }

    fn run_initializer(_: &mut Thread, class: Class) -> Result<(), Error> {
        class.data().0.set(class.data().0.get() + 1);
        if class.name() == "Failing" {
            Err(Error::new(ErrorKind::Exception, "Boom"))
        } else {
            Ok(())
        }
    }

    fn make_constant(
        thread: &mut Thread,
        _: Class,
        _: Request<'_, Class, Plain>,
    ) -> Result<Plain, Error> {
        let mark = Plain(Cell::new(0));
        mark.0.set(thread.number);
        if thread.number == 0 { Err(Error::new(ErrorKind::Linkage, "Boom")) } else { Ok(mark) }
    }

    fn throw(_: &mut Thread, error: &Error, cause: Option<Error>) -> Error {
        error.clone().with_cause(cause)
    }

    fn describe(_: &mut Thread, thrown: &Error) -> Option<Error> {
        Some(thrown.clone())
    }
}

impl Thread {
    fn new(world: &Arc<World>, number: usize) -> Self {
        Self { world: Arc::clone(world), permit: Permit(Arc::default()), number }
    }

    fn add_loader(&mut self, delegate: Loader) -> Loader {
        let (world, options) =
            (Arc::clone(&self.world), LoaderOptions::new("'a'").parallel_capable(true));
        let loader = world.registry.add_loader(world.registry.boot(), options, Some(delegate));
        world.registry.load(self, loader, "java/lang/Object").unwrap();
        loader
    }

    fn define(&mut self, loader: Loader, name: &str) -> Result<Class, Error> {
        Arc::clone(&self.world).registry.define(
            self,
            loader,
            None,
            file(JavaStr::new(name.as_bytes())),
        )
    }

    /// Runs `work` here and on a second thread, with these numbers.
    fn race<T: Send + 'static>(
        &self,
        numbers: [usize; 2],
        work: impl Fn(&Registry, &mut Thread) -> T + Copy + Send + 'static,
    ) -> [T; 2] {
        let [ours, theirs] = numbers.map(|number| Thread::new(&self.world, number));
        let run = move |mut thread: Thread| work(&Arc::clone(&thread.world).registry, &mut thread);
        let other = thread::Builder::new().stack_size(STACK).spawn(move || run(theirs)).unwrap();
        [run(ours), other.join().unwrap()]
    }
}

/// Runs a model on a registry whose `Object` is initialised.
fn model(body: fn(&Registry, &mut Thread)) {
    let run = move || {
        let world = Arc::new(World {
            registry: Registry::new(Options::new(), None),
            added: AtomicUsize::new(0),
        });
        let (registry, mut thread) = (&world.registry, Thread::new(&world, 0));
        let object = registry.load(&mut thread, registry.boot(), "java/lang/Object").unwrap();
        registry.initialize(&mut thread, object).unwrap();
        body(registry, &mut thread);
        assert_eq!(registry.under_way(), 0);
        drop(thread);
        // SAFETY: the other thread is joined, and no handle is used again.
        unsafe { Arc::into_inner(world).unwrap().registry.unload_all().free() };
    };
    let mut builder = loom::model::Builder::new();
    (builder.preemption_bound, builder.max_branches) = (Some(PREEMPTIONS), 10_000);
    builder.check(move || {
        thread::Builder::new().stack_size(STACK).spawn(run).unwrap().join().unwrap()
    });
}

/// It fails without the claim on the name.
#[test]
fn of_two_definitions_of_one_name_the_vm_hears_of_one() {
    model(|registry, thread| {
        let loader = thread.add_loader(registry.boot());
        let outcomes = thread.race([0, 1], move |_, thread| thread.define(loader, "C"));
        let ([Ok(class), Err(error)] | [Err(error), Ok(class)]) = outcomes else {
            panic!("{outcomes:?}")
        };
        assert!(error.to_string().contains("duplicate class definition"));
        assert_eq!((loader.get("C"), thread.world.added.load(Relaxed)), (Some(class), 2));
    });
}

fn read_while_defining(earlier: &[&str], registry: &Registry, thread: &mut Thread) {
    let loader = thread.add_loader(registry.boot());
    earlier.iter().for_each(|name| assert!(thread.define(loader, name).is_ok()));
    thread.race([0, 1], move |_, thread| {
        if thread.number == 0 {
            return assert!(thread.define(loader, "C").is_ok());
        }
        assert!(loader.get("C").is_none_or(|class| class.data().0.get() == 1));
        assert!(loader.get("java/lang/Object").is_some());
    });
}

/// It fails without the release store of a grown table.
#[test]
fn a_reader_misses_no_earlier_class_while_the_dictionary_grows() {
    model(|registry, thread| read_while_defining(&[], registry, thread));
}

/// It fails without the release store into a bucket.
#[test]
fn a_reader_sees_a_whole_class_in_a_dictionary_that_had_room() {
    model(|registry, thread| read_while_defining(&["X", "Y"], registry, thread));
}

/// It fails without loading the supertype that another thread waits for.
#[test]
fn two_threads_that_enter_a_circle_both_leave_it() {
    model(|_, thread| {
        let outcomes = thread.race([0, 1], |registry, thread| {
            registry.load(thread, registry.boot(), ["A", "B"][thread.number])
        });
        assert!(
            outcomes
                .into_iter()
                .all(|it| it.unwrap_err().class_name() == "java/lang/ClassCircularityError")
        );
    });
}

/// It fails without the release store of the state.
#[test]
fn an_initialiser_runs_once_and_both_threads_see_what_it_wrote() {
    model(|registry, thread| {
        let class = thread.define(registry.boot(), "C").unwrap();
        let seen = thread.race([0, 1], move |registry, thread| {
            registry.initialize(thread, class).map(|()| class.data().0.get())
        });
        assert_eq!(seen, [Ok(2), Ok(2)]);
    });
}

/// It fails without counting an erroneous class as settled.
#[test]
fn an_initialiser_that_fails_runs_once_and_the_other_thread_is_told_why() {
    model(|registry, thread| {
        let class = thread.define(registry.boot(), "Failing").unwrap();
        let mut causes = thread.race([0, 1], move |registry, thread| {
            registry.initialize(thread, class).unwrap_err().cause().unwrap().to_string()
        });
        causes.sort();
        assert_eq!(
            causes,
            ["Boom", "java.lang.ExceptionInInitializerError: Exception Boom [in thread \"racer\"]"]
        );
        assert_eq!((class.state(), class.data().0.get()), (State::Erroneous, 2));
    });
}

fn resolve_with(numbers: [usize; 2], registry: &Registry, thread: &mut Thread) {
    let class = thread.define(registry.boot(), "C").unwrap();
    let pool = class.file().unwrap().pool();
    let text: PoolIndex =
        pool.iter().map(|(index, _)| index).find(|&it| pool.string(it).is_ok()).unwrap();
    let [first, second] = thread.race(numbers, move |registry, thread| {
        match registry.resolve_constant(thread, class, text) {
            Ok(Loadable::Made(mark)) => Some(mark.0.get()),
            _ => None,
        }
    });
    assert_eq!(first, second);
}

/// It fails without the acquire load of an entry.
#[test]
fn racing_resolutions_get_one_constant() {
    model(|registry, thread| resolve_with([1, 2], registry, thread));
}

/// It fails without keeping a failure.
#[test]
fn a_resolution_that_fails_against_one_that_succeeds_ends_alike_for_both() {
    model(|registry, thread| resolve_with([0, 1], registry, thread));
}

/// It fails without the check that both loaders are alive.
#[test]
fn a_lookup_either_keeps_a_dying_loader_alive_or_does_not_get_its_class() {
    model(|registry, thread| {
        let dying = thread.add_loader(registry.boot());
        let (class, user) = (thread.define(dying, "C").unwrap(), thread.add_loader(dying));
        let [looked_up, unloaded] =
            thread.race([0, 1], move |registry, thread| match thread.number {
                0 => {
                    (registry.load(thread, user, "C").is_ok_and(|it| it.data().0.get() == 1), None)
                }
                _ => (false, Some(registry.unload([Unit::Loader(dying)]))),
            });
        let (is_found, unloaded) = (looked_up.0, unloaded.1.unwrap());
        assert_eq!(is_found, unloaded.classes().is_empty());
        assert_eq!(user.get("C"), is_found.then_some(class));
        // SAFETY: the reader is done, and the user is asked for nothing more.
        unsafe { unloaded.free() };
    });
}

#[test]
fn a_hidden_class_is_not_unloaded_while_it_is_being_defined() {
    model(|registry, thread| {
        let (beside, file) =
            (thread.define(registry.boot(), "C").unwrap(), file(JavaStr::new(b"H")));
        let hidden = registry
            .define_hidden(thread, beside, None, file, vm_loader::HiddenOptions::new())
            .unwrap();
        assert_eq!(registry.classes_of(hidden.unit()), [hidden]);
    });
}
