//! Generates Java source that leads a JIT to assume things, and then breaks them.
//!
//! `Speculation.java` runs it. `x` counts up, so a branch on a large `x` is first taken in code that
//! was compiled without it. A method calls only methods with lower numbers, so all calls end.

use std::fmt::Write;

use fastrand::Rng;

/// As in `Speculation.java`.
const CLASSES: usize = 6;
const LAST_X: u32 = 1200;
const METHODS: usize = 5;

/// The source of the class `Family<number>`.
pub fn family(seed: u64, number: usize) -> String {
    let mut writer =
        Writer { random: Rng::with_seed(seed << 32 | number as u64), method: 0, names: 0 };
    let mut text = format!("public class Family{number} extends Speculation {{\n");
    for class in 0..CLASSES {
        let above =
            if class == 0 { "Base".into() } else { format!("C{}", writer.random.usize(..class)) };
        _ = writeln!(text, "public static class C{class} extends {above} {{");
        for method in 0..=METHODS {
            if class == 0 || writer.random.u8(..4) == 0 {
                text += &writer.method(method);
            }
        }
        text += "}\n";
    }
    text + "}\n"
}

struct Writer {
    random: Rng,
    /// The number of the method that is being written.
    method: usize,
    names: usize,
}

impl Writer {
    fn method(&mut self, number: usize) -> String {
        self.method = number;
        let name = if number == METHODS { "step".into() } else { format!("m{number}") };
        let flag = if self.random.u8(..8) == 0 { "synchronized " } else { "" };
        // Most must be small enough to be inlined.
        let statements = if number == METHODS { 4 } else { self.pick(&[0, 0, 1, 1, 3]) };
        let (body, result) = (self.statements(statements, 2), self.number(2));
        format!(
            "public {flag}int {name}(int x, Base o) {{\nint y = x;\n{body}return {result};\n}}\n"
        )
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn statements(&mut self, count: usize, depth: u8) -> String {
        (0..count).map(|_| self.statement(depth) + "\n").collect()
    }

    fn block(&mut self, depth: u8) -> String {
        let count = self.random.usize(1..3);
        format!("{{\n{}}}", self.statements(count, depth - 1))
    }

    fn statement(&mut self, depth: u8) -> String {
        let (value, object) = (self.number(2), self.object());
        self.names += 1;
        let name = format!("v{}", self.names);
        match self.random.u8(..if depth == 0 { 9 } else { 17 }) {
            0 | 1 => format!("y += {value};"),
            2 => format!("{object}.number = {value};"),
            3 => format!("{object}.wide += (long) {value} << 20;"),
            4 => format!("{object}.numbers[{}] ^= {value};", self.index(7)),
            5 => format!(
                "{object}.objects[{}] = {} ? \"text\" : {};",
                self.index(3),
                self.rare(),
                self.object()
            ),
            6 => format!("{object}.numbers = new int[{} ? -1 : 7];", self.rare()),
            7 => format!("if ({}) throw new IllegalStateException();", self.rare()),
            8 => {
                format!("synchronized (SHARED) {{ total += y & 7; y /= {} ? 0 : 1; }}", self.rare())
            }
            9..=11 => format!(
                "if ({}) {} else {}",
                self.condition(),
                self.block(depth),
                self.block(depth)
            ),
            12 => format!("for (int {name} = 0; {name} < x % 4; {name}++) {}", self.block(depth)),
            13 => format!(
                "try {} catch (RuntimeException {name}) {{ y += digest({name}); }}",
                self.block(depth)
            ),
            14 => format!("try {} finally {{ number++; }}", self.block(depth)),
            15 => format!("synchronized ({object}) {}", self.block(depth)),
            _ => format!(
                "switch (x / 300) {{ case 0: y++; case 2: {} break; default: o = {object}; }}",
                self.block(depth)
            ),
        }
    }

    /// Now and then it is null, or of another class than before.
    fn object(&mut self) -> String {
        match self.random.u8(..8) {
            0..=2 => "this".into(),
            3..=5 => "o".into(),
            6 => "next".into(),
            _ => format!("({} ? o : this)", self.condition()),
        }
    }

    fn index(&mut self, length: u32) -> String {
        format!("{} ? {length} : x % {length}", self.rare())
    }

    fn rare(&mut self) -> String {
        format!("x % {LAST_X} == {}", self.random.u32(..LAST_X))
    }

    fn condition(&mut self) -> String {
        match self.random.u8(..5) {
            0 => self.rare(),
            1 => format!("x > {}", self.random.u32(..LAST_X)),
            2 => format!("o instanceof C{}", self.random.usize(..CLASSES)),
            3 => "o == next".into(),
            _ => format!("(y & {}) == 0", self.pick(&[1, 7, 255])),
        }
    }

    fn number(&mut self, depth: u8) -> String {
        if depth == 0 {
            return self
                .pick(&["x", "y", "3", "number", "o.number", "numbers[2]", "(int) (wide >> 9)"])
                .into();
        }
        let (left, object) = (self.number(depth - 1), self.object());
        let callee = (self.method > 0).then(|| format!("m{}", self.random.usize(..self.method)));
        match (self.random.u8(..16), callee) {
            (0..=5, Some(callee)) => format!("((C0) {object}).{callee}({left}, {})", self.object()),
            (6, Some(callee)) => format!("((Step) ((C0) {object})::{callee}).step({left}, o)"),
            (7, Some(callee)) => format!(
                "((Step) (a{0}, b{0}) -> {callee}(a{0} + x, b{0})).step({left}, o)",
                self.names + usize::from(depth) * 1000
            ),
            (8, _) => format!("(int) NUMBER.getAndAdd((Base) {object}, {left})"),
            (9, _) => format!("({left} + \"/\" + x).hashCode()"),
            (10, _) => format!(
                "({} ? ((C{}) o).number : {left})",
                self.rare(),
                self.random.usize(..CLASSES)
            ),
            (11, _) => format!("(x % 97 == 96 ? callers() : {left})"),
            (12, _) => format!("Math.max({left}, Integer.bitCount(y))"),
            _ => format!(
                "({left} {} {})",
                self.pick(&["+", "-", "*", "^", ">>"]),
                self.number(depth - 1)
            ),
        }
    }
}
