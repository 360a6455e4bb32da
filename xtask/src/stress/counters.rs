//! Published counters, read from their file as `jstat` would while all threads add to them.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use vm_classpath::sweep::Counters;
use vm_perf::{Counter, Registry, Snapshot, Timer, Unit, Value, Variability};

use super::program::{Fate, Program};
use super::totals::Totals;

/// The total that the counters of loads must match.
pub const LOADS: &str = "racing loads";

pub struct Counting {
    pub registry: Registry,
    pub of_sweeps: Counters,
    pub loads: Counter,
    pub load_timer: Timer,
    file: PathBuf,
}

impl Counting {
    pub fn start(directory: &Path) -> Result<Self> {
        let registry = Registry::builder().publish_in(directory).build();
        let file = registry.path().with_context(|| format!("{:?}", registry.errors()))?.to_owned();
        Ok(Self {
            of_sweeps: Counters::new(&registry),
            loads: registry.counter("stress.loads", Unit::Events),
            load_timer: registry.timer("stress.loadTime").events("stress.timedLoads").build(),
            registry,
            file,
        })
    }

    /// Each call reads the file, in which no counter may have vanished or gone back.
    pub fn watcher(&self) -> impl FnMut() -> Result<Totals> + Send {
        let mut earlier = Snapshot::default();
        move || {
            let now = Snapshot::read(&self.file)?;
            for entry in earlier.entries() {
                if let (Variability::Monotonic, &Value::Number(was)) =
                    (entry.variability(), entry.value())
                {
                    let (name, is) = (entry.name(), now.number(entry.name()));
                    ensure!(is >= Some(was), "{name} went from {was} to {is:?}");
                }
            }
            earlier = now;
            Ok(Totals::from([("readings of the counter file", 1)]))
        }
    }

    pub fn check(&self, program: &Program, sweeps: u64, totals: &Totals) -> Result<()> {
        let count =
            |fates: &[Fate]| program.classes().filter(|it| fates.contains(&it.fate)).count();
        let failures = count(&[Fate::BackendFails, Fate::BackendPanics]) as u64;
        let loaded = count(&[Fate::Fine, Fate::IllTyped]) as u64 + failures;
        let methods = program.classes().filter(|it| it.reaches_backend()).map(|it| it.methods);

        let file = Snapshot::read(&self.file)?;
        for (name, expected) in [
            ("stress.loads", totals.get(LOADS)),
            ("stress.timedLoads", totals.get(LOADS)),
            ("java.cls.loadedClasses", sweeps * loaded),
            ("sun.ci.totalCompiles", sweeps * methods.sum::<u64>()),
            ("sun.ci.totalBailouts", sweeps * failures),
        ] {
            let found = file.number(name);
            ensure!(found == Some(expected as i64), "{name} is {found:?}, not {expected}");
        }
        ensure!(self.registry.errors().is_empty(), "{:?}", self.registry.errors());
        Ok(())
    }
}
