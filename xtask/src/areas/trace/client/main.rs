//! `client SCENARIO OPTIONS`. xtask adds `fire_all` and builds this outside the workspace.

use std::time::{Duration, SystemTime};
use std::{env, fs, thread};

use vm_trace::{Engine, ThreadTrace};

mod trace {
    include!(concat!(env!("OUT_DIR"), "/trace.rs"));
}

fn main() -> Result<(), vm_trace::Error> {
    let [_, scenario, options] = &Vec::from_iter(env::args())[..] else { panic!("two arguments") };
    let builder = Engine::builder().components(trace::COMPONENTS).vm_args(env::args().skip(1));
    let engine = builder.options(options).build()?;
    let main = engine.attach_thread("main");
    match scenario.as_str() {
        "select" => trace::J9JCL.destinations().for_each(|bits| println!("{bits}")),
        "all" => {
            fire_all(&main);
            engine.snap_to(fs::File::create("snap.trc")?)?;
        }
        "threads" => thread::scope(|scope| {
            for name in ["one", "two", "three"] {
                let engine = &engine;
                scope.spawn(move || work(&engine.attach_thread(name)));
            }
        }),
        "flood" => {
            (0..20_000).for_each(|number| trace::Trc_JCL_sleep_Entry!(main, number, 0));
            let _ = engine.shutdown();
            println!("{}", engine.lost_records());
        }
        "abort" => {
            engine.snap_on_panic();
            (0..1000).for_each(|number| trace::Trc_JCL_sleep_Entry!(main, number, 0));
            panic!("on purpose");
        }
        _ => panic!("no such scenario"),
    }
    Ok(())
}

/// Writes records of every length up to three buffers, then for long enough that the low half of
/// the clock wraps. The latter carry the time of day.
fn work(thread: &ThreadTrace) {
    for length in 0..3000 {
        trace::Trc_Util_getDefineArgument_Exit!("x".repeat(length));
    }
    for _ in 0..25 {
        let now = SystemTime::UNIX_EPOCH.elapsed().expect("a time after 1970");
        trace::Trc_JCL_sleep_Entry!(thread, now.as_millis() as i64, 0);
        thread::sleep(Duration::from_millis(100));
    }
}
