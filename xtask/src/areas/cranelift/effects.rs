//! Random programs of stores, handlers, endless loops and calls: all that an optimiser may get
//! wrong about memory. `Effects.java` has the memory, and notes all of it after each run.
//!
//! Each program keeps to a few places, so that its stores and loads meet. Only an exception leaves
//! an endless loop, and a counter in a local decides when.

use fastrand::Rng;
use vm_classfile::AccessFlags;
use vm_classfile::build::{ClassBuilder, CodeBuilder, Label};
use vm_classfile::descriptor::Primitive;
use vm_classfile::instruction::Opcode::{self, *};

use super::program::{DESCRIPTOR, Family};

pub const EFFECTS: Family = Family { name: "stores and handlers", base: BASE, generate };

const BASE: &str = "Effects";
const CELL: &str = "Effects$Cell";
const A_CELL: &str = "LEffects$Cell;";

/// The locals: two `int`s, which are the first parameters, then two cells that may be one.
const INTS: [u16; 2] = [0, 1];
const CELLS: [u16; 2] = [2, 3];
const FIRST_ARRAY: u16 = 4;
/// Loop counters, one for each depth.
const FIRST_COUNTER: u16 = FIRST_ARRAY + TYPES.len() as u16;

/// What a place may hold, with the instructions that load and store an element of that type.
const TYPES: [(&str, Opcode, Opcode); 9] = [
    ("I", Iaload, Iastore),
    ("Z", Baload, Bastore),
    ("B", Baload, Bastore),
    ("C", Caload, Castore),
    ("S", Saload, Sastore),
    ("J", Laload, Lastore),
    ("F", Faload, Fastore),
    ("D", Daload, Dastore),
    (A_CELL, Aaload, Aastore),
];
/// The types that travel as an `int`.
const SMALL: [&str; 5] = ["I", "Z", "B", "C", "S"];
const CAUGHT: [&str; 4] = [
    "java/lang/RuntimeException",
    "java/lang/Throwable",
    "java/lang/ArithmeticException",
    "java/lang/IllegalStateException",
];

#[derive(Clone, Copy)]
enum Owner {
    Local(u16),
    Static,
    /// The cell in this local.
    Cell(u16),
    /// The array of the place's type, at this index.
    Array(i32),
}

#[derive(Clone, Copy)]
struct Place {
    owner: Owner,
    /// In [`TYPES`].
    of: usize,
    is_volatile: bool,
}

/// A method that those after it may call.
struct Callee {
    name: String,
    descriptor: String,
}

fn generate(class: &mut ClassBuilder, name: &str, entry: &str, random: &mut Rng) {
    let places: Vec<_> = (0..random.u8(1..5)).map(|_| random_place(random)).collect();
    let mut callees = Vec::new();
    for number in 0..random.u8(..3) {
        let [first, second, result] = [(); 3].map(|()| SMALL[random.usize(..SMALL.len())]);
        let callee = Callee {
            name: format!("{entry}_{number}"),
            descriptor: format!("({first}{second}){result}"),
        };
        let flags = match random.u8(..4) {
            0 => AccessFlags::STATIC | AccessFlags::SYNCHRONIZED,
            _ => AccessFlags::STATIC,
        };
        class.method(flags, &*callee.name, &*callee.descriptor, |code| {
            let mut generator =
                Generator { code, random, class: name, places: &places, callees: &callees };
            generator.body(1);
            generator.value(1);
            code.op(Ireturn);
        });
        callees.push(callee);
    }
    class.method(AccessFlags::STATIC, entry, DESCRIPTOR, |code| {
        Generator { code, random, class: name, places: &places, callees: &callees }.body(3);
        for local in INTS {
            code.local(Iload, local).invoke(Invokestatic, BASE, "note", "(I)V");
        }
        code.op(Return);
    });
}

fn random_place(random: &mut Rng) -> Place {
    let of = if random.bool() { 0 } else { random.usize(..TYPES.len()) };
    let (owner, of) = match random.u8(..8) {
        0 => (Owner::Local(INTS[random.usize(..2)]), 0),
        1 | 2 => (Owner::Static, of),
        3 => (Owner::Array(random.i32(0..2)), of),
        _ => (Owner::Cell(CELLS[random.usize(..2)]), of),
    };
    Place { owner, of, is_volatile: random.u8(..5) == 0 }
}

struct Generator<'a, 'code> {
    code: &'a mut CodeBuilder<'code>,
    random: &'a mut Rng,
    class: &'a str,
    places: &'a [Place],
    callees: &'a [Callee],
}

impl Generator<'_, '_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn body(&mut self, depth: u16) {
        for (local, name) in CELLS.into_iter().zip(["first", "second"]) {
            self.code.field(Getstatic, BASE, name, A_CELL).local(Astore, local);
        }
        for place in self.places.iter().filter(|it| matches!(it.owner, Owner::Array(_))) {
            let descriptor = TYPES[place.of].0;
            let name = format!("array{}", &descriptor[..1]);
            self.code.field(Getstatic, BASE, &*name, &*format!("[{descriptor}"));
            self.code.local(Astore, FIRST_ARRAY + place.of as u16);
        }
        self.statements(depth);
        self.statement(depth);
    }

    fn statements(&mut self, depth: u16) {
        for _ in 0..self.random.u8(1..4) {
            self.statement(depth);
        }
    }

    fn statement(&mut self, depth: u16) {
        let place = self.pick(self.places);
        match self.random.u8(..if depth == 0 { 8 } else { 22 }) {
            0..4 => self.store(place),
            4 => {
                self.value(2);
                self.code.invoke(Invokestatic, BASE, "note", "(I)V");
            }
            5 => {
                self.call(1);
                self.code.op(Pop);
            }
            6 => {
                let (from, to) = (self.pick(&CELLS), self.pick(&CELLS));
                self.code.local(Aload, from).field(Getfield, CELL, "plainL", A_CELL);
                self.code.local(Astore, to);
            }
            7 => {
                self.value(1);
                self.random_failure();
            }
            8 | 9 => self.sometimes(|this| this.statements(depth - 1)),
            10 | 11 => self.guarded(depth, |this| this.statements(depth - 1)),
            12 => self.counted_loop(depth),
            13 => self.retry(depth),
            14 | 15 => self.guarded(depth, |this| this.endless_loop(depth)),
            // The first store looks dead to whoever overlooks the way out of the middle.
            _ => {
                self.store(place);
                match self.random.u8(..5) {
                    0 => self.statement(depth - 1),
                    1 => self.sometimes(|this| this.endless_loop(depth)),
                    _ => self.stray(depth),
                }
                self.store(place);
            }
        }
    }

    /// A branch to an endless loop whose handler leaves the method, or goes on after the branch.
    fn stray(&mut self, depth: u16) {
        self.sometimes(|this| {
            this.guarded(depth, |this| this.endless_loop(depth));
            if this.random.bool() {
                this.code.invoke(Invokestatic, BASE, "failure", "()Ljava/lang/Throwable;");
                this.code.op(Athrow);
            }
        });
    }

    fn sometimes(&mut self, then: impl FnOnce(&mut Self)) {
        let end = self.code.label();
        self.condition(end);
        then(self);
        self.code.place(end);
    }

    fn condition(&mut self, target: Label) {
        if self.random.u8(..4) == 0 {
            self.value(1);
        } else {
            let (local, bit) = (self.pick(&INTS), self.pick(&[1, 2, 32]));
            self.code.local(Iload, local).int(bit).op(Iand);
        }
        let branch = self.pick(&[Ifeq, Ifne]);
        self.code.jump(branch, target);
    }

    fn guarded(&mut self, depth: u16, body: impl FnOnce(&mut Self)) {
        let (start, after) = (self.code.here(), self.code.label());
        body(self);
        let (end, class) = (self.code.jump(Goto, after).here(), self.pick(&CAUGHT));
        self.code.catch(start, end, end, class);
        self.code.invoke(Invokestatic, BASE, "caught", "(Ljava/lang/Throwable;)V");
        let place = self.pick(self.places);
        self.load(place);
        self.code.invoke(Invokestatic, BASE, "note", "(I)V");
        if self.random.bool() {
            self.statement(depth - 1);
        }
        self.code.place(after);
    }

    /// Sets the counter of this depth, and gives it with the start of the loop.
    fn start_loop(&mut self, depth: u16) -> (u16, Label) {
        let counter = FIRST_COUNTER + depth;
        (counter, self.code.int(self.random.i32(1..4)).local(Istore, counter).here())
    }

    fn counted_loop(&mut self, depth: u16) {
        let (counter, again) = self.start_loop(depth);
        self.statements(depth - 1);
        self.code.iinc(counter, -1).local(Iload, counter).jump(Ifgt, again);
    }

    /// A loop that only a handler closes.
    fn retry(&mut self, depth: u16) {
        let ((counter, start), after) = (self.start_loop(depth), self.code.label());
        self.statements(depth - 1);
        self.value(1);
        self.random_failure();
        let end = self.code.jump(Goto, after).here();
        self.code.catch_all(start, end, end).op(Pop);
        self.code.iinc(counter, -1).local(Iload, counter).jump(Ifgt, start).place(after);
    }

    fn endless_loop(&mut self, depth: u16) {
        let (counter, again) = self.start_loop(depth);
        let (before, after) = (self.random.u8(..2), self.random.u8(..2));
        (0..before).for_each(|_| self.statement(depth - 1));
        self.code.iinc(counter, -1).local(Iload, counter);
        self.fail_at_zero();
        (0..after).for_each(|_| self.statement(depth - 1));
        self.code.jump(Goto, again);
    }

    /// Pops an `int`, and throws for one in eight.
    fn random_failure(&mut self) {
        self.code.int(3).op(Iadd).int(7).op(Iand);
        self.fail_at_zero();
    }

    /// Pops an `int` from 0 to 7, and throws if it is 0.
    fn fail_at_zero(&mut self) {
        let code = &mut *self.code;
        match self.random.u8(..10) {
            0 | 1 => code.invoke(Invokestatic, BASE, "require", "(I)V"),
            2 => {
                let (opcode, owner) = match self.random.bool() {
                    true => (Invokevirtual, CELL),
                    false => (Invokeinterface, "Effects$Guard"),
                };
                code.local(Aload, CELLS[0]).op(Swap).invoke(opcode, owner, "require", "(I)V")
            }
            3 | 4 => code.ops([Iconst1, Swap, Idiv, Pop]),
            5 => code.ops([I2l, Dup2, Lrem, Pop2]),
            6 => code.ops([Iconst1, Isub]).newarray(Primitive::Int).op(Pop),
            7 => {
                code.field(Getstatic, BASE, "seven", "[I");
                code.ops([Swap, Iconst1, Isub, Iaload, Pop])
            }
            8 => {
                let ([zero, chosen], cell) = (code.labels(), CELLS[0]);
                code.jump(Ifeq, zero).local(Aload, cell).jump(Goto, chosen);
                code.place(zero).op(AconstNull).place(chosen);
                code.field(Getfield, CELL, "plainI", "I").op(Pop)
            }
            _ => {
                code.invoke(Invokestatic, BASE, "cellUnlessZero", "(I)Ljava/lang/Object;");
                code.op_with(Checkcast, CELL).op(Pop)
            }
        };
    }

    /// Pushes what the instruction of a place needs under the value.
    fn locate(&mut self, place: Place) {
        match place.owner {
            Owner::Cell(local) => _ = self.code.local(Aload, local),
            Owner::Array(index) => {
                self.code.local(Aload, FIRST_ARRAY + place.of as u16).int(index);
            }
            Owner::Local(_) | Owner::Static => {}
        }
    }

    fn field(&mut self, opcode: Opcode, class: &str, place: Place) {
        let (descriptor, kind) =
            (TYPES[place.of].0, if place.is_volatile { "volatile" } else { "plain" });
        self.code.field(opcode, class, &*format!("{kind}{}", &descriptor[..1]), descriptor);
    }

    fn store(&mut self, place: Place) {
        self.locate(place);
        let (descriptor, _, store_element) = TYPES[place.of];
        if descriptor == A_CELL {
            match self.random.u8(..3) {
                0 => self.code.invoke(Invokestatic, BASE, "newCell", &*format!("(){A_CELL}")),
                which => self.code.local(Aload, CELLS[usize::from(which) - 1]),
            };
        } else {
            let depth = self.pick(&[0, 0, 1, 2]);
            self.value(depth);
            self.code.ops(match descriptor {
                "J" => Some(I2l),
                "F" => Some(I2f),
                "D" => Some(I2d),
                _ => None,
            });
        }
        match place.owner {
            Owner::Local(local) => _ = self.code.local(Istore, local),
            Owner::Static => self.field(Putstatic, BASE, place),
            Owner::Cell(_) => self.field(Putfield, CELL, place),
            Owner::Array(_) => _ = self.code.op(store_element),
        }
    }

    /// Pushes what a place holds, as an `int`.
    fn load(&mut self, place: Place) {
        self.locate(place);
        let (descriptor, load_element, _) = TYPES[place.of];
        match place.owner {
            Owner::Local(local) => _ = self.code.local(Iload, local),
            Owner::Static => self.field(Getstatic, BASE, place),
            Owner::Cell(_) => self.field(Getfield, CELL, place),
            Owner::Array(_) => _ = self.code.op(load_element),
        }
        match descriptor {
            "J" => self.code.op(L2i),
            "F" => self.code.op(F2i),
            "D" => self.code.op(D2i),
            A_CELL => self.code.field(Getfield, CELL, "number", "I"),
            _ => self.code,
        };
    }

    /// Pushes an `int`.
    fn value(&mut self, depth: u8) {
        let (place, local) = (self.pick(self.places), self.pick(&INTS));
        match self.random.u8(..if depth == 0 { 5 } else { 12 }) {
            0..3 => {
                let constant = self.pick(&[0, 1, 2, 7, 8, -1, 0x180, 0x1_8382]);
                self.code.int(constant);
            }
            3 => _ = self.code.local(Iload, local),
            4..9 => self.load(place),
            9 => self.call(depth - 1),
            _ => {
                self.value(depth - 1);
                self.value(depth - 1);
                let opcode = self.pick(&[Iadd, Ixor, Imul]);
                self.code.op(opcode);
            }
        }
    }

    /// Pushes the result of a call that may read and write any place, collect, or throw.
    fn call(&mut self, depth: u8) {
        self.value(depth);
        match self.callees.get(self.random.usize(..=self.callees.len())) {
            Some(Callee { name, descriptor }) => {
                self.value(depth);
                self.code.invoke(Invokestatic, self.class, &**name, &**descriptor);
            }
            None => {
                let name = self.pick(&["churn", "meddle"]);
                self.code.invoke(Invokestatic, BASE, name, "(I)I");
            }
        }
    }
}
