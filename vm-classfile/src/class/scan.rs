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
        self.constants = alloc::vec![Slot::default(); room];

        // No branch on the tag here: the order of the kinds is too irregular to predict.
        let (mut index, mut at) = (1, input.position() as usize);
        while let Some(slot) = self.constants.get_mut(index)
            && let Some(&[tag, high, low]) = input.bytes.get(at..at + SMALLEST_CONSTANT)
        {
            let text = SMALLEST_CONSTANT + usize::from(u16::from_be_bytes([high, low]));
            let size = select_unpredictable(tag == Tag::Utf8 as u8, text, fixed_size(tag));
            if size == 0 || at + size > input.bytes.len() {
                break;
            }
            *slot = Slot::new(tag, at + 1);
            index += 1 + usize::from(fixed_size(tag) == WIDE_CONSTANT);
            at += size;
        }
        input.reader = Reader::new(&input.bytes[at..]);
        self.constants.truncate(index);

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
