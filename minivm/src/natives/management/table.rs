//! The ways to these natives.

use std::sync::OnceLock;

use super::super::arguments::typed;
use super::{flags, memory, notices, runtime, threads};
use crate::state::{Builtin, ThreadData};

/// For a class in `sun.management` or `com.sun.management.internal`, by its simple name.
pub fn find(class: &str, name: &str) -> Option<Builtin> {
    match class {
        "VMManagementImpl" | "ClassLoadingImpl" => runtime::find(name),
        "ThreadImpl" | "HotspotThread" => threads::find(name),
        "MemoryImpl"
        | "MemoryPoolImpl"
        | "MemoryManagerImpl"
        | "GarbageCollectorImpl"
        | "GcInfoBuilder" => memory::find(class, name),
        "GarbageCollectorExtImpl" => Some(typed!(notices::start())),
        "Flag" => flags::find(name),
        "HotSpotDiagnostic" => {
            Some(|thread, _| Err(thread.scope(|it| it.throw_unsupported("heap dumps"))))
        }
        _ => None,
    }
}

/// `JVM_GetManagement`: the table, of which the libraries need only the version as they load.
pub fn interface() -> i64 {
    const GET_VERSION: usize = 2;
    extern "C" fn version() -> i32 {
        runtime::VERSION
    }
    extern "C" fn other() {
        ThreadData::current()
            .inspect(|data| data.enter(|thread| thread.lack("such function of management")));
    }
    static TABLE: OnceLock<[usize; 64]> = OnceLock::new();
    let function =
        |position| if position == GET_VERSION { version as *const () } else { other as *const () };
    let table = TABLE
        .get_or_init(|| std::array::from_fn(|position| function(position).expose_provenance()));
    table.as_ptr().expose_provenance() as i64
}
