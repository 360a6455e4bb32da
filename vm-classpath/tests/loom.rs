//! Models of the list, its index, lazy entries and the pool of descriptors, run by
//! `cargo xtask loom`. Each tries the interleavings with at most two preemptions.

#![cfg(loom)]

#[path = "it/build.rs"]
mod build;

use std::fs;
use std::path::Path;
use std::sync::Arc;

use loom::thread;
use vm_classpath::{Bytes, ClassPath, Entry, EntryKind, Jar, LazyEntry, Options, Result};

const MAX_PREEMPTIONS: usize = 2;

/// Holds a file for each letter of its name.
#[derive(Debug)]
struct Letters {
    name: &'static str,
    indexed: bool,
}

impl Entry for Letters {
    fn path(&self) -> &Path {
        Path::new(self.name)
    }

    fn read(&self, name: &[u8]) -> Result<Option<Bytes>> {
        Ok(self.name.as_bytes().chunks(1).any(|letter| letter == name).then(Bytes::new))
    }

    fn fixed_names(&self) -> Option<Box<dyn Iterator<Item = &[u8]> + '_>> {
        self.indexed.then(|| Box::new(self.name.as_bytes().chunks(1)) as _)
    }
}

fn model(run: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(MAX_PREEMPTIONS);
    builder.check(run);
}

fn spawn<S: Send + Sync + 'static, T: Send + 'static>(
    shared: &Arc<S>,
    run: impl FnOnce(&S) -> T + Send + 'static,
) -> thread::JoinHandle<T> {
    let shared = Arc::clone(shared);
    thread::spawn(move || run(&shared))
}

#[test]
fn a_reader_finds_the_names_of_every_entry_that_it_sees() {
    for indexed in [true, false] {
        model(move || {
            let path = Arc::new(ClassPath::new());
            let appenders = [Letters { name: "a", indexed: true }, Letters { name: "b", indexed }]
                .map(|entry| spawn(&path, |path| path.append(Arc::new(entry))));
            let reader = spawn(&path, |path| {
                for (position, entry) in path.entries().enumerate() {
                    let name = entry.path().to_str().unwrap();
                    assert_eq!(path.locate_resource(name).unwrap(), Some(position));
                }
            });
            let [a, b] = appenders.map(|appender| appender.join().unwrap());
            reader.join().unwrap();
            assert_eq!(path.locate_resource("a").unwrap(), Some(a));
            assert_eq!(path.locate_resource("b").unwrap(), Some(b));
        });
    }
}

#[test]
fn a_reader_loses_no_holder_while_the_index_grows() {
    model(|| {
        let path = Arc::new(ClassPath::new());
        let append =
            |path: &ClassPath, name| path.append(Arc::new(Letters { name, indexed: true }));
        append(&path, "a");
        // The writer must be the thread that loom runs first, or it tries only one order.
        let reader = spawn(&path, |path| {
            let seen = path.len();
            let holders = Vec::from_iter(path.find_resources("a").map(|it| it.unwrap().position));
            assert!(holders.len() >= seen && [0, 1, 2].starts_with(&holders), "{holders:?}");
            assert!(seen == 1 || path.locate_resource("c").unwrap() == Some(1));
        });
        // The first outgrows the table of four slots and starts a chain. The second extends that.
        append(&path, "abc");
        append(&path, "a");
        reader.join().unwrap();
    });
}

#[test]
fn racing_readers_get_their_bytes_and_leave_the_pool_within_its_budget() {
    let dir = tempfile::tempdir().unwrap();
    let root = dir.path().canonicalize().unwrap();
    let files = ["a", "b"].map(|name| build::Zip::new().stored("x", name).write(root.join(name)));
    model(move || {
        let options = Options::new().max_open_files(1);
        let jars = Arc::new(files.each_ref().map(|file| Jar::open(file, &options).unwrap()));
        let read = |jar: &Jar| jar.read(b"x").unwrap().unwrap();
        // Two race to reopen `a`, and so to close `b` under the third.
        let others = [0, 1].map(|jar| spawn(&jars, move |jars| read(&jars[jar])));
        assert_eq!(read(&jars[0]), "a");
        assert_eq!(others.map(|thread| thread.join().unwrap()), ["a", "b"]);

        let descriptors = fs::read_dir("/proc/self/fd").unwrap().flatten();
        let open = descriptors.filter_map(|it| it.path().read_link().ok());
        assert_eq!(open.filter(|file| file.starts_with(&root)).count(), 1);
    });
}

#[test]
fn of_two_racing_duplicates_one_is_added() {
    model(|| {
        let path = Arc::new(ClassPath::new());
        let add =
            |path: &ClassPath| path.append_unique(Arc::new(Letters { name: "a", indexed: true }));
        let other = spawn(&path, add);
        assert_eq!(add(&path).xor(other.join().unwrap()), Some(0));
        assert_eq!(path.len(), 1);
    });
}

#[test]
fn racing_threads_use_the_same_opened_entry() {
    model(|| {
        let open = |_: &Path| Ok(Letters { name: "a", indexed: false });
        let lazy = Arc::new(LazyEntry::new("a", EntryKind::Custom, open));
        let address = |lazy: &LazyEntry| std::ptr::from_ref(lazy.resolve().unwrap()).addr();
        let threads = [spawn(&lazy, address), spawn(&lazy, address)];
        let [first, second] = threads.map(|thread| thread.join().unwrap());
        assert_eq!([first, second], [address(&lazy); 2]);
    });
}
