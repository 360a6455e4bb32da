//! All that a simple collector reports: `cargo run --example simple -- gc.xml`.

use vm_gc_verbose::event::{Cause, CollectionEnd, CollectionKind, Heap, PauseEnd, PauseStart};
use vm_gc_verbose::{Agent, Error, Format, GcLog};

const HEAP_SIZE: u64 = 64 << 20;

fn main() -> Result<(), Error> {
    let agent = match std::env::args().nth(1) {
        Some(option) => Agent::file(Format::Xml, option.parse()?),
        None => Agent::stdout(Format::Xml),
    };
    let log = GcLog::builder().agent(agent).build()?;

    let mut objects: Vec<u64> = Vec::new();
    let mut used = 0;
    for size in (1..20_000).map(|n| n % 4096 * 16) {
        if used + size > HEAP_SIZE {
            log.report(PauseStart::new(Cause::allocation(size), Heap::new(used, HEAP_SIZE)));
            objects.drain(..objects.len() * 3 / 4);
            used = objects.iter().sum();
            log.report(CollectionEnd::new(CollectionKind::Global, Heap::new(used, HEAP_SIZE)));
            log.report(PauseEnd::new());
        }
        objects.push(size);
        used += size;
    }
    log.shutdown()
}
