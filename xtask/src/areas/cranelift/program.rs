//! Generated programs, many to a class and many classes to a run, so that a VM starts only once.

use anyhow::Result;
use fastrand::Rng;
use vm_classfile::AccessFlags;
use vm_classfile::build::ClassBuilder;
use vm_classfile::instruction::Opcode::*;

pub const MAIN: &str = "Generated";
/// That of each program's entry, a static method.
pub const DESCRIPTOR: &str = "(IIJJFD)V";
const BATCH_SIZE: usize = 50;
/// The last release whose classes may have subroutines and need no stack maps.
const RELEASE: u16 = 5;

/// A kind of program.
pub struct Family {
    pub name: &'static str,
    /// `Batch.java` or a subclass, which runs each program and prints a digest of what it did.
    pub base: &'static str,
    /// Adds a program to the class of this name, with an entry of that name.
    pub generate: fn(&mut ClassBuilder, class: &str, entry: &str, &mut Rng),
}

impl Family {
    /// The classes that run `count` programs, by name.
    pub fn classes(&self, seed: u64, count: usize) -> Result<Vec<(String, Vec<u8>)>> {
        let mut random = Rng::with_seed(seed);
        let batches =
            (0..count).step_by(BATCH_SIZE).map(|first| (first, BATCH_SIZE.min(count - first)));
        let mut classes = Vec::new();
        for (first, size) in batches.clone() {
            classes.push((format!("From{first}"), self.batch(&mut random, first, size)?));
        }
        let (mut main, flags) =
            (ClassBuilder::new(MAIN), AccessFlags::PUBLIC | AccessFlags::STATIC);
        main.method(flags, "main", "([Ljava/lang/String;)V", |code| {
            for (first, size) in batches {
                let class = &*format!("From{first}");
                code.op_with(New, class).op(Dup).invoke(Invokespecial, class, "<init>", "()V");
                code.int(first as i32).int(size as i32);
                code.invoke(Invokevirtual, self.base, "check", "(II)V");
            }
            code.op(Return);
        });
        classes.push((MAIN.into(), main.release(RELEASE).build()?));
        Ok(classes)
    }

    fn batch(&self, random: &mut Rng, first: usize, size: usize) -> Result<Vec<u8>> {
        let name = &*format!("From{first}");
        let entries = (first..first + size).map(|number| format!("m{number}"));
        let mut class = ClassBuilder::new(name);
        class.release(RELEASE).superclass(self.base).default_constructor();
        for entry in entries.clone() {
            (self.generate)(&mut class, name, &entry, random);
        }
        class.method(AccessFlags::PUBLIC, "run", "(IIIJJFD)V", |code| {
            code.ops([Iload2, Iload3]).local(Lload, 4).local(Lload, 6);
            code.local(Fload, 8).local(Dload, 9);
            let cases: Vec<_> = entries.clone().map(|_| code.label()).collect();
            code.op(Iload1).tableswitch(0, cases.iter().copied(), cases[0]);
            for (entry, case) in entries.zip(cases) {
                code.place(case).invoke(Invokestatic, name, &*entry, DESCRIPTOR).op(Return);
            }
        });
        Ok(class.build()?)
    }
}
