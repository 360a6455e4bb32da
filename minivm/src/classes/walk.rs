//! A stack as `vm-stackwalk` sees it.
#![allow(unsafe_code)]

use std::convert::Infallible;

use vm_cranelift::Inlined;
use vm_cranelift::host::Position;
use vm_stackwalk::{Frames, Step};

use crate::model::{CODE, Class, Method, MethodRef};
use crate::process::options;
use crate::state::{Activity, Frame, Holder, Thread, ThreadData};

/// A method, and an offset in it.
pub type JavaFrame = vm_stackwalk::Frame<MethodRef>;

/// A place in a stack, which moves towards the oldest frame. It is good while those frames last.
#[derive(Clone, Copy)]
pub struct Cursor {
    older: &'static [Frame],
    /// The next of a run of compiled frames.
    compiled: Option<Position>,
    /// What is left of one whose inlined frames come first.
    within: Option<Within>,
    current: Option<JavaFrame>,
    /// The current frame, unless that is compiled.
    pub interpreted: Option<&'static Frame>,
    /// The names under which the current frame may hold locks.
    pub holders: [Option<Holder>; 2],
    /// That of the frame that stands for the compiled ones.
    run: Option<Holder>,
}

#[derive(Clone, Copy)]
struct Within {
    inlined: Inlined<'static>,
    outermost: JavaFrame,
    holders: [Option<Holder>; 2],
}

impl Cursor {
    /// The thread is the running one, or is stopped.
    pub fn new(thread: &'static ThreadData) -> Self {
        let older = thread.stack.frames();
        Self {
            older,
            compiled: None,
            within: None,
            current: None,
            interpreted: None,
            holders: [None; 2],
            run: None,
        }
    }

    fn next_compiled(&mut self) -> Option<JavaFrame> {
        while self.within.is_none() {
            // SAFETY: the position is that of an upcall that has not returned, or of a caller of it.
            let frame = unsafe { CODE.get()?.frame(self.compiled.take()?) }?;
            let (compiled, site) = (frame.data(), frame.site());
            (self.compiled, self.interpreted, self.holders) =
                (Some(frame.caller()), None, [None; 2]);
            self.within = (!site.is_exit()).then(|| Within {
                inlined: site.inlined(),
                outermost: JavaFrame::new(compiled.method, site.offset().0 as u16),
                // A loop has taken over the locks of an interpreted frame.
                holders: [
                    Some(Holder(frame.pointer().0 as usize)),
                    compiled.loop_entry.and(self.run),
                ],
            });
        }
        if let Some((word, offset)) = self.within.as_mut()?.inlined.next() {
            return Some(JavaFrame::new(Method::from_word(word.0)?, offset.0 as u16));
        }
        let Within { outermost, holders, .. } = self.within.take()?;
        self.holders = holders;
        Some(outermost)
    }

    fn next_frame(&mut self) -> Option<JavaFrame> {
        loop {
            if let Some(compiled) = self.next_compiled() {
                return Some(compiled);
            }
            let frame = self.older.split_off_first()?;
            (self.interpreted, self.holders) = (Some(frame), [Some(frame.holder()), None]);
            match frame.activity() {
                Activity::Interpreted(method, _, site) => {
                    return Some(JavaFrame::new(method, site.offset));
                }
                Activity::Outside(it) if it.flags.is_native() => {
                    return Some(JavaFrame::native(it));
                }
                Activity::Outside(method) => return Some(JavaFrame::new(method, 0)),
                Activity::Compiled(position) => {
                    (self.compiled, self.run) = (Some(position), Some(frame.holder()))
                }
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
