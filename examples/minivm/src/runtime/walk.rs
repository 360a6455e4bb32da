//! The stack as `vm-stackwalk` sees it.

use std::convert::Infallible;

use vm_classfile::CodeOffset;
use vm_stackwalk::{Frames, MAX_TRACE_DEPTH, MethodFlags, StackTraceElement, Step, capture};

use super::{Activity, Frame};
use crate::classes::{ClassRef, MethodRef, Site};
use crate::jit::CompiledFrames;
use crate::vm::Vm;

/// A method and an offset in it.
pub type JavaFrame = vm_stackwalk::Frame<MethodRef>;

/// A place in the stack, which moves towards its oldest frame.
pub struct Cursor<'a> {
    pub frames: &'a [Frame],
    pub position: Position,
}

#[derive(Clone, Copy)]
pub struct Position {
    /// The current frame. Before the first step, it is one past the newest.
    index: usize,
    /// If that stands for compiled frames: the current one's instruction, and those below it.
    compiled: Option<(&'static Site, CompiledFrames)>,
}

impl Frames for Cursor<'_> {
    type Method = MethodRef;
    type Class = ClassRef;
    type Error = Infallible;

    fn advance(&mut self) -> Result<Step, Infallible> {
        let Position { index, compiled } = &mut self.position;
        *compiled = compiled.and_then(|(_, below)| below.split());
        while compiled.is_none() {
            let Some(older) = index.checked_sub(1) else { return Ok(Step::Bottom) };
            *index = older;
            let Activity::Compiled(frames) = self.frames[older].activity else { break };
            *compiled = frames.split();
        }
        Ok(Step::Java)
    }

    fn frame(&self, _inline_depth: u16) -> JavaFrame {
        let Position { index, compiled } = self.position;
        let Frame { method, offset, activity, .. } = self.frames[index];
        let (method, offset) =
            compiled.map_or((method, offset), |(site, _)| (site.method, site.instruction.offset));
        let frame = match activity {
            Activity::Native => JavaFrame::native(method),
            _ => JavaFrame::new(method, offset.0 as u16),
        };
        let hidden =
            if method.class.handle().is_hidden() { MethodFlags::HIDDEN } else { MethodFlags::NONE };
        frame.with_flags(MethodFlags::from_names(method.class.name(), method.file.name()) | hidden)
    }

    fn class_of(&self, method: &MethodRef) -> ClassRef {
        method.class
    }
}

impl Vm {
    pub fn cursor(&self) -> Cursor<'_> {
        let position = Position { index: self.stack.frames.len(), compiled: None };
        Cursor { frames: &self.stack.frames, position }
    }

    /// The method of the frame that has this many newer ones.
    pub fn method_at_depth(&self, depth: usize) -> Option<MethodRef> {
        let mut cursor = self.cursor();
        let is_there = (0..=depth).all(|_| matches!(cursor.advance(), Ok(Step::Java)));
        is_there.then(|| *cursor.frame(0).method())
    }

    /// The frames of a stack trace, without those that are constructing a throwable of this class.
    pub fn backtrace(&self, throwable: Option<ClassRef>) -> Vec<JavaFrame> {
        let is_instance_of = |class| throwable.is_some_and(|own| self.is_assignable(own, class));
        let mut frames = Vec::new();
        capture(self.cursor(), is_instance_of, &mut frames, MAX_TRACE_DEPTH)
            .expect("the stack is walkable, and a Vec is never full");
        frames
    }

    /// A frame with its names and its line.
    pub fn trace_element(&self, frame: &JavaFrame) -> StackTraceElement<String> {
        let (class, method) = (frame.method().class, frame.method().file);
        let element = StackTraceElement::new(class.to_string(), method.name().to_string())
            .file(class.file().source_file().map(|file| file.to_string()))
            .line(Self::line_of(frame));
        match self.module_of(class) {
            Some(module) => element.jdk_module(module, None),
            None => element.built_in_loader("app".into()),
        }
    }

    /// A frame's line as Java has it: -1 if it is unknown, and -2 in a native method.
    pub fn line_of(frame: &JavaFrame) -> i32 {
        let Some(offset) = frame.offset() else { return -2 };
        let code = frame.method().file.code();
        code.and_then(|code| code.line_at(CodeOffset(offset.into()))).map_or(-1, i32::from)
    }
}
