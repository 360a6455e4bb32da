//! The methods that wait to be compiled.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use vm_classfile::CodeOffset;

use crate::model::{ClassExt, MethodRef, Op, is_code_cache_full};
use crate::process::options;
use crate::state::{Thread, java_vm};

/// A request that has waited this long is dropped unless the method still runs often. It is made
/// again if the method reaches its next limit.
const PATIENCE: Duration = Duration::from_millis(100);
/// What "often" is there, in runs for each millisecond.
const STILL_HOT: f32 = 1.0;

/// A method, or one of its loops.
#[derive(Clone, Copy)]
pub struct Task {
    pub method: MethodRef,
    pub loop_entry: Option<CodeOffset>,
}

pub struct Request {
    pub task: Task,
    /// The op that has reached its limit, and its count at that time.
    counter: Option<(&'static Op, u32)>,
    made: Instant,
    /// A global reference to the method's `Class` object, if that could be unloaded.
    keeper: Option<vm_jni::Ref>,
}

// SAFETY: all that it leads to is shared by all threads.
#[allow(unsafe_code)]
unsafe impl Send for Request {}

static WAITING: Mutex<Vec<Request>> = Mutex::new(Vec::new());
static HAS_GROWN: Condvar = Condvar::new();
static HAS_ANSWERED: Condvar = Condvar::new();
static START_COMPILERS: OnceLock<fn()> = OnceLock::new();

/// Takes requests from now on. Each starts the threads that answer them, if those are missing.
pub fn open(start_compilers: fn()) {
    START_COMPILERS.get_or_init(|| start_compilers);
}

pub fn is_open() -> bool {
    START_COMPILERS.get().is_some()
}

impl Thread {
    /// Asks for code, unless the method has that, waits for some, or cannot have any. Under `-Xbatch`
    /// it waits for the answer.
    pub fn request(
        &mut self,
        task @ Task { method, loop_entry }: Task,
        counter: Option<&'static Op>,
    ) {
        if !is_code_cache_full() && method.claim_compilation(loop_entry) {
            let mirror =
                || java_vm().globals().insert(self.object(self.mirror(method.class)).word());
            let keeper = method.class.record().mark.map(|_| mirror());
            let counter = counter.map(|op| (op, op.runs()));
            WAITING.lock().push(Request { task, counter, made: Instant::now(), keeper });
            START_COMPILERS.get().expect("it takes requests")();
            HAS_GROWN.notify_one();
        }
        if options().waits_for_compiler {
            self.blocked(|| {
                HAS_ANSWERED.wait_while(&mut WAITING.lock(), |_| method.is_being_compiled())
            });
        }
    }
}

impl Request {
    /// Waits for the one whose method runs most often.
    pub fn take() -> Self {
        let mut waiting = WAITING.lock();
        HAS_GROWN.wait_while(&mut waiting, |it| it.is_empty());
        let now = Instant::now();
        let rates = waiting.iter().map(|it| it.rate(now)).enumerate();
        let (hottest, _) = rates.max_by(|a, b| a.1.total_cmp(&b.1)).expect("there is one");
        waiting.swap_remove(hottest)
    }

    pub fn has_cooled(&self) -> bool {
        !options().waits_for_compiler
            && self.made.elapsed() > PATIENCE
            && self.rate(Instant::now()) < STILL_HOT
    }

    fn rate(&self, now: Instant) -> f32 {
        let runs = self.counter.map_or(0, |(op, before)| op.runs().saturating_sub(before));
        (runs + 1) as f32 / (1.0 + 1e3 * (now - self.made).as_secs_f32())
    }

    /// The caller must be running, so that no collection is under way.
    pub fn close(self, _: &Thread) {
        self.task.method.end_compilation();
        self.keeper.inspect(|&keeper| java_vm().globals().delete(keeper));
        // A waiter has either seen the end, or sleeps.
        drop(WAITING.lock());
        HAS_ANSWERED.notify_all();
    }
}
