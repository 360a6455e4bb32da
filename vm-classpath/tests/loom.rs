//! Models of the list and of lazy entries, run by `cargo xtask loom`.

#![cfg(loom)]

use std::path::Path;
use std::sync::Arc;

use loom::thread;
use vm_classpath::{Bytes, ClassPath, Entry, EntryKind, LazyEntry, Result};

/// Holds one file, named as the entry is.
#[derive(Debug)]
struct One {
    name: &'static str,
    indexed: bool,
}

impl Entry for One {
    fn path(&self) -> &Path {
        Path::new(self.name)
    }

    fn read(&self, name: &[u8]) -> Result<Option<Bytes>> {
        Ok((name == self.name.as_bytes()).then(Bytes::new))
    }

    fn fixed_names(&self) -> Option<Box<dyn Iterator<Item = &[u8]> + '_>> {
        self.indexed.then(|| Box::new([self.name.as_bytes()].into_iter()) as _)
    }
}

fn model(run: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(2);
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
            let appenders = [One { name: "a", indexed: true }, One { name: "b", indexed }]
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
fn of_two_racing_duplicates_one_is_added() {
    model(|| {
        let path = Arc::new(ClassPath::new());
        let add = |path: &ClassPath| path.append_unique(Arc::new(One { name: "a", indexed: true }));
        let other = spawn(&path, add);
        assert_eq!(add(&path).xor(other.join().unwrap()), Some(0));
        assert_eq!(path.len(), 1);
    });
}

#[test]
fn racing_threads_use_the_same_opened_entry() {
    model(|| {
        let open = |_: &Path| Ok(One { name: "a", indexed: false });
        let lazy = Arc::new(LazyEntry::new("a", EntryKind::Custom, open));
        let address = |lazy: &LazyEntry| std::ptr::from_ref(lazy.resolve().unwrap()).addr();
        let threads = [spawn(&lazy, address), spawn(&lazy, address)];
        let [first, second] = threads.map(|thread| thread.join().unwrap());
        assert_eq!([first, second], [address(&lazy); 2]);
    });
}
