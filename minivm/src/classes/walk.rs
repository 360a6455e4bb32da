//! A stack as `vm-stackwalk` sees it.
#![allow(unsafe_code)]

use std::convert::Infallible;

use vm_cranelift::host::Position;
use vm_stackwalk::{Frames, Step};

use crate::model::{CODE, Class, MethodRef};
use crate::process::options;
use crate::state::{Activity, Frame, Thread, ThreadData};

/// A method, and an offset in it.
pub type JavaFrame = vm_stackwalk::Frame<MethodRef>;

/// A place in a stack, which moves towards the oldest frame. It is good while those frames last.
#[derive(Clone, Copy)]
pub struct Cursor {
    older: &'static [Frame],
    /// The next of a run of compiled frames.
    compiled: Option<Position>,
    current: Option<JavaFrame>,
    /// The current frame, unless that is compiled.
    pub interpreted: Option<&'static Frame>,
}

impl Cursor {
    /// The thread is the running one, or is stopped.
    pub fn new(thread: &'static ThreadData) -> Self {
        Self { older: thread.stack.frames(), compiled: None, current: None, interpreted: None }
    }

    /// How deep the stack is at the current frame. A run of compiled frames counts as one.
    pub fn depth(&self) -> usize {
        self.older.len() + 1
    }

    fn next_compiled(&mut self) -> Option<JavaFrame> {
        // SAFETY: the position is that of an upcall that has not returned, or of a caller of it.
        let frame = unsafe { CODE.get()?.frame(self.compiled.take()?) }?;
        (self.compiled, self.interpreted) = (Some(frame.caller()), None);
        Some(JavaFrame::new(*frame.data(), frame.site().offset().0 as u16))
    }

    fn next_frame(&mut self) -> Option<JavaFrame> {
        loop {
            if let Some(compiled) = self.next_compiled() {
                return Some(compiled);
            }
            let frame = self.older.split_off_first()?;
            self.interpreted = Some(frame);
            match frame.activity() {
                Activity::Interpreted(method, _, site) => {
                    return Some(JavaFrame::new(method, site.offset));
                }
                Activity::Outside(it) if it.flags.is_native() => {
                    return Some(JavaFrame::native(it));
                }
                Activity::Outside(method) => return Some(JavaFrame::new(method, 0)),
                Activity::Compiled(position) => self.compiled = Some(position),
                Activity::Boundary => {}
            }
        }
    }
}

/// Every frame, hidden or not.
impl Iterator for Cursor {
    type Item = JavaFrame;

    fn next(&mut self) -> Option<JavaFrame> {
        self.current = self.next_frame().map(|frame| frame.with_flags(frame.method().walk_flags));
        self.current
    }
}

impl Frames for Cursor {
    type Method = MethodRef;
    type Class = Class;
    type Error = Infallible;

    fn advance(&mut self) -> Result<Step, Infallible> {
        Ok(self.next().map_or(Step::Bottom, |_| Step::Java))
    }

    fn frame(&self, _inline_depth: u16) -> JavaFrame {
        self.current.expect("it has advanced to a frame")
    }

    fn class_of(&self, method: &MethodRef) -> Class {
        method.class
    }

    fn shows_hidden_frames(&self) -> bool {
        options().show_hidden_frames
    }
}

impl Thread {
    pub fn cursor(&self) -> Cursor {
        Cursor::new(self.data())
    }

    /// The methods below the newest frames, without those that only pass a call on.
    pub fn callers(&self, skipped: usize) -> impl Iterator<Item = MethodRef> + use<> {
        use vm_classfile::VmAnnotations;
        let is_plumbing = |method: MethodRef| {
            let is_accessor = |it: Class| it.name() == "jdk/internal/reflect/MethodAccessorImpl";
            let may_reflect = method.walk_flags.intersects(vm_stackwalk::MethodFlags::REFLECTION);
            method.annotations.contains(VmAnnotations::COMPILED_LAMBDA_FORM)
                || may_reflect
                    && method.class.name() == "java/lang/reflect/Method"
                    && method.name() == "invoke"
                || may_reflect && method.class.ancestry().any(is_accessor)
        };
        self.cursor()
            .skip(skipped)
            .map(JavaFrame::into_method)
            .filter(move |&method| !is_plumbing(method))
    }
}
