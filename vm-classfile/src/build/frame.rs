//! Encodes the frames of a `StackMapTable`, each in its shortest form (JVMS 4.7.4).

use alloc::rc::Rc;
use alloc::vec::Vec;

use super::assemble::Label;
use super::attr::EncodedAttr;
use super::count::count;
use super::pool::PoolBuilder;
use crate::attribute::StackMapType;
use crate::encode::Put;
use crate::error::{ensure, error};
use crate::{ClassFile, CodeOffset, JavaString, Result};

pub(super) const STACK_MAP_TABLE: &str = "StackMapTable";

/// A type in a frame. `Long` and `Double` stand for two slots.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameType {
    /// Nothing that may be used.
    Top,
    /// An `int`, or anything narrower.
    Int,
    /// A `float`.
    Float,
    /// A `double`.
    Double,
    /// A `long`.
    Long,
    /// `null`.
    Null,
    /// `this`, before a constructor has called another.
    UninitializedThis,
    /// An instance of the class with this internal name or array descriptor.
    Object(JavaString),
    /// What the `new` at this label made, before its constructor ran.
    Uninitialized(Label),
}

impl FrameType {
    /// [`Object`](Self::Object), from any text.
    pub fn object(class: impl Into<JavaString>) -> Self {
        Self::Object(class.into())
    }

    pub(super) fn resolve(
        &self,
        pool: &mut PoolBuilder,
        offset_of: impl FnOnce(Label) -> Result<CodeOffset>,
    ) -> Result<StackMapType> {
        Ok(match self {
            Self::Top => StackMapType::Top,
            Self::Int => StackMapType::Int,
            Self::Float => StackMapType::Float,
            Self::Double => StackMapType::Double,
            Self::Long => StackMapType::Long,
            Self::Null => StackMapType::Null,
            Self::UninitializedThis => StackMapType::UninitializedThis,
            Self::Object(class) => StackMapType::Object(pool.class(class)),
            Self::Uninitialized(new) => StackMapType::Uninitialized(offset_of(*new)?),
        })
    }
}

/// Takes frames in the order of their offsets.
pub(super) struct FrameWriter {
    rows: Vec<u8>,
    count: usize,
    /// The lowest offset that the next frame may have.
    next: u32,
    /// The locals of the frame before, if they are known.
    locals: Option<Rc<[StackMapType]>>,
}

impl FrameWriter {
    pub fn new(entry_locals: Option<Rc<[StackMapType]>>) -> Self {
        Self { rows: Vec::new(), count: 0, next: 0, locals: entry_locals }
    }

    pub fn push(
        &mut self,
        offset: CodeOffset,
        locals: Rc<[StackMapType]>,
        stack: &[StackMapType],
    ) -> Result<()> {
        let delta = offset.0.checked_sub(self.next).and_then(|delta| u16::try_from(delta).ok());
        let delta = delta.ok_or_else(|| error!(ClassFormat, "no room for a frame at {offset}"))?;
        let growth = self.locals.as_ref().and_then(|before| {
            let shares_start = Rc::ptr_eq(before, &locals)
                || before.iter().zip(&*locals).all(|(old, new)| old == new);
            shares_start.then(|| locals.len() as isize - before.len() as isize)
        });
        let out = &mut self.rows;
        match (growth, stack) {
            (Some(0), []) if delta < 64 => out.put(delta as u8),
            (Some(0), &[only]) if delta < 64 => out.put((64 + delta as u8, only)),
            (Some(0), &[only]) => out.put((247_u8, delta, only)),
            (Some(growth @ -3..=3), []) => {
                let appended = &locals[locals.len() - growth.max(0) as usize..];
                out.put(((251 + growth) as u8, delta)).put_all(appended.iter().copied())
            }
            _ => {
                out.put((255_u8, delta));
                out.put(count(locals.len(), "locals")?).put_all(locals.iter().copied());
                out.put(count(stack.len(), "stack values")?).put_all(stack.iter().copied())
            }
        };
        ensure!(out.len() <= ClassFile::MAX_SIZE, ClassFormat, "the frames exceed 64 MiB");
        (self.count, self.next, self.locals) = (self.count + 1, offset.0 + 1, Some(locals));
        Ok(())
    }

    pub fn finish(self, pool: &mut PoolBuilder) -> Result<EncodedAttr> {
        let mut contents = Vec::new();
        contents.put((count(self.count, "frames")?, self.rows.as_slice()));
        Ok(EncodedAttr::new(pool.name(STACK_MAP_TABLE), contents))
    }
}
