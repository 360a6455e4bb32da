//! All that differs between the releases of the JDK.

use std::ops::RangeInclusive;
use std::time::Duration;

use vm_classfile::{AccessFlags, Declaration, JavaStr};
use vm_stackwalk::DumpStyle;

/// A feature release of Java, such as 17.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(pub u16);

impl Release {
    pub const SUPPORTED: RangeInclusive<u16> = 17..=25;

    /// Whether `Thread` has the shape that virtual threads gave it: its state is in a `holder`, it
    /// has no list in its group, and natives take continuations and backtraces.
    pub fn has_virtual_threads(self) -> bool {
        self.0 >= 19
    }

    /// Whether a walk fills `ClassFrameInfo`s and counts them, where it gave classes and an end.
    pub fn has_frame_infos(self) -> bool {
        self.0 >= 22
    }

    /// Whether the VM sets `modifiers` and `primitive` in each `Class` object.
    pub fn has_class_modifiers(self) -> bool {
        self.0 >= 25
    }

    /// Whether the JDK's linking of call sites and dynamic constants takes the constant's index.
    pub fn passes_pool_index(self) -> bool {
        self.0 < 19
    }

    /// Whether `ClassLoader.findNative` takes the class and the method's name too.
    pub fn checks_native_access(self) -> bool {
        self.0 >= 24
    }

    /// Whether reflection words a wrong argument or receiver with the classes' names.
    pub fn names_wrong_receiver(self) -> bool {
        self.0 >= 21
    }

    /// What the time of `JVM_Sleep` means.
    pub fn sleep_unit(self) -> fn(u64) -> Duration {
        if self.0 >= 21 { Duration::from_nanos } else { Duration::from_millis }
    }

    /// The constructor of a `DirectByteBuffer` over foreign memory.
    pub fn buffer_constructor(self) -> &'static str {
        if self.0 >= 21 { "<init>(JJ)V" } else { "<init>(JI)V" }
    }

    /// The main class that compiles and runs a source file.
    pub fn source_launcher(self) -> &'static str {
        match self.0 {
            22.. => "jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher",
            _ => "jdk.compiler/com.sun.tools.javac.launcher.Main",
        }
    }

    pub fn dump_style(self) -> DumpStyle {
        if self.has_virtual_threads() { DumpStyle::Jdk25 } else { DumpStyle::Jdk17 }
    }

    /// The fields that the VM adds to a class of the JDK. One that a release declares itself comes
    /// first in a search by name, so the added one is merely unused there.
    pub fn injected_fields(self, class: JavaStr<'_>) -> &'static [Declaration<'static>] {
        const fn field(name: &'static str, descriptor: &'static str) -> Declaration<'static> {
            let (name, descriptor) = (name.as_bytes(), descriptor.as_bytes());
            Declaration::new(JavaStr::new(name), JavaStr::new(descriptor), AccessFlags::PRIVATE)
        }
        const OBJECT: &str = "Ljava/lang/Object;";
        const CLASS: &[Declaration<'_>] =
            &[field("vmclass", "J"), field("protectionDomain", OBJECT), field("signers", OBJECT)];
        const LOADER: &[Declaration<'_>] = &[field("vmloader", "J")];
        const MEMBER: &[Declaration<'_>] = &[field("vmtarget", "J")];
        match class.as_bytes() {
            b"java/lang/Class" if self.has_class_modifiers() => &CLASS[..1],
            b"java/lang/Class" => CLASS,
            b"java/lang/ClassLoader" => LOADER,
            b"java/lang/invoke/MemberName" | b"java/lang/invoke/ResolvedMethodName" => MEMBER,
            _ => &[],
        }
    }
}
