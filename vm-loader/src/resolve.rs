//! Resolving classes, fields and methods (JVMS 5.4.3), and keeping the answers.
//!
//! Racing threads each resolve, and the first answer to reach the cache is everyone's. A class that
//! fails with a `LinkageError` keeps failing. A member's failure is not kept: its class is settled,
//! so asking again fails again.

use vm_classfile::instruction::Opcode;
use vm_classfile::link::{self, Member, WritableFinals};
use vm_classfile::pool::Pool;
use vm_classfile::{AccessFlags, JavaStr, Method, PoolIndex};

use crate::cache::{CallLink, FieldLink, LinkedCalls, Resolved};
use crate::error::{Error, ErrorKind};
use crate::handle::Class;
use crate::hierarchy::Peeking;
use crate::nest::Loading;
use crate::registry::Registry;
use crate::sync::Slot;
use crate::vm::Vm;
use crate::words::{self, MemberUse};

/// What later tries get of a failure, as on HotSpot.
#[derive(Clone, Copy)]
pub(crate) enum Remember {
    /// A constant's keeps its cause. If it has no message, it gets this name.
    OfConstant(JavaStr<'static>),
    OfCallSite,
}

impl Remember {
    fn kept(self, error: Error) -> Error {
        match self {
            Self::OfConstant(name) if error.message().is_none() => error.with_message(name),
            Self::OfConstant(_) => error,
            Self::OfCallSite => error.with_cause(None),
        }
    }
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
    fn cached_call(self, index: PoolIndex, opcode: Opcode) -> Option<&'static LinkedCalls<V>> {
        let mut entry = self.cached(index);
        while let Some(Resolved::Call(calls)) = entry {
            if calls.opcode == opcode {
                return Some(calls);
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
        let site = MemberUse { user: Some(user), ..self.member_use(thread, from, index, opcode)? };
        let link = self.field_in(self.classes(Loading(thread)), site);
        Ok(keep_field(from, index, link.map_err(|stop| self.raise(thread, stop))?))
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
        self.linked_calls(thread, from, index, opcode).map(|it| &it.link)
    }

    #[inline]
    pub(crate) fn linked_calls(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        index: PoolIndex,
        opcode: Opcode,
    ) -> Result<&'static LinkedCalls<V>, V::Error> {
        if let Some(known) = from.cached_call(index, opcode) {
            return Ok(known);
        }
        let site = self.member_use(thread, from, index, opcode)?;
        let link = self.call_in(self.classes(Loading(thread)), site);
        Ok(keep_call(from, index, opcode, link.map_err(|stop| self.raise(thread, stop))?))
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
        match self.settle(thread, entry, outcome, Remember::OfConstant(name))? {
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
                let Some(error) =
                    V::describe(thread, &thrown).filter(|it| it.kind() == ErrorKind::Linkage)
                else {
                    return Err(thrown);
                };
                let offered = entry.offer(Resolved::Failed(remember.kept(error)));
                let Err(first) = offered else { return Err(thrown) };
                V::discard(thread, thrown);
                first
            }
        };
        if let Resolved::Failed(error) = first { Err(self.throw(thread, error)) } else { Ok(first) }
    }

    /// Resolves the class of a member reference first, so that it shares that constant's fate.
    #[cold]
    fn member_use(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        index: PoolIndex,
        opcode: Opcode,
    ) -> Result<MemberUse<'static, V>, V::Error> {
        let reference = from.pool().member(index);
        let reference = reference.map_err(|it| self.throw(thread, &words::plainly(self, &it)))?;
        let named = self.resolve_class(thread, from, reference.class_index)?;
        Ok(MemberUse { from, named, opcode, reference, user: None })
    }
}

/// For a compiler, on any thread: the same answers, if they need no loading. None of these calls
/// the VM, but for [`Vm::waives_access`]. `None` means that the instruction must resolve when it
/// runs, which may throw.
impl<V: Vm> Registry<V> {
    /// Like [`resolve_class`](Self::resolve_class).
    pub fn try_class(&self, from: Class<V>, index: PoolIndex) -> Option<Class<V>> {
        let resolved = from.cached(index).or_else(|| {
            let class =
                self.class_in(Peeking, from, from.file()?.pool().class_name(index).ok()?).ok()?;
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
            let site = MemberUse { user: Some(user), ..self.try_member_use(from, index, opcode)? };
            let link = self.field_in(self.classes(Peeking), site);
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
        let calls = from.cached_call(index, opcode).or_else(|| {
            let link =
                self.call_in(self.classes(Peeking), self.try_member_use(from, index, opcode)?);
            Some(keep_call(from, index, opcode, link.ok()?))
        });
        Some(&calls?.link)
    }

    fn try_member_use(
        &self,
        from: Class<V>,
        index: PoolIndex,
        opcode: Opcode,
    ) -> Option<MemberUse<'static, V>> {
        let reference = from.file()?.pool().member(index).ok()?;
        let named = self.try_class(from, reference.class_index)?;
        Some(MemberUse { from, named, opcode, reference, user: None })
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
) -> &'static LinkedCalls<V> {
    let ours =
        || Resolved::Call(LinkedCalls { opcode, link, adapter: Slot::new(), other: Slot::new() });
    let mut entry = from.entry(index);
    loop {
        match entry.get_or_init(ours) {
            Resolved::Call(first) if first.opcode == opcode => return first,
            Resolved::Call(first) => entry = &first.other,
            _ => unreachable!("a method's descriptor is no field's"),
        }
    }
}
