//! Class paths of extreme shapes, at any size.

use vm_classfile::AccessFlags;
use vm_classfile::build::ClassBuilder;
use vm_classfile::instruction::Opcode::{self, *};

const PUBLIC: AccessFlags = AccessFlags::PUBLIC;
const ABSTRACT: AccessFlags = PUBLIC.union(AccessFlags::ABSTRACT);
const NATIVE: AccessFlags = PUBLIC.union(AccessFlags::NATIVE);
const CONSTANT: AccessFlags = PUBLIC.union(AccessFlags::STATIC).union(AccessFlags::FINAL);
const OBJECT: &str = "java/lang/Object";

pub struct Shape {
    pub name: &'static str,
    /// With its options.
    pub command: &'static str,
    /// The smaller of the two sizes that are measured.
    pub size: usize,
    /// Whether the entries are directories, and not jars.
    pub is_unpacked: bool,
    /// How many classes fail, for each unit of size.
    pub failures: usize,
    /// How many times the time and the memory ten times the size may take.
    pub bound: f64,
    pub entries: fn(usize) -> Vec<Vec<ClassBuilder>>,
}

const fn linked(name: &'static str, entries: fn(usize) -> Vec<Vec<ClassBuilder>>) -> Shape {
    Shape {
        name,
        command: "link",
        size: 1000,
        is_unpacked: false,
        failures: 0,
        bound: 15.0,
        entries,
    }
}

pub const ALL: &[Shape] = &[
    Shape { command: "verify", size: 50, is_unpacked: true, ..linked("directories", directories) },
    Shape { size: 200, failures: 1, ..linked("jars that shadow one class", shadows) },
    linked("a deep hierarchy", deep),
    linked("a wide base", wide_base),
    Shape { size: 500, ..linked("many interfaces on one class", many_interfaces) },
    Shape { command: "verify", ..linked("a deep hierarchy that uses its members", deep_users) },
    linked("a deep hierarchy that uses its members", deep_users),
    Shape { failures: 1, ..linked("members that a deep hierarchy has lost", lost_members) },
    Shape { failures: 1, ..linked("a wide base with an abstract method", unimplemented) },
    linked("a chain of interfaces", interface_chain),
    linked("a lattice of interfaces", lattice),
    linked("a wide diamond", wide_diamond),
    linked("a wide base with a wide interface", wide_parents),
    // No two classes have the same parents, so their unions take n log n.
    Shape { bound: 25.0, ..linked("two chains that meet at each level", ladder) },
    reached("a deep hierarchy", |n| program(deep(n), "C", n, |i| (Invokevirtual, format!("C{i}")))),
    reached("a wide base", |n| program(wide_base(n), "C", n, |_| (Invokevirtual, "Base".into()))),
    // These two take ten times the instructions, and outgrow the caches.
    Shape {
        bound: 25.0,
        ..reached("a chain of interfaces", |n| {
            program(interface_chain(n), "C", n, |i| (Invokeinterface, format!("I{i}")))
        })
    },
    Shape {
        bound: 25.0,
        ..reached("a lattice of interfaces", |n| {
            program(lattice(n), "C", n, |i| (Invokeinterface, format!("L{i}")))
        })
    },
    reached("a wide base with a wide interface", |n| {
        program(wide_parents(n), "C", n, |_| (Invokeinterface, "Wide".into()))
    }),
    Shape {
        bound: 25.0,
        ..reached("two chains that meet at each level", |n| {
            program(ladder(n), "Both", n, |i| (Invokeinterface, format!("I{i}")))
        })
    },
    reached("a wide base whose heirs make each other", relay),
    reached("one method, overridden and called at each level", |n| overriders(n, false)),
    reached("the same, where each level makes the next", |n| overriders(n, true)),
];

const fn reached(name: &'static str, entries: fn(usize) -> Vec<Vec<ClassBuilder>>) -> Shape {
    Shape { command: "link --main Main", ..linked(name, entries) }
}

fn class(name: &str, superclass: &str) -> ClassBuilder {
    let mut class = ClassBuilder::new(name);
    class.release(8).superclass(superclass);
    class
}

fn interface(name: &str) -> ClassBuilder {
    let mut interface = ClassBuilder::new_interface(name);
    interface.release(8);
    interface
}

fn with(mut class: ClassBuilder, edit: impl FnOnce(&mut ClassBuilder)) -> ClassBuilder {
    edit(&mut class);
    class
}

/// The name of the one before number `i` in a chain.
fn above(prefix: &str, i: usize) -> Option<String> {
    Some(format!("{prefix}{}", i.checked_sub(1)?))
}

fn link_of(prefix: &str, i: usize) -> ClassBuilder {
    class(&format!("{prefix}{i}"), above(prefix, i).as_deref().unwrap_or(OBJECT))
}

fn declare(class: &mut ClassBuilder, flags: AccessFlags, i: usize) {
    class.declare_method(flags, &*format!("m{i}"), "()V");
}

fn default_method(interface: &mut ClassBuilder, i: usize) {
    interface.method(PUBLIC, &*format!("m{i}"), "()V", |code| _ = code.op(Return));
}

fn call(class: &mut ClassBuilder, opcode: Opcode, named: &str, i: usize) {
    class.method(AccessFlags::STATIC, &*format!("call{i}"), "()V", |code| {
        code.op(AconstNull).invoke(opcode, named, &*format!("m{i}"), "()V").op(Return);
    });
}

fn caller(opcode: Opcode, named: &str, i: usize) -> ClassBuilder {
    with(class(&format!("U{i}"), OBJECT), |it| call(it, opcode, named, i))
}

fn directories(n: usize) -> Vec<Vec<ClassBuilder>> {
    (0..n).map(|d| (0..20).map(|c| class(&format!("p{d}/C{c}"), OBJECT)).collect()).collect()
}

fn shadows(n: usize) -> Vec<Vec<ClassBuilder>> {
    let library = |i| with(class("Lib", OBJECT), |it| declare(it, NATIVE, i));
    (0..n).map(|i| vec![library(i), caller(Invokevirtual, "Lib", i + 1)]).collect()
}

fn deep(n: usize) -> Vec<Vec<ClassBuilder>> {
    vec![(0..n).map(|i| with(link_of("C", i), |it| declare(it, NATIVE, i))).collect()]
}

fn base(n: usize) -> ClassBuilder {
    with(class("Base", OBJECT), |base| {
        for i in 0..n {
            declare(base.field(PUBLIC, &*format!("f{i}"), "LBase;"), NATIVE, i);
        }
    })
}

fn heirs(n: usize) -> impl Iterator<Item = ClassBuilder> {
    (0..n).map(|i| with(class(&format!("C{i}"), "Base"), |it| declare(it, NATIVE, i)))
}

fn wide_base(n: usize) -> Vec<Vec<ClassBuilder>> {
    vec![heirs(n).chain([base(n)]).collect()]
}

fn unimplemented(n: usize) -> Vec<Vec<ClassBuilder>> {
    vec![heirs(n).chain([with(base(n), |it| declare(it.flags(ABSTRACT), ABSTRACT, n))]).collect()]
}

fn many_interfaces(n: usize) -> Vec<Vec<ClassBuilder>> {
    let mut all = with(class("C", OBJECT), |it| _ = it.flags(ABSTRACT));
    let mut classes = Vec::new();
    for i in 0..n {
        all.interface(&*format!("I{i}"));
        classes.push(with(interface(&format!("I{i}")), |it| declare(it, ABSTRACT, i)));
        classes.push(caller(Invokevirtual, "C", i));
    }
    classes.push(all);
    vec![classes]
}

/// Each class overrides one method, adds a final one and a field, and uses what it inherits.
fn deep_users(n: usize) -> Vec<Vec<ClassBuilder>> {
    let user = |i: usize| {
        let (mut class, own, half) = (link_of("C", i), format!("C{i}"), format!("C{}", i / 2));
        declare(&mut class, NATIVE | AccessFlags::FINAL, i);
        class.field(AccessFlags::PROTECTED, &*format!("f{i}"), "LC0;");
        class.method(PUBLIC, "run", "()LC0;", |code| {
            code.op(Aload0).invoke(Invokevirtual, &*own, &*format!("m{}", i / 3), "()V");
            code.op(Aload0).invoke(Invokespecial, &*half, "m0", "()V");
            code.op(Aload0).field(Getfield, &*half, "f0", "LC0;").op(Areturn);
        });
        class
    };
    vec![(0..n).map(user).collect()]
}

/// The old version of a deep hierarchy comes second, and has the methods that are called.
fn lost_members(n: usize) -> Vec<Vec<ClassBuilder>> {
    let lowest = format!("C{}", n - 1);
    let new = (0..n).flat_map(|i| [link_of("C", i), caller(Invokevirtual, &lowest, i)]);
    [new.collect()].into_iter().chain(deep(n)).collect()
}

fn chained_interface(i: usize, edit: impl FnOnce(&mut ClassBuilder)) -> ClassBuilder {
    let mut interface = interface(&format!("I{i}"));
    above("I", i).inspect(|it| _ = interface.interface(&**it));
    with(interface, edit)
}

/// Each interface has a default method and a constant, and a class that implements it.
fn interface_chain(n: usize) -> Vec<Vec<ClassBuilder>> {
    let level = |i: usize| {
        let (name, user) = (format!("I{i}"), format!("C{i}"));
        let interface = chained_interface(i, |it| {
            default_method(it.field(CONSTANT, &*format!("f{i}"), "I"), i);
        });
        let mut class = class(&user, OBJECT);
        call(class.interface(&*name), Invokeinterface, &name, i / 2);
        class.method(PUBLIC, "get", "()I", |code| {
            code.field(Getstatic, &*user, "f0", "I").op(Ireturn);
        });
        [interface, class]
    };
    vec![(0..n).flat_map(level).collect()]
}

fn lattice(n: usize) -> Vec<Vec<ClassBuilder>> {
    let level = |i: usize| {
        let [mut left, right] = ["L", "R"].map(|side| {
            with(interface(&format!("{side}{i}")), |it| {
                ["L", "R"]
                    .iter()
                    .flat_map(|side| above(side, i))
                    .for_each(|up| _ = it.interface(&*up));
            })
        });
        default_method(&mut left, i);
        let (mut class, name) = (class(&format!("C{i}"), OBJECT), format!("L{i}"));
        call(class.interface(&*name).interface(&*format!("R{i}")), Invokeinterface, &name, i / 2);
        [left, right, class]
    };
    vec![(0..n).flat_map(level).collect()]
}

/// Many interfaces declare the method of their root again, and one class has them all.
fn wide_diamond(n: usize) -> Vec<Vec<ClassBuilder>> {
    let mut all = with(class("C", OBJECT), |it| _ = it.flags(ABSTRACT));
    let mut classes = vec![with(interface("Root"), |it| default_method(it, 0))];
    for i in 0..n {
        let name = format!("I{i}");
        all.interface(&*name);
        classes.push(with(interface(&name), |it| declare(it.interface("Root"), ABSTRACT, 0)));
        classes.push(with(class(&format!("D{i}"), "C"), |it| {
            declare(it, NATIVE, 0);
            call(it, Invokevirtual, "C", 0);
        }));
    }
    classes.push(all);
    vec![classes]
}

fn wide_parents(n: usize) -> Vec<Vec<ClassBuilder>> {
    let wide = with(interface("Wide"), |it| (0..n).for_each(|i| declare(it, ABSTRACT, i)));
    let heirs = heirs(n).map(|heir| with(heir, |it| _ = it.interface("Wide")));
    vec![heirs.chain([base(n), wide]).collect()]
}

fn ladder(n: usize) -> Vec<Vec<ClassBuilder>> {
    let rung = |i: usize| {
        let both = class(&format!("Both{i}"), &format!("C{i}"));
        [
            with(link_of("C", i), |it| declare(it, NATIVE, i)),
            chained_interface(i, |it| declare(it, ABSTRACT, i)),
            with(both, |it| _ = it.interface(&*format!("I{i}"))),
        ]
    };
    vec![(0..n).flat_map(rung).collect()]
}

fn main_class(calls: impl Iterator<Item = String>) -> ClassBuilder {
    with(class("Main", OBJECT), |it| {
        it.method(PUBLIC | AccessFlags::STATIC, "main", "([Ljava/lang/String;)V", |code| {
            calls.for_each(|user| _ = code.invoke(Invokestatic, &*user, "run", "()V"));
            code.op(Return);
        });
    })
}

/// It makes an object of one class, and calls the method of its number on a type.
fn user(i: usize, made: &str, (opcode, named): (Opcode, String)) -> ClassBuilder {
    with(class(&format!("Run{i}"), OBJECT), |it| {
        it.method(AccessFlags::STATIC, "run", "()V", |code| {
            code.op_with(New, made).ops([Pop, AconstNull]);
            code.invoke(opcode, &*named, &*format!("m{i}"), "()V");
            code.op(Return);
        });
    })
}

/// Adds a `Main` that makes an object of each numbered class, out of order, and calls each method.
fn program(
    mut entries: Vec<Vec<ClassBuilder>>,
    prefix: &str,
    n: usize,
    call: fn(usize) -> (Opcode, String),
) -> Vec<Vec<ClassBuilder>> {
    const STRIDE: usize = 7919;
    entries[0].extend((0..n).map(|i| user(i, &format!("{prefix}{i}"), call(i))));
    entries[0].push(main_class((0..n).map(|i| format!("Run{}", i * STRIDE % n))));
    entries
}

/// Each object is reached only after the one before.
fn relay(n: usize) -> Vec<Vec<ClassBuilder>> {
    let heir = |i: usize| {
        with(class(&format!("C{i}"), "Base"), |it| {
            it.method(PUBLIC, &*format!("m{i}"), "()V", |code| {
                code.invoke(Invokestatic, &*format!("Run{}", (i + 1) % n), "run", "()V").op(Return);
            });
        })
    };
    let pair = |i| [heir(i), user(i, &format!("C{i}"), (Invokevirtual, "Base".into()))];
    vec![(0..n).flat_map(pair).chain([base(n), main_class(["Run0".into()].into_iter())]).collect()]
}

fn overriders(n: usize, is_relay: bool) -> Vec<Vec<ClassBuilder>> {
    let level = |i: usize| {
        let own = format!("C{i}");
        let overrider = with(link_of("C", i), |it| {
            it.method(PUBLIC, "m", "()V", |code| {
                code.invoke(Invokestatic, &*format!("Run{}", (i + 1) % n), "run", "()V").op(Return);
            });
        });
        let user = with(class(&format!("Run{i}"), OBJECT), |it| {
            it.method(AccessFlags::STATIC, "run", "()V", |code| {
                code.op_with(New, &*own).ops([Pop, AconstNull]);
                code.invoke(Invokevirtual, &*own, "m", "()V").op(Return);
            });
        });
        [overrider, user]
    };
    let main = main_class((0..if is_relay { 1 } else { n }).map(|i| format!("Run{i}")));
    vec![(0..n).flat_map(level).chain([main]).collect()]
}
