//! Loading and verifying as HotSpot does.

use vm_classfile::CodeOffset;
use vm_classfile::build::Attr;
use vm_classpath::{ErrorKind, Options};

use crate::*;

fn interface(name: &str, edit: impl FnOnce(&mut ClassBuilder) -> &mut ClassBuilder) -> Vec<u8> {
    edit(&mut ClassBuilder::new_interface(name)).build().unwrap()
}

#[test]
fn a_verify_error_has_its_place_and_both_types() {
    let machine = Machine::new();
    let rows = verify(machine.app([class("A", with_bad_method)]));
    let [problem] = &rows[0].problems[..] else { panic!("{rows:?}") };
    assert_eq!(problem.kind().name(), "VerifyError");
    assert_eq!(problem.method(), Some("bad()I"));
    assert_eq!((problem.offset(), problem.opcode()), (Some(CodeOffset(1)), Some(Opcode::Ireturn)));
    assert_eq!((problem.expected(), problem.found()), (Some("int"), Some("float")));
}

#[test]
fn a_supertype_that_fails_is_named_even_if_it_is_not_judged() {
    let machine = Machine::new();
    let library = [class("lib/Bad", with_bad_method), interface("lib/Worse", with_bad_method)];
    let library = machine.jar("lib.jar", library);
    let app = machine.app([
        class("A", |it| it.interface("lib/Worse").superclass("lib/Bad")),
        extending("B", "A"),
        class("C", |it| with_bad_method(it.interface("lib/Worse"))),
    ]);
    assert_eq!(
        brief(&verify(app.search_path([library].into_iter().collect()))),
        [
            "A failed VerifyError@lib/Bad",
            "B failed VerifyError@lib/Bad",
            "C failed VerifyError@lib/Worse"
        ]
    );
}

#[test]
fn a_class_that_is_only_assigned_is_defined_but_not_verified() {
    let machine = Machine::new();
    let rows = verify(machine.app([
        class("A", |it| with_cast(it, "Bad", "Base")),
        class("B", |it| with_cast(it, "Undefined", "Base")),
        class("Bad", |it| with_bad_method(it.superclass("Base"))),
        plain("Base"),
        extending("Undefined", "jdk/Hidden"),
    ]));
    assert_eq!(brief(&rows[..2]), ["A ok", "B failed IllegalAccessError"]);
    assert!(rows[1].problems[0].message().starts_with("while loading Undefined: "));
}

#[test]
fn a_class_is_unresolved_only_if_nothing_else_is_wrong() {
    let machine = Machine::new();
    let rows = verify(machine.app([
        class("A", |it| with_cast(with_cast(it, "X", "Gone"), "Y", "Gone")),
        class("B", |it| with_bad_method(with_cast(it, "X", "Gone"))),
        class("C", |it| with_bad_method(it.superclass("A"))),
        class("D", |it| it.interface("Lost").superclass("Gone")),
        extending("E", "D"),
        class("F", |it| it.interface("Lost").superclass("Z")),
        class("Z", with_bad_method),
    ]));
    assert_eq!(
        brief(&rows[..6]),
        [
            "A unresolved NoClassDefFoundError",
            "B failed NoClassDefFoundError VerifyError",
            "C failed NoClassDefFoundError@A VerifyError",
            "D unresolved NoClassDefFoundError",
            "E unresolved NoClassDefFoundError@D",
            "F failed NoClassDefFoundError VerifyError@Z",
        ]
    );
    assert_eq!(rows[4].problems[0].missing_class(), Some("Lost"), "interfaces load first");
}

#[test]
fn a_malformed_class_loads_its_interfaces_first() {
    let machine = Machine::new();
    let malformed = |name, parent| {
        interface(name, |it| it.interface(parent).field(AccessFlags::NONE, "x", "V"))
    };
    let rows = verify(machine.app([
        malformed("A", "Gone"),
        malformed("B", "Plain"),
        malformed("C", "C"),
        malformed("D", "Face"),
        interface("Face", |it| it),
        plain("Plain"),
    ]));
    assert_eq!(
        brief(&rows[..4]),
        [
            "A failed NoClassDefFoundError ClassFormatError",
            "B failed IncompatibleClassChangeError",
            "C failed ClassCircularityError",
            "D failed ClassFormatError",
        ]
    );
}

#[test]
fn the_checks_against_supertypes_are_made() {
    let machine = Machine::new();
    let native = AccessFlags::PUBLIC | AccessFlags::NATIVE;
    let rows = verify(machine.app([
        class("A", |it| it.interface("Middle").superclass("Gone")),
        class("B", |it| it.superclass("Middle").declare_method(native, "notify", "()V")),
        extending("C", "Sealed"),
        extending("D", "Sealed"),
        plain("Middle"),
        class("Sealed", |it| it.attribute(Attr::new("PermittedSubclasses").classes(["D"]))),
    ]));
    let refused = |name| format!("{name} failed IncompatibleClassChangeError");
    assert_eq!(brief(&rows[..4]), [refused("A"), refused("B"), refused("C"), "D ok".into()]);
}

#[test]
fn a_circle_is_blamed_on_its_first_name_wherever_it_is_entered() {
    let machine = Machine::new();
    let pairs = [("A", "D"), ("B", "C"), ("C", "D"), ("D", "B"), ("S", "S")];
    let opened = machine.app(pairs.map(|(name, above)| extending(name, above))).open().unwrap();
    let (rows, _) = run(Sweep::new(&opened), &VerifyOnly);
    let expected = [("A", "@B"), ("B", ""), ("C", "@B"), ("D", "@B"), ("S", "")];
    assert_eq!(brief(&rows), expected.map(|(a, b)| format!("{a} failed ClassCircularityError{b}")));
    for number in 1..=rows.len() {
        let sweep = Sweep::new(&opened).start_at(number).threads(3);
        assert_eq!(run(sweep, &VerifyOnly).0, rows[number - 1..]);
    }
}

#[test]
fn tangled_hierarchies_get_the_same_verdicts_in_any_order() {
    let machine = Machine::new();
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        // The last two names are missing.
        let classes = (0..12).map(|number| {
            interface(&format!("I{number}"), |it| {
                let mut above = Vec::from_iter((0..random.usize(..3)).map(|_| random.usize(..14)));
                above.dedup();
                above.iter().for_each(|above| _ = it.interface(&*format!("I{above}")));
                if random.u8(..8) == 0 { with_bad_method(it) } else { it }
            })
        });
        let path = machine.app(classes.collect::<Vec<_>>());
        let (rows, opened) = (verify(path.clone()), path.open().unwrap());
        for row in rows {
            let alone = Sweep::new(&opened).start_at(row.number).stop_at(row.number);
            assert_eq!(run(alone, &VerifyOnly).0, [row], "seed {seed}");
        }
    }
}

#[test]
fn the_jdk_has_a_loader_of_its_own() {
    let machine = Machine::with_jdk_classes([extending("jdk/Needy", "Helper")]);
    let rows = verify(machine.app([
        extending("A", "jdk/Needy"),
        plain("Helper"),
        plain("java/lang/String"),
        plain("java/util/Mine"),
        extending("jdk/Neighbour", "jdk/Hidden"),
    ]));
    assert_eq!(
        brief(&rows),
        [
            "A unresolved NoClassDefFoundError@jdk/Needy",
            "Helper ok",
            "java/lang/String shadowed",
            "java/util/Mine failed SecurityException",
            "jdk/Neighbour failed IllegalAccessError",
        ]
    );
}

#[test]
fn the_release_limits_all_but_the_jdk_and_comes_before_parsing() {
    let machine = Machine::new();
    let jar = zip([plain("New"), class("Old", |it| it.release(8))]);
    let jar = jar.file("Torn.class", &plain("Torn")[..20]).write(machine.dir.path().join("a.jar"));
    let too_new = |name| format!("{name} failed UnsupportedClassVersionError");
    assert_eq!(
        brief(&verify(machine.path().targets([jar]).options(Options::new().release(8)))),
        [too_new("New"), "Old ok".into(), too_new("Torn")]
    );
}

#[test]
fn broken_members_are_reported_and_the_sweep_goes_on() {
    let machine = Machine::new();
    let jar = zip([extending("A", "Corrupt"), plain("Z")])
        .file("Corrupt.class", plain("Corrupt"))
        .last(|member| member.stored[0] = 0xff)
        .file("Empty.class", "")
        .file("Huge.class", "")
        .last(|member| member.size = (64 << 20) + 1)
        .file("Misnamed.class", plain("Other"));
    let rows = verify(machine.path().targets([jar.write(machine.dir.path().join("a.jar"))]));
    assert_eq!(
        brief(&rows),
        [
            "A failed NoClassDefFoundError@Corrupt",
            "Corrupt failed ClassNotFoundException",
            "Empty failed ClassFormatError",
            "Huge failed ClassFormatError",
            "Misnamed failed NoClassDefFoundError",
            "Z ok",
        ]
    );
    assert!(rows[3].problems[0].message().contains("limit of 64 MiB"));
}

#[test]
fn a_file_that_is_lost_midway_ends_the_run_with_an_error() {
    let machine = Machine::new();
    let flags = AccessFlags::PUBLIC | AccessFlags::NATIVE;
    let base = class("A", |it| it.declare_method(flags | AccessFlags::FINAL, "f", "()V"));
    let first = machine.jar("first.jar", [base]);
    let sub = class("B", |it| it.superclass("A").declare_method(flags, "f", "()V"));
    let opened =
        machine.path().targets([&first, &machine.jar("second.jar", [sub])]).open().unwrap();
    let result = Sweep::new(&opened).plan().unwrap().run(&VerifyOnly, |verdict| {
        assert_eq!(verdict.name(), "A", "B cannot be judged without A's methods");
        std::fs::write(&first, "").unwrap();
        ControlFlow::Continue(())
    });
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Changed);
}

#[test]
fn a_hierarchy_10_000_deep_needs_no_stack() {
    let machine = Machine::new();
    let name = |depth: usize| format!("C{depth:05}");
    let chain = (0..10_000).map(|depth| extending(&name(depth), &name(depth + 1)));
    let opened = machine.app(chain.chain([class(&name(10_000), with_bad_method)])).open().unwrap();
    let sweep = || run(Sweep::new(&opened), &VerifyOnly).0;
    let rows = std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(256 << 10).spawn_scoped(scope, sweep).unwrap().join()
    });
    let rows = rows.unwrap();
    assert_eq!(rows.len(), 10_001);
    assert!(rows[..10_000].iter().all(|row| row.problems[0].supertype() == Some("C10000")));
}
