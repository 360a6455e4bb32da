//! Telling the listeners of a collector's bean of each collection.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::memory::{collector_bean, describe_collection};
use super::runtime::milliseconds;
use crate::heap::{Collection, await_news, subscribe};
use crate::process::process;
use crate::state::{Handle, Result, Thread, Value};

/// A bean has got its first listener. It ignores what it is told while it has none.
pub fn start(thread: &mut Thread) -> Result<()> {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    if HAS_STARTED.swap(true, Relaxed) {
        return Ok(());
    }
    subscribe();
    thread.start_service("Notification Thread", serve)
}

fn serve(thread: &mut Thread, _: Handle) -> Result<()> {
    loop {
        for collection in thread.blocked(await_news) {
            // A listener's failure, or a full heap, costs only this notice.
            thread.scope(|thread| {
                _ = tell(thread, collection).map_err(|thrown| thread.catch(thrown))
            });
        }
    }
}

fn tell(thread: &mut Thread, collection: Collection) -> Result<Value> {
    const TEXT: &str = "Ljava/lang/String;";
    let bean = collector_bean(thread, collection.is_full)?;
    let builder =
        thread.call(bean, "getGcInfoBuilder()Lcom/sun/management/internal/GcInfoBuilder;", &[])?;
    let action = if collection.is_full { "end of major GC" } else { "end of minor GC" };
    let date = (process().start_date + collection.end).duration_since(std::time::UNIX_EPOCH);
    let arguments = [
        Value::Plain(milliseconds(date.unwrap_or_default())),
        thread.field(bean, "name").into(),
        thread.new_string(action)?.into(),
        thread.new_string(collection.cause)?.into(),
        describe_collection(thread, builder, collection)?.into(),
    ];
    let create = format!("createGCNotification(J{TEXT}{TEXT}{TEXT}Lcom/sun/management/GcInfo;)V");
    thread.call(bean, &create, &arguments)
}
