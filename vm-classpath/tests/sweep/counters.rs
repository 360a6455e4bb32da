//! HotSpot's counters, fed by the sweep and by the class path.

use vm_classpath::sweep::Counters;
use vm_perf::{ClassLoading, Registry};

use crate::*;

#[test]
fn each_class_counts_once_however_threads_race() {
    let machine = Machine::new();
    let chain = (0..400).map(|it| extending(&format!("C{it}"), &format!("C{}", it + 1)));
    let classes = Vec::from_iter(chain.chain([plain("C400")]));
    let bytes = classes.iter().map(Vec::len).sum::<usize>() as i64;
    let opened = machine.app(classes).open().unwrap();
    let registry = Registry::new();
    run(Sweep::new(&opened).threads(4).observer(&Counters::new(&registry)), &VerifyOnly);

    let snapshot = registry.snapshot();
    for name in ["java.cls.loadedClasses", "sun.cls.linkedClasses", "sun.cls.verifiedClasses"] {
        assert_eq!(snapshot.number(name), Some(402), "{name}, with Object");
    }
    assert_eq!(snapshot.number("sun.cls.appClassBytes"), Some(bytes));
    assert_eq!(snapshot.number("sun.cls.methodBytes"), Some(1), "Object's constructor");
}

#[test]
fn a_boot_loader_counts_the_bytes_that_it_reads() {
    let machine = Machine::new();
    let path = machine.path().open().unwrap().path;
    let registry = Registry::new();
    let (counters, timers) = (ClassLoading::new(&registry), registry.thread_timers());
    let load = |name| path.load_classfile_counted(name, &counters, &timers).unwrap();
    assert!(load("Gone").is_none());
    let size = load("java/lang/String").unwrap().class.bytes().len();
    assert_eq!(counters.boot_class_bytes.get(), size as u64);
}
