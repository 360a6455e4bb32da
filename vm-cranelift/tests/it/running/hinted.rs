//! A VM that answers the questions for fast code as a test tells it to, and notes what it is shown.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::mem::offset_of;
use std::ptr;

use vm_classfile::descriptor::{MethodDescriptor, ValueKind};
use vm_classfile::pool::MemberRef;
use vm_classfile::{CodeOffset, JavaStr, OwnedClass};
use vm_cranelift::host::{Bits, CodeCache, Thrown, Upcall};
use vm_cranelift::{
    Address, Body, Callee, ClassWord, Compiler, Constant, Facts, Field, Guess, Helper, Layout,
    MethodWord, Optimization, Options, Reference, Request, Runtime, Thread, ThreadOffset, TypeTest,
    Use,
};

use super::toy::MOVE;

/// The class that every instruction names.
pub const CLASS: ClassWord = ClassWord(0x50);

#[derive(Default)]
pub(super) struct Hints {
    /// `m0` is the first of these, and so on. Their words are their positions.
    pub bodies: Vec<OwnedClass>,
    /// For any other name.
    pub callee: Option<Callee>,
    pub guesses: Vec<Guess>,
    pub folded: Option<Constant>,
    pub test: Option<TypeTest>,
    pub class_object: Option<Address>,
    pub size: Option<u32>,
    /// The blocks that have never run, by their inlined methods and offsets.
    pub unreached: Vec<(Option<u64>, u32)>,
    pub loop_entry: Option<u32>,
    /// What each helper gives.
    pub answer: u64,
}

/// A frame at an exit: its inlined method, its offset, and the low halves of its values by their slots.
pub type Resumed = (Option<u64>, u32, Vec<(u32, u32)>);

#[repr(C)]
pub(super) struct Hinted {
    pub thread: Thread,
    /// What a layout may name: see [`word`].
    pub words: [Cell<u64>; 4],
    pub hints: Hints,
    layout: Layout,
    level: Optimization,
    cache: CodeCache<OwnedClass>,
    pub calls: RefCell<Vec<(Helper, [u64; 2])>>,
    /// The frames of the last helper that has any, newest first.
    pub trace: RefCell<Vec<(Option<u64>, u32)>>,
    pub resumed: RefCell<Vec<Resumed>>,
    /// What the last exit had locked.
    pub monitor: Cell<Option<u64>>,
    /// The operands of each call that it was asked about.
    pub shown: RefCell<Vec<Vec<Facts>>>,
}

pub const fn word(number: usize) -> ThreadOffset {
    ThreadOffset((offset_of!(Hinted, words) + 8 * number) as i32)
}

impl Hinted {
    /// One for each level of optimisation.
    pub fn all(layout: Layout, hints: impl Fn() -> Hints) -> [Self; 2] {
        [Optimization::None, Optimization::Speed].map(|level| Self {
            thread: Thread::new(Address::of(&level).plus(-(512 << 10))),
            words: Default::default(),
            hints: hints(),
            layout,
            level,
            cache: CodeCache::new(1 << 20, layout, serve).unwrap(),
            calls: RefCell::default(),
            trace: RefCell::default(),
            resumed: RefCell::default(),
            monitor: Cell::default(),
            shown: RefCell::default(),
        })
    }

    /// The word of a cell that leads to `Invoke`.
    pub fn way_in(&self) -> u64 {
        self.cache.stub(Helper::Invoke).0
    }

    pub fn run(&self, class: &OwnedClass, arguments: &[u64]) -> Result<u64, Thrown> {
        let method = class.method(0).unwrap();
        let options = Options::new().optimization(self.level).verify_ir(true).native(true);
        let request =
            Request::new(method).exits(true).entered_at(self.hints.loop_entry.map(CodeOffset));
        let compiled = Compiler::new(options).compile(request, &mut &*self).unwrap();
        let code = self.cache.install(compiled, class.clone()).unwrap();

        let descriptor = MethodDescriptor::parse(method.descriptor()).unwrap();
        let this = (!method.flags().is_static()).then_some(ValueKind::Reference);
        let kinds: Vec<_> = match self.hints.loop_entry {
            Some(_) => vec![ValueKind::Long; 2],
            None => this.into_iter().chain(descriptor.parameters().map(|it| it.kind())).collect(),
        };
        let (arguments, result) =
            (arguments.iter().copied().map(Bits), descriptor.result().map(|it| it.kind()));
        // SAFETY: each test passes real memory for the objects that its code looks into.
        unsafe {
            self.cache.gate().call(
                ptr::from_ref(self).cast(),
                code,
                kinds.into_iter().zip(arguments),
                result,
            )
        }
        .map(|bits| bits.0)
    }

    pub fn helpers_called(&self) -> Vec<Helper> {
        self.calls.take().into_iter().map(|call| call.0).collect()
    }
}

/// A helper with a call site collects. The first handler that covers a throw catches it.
unsafe extern "C" fn serve(upcall: &mut Upcall) -> Bits {
    use Helper::*;
    // SAFETY: `run` gave this as the thread.
    let vm = unsafe { &*upcall.thread().cast::<Hinted>() };
    let (helper, [first, second, _]) = (upcall.helper(), upcall.words());
    vm.calls.borrow_mut().push((helper, [first.0, second.0]));
    vm.thread.take_poll_request();
    // SAFETY: the upcall is under way.
    let Some(frame) = (unsafe { vm.cache.frame(upcall.caller()) }) else {
        return Bits(vm.hints.answer);
    };
    let (site, inlined) =
        (frame.site(), frame.site().inlined().map(|(method, offset)| (Some(method.0), offset.0)));
    vm.trace.replace(inlined.chain([(None, site.offset().0)]).collect());
    assert_eq!(site.is_exit(), helper == Resume);
    for scope in
        (helper == Resume).then(|| frame.exit(first.0 as u32).unwrap()).into_iter().flatten()
    {
        // SAFETY: the frame has taken this exit.
        let mut values: Vec<_> = scope
            .values
            .iter()
            .map(|&(slot, it)| (slot, unsafe { frame.read(it) }.0 as u32))
            .collect();
        values.sort();
        // SAFETY: likewise.
        scope.monitor.inspect(|&it| vm.monitor.set(Some(unsafe { frame.read(it) }.0)));
        vm.resumed.borrow_mut().push((scope.inlined.map(|it| it.0), scope.offset.0, values));
    }
    frame.update_roots(|object| Reference(object.0 + MOVE));
    if let Throw
    | ThrowNullPointer
    | ThrowIndexOutOfBounds
    | ThrowDivisionByZero
    | CheckCast
    | CheckStore = helper
    {
        let handler =
            frame.data().method(0).unwrap().code().unwrap().handlers_at(site.offset()).next();
        let landing = handler.map_or(vm.cache.exit(frame.caller()), |it| frame.handler(it.target));
        // SAFETY: the walk started at the caller.
        unsafe { upcall.throw_to(landing.unwrap()) };
        return Bits(helper as u64);
    }
    Bits(vm.hints.answer)
}

impl Runtime for &Hinted {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn field(&mut self, _: Use<'_>, field: MemberRef<'_>) -> Option<Field> {
        match field.name.as_bytes() {
            b"unresolved" => None,
            b"static" => Some(Field::at_address(Address::of(&self.words[0]))),
            _ => Some(Field::at_offset(16)),
        }
    }

    fn callee(&mut self, site: Use<'_>, method: MemberRef<'_>) -> Option<Callee> {
        self.shown.borrow_mut().push(site.operands.to_vec());
        let &[b'm', digit] = method.name.as_bytes() else { return self.hints.callee };
        Some(Callee::direct(MethodWord(self.way_in())).inlinable(MethodWord((digit - b'0').into())))
    }

    fn class_object(&mut self) -> Option<Address> {
        self.hints.class_object
    }

    fn dynamic_callee(&mut self, _: Use<'_>) -> Option<Callee> {
        self.hints.callee
    }

    fn class(&mut self, _: Use<'_>, _: JavaStr<'_>) -> Option<ClassWord> {
        Some(CLASS)
    }

    fn array_class(&mut self, _: Use<'_>) -> Option<ClassWord> {
        Some(CLASS)
    }

    fn instance_size(&mut self, _: ClassWord) -> Option<u32> {
        self.hints.size
    }

    fn type_test(&mut self, _: Use<'_>, _: ClassWord) -> Option<TypeTest> {
        self.hints.test
    }

    fn fold(&mut self, _: Use<'_>) -> Option<Constant> {
        self.hints.folded
    }

    fn guesses(&mut self, _: Use<'_>) -> Vec<Guess> {
        self.hints.guesses.clone()
    }

    fn body(&mut self, method: MethodWord) -> Option<Body> {
        Some(Body::new(self.hints.bodies.get(method.0 as usize)?.clone(), 0))
    }

    fn runs(&mut self, inlined: Option<MethodWord>, block: CodeOffset) -> Option<u32> {
        Some(if self.hints.unreached.contains(&(inlined.map(|it| it.0), block.0)) {
            0
        } else {
            100
        })
    }

    fn is_unreached(&mut self, _: Use<'_>) -> bool {
        true
    }
}
