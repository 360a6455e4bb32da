//! Random methods of arithmetic, branches, arrays, handlers and subroutines, as bytecode. So they
//! also have shapes that `javac` never makes. `Batch.java` runs them.

use fastrand::Rng;
use vm_classfile::AccessFlags;
use vm_classfile::build::{ClassBuilder, CodeBuilder, Label};
use vm_classfile::descriptor::{Primitive, ValueKind};
use vm_classfile::instruction::Opcode::{self, *};

use super::program::{DESCRIPTOR, Family};

pub const ARITHMETIC: Family = Family { name: "arithmetic", base: BATCH, generate };

const BATCH: &str = "Batch";

/// A type of number, with the locals that hold one.
#[derive(Clone, Copy)]
struct Number {
    kind: ValueKind,
    letter: char,
    locals: &'static [u16],
    load: Opcode,
    store: Opcode,
}

const fn number(
    kind: ValueKind,
    letter: char,
    locals: &'static [u16],
    [load, store]: [Opcode; 2],
) -> Number {
    Number { kind, letter, locals, load, store }
}

const INT: Number = number(ValueKind::Int, 'I', &[0, 1], [Iload, Istore]);
const LONG: Number = number(ValueKind::Long, 'J', &[2, 4], [Lload, Lstore]);
const FLOAT: Number = number(ValueKind::Float, 'F', &[6], [Fload, Fstore]);
const DOUBLE: Number = number(ValueKind::Double, 'D', &[7], [Dload, Dstore]);
const NUMBERS: [Number; 4] = [INT, LONG, FLOAT, DOUBLE];

/// The local of the first of [`ARRAYS`].
const FIRST_ARRAY: u16 = 9;
/// Loop counters and return addresses, one for each depth.
const FIRST_CONTROL: u16 = FIRST_ARRAY + ARRAYS.len() as u16;
const ARRAYS: [(Primitive, Opcode, Opcode); 8] = [
    (Primitive::Boolean, Baload, Bastore),
    (Primitive::Byte, Baload, Bastore),
    (Primitive::Char, Caload, Castore),
    (Primitive::Short, Saload, Sastore),
    (Primitive::Int, Iaload, Iastore),
    (Primitive::Long, Laload, Lastore),
    (Primitive::Float, Faload, Fastore),
    (Primitive::Double, Daload, Dastore),
];
const INTS: [i32; 12] = [0, 1, -1, 2, 3, 7, 31, 32, -128, 65_535, i32::MAX, i32::MIN];
const LONGS: [i64; 7] = [0, 1, -1, 10, 1 << 32, i64::MAX, i64::MIN];
const DOUBLES: [f64; 8] = [0.0, -0.0, 1.0, -1.5, 3e9, 1e19, f64::INFINITY, f64::NAN];
const CAUGHT: [&str; 4] = [
    "java/lang/ArithmeticException",
    "java/lang/IndexOutOfBoundsException",
    "java/lang/RuntimeException",
    "java/lang/Throwable",
];

fn generate(class: &mut ClassBuilder, _: &str, entry: &str, random: &mut Rng) {
    class
        .method(AccessFlags::STATIC, entry, DESCRIPTOR, |code| Generator { code, random }.method());
}

struct Generator<'a, 'code> {
    code: &'a mut CodeBuilder<'code>,
    random: &'a mut Rng,
}

impl Generator<'_, '_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn note(&mut self, descriptor: impl std::fmt::Display) {
        self.code.invoke(Invokestatic, BATCH, "note", &*format!("({descriptor})V"));
    }

    fn method(&mut self) {
        for (local, (element, ..)) in (FIRST_ARRAY..).zip(ARRAYS) {
            self.code.int(4).newarray(element).local(Astore, local);
        }
        for _ in 0..self.random.u8(2..6) {
            self.statement(3);
        }
        // What is not noted is dead, which the compiler must get right too.
        for number in NUMBERS {
            for &local in number.locals {
                if self.random.u8(..8) > 0 {
                    self.code.local(number.load, local);
                    self.note(number.letter);
                }
            }
        }
        for local in FIRST_ARRAY..FIRST_CONTROL {
            if self.random.u8(..4) > 0 {
                self.code.local(Aload, local);
                self.note("Ljava/lang/Object;");
            }
        }
        self.code.op(Return);
    }

    fn statement(&mut self, depth: u16) {
        let number = self.pick(&NUMBERS);
        let local = self.pick(number.locals);
        match self.random.u8(..if depth == 0 { 8 } else { 18 }) {
            0..3 => {
                self.expression(number.kind, 3);
                self.code.local(number.store, local);
            }
            3 => {
                self.expression(number.kind, 3);
                self.note(number.letter);
            }
            4 | 5 => {
                let array = self.random.usize(..ARRAYS.len());
                self.array_and_index(array, 2);
                self.expression(ARRAYS[array].0.kind(), 2);
                self.code.op(ARRAYS[array].2);
            }
            6 => self.replace_array(),
            7 => {
                self.expression(number.kind, 2);
                self.static_field(Putstatic, number);
            }
            8 | 9 => self.either(2, |this| this.statements(depth - 1)),
            10 | 11 => self.repeat(depth),
            12 | 13 => self.switch(depth),
            14 => self.subroutine(depth),
            _ => self.guarded(depth),
        }
    }

    fn statements(&mut self, depth: u16) {
        for _ in 0..self.random.u8(1..3) {
            self.statement(depth);
        }
    }

    fn static_field(&mut self, opcode: Opcode, Number { letter, .. }: Number) {
        self.code.field(opcode, BATCH, &*format!("static{letter}"), &*letter.to_string());
    }

    fn replace_array(&mut self) {
        let array = self.random.usize(..ARRAYS.len());
        if self.random.u8(..5) == 0 {
            self.code.op(AconstNull);
        } else {
            self.expression(ValueKind::Int, 1);
            self.code.int(4).op(Irem).int(2).op(Iadd).newarray(ARRAYS[array].0);
        }
        self.code.local(Astore, FIRST_ARRAY + array as u16);
    }

    /// A loop that is tested at its end, and may be entered there.
    fn repeat(&mut self, depth: u16) {
        let (counter, [body, test]) = (FIRST_CONTROL + depth, self.code.labels());
        self.code.int(3).local(Istore, counter);
        if self.random.bool() {
            self.condition(1, test);
        }
        self.code.place(body);
        self.statements(depth - 1);
        self.code.place(test).iinc(counter, -1).local(Iload, counter).jump(Ifgt, body);
    }

    fn switch(&mut self, depth: u16) {
        let (targets @ [.., default], end) = (self.code.labels::<3>(), self.code.label());
        self.expression(ValueKind::Int, 1);
        if self.random.bool() {
            let cases: Vec<_> = (0..self.random.u8(1..9)).map(|_| self.pick(&targets)).collect();
            let low = self.pick(&[0, -1, 1, 30, i32::MIN, i32::MAX - 7]);
            self.code.tableswitch(low, cases, default);
        } else {
            let mut keys =
                self.random.choose_multiple(INTS, self.random.clone().usize(..INTS.len()));
            keys.sort_unstable();
            let cases: Vec<_> = keys.into_iter().map(|key| (key, self.pick(&targets))).collect();
            self.code.lookupswitch(cases, default);
        }
        for target in targets {
            self.code.place(target);
            self.statement(depth - 1);
            if self.random.bool() {
                self.code.jump(Goto, end);
            }
        }
        self.code.place(end);
    }

    fn subroutine(&mut self, depth: u16) {
        let (address, [start, end]) = (FIRST_CONTROL + depth, self.code.labels());
        self.code.jump(Jsr, start);
        self.statement(0);
        self.code.jump(Jsr, start).jump(Goto, end).place(start).local(Astore, address);
        self.statements(depth - 1);
        self.code.local(Ret, address).place(end);
    }

    fn guarded(&mut self, depth: u16) {
        let (start, after) = (self.code.here(), self.code.label());
        self.statements(depth - 1);
        self.statement(0);
        let end = self.code.here();
        for _ in 0..self.random.u8(1..3) {
            let (handler, class) = (self.code.jump(Goto, after).here(), self.pick(&CAUGHT));
            self.code.catch(start, end, handler, class);
            self.note("Ljava/lang/Object;");
            self.statement(0);
        }
        self.code.place(after);
    }

    /// Does one thing or another.
    fn either(&mut self, depth: u8, mut side: impl FnMut(&mut Self)) {
        let [other, end] = self.code.labels();
        self.condition(depth, other);
        side(self);
        self.code.jump(Goto, end).place(other);
        side(self);
        self.code.place(end);
    }

    fn condition(&mut self, depth: u8, target: Label) {
        let branch = match self.random.u8(..8) {
            0 => {
                self.code.local(Aload, self.random.u16(FIRST_ARRAY..FIRST_CONTROL));
                self.pick(&[Ifnull, Ifnonnull])
            }
            1..3 => {
                self.operands(&[ValueKind::Int; 2], depth);
                self.pick(&[IfIcmpeq, IfIcmpne, IfIcmplt, IfIcmpge, IfIcmpgt, IfIcmple])
            }
            _ => {
                let opcode = self.pick(&[Lcmp, Fcmpl, Fcmpg, Dcmpl, Dcmpg, Isub]);
                self.operation(opcode, depth);
                self.pick(&[Ifeq, Ifne, Iflt, Ifge, Ifgt, Ifle])
            }
        };
        self.code.jump(branch, target);
    }

    /// The index is mostly in range, so that most of a method runs.
    fn array_and_index(&mut self, array: usize, depth: u8) {
        self.code.local(Aload, FIRST_ARRAY + array as u16);
        self.expression(ValueKind::Int, depth);
        if self.random.u8(..10) > 0 {
            self.code.int(3).op(Iand);
        }
    }

    fn operands(&mut self, kinds: &[ValueKind], depth: u8) {
        kinds.iter().for_each(|&kind| self.expression(kind, depth));
    }

    fn operation(&mut self, opcode: Opcode, depth: u8) {
        self.operands(opcode.stack_effect().map_or(&[], |effect| effect.pops), depth);
        self.code.op(opcode);
    }

    fn expression(&mut self, kind: ValueKind, depth: u8) {
        let number = NUMBERS.into_iter().find(|number| number.kind == kind).unwrap_or(INT);
        let local = self.pick(number.locals);
        match self.random.u8(..if depth == 0 { 5 } else { 20 }) {
            0 | 1 => self.constant(kind),
            2..5 => _ = self.code.local(number.load, local),
            5 => self.static_field(Getstatic, number),
            6 => self.either(depth - 1, |this| this.expression(kind, depth - 1)),
            7 | 8 => {
                let arrays: Vec<_> =
                    (0..ARRAYS.len()).filter(|&it| ARRAYS[it].0.kind() == kind).collect();
                let array = self.pick(&arrays);
                self.array_and_index(array, depth - 1);
                self.code.op(ARRAYS[array].1);
            }
            9 => {
                self.expression(kind, depth - 1);
                self.code.op(if kind.slots() == 1 { Dup } else { Dup2 }).local(number.store, local);
            }
            10 | 11 => self.shuffle(kind, depth - 1),
            12 if kind == ValueKind::Int => {
                _ = self.code.local(Iload, local).iinc(local, self.random.i16(..));
            }
            13 if kind == ValueKind::Int => {
                self.expression(kind, depth - 1);
                self.code.invoke(Invokestatic, BATCH, "churn", "(I)I");
            }
            _ => {
                let all = (Iadd as u8..=Dcmpg as u8).filter_map(Opcode::from_byte);
                let fitting: Vec<_> = all
                    .filter(|it| it.stack_effect().is_some_and(|it| it.pushes == Some(kind)))
                    .collect();
                let opcode = self.pick(&fitting);
                self.operation(opcode, depth - 1);
            }
        }
    }

    /// Moves a value to below another, and notes that other one.
    fn shuffle(&mut self, kind: ValueKind, depth: u8) {
        let other = self.pick(&NUMBERS);
        self.operands(&[other.kind, kind], depth);
        let (copy, discard) = match (kind.slots(), other.kind.slots()) {
            (1, 1) if self.random.bool() => {
                self.code.op(Swap);
                return self.note(other.letter);
            }
            (1, 1) => (DupX1, Pop),
            (1, _) => (DupX2, Pop),
            (_, 1) => (Dup2X1, Pop2),
            _ => (Dup2X2, Pop2),
        };
        self.code.op(copy).op(discard);
        self.note(other.letter);
    }

    fn constant(&mut self, kind: ValueKind) {
        let (int, long, double) = (self.pick(&INTS), self.pick(&LONGS), self.pick(&DOUBLES));
        match kind {
            ValueKind::Long => self.code.ldc(long),
            ValueKind::Float => self.code.ldc(double as f32),
            ValueKind::Double => self.code.ldc(double),
            _ => self.code.int(int),
        };
    }
}
