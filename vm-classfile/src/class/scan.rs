//! Finds where each part of a class file starts (JVMS 4.1).

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::hint::select_unpredictable;

use crate::error::ensure;
use crate::flaw::FormatFlaw::{self, *};
use crate::flaw::{Place, Usage};
use crate::pool::{Pool, Slot, Tag, fixed_size};
use crate::reader::{Reader, u16_at};
use crate::{AccessFlags, Error, PoolIndex, Result};

/// After a failed scan, this holds what came before the damage.
#[derive(Clone, Default)]
pub(super) struct Index {
    pub constants: Vec<Slot>,
    pub last_of_kind: LastOfKind,
    /// The position of the flags, which the class, its superclass and its interfaces follow.
    pub header: u32,
    pub flags: AccessFlags,
    pub this_class: PoolIndex,
    pub superclass: PoolIndex,
    pub interfaces: Option<u32>,
    pub fields: Vec<MemberSlot>,
    pub methods: Vec<MemberSlot>,
    pub attributes: Option<u32>,
}

/// For each tag, its last constant, from which [`Slot::previous`] leads to the others.
#[derive(Clone)]
pub(super) struct LastOfKind(pub [PoolIndex; 32]);

impl Default for LastOfKind {
    /// No pool has this index, so the bounds check ends a walk.
    fn default() -> Self {
        Self([PoolIndex(u16::MAX); 32])
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct MemberSlot {
    pub flags: AccessFlags,
    pub name: PoolIndex,
    pub descriptor: PoolIndex,
    /// The position of the count of attributes.
    pub attributes: u32,
    /// The position of the first `Code` attribute's header, or 0.
    pub code: u32,
}

pub(super) const MAX_SIZE: usize = 64 << 20;

const SMALLEST_CONSTANT: usize = 3;
const WIDE_CONSTANT: usize = 9;
const SMALLEST_MEMBER: usize = 8;

impl Index {
    pub fn scan(&mut self, bytes: &[u8]) -> Result<()> {
        let (size, limit) = (bytes.len(), MAX_SIZE);
        ensure!(size <= limit, ClassFormat, "{size} bytes exceed the limit of {} MiB", limit >> 20);
        let mut input = Input::at(bytes, 0);
        let magic = u32::from_be_bytes(input.array("the header")?);
        if magic != 0xcafe_babe {
            return Err(Error::from(Magic(magic)).at_byte(0));
        }
        input.array::<4>("the header")?;

        self.scan_constants(&mut input)?;
        self.header = input.position();
        self.flags = AccessFlags(input.u16("the class's flags")?);
        self.this_class = PoolIndex(input.u16("the class's name")?);
        self.superclass = PoolIndex(input.u16("the superclass")?);
        self.interfaces = Some(input.position());
        let interfaces = usize::from(input.u16("the interfaces")?);
        input.reader.take(2 * interfaces).ok_or_else(|| input.cut_off("the interfaces"))?;

        let pool = Pool { bytes, slots: &self.constants };
        let end = scan_members(&mut self.fields, pool, input.position(), Place::Field, "a field")?;
        let end = scan_members(&mut self.methods, pool, end, Place::Method, "a method")?;
        let mut input = Input::at(bytes, end);

        self.attributes = Some(input.position());
        input.skip_attributes(pool, Place::Class, |_, _| {})?;
        match input.reader.rest().len() {
            0 => Ok(()),
            extra => Err(input.here(ExtraBytes(extra))),
        }
    }

    fn scan_constants(&mut self, input: &mut Input<'_>) -> Result<()> {
        const WHAT: &str = "the constant pool";
        let count = input.u16(WHAT)?;
        if count == 0 {
            return Err(Error::from(EmptyPool).at_byte(8));
        }
        let room = usize::from(count).min(input.room_for(count, SMALLEST_CONSTANT) + 1);
        let (bytes, mut at) = (input.bytes, input.position() as usize);
        self.constants.reserve_exact(room);
        self.constants.push(Slot::default());
        loop {
            at = self.scan_usual_constants(bytes, at, count.into());
            let slot = Slot::at(bytes, at);
            let size = size_of_constant(slot, fixed_size(slot.tag_byte()));
            if self.constants.len() >= count.into() || size == 0 || at + size > bytes.len() {
                break;
            }
            add(&mut self.constants, &mut self.last_of_kind, slot);
            if slot.is(Tag::Long) || slot.is(Tag::Double) {
                self.constants.push(Slot::default());
            }
            at += size;
        }
        let index = self.constants.len();
        self.constants.truncate(count.into());
        *input = Input::at(bytes, at as u32);

        match (index.cmp(&count.into()), input.reader.rest()) {
            (Ordering::Equal, _) => Ok(()),
            (Ordering::Greater, _) => {
                let error = Error::from(HalfConstant(PoolIndex(count - 1)));
                Err(error.at_byte(at - WIDE_CONSTANT))
            }
            (Ordering::Less, &[tag, _, _, ..]) if fixed_size(tag) == 0 => {
                let index = PoolIndex(index as u16);
                Err(input.here(UnknownTag(index, tag)))
            }
            (Ordering::Less, _) => Err(input.cut_off(WHAT)),
        }
    }

    /// Returns where it stops: at the count, or before a constant that takes two indices, has an
    /// unknown tag, or is near the end of the file.
    #[inline(never)]
    fn scan_usual_constants(&mut self, bytes: &[u8], mut at: usize, count: usize) -> usize {
        /// The others are too large for any file, so that one test stops at all three.
        static USUAL_SIZES: [u32; 256] = {
            let (mut sizes, mut tag) = ([u32::MAX / 2; 256], 0);
            while tag < sizes.len() {
                if let size @ 1..WIDE_CONSTANT = fixed_size(tag as u8) {
                    sizes[tag] = size as u32;
                }
                tag += 1;
            }
            sizes
        };
        let Some(last) = bytes.len().checked_sub(5) else { return at };
        let start_at = |at: usize| if at <= last { bytes[at..].first_chunk() } else { None };
        let Some(mut start) = start_at(at) else { return at };
        let mut constants = core::mem::take(&mut self.constants);
        while constants.len() < count.min(constants.capacity()) {
            let slot = Slot::new(start, at);
            let size = size_of_constant(slot, USUAL_SIZES[usize::from(slot.tag_byte())] as usize);
            // If the next one starts in the file, this one is whole.
            let next = at + size;
            let Some(next_start) = start_at(next) else { break };
            add(&mut constants, &mut self.last_of_kind, slot);
            (start, at) = (next_start, next);
        }
        self.constants = constants;
        at
    }
}

/// Returns where the table ends. It keeps a member whose attributes are damaged, since the
/// format check may find an earlier flaw there.
#[inline(never)]
fn scan_members(
    members: &mut Vec<MemberSlot>,
    pool: Pool<'_>,
    start: u32,
    place: Place,
    what: &'static str,
) -> Result<u32> {
    let (mut input, mut code_name) =
        (Input::at(pool.bytes, start), CodeName { pool, known: usize::MAX });
    let count = input.u16(what)?;
    members.reserve_exact(input.room_for(count, SMALLEST_MEMBER));
    for _ in 0..count {
        let [flags, name, descriptor] = input.three_numbers(what)?;
        let mut member = MemberSlot {
            flags: AccessFlags(flags),
            name: PoolIndex(name),
            descriptor: PoolIndex(descriptor),
            attributes: input.position(),
            code: 0,
        };
        let skipped = input.skip_attributes(pool, place, |name, header| {
            if member.code == 0 && code_name.is(name) {
                member.code = header;
            }
        });
        members.push(member);
        skipped?;
    }
    Ok(input.position())
}

/// No branch on the tag here: the order of the kinds is too irregular to predict.
#[inline(always)]
fn size_of_constant(slot: Slot, unless_text: usize) -> usize {
    select_unpredictable(slot.is(Tag::Utf8), SMALLEST_CONSTANT + slot.text_length(), unless_text)
}

#[inline(always)]
fn add(constants: &mut Vec<Slot>, last_of_kind: &mut LastOfKind, mut slot: Slot) {
    let last = &mut last_of_kind.0[usize::from(slot.tag_byte()) % 32];
    slot.previous = core::mem::replace(last, PoolIndex(constants.len() as u16));
    constants.push(slot);
}

/// Recognises the name `Code`, mostly without looking at its text.
struct CodeName<'a> {
    pool: Pool<'a>,
    /// The last index that had it; at first one that no pool has.
    known: usize,
}

impl CodeName<'_> {
    #[inline]
    fn is(&mut self, name: PoolIndex) -> bool {
        let is_code = self.known == name.index() || self.pool.text_is(name, "Code");
        if is_code {
            self.known = name.index();
        }
        is_code
    }
}

/// A reader whose errors say what was cut off.
#[derive(Clone, Copy)]
struct Input<'a> {
    bytes: &'a [u8],
    reader: Reader<'a>,
}

impl<'a> Input<'a> {
    #[inline]
    fn at(bytes: &'a [u8], position: u32) -> Self {
        Self { bytes, reader: Reader::new(&bytes[position as usize..]) }
    }

    #[inline]
    fn position(&self) -> u32 {
        (self.bytes.len() - self.reader.rest().len()) as u32
    }

    /// Caps a declared count, so that a short file cannot make us reserve much.
    fn room_for(self, declared: u16, smallest: usize) -> usize {
        usize::from(declared).min(self.reader.rest().len() / smallest)
    }

    #[inline(always)]
    fn array<const N: usize>(&mut self, what: &'static str) -> Result<[u8; N]> {
        self.reader.array().ok_or_else(|| self.cut_off(what))
    }

    #[inline(always)]
    fn u16(&mut self, what: &'static str) -> Result<u16> {
        self.array(what).map(u16::from_be_bytes)
    }

    /// With one test of the length.
    #[inline(always)]
    fn three_numbers(&mut self, what: &'static str) -> Result<[u16; 3]> {
        match self.reader.array::<6>() {
            Some(bytes) => Ok([0, 2, 4].map(|at| u16_at(&bytes, at))),
            None => {
                let whole_numbers = self.reader.rest().len() as u32 & !1;
                Err(flaw_at(CutOff(what), self.position() + whole_numbers))
            }
        }
    }

    /// Shows `visit` the name and the position of each attribute.
    #[inline(always)]
    fn skip_attributes(
        &mut self,
        pool: Pool<'_>,
        place: Place,
        mut visit: impl FnMut(PoolIndex, u32),
    ) -> Result<()> {
        const WHAT: &str = "an attribute";
        for _ in 0..self.u16(WHAT)? {
            let header = self.position();
            let name = PoolIndex(self.u16(WHAT)?);
            pool.expect_as(name, Tag::Utf8, Usage::AttributeName(place))
                .map_err(|error| error.at_byte(header as usize))?;
            let length = u32::from_be_bytes(self.array(WHAT)?);
            self.reader.take(length as usize).ok_or_else(|| self.cut_off(WHAT))?;
            visit(name, header);
        }
        Ok(())
    }

    #[inline(always)]
    fn cut_off(self, what: &'static str) -> Error {
        self.here(CutOff(what))
    }

    #[inline(always)]
    fn here(self, flaw: FormatFlaw) -> Error {
        flaw_at(flaw, self.position())
    }
}

#[cold]
fn flaw_at(flaw: FormatFlaw, position: u32) -> Error {
    Error::from(flaw).at_byte(position as usize)
}
