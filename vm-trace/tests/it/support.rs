use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use vm_trace::catalog::Catalog;
use vm_trace::format::{Record, Trace};
use vm_trace::{Engine, EngineBuilder, Value};

use crate::trace;

pub static CATALOG: LazyLock<Catalog> =
    LazyLock::new(|| Catalog::parse(trace::CATALOG, "demo").unwrap());

/// A turn with the demo components, which serve one engine at a time, and a directory for files.
pub struct Turn {
    directory: tempfile::TempDir,
    _lock: MutexGuard<'static, ()>,
}

impl Turn {
    pub fn take() -> Self {
        static LOCK: Mutex<()> = Mutex::new(());
        let _lock = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        Self { directory: tempfile::tempdir().unwrap(), _lock }
    }

    pub fn path(&self) -> &Path {
        self.directory.path()
    }

    /// `DIR` in the options stands for the directory.
    pub fn builder(&self, options: &str) -> EngineBuilder {
        let options = options.replace("DIR", self.path().to_str().unwrap());
        Engine::builder()
            .components(trace::COMPONENTS)
            .options(&options)
            .dump_directory(self.path())
    }

    pub fn engine(&self, options: &str) -> Engine {
        self.builder(options).build().unwrap()
    }

    /// The files whose names begin so, sorted.
    pub fn files(&self, prefix: &str) -> Vec<std::path::PathBuf> {
        let entries = self.path().read_dir().unwrap().map(Result::unwrap);
        let wanted =
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
        let mut paths: Vec<_> = wanted.map(|entry| entry.path()).collect();
        paths.sort();
        paths
    }

    pub fn read(&self, prefix: &str) -> Contents {
        Contents::of(Trace::open(self.files(prefix)).unwrap())
    }
}

pub struct Contents {
    pub records: Vec<Record<'static>>,
    pub warnings: Vec<String>,
}

impl Contents {
    pub fn of(mut trace: Trace) -> Self {
        let mut records = trace.records(&CATALOG);
        Self {
            records: records.by_ref().map(Result::unwrap).collect(),
            warnings: records.warnings().iter().map(ToString::to_string).collect(),
        }
    }

    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        Self::of(Trace::from_bytes(bytes).unwrap())
    }

    pub fn of_snap(engine: &Engine) -> Self {
        let mut bytes = Vec::new();
        engine.snap_to(&mut bytes).unwrap();
        Self::of_bytes(bytes)
    }

    fn of_tracepoints(&self) -> impl Iterator<Item = &Record<'static>> {
        self.records.iter().filter(|record| record.component() != "dg")
    }

    pub fn messages(&self) -> Vec<String> {
        self.of_tracepoints().map(Record::message).collect()
    }

    /// The first argument of each record.
    pub fn numbers(&self) -> Vec<i64> {
        let number = |record: &Record<'_>| match record.values().next() {
            Some(Value::Signed(number)) => number,
            Some(Value::Unsigned(number)) => number as i64,
            _ => panic!("no number in {record:?}"),
        };
        self.of_tracepoints().map(number).collect()
    }

    pub fn lost(&self) -> u64 {
        self.records.iter().filter_map(Record::lost_records).sum()
    }
}

/// A writer whose bytes the test can look at.
#[derive(Clone, Default)]
pub struct Shared(pub Arc<Mutex<Vec<u8>>>);

impl Shared {
    pub fn bytes(&self) -> Vec<u8> {
        self.0.lock().unwrap().clone()
    }

    pub fn text(&self) -> String {
        String::from_utf8(self.bytes()).unwrap()
    }
}

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
