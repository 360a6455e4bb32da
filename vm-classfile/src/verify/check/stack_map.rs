//! A method's `StackMapTable`, spelled out into whole frames (JVMS 4.7.4).

use alloc::vec::Vec;

use super::Rejection;
use crate::attribute::StackMapType;
use crate::error::ensure;
use crate::flaw::CodeFlaw::{self, *};
use crate::instruction::Opcode;
use crate::pool::Tag;
use crate::reader::Reader;
use crate::verify::boundaries::Boundaries;
use crate::verify::context::Context;
use crate::verify::frame::{Frame, Slots, Span};
use crate::verify::ty::Type;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub(super) struct DeclaredFrame {
    offset: u32,
    pub locals: Span,
    pub stack: Span,
    pub this_uninitialized: bool,
}

impl DeclaredFrame {
    #[inline]
    pub fn offset(&self) -> usize {
        self.offset as usize
    }
}

#[derive(Debug, Default)]
pub(super) struct StackMap {
    /// By offset.
    pub frames: Vec<DeclaredFrame>,
    slots: Slots,
    /// For the offset of a frame, its position. Other entries are left from earlier methods.
    positions: Vec<u16>,
}

impl StackMap {
    #[inline]
    pub fn clear(&mut self) {
        self.frames.clear();
        self.slots.0.clear();
    }

    #[inline]
    pub fn declared(&self) -> Declared<'_> {
        Declared { frames: &self.frames, slots: &self.slots.0, positions: &self.positions }
    }

    #[inline]
    fn push(&mut self, frame: DeclaredFrame) {
        if self.positions.len() <= frame.offset() {
            self.positions.resize(frame.offset() + 1, 0);
        }
        self.positions[frame.offset()] = self.frames.len() as u16;
        self.frames.push(frame);
    }
}

/// The frames of the method at work.
#[derive(Clone, Copy, Default)]
pub(super) struct Declared<'a> {
    /// By offset.
    pub frames: &'a [DeclaredFrame],
    slots: &'a [Type],
    positions: &'a [u16],
}

impl<'a> Declared<'a> {
    #[inline]
    pub fn at(&self, offset: usize) -> Result<&'a DeclaredFrame> {
        let frame = self.positions.get(offset).and_then(|&it| self.frames.get(usize::from(it)));
        frame
            .filter(|it| it.offset() == offset)
            .ok_or_else(|| NoFrameAtTarget(offset as i32).into())
    }

    #[inline]
    pub fn slots(&self, span: Span) -> &'a [Type] {
        &self.slots[span.range()]
    }
}

/// Reads a table into `map`. `entry` is the frame with which the method starts.
#[inline(never)]
pub(super) fn decode(
    table: &[u8],
    cx: &mut Context<'_>,
    code: &[u8],
    boundaries: &mut Boundaries,
    entry: &Frame<'_>,
    map: &mut StackMap,
) -> Result<(), Rejection> {
    Decoder { cx, code, boundaries, entry, map, reader: Reader::new(table) }.frames()
}

/// The frames are decoded here and not through `StackMapFrame`, because the first fault decides
/// both the error and whether version 50 falls back.
struct Decoder<'d, 'a> {
    cx: &'d mut Context<'a>,
    code: &'d [u8],
    boundaries: &'d mut Boundaries,
    entry: &'d Frame<'d>,
    map: &'d mut StackMap,
    reader: Reader<'d>,
}

impl Decoder<'_, '_> {
    #[inline(always)]
    fn frames(mut self) -> Result<(), Rejection> {
        let count = self.number()?;
        let mut frame = DeclaredFrame {
            offset: u32::MAX,
            locals: self.map.slots.store(self.entry.used_locals())?,
            stack: Span::default(),
            this_uninitialized: self.entry.this_uninitialized,
        };
        for _ in 0..count {
            self.advance(&mut frame)?;
            let fits = frame.locals.len() <= self.entry.locals.len()
                && frame.stack.len() <= self.entry.stack.len();
            ensure!(fits, FrameSize);
            let offset = frame.offset();
            ensure!(self.boundaries.may_be_start(offset), FrameOffset(offset));
            self.map.push(frame);
        }
        if self.reader.rest().is_empty() { Ok(()) } else { Err(malformed(TableTooLong)) }
    }

    /// Turns `frame` into the next one.
    #[inline(always)]
    fn advance(&mut self, frame: &mut DeclaredFrame) -> Result<(), Rejection> {
        let kind = self.reader.u8().ok_or_else(|| malformed(TooFewFrames))?;
        let delta = if kind < 128 { usize::from(kind % 64) } else { self.number()? };
        frame.offset = frame.offset.wrapping_add(delta as u32 + 1);
        frame.stack = Span::default();
        let uninitialized = &mut frame.this_uninitialized;
        match kind {
            0..=63 | 251 => {}
            64..=127 | 247 => frame.stack = self.types(self.map.slots.open(), 1, uninitialized)?,
            128..=246 => return Err(malformed(ReservedFrame)),
            248..=250 => self.chop(frame, 251 - kind)?,
            252..=254 => {
                let at_end = frame.locals.end == self.map.slots.open().end;
                let locals =
                    if at_end { frame.locals } else { self.map.slots.copy(frame.locals)? };
                frame.locals = self.types(locals, usize::from(kind - 251), uninitialized)?;
            }
            255 => {
                *uninitialized = false;
                let count = self.number()?;
                frame.locals = self.types(self.map.slots.open(), count, uninitialized)?;
                let fits = frame.locals.len() <= self.entry.locals.len();
                ensure!(fits, FrameSize);
                let count = self.number()?;
                // Only the locals say whether `this` is initialised.
                frame.stack = self.types(self.map.slots.open(), count, &mut false)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn chop(&mut self, frame: &mut DeclaredFrame, count: u8) -> Result<()> {
        for _ in 0..count {
            let last = self.map.slots.get(frame.locals).last();
            let last = last.ok_or_else(|| Error::from(ChopsTooMany))?;
            frame.locals.end -= 1 + u32::from(last.is_high_half());
        }
        self.cx.spend(frame.locals.len())?;
        frame.this_uninitialized =
            self.map.slots.get(frame.locals).contains(&Type::UNINITIALIZED_THIS);
        Ok(())
    }

    /// Extends a span at the end of the slots by `count` types.
    #[inline(always)]
    fn types(
        &mut self,
        span: Span,
        count: usize,
        this_uninitialized: &mut bool,
    ) -> Result<Span, Rejection> {
        // HotSpot reads the list to its end first, and a fault there rules out the fallback.
        let mut stray_site = None;
        for _ in 0..count {
            let is_unknown = self.reader.rest().first().is_some_and(|&tag| tag > 8);
            let unreadable = || malformed(if is_unknown { UnknownFrameItem } else { TableCutOff });
            let ty = match self.reader.read().ok_or_else(unreadable)? {
                StackMapType::Top => Type::TOP,
                StackMapType::Int => Type::INT,
                StackMapType::Float => Type::FLOAT,
                StackMapType::Double => Type::DOUBLE,
                StackMapType::Long => Type::LONG,
                StackMapType::Null => Type::NULL,
                StackMapType::UninitializedThis => {
                    *this_uninitialized = true;
                    Type::UNINITIALIZED_THIS
                }
                StackMapType::Object(class) if self.cx.pool.has(class, Tag::Class) => {
                    self.cx.class_type(class)?
                }
                StackMapType::Object(_) => {
                    return Err(malformed(FrameItemClass));
                }
                StackMapType::Uninitialized(site) => {
                    let is_new = self.boundaries.is_start(site.index())
                        && self.code[site.index()] == Opcode::New as u8;
                    stray_site = stray_site.or((!is_new).then_some(site));
                    Type::uninitialized(site.index())
                }
            };
            self.map.slots.0.push(ty);
            if ty.is_wide() {
                self.map.slots.0.push(ty.high_half());
            }
        }
        if let Some(site) = stray_site {
            return Err(Error::from(NoNew(site)).into());
        }
        Ok(self.map.slots.close(span)?)
    }

    #[inline(always)]
    fn number(&mut self) -> Result<usize, Rejection> {
        self.reader.u16().map(usize::from).ok_or_else(|| malformed(TableCutOff))
    }
}

#[cold]
fn malformed(flaw: CodeFlaw) -> Rejection {
    Rejection { error: flaw.into(), may_fall_back: false }
}
