//! The beans of memory, its pools and its collectors.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use vm_jni::Ref;

use super::super::arguments::typed;
use super::runtime::milliseconds;
use crate::heap::{Collection, Usage, class_bytes, history, initial_size, take_peak, usage};
use crate::model::Slot;
use crate::process::options;
use crate::state::{Builtin, Handle, Result, Thread, Value, java_vm};
use crate::telemetry::telemetry;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pool {
    Classes,
    Nursery,
    Mature,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Manager {
    Classes,
    Nursery,
    Full,
}

const POOLS: [(Pool, &str); 3] =
    [(Pool::Classes, "Metaspace"), (Pool::Nursery, "Nursery"), (Pool::Mature, "Mature Space")];
const MANAGERS: [(Manager, &str); 3] = [
    (Manager::Classes, "Metaspace Manager"),
    (Manager::Nursery, "MMTk Nursery"),
    (Manager::Full, "MMTk Full Heap"),
];

/// The beans are made once, as the JDK compares them.
static POOL_BEANS: [OnceLock<Ref>; 3] = [const { OnceLock::new() }; 3];
static MANAGER_BEANS: [OnceLock<Ref>; 3] = [const { OnceLock::new() }; 3];
/// The most that each pool has been seen to use.
static PEAKS: [AtomicUsize; 3] = [const { AtomicUsize::new(0) }; 3];

pub fn find(class: &str, name: &str) -> Option<Builtin> {
    Some(match (class, name) {
        ("MemoryImpl", "getMemoryPools0") => typed!(all_pools()),
        ("MemoryImpl", "getMemoryManagers0") => typed!(all_managers()),
        (_, "getMemoryUsage0") => typed!(_, total_usage(is_heap)),
        (_, "setVerboseGC") => {
            |_, it| Ok(telemetry().prints_collections.swap(it.get(1), Relaxed).into())
        }
        (_, "getMemoryPools0") => typed!(pools_of(manager)),
        (_, "getMemoryManagers0") => typed!(managers_of(pool)),
        (_, "getUsage0") => typed!(current_usage(pool)),
        (_, "getPeakUsage0") => typed!(peak_usage(pool)),
        (_, "resetPeakUsage0") => typed!(reset_peak(pool)),
        (_, "getCollectionUsage0") => typed!(usage_after_collection(pool)),
        (_, "getCollectionCount") => typed!(collection_count(manager)),
        (_, "getCollectionTime") => typed!(collection_time(manager)),
        (_, "getLastGcInfo0") => typed!(last_collection(builder, manager)),
        // No collector has attributes of its own, and no pool has thresholds.
        (_, "getNumGcExtAttributes" | "fillGcAttributeInfo") => |_, _| Ok(Slot::NULL),
        _ => return None,
    })
}

impl Manager {
    fn manages(self, pool: Pool) -> bool {
        (self == Self::Classes) == (pool == Pool::Classes)
    }

    fn timer(self) -> &'static vm_perf::Timer {
        if self == Self::Full { &telemetry().gc.full } else { &telemetry().gc.young }
    }
}

impl Pool {
    /// Its used and its committed bytes.
    fn size(self, heap: Usage) -> [usize; 2] {
        match self {
            Self::Classes => [class_bytes(); 2],
            Self::Nursery => [heap.young, heap.nursery_room()],
            Self::Mature => [heap.used - heap.young, heap.committed - heap.nursery_room()],
        }
    }

    /// What collections have found in it since the last call.
    fn take_peak(self) -> usize {
        if self == Self::Classes { 0 } else { take_peak(self == Self::Nursery) }
    }

    fn usage(self, thread: &mut Thread, size: [usize; 2]) -> Result<Handle> {
        new_usage(
            thread,
            size,
            (self == Self::Mature).then(|| super::super::system::max_memory() as usize),
        )
    }
}

fn new_usage(
    thread: &mut Thread,
    [used, committed]: [usize; 2],
    max: Option<usize>,
) -> Result<Handle> {
    let initial = max.map_or(0, |_| initial_size(options()));
    let sizes =
        [initial as i64, used as i64, committed.max(used) as i64, max.map_or(-1, |max| max as i64)];
    thread.construct("java/lang/management/MemoryUsage", "<init>(JJJJ)V", &sizes.map(Value::from))
}

fn bean(
    thread: &mut Thread,
    kept: &OnceLock<Ref>,
    make: impl FnOnce(&mut Thread) -> Result<Handle>,
) -> Result<Handle> {
    if kept.get().is_none() {
        let made = make(thread)?;
        kept.get_or_init(|| java_vm().globals().insert(thread.object(made).word()));
    }
    Ok(Handle(kept.get().copied().expect("it has been set")))
}

fn pools(thread: &mut Thread, is_wanted: impl Fn(Pool) -> bool) -> Result<Handle> {
    const NO_THRESHOLD: i64 = -1;
    let class = thread.boot_class("[Ljava/lang/management/MemoryPoolMXBean;")?;
    thread.new_array_from(
        class,
        POOLS.into_iter().filter(|it| is_wanted(it.0)),
        |thread, (pool, name)| {
            bean(thread, &POOL_BEANS[pool as usize], |thread| {
                let arguments = [
                    thread.new_string(name)?.into(),
                    (pool != Pool::Classes).into(),
                    NO_THRESHOLD.into(),
                    NO_THRESHOLD.into(),
                ];
                thread.construct(
                    "sun/management/MemoryPoolImpl",
                    "<init>(Ljava/lang/String;ZJJ)V",
                    &arguments,
                )
            })
        },
    )
}

fn managers(thread: &mut Thread, is_wanted: impl Fn(Manager) -> bool) -> Result<Handle> {
    const EXTENDED: &str = "com/sun/management/internal/GarbageCollectorExtImpl";
    let class = thread.boot_class("[Ljava/lang/management/MemoryManagerMXBean;")?;
    thread.new_array_from(
        class,
        MANAGERS.into_iter().filter(|it| is_wanted(it.0)),
        |thread, (manager, name)| {
            bean(thread, &MANAGER_BEANS[manager as usize], |thread| {
                let class = match thread.boot_class(EXTENDED).map_err(|thrown| thread.catch(thrown))
                {
                    _ if manager == Manager::Classes => "sun/management/MemoryManagerImpl",
                    Ok(_) => EXTENDED,
                    // The module `jdk.management` is not there.
                    Err(_) => "sun/management/GarbageCollectorImpl",
                };
                let name = thread.new_string(name)?;
                thread.construct(class, "<init>(Ljava/lang/String;)V", &[name.into()])
            })
        },
    )
}

fn named<T: Copy>(thread: &Thread, bean: Handle, all: [(T, &str); 3]) -> T {
    let name = thread.field(bean, "name").map(Handle::text).unwrap_or_default();
    all.into_iter().find(|it| it.1 == name).expect("the VM has made the bean").0
}

fn all_pools(thread: &mut Thread) -> Result<Handle> {
    pools(thread, |_| true)
}

fn all_managers(thread: &mut Thread) -> Result<Handle> {
    managers(thread, |_| true)
}

fn pools_of(thread: &mut Thread, manager: Handle) -> Result<Handle> {
    let manager = named(thread, manager, MANAGERS);
    pools(thread, |pool| manager.manages(pool))
}

fn managers_of(thread: &mut Thread, pool: Handle) -> Result<Handle> {
    let pool = named(thread, pool, POOLS);
    managers(thread, |manager| manager.manages(pool))
}

fn total_usage(thread: &mut Thread, is_heap: bool) -> Result<Handle> {
    let heap = usage();
    if is_heap {
        Pool::Mature.usage(thread, [heap.used, heap.committed])
    } else {
        Pool::Classes.usage(thread, Pool::Classes.size(heap))
    }
}

fn current_usage(thread: &mut Thread, pool: Handle) -> Result<Handle> {
    let pool = named(thread, pool, POOLS);
    PEAKS[pool as usize].fetch_max(pool.size(usage())[0], Relaxed);
    pool.usage(thread, pool.size(usage()))
}

fn peak_usage(thread: &mut Thread, pool: Handle) -> Result<Handle> {
    let pool = named(thread, pool, POOLS);
    let ([used, committed], collected) = (pool.size(usage()), pool.take_peak());
    let peak =
        PEAKS[pool as usize].fetch_max(used.max(collected), Relaxed).max(used).max(collected);
    pool.usage(thread, [peak, committed])
}

fn reset_peak(thread: &mut Thread, pool: Handle) -> Result<()> {
    let pool = named(thread, pool, POOLS);
    pool.take_peak();
    PEAKS[pool as usize].store(pool.size(usage())[0], Relaxed);
    Ok(())
}

fn usage_after_collection(thread: &mut Thread, pool: Handle) -> Result<Option<Handle>> {
    let (pool, last) =
        (named(thread, pool, POOLS), history().last.into_iter().flatten().max_by_key(|it| it.end));
    (pool != Pool::Classes)
        .then(|| pool.usage(thread, last.map_or([0; 2], |it| pool.size(it.after))))
        .transpose()
}

fn collection_count(thread: &mut Thread, manager: Handle) -> Result<i64> {
    Ok(named(thread, manager, MANAGERS).timer().count() as i64)
}

fn collection_time(thread: &mut Thread, manager: Handle) -> Result<i64> {
    Ok(milliseconds(named(thread, manager, MANAGERS).timer().inclusive_time()).get())
}

pub fn collector_bean(thread: &mut Thread, is_full: bool) -> Result<Handle> {
    let wanted = if is_full { Manager::Full } else { Manager::Nursery };
    let beans = managers(thread, |manager| manager == wanted)?;
    thread.non_null(thread.element(beans, 0))
}

fn last_collection(
    thread: &mut Thread,
    builder: Handle,
    manager: Handle,
) -> Result<Option<Handle>> {
    let last = history().last[usize::from(named(thread, manager, MANAGERS) == Manager::Full)];
    last.map(|it| describe_collection(thread, builder.into(), it)).transpose()
}

/// A `GcInfo`.
pub fn describe_collection(
    thread: &mut Thread,
    builder: Value,
    collection: Collection,
) -> Result<Handle> {
    const USAGES: &str = "[Ljava/lang/management/MemoryUsage;";
    let Collection { number, start, end, before, after, .. } = collection;
    let mut arguments = vec![builder, (number as i64).into()];
    arguments.extend([start, end].map(|time| Value::Plain(milliseconds(time))));
    let class = thread.boot_class(USAGES)?;
    for heap in [before, after] {
        arguments.push(
            thread
                .new_array_from(class, POOLS, |thread, (pool, _)| {
                    pool.usage(thread, pool.size(heap))
                })?
                .into(),
        );
    }
    arguments.push(thread.new_objects(&[])?.into());
    let constructor = format!(
        "<init>(Lcom/sun/management/internal/GcInfoBuilder;JJJ{USAGES}{USAGES}[Ljava/lang/Object;)V"
    );
    thread.construct("com/sun/management/GcInfo", &constructor, &arguments)
}
