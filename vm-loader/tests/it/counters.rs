//! HotSpot's counters.

use std::sync::{Arc, Barrier};
use std::thread;

use vm_classfile::build::ClassBuilder;
use vm_loader::simple::{Behaviour, SimpleVm};
use vm_loader::{LoaderOptions, Options, Unit};
use vm_perf::ClassLoading;

use crate::support::{builder, bytes, loader};

#[test]
fn each_step_of_a_class_is_counted_once() {
    let perf = vm_perf::Registry::new();
    let vm = builder().options(Options::new().counters(ClassLoading::new(&perf))).build();
    let file = bytes(&mut ClassBuilder::new("A"));
    let loader = loader(&vm, vm.boot(), [file.clone()]);
    let thread = &mut vm.attach().timed_by(perf.thread_timers());
    let class = vm.load(thread, loader, "A").unwrap();
    for _ in 0..2 {
        vm.initialize(thread, class).unwrap();
        vm.array_of(thread, class.superclass().unwrap()).unwrap();
    }
    assert_eq!(vm.unload([Unit::Loader(loader)]).classes(), [class]);

    let (snapshot, size) = (perf.snapshot(), file.len() as i64);
    for (name, expected) in [
        // With `Object`, and the two interfaces of an array.
        ("java.cls.loadedClasses", 4),
        ("sun.cls.defineAppClasses", 1),
        // The loader is asked for the superclass too.
        ("sun.cls.appClassLoadCount", 2),
        ("sun.cls.appClassBytes", size),
        ("sun.cls.linkedClasses", 2),
        ("sun.cls.verifiedClasses", 1),
        ("sun.cls.initializedClasses", 2),
        ("java.cls.unloadedClasses", 1),
        ("sun.cls.unloadedBytes", size),
        ("sun.cls.jvmDefineClassNoLockCalls", 1),
    ] {
        assert_eq!(snapshot.number(name), Some(expected), "{name}");
    }
}

/// Has a second thread ask for a class while the first is inside the loader, until the counter moves.
fn contend(counter: &str, is_boot: bool) {
    let (perf, inside) = (Arc::new(vm_perf::Registry::new()), Arc::new(Barrier::new(2)));
    let (counters, entered, name) = (Arc::clone(&perf), Arc::clone(&inside), counter.to_owned());
    let linger = move || {
        if counters.snapshot().number(&name) == Some(0) {
            entered.wait();
        }
        while counters.snapshot().number(&name) == Some(0) {
            thread::yield_now();
        }
    };
    let (options, in_boot) = (Options::new().counters(ClassLoading::new(&perf)), linger.clone());
    let vm = SimpleVm::builder(move |_| {
        in_boot();
        None
    })
    .options(options)
    .build();
    let serial = Behaviour::new(move |_, _, _| {
        linger();
        Ok(None)
    });
    let loader = if is_boot {
        vm.boot()
    } else {
        vm.add_loader(vm.boot(), LoaderOptions::new("'a'"), serial)
    };
    let ask = || assert_eq!(vm.find(&mut vm.attach(), loader, "A"), Ok(None));
    thread::scope(|scope| {
        scope.spawn(ask);
        inside.wait();
        ask();
    });
    assert_eq!(perf.snapshot().number(counter), Some(1));
}

#[test]
fn waiting_for_a_loader_is_counted() {
    contend("sun.cls.systemLoaderLockContentionRate", true);
    contend("sun.cls.nonSystemLoaderLockContentionRate", false);
}
