//! The `minivm` command: starts the VM, runs `main`, and waits for the end.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::process::ExitCode;
use std::thread;

use vm_classfile::JavaStr;

use super::command_line::{CommandLine, Mode, Report, USAGE};
use super::crash;
use super::invocation::{create, open_jdk, read_options};
use super::startup::{name_attached, shut_down};
use crate::classes::STRINGS;
use crate::console::{self, warning};
use crate::model::{Class, ClassExt, MethodRef};
use crate::options::Lacking;
use crate::process::{LACKING, options, release};
use crate::release::Release;
use crate::state::{Result, Thread, Value};
use crate::threads::{STACK_RESERVE, attach, detach};

const HELPER: &str = "sun/launcher/LauncherHelper";
const BAD_USAGE: u8 = 2;

/// Runs the command with the words that follow its name. It can be called once in a process.
pub fn launch(words: Vec<OsString>) -> ExitCode {
    try_launch(words).unwrap_or_else(|error| {
        warning!("minivm: {error:#}");
        (if error.is::<Lacking>() { LACKING } else { BAD_USAGE }).into()
    })
}

fn try_launch(words: Vec<OsString>) -> anyhow::Result<ExitCode> {
    let mut line = CommandLine::parse(words)?;
    if line.wants_help {
        console::print(USAGE);
        return Ok(ExitCode::SUCCESS);
    }
    if let Some((Mode::Jar, jar)) = &line.main
        && File::open(jar).is_err()
    {
        warning!("Error: Unable to access jarfile {}", jar.display());
        return Ok(ExitCode::FAILURE);
    }
    crash::watch(false);
    let mut options = read_options(std::mem::take(&mut line.options), false)?;
    let jdk = open_jdk(line.jdk.take().or(options.property("java.home").map(Into::into)))?;
    options
        .properties
        .extend(line.command(Release(jdk.release())).map(|it| ("sun.java.command".into(), it)));
    // The first thread's stack is not ours to size.
    let main =
        thread::Builder::new().name("main".into()).stack_size(options.stack_size + STACK_RESERVE);
    let main = main.spawn(move || {
        let data = create(options, jdk)?;
        let outcome = data.enter(|thread| thread.scope(|thread| run(thread, &line)));
        // That hands an exception to the thread's handler, and lets others join it.
        detach(data);
        let data = attach(false)?;
        let name = Some(JavaStr::new(b"DestroyJavaVM"));
        // The heap may be full. The hooks then run on a thread without an object.
        data.enter(|thread| {
            thread.scope(|thread| {
                _ = name_attached(thread, None, name).map_err(|it| thread.catch(it))
            })
        });
        shut_down(data);
        Ok(if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    })?;
    main.join().expect("a panic ends the process")
}

fn run(thread: &mut Thread, line: &CommandLine) -> Result<()> {
    line.reports.iter().try_for_each(|it| report(thread, it))?;
    let Some((mode, what)) = &line.main else { return Ok(()) };
    let (name, source) = match mode {
        Mode::Source => (OsStr::new(release().source_launcher()), Some(what)),
        _ => (what.as_os_str(), None),
    };
    let arguments = [true.into(), (*mode as i32).into(), platform_string(thread, name)?];
    let class = thread.call_in(
        HELPER,
        "checkAndLoadMain(ZILjava/lang/String;)Ljava/lang/Class;",
        &arguments,
    )?;
    let class = thread.non_null(class.object())?.as_class();
    if line.is_dry_run {
        return Ok(());
    }
    let strings = STRINGS.get(thread)?;
    let words = source.into_iter().chain(&line.arguments);
    let arguments =
        thread.new_array_from(strings, words, |thread, word| platform_string(thread, word))?;

    thread.initialize(class)?;
    let mut main = thread.non_null(find_main(class))?;
    let mut values = Vec::new();
    if !main.flags.is_static() {
        let constructor = class.declared_method(JavaStr::new(b"<init>"), JavaStr::new(b"()V"));
        let (constructor, receiver) =
            (thread.non_null(constructor)?, thread.new_object(class)?.into());
        thread.run(constructor, &[receiver])?;
        main = thread.select(main, class)?;
        values.push(receiver);
    }
    values.extend((values.len() < main.parameters.len()).then_some(Value::from(arguments)));
    thread.run(main, &values).map(drop)
}

/// The JDK has checked that there is one. Later releases allow it without parameters, or on an instance.
fn find_main(class: Class) -> Option<MethodRef> {
    ["([Ljava/lang/String;)V", "()V"].into_iter().find_map(|descriptor| {
        let holders = class.ancestry().chain(class.record().interfaces().map(|it| it.get().class));
        let declared = |it: Class| {
            it.declared_method(JavaStr::new(b"main"), JavaStr::new(descriptor.as_bytes()))
        };
        let is_inherited =
            |it: MethodRef| it.class == class || !it.class.is_interface() || !it.flags.is_static();
        holders.filter_map(declared).find(|&it| !it.flags.is_private() && is_inherited(it))
    })
}

fn platform_string(thread: &mut Thread, word: &OsStr) -> Result<Value> {
    let bytes = thread.new_bytes(word.as_encoded_bytes())?;
    thread.call_in(
        HELPER,
        "makePlatformString(Z[B)Ljava/lang/String;",
        &[true.into(), bytes.into()],
    )
}

fn report(thread: &mut Thread, report: &Report) -> Result<()> {
    match report {
        &Report::Version { to_errors } => {
            thread.call_in("java/lang/VersionProps", "print(Z)V", &[to_errors.into()])
        }
        Report::Modules => thread.call_in(HELPER, "listModules()V", &[]),
        Report::ResolvedModules => thread.call_in(HELPER, "showResolvedModules()V", &[]),
        Report::Module(name) => {
            let name = thread.new_string(name)?;
            thread.call_in(HELPER, "describeModule(Ljava/lang/String;)V", &[name.into()])
        }
        Report::Settings(option) => {
            let [initial, max, stack] =
                [options().initial_heap, options().max_heap, options().stack_size]
                    .map(|it| (it as i64).into());
            let arguments = [true.into(), thread.new_string(option)?.into(), initial, max, stack];
            thread.call_in(HELPER, "showSettings(ZLjava/lang/String;JJJ)V", &arguments)
        }
    }
    .map(drop)
}
