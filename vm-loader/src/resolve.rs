//! Resolving classes, fields and methods (JVMS 5.4.3), and keeping the answers.
//!
//! Racing threads each resolve, and the first answer to reach the cache is everyone's. A class that
//! fails with a `LinkageError` keeps failing. A member's failure is not kept: its class is settled,
//! so asking again fails again.

use vm_classfile::instruction::Opcode;
use vm_classfile::link::{self, Dispatch, Member, Type, WritableFinals};
use vm_classfile::pool::{MemberRef, Pool};
use vm_classfile::{AccessFlags, Failure, JavaStr, Method, PoolIndex};

use crate::cache::{CallLink, FieldLink, LinkedCalls, Resolved};
use crate::error::{Error, ErrorKind};
use crate::handle::Class;
use crate::hierarchy::{Mode, Peeking};
use crate::nest::Loading;
use crate::registry::Registry;
use crate::sync::Slot;
use crate::vm::Vm;
use crate::words::{self, Use};

/// Why resolution has stopped.
pub(crate) enum Stop<E> {
    /// A rule is broken, and nothing is thrown yet.
    Refused(Error),
    /// The mode has failed to load.
    Mode(E),
}

/// How much of a failure later tries get. HotSpot keeps less for a call site.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Remember {
    WithCause,
    WithoutCause,
}

impl<V: Vm> Class<V> {
    #[inline]
    pub(crate) fn cached(self, index: PoolIndex) -> Option<&'static Resolved<V>> {
        self.record().cache.get(index.index())?.get()
    }

    /// The cache entry of a constant that has been read.
    pub(crate) fn entry(self, index: PoolIndex) -> &'static Slot<Resolved<V>> {
        &self.record().cache[index.index()]
    }

    pub(crate) fn pool(self) -> Pool<'static> {
        self.file().expect("only a class with a file has constants").pool()
    }

    #[inline]
    fn cached_field(
        self,
        index: PoolIndex,
        opcode: Opcode,
        user: Method<'_>,
    ) -> Option<&'static FieldLink<Self>> {
        let Resolved::Field(link) = self.cached(index)? else { return None };
        link::admits_field(&link.field, &self, opcode, || WritableFinals::of(user)).then_some(link)
    }

    #[inline]
    fn cached_call(self, index: PoolIndex, opcode: Opcode) -> Option<&'static CallLink<Self>> {
        let mut entry = self.cached(index);
        while let Some(Resolved::Call(calls)) = entry {
            if calls.opcode == opcode {
                return Some(&calls.link);
            }
            entry = calls.other.get();
        }
        None
    }
}

/// For an interpreter. `from` is the class whose constant is at `index`. Once a constant is
/// resolved, each of these is one acquire load. They load classes, but initialise none.
///
/// # Panics
/// If `from` is an array class or a primitive type.
impl<V: Vm> Registry<V> {
    /// The class or array class of a `Class` constant.
    #[inline]
    pub fn resolve_class(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        index: PoolIndex,
    ) -> Result<Class<V>, V::Error> {
        match from.cached(index) {
            Some(&Resolved::Class(known)) => Ok(known),
            _ => self.resolve_class_now(thread, from, index),
        }
    }

    /// The class of a `new`.
    #[inline]
    pub fn resolve_new(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        index: PoolIndex,
    ) -> Result<Class<V>, V::Error> {
        let class = self.resolve_class(thread, from, index)?;
        if class.flags().intersects(AccessFlags::ABSTRACT | AccessFlags::INTERFACE) {
            return Err(
                self.throw(thread, &Error::linkage(vm_classfile::ErrorKind::Instantiation, class))
            );
        }
        Ok(class)
    }

    /// The field of a `getfield`, `putfield`, `getstatic` or `putstatic` in the method `user`.
    #[inline]
    pub fn resolve_field(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        index: PoolIndex,
        opcode: Opcode,
        user: Method<'_>,
    ) -> Result<&'static FieldLink<Class<V>>, V::Error> {
        if let Some(known) = from.cached_field(index, opcode, user) {
            return Ok(known);
        }
        let reference = self.settled_reference(thread, from, index)?;
        let link = self.link_field(thread, from, opcode, reference, Some(user))?;
        Ok(keep_field(from, index, link))
    }

    /// The method of an `invokevirtual`, `invokespecial`, `invokestatic` or `invokeinterface`.
    #[inline]
    pub fn resolve_call(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        index: PoolIndex,
        opcode: Opcode,
    ) -> Result<&'static CallLink<Class<V>>, V::Error> {
        if let Some(known) = from.cached_call(index, opcode) {
            return Ok(known);
        }
        let reference = self.settled_reference(thread, from, index)?;
        Ok(keep_call(from, index, opcode, self.link_call(thread, from, opcode, reference)?))
    }

    /// The method that a call runs on an instance of `receiver`.
    #[inline]
    pub fn select<'a>(
        &self,
        thread: &mut V::Thread,
        link: &'a CallLink<Class<V>>,
        receiver: Class<V>,
    ) -> Result<&'a Member<Class<V>>, V::Error> {
        let selected = self.tables(receiver).select(&self.hierarchy(), &link.call, link.slot);
        selected.map_err(|error| {
            self.throw(thread, &words::unselected(self, &link.call, receiver, &error))
        })
    }

    #[cold]
    fn resolve_class_now(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        index: PoolIndex,
    ) -> Result<Class<V>, V::Error> {
        let name = from
            .pool()
            .class_name(index)
            .map_err(|it| self.throw(thread, &words::plainly(self, &it)))?;
        let entry = from.entry(index);
        let outcome =
            entry.get().is_none().then(|| self.link_class(thread, from, name).map(Resolved::Class));
        match self.settle(thread, entry, outcome, Remember::WithCause)? {
            &Resolved::Class(class) => Ok(class),
            _ => unreachable!("a Class constant resolves to a class"),
        }
    }

    /// Offers this thread's outcome, if it has one, and gives the one that counts.
    pub(crate) fn settle(
        &self,
        thread: &mut V::Thread,
        entry: &'static Slot<Resolved<V>>,
        outcome: Option<Result<Resolved<V>, V::Error>>,
        remember: Remember,
    ) -> Result<&'static Resolved<V>, V::Error> {
        let first = match outcome {
            None => entry.get().expect("another thread has settled it"),
            Some(Ok(resolved)) => entry.keep_first(resolved),
            Some(Err(thrown)) => {
                let lasting =
                    V::describe(thread, &thrown).filter(|it| it.kind() == ErrorKind::Linkage);
                let lasting = lasting.map(|it| {
                    if remember == Remember::WithCause { it } else { it.with_cause(None) }
                });
                let Some(Err(first)) = lasting.map(|it| entry.offer(Resolved::Failed(it))) else {
                    return Err(thrown);
                };
                V::discard(thread, thrown);
                first
            }
        };
        if let Resolved::Failed(error) = first { Err(self.throw(thread, error)) } else { Ok(first) }
    }

    /// A member reference whose class is resolved, so that it shares that constant's fate.
    #[cold]
    pub(crate) fn settled_reference(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        index: PoolIndex,
    ) -> Result<MemberRef<'static>, V::Error> {
        let reference = from
            .pool()
            .member(index)
            .map_err(|it| self.throw(thread, &words::plainly(self, &it)))?;
        self.resolve_class(thread, from, reference.class_index)?;
        Ok(reference)
    }
}

/// For reflection, JNI and method handles: the same rules and constraints, by name, and not cached.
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

    /// A field, for an instruction in the method `user`. Without one, no final field may be written.
    pub fn link_field(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        opcode: Opcode,
        reference: MemberRef<'_>,
        user: Option<Method<'_>>,
    ) -> Result<FieldLink<Class<V>>, V::Error> {
        self.field_in(Loading(thread), from, opcode, reference, user)
            .map_err(|stop| self.raise(thread, stop))
    }

    /// A method, for an instruction.
    pub fn link_call(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        opcode: Opcode,
        reference: MemberRef<'_>,
    ) -> Result<CallLink<Class<V>>, V::Error> {
        self.call_in(Loading(thread), from, opcode, reference)
            .map_err(|stop| self.raise(thread, stop))
    }

    #[cold]
    pub(crate) fn raise(&self, thread: &mut V::Thread, stop: Stop<V::Error>) -> V::Error {
        match stop {
            Stop::Refused(error) => self.throw(thread, &error),
            Stop::Mode(thrown) => thrown,
        }
    }

    #[cold]
    pub(crate) fn stop<E>(&self, site: Use<'_, V>, failure: Failure<E>) -> Stop<E> {
        match failure {
            Failure::Java(error) => Stop::Refused(words::unresolved(self, site, &error)),
            Failure::Vm(error) => Stop::Mode(error),
        }
    }

    fn class_in<M: Mode<V>>(
        &self,
        mode: M,
        from: Class<V>,
        name: JavaStr<'_>,
    ) -> Result<Class<V>, Stop<M::Error>> {
        let mut classes = self.classes(mode);
        // An array is loaded whole, so that an error names it as HotSpot's does.
        let is_array = name.as_bytes().starts_with(b"[");
        let array = is_array
            .then(|| classes.mode.load(self, from.loader(), name))
            .transpose()
            .map_err(Stop::Mode)?;
        match (
            link::resolve_class(&mut classes, &from, name)
                .map_err(|it| self.stop(Use::by(from), it))?,
            array,
        ) {
            (Type::Class(class), _) | (_, Some(class)) => Ok(class),
            _ => unreachable!("only a descriptor names an array"),
        }
    }

    fn field_in<M: Mode<V>>(
        &self,
        mode: M,
        from: Class<V>,
        opcode: Opcode,
        reference: MemberRef<'_>,
        user: Option<Method<'_>>,
    ) -> Result<FieldLink<Class<V>>, Stop<M::Error>> {
        let site = Use { from, member: Some((opcode, reference)), user };
        let writable = user.map_or(WritableFinals::None, WritableFinals::of);
        let field = link::link_field(&mut self.classes(mode), &from, opcode, reference, writable);
        let field = field.map_err(|failure| self.stop(site, failure))?;
        self.constrain_use(from, reference, *field.class()).map_err(Stop::Refused)?;
        let offset =
            field.class().layout().offset(field.position()).expect("each field is laid out");
        Ok(FieldLink { field, offset })
    }

    fn call_in<M: Mode<V>>(
        &self,
        mode: M,
        from: Class<V>,
        opcode: Opcode,
        reference: MemberRef<'_>,
    ) -> Result<CallLink<Class<V>>, Stop<M::Error>> {
        let site = Use { from, member: Some((opcode, reference)), user: None };
        let call = link::link_call(&mut self.classes(mode), &from, opcode, reference);
        let call = call.map_err(|failure| self.stop(site, failure))?;
        if call.dispatch != Dispatch::Polymorphic {
            self.constrain_use(from, reference, *call.method.class()).map_err(Stop::Refused)?;
        }
        let has_slot = matches!(call.dispatch, Dispatch::Virtual | Dispatch::Interface);
        let slot = has_slot
            .then(|| self.tables(call.holder).slot(&self.hierarchy(), &call.method))
            .flatten();
        Ok(CallLink { call, slot })
    }

    pub(crate) fn constrain_use(
        &self,
        from: Class<V>,
        reference: MemberRef<'_>,
        holder: Class<V>,
    ) -> Result<(), Error> {
        let constrained = self.constrain(reference.descriptor, [from, holder]);
        constrained.map_err(|on| words::violated_by_resolving(self, from, reference, holder, on))
    }
}

/// For a compiler, on any thread: the same answers, if they need no loading. None of these calls
/// the VM, but for [`Vm::waives_access`]. `None` means that the instruction must resolve when it
/// runs, which may throw.
impl<V: Vm> Registry<V> {
    /// Like [`resolve_class`](Self::resolve_class).
    pub fn try_class(&self, from: Class<V>, index: PoolIndex) -> Option<Class<V>> {
        let resolved = from.cached(index).or_else(|| {
            let class = self.class_in(Peeking, from, from.pool().class_name(index).ok()?).ok()?;
            Some(from.entry(index).keep_first(Resolved::Class(class)))
        });
        if let &Resolved::Class(class) = resolved? { Some(class) } else { None }
    }

    /// Like [`resolve_field`](Self::resolve_field).
    pub fn try_field(
        &self,
        from: Class<V>,
        index: PoolIndex,
        opcode: Opcode,
        user: Method<'_>,
    ) -> Option<&'static FieldLink<Class<V>>> {
        from.cached_field(index, opcode, user).or_else(|| {
            let link =
                self.field_in(Peeking, from, opcode, self.try_reference(from, index)?, Some(user));
            Some(keep_field(from, index, link.ok()?))
        })
    }

    /// Like [`resolve_call`](Self::resolve_call).
    pub fn try_call(
        &self,
        from: Class<V>,
        index: PoolIndex,
        opcode: Opcode,
    ) -> Option<&'static CallLink<Class<V>>> {
        from.cached_call(index, opcode).or_else(|| {
            let link = self.call_in(Peeking, from, opcode, self.try_reference(from, index)?);
            Some(keep_call(from, index, opcode, link.ok()?))
        })
    }

    fn try_reference(&self, from: Class<V>, index: PoolIndex) -> Option<MemberRef<'static>> {
        let reference = from.pool().member(index).ok()?;
        self.try_class(from, reference.class_index).map(|_| reference)
    }
}

fn keep_field<V: Vm>(
    from: Class<V>,
    index: PoolIndex,
    link: FieldLink<Class<V>>,
) -> &'static FieldLink<Class<V>> {
    match from.entry(index).keep_first(Resolved::Field(link)) {
        Resolved::Field(first) => first,
        _ => unreachable!("a field's descriptor is no method's"),
    }
}

fn keep_call<V: Vm>(
    from: Class<V>,
    index: PoolIndex,
    opcode: Opcode,
    link: CallLink<Class<V>>,
) -> &'static CallLink<Class<V>> {
    let mut entry = from.entry(index);
    loop {
        match entry.get_or_init(|| Resolved::Call(LinkedCalls { opcode, link, other: Slot::new() }))
        {
            Resolved::Call(first) if first.opcode == opcode => return &first.link,
            Resolved::Call(first) => entry = &first.other,
            _ => unreachable!("a method's descriptor is no field's"),
        }
    }
}
