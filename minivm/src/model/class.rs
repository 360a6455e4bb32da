//! What the VM keeps for each class and loader.
#![allow(unsafe_code)]

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64};

use hashbrown::HashMap;
use parking_lot::Mutex;
use vm_classfile::JavaStr;
use vm_classfile::link::{ClassLayout, Tables};
use vm_classfile::module::ModuleId;
use vm_loader::Registry;

use super::method::{Method, MethodRef};
use super::place::Place;
use super::record::{Class, Jvm, Record, RecordId, Shape};
use super::root::{Root, RootList};
use super::slot::{Slot, Storage};

pub static REGISTRY: OnceLock<Registry<Jvm>> = OnceLock::new();

/// All loaders and classes.
#[inline]
pub fn registry() -> &'static Registry<Jvm> {
    REGISTRY.get().expect("the VM has started")
}

/// Where the static references lie, for each class that has any.
static STATICS: Mutex<Option<HashMap<usize, Box<[u32]>>>> = Mutex::new(None);

/// Shows the address of each static reference.
pub fn all_statics(mut visit: impl FnMut(usize)) {
    for (start, offsets) in STATICS.lock().iter().flatten() {
        offsets.iter().for_each(|&offset| visit(start + offset as usize));
    }
}

pub struct ClassData {
    record: OnceLock<(RecordId, &'static Tables<Class>)>,
    /// Outside the heap, so that code can have their addresses.
    statics: Box<[AtomicU64]>,
    methods: Box<[OnceLock<Box<Method>>]>,
    pub mirror: Root,
    /// What later users of the class get as the cause, if its initialiser has failed.
    pub failure: Root,
    pub constants: RootList,
    /// For a weak hidden class: whether the collection has found it in use.
    pub mark: AtomicBool,
}

#[derive(Default)]
pub struct LoaderData {
    pub object: Root,
    /// The root of each named module's `Module` object, and of the boot loader's unnamed one.
    pub modules: Mutex<HashMap<ModuleId, Place<'static>>>,
    pub roots: RootList,
    /// Whether the collection has found it in use.
    pub mark: AtomicBool,
}

/// What the VM makes of a constant or a call site.
pub enum Constant {
    /// The root of an object, or of null.
    Object(Place<'static>),
    Number(Storage, Slot),
    Call(Linked),
}

/// What an `invokedynamic` or a call of a method handle runs.
pub struct Linked {
    pub method: MethodRef,
    /// The root of a last argument.
    pub appendix: Option<Place<'static>>,
}

// SAFETY: all that changes is atomic or locked, and the places are roots, which are atomic.
unsafe impl Send for ClassData {}
// SAFETY: likewise.
unsafe impl Sync for ClassData {}
// SAFETY: likewise.
unsafe impl Send for LoaderData {}
// SAFETY: likewise.
unsafe impl Sync for LoaderData {}
// SAFETY: likewise.
unsafe impl Send for Constant {}
// SAFETY: likewise.
unsafe impl Sync for Constant {}

impl ClassData {
    pub fn new(layout: &ClassLayout, method_count: usize) -> Self {
        let (statics, references) = (layout.statics().size(), layout.statics().references());
        let data = Self {
            record: OnceLock::new(),
            statics: (0..statics.div_ceil(8)).map(|_| AtomicU64::new(0)).collect(),
            methods: (0..method_count).map(|_| OnceLock::new()).collect(),
            mirror: Root::new(),
            failure: Root::new(),
            constants: RootList::default(),
            mark: AtomicBool::new(false),
        };
        if !references.is_empty() {
            STATICS
                .lock()
                .get_or_insert_default()
                .insert(data.statics_address(), references.into());
        }
        data
    }

    pub fn set_record(&self, record: RecordId, tables: &'static Tables<Class>) {
        self.record.get_or_init(|| (record, tables));
        record.get().set_live();
    }

    fn statics_address(&self) -> usize {
        self.statics.as_ptr().expose_provenance()
    }
}

impl Drop for ClassData {
    fn drop(&mut self) {
        STATICS.lock().as_mut().map(|all| all.remove(&self.statics_address()));
        if let Some(&(record, _)) = self.record.get() {
            // SAFETY: the class is being freed, so it has no instances.
            unsafe { Record::free(record) };
        }
    }
}

/// What minivm adds to a class.
pub trait ClassExt: Copy {
    fn handle(self) -> Class;

    #[inline]
    fn record(self) -> &'static Record {
        self.handle().data().record.get().expect("the class has been added").0.get()
    }

    fn tables(self) -> &'static Tables<Class> {
        self.handle().data().record.get().expect("the class has been added").1
    }

    #[inline]
    fn is_subtype(self, of: Class) -> bool {
        self.record().is_subtype(of.record())
    }

    /// The type of an array's elements.
    #[inline]
    fn elements(self) -> Option<Storage> {
        if let Shape::Array(storage) = self.record().shape { Some(storage) } else { None }
    }

    /// How a field of this type is stored. `void` has no storage.
    fn storage(self) -> Option<Storage> {
        match self.handle().kind() {
            vm_loader::Kind::Primitive(primitive) => primitive.map(Storage::from),
            _ => Some(Storage::Reference),
        }
    }

    fn is_primitive(self) -> bool {
        self.storage() != Some(Storage::Reference)
    }

    fn is_record(self) -> bool {
        self.handle().file().is_some_and(|file| file.record_components().is_some())
            && self.handle().superclass().is_some_and(|above| above.is_named("java/lang/Record"))
    }

    /// Whether it is the JDK's class of this name.
    fn is_named(self, name: &str) -> bool {
        self.handle().name() == name && self.handle().loader().parent().is_none()
    }

    #[inline]
    fn static_place(self, offset: u32) -> Place<'static> {
        Place::at(self.handle().data().statics_address() + offset as usize)
    }

    /// The method at a position of its file.
    fn method(self, position: usize) -> MethodRef {
        let class = self.handle();
        class.data().methods[position].get_or_init(|| {
            let file = class.file().and_then(|file| file.method(position)).expect("it is there");
            Box::new(Method::new(class, file, self.tables().declared_slot(position)))
        })
    }

    /// Those of its methods that have been used.
    fn used_methods(self) -> impl Iterator<Item = MethodRef> {
        self.handle().data().methods.iter().filter_map(|it| Some(&**it.get()?))
    }

    fn declared_method(self, name: JavaStr<'_>, descriptor: JavaStr<'_>) -> Option<MethodRef> {
        Some(self.method(self.handle().find_method(name, descriptor)?.position()))
    }

    /// Shows the address of each root that lives and dies with the class.
    fn for_each_root(self, mut visit: impl FnMut(usize)) {
        let (class, data) = (self.handle(), self.handle().data());
        let statics = class.layout().statics().references().iter();
        statics.for_each(|&offset| visit(self.static_place(offset).address()));
        [&data.mirror, &data.failure].map(Root::address).into_iter().for_each(&mut visit);
        data.constants.for_each(visit);
    }
}

impl ClassExt for Class {
    #[inline(always)]
    fn handle(self) -> Class {
        self
    }
}
