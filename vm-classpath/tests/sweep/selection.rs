//! Which classes are swept, and their numbers.

use vm_classpath::sweep::Shard;

use crate::*;

fn numbers(sweep: Sweep<'_>) -> Vec<usize> {
    sweep.plan().unwrap().classes().map(|class| class.number()).collect()
}

#[test]
fn classes_are_sorted_within_each_target_and_later_copies_are_shadowed() {
    let machine = Machine::new();
    let first = machine.jar("first.jar", [plain("Z"), plain("B")]);
    let second = machine.jar("second.jar", [class("B", with_bad_method), plain("A")]);
    let rows = verify(machine.path().targets([first, second]));
    assert_eq!(brief(&rows), ["B ok", "Z ok", "A ok", "B shadowed"]);
    assert!(rows.iter().map(|row| row.number).eq(1..=4));
}

#[test]
fn without_a_target_the_jdk_is_swept() {
    let machine = Machine::new();
    let rows = verify(machine.path());
    assert_eq!(brief(&rows), ["java/lang/Object ok", "java/lang/String ok", "jdk/Hidden ok"]);
}

#[test]
fn a_jar_that_a_manifest_names_is_needed_but_not_judged() {
    let machine = Machine::new();
    machine.jar("lib.jar", [plain("Base"), class("Bad", with_bad_method)]);
    let app = zip([extending("A", "Base")]).manifest("Class-Path: lib.jar\n");
    let app = app.write(machine.dir.path().join("app.jar"));
    assert_eq!(brief(&verify(machine.path().targets([app]))), ["A ok"]);
}

#[test]
fn ranges_are_inclusive_and_shards_add_up() {
    let machine = Machine::new();
    let opened = machine.app((0..10).map(|it| plain(&format!("C{it}")))).open().unwrap();
    assert_eq!(numbers(Sweep::new(&opened).start_at(9).stop_at(99)), [9, 10]);
    assert_eq!(numbers(Sweep::new(&opened).start_at(11)), []);
    for parts in [1, 3, 6, 20] {
        let range = Sweep::new(&opened).start_at(2).stop_at(8);
        let part = |part| numbers(range.clone().shard(Shard::new(part, parts).unwrap()));
        assert!((1..=parts).flat_map(part).eq(2..=8), "{parts} parts");
    }
    assert_eq!([Shard::new(0, 2), Shard::new(3, 2)], [None, None]);
}

#[test]
fn an_unknown_module_is_an_error() {
    let machine = Machine::new();
    let opened = machine.path().open().unwrap();
    let error = Sweep::new(&opened).module("java.nope").plan().unwrap_err();
    assert_eq!((error.path(), error.message()), (machine.jdk.home(), "it has no module java.nope"));
}

#[test]
fn the_caller_may_end_a_run_early() {
    let machine = Machine::new();
    let opened = machine.app((0..500).map(|it| plain(&format!("C{it}")))).open().unwrap();
    for threads in [1, 3] {
        let plan = Sweep::new(&opened).threads(threads).plan().unwrap();
        assert_eq!(plan.run(&VerifyOnly, |_| ControlFlow::Break(())).unwrap().classes(), 1);
    }
}
