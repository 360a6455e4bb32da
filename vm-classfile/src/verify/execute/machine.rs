//! The machine that runs a method on types, and what a verifier adds to it.

use crate::error::ensure;
use crate::instruction::Instruction;
use crate::verify::context::Context;
use crate::verify::frame::Frame;
use crate::verify::ty::Type;
use crate::{CodeOffset, Error, Method, Result};

/// Which verifier's rules hold, where the two differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::verify) enum Rules {
    Checking,
    Inference,
    /// Follows the types, and refuses only what leaves them undefined.
    Lenient,
}

/// What a verifier adds to the rules of the instructions.
pub(in crate::verify) trait Driver {
    fn rules(&self) -> Rules;

    /// The position in the frame of a local that is about to be used.
    #[inline]
    fn access(&mut self, slot: usize) -> usize {
        slot
    }

    /// Told that a constructor call has changed the local at this position.
    #[inline]
    fn touch(&mut self, _position: usize) {}

    /// Called for the frame that an exception would leave: before a store takes effect, and once
    /// a constructor call has been checked. For the latter, `initializes` is its receiver.
    fn before_change(
        &mut self,
        cx: &mut Context<'_>,
        frame: &Frame<'_>,
        offset: usize,
        initializes: Option<Type>,
    ) -> Result<()>;
}

/// Where execution goes after an instruction.
pub(in crate::verify) enum Flow {
    Next,
    /// On, after a local has been stored.
    Stored,
    /// On, with a new array of references on the stack.
    Allocated,
    /// On, after a constructor has been called on this receiver.
    Initialized(Type),
    /// On, or to the target.
    Branch(usize),
    Goto(usize),
    Switch,
    Call(usize),
    /// Back from the subroutine at this offset.
    Return(usize),
    Exit,
}

/// Runs one method on types.
pub(in crate::verify) struct Machine<'m, D> {
    pub cx: Context<'m>,
    pub frame: Frame<'m>,
    pub driver: D,
    pub code: &'m [u8],
    pub(super) result: Type,
    pub(super) is_constructor: bool,
}

impl<'m, D: Driver> Machine<'m, D> {
    /// Fills an empty frame with the method's parameters.
    #[inline(always)]
    pub fn enter(
        cx: &'m mut Context<'_>,
        method: Method<'_>,
        code: &'m [u8],
        mut frame: Frame<'m>,
        driver: D,
    ) -> Result<Self> {
        let mut cx = cx.reborrow();
        let signature = cx.signature(method.descriptor_index())?;
        let is_initializer = cx.pool.initial(method.name_index()) == b'<';
        let is_constructor = is_initializer && method.is_constructor();
        let flags = if is_initializer { method.flags() } else { method.raw_flags() };
        let first = usize::from(!flags.is_static());
        frame.used = first + signature.slots().len();
        ensure!(frame.used <= frame.locals.len(), ClassFormat, "its parameters exceed max_locals");
        if first == 1 {
            frame.this_uninitialized = is_constructor && cx.this != Type::OBJECT;
            frame.locals[0] =
                if frame.this_uninitialized { Type::UNINITIALIZED_THIS } else { cx.this };
        }
        for (local, &parameter) in frame.locals[first..].iter_mut().zip(cx.parameters(signature)) {
            *local = parameter;
        }
        Ok(Self { cx, frame, driver, code, result: signature.result, is_constructor })
    }

    /// Says that an error arose at this offset.
    #[cold]
    pub fn blame(&self, error: Error, offset: usize) -> Error {
        let offset = CodeOffset(offset as u32);
        error.at(offset, Instruction::decode(self.code, offset).ok().map(|found| found.opcode))
    }
}
