//! Where fields lie in objects, and in a class's block of statics.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::ops::Range;

use super::Declaration;
use crate::Result;
use crate::descriptor::Primitive;
use crate::error::ensure;

/// What a VM decides about its objects. Sizes are in bytes.
///
/// The default is an 8-byte header, 8-byte references, objects aligned to 8, and statics from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct LayoutOptions {
    header_size: u32,
    statics_start: u32,
    reference_size: u32,
    alignment: u32,
}

impl LayoutOptions {
    /// The defaults.
    pub const fn new() -> Self {
        Self { header_size: 8, statics_start: 0, reference_size: 8, alignment: 8 }
    }

    /// Keeps the start of each object free.
    pub const fn header_size(mut self, size: u16) -> Self {
        self.header_size = size as u32;
        self
    }

    /// Keeps the start of each block of statics free, as when they lie in the `Class` object.
    pub const fn statics_start(mut self, offset: u16) -> Self {
        self.statics_start = offset as u32;
        self
    }

    /// Sets the size and alignment of a reference. It is rounded up to a power of two.
    pub const fn reference_size(mut self, size: u8) -> Self {
        self.reference_size = (size as u32).next_power_of_two();
        self
    }

    /// Sets what each [size](Area::size) is a multiple of. It is rounded up to a power of two.
    pub const fn alignment(mut self, alignment: u16) -> Self {
        self.alignment = (alignment as u32).next_power_of_two();
        self
    }
}

impl Default for LayoutOptions {
    fn default() -> Self {
        Self::new()
    }
}

/// The offsets of one class's fields. Each field is aligned to its size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassLayout {
    offsets: Box<[u32]>,
    instance: Area,
    statics: Area,
}

/// An instance with all its inherited fields, or the statics of one class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Area {
    end: u32,
    alignment: u32,
    gaps: Vec<Range<u32>>,
    references: Vec<u32>,
}

impl ClassLayout {
    /// The size of the largest instance that is laid out: 1 GiB.
    pub const MAX_SIZE: u32 = 1 << 30;

    /// Lays out a class's fields, static or not, after or between those of its direct superclass.
    ///
    /// `fields` is `file.fields().map(Into::into)`, followed by any that the VM injects.
    pub fn new<'a>(
        options: LayoutOptions,
        superclass: Option<&Self>,
        fields: impl IntoIterator<Item = Declaration<'a>>,
    ) -> Result<Self> {
        let mut instance = match superclass {
            Some(superclass) => superclass.instance.clone(),
            None => Area::after(options.header_size, options),
        };
        let mut statics = Area::after(options.statics_start, options);
        let describe = |(position, field): (usize, Declaration<'_>)| {
            let letter = field.descriptor.as_bytes().first();
            let primitive = letter.copied().and_then(Primitive::from_descriptor);
            let size = primitive.map_or(options.reference_size, |it| it.size() as u32);
            (Reverse(size), primitive.is_none(), position, field.flags.is_static())
        };
        // From the largest down, so that small fields fill what alignment leaves.
        let mut fields: Vec<_> = fields.into_iter().enumerate().map(describe).collect();
        fields.sort_unstable();
        let mut offsets = alloc::vec![0; fields.len()];
        for (Reverse(size), is_reference, position, is_static) in fields {
            let area = if is_static { &mut statics } else { &mut instance };
            offsets[position] = area.place(size)?;
            if is_reference {
                area.references.push(offsets[position]);
            }
        }
        instance.references.sort();
        statics.references.sort();
        Ok(Self { offsets: offsets.into(), instance, statics })
    }

    /// The offset of the field at this position: in an instance, or among the statics.
    #[inline]
    pub fn offset(&self, position: usize) -> Option<u32> {
        self.offsets.get(position).copied()
    }

    /// An instance of the class.
    #[inline]
    pub fn instance(&self) -> &Area {
        &self.instance
    }

    /// The class's static fields.
    #[inline]
    pub fn statics(&self) -> &Area {
        &self.statics
    }
}

impl Area {
    fn after(reserved: u32, LayoutOptions { alignment, .. }: LayoutOptions) -> Self {
        Self { end: reserved, alignment, gaps: Vec::new(), references: Vec::new() }
    }

    /// The bytes to allocate, with the header and the padding at the end.
    #[inline]
    pub fn size(&self) -> u32 {
        self.end.next_multiple_of(self.alignment)
    }

    /// The offsets of all references, ascending.
    #[inline]
    pub fn references(&self) -> &[u32] {
        &self.references
    }

    /// Takes the smallest gap that fits, or else room at the end.
    fn place(&mut self, size: u32) -> Result<u32> {
        let fits = |gap: &Range<u32>| gap.start.next_multiple_of(size) + size <= gap.end;
        let fitting = self.gaps.iter().enumerate().filter(|(_, gap)| fits(gap));
        let room = match fitting.min_by_key(|(_, gap)| gap.len()) {
            Some((index, _)) => self.gaps.remove(index),
            None => {
                let room = self.end..self.end.next_multiple_of(size) + size;
                ensure!(room.end <= ClassLayout::MAX_SIZE, Linkage, "its fields take over 1 GiB");
                self.end = room.end;
                room
            }
        };
        let offset = room.start.next_multiple_of(size);
        let left_over = [room.start..offset, offset + size..room.end];
        self.gaps.extend(left_over.into_iter().filter(|gap| !gap.is_empty()));
        Ok(offset)
    }
}
