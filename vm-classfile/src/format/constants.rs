//! The rules for constants (JVMS 4.4).

use alloc::vec::Vec;

use super::check::Check;
use super::names::Role;
use super::utf8;
use crate::error::{ensure, error};
use crate::pool::{HandleKind, Pool, Tag, tag_set};
use crate::{JavaStr, PoolIndex, Result};

impl Check<'_> {
    /// Returns how many bootstrap methods the constants need.
    pub(super) fn constants(&mut self) -> Result<usize> {
        let (pool, allow_overlong) = (self.pool, self.release <= 3);
        if let Some(index) = utf8::first_malformed(pool, allow_overlong, &mut self.scratch.text) {
            return Err(error!(ClassFormat, "constant {index} is not modified UTF-8"));
        }
        let mut indices = core::mem::take(&mut self.scratch.indices);
        let checked = self.other_constants(with_rules(pool, &mut indices));
        self.scratch.indices = indices;
        checked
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
                self.text_as(pool.first(slot), Role::ClassName)?;
            } else {
                bootstrap_methods = self.rare_constant(index)?.max(bootstrap_methods);
            }
        }
        Ok(bootstrap_methods)
    }

    #[inline(always)]
    fn name_and_type(&mut self, (name, descriptor): (PoolIndex, PoolIndex)) -> Result<()> {
        if self.pool.initial(descriptor) == b'(' {
            self.text_as(name, Role::MethodName)?;
            if self.pool.initial(name) == b'<' && self.pool.text(name) == "<clinit>" {
                self.initializer_descriptor(self.pool.text(name), self.pool.text(descriptor))?;
            }
            self.text_as(descriptor, Role::MethodDescriptor)
        } else {
            self.text_as(name, Role::FieldName)?;
            self.text_as(descriptor, Role::FieldDescriptor)
        }
    }

    /// Returns how many bootstrap methods the constant needs.
    fn rare_constant(&mut self, index: PoolIndex) -> Result<usize> {
        let first = self.pool.first(self.pool.slot(index));
        match self.pool.tag(index) {
            Some(tag @ (Tag::Dynamic | Tag::InvokeDynamic)) => {
                self.needs_release(if tag == Tag::Dynamic { 11 } else { 7 }, index, tag)?;
                self.member(index)?;
                return Ok(first.index() + 1);
            }
            Some(tag @ Tag::MethodType) => {
                self.needs_release(7, index, tag)?;
                self.text_as(first, Role::MethodDescriptor)?;
            }
            Some(tag @ Tag::MethodHandle) => {
                self.needs_release(7, index, tag)?;
                self.method_handle(index)?;
            }
            Some(Tag::Module | Tag::Package) => {
                return Err(error!(ClassFormat, "constant {index} may occur only in a module"));
            }
            _ => {}
        }
        Ok(0)
    }

    fn needs_release(&self, release: u16, index: PoolIndex, tag: Tag) -> Result<()> {
        let version = self.class.version();
        ensure!(
            self.release >= release,
            ClassFormat,
            "version {version} has no {tag:?}, as at {index}"
        );
        Ok(())
    }

    /// A constant whose second index is a `NameAndType`.
    #[inline(always)]
    fn member(&self, index: PoolIndex) -> Result<()> {
        let (pool, slot) = (self.pool, self.pool.slot(index));
        let (name, descriptor) = pool.pair(pool.slot(pool.pair(slot).1));
        let is_method = !(slot.is(Tag::Fieldref) | slot.is(Tag::Dynamic));
        if (pool.initial(descriptor) == b'(') != is_method {
            let descriptor = pool.text(descriptor);
            return Err(error!(
                ClassFormat,
                "constant {index} cannot have the descriptor {descriptor}"
            ));
        }
        if slot.is(Tag::Methodref) & (pool.initial(name) == b'<') {
            let name = pool.text(name);
            ensure!(name == "<init>", ClassFormat, "the Methodref {index} names {name}");
            self.initializer_descriptor(name, pool.text(descriptor))?;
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
        ensure!(legal, ClassFormat, "{name} cannot have the descriptor {descriptor}");
        Ok(())
    }

    fn method_handle(&self, index: PoolIndex) -> Result<()> {
        use HandleKind::*;
        let (kind, member) = self.pool.method_handle(index)?;
        let (tag, name) = (member.tag, member.name);
        let fits = match kind {
            GetField | GetStatic | PutField | PutStatic => tag == Tag::Fieldref,
            InvokeVirtual | NewInvokeSpecial => tag == Tag::Methodref,
            InvokeStatic | InvokeSpecial => {
                tag == Tag::Methodref || tag == Tag::InterfaceMethodref && self.release >= 8
            }
            InvokeInterface => tag == Tag::InterfaceMethodref,
        };
        ensure!(fits, ClassFormat, "the {kind:?} handle {index} refers to a {tag:?}");
        if matches!(kind, InvokeVirtual | InvokeStatic | InvokeSpecial | NewInvokeSpecial) {
            let fits = (kind == NewInvokeSpecial) == (name == "<init>");
            ensure!(fits, ClassFormat, "the {kind:?} handle {index} refers to {name}");
        }
        Ok(())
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
