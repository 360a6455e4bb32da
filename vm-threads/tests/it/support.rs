use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use vm_threads::simple::{Object, SimpleVm};
use vm_threads::{Handle, Status};

pub type Thread = vm_threads::Thread<SimpleVm>;
pub type Threads = vm_threads::Threads<SimpleVm>;

/// Runs `code` on a thread named `main` of a new VM.
pub fn on_main<R>(code: impl FnOnce(&mut Thread) -> R) -> R {
    Threads::new().attach("main".into()).unwrap().enter(code)
}

pub fn until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed().as_secs() < 60, "it never happens");
        thread::sleep(Duration::from_micros(200));
    }
}

pub fn synchronized<R>(thread: &mut Thread, on: &Object, code: impl FnOnce(&mut Thread) -> R) -> R {
    thread.lock(on);
    let result = code(thread);
    thread.unlock(on).unwrap();
    result
}

pub struct Started<R> {
    pub handle: Handle<SimpleVm>,
    result: JoinHandle<R>,
}

/// Starts a thread, and returns once it has `status`.
pub fn start<R: Send + 'static>(
    main: &Thread,
    name: &str,
    status: Status,
    code: impl FnOnce(&mut Thread) -> R + Send + 'static,
) -> Started<R> {
    let mut attachment = main.threads().attach(name.into()).unwrap();
    let handle = attachment.handle().clone();
    let result = thread::spawn(move || attachment.enter(code));
    until(|| handle.status() == status);
    Started { handle, result }
}

impl<R> Started<R> {
    pub fn join(self) -> R {
        self.result.join().unwrap()
    }
}
