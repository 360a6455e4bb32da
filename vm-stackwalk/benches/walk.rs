//! A walk beside a bare loop over the same linked frames. Prints lines of `name nanoseconds`.

use std::convert::Infallible;
use std::hint::black_box;
use std::time::{Duration, Instant};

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
fn bare(top: &'static Activation, out: &mut [(&'static Method, u16)]) -> usize {
    let (mut next, mut count) = (Some(top), 0);
    while let (Some(frame), Some(slot)) = (next, out.get_mut(count)) {
        *slot = (frame.method, frame.pc);
        (next, count) = (frame.caller, count + 1);
    }
    count
}

#[inline(never)]
fn walk(top: &'static Activation, out: &mut [Frame<&'static Method>]) -> usize {
    let mut walker = Walker::new(Cursor { current: top, next: Some(top) }, WalkOptions::new());
    let max = out.len();
    walker.fill_in_frames(out, 0, max).unwrap_or_default()
}

fn round(frames: usize, mut work: impl FnMut() -> usize) -> Duration {
    let start = Instant::now();
    (0..CALLS).for_each(|_| assert_eq!(black_box(work()), frames));
    start.elapsed()
}

const CALLS: u32 = 500;

fn main() {
    let depths = [64, 1024];
    let mut best = [[Duration::MAX; 3]; 2];
    let stacks = depths.map(stack);
    let mut pairs = vec![(&ORDINARY, 0); 1024];
    let mut frames = vec![Frame::new(&ORDINARY, 0); 1024];
    // The rounds take turns, so that a change in the machine's speed affects them alike.
    for _ in 0..200 {
        for ((depth, top), best) in depths.into_iter().zip(stacks).zip(&mut best) {
            let times = [
                round(depth.into(), || bare(black_box(top), black_box(&mut pairs))),
                round(depth.into(), || walk(black_box(top), black_box(&mut frames))),
                round(1, || walk(black_box(top), black_box(&mut frames[..1]))),
            ];
            best.iter_mut().zip(times).for_each(|(best, time)| *best = time.min(*best));
        }
    }
    for (depth, best) in depths.into_iter().zip(best) {
        for (name, time) in ["bare", "walk", "top"].into_iter().zip(best) {
            println!("{name}_{depth} {:.2}", time.as_secs_f64() * 1e9 / f64::from(CALLS));
        }
    }
}
