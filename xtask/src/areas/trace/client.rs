//! A program that uses OpenJ9's `j9jcl.tdf` as a VM would: through a build script.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use vm_trace::ArgType;
use vm_trace::catalog::Catalog;
use vm_trace::tdf::{Tdf, Tracepoint};

use super::samples::{files, stem};
use crate::support::{Context, cargo, root, stdout_of, target_dir};

/// The component, then its submodules.
const DEFINITIONS: [&str; 4] =
    ["j9jcl-flat.tdf", "tdf/j9vmutil.tdf", "tdf/j9util.tdf", "tdf/pool.tdf"];

pub struct Client {
    pub program: PathBuf,
    pub directory: PathBuf,
    pub catalog: Catalog,
    /// What `fire_all` hits, in order.
    pub calls: Vec<Call>,
}

pub struct Call {
    pub component: String,
    pub id: u16,
    /// The `Debug` form of each value. An assertion's depend on where it is called.
    pub values: Option<Vec<String>>,
}

impl Client {
    pub fn build(context: &Context, shared: &Path) -> Result<Self> {
        let directory = context.scratch("trace")?;
        let (mut catalog, mut calls) = (Catalog::new(), Vec::new());
        let (mut build, mut fire_all) =
            ("Generator::new().max_overhead(10)".to_owned(), String::new());
        for path in DEFINITIONS.map(|name| shared.join(name)) {
            let tdf = Tdf::read(&path)?;
            catalog.add(&tdf);
            build += &format!(".file({path:?})");
            for tracepoint in tdf.tracepoints().iter().filter(|it| !it.is_obsolete()) {
                let (code, values) = call(tracepoint);
                fire_all += &code;
                calls.push(Call {
                    component: tdf.component().to_owned(),
                    id: tracepoint.id(),
                    values,
                });
            }
        }
        catalog.add_engine_records();
        fs::write(directory.join("TraceFormat.dat"), catalog.to_string())?;

        // The code for upstream's other files is only compiled.
        let mut modules = String::new();
        for path in files(&shared.join("tdf"), "tdf")?.iter().filter(|_| !context.quick) {
            let name = stem(path);
            build +=
                &format!(".build()?;\nGenerator::new().module(\"crate::{name}\").file({path:?})");
            modules += &format!(
                "mod {name} {{ include!(concat!(env!(\"OUT_DIR\"), \"/{name}.rs\")); }}\n"
            );
        }

        let main = format!(
            "{}\n{modules}\nfn fire_all(thread: &ThreadTrace) {{\n{fire_all}}}\n",
            include_str!("client/main.rs")
        );
        let build = format!(
            "use vm_trace::codegen::Generator;\nfn main() -> Result<(), vm_trace::Error> {{\n{build}.build()\n}}\n"
        );
        let manifest = include_str!("client/manifest.toml")
            .replace("\"VM_TRACE\"", &format!("{:?}", root().join("vm-trace")));
        for (name, text) in [("main.rs", main), ("build.rs", build), ("Cargo.toml", manifest)] {
            fs::write(directory.join(name), text)?;
        }
        fs::copy(root().join("Cargo.lock"), directory.join("Cargo.lock"))?;
        let target = target_dir().join("xtask/trace-target");
        stdout_of(
            cargo().current_dir(&directory).args(["build", "--quiet", "--target-dir"]).arg(&target),
        )?;
        Ok(Self { program: target.join("debug/client"), directory, catalog, calls })
    }

    /// Runs one of the program's scenarios.
    pub fn command(&self, scenario: &str, options: &str) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(&self.directory).args([scenario, options]);
        command
    }
}

/// A statement that hits the tracepoint, and the values that it passes.
fn call(tracepoint: &Tracepoint) -> (String, Option<Vec<String>>) {
    let mut code = Vec::from_iter(tracepoint.takes_thread().then(|| "thread".to_owned()));
    let values = match tracepoint.condition() {
        Some(condition) => {
            code.extend(failing_arguments(condition).map(str::to_owned));
            None
        }
        None => {
            let numbers = (0..).map(|index| 100 * i64::from(tracepoint.id()) + index + 1);
            let (arguments, values): (Vec<_>, _) =
                tracepoint.args().zip(numbers).map(argument).unzip();
            code.extend(arguments);
            Some(values)
        }
    };
    (format!("    trace::{}!({});\n", tracepoint.name(), code.join(", ")), values)
}

fn failing_arguments(condition: &str) -> Option<&'static str> {
    match condition {
        "!(P1)" => Some("true"),
        "(P1) != NULL" => Some("0usize"),
        "(P1) == NULL" => Some("1usize"),
        _ => condition.contains("P1").then_some("false"),
    }
}

/// An argument's code, and its value as it should be read back.
fn argument((arg, number): (ArgType, i64)) -> (String, String) {
    use vm_trace::Value::{Char, Double, Pointer, Signed, Text, Unsigned};
    let (wide, text) = (number << 33 | number, format!("text {number}"));
    let (code, value) = match arg {
        ArgType::Char => ("b'c'".to_owned(), Char(b'c')),
        ArgType::I32 => (format!("-{number}"), Signed(-number)),
        ArgType::I64 | ArgType::Isize => (format!("-{wide}"), Signed(-wide)),
        ArgType::U64 | ArgType::Usize => (wide.to_string(), Unsigned(wide as u64)),
        ArgType::Pointer => (format!("{wide}usize"), Pointer(wide as u64)),
        ArgType::Double => (format!("{number}.5"), Double(number as f64 + 0.5)),
        ArgType::Text | ArgType::CountedText => (format!("{text:?}"), Text(text.as_bytes())),
        _ => (number.to_string(), Unsigned(number as u64)),
    };
    (code, format!("{value:?}"))
}
