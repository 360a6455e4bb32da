//! Those of HotSpot's flags that mean something here. Libraries ask for them to size their objects.

use super::super::arguments::typed;
use crate::model::{ClassExt, Slot, Storage, declared_spot};
use crate::process::options;
use crate::state::{Builtin, Handle, Result, Thread, Value};

pub fn find(name: &str) -> Option<Builtin> {
    Some(match name {
        "initialize" => |_, _| Ok(Slot::NULL),
        "getInternalFlagCount" => |_, _| Ok((flags().len() as i32).into()),
        "getAllFlagNames" => typed!(names()),
        "getFlags" => typed!(fill(names, flags)),
        _ => return None,
    })
}

fn flags() -> [(&'static str, Storage, Value); 9] {
    let (options, flag) = (options(), |name, is_on: bool| (name, Storage::Boolean, is_on.into()));
    let number = |name, number: usize| (name, Storage::Long, (number as i64).into());
    [
        flag("DisableExplicitGC", options.ignore_explicit_gc),
        flag("ExitOnOutOfMemoryError", options.exit_on_out_of_memory),
        flag("UseCompressedClassPointers", true),
        flag("UseCompressedOops", false),
        flag("UsePerfData", !options.hide_counters),
        number("MaxHeapSize", options.max_heap),
        number("MaxJavaStackTraceDepth", options.max_trace_depth),
        number("ObjectAlignmentInBytes", 8),
        number("ThreadStackSize", options.stack_size >> 10),
    ]
}

fn names(thread: &mut Thread) -> Result<Handle> {
    thread.new_strings(flags().map(|it| it.0))
}

/// Makes the flags with these names, or all, and counts them.
fn fill(thread: &mut Thread, names: Option<Handle>, results: Handle) -> Result<i32> {
    const CONSTRUCTOR: &str =
        "<init>(Ljava/lang/String;Ljava/lang/Object;ZZLcom/sun/management/VMOption$Origin;)V";
    let wanted: Option<Vec<_>> =
        names.map(|it| thread.elements(it).into_iter().flatten().map(Handle::text).collect());
    let chosen = flags()
        .into_iter()
        .filter(|it| wanted.as_ref().is_none_or(|names| names.iter().any(|name| name == it.0)));
    let origins = thread.initialized_class("com/sun/management/VMOption$Origin")?;
    let mut count = 0;
    for (name, storage, value) in chosen.take(results.length()) {
        let is_given = options().words.iter().any(|word| word.contains(name));
        let origin = origins.find_field(
            if is_given { "VM_CREATION" } else { "DEFAULT" },
            "Lcom/sun/management/VMOption$Origin;",
        );
        let origin = origin.and_then(|it| {
            Handle::at(origins.static_place(declared_spot(origins, it.position()).offset))
        });
        let arguments = [
            thread.new_string(name)?.into(),
            thread.boxed(Some(storage), value)?.into(),
            false.into(),
            false.into(),
            origin.into(),
        ];
        let flag = thread.construct("com/sun/management/internal/Flag", CONSTRUCTOR, &arguments)?;
        thread.set_element(results, count, flag);
        count += 1;
    }
    Ok(count as i32)
}
