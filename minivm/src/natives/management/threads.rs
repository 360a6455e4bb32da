//! `ThreadMXBean`.

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashSet;

use super::super::arguments::typed;
use super::super::thread::{all, live, snapshots};
use crate::model::Slot;
use crate::state::{
    Builtin, Handle, Measures, Result, Thread, ThreadData, ThreadHandle, Value, threads,
};
use crate::threads::{
    Snapshot, census, cpu_times, parked_on, platform_thread, reset_peak, synchronizer_owner,
};

const INFO: &str = "java/lang/management/ThreadInfo";

type Measure = fn(&ThreadData) -> Option<i64>;

const TOTAL_TIME: Measure = |thread| Some(cpu_times(thread)?[0].as_nanos() as i64);
const USER_TIME: Measure = |thread| Some(cpu_times(thread)?[1].as_nanos() as i64);
const ALLOCATED: Measure = |thread| Some(thread.bytes_allocated() as i64);

pub fn find(name: &str) -> Option<Builtin> {
    Some(match name {
        "getThreads" => typed!(all()),
        "getThreadInfo1" => typed!(describe_into(ids, max_depth, infos)),
        "dumpThreads0" => typed!(dump(ids, with_monitors, with_synchronizers, max_depth)),
        "findMonitorDeadlockedThreads0" => |thread, _| deadlocked(thread, false),
        "findDeadlockedThreads0" => |thread, _| deadlocked(thread, true),
        "resetPeakThreadCount0" => |_, _| {
            reset_peak();
            Ok(Slot::NULL)
        },
        "resetContentionTimes0" => typed!(reset_waits(id)),

        "getThreadTotalCpuTime0" => |thread, it| Ok(measure_one(thread, it.get(0), TOTAL_TIME)),
        "getThreadUserCpuTime0" => |thread, it| Ok(measure_one(thread, it.get(0), USER_TIME)),
        "getThreadAllocatedMemory0" => |thread, it| Ok(measure_one(thread, it.get(0), ALLOCATED)),
        "getThreadTotalCpuTime1" => {
            |thread, it| measure_each(thread, [it.slot(0), it.slot(1)], TOTAL_TIME)
        }
        "getThreadUserCpuTime1" => {
            |thread, it| measure_each(thread, [it.slot(0), it.slot(1)], USER_TIME)
        }
        "getThreadAllocatedMemory1" => {
            |thread, it| measure_each(thread, [it.slot(0), it.slot(1)], ALLOCATED)
        }
        "getTotalThreadAllocatedMemory" => |_, _| {
            let of_live: u64 = threads().list().iter().map(|it| it.data().bytes_allocated()).sum();
            Ok(Slot(census().allocated_by_ended + of_live))
        },
        "setThreadCpuTimeEnabled0" => |_, it| Ok(Measures::PROCESSOR.turn(it.get(0)).into()),
        "setThreadAllocatedMemoryEnabled0" => {
            |_, it| Ok(Measures::ALLOCATION.turn(it.get(0)).into())
        }
        "setThreadContentionMonitoringEnabled0" => {
            |_, it| Ok(Measures::WAITS.turn(it.get(0)).into())
        }
        // The collector's and the compiler's threads are not shown.
        "getInternalThreadCount" | "getInternalThreadTimes0" => |_, _| Ok(Slot::NULL),
        _ => return None,
    })
}

/// The live threads with these ids. 0 stands for the running one.
fn handles(thread: &Thread, ids: &[i64]) -> Vec<Option<ThreadHandle>> {
    ids.iter()
        .map(|&id| if id == 0 { Some(thread.handle().clone()) } else { platform_thread(id) })
        .collect()
}

fn with_ids(thread: &Thread, ids: &[i64]) -> Vec<Option<Handle>> {
    handles(thread, ids).into_iter().map(|it| thread.hold_slot(it?.data().object.get())).collect()
}

fn measure_one(thread: &mut Thread, id: i64, measure: Measure) -> Slot {
    thread.scope(|thread| {
        handles(thread, &[id])[0].as_ref().and_then(|it| measure(it.data())).unwrap_or(-1).into()
    })
}

fn measure_each(thread: &mut Thread, arrays: [Slot; 2], measure: Measure) -> Result<Slot> {
    thread.scope(|thread| {
        let [ids, results] = arrays.map(|array| thread.hold_slot(array));
        let (ids, results) = thread.non_null(ids.zip(results))?;
        for (index, other) in handles(thread, thread.object(ids).elements()).into_iter().enumerate()
        {
            other
                .and_then(|it| measure(it.data()))
                .inspect(|&figure| thread.set_element(results, index, figure));
        }
        Ok(Slot::NULL)
    })
}

/// 0 stands for all threads here.
fn reset_waits(thread: &mut Thread, id: i64) -> Result<()> {
    let chosen = if id == 0 {
        threads().list()
    } else {
        handles(thread, &[id]).into_iter().flatten().collect()
    };
    chosen.iter().for_each(|it| it.data().waits.lock().reset_times());
    Ok(())
}

fn describe_into(thread: &mut Thread, ids: Handle, max_depth: i32, infos: Handle) -> Result<()> {
    let objects = with_ids(thread, thread.object(ids).elements());
    for (index, snapshot) in snapshots(thread, &objects, max_depth as usize).into_iter().enumerate()
    {
        thread.scope(|thread| {
            let info = snapshot.map(|it| describe(thread, &it, &[], &[])).transpose()?;
            thread.set_element(infos, index, info);
            Ok(())
        })?;
    }
    Ok(())
}

fn dump(
    thread: &mut Thread,
    ids: Option<Handle>,
    with_monitors: bool,
    with_synchronizers: bool,
    max_depth: i32,
) -> Result<Handle> {
    let objects = match ids {
        Some(ids) => with_ids(thread, thread.object(ids).elements()),
        None => live(thread).into_iter().map(Some).collect(),
    };
    let synchronizers = if with_synchronizers { thread.all_synchronizers() } else { Vec::new() };
    let owned: Vec<_> = synchronizers
        .into_iter()
        .filter_map(|it| Some((thread.hold(synchronizer_owner(thread.object(it))?), it)))
        .collect();
    let snapshots = snapshots(thread, &objects, max_depth as usize);
    let class = thread.boot_class(&format!("[L{INFO};"))?;
    thread.new_array_from(class, snapshots, |thread, snapshot| {
        let Some(snapshot) = snapshot else { return Ok(None) };
        let own: Vec<_> = owned
            .iter()
            .filter(|(owner, _)| owner.is(snapshot.thread))
            .map(|it| it.1.into())
            .collect();
        describe(thread, &snapshot, if with_monitors { &snapshot.locks } else { &[] }, &own)
            .map(Some)
    })
}

fn describe(
    thread: &mut Thread,
    snapshot: &Snapshot,
    monitors: &[(usize, Handle)],
    synchronizers: &[Value],
) -> Result<Handle> {
    const SUSPENDED: i32 = 0x10_0000;
    const IN_NATIVE: i32 = 0x40_0000;
    const CONSTRUCTOR: &str = "<init>(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ\
        [Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V";
    let data = snapshot.handle.data();
    let flag_if = |condition, flag| if condition { flag } else { 0 };
    let state = snapshot.status.thread_status()
        | flag_if(data.is_suspended.load(Relaxed), SUSPENDED)
        | flag_if(snapshot.is_in_native, IN_NATIVE);
    let totals = data.waits.lock().totals().map(|(count, time)| {
        let milliseconds = if Measures::WAITS.is_on() { time.as_millis() as i64 } else { -1 };
        [Value::from(count as i64), milliseconds.into()]
    });
    // The lock that a thread waits on is not its own meanwhile.
    let held = || {
        monitors
            .iter()
            .filter(|(_, lock)| snapshot.awaited.is_none_or(|awaited| !awaited.is(*lock)))
    };
    let mut arguments =
        vec![snapshot.thread.into(), state.into(), snapshot.awaited.into(), snapshot.owner.into()];
    arguments.extend(totals.as_flattened());
    arguments.push(thread.new_stack_trace(&snapshot.frames)?.into());
    arguments.push(thread.new_array_of("[Ljava/lang/Object;", held().map(|it| it.1))?.into());
    arguments.push(thread.new_array_of("[I", held().map(|it| it.0 as i32))?.into());
    arguments.push(thread.new_objects(synchronizers)?.into());
    thread.construct(INFO, CONSTRUCTOR, &arguments)
}

/// A `Thread[]`, or null if there is none.
fn deadlocked(thread: &mut Thread, with_synchronizers: bool) -> Result<Slot> {
    let stuck: Vec<_> = thread.stop_the_world(|world| {
        let deadlocks = world.deadlocks(|it| parked_on(world, it).filter(|_| with_synchronizers));
        deadlocks.iter().flat_map(|it| it.links()).map(|link| link.thread.clone()).collect()
    });
    thread.scope(|thread| {
        let mut seen = HashSet::new();
        let objects = stuck.iter().map(|it| it.data().object.get()).filter(|it| seen.insert(it.0));
        let objects: Vec<_> = objects.filter_map(|it| thread.hold_slot(it)).collect();
        if objects.is_empty() {
            Ok(Slot::NULL)
        } else {
            thread.new_array_of("[Ljava/lang/Thread;", objects).map(Handle::slot)
        }
    })
}
