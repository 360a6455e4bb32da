//! What a call runs: for certain if that can be known, and else most likely.

use vm_classfile::VmAnnotations;
use vm_classfile::link::{Dispatch, Target};
use vm_classfile::pool::MemberRef;
use vm_cranelift::{Address, Callee, Facts, Guard, Guess, Itable, MethodWord, Use};
use vm_loader::State;

use super::super::linking::{CallLink, is_object_constructor, known_target, linked_as, method_of};
use super::compilation::Compilation;
use super::constants::class_known;
use super::handles;
use super::layout::{link_of, word_for_link, word_of};
use crate::model::{
    Class, ClassExt, Code, Constant, Entry, Jvm, Linked, Method, MethodRef, Object, Record, Slot,
    registry,
};
use crate::state::{Shortcut, Thread, Upcalls};

impl Compilation {
    pub fn callee_of(
        &mut self,
        thread: &Thread,
        site: Use<'_>,
        reference: MemberRef<'_>,
    ) -> Option<Callee> {
        self.guesses.clear();
        let link = registry().try_call(self.user(site), site.index, site.opcode)?;
        let method = method_of(link);
        Some(match (link.call.dispatch, link.call.interface) {
            (Dispatch::Polymorphic, _) => self.polymorphic(thread, site, method)?,
            (Dispatch::Static, _) => self
                .exactly(thread, method, site.operands)
                .after(self.initialization(site, method.class)),
            _ if is_object_constructor(link) => {
                self.exactly(thread, method, site.operands).only_if(Record::HAS_FINALIZER)
            }
            (Dispatch::Direct, None) => self.exactly(thread, method, site.operands),
            _ => self.by_receiver(
                thread,
                site,
                link,
                registry().try_class(self.user(site), reference.class_index)?,
            ),
        })
    }

    pub fn callee_of_call_site(&mut self, thread: &Thread, site: Use<'_>) -> Option<Callee> {
        let Constant::Call(linked) =
            self.user(site).call_site(site.method.position(), site.offset)?.get()?
        else {
            unreachable!("a call site is linked to a call")
        };
        Some(self.adapter(thread, site, linked))
    }

    fn exactly(&mut self, thread: &Thread, method: MethodRef, arguments: &[Facts]) -> Callee {
        let callee = match (self.plainly(thread, method), Jvm::shortcut(method)) {
            (_, Some(Shortcut::Always(function))) => Callee::leaf(function),
            (callee, Some(Shortcut::Mostly(function))) => callee.shortcut(function),
            (callee, None) => callee,
        };
        callee.intrinsic(self.intrinsic(thread, method, arguments))
    }

    fn plainly(&mut self, thread: &Thread, method: MethodRef) -> Callee {
        self.keep(thread, method.class);
        let callee = Callee::through(method.cell());
        if may_be_inlined(method) { callee.inlinable(MethodWord(method.to_word())) } else { callee }
    }

    fn adapter(&mut self, thread: &Thread, site: Use<'_>, linked: &Linked) -> Callee {
        let appendix = linked.appendix.map(|root| self.root(root, self.user(site)));
        self.exactly(thread, linked.method, &[]).appendix(appendix)
    }

    fn polymorphic(&mut self, thread: &Thread, site: Use<'_>, method: MethodRef) -> Option<Callee> {
        let dispatch = linked_as(method.name());
        if dispatch.is_none() && method.name() != "invokeBasic" {
            let op = self
                .ops_at(site.inlined, site.offset)
                .find(|it| it.code() == Code::InvokeAdapter)?;
            return Some(self.adapter(thread, site, op.referent()));
        }
        let callee = match handles::target(thread, dispatch, site.operands) {
            handles::Target::Known(target) if dispatch.is_none() => {
                self.exactly(thread, target, &[])
            }
            // An intrinsic or a shortcut would take the member for an argument of its own.
            handles::Target::Known(target) => self.plainly(thread, target),
            handles::Target::Unknown(callee) => callee,
        };
        Some(if matches!(dispatch, Some(Dispatch::Direct | Dispatch::Virtual)) {
            callee.with_receiver()
        } else {
            callee
        })
    }

    /// None if there were too many. A record may have gone to a class that is just being made.
    fn receivers_seen(&self, site: Use<'_>) -> impl Iterator<Item = Class> + use<> {
        let profile = self.ops_at(site.inlined, site.offset).find(|it| it.code() == Code::Observe);
        let records = profile.and_then(|op| op.receivers()).into_iter().flatten();
        records
            .filter_map(|id| Some(id?.get_if_live()?.class))
            .filter(|it| it.data().mirror.get() != Slot::NULL)
    }

    /// `named` is the class or interface that the instruction names.
    fn by_receiver(
        &mut self,
        thread: &Thread,
        site: Use<'_>,
        link: &'static CallLink,
        named: Class,
    ) -> Callee {
        let receiver = site.operands[0];
        let known = class_known(thread, &receiver).filter(|(class, _)| class.is_subtype(named));
        if let Some(target) = known.filter(|it| it.1).and_then(|(class, _)| selected(link, class)) {
            return self.exactly(thread, target, site.operands);
        }
        let bound = known.map_or(named, |it| it.0);
        let only = only_implementation(link, bound);
        if let Some((entry, target)) = only.filter(|_| receiver.is_argument) {
            self.assumptions.push(entry);
            return self.exactly(thread, target, site.operands);
        }

        let seen = self.receivers_seen(site).filter(|it| it.is_subtype(bound));
        let seen: Vec<_> = seen.filter_map(|it| Some((it, selected(link, it)?))).collect();
        match (only, link.slot) {
            // A guard on the class tells more, but fails for each other subclass.
            (Some((entry, target)), Some(slot)) if seen.len() != 1 || !self.is_first() => {
                let callee = self.exactly(thread, target, site.operands);
                self.guesses.push(Guess { guard: Guard::Probe(entry.probe(slot)), callee });
            }
            _ => {
                for (class, target) in seen {
                    self.keep(thread, class);
                    let callee = self.exactly(thread, target, site.operands);
                    self.guesses.push(Guess { guard: Guard::Class(word_of(class)), callee });
                }
            }
        }
        for_any_receiver(link).unlikely(self.trusts_guesses())
    }
}

fn may_be_inlined(method: MethodRef) -> bool {
    method.file.code().is_some()
        // Until then it is not verified.
        && method.class.state() != State::Loaded
        && !method.annotations.contains(VmAnnotations::DONT_INLINE)
        && !method.is_inspected()
        && Jvm::builtin(method).is_none()
}

/// What a call runs on an instance of a class, unless it throws.
fn selected(link: &CallLink, class: Class) -> Option<MethodRef> {
    if link.call.interface.is_some_and(|interface| !class.is_subtype(interface)) {
        return None;
    }
    let hierarchy = registry().hierarchy();
    let member = class.tables().select(&hierarchy, &link.call, link.slot).ok()?;
    Some(member.class().method(member.position()))
}

/// The method that a virtual call runs on each instance of a class and of its subclasses so far.
fn only_implementation(link: &CallLink, class: Class) -> Option<(&'static Entry, MethodRef)> {
    let is_virtual = link.call.dispatch == Dispatch::Virtual && link.call.interface.is_none();
    let slot =
        link.slot.filter(|_| is_virtual && !class.is_interface() && class.component().is_none())?;
    let (entry, Target::Method(member)) =
        (class.record().entry(slot), class.tables().vtable().get(slot)?)
    else {
        return None;
    };
    (!entry.is_overridden()).then(|| (entry, member.class().method(member.position())))
}

fn for_any_receiver(link: &'static CallLink) -> Callee {
    let found = Callee::found(Address::of(find as *const ()), word_for_link(link));
    match (link.call.dispatch, link.slot, link.call.interface) {
        (Dispatch::Virtual, Some(slot), None) => Callee::in_vtable(Record::vtable_offset(slot)),
        (Dispatch::Interface, Some(slot), named) => found.itable(Itable {
            probe: link.call.holder.record().probe,
            entry: (slot * size_of::<Entry>()) as i32,
            named: named.filter(|&it| it != link.call.holder).map(|it| it.record().probe),
        }),
        _ => found,
    }
}

extern "C" fn find(receiver: Object<'_>, _: usize, link: MethodWord) -> Address {
    Method::cell_of(known_target(link_of(link), receiver.record()))
}
