//! A walk beside a bare loop over the same linked frames.

use std::convert::Infallible;
use std::hint::black_box;

use divan::{Bencher, Divan};
use vm_stackwalk::{Frame, Frames, MethodFlags, Step, WalkOptions, Walker};

struct Method {
    flags: MethodFlags,
}

struct Activation {
    method: &'static Method,
    pc: u16,
    caller: Option<&'static Activation>,
}

struct Cursor {
    current: &'static Activation,
    next: Option<&'static Activation>,
}

impl Frames for Cursor {
    type Method = &'static Method;
    type Class = ();
    type Error = Infallible;

    fn advance(&mut self) -> Result<Step, Infallible> {
        let Some(next) = self.next else { return Ok(Step::Bottom) };
        (self.current, self.next) = (next, next.caller);
        Ok(Step::Java)
    }

    fn frame(&self, _: u16) -> Frame<&'static Method> {
        Frame::new(self.current.method, self.current.pc).with_flags(self.current.method.flags)
    }

    fn class_of(&self, _: &&'static Method) {}
}

static ORDINARY: Method = Method { flags: MethodFlags::NONE };

fn stack(depth: u16) -> &'static Activation {
    let push =
        |caller, pc| Some(&*Box::leak(Box::new(Activation { method: &ORDINARY, pc, caller })));
    (0..depth).fold(None, push).expect("the depth is not zero")
}

/// Copies methods and offsets, and filters nothing.
#[inline(never)]
fn copy_frames(top: &'static Activation, out: &mut [(&'static Method, u16)]) -> usize {
    let (mut next, mut count) = (Some(top), 0);
    while let (Some(frame), Some(slot)) = (next, out.get_mut(count)) {
        *slot = (frame.method, frame.pc);
        (next, count) = (frame.caller, count + 1);
    }
    count
}

#[inline(never)]
fn walk_frames(top: &'static Activation, out: &mut [Frame<&'static Method>]) -> usize {
    let mut walker = Walker::new(Cursor { current: top, next: Some(top) }, WalkOptions::new());
    let max = out.len();
    walker.fill_in_frames(out, 0, max).unwrap_or_default()
}

const DEPTHS: [u16; 2] = [64, 1024];

fn main() {
    Divan::default().sample_size(500).sample_count(1000).config_with_args().main();
}

#[divan::bench(args = DEPTHS)]
fn bare(bencher: Bencher<'_, '_>, depth: u16) {
    let (top, mut pairs) = (stack(depth), vec![(&ORDINARY, 0); 1024]);
    bencher.bench_local(|| {
        assert_eq!(copy_frames(black_box(top), black_box(&mut pairs)), depth.into());
    });
}

#[divan::bench(args = DEPTHS)]
fn walk(bencher: Bencher<'_, '_>, depth: u16) {
    let (top, mut frames) = (stack(depth), vec![Frame::new(&ORDINARY, 0); 1024]);
    bencher.bench_local(|| {
        assert_eq!(walk_frames(black_box(top), black_box(&mut frames)), depth.into());
    });
}

#[divan::bench(args = DEPTHS)]
fn top(bencher: Bencher<'_, '_>, depth: u16) {
    let (top, mut frame) = (stack(depth), [Frame::new(&ORDINARY, 0)]);
    bencher.bench_local(|| assert_eq!(walk_frames(black_box(top), black_box(&mut frame)), 1));
}
