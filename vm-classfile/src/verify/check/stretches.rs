//! The one pass over a method's code, from each declared frame to the next.

use super::literals::sound_elements;
use super::targets::Targets;
use crate::error::ensure;
use crate::flaw::CodeFlaw::*;
use crate::verify::execute::{Fetch, Flow, Machine, Window};
use crate::verify::frame::Observer;
use crate::verify::ty::Type;
use crate::{Error, Result};

/// Where a stretch has ended.
struct Stop {
    at: usize,
    /// Whether execution goes on there.
    is_reached: bool,
}

/// Runs all the code, and marks the starts of the instructions outside array literals.
/// `onward` is the code and at least the rest of a [`Window`].
///
/// It is inlined so that the machine lies in the stack frame, where reaching it takes no register.
#[inline(always)]
pub(super) fn run(
    machine: &mut Machine<'_, Targets<'_>>,
    onward: &[u8],
    starts: &mut [bool],
    mut observe: Option<&mut Observer<'_>>,
) -> Result<()> {
    let (mut from, mut frames) = (0, machine.driver.map.frames.iter());
    loop {
        let declared = frames.next();
        let end = declared.map_or(starts.len(), |frame| frame.offset());
        let marks = &mut starts[..end];
        let is_watched = observe.is_some() || machine.driver.handlers.may_cover_any(from..end);
        let Stop { at, is_reached } = if is_watched {
            run_watched(machine, from, onward, marks, observe.as_deref_mut())?
        } else {
            run_stretch::<false>(machine, from, onward, marks, None)?
        };
        // A scan then finds that the frame or the end of the code lies inside an instruction.
        ensure!(at <= end, CutInstruction);
        if at < end {
            let error = Error::from(NoFrameAfterJump(declared.is_some()));
            return Err(machine.blame(error, at));
        }
        match declared {
            Some(declared) => machine
                .driver
                .arrive(&mut machine.cx, &mut machine.frame, declared, is_reached)
                .map_err(|error| machine.blame(error, at))?,
            None if is_reached => {
                let last = starts.iter().rposition(|&is_start| is_start).unwrap_or(0);
                return Err(machine.blame(PastEnd.into(), last));
            }
            None => return Ok(()),
        }
        from = at;
    }
}

/// A loop of its own for the few stretches in which a handler or an observer sees each frame.
#[inline(never)]
fn run_watched(
    machine: &mut Machine<'_, Targets<'_>>,
    at: usize,
    onward: &[u8],
    starts: &mut [bool],
    observe: Option<&mut Observer<'_>>,
) -> Result<Stop> {
    run_stretch::<true>(machine, at, onward, starts, observe)
}

/// Runs from `at` to the end of the marks, or to a jump.
#[inline(always)]
fn run_stretch<const IS_WATCHED: bool>(
    machine: &mut Machine<'_, Targets<'_>>,
    mut at: usize,
    onward: &[u8],
    starts: &mut [bool],
    mut observe: Option<&mut Observer<'_>>,
) -> Result<Stop> {
    // With a length that is known to be small, the compiler drops the bounds checks in the loop.
    let end = usize::from(starts.len() as u16);
    let (starts, onward) = (&mut starts[..end], &onward[..end + size_of::<Window>() - 1]);
    while at < end
        && let Some(bytes) = onward[at..].first_chunk()
    {
        starts[at] = true;
        if let Some(observe) = &mut observe {
            observe(at, &machine.frame).map_err(|error| machine.blame(error, at))?;
        }
        let mut fetch = Fetch::new(at, bytes);
        let goes_on = run_one::<IS_WATCHED>(machine, &mut fetch, &onward[..end])
            .map_err(|error| machine.blame(error, at))?;
        at = fetch.end;
        if !goes_on {
            return Ok(Stop { at, is_reached: false });
        }
    }
    Ok(Stop { at, is_reached: true })
}

/// Runs an instruction, and checks all the places where it leads. Returns whether the next
/// instruction is among them. `stretch` is the code up to the next declared frame.
#[inline(always)]
fn run_one<const IS_WATCHED: bool>(
    machine: &mut Machine<'_, Targets<'_>>,
    fetch: &mut Fetch<'_>,
    stretch: &[u8],
) -> Result<bool> {
    let flow = machine.step(fetch)?;
    let Machine { cx, frame, driver, code, .. } = machine;
    let goes_on = match flow {
        // Handlers have seen the frame before the store.
        Flow::Stored => return Ok(true),
        Flow::Allocated if !IS_WATCHED => {
            let rest = stretch.get(fetch.end..).unwrap_or_default();
            fetch.end += sound_elements(rest, frame, cx.pool);
            true
        }
        Flow::Next | Flow::Allocated | Flow::Initialized(_) => true,
        Flow::Branch(target) | Flow::Goto(target) => {
            driver.jump(cx, frame, target)?;
            matches!(flow, Flow::Branch(_))
        }
        Flow::Switch => driver.switch(cx, frame, code, fetch.at).map(|()| false)?,
        Flow::Call(_) | Flow::Return(_) | Flow::Exit => false,
    };
    if IS_WATCHED {
        // If the call that initialises `this` throws, `this` stays unusable.
        let initializes_this = matches!(flow, Flow::Initialized(Type::UNINITIALIZED_THIS));
        driver.throw(cx, frame, fetch.at, initializes_this)?;
    }
    Ok(goes_on)
}
