//! Finds where each part of a class file starts (JVMS 4.1).

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::hint::select_unpredictable;

use crate::error::ensure;
use crate::flaw::FormatFlaw::{self, *};
use crate::flaw::{Place, Usage};
use crate::pool::{Pool, Slot, Tag, fixed_size};
use crate::reader::Reader;
use crate::{AccessFlags, Error, PoolIndex, Result};

/// After a failed scan, this holds what came before the damage.
#[derive(Clone, Default)]
pub(super) struct Index {
    pub constants: Vec<Slot>,
    /// For each tag, its last constant, from which [`Slot::previous`] leads to the others.
    pub last_of_kind: [PoolIndex; 32],
    /// The position of the flags, which the class, its superclass and its interfaces follow.
    pub header: u32,
    pub flags: AccessFlags,
    pub this_class: PoolIndex,
    pub superclass: PoolIndex,
    pub interfaces: Option<u32>,
    /// The fields, then the methods.
    pub members: Vec<MemberSlot>,
    pub field_count: u16,
    pub method_count: u16,
    pub attributes: Option<u32>,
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
        let mut input = Input { bytes, reader: Reader::new(bytes) };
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
        let mut code_name = CodeName { pool, known: None };
        let tables = [
            (&mut self.field_count, Place::Field, "a field"),
            (&mut self.method_count, Place::Method, "a method"),
        ];
        for (count, place, what) in tables {
            let declared = input.u16(what)?;
            self.members.reserve_exact(input.room_for(declared, SMALLEST_MEMBER));
            for _ in 0..declared {
                let mut member = MemberSlot {
                    flags: AccessFlags(input.u16(what)?),
                    name: PoolIndex(input.u16(what)?),
                    descriptor: PoolIndex(input.u16(what)?),
                    attributes: input.position(),
                    code: 0,
                };
                let skipped = input.skip_attributes(pool, place, |name, header| {
                    if member.code == 0 && code_name.is(name) {
                        member.code = header;
                    }
                });
                self.members.push(member);
                *count += 1;
                skipped?;
            }
        }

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
        input.reader = Reader::new(&bytes[at..]);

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
        let mut constants = core::mem::take(&mut self.constants);
        let mut rest = &bytes[at..];
        while constants.len() < count.min(constants.capacity())
            && let Some(start) = rest.first_chunk()
        {
            let slot = Slot::new(start, at);
            let size = size_of_constant(slot, USUAL_SIZES[usize::from(slot.tag_byte())] as usize);
            let Some(after) = rest.get(size..) else { break };
            add(&mut constants, &mut self.last_of_kind, slot);
            (rest, at) = (after, at + size);
        }
        self.constants = constants;
        at
    }
}

/// No branch on the tag here: the order of the kinds is too irregular to predict.
#[inline(always)]
fn size_of_constant(slot: Slot, unless_text: usize) -> usize {
    select_unpredictable(slot.is(Tag::Utf8), SMALLEST_CONSTANT + slot.text_length(), unless_text)
}

#[inline(always)]
fn add(constants: &mut Vec<Slot>, last_of_kind: &mut [PoolIndex; 32], mut slot: Slot) {
    let last = &mut last_of_kind[usize::from(slot.tag_byte()) % 32];
    slot.previous = core::mem::replace(last, PoolIndex(constants.len() as u16));
    constants.push(slot);
}

/// Recognises the name `Code`, mostly without looking at its text.
struct CodeName<'a> {
    pool: Pool<'a>,
    known: Option<PoolIndex>,
}

impl CodeName<'_> {
    #[inline]
    fn is(&mut self, name: PoolIndex) -> bool {
        if self.known != Some(name) && self.pool.text(name) == "Code" {
            self.known = Some(name);
        }
        self.known == Some(name)
    }
}

/// A reader whose errors say what was cut off.
struct Input<'a> {
    bytes: &'a [u8],
    reader: Reader<'a>,
}

impl Input<'_> {
    #[inline]
    fn position(&self) -> u32 {
        (self.bytes.len() - self.reader.rest().len()) as u32
    }

    /// Caps a declared count, so that a short file cannot make us reserve much.
    fn room_for(&self, declared: u16, smallest: usize) -> usize {
        usize::from(declared).min(self.reader.rest().len() / smallest)
    }

    #[inline]
    fn array<const N: usize>(&mut self, what: &'static str) -> Result<[u8; N]> {
        self.reader.array().ok_or_else(|| self.cut_off(what))
    }

    #[inline]
    fn u16(&mut self, what: &'static str) -> Result<u16> {
        self.array(what).map(u16::from_be_bytes)
    }

    /// Shows `visit` the name and the position of each attribute.
    #[inline]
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

    #[cold]
    fn cut_off(&self, what: &'static str) -> Error {
        self.here(CutOff(what))
    }

    #[cold]
    fn here(&self, flaw: FormatFlaw) -> Error {
        Error::from(flaw).at_byte(self.position() as usize)
    }
}
