//! The services that compiled code calls.

macro_rules! helpers {
    ($($(#[doc = $doc:literal])+ $name:ident,)*) => {
        /// A service of the VM, with its arguments and its result.
        ///
        /// Helpers are called as compiled methods are, in the C calling convention. Unless it
        /// says otherwise, a helper may collect, run Java code and throw. The references among
        /// its arguments are not in the caller's stack map: a helper that needs one after a
        /// collection keeps it in a root of its own. What an argument does not tell, the
        /// instruction at the caller's [bytecode offset](crate::CallSite::offset) does.
        ///
        /// One that may collect may also wait while another thread does. One that may not has no
        /// call site, and must not stop at a safepoint.
        ///
        /// A `class` is a [`ClassWord`](crate::ClassWord), and a `method` is a
        /// [`MethodWord`](crate::MethodWord).
        ///
        /// A helper that a later release adds is called only by VMs that opt in to it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[repr(u8)]
        pub enum Helper {
            $($(#[doc = $doc])+ $name,)*
        }

        impl Helper {
            /// All helpers, in the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

helpers! {
    /// `(arguments...) -> result`: makes the whole call, with its null check. It serves
    /// `invokedynamic`, method handles, unresolved calls, and methods without compiled code.
    Invoke,
    /// `(receiver, method) -> address` of code, for a [selected](crate::Callee::selected) callee.
    /// No safepoint lies between its return and the call of that code.
    SelectMethod,
    /// `() -> value`: the constant of an `ldc`, in the low bits of a 64-bit word.
    LoadConstant,
    /// `() -> class`: the one that a `new`, `anewarray` or `multianewarray` names.
    ResolveClass,
    /// `(object) -> class`: the one that a `checkcast` or `instanceof` names. If the object is
    /// null, nothing may be resolved, and the result is not used.
    ResolveTestedClass,
    /// `() -> offset or address`: the offset of an instance field; or the address of a static one, whose class
    /// it initialises. The address must hold until the next collection.
    ResolveField,
    /// `(class)`: initialises the class, unless that is done or this thread is doing it.
    Initialize,
    /// `(class) -> object`: initialises the class if need be, and allocates an instance. If the
    /// class has an [`instance_size`](crate::Runtime::instance_size), the object must need no
    /// write barrier until the next safepoint.
    New,
    /// `(type, length) -> array`, with the operand of `newarray` and a length of any sign.
    NewArray,
    /// `(element class, length) -> array`, with a length of any sign.
    NewObjectArray,
    /// `(array class, lengths...) -> array`, with lengths of any sign.
    NewMultiArray,
    /// `(object, class) -> boolean`. It neither collects nor throws.
    InstanceOf,
    /// `(object, class)`: throws unless the object is null or an instance.
    CheckCast,
    /// `(value, array)`: throws unless the array may hold the value.
    CheckStore,
    /// `(object)`, which is not null: enters its monitor.
    MonitorEnter,
    /// `(object)`, which is not null: leaves its monitor.
    MonitorExit,
    /// `(receiver or null) -> object`: enters the monitor of a synchronized method, and gives
    /// its object, which for a static method is the `Class`.
    LockMethod,
    /// `(address) -> reference`: the [load barrier](crate::Layout::load_barrier), which loads
    /// with acquire ordering. It neither moves objects nor throws.
    LoadReference,
    /// `(address, value, object or null)`: the [write barrier](crate::WriteBarrier::Helper),
    /// which stores with release ordering. It neither moves objects nor throws.
    StoreReference,
    /// `()`: a loop or a return has seen a [request](crate::Thread::request_poll). Its stub keeps
    /// every register.
    Poll,
    /// `(exception)`: throws it, or a `NullPointerException` if it is null.
    Throw,
    /// `()`: throws a `NullPointerException`.
    ThrowNullPointer,
    /// `(index, length)`: throws an `ArrayIndexOutOfBoundsException`.
    ThrowIndexOutOfBounds,
    /// `()`: throws an `ArithmeticException`.
    ThrowDivisionByZero,
    /// `()`: throws a `StackOverflowError`. It is called in place of a method, by its caller.
    ThrowStackOverflow,
    /// `(object)`: the [write barrier](crate::WriteBarrier::Remember) has found its bits set. It
    /// neither collects nor throws.
    Remember,
    /// `(value, array) -> boolean`: whether the array may hold the value, which is not null. It
    /// neither collects nor throws.
    CanStore,
    /// `(number) -> result`: interprets the rest of the method from that [exit](crate::CallSites::exit),
    /// and gives its result in the low bits of a 64-bit word. It must read the frame before any
    /// safepoint. From then on that has no roots, no handlers and no place in a stack trace. The
    /// interpreter takes over its locks and leaves them, also a synchronized method's
    /// [monitor](crate::ExitFrame::monitor). The code only returns.
    Resume,
}

impl Helper {
    /// Those that are also called [aside](crate::Symbol::Aside).
    pub const ASIDE: &[Self] = {
        use Helper::*;
        &[New, NewArray, NewObjectArray, InstanceOf, CanStore, MonitorEnter, MonitorExit, Remember]
    };
}
