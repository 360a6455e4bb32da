use std::thread;
use std::time::Duration;

use vm_perf::{ClassLoading, Clock, CycleClock, ErrorKind, ManualClock, Registry, Unit};
use vm_perf::{Compilation, GarbageCollection};

use crate::error_kinds;

#[test]
fn eight_threads_lose_no_count() {
    let registry = Registry::new();
    thread::scope(|scope| {
        for batched in [false, true].repeat(4) {
            let registry = &registry;
            scope.spawn(move || {
                let classes = ClassLoading::new(registry);
                let timers = registry.thread_timers();
                let timers =
                    if batched { timers.batched(Duration::from_micros(50)) } else { timers };
                for _ in 0..10_000 {
                    let _scope = timers.enter(&classes.verify);
                    classes.loaded_classes.increment();
                    timers.add(&classes.loaded_bytes, 3);
                }
            });
        }
    });
    let snapshot = registry.snapshot();
    assert_eq!(snapshot.number("java.cls.loadedClasses"), Some(80_000));
    assert_eq!(snapshot.number("sun.cls.verifiedClasses"), Some(80_000));
    assert_eq!(snapshot.number("sun.cls.loadedBytes"), Some(240_000));
    assert_eq!(snapshot.number("sun.cls.time"), snapshot.number("sun.cls.classVerifyTime"));
    assert_eq!(error_kinds(&registry), []);
}

#[test]
fn the_class_loading_set_has_every_hotspot_name() {
    let names = "time initializedClasses linkedClasses verifiedClasses classInitTime
        classInitTime.self classVerifyTime classVerifyTime.self classLinkedTime classLinkedTime.self
        parseClassTime parseClassTime.self lookupSysClassTime sharedClassLoadTime sysClassLoadTime
        appClassLoadTime appClassLoadTime.self appClassLoadCount defineAppClasses defineAppClassTime
        defineAppClassTime.self appClassBytes sysClassBytes systemLoaderLockContentionRate
        nonSystemLoaderLockContentionRate jvmFindLoadedClassNoLockCalls jvmDefineClassNoLockCalls
        jniDefineClassNoLockCalls unsafeDefineClassCalls isUnsyncloadClassSet
        loadInstanceClassFailRate";
    let registry = Registry::new();
    ClassLoading::new(&registry);
    let snapshot = registry.snapshot();
    assert_eq!(names.split_whitespace().count(), 31);
    for name in names.split_whitespace() {
        assert_eq!(snapshot.number(&format!("sun.cls.{name}")), Some(0), "{name}");
    }
}

#[test]
fn a_counter_keeps_its_address_as_the_registry_grows_and_goes() {
    let registry = Registry::builder().capacity(0).build();
    let first = registry.counter("first", Unit::Events);
    for index in 0..2000 {
        registry.counter(&format!("more.{index}"), Unit::Events).add(index);
    }
    assert_eq!(registry.counter("first", Unit::Events).as_ptr(), first.as_ptr());
    assert_eq!(registry.snapshot().number("more.1999"), Some(1999));
    assert_eq!(error_kinds(&registry), []);
    drop(registry);
    first.increment();
    assert_eq!(first.get(), 1);
}

#[test]
fn turned_off_nothing_counts() {
    let registry = Registry::builder().enabled(false).publish().build();
    let classes = ClassLoading::new(&registry);
    drop(registry.thread_timers().enter(&classes.link));
    classes.loaded_classes.increment();
    assert_eq!((classes.loaded_classes.get(), classes.link.count()), (0, 0));
    assert_eq!((classes.total_time(), classes.linked_count()), (None, None));
    assert_eq!((registry.path(), registry.snapshot().entries()), (None, &[][..]));
}

#[test]
fn a_bad_or_taken_name_is_reported_and_still_counts() {
    let longest = "n".repeat(255);
    let cases = [
        ("", ErrorKind::InvalidName),
        ("a\0b", ErrorKind::InvalidName),
        (&"n".repeat(256), ErrorKind::InvalidName),
        (&longest, ErrorKind::NameTaken),
    ];
    for (name, kind) in cases {
        let registry = Registry::new();
        registry.variable(&longest, Unit::Events).set(-1);
        let counter = registry.counter(name, Unit::Events);
        counter.add(2);
        assert_eq!((counter.get(), error_kinds(&registry)), (2, vec![kind]));
        assert_eq!(registry.snapshot().number(&longest), Some(-1));
    }
}

#[test]
fn the_capabilities_cannot_be_replaced() {
    let registry = Registry::new();
    registry.text_constant("sun.rt.jvmCapabilities", "");
    assert_eq!(registry.snapshot().text("sun.rt.jvmCapabilities"), Some(&*"0".repeat(64)));
    assert_eq!(error_kinds(&registry), [ErrorKind::NameTaken]);
}

#[test]
fn text_is_cut_at_a_whole_character() {
    let registry = Registry::new();
    let text = registry.text_variable("text", 8);
    for (given, kept) in [("12345678", "12345678"), ("1234567é", "1234567"), ("a\0b", "a")] {
        text.set(given);
        assert_eq!((&*text.get(), registry.snapshot().text("text")), (kept, Some(kept)));
    }
    let long = "x".repeat(10_000);
    registry.text_constant("constant", &long);
    registry.text_variable("variable", usize::MAX).set(&long);
    for name in ["constant", "variable"] {
        assert_eq!(registry.snapshot().text(name), Some(&long[..8192]));
    }
}

#[test]
fn uptime_counts_from_the_start_of_the_registry() {
    let clock = ManualClock::default();
    clock.advance(100);
    let registry = Registry::builder().clock(clock.clone()).build();
    clock.advance(7);
    assert_eq!(registry.snapshot().duration("sun.os.hrt.ticks"), Some(Duration::from_nanos(7)));
}

#[test]
fn the_cycle_clock_has_a_processor_like_frequency() {
    assert!((100_000_000..10_000_000_000).contains(&CycleClock::calibrate().frequency()));
}

#[test]
fn the_last_method_and_the_last_cause_are_cut() {
    let (registry, long) = (Registry::new(), "x".repeat(300));
    Compilation::new(&registry).succeeded(&long, "f", 1);
    GarbageCollection::new(&registry).cause.set(&long);
    let snapshot = registry.snapshot();
    assert_eq!(snapshot.text("sun.ci.lastMethod"), Some(&long[..255]));
    assert_eq!(snapshot.text("sun.gc.cause"), Some(&long[..79]));
}

#[test]
fn arguments_and_flags_are_joined_as_jps_shows_them() {
    let builder = Registry::builder().vm_args(["-Xint", "-Xmx8m"]);
    let snapshot = builder.build().snapshot();
    assert_eq!(snapshot.text("java.rt.vmArgs"), Some("-Xint -Xmx8m"));
}
