//! The annotations through which the JDK's classes speak to the VM.

use core::fmt;
use core::ops::BitOr;

use crate::attribute::{Annotation, Attributes};
use crate::reader::Reader;
use crate::{ClassFile, Field, Method};

/// Whether a VM heeds the [`VmAnnotations`] of a class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Privilege {
    /// They mean nothing, so an application cannot hide its frames or pad its objects.
    #[default]
    Ordinary,
    /// They count. HotSpot grants this to the classes of the boot and platform loaders, and to
    /// hidden classes that are defined with `ACCESS_VM_ANNOTATIONS`.
    Privileged,
}

/// The annotations of a class, a field or a method that a VM acts on, as a set of flags.
///
/// Each counts under every name that it has had since JDK 8, and only on the kind of declaration
/// that it is meant for. Reading them allocates nothing, and ends at the first malformed annotation.
///
/// ```
/// use vm_classfile::{Method, Privilege, VmAnnotations};
///
/// /// Whether a stack trace leaves out the frames of a method.
/// fn is_hidden(method: Method<'_>, privilege: Privilege) -> bool {
///     VmAnnotations::of_method(method, privilege).contains(VmAnnotations::HIDDEN)
/// }
/// # #[cfg(feature = "write")] {
/// # use vm_classfile::build::{Attr, ClassBuilder};
/// # let hidden = "Ljdk/internal/vm/annotation/Hidden;";
/// # let hidden = Attr::new("RuntimeVisibleAnnotations").u16(1).utf8(hidden).u16(0);
/// # let native = vm_classfile::AccessFlags::NATIVE;
/// # let bytes =
/// #     ClassBuilder::new("A").method_with(native, "f", "()V", |it| _ = it.attribute(hidden)).build()?;
///
/// // class A { @Hidden native void f(); }
/// let class = vm_classfile::ClassFile::parse(&bytes)?;
/// let method = class.find_method("f", "()V").unwrap();
/// assert!(is_hidden(method, Privilege::Privileged));
/// assert!(!is_hidden(method, Privilege::Ordinary));
/// # }
/// # Ok::<(), vm_classfile::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct VmAnnotations(u32);

#[derive(Clone, Copy)]
enum Place {
    Class,
    Field,
    Method,
}

macro_rules! annotations {
    ($($(#[$doc:meta])* $name:ident = $bit:literal on $($place:ident)|+: $($descriptor:literal)|+;)*) => {
        impl VmAnnotations {
            $($(#[$doc])* pub const $name: Self = Self(1 << $bit);)*

            const NAMES: &[(Self, &str)] = &[$((Self::$name, stringify!($name))),*];

            fn named(descriptor: &[u8], place: Place) -> Self {
                match (descriptor, place) {
                    $(($($descriptor)|+, $(Place::$place)|+) => Self::$name,)*
                    _ => Self::NONE,
                }
            }
        }
    };
}

annotations! {
    /// `@CallerSensitive`: the method may call `Reflection.getCallerClass`.
    CALLER_SENSITIVE = 0 on Method:
        b"Ljdk/internal/reflect/CallerSensitive;" | b"Lsun/reflect/CallerSensitive;";
    /// `@Hidden`: stack traces and walks leave out the method's frames.
    HIDDEN = 1 on Method:
        b"Ljdk/internal/vm/annotation/Hidden;" | b"Ljava/lang/invoke/LambdaForm$Hidden;";
    /// `@LambdaForm.Compiled`: the method is a method handle's plumbing, and so nobody's caller.
    COMPILED_LAMBDA_FORM = 2 on Method: b"Ljava/lang/invoke/LambdaForm$Compiled;";
    /// `@ForceInline`: a compiler should inline the method, whatever its size.
    FORCE_INLINE = 3 on Method:
        b"Ljdk/internal/vm/annotation/ForceInline;" | b"Ljava/lang/invoke/ForceInline;";
    /// `@DontInline`: a compiler must not inline the method.
    DONT_INLINE = 4 on Method:
        b"Ljdk/internal/vm/annotation/DontInline;" | b"Ljava/lang/invoke/DontInline;";
    /// `@InjectedProfile`: the method is shared by many callers, so its own profile misleads.
    INJECTED_PROFILE = 5 on Method: b"Ljava/lang/invoke/InjectedProfile;";
    /// `@IntrinsicCandidate`: the VM may run code of its own for the method. It does not count on
    /// a synthetic method, since `javac` copies annotations to bridges.
    INTRINSIC_CANDIDATE = 6 on Method: b"Ljdk/internal/vm/annotation/IntrinsicCandidate;"
        | b"Ljdk/internal/HotSpotIntrinsicCandidate;";
    /// `@ReservedStackAccess`: a stack overflow should wait until the method has returned.
    RESERVED_STACK_ACCESS = 7 on Method: b"Ljdk/internal/vm/annotation/ReservedStackAccess;";
    /// `@Scoped`: the method touches memory whose scope another thread may try to close.
    SCOPED = 8 on Method: b"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;";
    /// `@ChangesCurrentThread`: `Thread.currentThread()` is no constant across the method.
    CHANGES_CURRENT_THREAD = 9 on Method: b"Ljdk/internal/vm/annotation/ChangesCurrentThread;";
    /// `@JvmtiMountTransition`: the method mounts or unmounts a virtual thread.
    JVMTI_MOUNT_TRANSITION = 10 on Method: b"Ljdk/internal/vm/annotation/JvmtiMountTransition;";
    /// `@JvmtiHideEvents`: agents get no events from the method.
    JVMTI_HIDE_EVENTS = 11 on Method: b"Ljdk/internal/vm/annotation/JvmtiHideEvents;";
    /// `@AOTRuntimeSetup`: the method runs when its class is taken from a cache, already initialised.
    AOT_RUNTIME_SETUP = 12 on Method: b"Ljdk/internal/vm/annotation/AOTRuntimeSetup;";
    /// `@Stable`: once the field, or an element of its array, is not zero or null, it is a constant.
    STABLE = 13 on Field: b"Ljdk/internal/vm/annotation/Stable;" | b"Ljava/lang/invoke/Stable;";
    /// `@Contended`: the field, or all fields of the class, should share no cache line with others.
    CONTENDED = 14 on Class | Field:
        b"Ljdk/internal/vm/annotation/Contended;" | b"Lsun/misc/Contended;";
    /// `@ValueBased`: programs should not lock instances of the class.
    VALUE_BASED = 15 on Class: b"Ljdk/internal/ValueBased;";
    /// `@TrustFinalFields`: a compiler may take the class's final instance fields for constants.
    TRUST_FINAL_FIELDS = 16 on Class: b"Ljdk/internal/vm/annotation/TrustFinalFields;";
    /// `@AOTSafeClassInitializer`: the class may be stored in a cache, already initialised.
    AOT_SAFE_CLASS_INITIALIZER = 17 on Class:
        b"Ljdk/internal/vm/annotation/AOTSafeClassInitializer;";
}

impl VmAnnotations {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// Those on a class itself.
    pub fn of_class(class: &ClassFile<'_>, privilege: Privilege) -> Self {
        Self::among(heeded(class, class.attributes(), privilege, Place::Class))
    }

    /// Those on a field.
    pub fn of_field(field: Field<'_>, privilege: Privilege) -> Self {
        Self::among(heeded(field.class(), field.attributes(), privilege, Place::Field))
    }

    /// Those on a method.
    pub fn of_method(method: Method<'_>, privilege: Privilege) -> Self {
        let all = heeded(method.class(), method.attributes(), privilege, Place::Method);
        let is_synthetic =
            || method.flags().is_synthetic() || method.attributes().get("Synthetic").is_some();
        let Self(bits) = Self::among(all);
        let candidate = bits & Self::INTRINSIC_CANDIDATE.0;
        Self(if candidate != 0 && is_synthetic() { bits ^ candidate } else { bits })
    }

    fn among<'a>(annotations: impl Iterator<Item = (Self, Annotation<'a>)>) -> Self {
        annotations.fold(Self::NONE, |all, (flag, _)| all | flag)
    }

    /// Whether it has all of `other`.
    #[inline]
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether it has any of `other`.
    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// Each annotation that can be read, with its flag or with none.
fn heeded<'a>(
    class: &'a ClassFile<'a>,
    attributes: Attributes<'a>,
    privilege: Privilege,
    place: Place,
) -> impl Iterator<Item = (VmAnnotations, Annotation<'a>)> {
    let counts = privilege == Privilege::Privileged && class.version().release() >= 5;
    let attribute = counts.then(|| attributes.get("RuntimeVisibleAnnotations")).flatten();
    let mut reader = Reader::new(attribute.map_or(&[], |it| it.bytes()));
    (0..reader.u16().unwrap_or(0)).map_while(move |_| {
        let annotation: Annotation<'a> = reader.read()?;
        let descriptor = class.pool().utf8(annotation.descriptor).ok()?;
        Some((VmAnnotations::named(descriptor.as_bytes(), place), annotation))
    })
}

/// How a field that is `@Contended` is kept apart.
#[cfg(feature = "link")]
#[derive(Clone, Copy)]
pub(crate) enum Contention {
    Alone,
    /// With the fields that name the same group, by its `Utf8` constant.
    Group(crate::PoolIndex),
}

#[cfg(feature = "link")]
impl Contention {
    pub(crate) fn of(field: Field<'_>, privilege: Privilege) -> Option<Self> {
        use crate::attribute::ElementValue;
        let all = heeded(field.class(), field.attributes(), privilege, Place::Field);
        let (_, mut annotation) = all.filter(|it| it.0 == VmAnnotations::CONTENDED).last()?;
        let text = |index| field.class().pool().utf8(index).unwrap_or_default();
        let group = annotation.elements.find(|it| text(it.name) == "value");
        Some(match group.map(|it| it.value) {
            Some(ElementValue::String(name)) if !text(name).is_empty() => Self::Group(name),
            _ => Self::Alone,
        })
    }
}

impl BitOr for VmAnnotations {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl fmt::Debug for VmAnnotations {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut set = out.debug_set();
        for (_, name) in Self::NAMES.iter().filter(|it| self.contains(it.0)) {
            set.entry(&format_args!("{name}"));
        }
        set.finish()
    }
}
