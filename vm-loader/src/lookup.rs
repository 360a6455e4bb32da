//! Finding classes, fields and methods for their users (JVMS 5.4.3), with no cache.

use std::mem;

use vm_classfile::instruction::Opcode;
use vm_classfile::link::{self, Dispatch, Type, WritableFinals};
use vm_classfile::pool::{HandleKind, MemberRef, Tag};
use vm_classfile::{Failure, JavaStr};

use crate::cache::{CallLink, FieldLink, MemberLink};
use crate::error::Error;
use crate::handle::Class;
use crate::hierarchy::{Classes, HOLDER, Mode};
use crate::nest::Loading;
use crate::registry::Registry;
use crate::vm::Vm;
use crate::words::{self, MemberUse, Use};

/// Why a lookup has stopped.
pub(crate) enum Stop<E> {
    /// A rule is broken, and nothing is thrown yet.
    Refused(Error),
    /// The mode has failed to load.
    Mode(E),
}

/// For reflection, JNI and method handles: an instruction's rules and constraints, with no constant
/// and no cache.
impl<V: Vm> Registry<V> {
    /// The class or array class that a name means to `from`, if `from` may use it.
    pub fn link_class(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        name: JavaStr<'_>,
    ) -> Result<Class<V>, V::Error> {
        self.class_in(Loading(thread), from, name).map_err(|stop| self.raise(thread, stop))
    }

    /// A member that `holder` declares or inherits, as a method handle of this kind would use it,
    /// except that a field is found whether or not it is static, final or accessible: the JDK
    /// checks those itself. The holder may be hidden, or unknown to the caller's loader. Without a
    /// caller, no access rule or constraint applies.
    pub fn link_member(
        &self,
        thread: &mut V::Thread,
        caller: Option<Class<V>>,
        kind: HandleKind,
        holder: Class<V>,
        (name, descriptor): (JavaStr<'_>, JavaStr<'_>),
    ) -> Result<MemberLink<Class<V>>, V::Error> {
        let (opcode, tag) = match kind.opcode() {
            Opcode::Getfield | Opcode::Putfield | Opcode::Getstatic | Opcode::Putstatic => {
                (Opcode::Getfield, Tag::Fieldref)
            }
            Opcode::Invokevirtual => (Opcode::Invokevirtual, Tag::Methodref),
            call if holder.is_interface() || call == Opcode::Invokeinterface => {
                (call, Tag::InterfaceMethodref)
            }
            call => (call, Tag::Methodref),
        };
        // All array classes have the same members.
        let known_as = if holder.component().is_some() { JavaStr::new(b"[I") } else { HOLDER };
        let reference = MemberRef::new(tag, known_as, name, descriptor);
        let site = MemberUse {
            from: caller.unwrap_or(holder),
            named: holder,
            opcode,
            reference,
            user: None,
        };
        let classes = Classes {
            holder: Some(holder),
            sees_all: caller.is_none(),
            ..self.classes(Loading(thread))
        };
        let found = match tag {
            Tag::Fieldref => self.any_field_in(classes, site).map(MemberLink::Field),
            _ => self.call_in(classes, site).map(MemberLink::Call),
        };
        found.map_err(|stop| self.raise(thread, stop))
    }

    #[cold]
    pub(crate) fn raise(&self, thread: &mut V::Thread, stop: Stop<V::Error>) -> V::Error {
        match stop {
            Stop::Refused(error) => self.throw(thread, &error),
            Stop::Mode(thrown) => thrown,
        }
    }

    #[cold]
    pub(crate) fn stop<E>(&self, site: &Use<'_, V>, failure: Failure<E>) -> Stop<E> {
        match failure {
            Failure::Java(error) => Stop::Refused(words::unresolved(self, site, &error)),
            Failure::Vm(error) => Stop::Mode(error),
        }
    }

    pub(crate) fn class_in<M: Mode<V>>(
        &self,
        mut mode: M,
        from: Class<V>,
        name: JavaStr<'_>,
    ) -> Result<Class<V>, Stop<M::Error>> {
        // An array is loaded whole, so that an error names it as HotSpot's does.
        let array = name.as_bytes().starts_with(b"[").then(|| mode.load(self, from.loader(), name));
        let array = array.transpose().map_err(Stop::Mode)?;
        let accessible = link::resolve_class(&mut self.classes(mode), &from, name);
        match accessible.map_err(|failure| self.stop(&Use::Class { from }, failure))? {
            Type::Class(class) => Ok(class),
            _ => Ok(array.expect("only a descriptor names an array")),
        }
    }

    pub(crate) fn field_in<M: Mode<V>>(
        &self,
        mut classes: Classes<'_, V, M>,
        site: MemberUse<'_, V>,
    ) -> Result<FieldLink<Class<V>>, Stop<M::Error>> {
        let writable = site.user.map_or(WritableFinals::None, WritableFinals::of);
        let field =
            link::link_field(&mut classes, &site.from, site.opcode, site.reference, writable);
        let field = field.map_err(|failure| self.stop(&Use::Member(&site), failure))?;
        if !classes.sees_all {
            self.constrain_use(&site, *field.class()).map_err(Stop::Refused)?;
        }
        Ok(FieldLink::to(field))
    }

    fn any_field_in<M: Mode<V>>(
        &self,
        mut classes: Classes<'_, V, M>,
        site: MemberUse<'_, V>,
    ) -> Result<FieldLink<Class<V>>, Stop<M::Error>> {
        let has_caller = !mem::replace(&mut classes.sees_all, true);
        let field = link::resolve_field(&mut classes, &site.from, site.reference);
        let field = field.map_err(|failure| self.stop(&Use::Member(&site), failure))?;
        if has_caller {
            self.constrain_use(&site, *field.class()).map_err(Stop::Refused)?;
        }
        Ok(FieldLink::to(field))
    }

    pub(crate) fn call_in<M: Mode<V>>(
        &self,
        mut classes: Classes<'_, V, M>,
        site: MemberUse<'_, V>,
    ) -> Result<CallLink<Class<V>>, Stop<M::Error>> {
        let call = link::link_call(&mut classes, &site.from, site.opcode, site.reference);
        let call = call.map_err(|failure| self.stop(&Use::Member(&site), failure))?;
        if call.dispatch != Dispatch::Polymorphic && !classes.sees_all {
            self.constrain_use(&site, *call.method.class()).map_err(Stop::Refused)?;
        }
        let slot = match call.dispatch {
            Dispatch::Virtual | Dispatch::Interface => {
                self.tables(call.holder).slot(&classes, &call.method)
            }
            _ => None,
        };
        Ok(CallLink { call, slot })
    }

    pub(crate) fn constrain_use(
        &self,
        site: &MemberUse<'_, V>,
        holder: Class<V>,
    ) -> Result<(), Error> {
        let constrained = self.constrain(site.reference.descriptor, [site.from, holder]);
        constrained.map_err(|on| words::violated_by_resolving(self, site, holder, on))
    }
}
