//! The frames at the places where paths meet, and how another path is merged in (JVMS 4.10.2.2).

use alloc::vec::Vec;

use super::nesting::Nesting;
use crate::Result;
use crate::error::ensure;
use crate::flaw::CodeFlaw::Depths;
use crate::flaw::Site;
use crate::verify::context::Context;
use crate::verify::execute::Rules;
use crate::verify::frame::{Slots, Span};
use crate::verify::ty::Type;

/// The most words that the records of enclosing subroutines may take for one method: 128 MiB.
const MAX_NESTING_WORDS: usize = 1 << 26;

#[derive(Clone, Debug)]
pub(super) struct State {
    pub locals: Span,
    pub stack: Span,
    pub nesting: Nesting,
    pub construction: Construction,
    /// Whether it has changed since the code after it was last run.
    pub pending: bool,
    pub was_run: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Construction {
    pub this_uninitialized: bool,
    /// Whether an exception may have come out of the call that initialises `this`.
    pub failed: bool,
}

/// What a path brings to a join.
#[derive(Clone, Copy)]
pub(super) struct Arrival<'a> {
    pub locals: &'a [Type],
    pub stack: &'a [Type],
    pub nesting: &'a Nesting,
    pub construction: Construction,
}

pub(super) struct States<'a> {
    /// One for each join; `None` until it is reached.
    pub states: Vec<Option<State>>,
    pub slots: &'a mut Slots,
    rules: Rules,
    /// The locals that were stored last. The next join often has the same.
    last_locals: Span,
    nesting_words: usize,
    /// Whether code that has been run will run again with a type whose class no merge has loaded.
    pub widened_unloaded: bool,
}

impl<'a> States<'a> {
    pub fn new(joins: usize, slots: &'a mut Slots, rules: Rules) -> Self {
        slots.0.clear();
        Self {
            states: alloc::vec![None; joins],
            slots,
            rules,
            last_locals: Span::default(),
            nesting_words: 0,
            widened_unloaded: false,
        }
    }

    pub fn merge(&mut self, cx: &mut Context<'_>, join: usize, arrival: Arrival<'_>) -> Result<()> {
        cx.spend(arrival.locals.len() + arrival.stack.len() + arrival.nesting.size())?;
        let Some(mut state) = self.states[join].take() else {
            return self.first_arrival(join, arrival);
        };

        let stack = self.merge_stack(cx, state.stack, arrival.stack)?;
        let locals = self.merge_locals(cx, state.locals, arrival.locals)?;
        let construction = Construction {
            this_uninitialized: state.construction.this_uninitialized
                | arrival.construction.this_uninitialized,
            failed: state.construction.failed | arrival.construction.failed,
        };
        let changed =
            (stack, locals, construction) != (state.stack, state.locals, state.construction);
        if changed && state.was_run {
            self.widened_unloaded |= [(state.stack, arrival.stack), (state.locals, arrival.locals)]
                .into_iter()
                .flat_map(|(known, arriving)| self.slots.get(known).iter().zip(arriving))
                .any(|(&known, &arriving)| merge_loads_nothing(known, arriving));
        }
        let pending = state.nesting.merge(arrival.nesting) | changed | state.pending;
        self.states[join] = Some(State { locals, stack, construction, pending, ..state });
        Ok(())
    }

    fn first_arrival(&mut self, join: usize, arrival: Arrival<'_>) -> Result<()> {
        self.nesting_words += arrival.nesting.size();
        ensure!(
            self.nesting_words <= MAX_NESTING_WORDS,
            Verify,
            "the method's subroutines exceed the verifier's limit of 2^26 slots"
        );
        if self.slots.get(self.last_locals) != arrival.locals {
            self.last_locals = self.slots.store(arrival.locals)?;
        }
        self.states[join] = Some(State {
            locals: self.last_locals,
            stack: self.slots.store(arrival.stack)?,
            nesting: arrival.nesting.clone(),
            construction: arrival.construction,
            pending: true,
            was_run: false,
        });
        Ok(())
    }

    fn merge_stack(
        &mut self,
        cx: &mut Context<'_>,
        known: Span,
        arriving: &[Type],
    ) -> Result<Span> {
        let (depth, known_depth) = (arriving.len(), known.len());
        ensure!(depth == known_depth, Depths(depth, known_depth));
        // The top is looked at first, and then all slots are merged, as HotSpot does.
        if self.first_misfit(cx, known, arriving, (0..depth).rev())?.is_none() {
            return Ok(known);
        }
        let merged = self.slots.copy(known)?;
        for (slot, &found) in self.slots.0[merged.range()].iter_mut().zip(arriving).rev() {
            *slot = match cx.merge(*slot, found)? {
                Type::TOP => {
                    return Err(cx.mismatch(Site::Merge, *slot, found));
                }
                common => common,
            };
        }
        Ok(self.unless_equal(merged, known))
    }

    fn merge_locals(
        &mut self,
        cx: &mut Context<'_>,
        mut known: Span,
        arriving: &[Type],
    ) -> Result<Span> {
        known.end = known.start + known.len().min(arriving.len()) as u32;
        let Some(first) = self.first_misfit(cx, known, arriving, 0..known.len())? else {
            return Ok(known);
        };
        // From there on even the slots that fit are merged, and so their classes are loaded.
        let mut merged = self.slots.copy(known)?;
        for (slot, &found) in self.slots.0[merged.range()].iter_mut().zip(arriving).skip(first) {
            *slot = cx.merge(found, *slot)?;
        }
        while self.slots.get(merged).last() == Some(&Type::TOP) {
            merged.end -= 1;
        }
        Ok(self.unless_equal(merged, known))
    }

    /// The first of these positions at which the known type does not cover the arriving one.
    #[inline]
    fn first_misfit(
        &self,
        cx: &mut Context<'_>,
        known: Span,
        arriving: &[Type],
        positions: impl Iterator<Item = usize>,
    ) -> Result<Option<usize>> {
        let known = self.slots.get(known);
        for position in positions {
            let (found, expected) = (arriving[position], known[position]);
            let fits = match self.rules {
                Rules::Lenient => found == expected || expected == Type::TOP,
                _ => cx.is_assignable_by_inference(found, expected)?,
            };
            if !fits {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    /// Gives back the slots of a merge that changed nothing.
    fn unless_equal(&mut self, merged: Span, known: Span) -> Span {
        if self.slots.get(merged) != self.slots.get(known) {
            return merged;
        }
        self.slots.0.truncate(merged.start as usize);
        known
    }
}

/// Whether these become objects, or arrays of them, without a look at the known type's class.
fn merge_loads_nothing(known: Type, arriving: Type) -> bool {
    let has_class = known.element().class_name().is_some() && known.element() != Type::OBJECT;
    has_class && arriving.dimensions() > known.dimensions()
}
