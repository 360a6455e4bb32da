//! What a VM decides for all its classes, and for each loader.

use vm_classfile::link::LayoutOptions;

/// How a [`Registry`](crate::Registry) checks and lays out classes.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(crate) release: u16,
    pub(crate) preview: bool,
    pub(crate) verify_boot: bool,
    pub(crate) layout: LayoutOptions,
    #[cfg(feature = "perf")]
    pub(crate) counters: vm_perf::ClassLoading,
}

impl Options {
    /// The newest release, without preview features, with a boot loader that is trusted.
    pub fn new() -> Self {
        Self {
            release: vm_classfile::Options::NEWEST_RELEASE,
            preview: false,
            verify_boot: false,
            layout: LayoutOptions::new(),
            #[cfg(feature = "perf")]
            counters: vm_perf::ClassLoading::default(),
        }
    }

    /// Behaves as the HotSpot of this Java release, in class versions and in messages.
    pub fn release(self, release: u16) -> Self {
        Self { release, ..self }
    }

    /// Accepts preview classes, as `--enable-preview` does.
    pub fn preview(self, preview: bool) -> Self {
        Self { preview, ..self }
    }

    /// Checks and verifies the boot loader's classes too, as `-Xverify:all` does.
    pub fn verify_boot(self, verify_boot: bool) -> Self {
        Self { verify_boot, ..self }
    }

    /// Sets the sizes of headers and references.
    pub fn layout(self, layout: LayoutOptions) -> Self {
        Self { layout, ..self }
    }

    /// Keeps HotSpot's counters. The timers also need [`Vm::timers`](crate::Vm::timers).
    #[cfg(feature = "perf")]
    pub fn counters(self, counters: vm_perf::ClassLoading) -> Self {
        Self { counters, ..self }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

/// Which of the JDK's own loaders a loader is, if any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The VM's own, which Java knows as `null`.
    Boot,
    /// The platform loader. Like the boot loader, it may define classes under `java/`.
    Platform,
    /// The loader of the class path.
    System,
    /// Any other.
    Custom,
}

/// What is fixed about a loader when it is [added](crate::Registry::add_loader).
#[derive(Clone, Debug)]
#[must_use]
pub struct LoaderOptions {
    pub(crate) role: Role,
    pub(crate) name_and_id: String,
    pub(crate) parallel_capable: bool,
    pub(crate) trusted: bool,
    pub(crate) is_for_reflection: bool,
}

impl LoaderOptions {
    /// A loader that is not parallel capable. Messages call it by `name_and_id`, as the field of
    /// that name in `ClassLoader` has it: `'plugins' @5e91993f`.
    pub fn new(name_and_id: impl Into<String>) -> Self {
        Self {
            role: Role::Custom,
            name_and_id: name_and_id.into(),
            parallel_capable: false,
            trusted: false,
            is_for_reflection: false,
        }
    }

    /// The JDK's platform loader.
    pub fn platform() -> Self {
        Self::built_in(Role::Platform, "'platform'")
    }

    /// The JDK's loader of the class path.
    pub fn system() -> Self {
        Self::built_in(Role::System, "'app'")
    }

    pub(crate) fn built_in(role: Role, name: &str) -> Self {
        Self { role, parallel_capable: true, ..Self::new(name) }
    }

    /// Says whether it has registered as parallel capable. If not, it is called under its lock.
    pub fn parallel_capable(self, parallel_capable: bool) -> Self {
        Self { parallel_capable, ..self }
    }

    /// Neither checks the format of its classes nor verifies them, as `-Xverify:none` does.
    pub fn trusted(self, trusted: bool) -> Self {
        Self { trusted, ..self }
    }

    /// Says that it is one of the JDK's `DelegatingClassLoader`s, up to Java 21. The accessors that
    /// reflection generates there are not verified, and no access rule binds them.
    pub fn for_reflection(self) -> Self {
        Self { is_for_reflection: true, ..self }
    }
}
