//! One activation of a method, and what a walk must know about that method.

use core::fmt;
use core::ops::{BitOr, BitOrAssign};

/// A method of the VM's, and the place in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame<M> {
    method: M,
    offset: u16,
    flags: MethodFlags,
}

/// Code is at most 65,535 bytes long, so no instruction starts here.
const NATIVE: u16 = u16::MAX;

impl<M> Frame<M> {
    /// A frame that is at this byte offset in its method's code.
    pub const fn new(method: M, offset: u16) -> Self {
        Self { method, offset, flags: MethodFlags::NONE }
    }

    /// The frame of a native method.
    pub const fn native(method: M) -> Self {
        Self::new(method, NATIVE)
    }

    /// Says what kind of method it is.
    #[must_use]
    pub const fn with_flags(mut self, flags: MethodFlags) -> Self {
        self.flags = flags;
        self
    }

    /// The method.
    pub const fn method(&self) -> &M {
        &self.method
    }

    /// The method, by value.
    pub fn into_method(self) -> M {
        self.method
    }

    /// The byte offset, or `None` in a native method, where Java says -1.
    pub const fn offset(&self) -> Option<u16> {
        if self.offset == NATIVE { None } else { Some(self.offset) }
    }

    /// What kind of method it is.
    pub const fn flags(&self) -> MethodFlags {
        self.flags
    }
}

impl<M: Default> Default for Frame<M> {
    fn default() -> Self {
        Self::new(M::default(), 0)
    }
}

/// The facts about a method that decide which walks show it. Work them out once, when the class
/// is loaded, and join them with `|`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct MethodFlags(u16);

impl MethodFlags {
    /// An ordinary method.
    pub const NONE: Self = Self(0);
    /// A method of a hidden class, such as a lambda proxy, or a JDK method marked `@Hidden`.
    pub const HIDDEN: Self = Self(1);
    /// A method of `Method`, of `Constructor` or of one of their accessors.
    pub const REFLECTION: Self = Self(1 << 1);
    /// A method of a class in `java.lang.invoke`.
    pub const METHOD_HANDLE: Self = Self(1 << 2);
    /// A JDK method marked `@CallerSensitive`.
    pub const CALLER_SENSITIVE: Self = Self(1 << 3);
    /// A method named `<init>`.
    pub const CONSTRUCTOR: Self = Self(1 << 4);
    /// A method named `fillInStackTrace`.
    pub const FILLS_IN_STACK_TRACE: Self = Self(1 << 5);

    /// The flags that follow from the names alone, which are all but [`HIDDEN`](Self::HIDDEN) and
    /// [`CALLER_SENSITIVE`](Self::CALLER_SENSITIVE). `class` is an internal name, with slashes.
    pub fn from_names(class: impl AsRef<[u8]>, method: impl AsRef<[u8]>) -> Self {
        let of_class = match class.as_ref() {
            b"java/lang/reflect/Method" | b"java/lang/reflect/Constructor" => Self::REFLECTION,
            class if is_accessor(class) => Self::REFLECTION,
            class if class.starts_with(b"java/lang/invoke/") => Self::METHOD_HANDLE,
            _ => Self::NONE,
        };
        let of_method = match method.as_ref() {
            b"<init>" => Self::CONSTRUCTOR,
            b"fillInStackTrace" => Self::FILLS_IN_STACK_TRACE,
            _ => Self::NONE,
        };
        of_class | of_method
    }

    /// Both sets of flags: `|` for constants.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether any of `other`'s flags is set.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// Whether this is one of the JDK's implementations of `MethodAccessor` or `ConstructorAccessor`.
fn is_accessor(class: &[u8]) -> bool {
    let packages = [&b"jdk/internal/reflect/"[..], b"sun/reflect/"];
    let name = packages.iter().find_map(|package| class.strip_prefix(*package)).unwrap_or_default();
    let has = |part: &str| name.windows(part.len()).any(|window| window == part.as_bytes());
    let kinds = [
        "MethodAccessor",
        "ConstructorAccessor",
        "MethodHandleAccessor",
        "ConstructorHandleAccessor",
    ];
    kinds.into_iter().any(has) && !has("Generator") && !has("Factory")
}

impl BitOr for MethodFlags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitOrAssign for MethodFlags {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = self.union(other);
    }
}

impl fmt::Debug for MethodFlags {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = [
            (Self::HIDDEN, "hidden"),
            (Self::REFLECTION, "reflection"),
            (Self::METHOD_HANDLE, "method handle"),
            (Self::CALLER_SENSITIVE, "caller sensitive"),
            (Self::CONSTRUCTOR, "constructor"),
            (Self::FILLS_IN_STACK_TRACE, "fills in stack trace"),
        ];
        let set = names.into_iter().filter(|(flag, _)| self.intersects(*flag));
        out.debug_set().entries(set.map(|(_, name)| name)).finish()
    }
}
