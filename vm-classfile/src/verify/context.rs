//! The types that a class's constants denote, each worked out once.

use alloc::vec::Vec;
use core::ops::Range;

use super::names::Names;
use super::oracle::{FieldSearch, Oracle};
use super::recent::Recent;
use super::ty::Type;
use crate::descriptor::{Primitive, leading_brackets};
use crate::error::error;
use crate::flaw::{CodeFlaw, Mismatch, Site, TypeName, Wanted};
use crate::pool::{Pool, Tag};
use crate::text::Text;
use crate::{ClassFile, Error, JavaStr, PoolIndex, Result};

/// How many slots may be compared, copied or merged for one class.
const WORK_LIMIT: i64 = 1 << 32;

/// The most parameter slots that are kept from one class to the next.
const KEPT_PARAMETERS: usize = 1 << 16;
const KEPT_SIGNATURES: usize = 1 << 13;

/// What texts mean, which holds for every class, and what the constants of this class mean.
#[derive(Debug, Default)]
pub(super) struct ClassMemory {
    pub names: Names,
    descriptors: Recent,
    signatures: Vec<Signature>,
    parameters: Vec<Type>,
    /// For each constant, 0 or its meaning. A `Class` or a field descriptor has its type, a method
    /// descriptor its marked position in `signatures`, and a member a `Protection`.
    meanings: Vec<u32>,
    this: Type,
    superclass: Type,
    work_left: i64,
}

impl ClassMemory {
    pub fn reset(&mut self, class: &ClassFile<'_>) {
        let is_first = self.meanings.is_empty();
        let is_stale = self.names.is_stale()
            || self.descriptors.is_stale()
            || self.parameters.len() > KEPT_PARAMETERS
            || self.signatures.len() > KEPT_SIGNATURES
            || self.signatures.len() + class.pool().count() > MAX_SIGNATURES;
        if is_stale || !self.descriptors.is_on() {
            self.names.reset();
            self.signatures.clear();
            self.parameters.clear();
            // A verifier that serves one class should not pay for the table.
            if !is_first {
                self.descriptors.reset();
            }
        }
        self.meanings.clear();
        self.meanings.resize(class.pool().count(), 0);
        self.this = Type::class(self.names.intern(class.name()));
        let superclass = class.superclass_name().map(|name| self.names.intern(name));
        self.superclass = superclass.map_or(Type::TOP, Type::class);
        self.work_left = WORK_LIMIT;
    }

    /// The two verifiers search for protected fields differently.
    pub fn forget_protection(&mut self, class: &ClassFile<'_>) {
        let constants = self.meanings.iter_mut().zip(class.pool().slots);
        constants.filter(|(_, slot)| slot.is(Tag::Fieldref)).for_each(|(meaning, _)| *meaning = 0);
    }
}

/// A method descriptor.
#[derive(Clone, Copy, Debug)]
pub(super) struct Signature {
    start: u32,
    end: u32,
    pub result: Type,
}

impl Signature {
    /// The positions of its parameter slots, for [`Context::parameter`].
    #[inline]
    pub fn slots(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[repr(u32)]
enum Protection {
    Open = 1,
    Protected,
}

/// The indices behind a constant that refers to a member or a call site.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub index: PoolIndex,
    pub class: PoolIndex,
    pub name: PoolIndex,
    pub descriptor: PoolIndex,
}

/// The class that is being verified, and the way to others.
pub(super) struct Context<'a> {
    pub class: &'a ClassFile<'a>,
    pub pool: Pool<'a>,
    /// The Java release of the class's version.
    pub release: u16,
    pub this: Type,
    pub superclass: Type,
    pub memory: &'a mut ClassMemory,
    pub oracle: &'a mut dyn Oracle,
}

impl<'a> Context<'a> {
    /// `memory` has been reset for this class.
    pub fn new(
        class: &'a ClassFile<'a>,
        memory: &'a mut ClassMemory,
        oracle: &'a mut dyn Oracle,
    ) -> Self {
        let (pool, release) = (class.pool(), class.version().release());
        Self {
            class,
            pool,
            release,
            this: memory.this,
            superclass: memory.superclass,
            memory,
            oracle,
        }
    }

    /// A copy for a [`Machine`](super::execute::Machine), which then has one load less to all of it.
    #[inline(always)]
    pub fn reborrow(&mut self) -> Context<'_> {
        Context { memory: self.memory, oracle: self.oracle, ..*self }
    }

    /// Counts work whose amount the size of the class does not bound.
    #[inline]
    pub fn spend(&mut self, slots: usize) -> Result<()> {
        self.memory.work_left -= slots as i64;
        if self.memory.work_left >= 0 { Ok(()) } else { Err(too_much_work()) }
    }

    /// The type of the `Class` constant that an instruction names.
    #[inline(always)]
    pub fn class_type(&mut self, index: PoolIndex) -> Result<Type> {
        if !self.pool.has(index, Tag::Class) {
            return Err(self.wrong_constant(index));
        }
        self.checked_class(index)
    }

    /// The class in which the search for a field or a method starts.
    #[inline(always)]
    pub fn class_of(&mut self, member: Member) -> Result<Type> {
        self.checked_class(member.class)
    }

    #[inline(always)]
    fn checked_class(&mut self, index: PoolIndex) -> Result<Type> {
        match self.memory.meanings[index.index()] {
            0 => self.learn_class(index).map(|()| Type(self.memory.meanings[index.index()])),
            known => Ok(Type(known)),
        }
    }

    #[inline(never)]
    fn learn_class(&mut self, index: PoolIndex) -> Result<()> {
        let name = self.text(self.pool.slot(index).first());
        let ty = if name.bytes().starts_with(b"[") {
            self.whole_type(name)?
        } else {
            self.named(name.bytes())
        };
        self.memory.meanings[index.index()] = ty.0;
        Ok(())
    }

    #[inline(always)]
    fn named(&mut self, name: &[u8]) -> Type {
        Type::class(self.memory.names.intern(JavaStr::new(name)))
    }

    /// Follows a constant whose tag must be one of `tags`.
    #[inline(always)]
    pub fn member(&self, index: PoolIndex, tags: u32) -> Result<Member> {
        let slot = self.pool.slot(index);
        if !slot.is_any(tags) {
            return Err(self.wrong_constant(index));
        }
        let (class, name_and_type) = slot.pair();
        let (name, descriptor) = self.pool.slot(name_and_type).pair();
        Ok(Member { index, class, name, descriptor })
    }

    #[inline(always)]
    pub fn field_type(&mut self, descriptor: PoolIndex) -> Result<Type> {
        match self.memory.meanings[descriptor.index()] {
            0 => self
                .learn_field_type(descriptor)
                .map(|()| Type(self.memory.meanings[descriptor.index()])),
            known if Type(known).subroutine().is_some() => Err(malformed(self.text(descriptor))),
            known => Ok(Type(known)),
        }
    }

    #[inline(never)]
    fn learn_field_type(&mut self, descriptor: PoolIndex) -> Result<()> {
        let ty = self.whole_type(self.text(descriptor))?;
        self.memory.meanings[descriptor.index()] = ty.0;
        Ok(())
    }

    #[inline(always)]
    pub fn signature(&mut self, descriptor: PoolIndex) -> Result<Signature> {
        let position = (self.memory.meanings[descriptor.index()] ^ SIGNATURE) as usize;
        match self.memory.signatures.get(position) {
            Some(&known) => Ok(known),
            None => self.learn_signature(descriptor).map(|it| self.memory.signatures[it]),
        }
    }

    /// Returns its position in `signatures`.
    #[inline(never)]
    fn learn_signature(&mut self, descriptor: PoolIndex) -> Result<usize> {
        let text = self.text(descriptor);
        let position = match self.memory.descriptors.get(text) {
            Some(known) => known ^ SIGNATURE,
            None => self.parse_signature(text)?,
        };
        self.memory.meanings[descriptor.index()] = SIGNATURE | position;
        Ok(position as usize)
    }

    #[inline(never)]
    fn parse_signature(&mut self, text: Text<'_>) -> Result<u32> {
        let opened = text.bytes().starts_with(b"(");
        let mut rest = opened.then(|| text.skip(1)).ok_or_else(|| malformed(text))?;
        let start = self.memory.parameters.len() as u32;
        let result = loop {
            match rest.bytes() {
                b")V" => break Type::VOID,
                [b')', ..] => break self.whole_type(rest.skip(1))?,
                _ => {}
            }
            let parameter = self.next_type(&mut rest).ok_or_else(|| malformed(text))?;
            self.memory.parameters.push(parameter);
            if parameter.is_wide() {
                self.memory.parameters.push(parameter.high_half());
            }
        };
        let signature = Signature { start, end: self.memory.parameters.len() as u32, result };
        let position = self.memory.signatures.len() as u32;
        self.memory.signatures.push(signature);
        self.memory.descriptors.insert(text, SIGNATURE | position);
        Ok(position)
    }

    #[inline]
    pub fn parameters(&self, signature: Signature) -> &[Type] {
        &self.memory.parameters[signature.slots()]
    }

    #[inline]
    pub fn parameter(&self, position: usize) -> Type {
        self.memory.parameters[position]
    }

    #[inline]
    fn text(&self, utf8: PoolIndex) -> Text<'a> {
        self.pool.searchable(self.pool.slot(utf8))
    }

    #[inline(never)]
    fn whole_type(&mut self, descriptor: Text<'_>) -> Result<Type> {
        let mut rest = descriptor;
        self.next_type(&mut rest).filter(|_| rest.len() == 0).ok_or_else(|| malformed(descriptor))
    }

    /// Takes a field type off the front of `text`.
    #[inline(always)]
    fn next_type(&mut self, text: &mut Text<'_>) -> Option<Type> {
        let dimensions = leading_brackets(text.bytes());
        let (letter, mut rest) = (*text.bytes().get(dimensions)?, text.skip(dimensions + 1));
        let element = if letter == b'L' {
            let end =
                Some(rest.find(|block| block.any_of(b";"))).filter(|&end| end < rest.len())?;
            let class = self.named(&rest.bytes()[..end]);
            rest = rest.skip(end + 1);
            class
        } else {
            let primitive = Primitive::from_descriptor(letter)?;
            if dimensions == 0 {
                Type::of_kind(primitive.kind())
            } else {
                Type::element_of(primitive)
            }
        };
        *text = rest;
        (dimensions <= Type::MAX_DIMENSIONS as usize)
            .then(|| element.with_dimensions(dimensions as u32))
    }

    /// Whether the protected rule (JVMS 4.10.1.8) holds for a member, whose class is `class`.
    #[inline(always)]
    pub fn is_protected(
        &mut self,
        member: Member,
        class: Type,
        search: FieldSearch,
    ) -> Result<bool> {
        match self.memory.meanings[member.index.index()] {
            0 => self.learn_protection(member.index, class, search),
            known => Ok(known == Protection::Protected as u32),
        }
    }

    #[inline(never)]
    fn learn_protection(
        &mut self,
        index: PoolIndex,
        class: Type,
        search: FieldSearch,
    ) -> Result<bool> {
        let names = &mut self.memory.names;
        let protected = match class.class_name() {
            Some(name) if self.oracle.has_superclass_named(names.get(name)) => self
                .oracle
                .is_protected_elsewhere(names, name, &self.pool.member(index)?, search)?,
            _ => false,
        };
        let protection = if protected { Protection::Protected } else { Protection::Open };
        self.memory.meanings[index.index()] = protection as u32;
        Ok(protected)
    }

    #[cold]
    pub fn mismatch(&self, site: Site, expected: Type, found: Type) -> Error {
        self.unfit(site, Wanted::Type(self.type_name(expected)), found)
    }

    #[cold]
    pub fn unfit(&self, site: Site, expected: Wanted, found: Type) -> Error {
        CodeFlaw::Mismatch(Mismatch { site, expected, found: self.type_name(found) }).into()
    }

    #[cold]
    pub fn type_name(&self, ty: Type) -> TypeName {
        self.memory.names.type_name(ty)
    }

    #[cold]
    pub fn wrong_constant(&self, index: PoolIndex) -> Error {
        match self.pool.tag(index) {
            Some(tag) => CodeFlaw::WrongConstant(index, tag).into(),
            None => {
                CodeFlaw::NoConstant(index, (1..self.pool.count()).contains(&index.index())).into()
            }
        }
    }
}

/// Marks the meaning of a method descriptor. As a type it would be a return address, which no
/// field descriptor denotes, so a class that skipped the format check cannot confuse the two.
const SIGNATURE: u32 = Type::return_address(0).0;
const MAX_SIGNATURES: usize = 1 << 16;

#[cold]
fn malformed(descriptor: Text<'_>) -> Error {
    let descriptor = JavaStr::new(descriptor.bytes());
    error!(ClassFormat, "{descriptor:?} is not a legal descriptor")
}

#[cold]
fn too_much_work() -> Error {
    error!(Verify, "the class takes more than the verifier's limit of 2^32 steps")
}
