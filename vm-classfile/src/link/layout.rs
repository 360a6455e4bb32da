//! Where fields lie in objects, and in a class's block of statics.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::ops::Range;

use hashbrown::HashMap;

use super::Declaration;
use crate::descriptor::Primitive;
use crate::error::ensure;
use crate::vm_annotations::Contention;
use crate::{ClassFile, Privilege, Result, VmAnnotations};

/// What a VM decides about its objects. Sizes are in bytes.
///
/// The default is an 8-byte header, 8-byte references, objects aligned to 8, statics from 0, and
/// 128 bytes around what is `@Contended`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct LayoutOptions {
    header_size: u32,
    statics_start: u32,
    reference_size: u32,
    contended_padding: u32,
    alignment: u32,
    lists_references: bool,
}

impl LayoutOptions {
    /// The defaults.
    pub const fn new() -> Self {
        Self {
            header_size: 8,
            statics_start: 0,
            reference_size: 8,
            contended_padding: 128,
            alignment: 8,
            lists_references: true,
        }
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

    /// Sets the room that keeps `@Contended` fields from others, like `-XX:ContendedPaddingWidth`.
    /// With 0 the annotation means nothing.
    pub const fn contended_padding(mut self, width: u16) -> Self {
        self.contended_padding = width as u32;
        self
    }

    /// Sets what each [size](Area::size) is a multiple of. It is rounded up to a power of two.
    pub const fn alignment(mut self, alignment: u16) -> Self {
        self.alignment = (alignment as u32).next_power_of_two();
        self
    }

    /// Leaves [`Area::references`] empty, for a caller that needs only sizes and offsets. A layout
    /// then costs nothing for the fields that it inherits.
    pub const fn without_references(mut self) -> Self {
        self.lists_references = false;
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
    /// Whether the class or a superclass says `@Contended` anywhere.
    is_padded: bool,
}

/// An instance with all its inherited fields, or the statics of one class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Area {
    end: u32,
    /// Short of `end` by any padding behind the last field.
    fields_end: u32,
    alignment: u32,
    gaps: Vec<Range<u32>>,
    references: Vec<u32>,
}

impl ClassLayout {
    /// The size of the largest instance that is laid out: 1 GiB.
    pub const MAX_SIZE: u32 = 1 << 30;

    /// Lays out a class's fields, static or not, after or between those of its direct superclass.
    ///
    /// `fields` is `file.fields().map(Into::into)`, followed by any that the VM injects. These say
    /// nothing of `@Contended`, which [`of_class`](Self::of_class) heeds.
    pub fn new<'a>(
        options: LayoutOptions,
        superclass: Option<&Self>,
        fields: impl IntoIterator<Item = Declaration<'a>>,
    ) -> Result<Self> {
        let fields = fields.into_iter().map(|field| (field, None));
        Self::lay_out(options, superclass, fields, false)
    }

    /// Lays out the fields of a class file, followed by those that the VM injects.
    ///
    /// In a privileged class, `@Contended` puts [padding](LayoutOptions::contended_padding) where
    /// HotSpot does: around such a field, around all fields that name the same group, and around
    /// the fields of such a class. The fields of every class below it start behind more padding.
    /// Static fields get none.
    ///
    /// ```
    /// use vm_classfile::link::{ClassLayout, LayoutOptions};
    /// use vm_classfile::{ClassFile, Privilege};
    /// # #[cfg(feature = "write")] {
    /// # use vm_classfile::build::{Attr, ClassBuilder};
    /// # let contended = "Ljdk/internal/vm/annotation/Contended;";
    /// # let contended = Attr::new("RuntimeVisibleAnnotations").u16(1).utf8(contended).u16(0);
    /// # let flags = vm_classfile::AccessFlags::NONE;
    /// # let bytes = ClassBuilder::new("Queue")
    /// #     .field_with(flags, "head", "J", |it| _ = it.attribute(contended))
    /// #     .field(flags, "size", "I")
    /// #     .build()?;
    ///
    /// // class Queue { @Contended long head; int size; }
    /// let class = ClassFile::parse(&bytes)?;
    /// let options = LayoutOptions::new().header_size(12).contended_padding(64);
    /// let layout = ClassLayout::of_class(options, None, &class, [], Privilege::Privileged)?;
    /// assert_eq!((layout.offset(0), layout.offset(1)), (Some(80), Some(12)));
    /// assert_eq!(layout.instance().size(), 152);
    /// # }
    /// # Ok::<(), vm_classfile::Error>(())
    /// ```
    pub fn of_class<'a>(
        options: LayoutOptions,
        superclass: Option<&Self>,
        class: &'a ClassFile<'_>,
        injected: impl IntoIterator<Item = Declaration<'a>>,
        privilege: Privilege,
    ) -> Result<Self> {
        let privilege = if options.contended_padding > 0 { privilege } else { Privilege::Ordinary };
        let declared = class.fields().map(|it| (it.into(), Contention::of(it, privilege)));
        let fields = declared.chain(injected.into_iter().map(|field| (field, None)));
        let annotations = VmAnnotations::of_class(class, privilege);
        Self::lay_out(options, superclass, fields, annotations.contains(VmAnnotations::CONTENDED))
    }

    fn lay_out<'a>(
        options: LayoutOptions,
        superclass: Option<&Self>,
        fields: impl Iterator<Item = (Declaration<'a>, Option<Contention>)>,
        is_contended: bool,
    ) -> Result<Self> {
        let mut instance = match superclass {
            Some(superclass) => superclass.instance.clone(),
            None => Area::after(options.header_size, options),
        };
        let mut statics = Area::after(options.statics_start, options);
        let mut is_padded = superclass.is_some_and(|it| it.is_padded);
        if is_padded {
            instance.end = instance.fields_end;
            instance.pad(options)?;
        }
        if is_contended {
            instance.pad(options)?;
            is_padded = true;
        }

        // A group of contended fields goes by the position of its first.
        let mut named_groups = HashMap::new();
        let describe = |(position, (field, contention)): (usize, (Declaration<'_>, Option<_>))| {
            let letter = field.descriptor.as_bytes().first();
            let primitive = letter.copied().and_then(Primitive::from_descriptor);
            let size = primitive.map_or(options.reference_size, |it| it.size() as u32);
            let is_static = field.flags.is_static();
            is_padded |= contention.is_some();
            let group = contention.filter(|_| !is_static).map(|contention| match contention {
                Contention::Alone => position,
                Contention::Group(name) => *named_groups.entry(name).or_insert(position),
            });
            (group, Reverse(size), primitive.is_none(), position, is_static)
        };
        // From the largest down, so that small fields fill what alignment leaves.
        let mut fields: Vec<_> = fields.enumerate().map(describe).collect();
        fields.sort_unstable();
        let (mut offsets, mut last_group) = (alloc::vec![0; fields.len()], None);
        for (group, Reverse(size), is_reference, position, is_static) in fields {
            if core::mem::replace(&mut last_group, group) != group {
                instance.pad(options)?;
            }
            let area = if is_static { &mut statics } else { &mut instance };
            offsets[position] = area.place(size)?;
            if is_reference && options.lists_references {
                area.references.push(offsets[position]);
            }
        }
        if is_contended || last_group.is_some() {
            instance.pad(options)?;
        }
        instance.references.sort();
        statics.references.sort();
        Ok(Self { offsets: offsets.into(), instance, statics, is_padded })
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
        Self {
            end: reserved,
            fields_end: reserved,
            alignment,
            gaps: Vec::new(),
            references: Vec::new(),
        }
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

    /// Leaves room at the end. Nothing is placed before it any more.
    fn pad(&mut self, LayoutOptions { contended_padding, .. }: LayoutOptions) -> Result<()> {
        self.gaps.clear();
        self.grow_to(self.end + contended_padding)
    }

    fn grow_to(&mut self, end: u32) -> Result<()> {
        ensure!(end <= ClassLayout::MAX_SIZE, Linkage, "its fields take over 1 GiB");
        self.end = end;
        Ok(())
    }

    /// Takes the smallest gap that fits, or else room at the end.
    fn place(&mut self, size: u32) -> Result<u32> {
        let fits = |gap: &Range<u32>| gap.start.next_multiple_of(size) + size <= gap.end;
        let fitting = self.gaps.iter().enumerate().filter(|(_, gap)| fits(gap));
        let room = match fitting.min_by_key(|(_, gap)| gap.len()) {
            Some((index, _)) => self.gaps.remove(index),
            None => {
                let room = self.end..self.end.next_multiple_of(size) + size;
                self.grow_to(room.end)?;
                self.fields_end = room.end;
                room
            }
        };
        let offset = room.start.next_multiple_of(size);
        let left_over = [room.start..offset, offset + size..room.end];
        self.gaps.extend(left_over.into_iter().filter(|gap| !gap.is_empty()));
        Ok(offset)
    }
}
