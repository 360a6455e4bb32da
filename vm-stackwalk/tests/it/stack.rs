//! A stack for tests, whose cursor objects to any question that it should not be asked.

use vm_stackwalk::{Frame, Frames, LiveFrames, LivePart, MethodFlags, Step, WalkOptions, Walker};

/// A method is a number, and its class is its tens.
pub type Method = u32;

#[derive(Clone, Debug)]
pub enum Physical {
    /// The innermost inlined method first.
    Java(Vec<Frame<Method>>),
    Other(Step),
    Throws,
}

pub fn flagged(method: Method, flags: MethodFlags) -> Physical {
    Physical::Java(vec![Frame::new(method, 0).with_flags(flags)])
}

pub fn plain(methods: impl IntoIterator<Item = Method>) -> Vec<Physical> {
    methods.into_iter().map(|method| flagged(method, MethodFlags::NONE)).collect()
}

#[derive(Debug, Default)]
pub struct Cursor<'a> {
    /// The newest frame first.
    pub stack: &'a [Physical],
    pub steps: usize,
    pub shows_hidden: bool,
    /// The current frame must not be read until the next step.
    pub stale: bool,
    /// The values of this method cannot be read.
    pub unreadable: Option<Method>,
}

pub fn cursor(stack: &[Physical]) -> Cursor<'_> {
    Cursor { stack, ..Cursor::default() }
}

pub fn walker(stack: &[Physical]) -> Walker<Cursor<'_>> {
    Walker::new(cursor(stack), WalkOptions::new())
}

/// The methods of the next batch.
pub fn batch(walker: &mut Walker<Cursor<'_>>, max: usize) -> Vec<Method> {
    let mut frames = Vec::new();
    assert_eq!(walker.fill_in_frames(&mut frames, 0, max).unwrap(), frames.len());
    frames.into_iter().map(Frame::into_method).collect()
}

impl Cursor<'_> {
    fn current(&self) -> &[Frame<Method>] {
        assert!(!self.stale, "read a stale frame");
        let Physical::Java(frames) = &self.stack[self.steps - 1] else { panic!("no Java frame") };
        frames
    }
}

impl Frames for Cursor<'_> {
    type Method = Method;
    type Class = u32;
    type Error = &'static str;

    fn advance(&mut self) -> Result<Step, &'static str> {
        assert!(self.steps <= self.stack.len(), "advanced past the bottom");
        self.steps += 1;
        self.stale = false;
        match self.stack.get(self.steps - 1) {
            Some(Physical::Java(_)) => Ok(Step::Java),
            Some(Physical::Other(step)) => Ok(*step),
            Some(Physical::Throws) => Err("thrown"),
            None => Ok(Step::Bottom),
        }
    }

    fn frame(&self, inline_depth: u16) -> Frame<Method> {
        self.current()[usize::from(self.inlined_methods() - inline_depth)]
    }

    fn class_of(&self, method: &Method) -> u32 {
        method / 10
    }

    fn inlined_methods(&self) -> u16 {
        (self.current().len() - 1) as u16
    }

    fn shows_hidden_frames(&self) -> bool {
        self.shows_hidden
    }
}

impl LiveFrames for Cursor<'_> {
    type Value = (Method, usize);

    fn value_count(&mut self, _: u16, part: LivePart) -> Result<usize, &'static str> {
        Ok(match part {
            LivePart::Locals => 2,
            LivePart::Operands => 0,
            LivePart::Monitors => 1,
        })
    }

    fn value(&mut self, depth: u16, _: LivePart, index: usize) -> Result<Self::Value, Self::Error> {
        let method = self.frame(depth).into_method();
        if self.unreadable == Some(method) { Err("out of memory") } else { Ok((method, index)) }
    }

    fn is_compiled(&self) -> bool {
        self.inlined_methods() > 0
    }
}
