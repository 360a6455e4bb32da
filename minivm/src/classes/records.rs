//! Makes the record of a new class, and fills in its entries.

use hashbrown::HashSet;
use vm_classfile::instruction::Opcode;
use vm_classfile::link::Target;
use vm_classfile::pool::HandleKind;
use vm_loader::MemberLink;

use crate::heap::mark_of;
use crate::model::{
    Class, ClassExt, Entry, Jvm, MethodRef, Owner, Record, Shape, Strength, note_override, registry,
};
use crate::process::options;
use crate::state::{Result, Thread, Upcalls};

impl Thread {
    pub fn add_record(&mut self, class: Class) -> Result<()> {
        let (tables, above) = (registry().tables(class), class.superclass().map(ClassExt::record));
        let mut record = Record::new(class, shape(class), mark_of(class.unit()));
        record.component = class.component().map(|it| it.record().id());
        record.has_finalizer = has_finalizer(class);
        let interfaces: Vec<_> = if class.is_interface() {
            let (direct, mut seen) =
                (class.interfaces().iter().map(|it| it.record()), HashSet::new());
            let all = direct.flat_map(|it| it.interfaces().chain([it.id()]));
            all.filter(|it| seen.insert(it.0)).map(|it| (it, 0)).collect()
        } else {
            tables.itables().map(|(it, itable)| (it.record().id(), itable.len())).collect()
        };
        let owners = tables.vtable().iter().map(|target| match target {
            Target::Method(method) if *method.class() == class => Owner::Itself,
            Target::Method(method) => Owner::Inherited(method.class().record().id()),
            _ => Owner::None,
        });
        let id =
            record.install(above, class.data().mirror.address(), owners, interfaces.into_iter());
        let id = id.ok_or_else(|| Jvm::throw_out_of_memory(self, "Compressed class space"))?;
        class.data().set_record(id, tables);
        note_overrides(class);
        Ok(())
    }

    /// What a virtual or interface call of a method runs on an instance of `receiver`.
    #[inline]
    pub fn select(&mut self, method: MethodRef, receiver: Class) -> Result<MethodRef> {
        let Some(slot) = method.slot else { return Ok(method) };
        let entry = receiver.record().entry_for(method, slot);
        match entry.and_then(Entry::method) {
            Some(selected) => Ok(selected),
            None => self
                .select_slowly(method, receiver)
                .inspect(|&it| entry.iter().for_each(|entry| entry.set(it))),
        }
    }

    #[cold]
    fn select_slowly(&mut self, method: MethodRef, receiver: Class) -> Result<MethodRef> {
        let kind = match method.class.is_interface() {
            true => HandleKind::InvokeInterface,
            false => HandleKind::InvokeVirtual,
        };
        let signature = (method.name(), method.file.descriptor());
        let MemberLink::Call(link) =
            registry().link_member(self, None, kind, method.class, signature)?
        else {
            unreachable!("it is a method")
        };
        let selected = registry().select(self, &link, receiver)?;
        Ok(selected.class().method(selected.position()))
    }
}

impl Record {
    /// For a method with this slot; `None` if the class does not implement its interface.
    #[inline(always)]
    pub fn entry_for(&self, method: MethodRef, slot: usize) -> Option<&'static Entry> {
        let is_interface = method.class.is_interface();
        let start = if is_interface { self.itable(method.class.record().id())? } else { 0 };
        Some(self.entry(start + slot))
    }
}

/// Tells the superclasses which of their methods a new class replaces.
fn note_overrides(class: Class) {
    let Some(above) = class.superclass().filter(|_| !class.is_interface()) else { return };
    let (own, inherited) = (class.record(), above.record());
    let slots = 0..above.tables().vtable().len().min(class.tables().vtable().len());
    for slot in
        slots.filter(|&slot| own.entry(slot).probe(slot) != inherited.entry(slot).probe(slot))
    {
        let ancestors = above.ancestry().take_while(|it| slot < it.tables().vtable().len());
        ancestors.for_each(|it| note_override(it.record().entry(slot)));
    }
}

fn shape(class: Class) -> Shape {
    if let Some(component) = class.component() {
        return Shape::Array(component.storage().expect("no array is of void"));
    }
    let is_boot = class.loader() == registry().boot();
    match if is_boot { class.name().as_bytes() } else { b"" } {
        b"java/lang/Class" => Shape::Mirror,
        b"java/lang/ClassLoader" => Shape::Loader,
        b"java/util/concurrent/locks/AbstractOwnableSynchronizer" => Shape::Synchronizer,
        b"java/lang/ref/SoftReference" => Shape::Reference(Strength::Soft),
        b"java/lang/ref/WeakReference" => Shape::Reference(Strength::Weak),
        b"java/lang/ref/FinalReference" => Shape::Reference(Strength::Final),
        b"java/lang/ref/PhantomReference" => Shape::Reference(Strength::Phantom),
        _ => class.superclass().map_or(Shape::Plain, |above| above.record().shape),
    }
}

/// One that does nothing counts as none.
fn has_finalizer(class: Class) -> bool {
    let declared = class.find_method("finalize", "()V").filter(|it| !it.flags().is_static());
    match declared {
        _ if options().no_finalization => false,
        Some(own) => own.code().is_none_or(|code| code.bytecode() != [Opcode::Return as u8]),
        None => class.superclass().is_some_and(|above| above.record().has_finalizer),
    }
}
