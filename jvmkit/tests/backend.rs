//! `SweepCommand` around a young JIT. With `AS_JIT` set, this program is that JIT.

use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs, process, thread};

use jvmkit::{Backend, BackendError, Context, Method, Problem, SweepCommand};
use serde_json::{Value, json};
use vm_classfile::build::ClassBuilder;
use vm_classfile::instruction::Opcode;
use vm_classfile::{AccessFlags, ErrorKind};

const AS_JIT: &str = "AS_JIT";

/// Does what each method's name says.
struct YoungJit {
    code_size: usize,
    deadly: bool,
}

impl Backend for YoungJit {
    type Worker = ();

    fn worker(&self) {}

    fn method(
        &self,
        (): &mut (),
        class: &mut Context<'_>,
        method: Method<'_>,
    ) -> Result<(), BackendError> {
        match &*method.name().to_string_lossy() {
            "exit" if self.deadly => process::exit(0),
            "abort" if self.deadly => process::abort(),
            "hang" if self.deadly => loop {
                thread::park();
            },
            "chat" if self.deadly => print!("a line without an end"),
            "fail" => return Err("no registers left".into()),
            "call" => {
                let problem = Problem::new(ErrorKind::NoSuchMethod, "Lib.f()V");
                class.report(problem.with_cause("Lib.f()V is gone").with_detail("old.jar has it"));
            }
            "list" => class.print("mov\teax, 1\x1b"),
            _ => {}
        }
        class.compiled(self.code_size);
        Ok(())
    }

    fn compiles(&self) -> bool {
        true
    }
}

fn main() -> ExitCode {
    if env::var_os(AS_JIT).is_some() {
        let command = SweepCommand::new("jit", "A young JIT.").flag("deadly", "Abort and hang");
        return command.option("size", "BYTES", "The size of each method").main(|options| {
            let code_size = options.value("size")?.unwrap_or(1);
            Ok(YoungJit { code_size, deadly: options.flag("deadly") })
        });
    }
    let dir = world();
    a_failure_comes_with_the_command_that_repeats_it(dir.path());
    problems_of_one_cause_are_listed_together(dir.path());
    the_backend_has_options_of_its_own(dir.path());
    a_run_that_compiles_nothing_has_status_2(dir.path());
    isolation_changes_no_output(dir.path());
    isolation_goes_on_past_crashes(dir.path());
    isolation_goes_on_past_a_hang(dir.path());
    ExitCode::SUCCESS
}

/// `C001` to `C200`, with one method each, and `Object`.
fn world() -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    let classes = dir.path().join("classes");
    fs::create_dir_all(classes.join("java/lang")).unwrap();
    let object = ClassBuilder::new("java/lang/Object").build().unwrap();
    fs::write(classes.join("java/lang/Object.class"), object).unwrap();
    for number in 1..=200 {
        let method = match number {
            2 => "fail",
            3 => "list",
            4 => "chat",
            10..17 => "call",
            64 | 65 => "abort",
            130 => "exit",
            199 => "hang",
            _ => "f",
        };
        let name = format!("C{number:03}");
        let mut class = ClassBuilder::new(&*name);
        class.method(AccessFlags::STATIC, method, "()V", |code| _ = code.op(Opcode::Return));
        fs::write(classes.join(name + ".class"), class.build().unwrap()).unwrap();
    }
    dir
}

/// The exit status, standard output and standard error.
fn jit(dir: &Path, arguments: &str) -> (i32, String, String) {
    let mut command = Command::new(env::current_exe().unwrap());
    command.env_clear().env(AS_JIT, "1").current_dir(dir).args(arguments.split(' '));
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn lines(output: &str) -> Vec<Value> {
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn a_failure_comes_with_the_command_that_repeats_it(dir: &Path) {
    let (status, out, _) = jit(dir, "classes -j 2 --shard 1/40");
    assert_eq!(status, 1);
    let (failure, rest) = out.split_once("  repeat with: ").unwrap();
    assert_eq!(
        failure,
        "failed C002 (#2, classes)\n  BackendError in fail()V: no registers left\n"
    );
    assert!(rest.contains("\nmov    eax, 1\\u001b\n"), "{rest}");

    let command = rest.lines().next().unwrap();
    let (_, again, _) = jit(dir, &command[command.find(" classes").unwrap() + 1..]);
    assert!(again.starts_with(failure) && again.contains("\n1 class, 0 methods: 0 ok, 1 failed"));
}

fn problems_of_one_cause_are_listed_together(dir: &Path) {
    let (_, out, _) = jit(dir, "classes --start-at 10 --stop-at 20");
    assert!(
        out.starts_with("Lib.f()V is gone\n  old.jar has it\n  from C010 in call()V (classes)\n")
    );
    assert!(out.contains("  from C014 in call()V (classes)\n  and 2 more; --all lists them\n"));
}

fn the_backend_has_options_of_its_own(dir: &Path) {
    let (status, out, _) = jit(dir, "classes --size 7 --method C1*.f --format json");
    let summary = json!({"classes": 201, "methods": 200, "ok": 201, "failed": 0, "unresolved": 0,
        "shadowed": 0, "compiled": 98, "code_bytes": 686});
    assert_eq!((status, lines(&out)), (0, vec![json!({"summary": summary})]));
    let (status, _, errors) = jit(dir, "classes --size big");
    assert_eq!((status, &*errors), (2, "error: --size big: invalid digit found in string\n"));
}

fn a_run_that_compiles_nothing_has_status_2(dir: &Path) {
    for choice in ["--method nosuch", "--method nosuch --isolate", "--start-at 202 --isolate"] {
        let (status, _, errors) = jit(dir, &format!("classes {choice}"));
        let option = choice.split(' ').next().unwrap();
        assert!(status == 2 && errors.contains(option), "{choice}: {errors}");
    }
}

fn isolation_changes_no_output(dir: &Path) {
    for format in ["human", "json"] {
        let (_, here, _) = jit(dir, &format!("classes --all --format {format}"));
        let (_, apart, _) = jit(dir, &format!("classes --all --format {format} --isolate -j3"));
        assert_eq!(here, apart.replace(" --isolate", ""));
    }
}

fn isolation_goes_on_past_crashes(dir: &Path) {
    let (status, out, errors) =
        jit(dir, "classes --deadly --isolate -j2 --stop-at 198 --format json");
    let lines = lines(&out);
    let crashed = lines.iter().filter(|line| line["problems"][0]["error"] == "BackendCrash");
    assert_eq!(Vec::from_iter(crashed.map(|line| &line["class"])), ["C064", "C065", "C130"]);
    assert_eq!((status, &lines.last().unwrap()["summary"]["ok"]), (1, &json!(187)));
    assert!(errors.contains("a line without an end\n"));
}

fn isolation_goes_on_past_a_hang(dir: &Path) {
    // Whether the classes after it are in time depends on the machine, so only their number counts.
    let (_, out, _) = jit(dir, "classes --deadly --isolate --time-limit 0.3 --start-at 199");
    assert!(
        out.starts_with("failed C199 (#199, classes)\n  BackendTimeout: no result after 300ms\n")
    );
    assert!(out.contains("\n3 classes, "), "{out}");
}
