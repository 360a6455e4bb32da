//! When a method or a loop is hot enough to be compiled.
//!
//! The interpreter counts each call and each turn of a loop in an op, and stops when that reaches its
//! limit. Each stop sets the next limit, so a request that comes to nothing is made again.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use vm_classfile::CodeOffset;

use super::requests::{self, Task};
use crate::model::{MethodRef, Op};
use crate::process::options;
use crate::state::Thread;

/// This many stops are let pass, so that a short program never starts a compiler.
const STOPS_BEFORE_COMPILING: u32 = 16;

fn may_compile() -> bool {
    static STOPS: AtomicU32 = AtomicU32::new(0);
    let is_warm = || STOPS.load(Relaxed) >= STOPS_BEFORE_COMPILING;
    requests::is_open() && (is_warm() || STOPS.fetch_add(1, Relaxed) >= STOPS_BEFORE_COMPILING)
}

impl Thread {
    /// The count of a method's calls has reached its limit.
    pub fn note_hot_method(&mut self, method: MethodRef, counter: &'static Op) {
        counter.stop_after(options().calls_to_compile);
        if may_compile() {
            self.request(Task { method, loop_entry: None }, Some(counter));
        }
    }

    /// The count of a loop's turns has reached its limit, and no code can take over.
    pub fn note_hot_loop(&mut self, method: MethodRef, header: CodeOffset, counter: &'static Op) {
        counter.stop_after(options().turns_to_compile());
        if may_compile() {
            // A method that is called again and again is better compiled whole. If a frame is still in
            // the loop after that, the loop gets its turn.
            let calls = method.program.get().map_or(0, |it| it.calls());
            let loop_entry = (calls <= 2 || method.is_settled()).then_some(header);
            self.request(Task { method, loop_entry }, Some(counter));
        }
    }
}
