//! What is behind a [`Class`].
//!
//! A record is a box that is freed only by [`Unpublished`], before its handle has reached the VM, or
//! by `Unloaded::free`, whose caller promises that no handle is in use. So every handle that safe
//! code can hold points to a live record.

#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::{fmt, iter, mem};

use vm_classfile::attribute::BootstrapMethod;
use vm_classfile::instruction::Opcode;
use vm_classfile::link::{ClassLayout, Tables, WritableFinals};
use vm_classfile::module::ModuleId;
use vm_classfile::{AccessFlags, CodeOffset, Field, JavaStr, Method, OwnedClass};

use crate::blueprint::Kind;
use crate::cache::{CallSite, Resolved};
use crate::error::{Error, ErrorKind};
use crate::handle::{Class, Loader, Unit};
use crate::members::MemberIndex;
use crate::symbol::Symbol;
use crate::sync::atomic::AtomicU8;
use crate::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use crate::sync::{Entry, Slot};
use crate::vm::Vm;

/// How far a class has come (JVMS 5.5). It only moves forward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum State {
    /// It is defined.
    Loaded,
    /// It is verified, and has its tables.
    Linked,
    /// A thread is initialising it.
    Initializing,
    /// It is ready for use. Array classes and primitive types start here.
    Initialized,
    /// Its initialisation has failed.
    Erroneous,
}

pub(crate) struct ClassRecord<V: Vm> {
    pub name: Symbol,
    pub kind: Kind<Class<V>>,
    pub file: Option<OwnedClass>,
    pub flags: AccessFlags,
    pub loader: Loader<V>,
    pub module: ModuleId,
    pub superclass: Option<Class<V>>,
    pub interfaces: Box<[Class<V>]>,
    pub traits: Traits<V>,
    pub layout: ClassLayout,
    pub data: V::ClassData,
    pub state: AtomicU8,
    /// One entry for each constant.
    pub cache: Box<[Slot<Resolved<V>>]>,
    pub lazy: Lazy<V>,
}

/// What follows from a class and its supertypes, and spares a walk through them.
pub(crate) struct Traits<V> {
    pub has_final_methods: bool,
    pub superclass_with_final_methods: Option<Class<V>>,
    /// Whether all its supertypes are its own loader's, so that overriding constrains nothing.
    pub has_one_loader: bool,
    /// Whether it is one of the JDK's reflection accessors, which no access rule binds.
    pub is_accessor: bool,
}

/// What is found out when it is first needed.
pub(crate) struct Lazy<V: Vm> {
    pub tables: Slot<Tables<Class<V>>>,
    pub array: Slot<Class<V>>,
    pub nest: Slot<Nest<V>>,
    pub initializer: Slot<V::ThreadId>,
    /// What later users are told about its failed initialisation.
    pub failure: Slot<Error>,
    bootstrap_methods: Slot<Box<[BootstrapMethod<'static>]>>,
    call_sites: Slot<Box<[CallSite<V>]>>,
    /// The positions of the final fields that are written outside an initialiser.
    written_finals: Slot<BTreeSet<usize>>,
    fields: MemberIndex,
    methods: MemberIndex,
}

pub(crate) struct Nest<V> {
    pub host: Class<V>,
    /// Why the host that its file names is not its host, for the errors that follow from that.
    pub complaint: Option<String>,
}

impl<V: Vm> Lazy<V> {
    pub(crate) fn new() -> Self {
        Self {
            tables: Slot::new(),
            array: Slot::new(),
            nest: Slot::new(),
            initializer: Slot::new(),
            failure: Slot::new(),
            bootstrap_methods: Slot::new(),
            call_sites: Slot::new(),
            written_finals: Slot::new(),
            fields: MemberIndex::new(),
            methods: MemberIndex::new(),
        }
    }
}

/// A class whose handle has not left this crate. Dropping this frees it.
pub(crate) struct Unpublished<V: Vm>(Class<V>);

impl<V: Vm> Unpublished<V> {
    pub(crate) fn new(record: ClassRecord<V>) -> Self {
        Self(Class { record: NonNull::from(Box::leak(Box::new(record))).cast(), vm: PhantomData })
    }

    /// The handle, which must be neither stored nor given to the VM before [`keep`](Self::keep).
    pub(crate) fn peek(&self) -> Class<V> {
        self.0
    }

    pub(crate) fn keep(self) -> Class<V> {
        mem::ManuallyDrop::new(self).0
    }
}

impl<V: Vm> Drop for Unpublished<V> {
    fn drop(&mut self) {
        // SAFETY: no other copy of the handle is left, as `peek` demands.
        unsafe { self.0.free() };
    }
}

// SAFETY: a handle shares its record and all that it leads to, and any thread may free them. Our
// own parts are immutable or atomic, and the bounds cover the VM's.
unsafe impl<
    V: Vm<
            ClassData: Send + Sync,
            LoaderData: Send + Sync,
            Constant: Send + Sync,
            ThreadId: Send + Sync,
        >,
> Send for Class<V>
{
}
// SAFETY: as for `Send`.
unsafe impl<
    V: Vm<
            ClassData: Send + Sync,
            LoaderData: Send + Sync,
            Constant: Send + Sync,
            ThreadId: Send + Sync,
        >,
> Sync for Class<V>
{
}

impl<V: Vm> Class<V> {
    #[inline]
    pub(crate) fn record(self) -> &'static ClassRecord<V> {
        // SAFETY: see the top of this file.
        unsafe { self.record.cast().as_ref() }
    }

    /// # Safety
    /// No copy of the handle, and no reference from it, is used again.
    pub(crate) unsafe fn free(self) {
        // SAFETY: it is the box from `Unpublished::new`.
        drop(unsafe { Box::from_raw(self.record.cast::<ClassRecord<V>>().as_ptr()) });
    }

    /// The handle as a word, for an object's header or for compiled code.
    #[inline]
    pub fn as_ptr(self) -> NonNull<()> {
        self.record
    }

    /// The handle that gave this word.
    ///
    /// # Safety
    /// The word is from [`as_ptr`](Self::as_ptr) of a class of this `V`, which is not freed.
    #[inline]
    pub unsafe fn from_ptr(word: NonNull<()>) -> Self {
        Self { record: word, vm: PhantomData }
    }

    /// The VM's own data.
    #[inline]
    pub fn data(self) -> &'static V::ClassData {
        &self.record().data
    }

    /// Its internal name: `java/lang/String`, `[I`, `int`, or `a/B+0x…` for a hidden class. The
    /// handle itself prints as `Class.getName` does.
    #[inline]
    pub fn name(self) -> JavaStr<'static> {
        self.record().name.as_java_str()
    }

    /// Its sort.
    #[inline]
    pub fn kind(self) -> Kind<Self> {
        self.record().kind
    }

    /// Its file, unless it is an array class or a primitive type.
    #[inline]
    pub fn file(self) -> Option<&'static OwnedClass> {
        self.record().file.as_ref()
    }

    /// Its access flags. An array class has the access of its elements.
    #[inline]
    pub fn flags(self) -> AccessFlags {
        self.record().flags
    }

    /// Whether it is an interface.
    #[inline]
    pub fn is_interface(self) -> bool {
        self.flags().is_interface()
    }

    /// Whether it is a hidden class.
    #[inline]
    pub fn is_hidden(self) -> bool {
        matches!(self.kind(), Kind::Hidden { .. })
    }

    /// Its defining loader. An array class has that of its elements.
    #[inline]
    pub fn loader(self) -> Loader<V> {
        self.record().loader
    }

    /// Its module.
    #[inline]
    pub fn module(self) -> ModuleId {
        self.record().module
    }

    /// What it lives and dies with. A live instance must keep that alive.
    pub fn unit(self) -> Unit<V> {
        match self.element() {
            weak if weak.kind() == (Kind::Hidden { strong: false }) => Unit::Hidden(weak),
            _ => Unit::Loader(self.loader()),
        }
    }

    /// Its direct superclass, which is `java/lang/Object` for an interface or an array class.
    #[inline]
    pub fn superclass(self) -> Option<Self> {
        self.record().superclass
    }

    /// The class itself, and then its superclasses.
    pub fn ancestry(self) -> impl Iterator<Item = Self> + Clone {
        iter::successors(Some(self), |class| class.superclass())
    }

    /// Its direct superinterfaces.
    #[inline]
    pub fn interfaces(self) -> &'static [Self] {
        &self.record().interfaces
    }

    /// The type of an array's elements.
    #[inline]
    pub fn component(self) -> Option<Self> {
        if let Kind::Array { component } = self.kind() { Some(component) } else { None }
    }

    /// The type without any dimensions: `int` for `int[][]`.
    pub fn element(self) -> Self {
        iter::successors(self.component(), |it| it.component()).last().unwrap_or(self)
    }

    /// The class of arrays of it, if that [has been made](crate::Registry::array_of).
    #[inline]
    pub fn known_array(self) -> Option<Self> {
        self.record().lazy.array.get().copied()
    }

    /// Where its fields lie.
    #[inline]
    pub fn layout(self) -> &'static ClassLayout {
        &self.record().layout
    }

    /// A field that it declares.
    pub fn find_field(
        self,
        name: impl AsRef<[u8]>,
        descriptor: impl AsRef<[u8]>,
    ) -> Option<Field<'static>> {
        let (file, wanted) =
            (self.file()?, (JavaStr::new(name.as_ref()), JavaStr::new(descriptor.as_ref())));
        let field = |position| file.field(position).map(Into::into);
        file.field(self.record().lazy.fields.find(file.fields().len(), field, wanted)?)
    }

    /// Whether only initialisers write the field at this position of its file, so that a compiler
    /// may fold it. `final` is not enough: before Java 9, any method of the class may write it.
    pub fn is_settled_field(self, position: usize) -> bool {
        let field = self.file().and_then(|file| file.field(position));
        let written = || self.record().lazy.written_finals.get_or_init(|| self.written_finals());
        field.is_some_and(|it| it.flags().is_final()) && !written().contains(&position)
    }

    fn written_finals(self) -> BTreeSet<usize> {
        let methods = self.file().into_iter().flat_map(|file| file.methods());
        let free = methods.filter(|&method| WritableFinals::of(method) == WritableFinals::All);
        let written = free.flat_map(|method| {
            let is_late = move |opcode| match opcode {
                Opcode::Putfield => !method.is_constructor(),
                Opcode::Putstatic => !method.is_class_initializer(),
                _ => false,
            };
            let instructions = method.code().into_iter().flat_map(|code| code.instructions());
            instructions.flatten().filter(move |it| is_late(it.opcode)).filter_map(move |it| {
                let member = self.file()?.pool().member(it.pool_index()?).ok()?;
                self.find_field(member.name, member.descriptor)
            })
        });
        written.filter(|field| field.flags().is_final()).map(|field| field.position()).collect()
    }

    /// A method that it declares.
    pub fn find_method(
        self,
        name: impl AsRef<[u8]>,
        descriptor: impl AsRef<[u8]>,
    ) -> Option<Method<'static>> {
        let (file, wanted) =
            (self.file()?, (JavaStr::new(name.as_ref()), JavaStr::new(descriptor.as_ref())));
        let method = |position| file.method(position).map(Into::into);
        file.method(self.record().lazy.methods.find(file.methods().len(), method, wanted)?)
    }

    /// The rows differ in size, so they are listed once.
    pub(crate) fn bootstrap_method(self, position: u16) -> Option<BootstrapMethod<'static>> {
        let file = self.file()?;
        let all =
            self.record().lazy.bootstrap_methods.get_or_init(|| file.bootstrap_methods().collect());
        all.get(usize::from(position)).cloned()
    }

    /// The `invokedynamic` at an offset of the method at a position. Keep it with the instruction.
    pub fn call_site(self, method: usize, offset: CodeOffset) -> Option<&'static CallSite<V>> {
        let sites = self.record().lazy.call_sites.get_or_init(|| self.list_call_sites());
        let found =
            sites.binary_search_by_key(&(method, offset), |it| (it.method.into(), it.offset));
        sites.get(found.ok()?)
    }

    fn list_call_sites(self) -> Box<[CallSite<V>]> {
        let mut sites = Vec::new();
        for method in self.file().iter().flat_map(|file| file.methods()) {
            let instructions = method.code().into_iter().flat_map(|code| code.instructions());
            for it in
                instructions.map_while(Result::ok).filter(|it| it.opcode == Opcode::Invokedynamic)
            {
                let (method, index) =
                    (method.position() as u16, it.pool_index().unwrap_or_default());
                sites.push(CallSite {
                    class: self,
                    method,
                    offset: it.offset,
                    index,
                    linked: Slot::new(),
                });
            }
        }
        sites.into()
    }

    /// All that the VM has made for its constants and call sites so far: roots, to a collector.
    pub fn made_constants(self) -> impl Iterator<Item = &'static V::Constant> {
        let sites = self.record().lazy.call_sites.get().into_iter().flatten().map(|it| &it.linked);
        self.record().cache.iter().chain(sites).filter_map(Slot::get).flat_map(Resolved::all_made)
    }

    /// The family of a class of exceptions.
    pub fn error_kind(self) -> ErrorKind {
        let founded = self.ancestry().find_map(|it| ErrorKind::founded_by(it.name().as_bytes()));
        founded.unwrap_or(ErrorKind::Exception)
    }

    /// How far it has come. Whoever sees `Initialized` also sees all that its initialiser wrote.
    #[inline]
    pub fn state(self) -> State {
        use State::*;
        const STATES: [State; 5] = [Loaded, Linked, Initializing, Initialized, Erroneous];
        STATES[usize::from(self.record().state.load(Acquire))]
    }

    /// Whether this thread may use it now: it is initialised, or the thread is initialising it.
    #[inline]
    pub fn is_ready_for(self, thread: &V::Thread) -> bool {
        match self.state() {
            State::Initialized => true,
            State::Initializing => {
                self.record().lazy.initializer.get() == Some(&V::thread_id(thread))
            }
            _ => false,
        }
    }

    /// For the thread that initialises it.
    pub(crate) fn set_state(self, state: State) {
        self.record().state.store(state as u8, Release);
    }

    /// Several threads may link a class, and another may have gone on to initialise it.
    pub(crate) fn set_linked(self) {
        let (from, to) = (State::Loaded as u8, State::Linked as u8);
        let _ = self.record().state.compare_exchange(from, to, AcqRel, Acquire);
    }
}

impl<V: Vm> Entry for Class<V> {
    #[inline]
    fn key(self) -> &'static [u8] {
        self.name().as_bytes()
    }

    fn into_pointer(self) -> NonNull<()> {
        self.as_ptr()
    }

    #[inline]
    unsafe fn from_pointer(pointer: NonNull<()>) -> Self {
        // SAFETY: a loader keeps alive each class in its dictionary.
        unsafe { Self::from_ptr(pointer) }
    }
}

impl<V: Vm> fmt::Display for Class<V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dotted = self.name().to_dotted();
        match dotted.rsplit_once('+').filter(|_| self.element().is_hidden()) {
            Some((name, suffix)) => write!(out, "{name}/{suffix}"),
            None => out.write_str(&dotted),
        }
    }
}

impl<V: Vm> fmt::Debug for Class<V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Class({:?})", self.name())
    }
}
