//! A VM that notes each helper call, and whose "collector" adds a number to each root.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ptr;

use vm_classfile::descriptor::{MethodDescriptor, ValueKind};
use vm_classfile::pool::MemberRef;
use vm_classfile::{JavaStr, OwnedClass};
use vm_cranelift::host::{Bits, CodeCache, Thrown, Upcall};
use vm_cranelift::{
    Address, Callee, ClassWord, Compiler, Field, Helper, Initialization, Layout, Optimization,
    Options, Reference, Resolution, Runtime, Thread, Use,
};

/// How far each collection moves each object.
pub const MOVE: u64 = 0x1000;
/// What `Invoke` is passed, as a descriptor: more than fits in registers.
pub const MANY: &str = "(IJFDIJFDIJFDIJFDIJFDIJFD)D";

/// The exception that a helper throws.
pub fn thrown_by(helper: Helper) -> Result<u64, Thrown> {
    Err(Thrown(Reference(helper as u64)))
}

#[repr(C)]
pub(super) struct Toy {
    pub thread: Thread,
    pub layout: Layout,
    /// The address of the byte that says whether the class of all statics is initialised.
    pub flag: Option<Address>,
    /// If there is one, nothing is resolved when it is compiled.
    pub resolution: Option<Resolution>,
    level: Optimization,
    cache: CodeCache<OwnedClass>,
    /// The code that `invokestatic f` calls: see `set_callee`.
    callee: RefCell<Address>,
    /// Unless it is 0, what the helpers give that call, test, select, or resolve a member.
    pub answer: u64,
    /// The address of a word whose value is noted in `seen` at each helper call.
    pub watched: Option<Address>,
    pub seen: RefCell<Vec<u64>>,
    pub calls: RefCell<Vec<(Helper, [u64; 3])>>,
    pub unlocked: RefCell<Vec<u64>>,
}

impl Toy {
    /// One for each level of optimisation.
    pub fn all(layout: Layout) -> [Self; 2] {
        [Optimization::None, Optimization::Speed].map(|level| Self {
            thread: Thread::new(Address::of(&level).plus(-(512 << 10))),
            layout,
            flag: None,
            resolution: None,
            level,
            cache: CodeCache::new(1 << 20, layout, serve).unwrap(),
            callee: RefCell::new(Address(0)),
            answer: 0,
            watched: None,
            seen: RefCell::default(),
            calls: RefCell::default(),
            unlocked: RefCell::default(),
        })
    }

    pub fn install(&self, class: &OwnedClass) -> Address {
        let mut compiler = Compiler::new(Options::new().optimization(self.level).verify_ir(true));
        let compiled = compiler.compile(class.method(0).unwrap(), &mut &*self).unwrap();
        self.cache.install(compiled, class.clone()).unwrap()
    }

    pub fn set_callee(&self, class: &OwnedClass) {
        self.callee.replace(self.install(class));
    }

    pub fn set_stand_in(&self, function: *const ()) {
        self.callee.replace(Address::of(function));
    }

    pub fn run(&self, class: &OwnedClass, arguments: &[u64]) -> Result<u64, Thrown> {
        let descriptor = MethodDescriptor::parse(class.method(0).unwrap().descriptor()).unwrap();
        let this = (!class.method(0).unwrap().flags().is_static()).then_some(ValueKind::Reference);
        let kinds = this.into_iter().chain(descriptor.parameters().map(|it| it.kind()));
        let (code, gate) = (self.install(class), self.cache.gate());
        let (thread, result) =
            (ptr::from_ref(self).cast(), descriptor.result().map(|it| it.kind()));
        // SAFETY: each test passes real memory for the objects that its code looks into.
        let result = unsafe {
            gate.call(thread, code, kinds.zip(arguments.iter().copied().map(Bits)), result)
        };
        result.map(|bits| bits.0)
    }

    pub fn helpers_called(&self) -> Vec<Helper> {
        self.calls.take().into_iter().map(|call| call.0).collect()
    }

    fn collect(&self, upcall: &Upcall) {
        let cache = &self.cache;
        // SAFETY: the upcall is under way.
        for frame in unsafe { cache.frames(upcall.caller()) } {
            frame.update_roots(|object| Reference(object.0 + MOVE));
        }
    }

    /// Every handler catches everything. Making the exception collects.
    fn throw(&self, upcall: &mut Upcall) {
        self.collect(upcall);
        let (cache, mut position) = (&self.cache, upcall.caller());
        let landing = loop {
            // SAFETY: the upcall is under way.
            let Some(frame) = (unsafe { cache.frame(position) }) else {
                break cache.exit(position);
            };
            let code = frame.data().method(0).unwrap().code().unwrap();
            let handler = code.handlers_at(frame.site().offset()).next();
            if let Some(handler) = handler.filter(|_| frame.site().has_handlers()) {
                break frame.handler(handler.target);
            }
            self.unlocked.borrow_mut().extend(frame.locked_object().map(|it| it.0));
            position = frame.caller();
        };
        // SAFETY: the walk started at the caller.
        unsafe { upcall.throw_to(landing.unwrap()) };
    }
}

unsafe extern "C" fn serve(upcall: &mut Upcall) -> Bits {
    use Helper::*;
    // SAFETY: `run` gave its toy as the thread.
    let toy = unsafe { &*upcall.thread().cast::<Toy>() };
    let (helper, words) = (upcall.helper(), upcall.words().map(|it| it.0));
    toy.calls.borrow_mut().push((helper, words));
    // SAFETY: the test that sets the address keeps the word alive.
    toy.seen.borrow_mut().extend(toy.watched.map(|word| unsafe { *word.as_ptr::<u64>() }));
    Bits(match helper {
        Invoke | InstanceOf | LoadConstant | ResolveField | SelectMethod if toy.answer != 0 => {
            toy.answer
        }
        // A test of an endless loop ends at its second poll, which no real VM may throw from.
        Poll if toy.seen.borrow().len() > 1 => {
            let cache = &toy.cache;
            // SAFETY: the upcall is under way.
            let frame = unsafe { cache.frame(upcall.caller()) }.unwrap();
            // SAFETY: the walk started at the caller. The gate expects no register to be kept.
            unsafe { upcall.throw_to(cache.exit(frame.caller()).unwrap()) };
            helper as u64
        }
        Poll if toy.watched.is_some() => 0,
        Throw
        | ThrowNullPointer
        | ThrowIndexOutOfBounds
        | ThrowDivisionByZero
        | ThrowStackOverflow => {
            toy.throw(upcall);
            if helper == Throw { words[0] } else { helper as u64 }
        }
        Invoke => {
            let kinds =
                MethodDescriptor::parse(JavaStr::new(MANY.as_bytes())).unwrap().parameters();
            // SAFETY: the tests leave no other call unresolved.
            let arguments = unsafe { upcall.arguments(kinds.map(|it| it.kind())) };
            arguments.fold(0, |digest, bits| digest * 3 + bits.0)
        }
        LoadReference | StoreReference => 77,
        _ => {
            toy.thread.take_poll_request();
            toy.collect(upcall);
            words[0]
        }
    })
}

impl Runtime for &Toy {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn field(&mut self, _: Use<'_>, field: MemberRef<'_>) -> Option<Field> {
        let offset = if field.name == "count" { 16 } else { 8 };
        self.resolution
            .is_none()
            .then(|| Field::at_offset(offset).volatile(field.name == "volatile"))
    }

    fn callee(&mut self, _: Use<'_>, method: MemberRef<'_>) -> Option<Callee> {
        let initialization = self.flag.map(|flag| Initialization::new(ClassWord(5), flag));
        let (callee, is_native) =
            (Callee::through(Address::of(self.callee.as_ptr())), method.name == "native");
        (is_native || method.name == "f").then(|| callee.native(is_native).after(initialization))
    }

    fn class(&mut self, _: Use<'_>, _: JavaStr<'_>) -> Option<ClassWord> {
        self.resolution.is_none().then_some(ClassWord(5))
    }

    fn resolution(&mut self, _: Use<'_>) -> Option<Address> {
        self.resolution.as_ref().map(|it| Address::of(it))
    }
}
