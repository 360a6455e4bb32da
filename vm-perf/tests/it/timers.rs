use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use vm_perf::{ClassLoading, Clock, ManualClock, Registry, ThreadTimers, Timer};

struct Vm {
    clock: ManualClock,
    registry: Registry,
    classes: ClassLoading,
    timers: ThreadTimers,
}

impl Vm {
    fn new() -> Self {
        let clock = ManualClock::default();
        let registry = Registry::builder().clock(clock.clone()).build();
        let (classes, timers) = (ClassLoading::new(&registry), registry.thread_timers());
        Self { clock, registry, classes, timers }
    }

    /// Plays a trace: a name enters a scope, `~` suspends, `}` ends either, a number is ticks.
    fn after(trace: &str) -> Self {
        let vm = Self::new();
        let mut open = Vec::new();
        for step in trace.split_whitespace() {
            match step {
                "load{" => open.push(vm.timers.enter(&vm.classes.load)),
                "link{" => open.push(vm.timers.enter(&vm.classes.link)),
                "verify{" => open.push(vm.timers.enter(&vm.classes.verify)),
                "clinit{" => open.push(vm.timers.enter(&vm.classes.initialize)),
                "short{" => open.push(vm.timers.enter(&vm.classes.boot_lookup)),
                "~{" => open.push(vm.timers.suspend()),
                "}" => drop(open.pop()),
                ticks => vm.clock.advance(ticks.parse().unwrap()),
            }
        }
        drop(open);
        vm
    }

    fn total(&self) -> u64 {
        self.classes.time.get()
    }
}

/// Inclusive and self ticks.
fn times(timer: &Timer) -> (u64, u64) {
    (timer.inclusive_time().as_nanos() as u64, timer.self_time().as_nanos() as u64)
}

#[test]
fn nested_time_is_not_self_time() {
    let vm = Vm::after("link{ 10 verify{ 20 } 5 }");
    assert_eq!([times(&vm.classes.link), times(&vm.classes.verify)], [(35, 15), (20, 20)]);
    let nanos = |nanos| Some(Duration::from_nanos(nanos));
    assert_eq!(vm.classes.total_time(), nanos(35));
    assert_eq!((vm.classes.link_time(), vm.classes.verify_time()), (nanos(35), nanos(20)));
    assert_eq!(vm.classes.verify.count(), 1);
    assert_eq!(vm.registry.snapshot().number("sun.cls.classLinkedTime.self"), Some(15));
}

#[test]
fn recursion_counts_each_event_but_time_once() {
    let vm = Vm::after("clinit{ 10 link{ 4 clinit{ 20 } 1 } 5 }");
    assert_eq!([times(&vm.classes.initialize), times(&vm.classes.link)], [(40, 35), (25, 5)]);
    assert_eq!((vm.classes.initialized_count(), vm.total()), (Some(2), 40));
}

#[test]
fn suspended_time_is_left_out() {
    let vm = Vm::after("link{ 10 ~{ 20 } 5 }");
    assert_eq!((times(&vm.classes.link), vm.total()), ((15, 15), 15));
}

#[test]
fn the_short_form_keeps_the_outer_self_time() {
    let vm = Vm::after("load{ 10 short{ 20 } 5 }");
    assert_eq!((times(&vm.classes.load), vm.total()), ((35, 15), 35));
    assert_eq!(vm.registry.snapshot().number("sun.cls.lookupSysClassTime"), Some(20));
}

#[test]
fn suspending_a_recursive_scope_stops_the_inclusive_clock() {
    assert_eq!(times(&Vm::after("link{ 10 link{ 1 ~{ 20 } 2 } 5 }").classes.link), (18, 18));
}

#[test]
fn a_scope_inside_a_suspension_is_timed() {
    assert_eq!(times(&Vm::after("link{ 10 ~{ link{ 20 } } 5 }").classes.link), (35, 35));
}

#[test]
fn only_the_innermost_scope_is_suspended() {
    let vm = Vm::after("link{ 10 verify{ 1 ~{ 20 } 2 } 5 }");
    assert_eq!([times(&vm.classes.link), times(&vm.classes.verify)], [(38, 15), (3, 3)]);
    assert_eq!(vm.total(), 18);
}

#[test]
fn a_recursive_short_form_counts_once() {
    let vm = Vm::after("short{ 10 short{ 20 } 5 }");
    assert_eq!((times(&vm.classes.boot_lookup).0, vm.total()), (35, 35));
}

#[test]
fn a_panic_closes_its_scopes() {
    let vm = Vm::new();
    let unwound = catch_unwind(AssertUnwindSafe(|| {
        let _link = vm.timers.enter(&vm.classes.link);
        let _never_ended = vm.timers.begin(&vm.classes.verify);
        vm.clock.advance(3);
        panic!("verifier bug");
    }));
    assert!(unwound.is_err());
    vm.clock.advance(100);
    vm.timers.flush();
    assert_eq!([times(&vm.classes.link), times(&vm.classes.verify)], [(3, 0), (3, 3)]);
}

#[test]
fn a_scope_that_has_ended_does_not_end_its_successor() {
    let vm = Vm::new();
    let (outer, stale) = (vm.timers.enter(&vm.classes.load), vm.timers.enter(&vm.classes.parse));
    drop(outer);
    let link = vm.timers.enter(&vm.classes.link);
    drop(stale);
    vm.clock.advance(9);
    drop(link);
    assert_eq!(times(&vm.classes.link), (9, 9));
}

#[test]
fn switching_ends_one_phase_and_starts_the_next() {
    let vm = Vm::new();
    let mut phase = vm.timers.enter(&vm.classes.parse);
    vm.clock.advance(4);
    phase.switch_to(&vm.classes.verify);
    vm.clock.advance(6);
    drop(phase);
    assert_eq!([times(&vm.classes.parse), times(&vm.classes.verify)], [(4, 4), (6, 6)]);
}

#[test]
fn a_batch_appears_after_its_interval_and_on_drop() {
    let vm = Vm::new();
    let timers = vm.registry.thread_timers().batched(Duration::from_nanos(100));
    let seen = [60, 60, 60].map(|ticks| {
        let scope = timers.enter(&vm.classes.parse);
        timers.add(&vm.classes.loaded_classes, 1);
        vm.clock.advance(ticks);
        drop(scope);
        (vm.total(), vm.classes.loaded_classes.get())
    });
    assert_eq!(seen, [(0, 0), (120, 2), (120, 2)]);
    drop(timers);
    assert_eq!((vm.total(), vm.classes.loaded_classes.get()), (180, 3));
}

#[test]
fn a_clock_that_runs_backwards_measures_nothing() {
    struct Backwards(AtomicU64);
    impl Clock for Backwards {
        fn now(&self) -> u64 {
            self.0.fetch_sub(1, Ordering::Relaxed)
        }
        fn frequency(&self) -> u64 {
            0
        }
    }
    let registry = Registry::builder().clock(Backwards(u64::MAX.into())).build();
    let timer = registry.timer("time").build();
    drop(registry.thread_timers().enter(&timer));
    assert_eq!((timer.count(), times(&timer)), (1, (0, 0)));
}

#[test]
fn the_table_lists_used_timers_by_self_time() {
    let vm = Vm::after("link{ 10000000 verify{ 20000000 } 5000000 }");
    let expected = "\
phase   count  self ms  share  inclusive ms
verify      1     20.0  57.1%          20.0
link        1     15.0  42.9%          35.0
total             35.0";
    assert_eq!(vm.registry.time_table().to_string(), expected);
}

/// Compares with a model that looks at the whole stack at each tick.
#[test]
fn self_times_add_up_and_never_exceed_inclusive_times() {
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let Vm { clock, classes, mut timers, .. } = Vm::new();
        if random.bool() {
            timers = timers.batched(Duration::from_nanos(random.u64(..200)));
        }
        let kinds = [&classes.load, &classes.link, &classes.verify, &classes.boot_lookup];
        let (mut scopes, mut model) = (Vec::new(), Vec::<(usize, bool)>::new());
        let mut expected = [(0, 0); 4];
        for _ in 0..100 {
            match (random.u8(..10), model.last()) {
                (0..4, _) | (_, None) => {
                    let kind = random.usize(..kinds.len());
                    scopes.push(timers.enter(kinds[kind]));
                    model.push((kind, true));
                }
                (4..6, Some(&(kind, _))) => {
                    scopes.push(timers.suspend());
                    model.push((kind, false));
                }
                (6, _) => timers.flush(),
                _ => {
                    // Drops the outermost of them first.
                    scopes.truncate(scopes.len().saturating_sub(random.usize(1..3)));
                    model.truncate(scopes.len());
                }
            }
            let ticks = random.u64(..50);
            clock.advance(ticks);
            for (kind, (inclusive, own)) in expected.iter_mut().enumerate() {
                let running = Some(&(kind, true));
                *inclusive += ticks * u64::from(model.iter().rfind(|f| f.0 == kind) == running);
                *own += ticks * u64::from(model.last() == running);
            }
            assert!(kinds.iter().all(|kind| times(kind).1 <= times(kind).0), "seed {seed}");
        }
        drop(scopes);
        drop(timers);
        assert_eq!(kinds.map(times), expected, "seed {seed}");
        assert_eq!(classes.time.get(), expected.iter().map(|times| times.1).sum(), "seed {seed}");
    }
}
