//! The rules for constants (JVMS 4.4).

use super::names::Role;
use super::{Check, utf8};
use crate::error::ensure;
use crate::pool::{HandleKind, Slot, Tag};
use crate::{JavaStr, PoolIndex, Result};

impl Check<'_> {
    /// Returns how many bootstrap methods the constants need.
    pub(super) fn constants(&mut self) -> Result<usize> {
        let mut bootstrap_methods = 0;
        for (position, &slot) in self.pool.slots.iter().enumerate() {
            let checked = self.constant(PoolIndex(position as u16), slot, &mut bootstrap_methods);
            checked.map_err(|error| error.at_byte(slot.body()))?;
        }
        Ok(bootstrap_methods)
    }

    #[inline]
    fn constant(
        &mut self,
        index: PoolIndex,
        slot: Slot,
        bootstrap_methods: &mut usize,
    ) -> Result<()> {
        let pool = self.pool;
        let Some(tag) = Tag::from_byte(slot.tag_byte()) else { return Ok(()) };
        match tag {
            Tag::Utf8 => {
                let text = pool.text_of(slot).as_bytes();
                let allow_overlong = self.release <= 3;
                let legal = utf8::is_plain_ascii(&pool.bytes[slot.body() + 2..], text.len())
                    || utf8::is_well_formed(text, allow_overlong);
                ensure!(legal, ClassFormat, "constant {index} is not modified UTF-8");
            }
            Tag::Integer | Tag::Float | Tag::Long | Tag::Double | Tag::String => {}
            Tag::Class => self.text_as(pool.first(slot), Role::ClassName)?,
            Tag::NameAndType => {
                let (name, descriptor) = pool.pair(slot);
                if describes_method(pool.text(descriptor)) {
                    self.text_as(name, Role::MethodName)?;
                    self.text_as(descriptor, Role::MethodDescriptor)?;
                } else {
                    self.text_as(name, Role::FieldName)?;
                    self.text_as(descriptor, Role::FieldDescriptor)?;
                }
            }
            Tag::Fieldref | Tag::Methodref | Tag::InterfaceMethodref => {
                self.member(index, slot, tag)?;
            }
            Tag::Dynamic | Tag::InvokeDynamic => {
                self.needs_release(if tag == Tag::Dynamic { 11 } else { 7 }, index, tag)?;
                self.member(index, slot, tag)?;
                *bootstrap_methods = (pool.first(slot).index() + 1).max(*bootstrap_methods);
            }
            Tag::MethodType => {
                self.needs_release(7, index, tag)?;
                self.text_as(pool.first(slot), Role::MethodDescriptor)?;
            }
            Tag::MethodHandle => {
                self.needs_release(7, index, tag)?;
                self.method_handle(index)?;
            }
            Tag::Module | Tag::Package => {
                ensure!(false, ClassFormat, "constant {index} is a {tag:?}, and this is no module");
            }
        }
        Ok(())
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
    #[inline]
    fn member(&self, index: PoolIndex, slot: Slot, tag: Tag) -> Result<()> {
        let pool = self.pool;
        let (name, descriptor) = pool.pair(pool.slot(pool.pair(slot).1));
        let descriptor = pool.text(descriptor);
        let is_method = !matches!(tag, Tag::Fieldref | Tag::Dynamic);
        let fits = describes_method(descriptor) == is_method;
        ensure!(fits, ClassFormat, "the {tag:?} {index} has the descriptor {descriptor}");
        let name = pool.text(name);
        if is_method && name.as_bytes().starts_with(b"<") {
            let callable = tag != Tag::Methodref || name == "<init>";
            ensure!(callable, ClassFormat, "the Methodref {index} names {name}");
            self.initializer_descriptor(name, descriptor)?;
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

#[inline]
fn describes_method(descriptor: JavaStr<'_>) -> bool {
    descriptor.as_bytes().starts_with(b"(")
}
