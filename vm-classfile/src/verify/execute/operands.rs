//! The operand stack and the locals.

use super::{Driver, Flow, Machine, Rules};
use crate::descriptor::ValueKind;
use crate::error::ensure;
use crate::flaw::CodeFlaw::*;
use crate::flaw::{self, Operand, Site, TypeName, Wanted};
use crate::verify::ty::Type;
use crate::{Error, Result};

impl<D: Driver> Machine<'_, D> {
    /// Pushes one slot.
    #[inline(always)]
    pub(super) fn push(&mut self, ty: Type) -> Result<()> {
        let frame = &mut self.frame;
        let Some(slot) = frame.stack.get_mut(frame.depth) else {
            return Err(overflow(frame.stack.len()));
        };
        *slot = ty;
        frame.depth += 1;
        Ok(())
    }

    /// Pushes a value of any size.
    #[inline(always)]
    pub(super) fn push_value(&mut self, ty: Type) -> Result<()> {
        self.push(ty)?;
        if ty.is_wide() { self.push(ty.high_half()) } else { Ok(()) }
    }

    /// Pops one slot.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Result<Type> {
        let top = self.frame.depth.wrapping_sub(1);
        let Some(&ty) = self.frame.stack.get(top) else { return Err(underflow()) };
        self.frame.depth = top;
        Ok(ty)
    }

    #[inline(always)]
    pub(super) fn pop_exactly(&mut self, expected: Type) -> Result<()> {
        let found = self.pop()?;
        if found == expected { Ok(()) } else { Err(self.mismatch(Operand::Plain, expected, found)) }
    }

    #[inline(always)]
    pub(super) fn pop_if(
        &mut self,
        expected: Wanted,
        fits: impl FnOnce(Type) -> bool,
    ) -> Result<Type> {
        let found = self.pop()?;
        if fits(found) { Ok(found) } else { Err(self.unfit(Operand::Plain, expected, found)) }
    }

    #[inline(always)]
    pub(super) fn pop_primitive(&mut self, ty: Type) -> Result<()> {
        if ty.is_wide() {
            let found = self.pop()?;
            if found != ty.high_half() {
                return Err(self.no_second_half(ty, found));
            }
        }
        self.pop_exactly(ty)
    }

    /// Pops one slot that may stand for `expected`.
    #[inline(always)]
    pub(super) fn pop_assignable(&mut self, expected: Type) -> Result<Type> {
        let found = self.pop()?;
        self.require(Operand::Plain, found, expected)?;
        Ok(found)
    }

    /// Pops a value of any size that may stand for `expected`.
    #[inline(always)]
    pub(super) fn pop_value(&mut self, expected: Type) -> Result<()> {
        if expected.is_wide() {
            self.pop_exactly(expected.high_half())?;
            self.pop_exactly(expected)
        } else {
            self.pop_assignable(expected).map(drop)
        }
    }

    /// Pops an object of which only the identity is used. Inference wants it initialised.
    #[inline]
    pub(super) fn pop_identity(&mut self) -> Result<()> {
        let strict = self.driver.rules() == Rules::Inference;
        let fits =
            |ty: Type| if strict { ty.is_reference() } else { ty.is_reference_or_uninitialized() };
        self.pop_if(Wanted::Reference, fits).map(drop)
    }

    #[inline(always)]
    pub(super) fn require(&mut self, what: Operand, found: Type, expected: Type) -> Result<()> {
        if found == expected { Ok(()) } else { self.require_subtype(what, found, expected) }
    }

    #[inline(never)]
    fn require_subtype(&mut self, what: Operand, found: Type, expected: Type) -> Result<()> {
        if self.fits(found, expected)? { Ok(()) } else { Err(self.mismatch(what, expected, found)) }
    }

    #[inline]
    pub(super) fn fits(&mut self, found: Type, expected: Type) -> Result<bool> {
        match self.driver.rules() {
            Rules::Checking => self.cx.is_assignable(found, expected),
            Rules::Inference => self.cx.is_assignable_by_inference(found, expected),
            Rules::Lenient => {
                Ok(found == expected || found.is_reference() && expected.is_reference())
            }
        }
    }

    /// Checks that the top `count` slots, and the `under` slots below them, each are whole values.
    /// Returns the position of the lowest.
    #[inline(always)]
    fn whole_values(&self, count: usize, under: usize) -> Result<usize> {
        let operands = self.frame.operands();
        let Some(bottom) = operands.len().checked_sub(count + under) else {
            return Err(underflow());
        };
        let splits = operands[bottom].is_high_half() || operands[bottom + under].is_high_half();
        let unusable =
            self.driver.rules() == Rules::Checking && operands[bottom..].contains(&Type::TOP);
        if splits || unusable {
            return Err(self.immovable(bottom, under));
        }
        Ok(bottom)
    }

    #[inline(always)]
    pub(super) fn discard(&mut self, count: usize) -> Result<()> {
        self.frame.depth = self.whole_values(count, 0)?;
        Ok(())
    }

    /// Copies the top `count` slots to below the `under` slots beneath them.
    #[inline(always)]
    pub(super) fn duplicate(&mut self, count: usize, under: usize) -> Result<()> {
        let top = self.frame.stack.get(self.frame.depth.wrapping_sub(1));
        if let (1, 0, Some(&object)) = (count, under, top)
            && object.is_reference_or_uninitialized()
        {
            return self.push(object);
        }
        let bottom = self.whole_values(count, under)?;
        for copied in bottom + under..bottom + under + count {
            self.push(self.frame.stack[copied])?;
        }
        if under > 0 {
            self.frame.stack[bottom..bottom + under + count].rotate_right(count);
        }
        Ok(())
    }

    pub(super) fn swap(&mut self) -> Result<()> {
        let bottom = self.whole_values(1, 1)?;
        self.frame.stack.swap(bottom, bottom + 1);
        Ok(())
    }

    /// The type of a local that must hold a value of this kind.
    #[inline(always)]
    pub(super) fn local(&mut self, slot: usize, kind: ValueKind) -> Result<Type> {
        let found = self.local_slot(slot)?;
        let expected = Type::of_kind(kind);
        if kind == ValueKind::Reference {
            if !found.is_reference_or_uninitialized() {
                return Err(self.wrong_local(slot, Wanted::Reference, found));
            }
        } else if found != expected {
            return Err(self.wrong_primitive(slot, expected, found));
        } else if expected.is_wide() {
            // A store into the second half leaves the first as it was.
            let second = self.local_slot(slot + 1).map_err(|_| NoLocal(slot, slot + 1))?;
            ensure!(second == expected.high_half(), HalfOverwritten(slot, self.is_set(slot + 1)));
        }
        Ok(found)
    }

    #[inline(always)]
    fn local_slot(&mut self, slot: usize) -> Result<Type> {
        let position = self.driver.access(slot);
        self.frame.locals.get(position).copied().ok_or_else(|| no_such_local(slot))
    }

    #[inline(always)]
    pub(super) fn load(&mut self, slot: usize, kind: ValueKind) -> Result<()> {
        let ty = self.local(slot, kind)?;
        if kind.slots() == 2 { self.push_value(ty) } else { self.push(ty) }
    }

    #[inline(always)]
    pub(super) fn store(&mut self, at: usize, slot: usize, kind: ValueKind) -> Result<Flow> {
        self.driver.before_change(&mut self.cx, &self.frame, at, None)?;
        let ty = match kind {
            ValueKind::Reference => self.pop_if(Wanted::Reference, |ty| {
                ty.is_reference_or_uninitialized() || ty.subroutine().is_some()
            })?,
            _ => self.pop_primitive(Type::of_kind(kind)).map(|()| Type::of_kind(kind))?,
        };
        self.set_local(slot, ty)?;
        if kind.slots() == 2 {
            self.set_local(slot + 1, ty.high_half()).map_err(|_| NoLocal(slot, slot + 1))?;
        }
        Ok(Flow::Stored)
    }

    #[inline(always)]
    fn set_local(&mut self, slot: usize, ty: Type) -> Result<()> {
        let (position, frame) = (self.driver.access(slot), &mut self.frame);
        let Some(local) = frame.locals.get_mut(position) else { return Err(no_such_local(slot)) };
        frame.version = frame.version.wrapping_add(u32::from(*local != ty));
        *local = ty;
        frame.used = frame.used.max(position + 1);
        Ok(())
    }

    /// Gives every copy of a value another type.
    pub(super) fn replace(&mut self, old: Type, new: Type) -> Result<()> {
        let frame = &mut self.frame;
        self.cx.spend(frame.used + frame.depth)?;
        for (position, local) in frame.locals[..frame.used].iter_mut().enumerate() {
            if *local == old {
                *local = new;
                frame.version = frame.version.wrapping_add(1);
                self.driver.touch(position);
            }
        }
        frame.stack[..frame.depth].iter_mut().filter(|ty| **ty == old).for_each(|ty| *ty = new);
        Ok(())
    }

    /// The topmost slot that keeps the stack from being cut at `bottom` and `under` slots higher.
    #[cold]
    fn immovable(&self, bottom: usize, under: usize) -> Error {
        let operands = self.frame.operands();
        let is_cut =
            |at: usize| operands[at].is_high_half() && [bottom, bottom + under].contains(&at);
        let position = (bottom..operands.len())
            .rfind(|&at| is_cut(at) || operands[at] == Type::TOP)
            .unwrap_or(bottom);
        match operands[position] {
            Type::TOP => MovesUnusable(position, position + 1 == operands.len()).into(),
            half => Splits(position, self.cx.type_name(half)).into(),
        }
    }

    #[cold]
    pub(super) fn wrong_local(&mut self, slot: usize, expected: Wanted, found: Type) -> Error {
        let is_wide = matches!(expected, Wanted::Type(TypeName::Long | TypeName::Double));
        let is_set = self.is_set(slot + usize::from(is_wide));
        // What remains of a long or a double of which one half was overwritten is unusable.
        let (position, locals) = (self.driver.access(slot), &*self.frame.locals);
        let pair =
            position.checked_sub(found.is_high_half().into()).and_then(|at| locals.get(at..at + 2));
        let is_whole =
            matches!(pair, Some(&[low, high]) if low.is_wide() && high == low.high_half());
        let found =
            if (found.is_wide() || found.is_high_half()) && !is_whole { Type::TOP } else { found };
        self.cx.unfit(Site::Local { slot, is_set }, expected, found)
    }

    #[cold]
    fn wrong_primitive(&mut self, slot: usize, expected: Type, found: Type) -> Error {
        self.wrong_local(slot, Wanted::Type(self.cx.type_name(expected)), found)
    }

    #[cold]
    fn no_second_half(&self, expected: Type, found: Type) -> Error {
        let below = self.frame.operands().last().map(|&ty| self.cx.type_name(ty));
        let [expected, found] = [expected, found].map(|ty| self.cx.type_name(ty));
        let site = Site::SecondHalf(self.frame.depth, below);
        Mismatch(flaw::Mismatch { site, expected: Wanted::Type(expected), found }).into()
    }

    fn is_set(&mut self, slot: usize) -> bool {
        self.driver.access(slot) < self.frame.used
    }

    /// For the operand that was popped last.
    #[cold]
    pub(super) fn mismatch(&self, operand: Operand, expected: Type, found: Type) -> Error {
        self.cx.mismatch(Site::Stack(operand, self.frame.depth), expected, found)
    }

    #[cold]
    pub(super) fn unfit(&self, operand: Operand, expected: Wanted, found: Type) -> Error {
        self.cx.unfit(Site::Stack(operand, self.frame.depth), expected, found)
    }
}

#[cold]
fn overflow(max_stack: usize) -> Error {
    Overflow(max_stack).into()
}

#[cold]
pub(super) fn underflow() -> Error {
    Underflow.into()
}

#[cold]
fn no_such_local(slot: usize) -> Error {
    NoLocal(slot, slot).into()
}
