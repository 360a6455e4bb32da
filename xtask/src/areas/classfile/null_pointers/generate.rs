//! Seeded Java methods that follow references every way, over the heap of `Node.java`.

use fastrand::Rng;

/// How many of the forms, from the first, need nothing further; and the forms. In a form `#N` is
/// a `Node`, `#R` a `Node[]`, `#I` an index, `#C` a condition, `#S` a statement and `#E` a new name.
type Forms = (usize, &'static [&'static str]);

#[rustfmt::skip]
const NODES: Forms = (6, &[
    "p", "q", "v", "shared", "any()", "all[i]",
    "#N.left", "#N.größe", "#R[#I]", "#R[#I]", "#N.next()", "#N.take(\"\", w, null, null, null)",
    "((Node) #N.object)", "(#C ? #N : #N)", "(p = #N)", "(v = #N)", "(#N.left = #N)", "(#R[#I] = #N)",
    "(switch (#I) { case 0 -> #N; case 1 -> #N; default -> #N; })",
]);
const ROWS: Forms = (2, &["r", "row()", "#N.nodes", "#N.grid[#I]", "(r = #R)", "#R.clone()"]);
#[rustfmt::skip]
const INDICES: Forms = (5, &[
    "0", "5", "7", "i", "cursor",
    "#N.index", "#N.ints[#I]", "#N.count(1)", "(#I & 3)", "(#R.length - 1)", "(i = #I)", "#N.shorts[#I]",
    "(int) (#N.longs[#I] *= 2)", "(int) (#N.wide *= 2)",
]);
const CONDITIONS: Forms =
    (1, &["coin()", "#N == null", "#N.booleans[#I]", "(#C && #C)", "(#C || #C)"]);
#[rustfmt::skip]
const STATEMENTS: Forms = (3, &[
    "p = any();", "q = any();", "i ^= 1;",
    "#N.run();", "#N.task.run();", "#N.text.length();", "#N.wide = w;", "#N.index = #I;", "v = #N;",
    "#N.ints[#I] = 0;", "#N.longs[#I] = w;", "#N.floats[#I] = 0;", "#N.doubles[#I] = 0;",
    "#N.bytes[#I] = 0;", "#N.chars[#I] = 0;", "#N.shorts[#I] = 0;", "#N.floats[#I]++;",
    "#N.doubles[#I]++;", "#N.chars[#I] *= 2;", "if (#C) throw #N.failure;", "synchronized (#N) { #S }",
    "if (#C) { #S } else { #S }", "while (coin()) { #S #S }", "do { #S } while (coin() && #C);",
    "try { #S } catch (NullPointerException #E) { #S }", "try { #S } finally { #S }",
    "switch (#I) { case 0: #S case 1: #S break; case 2: default: #S }",
    "switch (#I) { case 1: #S break; case 700: #S }",
]);

/// The source of the class `Generated`.
pub fn program(seed: u64, methods: usize) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), text: String::new() };
    writer.text += "public class Generated extends Node {\n";
    for number in 0..methods {
        let modifier = if writer.rng.bool() { "static " } else { "" };
        let mut parameters =
            ["Node p", "Node q", "Node[] r", "int i", "long w"].map(String::from).to_vec();
        // Past slot 63, HotSpot no longer tells parameters from other variables.
        let filler = if number % 10 == 0 { 31 } else { 0 };
        parameters.extend((0..filler).map(|it| format!("long unused{it}")));
        writer.rng.shuffle(&mut parameters);
        writer.text += &format!("{modifier}void case{number}({}) {{ ", parameters.join(", "));
        let first = if modifier.is_empty() {
            "left = any(); Node v = this.left.left;"
        } else {
            "Node v = any();"
        };
        writer.expand(&format!("{first} #S #S }}\n"), 5);
    }
    writer.text + "}\n"
}

struct Writer {
    rng: Rng,
    text: String,
}

impl Writer {
    fn expand(&mut self, form: &str, depth: usize) {
        let mut pieces = form.split('#');
        self.text.extend(pieces.next());
        for piece in pieces {
            let (letter, rest) = piece.split_at(1);
            match letter {
                "N" => self.choose(NODES, depth),
                "R" => self.choose(ROWS, depth),
                "I" => self.choose(INDICES, depth),
                "C" => self.choose(CONDITIONS, depth),
                "S" => self.choose(STATEMENTS, depth),
                _ => self.text += &format!("caught{}", self.text.len()),
            }
            self.text += rest;
        }
    }

    fn choose(&mut self, (simple, forms): Forms, depth: usize) {
        let form = forms[self.rng.usize(..if depth == 0 { simple } else { forms.len() })];
        self.expand(form, depth.saturating_sub(1));
    }
}
