//! Seeded graphs of throwables, printed by us and by Java.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use fastrand::Rng;
use vm_stackwalk::{StackTraceElement, ThrowableGraph};

use super::text::{nullable, same_text};
use crate::support::{Context, stdout_of};

/// The choices for each argument of `StackTraceElement`'s constructor.
const FIELDS: [&[&str]; 7] = [
    &["null", "", "app", "lader"],
    &["null", "", "java.base", "m.n"],
    &["null", "", "1.0-ea"],
    &["Main", "a.b.C$D", "é.𝒳", ""],
    &["run", "<init>", "lambda$main$0"],
    &["null", "", "Main.java", "a b.kt"],
    &["-3", "-2", "-1", "0", "7", "2147483647"],
];
const MESSAGES: [&str; 5] = ["null", "", "plain", r"two\nlines", "\tat ünï 😀"];

type Fields = [&'static str; 7];

pub fn check(context: &Context, mut java: Command) -> Result<String> {
    let mut random = Rng::with_seed(context.seed);
    let mut script = String::new();
    let graphs = (0..context.count(500, 10_000)).map(|_| generate(&mut random, &mut script));
    let ours = graphs.collect::<Result<Vec<_>>>()?;
    let file = context.scratch("stackwalk")?.join("throwables.txt");
    fs::write(&file, script)?;

    let output = stdout_of(java.arg("PrintThrowables").arg(file))?;
    let theirs: Vec<_> = output.split_terminator('\x0c').collect();
    ensure!(theirs.len() == ours.len(), "Java printed {} graphs of {}", theirs.len(), ours.len());
    for (index, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
        same_text(ours, theirs).with_context(|| format!("graph {index}"))?;
    }
    let [cycles, shared] = ["[CIRCULAR", " more\n"].map(|mark| output.matches(mark).count());
    ensure!(cycles > 0 && shared > 0, "no graph has a cycle, or none a shared tail");
    Ok(format!("{} graphs, {cycles} circular references, {shared} shared tails", ours.len()))
}

/// Adds one graph to Java's script, and returns our text for it.
fn generate(random: &mut Rng, script: &mut String) -> Result<String> {
    let mut graph = ThrowableGraph::default();
    let mut ids = Vec::new();
    let mut trace: Vec<Fields> = Vec::new();
    for _ in 0..random.u8(1..8) {
        vary(random, &mut trace);
        for fields in &trace {
            writeln!(script, "frame|{}", fields.join("|"))?;
        }
        let message = pick(random, &MESSAGES);
        writeln!(script, "throwable|{message}")?;
        let suffix = nullable(message).map(|text| format!(": {}", text.replace(r"\n", "\n")));
        let elements = trace.iter().map(element).collect::<Result<Vec<_>>>()?;
        ids.push(graph.add(format!("java.lang.Exception{}", suffix.unwrap_or_default()), elements));
    }
    for from in 0..ids.len() {
        // Java lets no throwable cause or suppress itself.
        let mut other =
            || Some(random.usize(..ids.len() + 2)).filter(|&to| to != from && to < ids.len());
        if let Some(to) = other() {
            writeln!(script, "cause|{from}|{to}")?;
            graph.set_cause(ids[from], ids[to]);
        }
        for to in [other(), other()].into_iter().flatten() {
            writeln!(script, "suppress|{from}|{to}")?;
            graph.add_suppressed(ids[from], ids[to]);
        }
    }
    writeln!(script, "print")?;
    Ok(graph.display(ids[0]).to_string())
}

/// Keeps some of the bottom, so that traces share frames, and sometimes changes one field there.
fn vary(random: &mut Rng, trace: &mut Vec<Fields>) {
    let replaced = random.usize(..=trace.len());
    trace.splice(
        ..replaced,
        (0..random.u8(..4)).map(|_| FIELDS.map(|choices| pick(random, choices))),
    );
    if !trace.is_empty() && random.bool() {
        let (frame, field) = (random.usize(..trace.len()), random.usize(..FIELDS.len()));
        trace[frame][field] = pick(random, FIELDS[field]);
    }
}

fn pick(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[random.usize(..choices.len())]
}

fn element(fields: &Fields) -> Result<StackTraceElement<&'static str>> {
    let [loader, module, version, class, method, file, line] = *fields;
    let element = StackTraceElement::new(class, method).file(nullable(file)).line(line.parse()?);
    Ok(element.loader(nullable(loader)).module(nullable(module), nullable(version)))
}
