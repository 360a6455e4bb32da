//! Resolving what `ldc` loads, and call sites (JVMS 5.4.3.5, 5.4.3.6).

use hashbrown::HashSet;
use vm_classfile::attribute::{BootstrapMethod, List};
use vm_classfile::instruction::Opcode;
use vm_classfile::link::{self, Dispatch, Handle};
use vm_classfile::pool::{Constant, DynamicRef, Tag};
use vm_classfile::{JavaStr, PoolIndex};

use crate::cache::{CallSite, Resolved};
use crate::error::{Error, ErrorKind};
use crate::handle::Class;
use crate::nest::Loading;
use crate::registry::Registry;
use crate::request::{Bootstrap, Loadable, Request};
use crate::resolve::Remember;
use crate::sync::Slot;
use crate::vm::Vm;
use crate::words::{self, MemberUse, Use};

type Value<V> = Loadable<Class<V>, <V as Vm>::Constant>;
type Outcome<V> = Result<<V as Vm>::Constant, <V as Vm>::Error>;
type Made<V> = Result<&'static <V as Vm>::Constant, <V as Vm>::Error>;

/// A dynamic constant, or a call site with its constant.
struct Wanted<V: Vm> {
    index: PoolIndex,
    site: Option<&'static CallSite<V>>,
}

impl<V: Vm> Clone for Wanted<V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V: Vm> Copy for Wanted<V> {}

impl<V: Vm> Wanted<V> {
    fn entry(self, from: Class<V>) -> &'static Slot<Resolved<V>> {
        self.site.map_or_else(|| from.entry(self.index), |site| &site.linked)
    }
}

enum Step<V: Vm> {
    Start(Wanted<V>),
    /// The result for the one that was started last.
    Settled(Made<V>),
}

/// One that waits for its arguments.
struct Pending<V: Vm> {
    wanted: Wanted<V>,
    reference: DynamicRef<'static>,
    method: &'static V::Constant,
    arguments: Vec<Value<V>>,
    missing: List<'static, PoolIndex>,
}

impl<V: Vm> Class<V> {
    /// What `ldc` would load, if that needs no resolving. It is one acquire load.
    #[inline]
    pub fn resolved_constant(self, index: PoolIndex) -> Option<Loadable<Self, V::Constant>> {
        Some(match self.cached(index) {
            Some(Resolved::Made(made)) => Loadable::Made(made),
            Some(&Resolved::Class(class)) => Loadable::Class(class),
            Some(_) => return None,
            None => match self.file()?.pool().get(index).ok()? {
                Constant::Integer(value) => Loadable::Int(value),
                Constant::Long(value) => Loadable::Long(value),
                Constant::Float(value) => Loadable::Float(value),
                Constant::Double(value) => Loadable::Double(value),
                _ => return None,
            },
        })
    }
}

impl<V: Vm> Registry<V> {
    /// What `ldc` loads from a constant of `from`. A `LinkageError` stays, and so does a bootstrap
    /// method's exception, as a `BootstrapMethodError`.
    ///
    /// # Panics
    /// If `from` is an array class or a primitive type.
    #[inline]
    pub fn resolve_constant(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        index: PoolIndex,
    ) -> Result<Loadable<Class<V>, V::Constant>, V::Error> {
        if let Some(known) = from.resolved_constant(index) {
            return Ok(known);
        }
        match from.pool().tag(index) {
            Some(Tag::Class) => self.resolve_class(thread, from, index).map(Loadable::Class),
            Some(Tag::Dynamic) => {
                self.resolve_dynamic(thread, from, index, None).map(Loadable::Made)
            }
            _ => self.resolve_object(thread, from, index).map(Loadable::Made),
        }
    }

    /// What an `invokedynamic` is linked to. Its failures stay as those of a constant do.
    #[inline]
    pub fn resolve_call_site(
        &self,
        thread: &mut V::Thread,
        site: &'static CallSite<V>,
    ) -> Result<&'static V::Constant, V::Error> {
        site.get()
            .map_or_else(|| self.resolve_dynamic(thread, site.class, site.index, Some(site)), Ok)
    }

    /// What the VM runs for a call whose [dispatch](vm_classfile::link::Call::dispatch) is
    /// `Polymorphic`. It is made once for the constant, and its failures stay.
    #[inline]
    pub fn resolve_adapter(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        index: PoolIndex,
        opcode: Opcode,
    ) -> Result<&'static V::Constant, V::Error> {
        let calls = self.linked_calls(thread, from, index, opcode)?;
        let outcome = calls.adapter.get().is_none().then(|| {
            let reference = from.pool().member(index).expect("it has been resolved");
            V::make_constant(
                thread,
                from,
                Request::Adapter { reference, method: calls.link.call.method },
            )
        });
        self.settle_made(thread, &calls.adapter, outcome, Remember::OfCallSite)
    }

    /// A string, a method type or a method handle.
    #[cold]
    fn resolve_object(&self, thread: &mut V::Thread, from: Class<V>, index: PoolIndex) -> Made<V> {
        let pool = from.pool();
        if !matches!(pool.tag(index), Some(Tag::String | Tag::MethodType | Tag::MethodHandle)) {
            let message = format_args!("constant {index} of {from} cannot be loaded");
            return Err(
                self.throw(thread, &Error::linkage(vm_classfile::ErrorKind::ClassFormat, message))
            );
        }
        let outcome = from.cached(index).is_none().then(|| {
            let request = match (pool.string(index), pool.method_type(index)) {
                (Ok(text), _) => Request::String(text),
                (_, Ok(descriptor)) => self
                    .resolve_descriptor(thread, from, descriptor)
                    .map(|()| Request::MethodType(descriptor))?,
                _ => self.method_handle(thread, from, index)?,
            };
            V::make_constant(thread, from, request)
        });
        let name = pool.method_type(index).or(pool.method_handle(index).map(|(_, it)| it.name));
        let remember = Remember::OfConstant(name.unwrap_or_default());
        self.settle_made(thread, from.entry(index), outcome, remember)
    }

    fn resolve_descriptor(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        descriptor: JavaStr<'_>,
    ) -> Result<(), V::Error> {
        let resolved =
            link::resolve_descriptor(&mut self.classes(Loading(thread)), &from, descriptor);
        resolved.map_err(|failure| self.raise(thread, self.stop(&Use::Class { from }, failure)))
    }

    fn method_handle(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        index: PoolIndex,
    ) -> Result<Request<'static, Class<V>, V::Constant>, V::Error> {
        let (kind, reference) = from
            .pool()
            .method_handle(index)
            .map_err(|it| self.throw(thread, &words::plainly(self, &it)))?;
        let named = self.resolve_class(thread, from, reference.class_index)?;
        let site = MemberUse { from, named, opcode: kind.opcode(), reference, user: None };
        let target =
            link::resolve_method_handle(&mut self.classes(Loading(thread)), &from, kind, reference);
        let target = target
            .map_err(|failure| self.raise(thread, self.stop(&Use::Member(&site), failure)))?;
        let holder = match &target {
            Handle::Field(field) => Some(*field.class()),
            Handle::Call(call) => {
                (call.dispatch != Dispatch::Polymorphic).then_some(*call.method.class())
            }
        };
        let constrained = holder.map_or(Ok(()), |holder| self.constrain_use(&site, holder));
        constrained.map_err(|error| self.throw(thread, &error))?;
        Ok(Request::MethodHandle { kind, reference, target })
    }

    /// Dynamic constants may be each other's arguments to any depth, so they wait on a stack of our
    /// own. An error fails all that wait.
    #[cold]
    fn resolve_dynamic(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        index: PoolIndex,
        site: Option<&'static CallSite<V>>,
    ) -> Made<V> {
        let (mut waiting, mut started) = (Vec::new(), HashSet::new());
        let mut step = Step::Start(Wanted { index, site });
        loop {
            step = match step {
                Step::Start(wanted) if wanted.entry(from).get().is_some() => {
                    Step::Settled(self.settle_dynamic(thread, from, wanted, None))
                }
                Step::Start(wanted) if !started.insert(wanted.index) => {
                    Step::Settled(Err(self.throw(thread, &Error::stack_overflow())))
                }
                Step::Start(wanted) => match self.start_dynamic(thread, from, wanted) {
                    Ok(pending) => self.advance(thread, from, pending, Ok(None), &mut waiting),
                    Err(thrown) => {
                        Step::Settled(self.settle_dynamic(thread, from, wanted, Some(Err(thrown))))
                    }
                },
                Step::Settled(result) => match waiting.pop() {
                    Some(pending) => {
                        self.advance(thread, from, pending, result.map(Some), &mut waiting)
                    }
                    None => return result,
                },
            };
        }
    }

    /// Gives it the argument that it has waited for. It then runs, fails, or waits for another.
    fn advance(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        mut pending: Pending<V>,
        argument: Result<Option<&'static V::Constant>, V::Error>,
        waiting: &mut Vec<Pending<V>>,
    ) -> Step<V> {
        let outcome = match argument.and_then(|it| self.gather(thread, from, &mut pending, it)) {
            Ok(Some(index)) => {
                waiting.push(pending);
                return Step::Start(Wanted { index, site: None });
            }
            Ok(None) => run_bootstrap(thread, from, &pending),
            Err(thrown) => Err(thrown),
        };
        Step::Settled(self.settle_dynamic(thread, from, pending.wanted, Some(outcome)))
    }

    fn start_dynamic(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        wanted: Wanted<V>,
    ) -> Result<Pending<V>, V::Error> {
        let index = wanted.index;
        let found = from.pool().dynamic(index).ok().and_then(|reference| {
            Some((reference, from.bootstrap_method(reference.bootstrap_method)?))
        });
        let Some((reference, BootstrapMethod { method, arguments, .. })) = found else {
            let message = format_args!("constant {index} of {from} has no bootstrap method");
            return Err(
                self.throw(thread, &Error::linkage(vm_classfile::ErrorKind::ClassFormat, message))
            );
        };
        let method = self.resolve_object(thread, from, method)?;
        self.resolve_descriptor(thread, from, reference.descriptor)?;
        Ok(Pending { wanted, reference, method, arguments: Vec::new(), missing: arguments })
    }

    /// Takes the argument that was waited for, and resolves further ones up to a dynamic constant.
    fn gather(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        pending: &mut Pending<V>,
        waited_for: Option<&'static V::Constant>,
    ) -> Result<Option<PoolIndex>, V::Error> {
        pending.arguments.extend(waited_for.map(Loadable::Made));
        for index in &mut pending.missing {
            if from.pool().tag(index) == Some(Tag::Dynamic) {
                return Ok(Some(index));
            }
            pending.arguments.push(self.resolve_constant(thread, from, index)?);
        }
        Ok(None)
    }

    fn settle_dynamic(
        &self,
        thread: &mut V::Thread,
        from: Class<V>,
        wanted: Wanted<V>,
        outcome: Option<Outcome<V>>,
    ) -> Made<V> {
        let remember = match (wanted.site, from.pool().dynamic(wanted.index)) {
            (None, Ok(constant)) => Remember::OfConstant(constant.name),
            _ => Remember::OfCallSite,
        };
        self.settle_made(thread, wanted.entry(from), outcome, remember)
    }

    fn settle_made(
        &self,
        thread: &mut V::Thread,
        entry: &'static Slot<Resolved<V>>,
        outcome: Option<Outcome<V>>,
        remember: Remember,
    ) -> Made<V> {
        let settled =
            self.settle(thread, entry, outcome.map(|it| it.map(Resolved::Made)), remember)?;
        Ok(settled.made().expect("only the VM's constants go into this entry"))
    }
}

fn run_bootstrap<V: Vm>(
    thread: &mut V::Thread,
    from: Class<V>,
    pending: &Pending<V>,
) -> Outcome<V> {
    let Pending {
        wanted: Wanted { index, site },
        reference: DynamicRef { name, descriptor, .. },
        method,
        ref arguments,
        ..
    } = *pending;
    let bootstrap = Bootstrap { index, method, name, descriptor, arguments };
    let request = match site {
        Some(site) => {
            Request::CallSite { bootstrap, method: site.method.into(), offset: site.offset }
        }
        None => Request::Dynamic(bootstrap),
    };
    V::make_constant(thread, from, request).map_err(|thrown| match V::describe(thread, &thrown) {
        Some(error) if !error.kind().is_error() => {
            let error = Error::new(ErrorKind::Linkage, "java/lang/BootstrapMethodError");
            V::throw(
                thread,
                &error.with_message("bootstrap method initialization exception"),
                Some(thrown),
            )
        }
        _ => thrown,
    })
}
