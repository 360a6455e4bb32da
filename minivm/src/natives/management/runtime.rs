//! The VM as a whole, its classes and its compiler.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, UNIX_EPOCH};

use super::super::arguments::typed;
use super::super::system;
use crate::model::{ClassExt, Slot, declared_spot};
use crate::options::Execution;
use crate::process::{options, process};
use crate::state::{Builtin, Handle, Measures, Result, Thread};
use crate::telemetry::telemetry;
use crate::threads::census;

/// Of the interface that HotSpot has from Java 15 on.
pub const VERSION: i32 = 0x2003_0000;

pub fn milliseconds(time: Duration) -> Slot {
    (time.as_millis() as i64).into()
}

fn counter(name: &str) -> Duration {
    telemetry().counters.snapshot().duration(name).unwrap_or_default()
}

pub fn find(name: &str) -> Option<Builtin> {
    Some(match name {
        "getVersion0" => typed!(version()),
        "initOptionalSupportFields" => typed!(declare_support()),
        "getProcessId" => |_, _| Ok((std::process::id() as i32).into()),
        "getVmArguments0" => typed!(system::arguments()),
        "getStartupTime" => |_, _| {
            Ok(milliseconds(process().start_date.duration_since(UNIX_EPOCH).unwrap_or_default()))
        },
        "getUptime0" => |_, _| Ok(milliseconds(process().started.elapsed())),
        "getAvailableProcessors" => |_, _| Ok(system::processors().into()),
        "getTotalCompileTime" => {
            |_, _| Ok(milliseconds(telemetry().compiler.compile.inclusive_time()))
        }

        "getTotalClassCount" => |_, _| Ok(Slot(telemetry().classes.loaded_classes.get())),
        "getUnloadedClassCount" => |_, _| Ok(Slot(telemetry().classes.unloaded_classes.get())),
        "getLoadedClassSize" => |_, _| Ok(Slot(telemetry().classes.loaded_bytes.get())),
        "getUnloadedClassSize" => |_, _| Ok(Slot(telemetry().classes.unloaded_bytes.get())),
        "getMethodDataSize" => |_, _| Ok(Slot(telemetry().classes.method_bytes.get())),
        "getInitializedClassCount" => |_, _| Ok(Slot(telemetry().classes.initialize.count())),
        "getClassLoadingTime" => |_, _| Ok(milliseconds(counter("sun.cls.time"))),
        "getClassInitializationTime" => {
            |_, _| Ok(milliseconds(telemetry().classes.initialize.inclusive_time()))
        }
        "getClassVerificationTime" => {
            |_, _| Ok(milliseconds(telemetry().classes.verify.inclusive_time()))
        }
        "getVerboseClass" => |_, _| Ok(telemetry().prints_classes.load(Relaxed).into()),
        "setVerboseClass" => {
            |_, arguments| Ok(telemetry().prints_classes.swap(arguments.get(0), Relaxed).into())
        }
        "getVerboseGC" => |_, _| Ok(telemetry().prints_collections.load(Relaxed).into()),

        "getTotalThreadCount" => |_, _| Ok(Slot(census().started)),
        "getLiveThreadCount" => |_, _| Ok(Slot(census().live)),
        "getPeakThreadCount" => |_, _| Ok(Slot(census().peak)),
        "getDaemonThreadCount" => |_, _| Ok(Slot(census().daemons)),
        "isThreadContentionMonitoringEnabled" => |_, _| Ok(Measures::WAITS.is_on().into()),
        "isThreadCpuTimeEnabled" => |_, _| Ok(Measures::PROCESSOR.is_on().into()),
        "isThreadAllocatedMemoryEnabled" => |_, _| Ok(Measures::ALLOCATION.is_on().into()),

        "getSafepointCount" => |_, _| {
            Ok(telemetry().counters.snapshot().number("sun.rt.safepoints").unwrap_or(0).into())
        },
        "getTotalSafepointTime" => |_, _| Ok(milliseconds(counter("sun.rt.safepointTime"))),
        "getSafepointSyncTime" => |_, _| Ok(milliseconds(counter("sun.rt.safepointSyncTime"))),
        "getTotalApplicationNonStoppedTime" => {
            |_, _| Ok(milliseconds(counter("sun.rt.applicationTime")))
        }
        _ => return None,
    })
}

fn version(thread: &mut Thread) -> Result<Handle> {
    thread.new_string(&format!("{}.{}", VERSION >> 16 & 0xfff, VERSION >> 8 & 0xff))
}

/// The JDK answers "unsupported" for the rest, such as diagnostic commands.
fn declare_support(thread: &mut Thread) -> Result<()> {
    let class = thread.boot_class("sun/management/VMManagementImpl")?;
    let compiles =
        (options().execution != Execution::Interpreted).then_some("compTimeMonitoringSupport");
    let always = [
        "currentThreadCpuTimeSupport",
        "gcNotificationSupport",
        "objectMonitorUsageSupport",
        "otherThreadCpuTimeSupport",
        "synchronizerUsageSupport",
        "threadAllocatedMemorySupport",
        "threadContentionMonitoringSupport",
    ];
    for field in always.into_iter().chain(compiles).filter_map(|name| class.find_field(name, "Z")) {
        class.static_place(declared_spot(class, field.position()).offset).write(true);
    }
    Ok(())
}
