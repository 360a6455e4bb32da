//! The rules for constants (JVMS 4.4).

use super::check::Check;
use super::utf8;
use crate::error::ensure;
use crate::flaw::FormatFlaw::*;
use crate::flaw::{Role, Usage};
use crate::pool::{HandleKind, Slot, Tag};
use crate::{Error, JavaStr, PoolIndex, Result};

const RARE: [Tag; 6] = [
    Tag::MethodHandle,
    Tag::MethodType,
    Tag::InvokeDynamic,
    Tag::Dynamic,
    Tag::Module,
    Tag::Package,
];

impl Check<'_> {
    /// Returns how many bootstrap methods the constants need.
    pub(super) fn constants(&mut self) -> Result<usize> {
        self.kind_by_kind().map_err(|error| self.in_order().err().unwrap_or(error))
    }

    /// Each common kind has a loop of its own, with no branch on a tag.
    fn kind_by_kind(&mut self) -> Result<usize> {
        let class = self.class;
        self.encodings()?;
        for (_, slot) in class.constants(Tag::Class) {
            self.name(slot.first(), Role::ClassName, Usage::Link)?;
        }
        for (_, slot) in class.constants(Tag::NameAndType) {
            self.name_and_type(slot.pair())?;
        }
        self.members(Tag::Methodref)?;
        self.members(Tag::Fieldref)?;
        self.members(Tag::InterfaceMethodref)?;
        let mut bootstrap_methods = 0;
        for tag in RARE {
            for (index, &slot) in class.constants(tag) {
                self.known_tag(index, tag)?;
                bootstrap_methods = self.names_in(index, slot, tag)?.max(bootstrap_methods);
            }
        }
        Ok(bootstrap_methods)
    }

    /// Finds the flaw that HotSpot meets first. It goes through the pool three times: for each
    /// constant alone, for the links between them, and for their names.
    #[cold]
    fn in_order(&mut self) -> Result<()> {
        self.each_alone()?;
        let mut handles = self.pool.slots().filter(|it| it.2 == Tag::MethodHandle);
        handles.try_for_each(|(index, ..)| self.handle_target(index).map(drop))?;
        self.pool
            .slots()
            .try_for_each(|(index, slot, tag)| self.names_in(index, slot, tag).map(drop))
    }

    /// The rules that a constant keeps without a look at any other.
    #[cold]
    pub(super) fn each_alone(&self) -> Result<()> {
        self.pool.slots().try_for_each(|(index, slot, tag)| match tag {
            Tag::Utf8 if !self.is_well_encoded(slot) => Err(Encoding(index).into()),
            _ => self.known_tag(index, tag),
        })
    }

    #[inline(never)]
    fn encodings(&self) -> Result<()> {
        let mut texts = self.class.constants(Tag::Utf8);
        if texts.all(|(_, &slot)| self.is_well_encoded(slot)) { Ok(()) } else { self.each_alone() }
    }

    #[inline(always)]
    fn is_well_encoded(&self, utf8: Slot) -> bool {
        utf8::is_legal(self.pool.searchable(utf8), self.release <= 3)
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

    /// The rules for the names in any constant. Returns how many bootstrap methods it needs.
    fn names_in(&mut self, index: PoolIndex, slot: Slot, tag: Tag) -> Result<usize> {
        match tag {
            Tag::Class => self.name(slot.first(), Role::ClassName, Usage::Link)?,
            Tag::NameAndType => self.name_and_type(slot.pair())?,
            Tag::Fieldref | Tag::Methodref | Tag::InterfaceMethodref => {
                self.member(index, slot, tag)?
            }
            Tag::Dynamic | Tag::InvokeDynamic => {
                return self.member(index, slot, tag).map(|()| slot.first().index() + 1);
            }
            Tag::MethodType => self.name(slot.first(), Role::MethodDescriptor, Usage::Link)?,
            Tag::MethodHandle => self.method_handle(index)?,
            _ => {}
        }
        Ok(0)
    }

    #[inline(always)]
    fn members(&self, tag: Tag) -> Result<()> {
        for (index, &slot) in self.class.constants(tag) {
            self.member(index, slot, tag)?;
        }
        Ok(())
    }

    /// A constant whose second index is a `NameAndType`.
    #[inline(always)]
    fn member(&self, index: PoolIndex, slot: Slot, tag: Tag) -> Result<()> {
        let pool = self.pool;
        let (name, descriptor) = pool.slot(slot.pair().1).pair();
        let is_method = !matches!(tag, Tag::Fieldref | Tag::Dynamic);
        if (pool.initial(descriptor) == b'(') != is_method {
            return Err(
                WrongDescriptor(index, tag, self.owned(name), self.owned(descriptor)).into()
            );
        }
        if tag == Tag::Methodref && pool.initial(name) == b'<' {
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
            let name = pool.slot(pool.slot(member).pair().1).first();
            let fits = (kind == NewInvokeSpecial) == (pool.text(name) == "<init>");
            ensure!(fits, HandleName(index, kind, name, self.owned(name)));
        }
        Ok(())
    }

    /// The kind of a `MethodHandle` constant, and the member that it refers to.
    fn handle_target(&self, index: PoolIndex) -> Result<(HandleKind, PoolIndex)> {
        use HandleKind::*;
        let (kind, member) = self.pool.handle(self.pool.slot(index));
        let kind =
            HandleKind::from_byte(kind).ok_or_else(|| Error::from(UnknownHandle(index, kind)))?;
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
