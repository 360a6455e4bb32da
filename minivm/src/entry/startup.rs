//! Starting the JDK, and shutting it down.

use std::sync::OnceLock;

use anyhow::{Context, ensure};
use vm_classfile::JavaStr;
use vm_classfile::link::LayoutOptions;
use vm_loader::Registry;

use crate::classes::{Backtrace, element_of, open_boot_path};
use crate::console;
use crate::execution::{compile_from_now_on, open_libjava};
use crate::model::{ClassExt, HEADER_SIZE, LoaderData, REGISTRY, Slot, declared_spot, registry};
use crate::options::Execution;
use crate::process::{options, release};
use crate::state::{Handle, Result, Thread, ThreadData, java_vm, threads as all_threads};
use crate::telemetry::{self, telemetry};
use crate::{heap, threads};

static MAIN_GROUP: OnceLock<vm_jni::Ref> = OnceLock::new();

/// Makes the parts of the VM, and attaches the running thread.
pub fn set_up() -> anyhow::Result<&'static ThreadData> {
    telemetry::start()?;
    open_libjava()?;
    open_boot_path()?;
    let layout = LayoutOptions::new()
        .header_size(HEADER_SIZE as u16)
        .reference_size(8)
        .alignment(8)
        .statics_start(0);
    let rules = vm_loader::Options::new()
        .release(release().0)
        .preview(options().preview)
        .verify_boot(options().verify_boot)
        .layout(layout)
        .counters(telemetry().classes.clone());
    ensure!(
        REGISTRY.set(Registry::new(rules, LoaderData::default())).is_ok(),
        "a VM has started before"
    );
    heap::start();
    threads::attach(false).context("the main thread cannot be attached")
}

/// Runs the JDK's three phases of start-up, or ends the process as HotSpot does.
pub fn start_library(thread: &mut Thread) {
    let has_started = thread.scope(|thread| {
        run_phases(thread).unwrap_or_else(|thrown| report(thread, thread.catch(thrown)))
    });
    if !has_started {
        telemetry::exit(1);
    }
    if options().execution != Execution::Interpreted {
        compile_from_now_on();
    }
    if options().collect_always {
        heap::collect_at_each_allocation(thread);
    }
}

fn run_phases(thread: &mut Thread) -> Result<bool> {
    const SYSTEM: &str = "java/lang/System";
    let initialize = |thread: &mut Thread, names: &[&str]| {
        names.iter().try_for_each(|it| thread.initialized_class(it).map(drop))
    };
    thread.add_first_mirrors()?;
    thread.boot_class("[Z")?;
    set_unsafe_constants(thread)?;
    initialize(thread, &["java/lang/String", SYSTEM, "java/lang/Class"])?;
    start_main_thread(thread)?;
    initialize(
        thread,
        &["java/lang/Module", "java/lang/reflect/Method", "java/lang/ref/Finalizer"],
    )?;
    // The VM makes these where it can run no Java code.
    initialize(thread, &["java/lang/OutOfMemoryError", "java/lang/StackOverflowError"])?;
    thread.boot_class("[J")?;
    thread.boot_class("[Ljava/lang/Object;")?;
    thread.call_in(SYSTEM, "initPhase1()V", &[])?;

    thread.start_signal_dispatcher()?;
    initialize(
        thread,
        &[
            "java/lang/invoke/MethodHandle",
            "java/lang/invoke/MemberName",
            "java/lang/invoke/MethodHandleNatives",
        ],
    )?;
    // The JDK has printed what is wrong with the modules.
    if thread.call_in(SYSTEM, "initPhase2(ZZ)I", &[false.into(), false.into()])?.get::<i32>() != 0 {
        return Ok(false);
    }
    thread.call_in(SYSTEM, "initPhase3()V", &[])?;
    if options().starts_management_agent {
        let loader = thread.call_in(
            "java/lang/ClassLoader",
            "getSystemClassLoader()Ljava/lang/ClassLoader;",
            &[],
        )?;
        let agent = registry().load(
            thread,
            thread.loader_of(loader.object()),
            "jdk/internal/agent/Agent",
        )?;
        let start = agent.declared_method(JavaStr::new(b"startAgent"), JavaStr::new(b"()V"));
        thread.initialize(agent)?;
        thread.run(start.expect("the JDK has it"), &[])?;
    }
    Ok(true)
}

fn set_unsafe_constants(thread: &mut Thread) -> Result<()> {
    let class = thread.initialized_class("jdk/internal/misc/UnsafeConstants")?;
    let constants: [(_, _, Slot); 4] = [
        ("ADDRESS_SIZE0", "I", (size_of::<usize>() as i32).into()),
        ("PAGE_SIZE", "I", (rustix::param::page_size() as i32).into()),
        ("BIG_ENDIAN", "Z", cfg!(target_endian = "big").into()),
        ("UNALIGNED_ACCESS", "Z", true.into()),
    ];
    for (name, descriptor, value) in constants {
        let spot = declared_spot(
            class,
            class.find_field(name, descriptor).expect("the JDK has it").position(),
        );
        class.static_place(spot.offset).store(spot.storage, value);
    }
    Ok(())
}

fn start_main_thread(thread: &mut Thread) -> Result<()> {
    const GROUP: &str = "java/lang/ThreadGroup";
    let (system, name) = (thread.construct(GROUP, "<init>()V", &[])?, thread.new_string("main")?);
    let constructor = "<init>(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
    let group = thread.construct(GROUP, constructor, &[system.into(), name.into()])?;
    MAIN_GROUP.get_or_init(|| java_vm().globals().insert(thread.object(group).word()));
    thread.add_thread_object(group, Some(name))
}

/// Makes the `java.lang.Thread` of a thread that has attached itself.
pub fn name_attached(
    thread: &mut Thread,
    group: Option<Handle>,
    name: Option<JavaStr<'_>>,
) -> Result<()> {
    let group = group.or(MAIN_GROUP.get().copied().map(Handle)).expect("the VM has started");
    let name = name.map(|name| thread.new_java_string(name)).transpose()?;
    thread.add_thread_object(group, name)?;
    thread.join_group(group, thread.java_thread().expect("it has been made"))
}

/// No Java code can be trusted to print it yet.
fn report(thread: &Thread, exception: Handle) -> bool {
    let mut text = String::from("Error occurred during initialization of VM\n");
    let mut next = Some(thread.object(exception));
    while let Some(exception) = next {
        let message = exception.reference("detailMessage").map(|it| format!(": {}", it.text()));
        text += &format!("{}{}\n", exception.class(), message.unwrap_or_default());
        let frames = Backtrace::of_throwable(exception).into_iter().flat_map(|it| it.frames);
        text.extend(frames.map(|frame| format!("\tat {}\n", element_of(&frame))));
        next = exception
            .reference("cause")
            .filter(|&cause| cause != exception)
            .inspect(|_| text += "Caused by: ");
    }
    console::print(&text);
    false
}

/// Waits for the other threads that are no daemons, runs the shutdown hooks, and stops the daemons
/// for good. The running thread, whose data this is, ends.
pub fn shut_down(data: &ThreadData) {
    data.enter(|thread| {
        thread.await_non_daemons();
        thread.scope(|thread| {
            _ = thread
                .call_in("java/lang/Shutdown", "shutdown()V", &[])
                .map_err(|it| thread.catch(it))
        });
    });
    threads::detach(data);
    std::mem::forget(all_threads().stop());
    telemetry::shut_down();
}
