//! What a backend gets, and what becomes of its failures.

use std::error::Error;
use std::sync::Mutex;
use std::thread::{self, ThreadId};

use vm_classfile::{ErrorKind, Hierarchy, JavaStr, Method};
use vm_classpath::sweep::{BackendError, Context};

use crate::*;

fn with_methods(name: &str, methods: &[&str]) -> Vec<u8> {
    class(name, |class| {
        methods.iter().fold(class, |class, &method| {
            class.method(PUBLIC_STATIC, method, "()V", |code| _ = code.op(Opcode::Return))
        })
    })
}

#[derive(Debug)]
struct Wrapped(std::fmt::Error);

impl std::fmt::Display for Wrapped {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("no listing")
    }
}

impl Error for Wrapped {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(&self.0)
    }
}

/// Does what each method's name says.
#[derive(Default)]
struct Obedient {
    workers: Mutex<Vec<ThreadId>>,
}

impl Backend for Obedient {
    type Worker = ();

    fn worker(&self) {
        self.workers.lock().unwrap().push(thread::current().id());
    }

    fn method(
        &self,
        (): &mut (),
        class: &mut Context<'_>,
        method: Method<'_>,
    ) -> Result<(), BackendError> {
        match &*method.name().to_string_lossy() {
            "fail" => return Err("no registers left".into()),
            "wrap" => return Err(Wrapped(std::fmt::Error).into()),
            "panic" => panic!("unreachable opcode"),
            "throw" => {
                class.report(Problem::new(ErrorKind::NoSuchField, "x").with_cause("x is gone"));
                return Err(Problem::new(ErrorKind::NoSuchMethod, "f").into());
            }
            "miss" => class.report(Problem::missing(JavaStr::new(b"Gone"))),
            "copies" => {
                let (kept, id, classes) = (class.keep_file(), class.id(), class.classes());
                assert!(std::ptr::eq(kept, classes.file(id)?));
                let base = classes.load(&id, JavaStr::new(b"Base"))?;
                let copies = classes.other_copies(base)?;
                let jar = classes.source(copies[0]).path().file_name().unwrap();
                let first = classes.file(copies[0])?.method(0).unwrap().name();
                class.print(format_args!("{} has {first}", jar.display()));
            }
            name => class.print(format_args!("{} {name}", class.number())),
        }
        class.compiled(10);
        Ok(())
    }

    fn compiles(&self) -> bool {
        true
    }
}

#[test]
fn an_error_or_a_panic_costs_one_method() {
    let machine = Machine::new();
    let app = machine.app([
        with_methods("A", &["fail", "panic", "after"]),
        extending("B", "A"),
        with_methods("C", &["throw"]),
        with_methods("D", &["miss"]),
        class("E", with_bad_method),
        with_methods("F", &["f", "g"]),
    ]);
    let backend = Obedient::default();
    let (rows, summary) = run(Sweep::new(&app.open().unwrap()), &backend);
    assert_eq!(
        brief(&rows),
        [
            "A failed BackendError BackendPanic",
            "B ok",
            "C failed NoSuchFieldError NoSuchMethodError",
            "D unresolved NoClassDefFoundError",
            "E failed VerifyError",
            "F ok",
        ]
    );
    assert_eq!(rows[0].problems[1].to_string(), "BackendPanic in panic()V: unreachable opcode");
    assert_eq!(
        [&rows[0].output, &rows[4].output, &rows[5].output],
        ["1 after\n", "", "6 f\n6 g\n"]
    );
    assert_eq!((summary.methods(), summary.compiled(), summary.code_bytes()), (2, 4, 40));
    assert_eq!(summary.slowest().len(), 7);
    let here = thread::current().id();
    assert_eq!(*backend.workers.lock().unwrap(), [here, here], "a new worker after the panic");
}

#[test]
fn a_problem_gives_the_source_of_the_error_that_it_was_made_of() {
    let machine = Machine::new();
    let opened = machine.app([with_methods("A", &["wrap", "fail"])]).open().unwrap();
    let (rows, _) = run(Sweep::new(&opened), &Obedient::default());
    let [wrapped, plain] = &rows[0].problems[..] else { panic!("{rows:?}") };
    assert_eq!(wrapped.to_string(), "BackendError in wrap()V: no listing");
    assert!(wrapped.source().unwrap().is::<std::fmt::Error>());
    assert!(wrapped.details().eq([std::fmt::Error.to_string()]));
    assert!(plain.source().is_none());
}

#[test]
fn each_thread_has_a_worker_and_the_output_keeps_its_order() {
    let machine = Machine::new();
    let opened = machine.app((0..300).map(|it| with_methods(&format!("C{it}"), &["f"]))).open();
    let backend = Obedient::default();
    let (rows, summary) = run(Sweep::new(&opened.unwrap()).threads(3), &backend);
    assert!(rows.into_iter().map(|row| row.output).eq((1..=300).map(|it| format!("{it} f\n"))));
    assert!(
        summary.slowest().len() == 10
            && summary.slowest().is_sorted_by(|a, b| a.time() >= b.time())
    );
    let workers = backend.workers.into_inner().unwrap();
    assert!(workers.len() == 3 && !workers.contains(&thread::current().id()));
}

#[test]
fn a_worker_that_cannot_start_fails_classes_and_not_the_run() {
    struct Detached;
    impl Backend for Detached {
        type Worker = ();

        fn worker(&self) {
            panic!("cannot attach");
        }

        fn method(
            &self,
            (): &mut (),
            _: &mut Context<'_>,
            _: Method<'_>,
        ) -> Result<(), BackendError> {
            Ok(())
        }
    }
    let machine = Machine::new();
    let opened =
        machine.app([with_methods("A", &["f"]), with_methods("B", &["f"])]).open().unwrap();
    let (rows, _) = run(Sweep::new(&opened), &Detached);
    assert_eq!(brief(&rows), ["A failed BackendPanic", "B failed BackendPanic"]);
}

#[test]
fn a_filter_chooses_the_methods() {
    let machine = Machine::new();
    let opened = machine.app([with_methods("A", &["fail", "f"])]).open().unwrap();
    let sweep = Sweep::new(&opened).methods(&|method| method.name() == "f");
    let (rows, summary) = run(sweep, &Obedient::default());
    assert_eq!((&*rows[0].output, summary.methods(), summary.compiled()), ("1 f\n", 2, 1));
}

#[test]
fn a_backend_sees_shadowed_copies() {
    let machine = Machine::new();
    let old = machine.jar("old.jar", [with_methods("Base", &["removed"])]);
    let app = machine.app([with_methods("A", &["copies"]), plain("Base")]);
    let opened = app.search_path([old].into_iter().collect()).open().unwrap();
    assert_eq!(run(Sweep::new(&opened), &Obedient::default()).0[0].output, "old.jar has removed\n");
}

#[test]
fn a_worker_has_room_for_7_mib_on_its_stack() {
    struct Greedy;

    impl Backend for Greedy {
        type Worker = ();

        fn worker(&self) {}

        fn method(
            &self,
            (): &mut (),
            class: &mut Context<'_>,
            _: Method<'_>,
        ) -> Result<(), BackendError> {
            let mut frame = [0u8; 7 << 20];
            class.print(std::hint::black_box(&mut frame).len() >> 20);
            Ok(())
        }
    }

    let machine = Machine::new();
    let opened = machine.app([with_methods("A", &["f"])]).open().unwrap();
    assert_eq!(run(Sweep::new(&opened).threads(2), &Greedy).0[0].output, "7\n");
}
