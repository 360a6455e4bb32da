//! The shapes that arithmetic and comparisons take.

use std::cmp::Ordering;

use vm_classfile::CodeOffset;

use super::{Flow, Interpreter};
use crate::memory::Value;
use crate::vm::Result;

impl Interpreter<'_> {
    #[inline]
    pub(super) fn unary<A: Value, R: Value>(&mut self, operation: impl FnOnce(A) -> R) {
        let operand = self.pop();
        self.push(operation(operand));
    }

    #[inline]
    pub(super) fn binary<A: Value, B: Value, R: Value>(&mut self, apply: impl FnOnce(A, B) -> R) {
        let (right, left) = (self.pop(), self.pop());
        self.push(apply(left, right));
    }

    /// Rust's wrapping shifts mask the distance just as Java's do.
    #[inline]
    pub(super) fn shift<T: Value>(&mut self, shift: impl FnOnce(T, u32) -> T) {
        self.binary(|value, distance: i32| shift(value, distance as u32));
    }

    #[inline]
    pub(super) fn divide<T>(&mut self, divide: impl FnOnce(T, T) -> T) -> Result<()>
    where
        T: Value + Default + PartialEq,
    {
        if self.vm.stack.peek(T::SLOTS).get::<T>() == T::default() {
            return Err(self.vm.throw_division_by_zero());
        }
        self.binary(divide);
        Ok(())
    }

    /// Pushes -1, 0 or 1. `if_nan` is the answer where there is no order.
    #[inline]
    pub(super) fn compare<T: Value + PartialOrd>(&mut self, if_nan: Ordering) {
        self.binary(|left: T, right: T| left.partial_cmp(&right).unwrap_or(if_nan) as i32);
    }

    #[inline]
    pub(super) fn test<T: Value>(&mut self, to: CodeOffset, holds: impl FnOnce(T) -> bool) -> Flow {
        if holds(self.pop()) { Flow::Jump(to) } else { Flow::Next }
    }

    #[inline]
    pub(super) fn test_pair<T: Value>(
        &mut self,
        to: CodeOffset,
        holds: impl FnOnce(&T, &T) -> bool,
    ) -> Flow {
        let right = self.pop();
        self.test(to, |left| holds(&left, &right))
    }
}
