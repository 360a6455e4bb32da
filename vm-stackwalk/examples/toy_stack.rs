//! Adapts an interpreter's linked frames, and prints a stack trace.

use std::convert::Infallible;

use vm_stackwalk::{Error, Frame, Frames, MethodFlags, StackTraceElement, Step};
use vm_stackwalk::{WalkOptions, Walker, line_number};

struct Method {
    class: &'static str,
    name: &'static str,
    flags: MethodFlags,
    lines: &'static [(u16, u16)],
}

struct Activation<'a> {
    method: &'a Method,
    pc: u16,
    caller: Option<&'a Activation<'a>>,
}

struct Cursor<'a> {
    current: &'a Activation<'a>,
    next: Option<&'a Activation<'a>>,
}

impl<'a> Frames for Cursor<'a> {
    type Method = &'a Method;
    type Class = &'static str;
    type Error = Infallible;

    fn advance(&mut self) -> Result<Step, Infallible> {
        let Some(next) = self.next else { return Ok(Step::Bottom) };
        (self.current, self.next) = (next, next.caller);
        Ok(Step::Java)
    }

    fn frame(&self, _inline_depth: u16) -> Frame<&'a Method> {
        Frame::new(self.current.method, self.current.pc).with_flags(self.current.method.flags)
    }

    fn class_of(&self, method: &&'a Method) -> &'static str {
        method.class
    }
}

fn main() -> Result<(), Error> {
    let main = Method { class: "Toy", name: "main", flags: MethodFlags::NONE, lines: &[(0, 3)] };
    let work = Method { name: "work", lines: &[(0, 8), (5, 9)], ..main };
    let bottom = Activation { method: &main, pc: 2, caller: None };
    let top = Activation { method: &work, pc: 6, caller: Some(&bottom) };
    for frame in Walker::new(Cursor { current: &top, next: Some(&top) }, WalkOptions::new()) {
        let frame = frame?;
        let Method { class, name, lines, .. } = **frame.method();
        let line = frame.offset().and_then(|pc| line_number(lines.iter().copied(), pc));
        let element = StackTraceElement::new(class, name).file("Toy.java");
        println!("at {}", element.line(line.map_or(-1, i32::from)));
    }
    Ok(())
}
