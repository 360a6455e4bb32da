//! What a call runs, and the quicker ways to do that.

use vm_classfile::OwnedClass;

use super::field::Initialization;
use super::intrinsic::Intrinsic;
use super::types::Probe;
use crate::{Address, ClassWord, MethodWord, VtableOffset};

/// How a resolved call finds its code.
///
/// That code is a compiled method, the stub of [`Helper::Invoke`](crate::Helper::Invoke) for one that is not, or a C or
/// Rust function that stands in for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Callee {
    pub(crate) route: Route,
    pub(crate) is_native: bool,
    pub(crate) condition: Option<VtableOffset>,
    pub(crate) initialization: Option<Initialization>,
    pub(crate) body: Option<MethodWord>,
    pub(crate) intrinsic: Option<Intrinsic>,
    pub(crate) shortcut: Option<Address>,
    pub(crate) itable: Option<Itable>,
    pub(crate) appendix: Option<Address>,
    pub(crate) has_receiver: bool,
    pub(crate) is_unlikely: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    Direct(MethodWord),
    Cell(Address),
    Vtable(VtableOffset),
    Selected(MethodWord),
    Found(Address, MethodWord),
    Leaf(Address),
}

/// Where a class has an interface's method, if it has the interface in its hash table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Itable {
    /// Finds the interface. The 32 bits after those that it looks at are the offset of that
    /// interface's itable in the class.
    pub probe: Probe,
    /// The bytes from there to the method's entry, which is like one of a vtable.
    pub entry: i32,
    /// Finds the interface that the call names, if that only inherits the method.
    pub named: Option<Probe>,
}

impl Callee {
    /// What a [shortcut](Self::shortcut) gives to have the call made after all.
    pub const DECLINED: u64 = u64::MAX;

    /// A direct call, with a relocation for [`Symbol::Method`](crate::Symbol::Method)`(word)`.
    pub fn direct(word: MethodWord) -> Self {
        Self::by(Route::Direct(word))
    }

    /// The word at this address is the address of the code. The VM may change it at any time.
    pub fn through(cell: Address) -> Self {
        Self::by(Route::Cell(cell))
    }

    /// The address of the code lies at this offset in the receiver's [class](crate::ClassField).
    pub fn in_vtable(offset: VtableOffset) -> Self {
        Self::by(Route::Vtable(offset))
    }

    /// [`Helper::SelectMethod`](crate::Helper::SelectMethod) finds the code, given the receiver and this word.
    pub fn selected(word: MethodWord) -> Self {
        Self::by(Route::Selected(word))
    }

    /// The function `finder(first, last, word)` gives what a vtable would have. It gets the call's
    /// first and last argument, or 0 for one that is no reference. It neither collects nor throws.
    pub fn found(finder: Address, word: MethodWord) -> Self {
        Self::by(Route::Found(finder, word))
    }

    /// A C or Rust function that neither collects nor throws, so that references stay in registers.
    pub fn leaf(function: Address) -> Self {
        Self::by(Route::Leaf(function))
    }

    /// Looks in an itable first. The finder of a [found](Self::found) callee is called only if a
    /// probe misses.
    pub fn itable(mut self, itable: Itable) -> Self {
        self.itable = Some(itable);
        self
    }

    /// Says that the call always runs the method with this word, so that its
    /// [body](crate::Runtime::body) may take the call's place. That method may have fewer
    /// parameters than the call has arguments, as the target of `MethodHandle.linkToStatic` has.
    pub fn inlinable(mut self, method: MethodWord) -> Self {
        self.body = Some(method);
        self
    }

    /// Has an intrinsic take the call's place, if the processor has what it needs.
    pub fn intrinsic(mut self, intrinsic: impl Into<Option<Intrinsic>>) -> Self {
        self.intrinsic = intrinsic.into();
        self
    }

    /// Tries a function first, which neither collects nor throws. It gets the arguments and then the
    /// [`Thread`](crate::Thread), and gives the result in 64 bits, or [`DECLINED`](Self::DECLINED).
    pub fn shortcut(mut self, function: impl Into<Option<Address>>) -> Self {
        self.shortcut = function.into();
        self
    }

    /// Passes the object in this root after the other arguments, as a linked `invokedynamic` does.
    pub fn appendix(mut self, root: impl Into<Option<Address>>) -> Self {
        self.appendix = root.into();
        self
    }

    /// Takes the first argument of an `invokestatic` for a receiver, as `MethodHandle.linkToVirtual` does.
    pub fn with_receiver(mut self) -> Self {
        self.has_receiver = true;
        self
    }

    /// Says that the [guesses](crate::Runtime::guesses) cover every receiver so far. Another one
    /// takes an [exit](crate::Request::exits), if the code may have those.
    pub fn unlikely(mut self, is_unlikely: bool) -> Self {
        self.is_unlikely = is_unlikely;
        self
    }

    /// Cuts each `boolean`, `byte`, `char` and `short` argument to its type, as a C or Rust
    /// function with such a parameter expects. Bytecode may pass any `int` there, and a Java
    /// method gets all of it, as on HotSpot.
    pub fn native(mut self, is_native: bool) -> Self {
        self.is_native = is_native;
        self
    }

    /// Leaves out the call of a `void` method unless the byte at this offset in the receiver's
    /// [class](crate::ClassField) is set. So `Object.<init>` can register objects that have a finalizer.
    pub fn only_if(mut self, flag: VtableOffset) -> Self {
        self.condition = Some(flag);
        self
    }

    /// Has a class initialised before the call.
    pub fn after(mut self, initialization: impl Into<Option<Initialization>>) -> Self {
        self.initialization = initialization.into();
        self
    }

    fn by(route: Route) -> Self {
        Self {
            route,
            is_native: false,
            condition: None,
            initialization: None,
            body: None,
            intrinsic: None,
            shortcut: None,
            itable: None,
            appendix: None,
            has_receiver: false,
            is_unlikely: false,
        }
    }
}

/// A callee for the receivers that pass a guard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guess {
    /// Which receivers it is right for.
    pub guard: Guard,
    /// What they run.
    pub callee: Callee,
}

/// A test of a receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Guard {
    /// It has this very class.
    Class(ClassWord),
    /// The probe hits. So one guard covers all classes that inherit a method.
    Probe(Probe),
}

/// The bytecode of a callee that may be [inlined](Callee::inlinable).
#[derive(Clone, Debug)]
#[must_use]
pub struct Body {
    pub(crate) class: OwnedClass,
    pub(crate) position: usize,
    pub(crate) is_forced: bool,
}

impl Body {
    /// The most inlined frames at a call or an exit. Only [forced](Self::forced) ones get so deep:
    /// chains of method handles are long, but little is left of them.
    pub const MAX_DEPTH: usize = 48;

    /// The method at this position of a class file.
    pub fn new(class: OwnedClass, position: usize) -> Self {
        Self { class, position, is_forced: false }
    }

    /// Has it inlined whatever its size, as `@ForceInline` asks.
    pub fn forced(mut self, is_forced: bool) -> Self {
        self.is_forced = is_forced;
        self
    }
}
