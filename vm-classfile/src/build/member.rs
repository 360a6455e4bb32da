//! Fields and methods.

use alloc::vec::Vec;

use super::attr::AttrTable;
use super::body::Body;
use super::count::count;
use super::pool::PoolBuilder;
use super::{Attr, CodeBuilder, Const, limits};
use crate::encode::Put;
use crate::error::error;
use crate::instruction::slots;
use crate::{AccessFlags, Error, Field, Method, PoolIndex, Result};

#[derive(Clone, Debug)]
pub(super) struct Member {
    pub flags: AccessFlags,
    pub name: PoolIndex,
    pub descriptor: PoolIndex,
    attributes: AttrTable,
    pub body: Option<Body>,
}

impl Member {
    pub fn new(flags: AccessFlags, name: PoolIndex, descriptor: PoolIndex) -> Self {
        Self { flags, name, descriptor, attributes: AttrTable::default(), body: None }
    }

    pub fn of_field(field: Field<'_>) -> Self {
        let attributes = AttrTable::of(field.attributes());
        Self {
            attributes,
            ..Self::new(field.flags(), field.name_index(), field.descriptor_index())
        }
    }

    pub fn of_method(method: Method<'_>) -> Self {
        let mut attributes = AttrTable::of(method.attributes());
        let position = method.attributes().position(|attribute| attribute.name() == "Code");
        let body = method
            .code()
            .zip(position)
            .map(|(code, position)| Body::of(&code, attributes.0.remove(position).name, position));
        let (name, descriptor) = (method.name_index(), method.descriptor_index());
        Self { flags: method.raw_flags(), name, descriptor, attributes, body }
    }

    pub fn is(&self, pool: &PoolBuilder, name: &[u8], descriptor: &[u8]) -> bool {
        let text = |index| pool.view().text(index).as_bytes();
        text(self.name) == name && text(self.descriptor) == descriptor
    }

    pub fn blame(&self, pool: &PoolBuilder, error: Error) -> Error {
        error.in_method(pool.view().text(self.name), pool.view().text(self.descriptor))
    }

    pub fn compute_limits(&mut self, pool: &PoolBuilder) -> Result<()> {
        let (pool, Some(body)) = (pool.view(), &mut self.body) else { return Ok(()) };
        if body.max_stack.is_none() {
            body.max_stack = Some(count(limits::max_stack(pool, body), "stack slots")?);
        }
        if body.max_locals.is_none() {
            let has_this = !self.flags.is_static() && pool.text(self.name) != "<clinit>";
            let (parameters, _) = slots::method_slots(pool.text(self.descriptor));
            let slots = (parameters + usize::from(has_this)).max(limits::locals_used(body));
            body.max_locals = Some(count(slots.max(limits::locals_named(pool, body)), "locals")?);
        }
        Ok(())
    }

    pub fn write(&self, out: &mut Vec<u8>) -> Result<()> {
        let code = self.body.as_ref().map(Body::encode).transpose()?;
        let position = self.body.as_ref().map_or(0, |body| body.position);
        let (before, after) = self.attributes.0.split_at(position.min(self.attributes.0.len()));
        out.put((self.flags, self.name, self.descriptor));
        out.put(count(self.attributes.0.len() + code.iter().len(), "attributes")?);
        out.put_all(before).put_all(&code).put_all(after);
        Ok(())
    }
}

/// A field or a method.
#[derive(Debug)]
pub struct MemberBuilder<'a> {
    pub(super) pool: &'a mut PoolBuilder,
    pub(super) member: &'a mut Member,
}

impl MemberBuilder<'_> {
    /// Sets its flags.
    pub fn flags(&mut self, flags: AccessFlags) -> &mut Self {
        self.member.flags = flags;
        self
    }

    /// Sets its name. References to it do not follow.
    pub fn name(&mut self, name: impl Into<Const>) -> &mut Self {
        self.member.name = self.pool.name(name);
        self
    }

    /// Sets its descriptor. References to it do not follow.
    pub fn descriptor(&mut self, descriptor: impl Into<Const>) -> &mut Self {
        self.member.descriptor = self.pool.name(descriptor);
        self
    }

    /// Adds an attribute, even if there is one of that name.
    pub fn attribute(&mut self, attribute: Attr) -> &mut Self {
        self.member.attributes.add(self.pool, attribute);
        self
    }

    /// Removes the attributes that have this name, which may be `Code`.
    pub fn remove_attribute(&mut self, name: impl AsRef<[u8]>) -> &mut Self {
        if name.as_ref() == b"Code" {
            self.member.body = None;
        }
        self.member.attributes.remove(self.pool, name.as_ref());
        self
    }

    /// Gives it a new body.
    pub fn code(&mut self, write: impl FnOnce(&mut CodeBuilder<'_>)) -> &mut Self {
        let name = self.pool.name("Code");
        self.member.body = Some(Body { name, computes_frames: true, ..Body::default() });
        self.edit_code(write)
    }

    /// Goes on with the body that it has. Its limits, handlers and attributes stay until they are
    /// changed, and new instructions follow the [old ones](CodeBuilder::old_bytecode).
    pub fn edit_code(&mut self, edit: impl FnOnce(&mut CodeBuilder<'_>)) -> &mut Self {
        let body = self.member.body.take().ok_or_else(|| error!(ClassFormat, "it has no code"));
        let edited = body.and_then(|body| {
            let mut code = CodeBuilder::new(self.pool, body);
            edit(&mut code);
            code.finish()
        });
        let edited = edited.map(Some).map_err(|error| self.member.blame(self.pool, error));
        self.member.body = self.pool.defer(edited);
        self
    }
}
