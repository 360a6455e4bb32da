//! The rules for constants (JVMS 4.4).

use alloc::vec::Vec;

use super::check::Check;
use super::utf8;
use crate::error::ensure;
use crate::flaw::FormatFlaw::*;
use crate::flaw::{Role, Usage};
use crate::pool::{Constant, HandleKind, Pool, Tag, tag_set};
use crate::{Error, JavaStr, PoolIndex, Result};

impl Check<'_> {
    /// Returns how many bootstrap methods the constants need.
    pub(super) fn constants(&mut self) -> Result<usize> {
        let (pool, allow_overlong) = (self.pool, self.release <= 3);
        if !utf8::all_well_formed(pool, allow_overlong, &mut self.scratch.text) {
            self.each_alone()?;
        }
        let mut indices = core::mem::take(&mut self.scratch.indices);
        let checked = self.other_constants(with_rules(pool, &mut indices));
        self.scratch.indices = indices;
        checked.map_err(|error| self.met_first(error))
    }

    /// HotSpot goes through the pool three times: for each constant alone, for the links between
    /// them, and for their names.
    #[cold]
    fn met_first(&self, error: Error) -> Error {
        let mut handles =
            self.pool.iter().filter(|it| matches!(it.1, Constant::MethodHandle { .. }));
        let of_links = handles.find_map(|(index, _)| self.handle_target(index).err());
        self.each_alone().err().or(of_links).unwrap_or(error)
    }

    /// The rules that a constant keeps without a look at any other.
    #[cold]
    pub(super) fn each_alone(&self) -> Result<()> {
        self.pool.iter().try_for_each(|(index, constant)| match constant {
            Constant::Utf8(text) => {
                ensure!(utf8::is_well_formed(text.as_bytes(), self.release <= 3), Encoding(index));
                Ok(())
            }
            _ => self.pool.tag(index).map_or(Ok(()), |tag| self.known_tag(index, tag)),
        })
    }

    fn known_tag(&self, index: PoolIndex, tag: Tag) -> Result<()> {
        let since = match tag {
            Tag::MethodHandle | Tag::MethodType | Tag::InvokeDynamic => 7,
            Tag::Dynamic => 11,
            Tag::Module | Tag::Package => return Err(ModuleTag(index, tag).into()),
            _ => 0,
        };
        ensure!(self.release >= since, NewerTag(index, tag, self.class.version()));
        Ok(())
    }

    fn other_constants(&mut self, indices: &[PoolIndex]) -> Result<usize> {
        const MEMBERS: u32 = tag_set(&[Tag::Fieldref, Tag::Methodref, Tag::InterfaceMethodref]);
        let (pool, mut bootstrap_methods) = (self.pool, 0);
        for &index in indices {
            let slot = pool.slot(index);
            if slot.is_any(MEMBERS) {
                self.member(index)?;
            } else if slot.is(Tag::NameAndType) {
                self.name_and_type(pool.pair(slot))?;
            } else if slot.is(Tag::Class) {
                self.name(pool.first(slot), Role::ClassName, Usage::Link)?;
            } else {
                bootstrap_methods = self.rare_constant(index)?.max(bootstrap_methods);
            }
        }
        Ok(bootstrap_methods)
    }

    #[inline(always)]
    fn name_and_type(&mut self, (name, descriptor): (PoolIndex, PoolIndex)) -> Result<()> {
        if self.pool.initial(descriptor) == b'(' {
            self.name(name, Role::MethodName, Usage::NameAndType)?;
            if self.pool.initial(name) == b'<' && self.pool.text(name) == "<clinit>" {
                self.initializer_descriptor(self.pool.text(name), self.pool.text(descriptor))?;
            }
            self.descriptor(descriptor, Role::MethodDescriptor, Usage::NameAndType, name)
        } else {
            self.name(name, Role::FieldName, Usage::NameAndType)?;
            self.descriptor(descriptor, Role::FieldDescriptor, Usage::NameAndType, name)
        }
    }

    /// Returns how many bootstrap methods the constant needs.
    fn rare_constant(&mut self, index: PoolIndex) -> Result<usize> {
        let first = self.pool.first(self.pool.slot(index));
        let Some(tag) = self.pool.tag(index) else { return Ok(0) };
        self.known_tag(index, tag)?;
        match tag {
            Tag::Dynamic | Tag::InvokeDynamic => {
                return self.member(index).map(|()| first.index() + 1);
            }
            Tag::MethodType => self.name(first, Role::MethodDescriptor, Usage::Link)?,
            Tag::MethodHandle => self.method_handle(index)?,
            _ => {}
        }
        Ok(0)
    }

    /// A constant whose second index is a `NameAndType`.
    #[inline(always)]
    fn member(&self, index: PoolIndex) -> Result<()> {
        let (pool, slot) = (self.pool, self.pool.slot(index));
        let (name, descriptor) = pool.pair(pool.slot(pool.pair(slot).1));
        let is_method = !(slot.is(Tag::Fieldref) | slot.is(Tag::Dynamic));
        if (pool.initial(descriptor) == b'(') != is_method {
            let tag = pool.tag(index).unwrap_or(Tag::Fieldref);
            return Err(
                WrongDescriptor(index, tag, self.owned(name), self.owned(descriptor)).into()
            );
        }
        if slot.is(Tag::Methodref) & (pool.initial(name) == b'<') {
            ensure!(pool.text(name) == "<init>", CallsSpecialName(index, name, self.owned(name)));
            self.initializer_descriptor(pool.text(name), pool.text(descriptor))?;
        }
        Ok(())
    }

    /// The descriptor of `<init>` or `<clinit>`.
    pub(super) fn initializer_descriptor(
        &self,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Result<()> {
        let legal = if name == "<clinit>" && self.release >= 7 {
            descriptor == "()V"
        } else {
            descriptor.as_bytes().ends_with(b")V")
        };
        ensure!(legal, InitializerDescriptor(name.into(), descriptor.into()));
        Ok(())
    }

    fn method_handle(&self, index: PoolIndex) -> Result<()> {
        use HandleKind::*;
        let (pool, (kind, member)) = (self.pool, self.handle_target(index)?);
        if matches!(kind, InvokeVirtual | InvokeStatic | InvokeSpecial | NewInvokeSpecial) {
            let name = pool.first(pool.slot(pool.pair(pool.slot(member)).1));
            let fits = (kind == NewInvokeSpecial) == (pool.text(name) == "<init>");
            ensure!(fits, HandleName(index, kind, name, self.owned(name)));
        }
        Ok(())
    }

    /// The kind of a `MethodHandle` constant, and the member that it refers to.
    fn handle_target(&self, index: PoolIndex) -> Result<(HandleKind, PoolIndex)> {
        use HandleKind::*;
        let (kind, member) = self.pool.handle(self.pool.slot(index));
        let kind = HandleKind::from_byte(kind).ok_or(UnknownHandle(index, kind))?;
        let is = |tag| self.pool.slot(member).is(tag);
        let fits = match kind {
            GetField | GetStatic | PutField | PutStatic => is(Tag::Fieldref),
            InvokeVirtual | NewInvokeSpecial => is(Tag::Methodref),
            InvokeStatic | InvokeSpecial => {
                is(Tag::Methodref) || is(Tag::InterfaceMethodref) && self.release >= 8
            }
            InvokeInterface => is(Tag::InterfaceMethodref),
        };
        let in_pool = (1..self.pool.count()).contains(&member.index());
        ensure!(fits, HandleTarget(index, kind, member, in_pool));
        Ok((kind, member))
    }
}

/// The indices of the constants that have further rules. They come in too irregular an order for a
/// branch to be predicted, so each index is written and only some are kept.
fn with_rules<'i>(pool: Pool<'_>, indices: &'i mut Vec<PoolIndex>) -> &'i [PoolIndex] {
    use Tag::*;
    const PLAIN: u32 = 1 | tag_set(&[Utf8, Integer, Float, Long, Double, String]);
    if indices.len() < pool.count() {
        indices.resize(pool.count(), PoolIndex(0));
    }
    let (indices, mut count) = (indices.as_mut_slice(), 0);
    for (position, slot) in pool.slots.iter().enumerate() {
        indices[count] = PoolIndex(position as u16);
        count += usize::from(!slot.is_any(PLAIN));
    }
    &indices[..count]
}
