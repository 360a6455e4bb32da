//! The options of a registry, and the entries that every registry starts with.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crate::clock::FREQUENCY_NAME;
use crate::os::PublishedFile;
use crate::region::Words;
use crate::{Clock, MonotonicClock, Registry, Unit};

const DEFAULT_CAPACITY: usize = 64 << 10;
/// Room for the entries that tools cannot do without.
const MIN_CAPACITY: usize = 512;
const MAX_CAPACITY: usize = 2 << 20;

/// Options for a [`Registry`].
///
/// ```
/// # #[cfg(feature = "publish")] {
/// // `jps` now lists this process, and `jstat` reads it.
/// let registry = vm_perf::Registry::builder().command("demo.Main one two").publish().build();
/// for error in registry.errors() {
///     eprintln!("warning: {error:#}");
/// }
/// assert_eq!(registry.snapshot().text("sun.rt.javaCommand"), Some("demo.Main one two"));
/// # }
/// ```
#[must_use]
pub struct RegistryBuilder {
    enabled: bool,
    clock: Arc<dyn Clock>,
    capacity: usize,
    publish_in: Option<PathBuf>,
    remove_at_exit: bool,
    tick_interval: Option<Duration>,
    identity: Vec<(&'static str, String)>,
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

impl Registry {
    /// A registry on the heap.
    pub fn new() -> Self {
        Self::builder().build()
    }

    /// Options for a registry, which start as those of [`Registry::new`].
    pub fn builder() -> RegistryBuilder {
        RegistryBuilder {
            enabled: true,
            clock: Arc::new(MonotonicClock::default()),
            capacity: DEFAULT_CAPACITY,
            publish_in: None,
            remove_at_exit: false,
            tick_interval: None,
            identity: Vec::new(),
        }
    }
}

impl RegistryBuilder {
    /// With `false`, builds [`Registry::disabled`], like `-XX:-UsePerfData`.
    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    /// The clock that timers read. Default: [`MonotonicClock`].
    pub fn clock(self, clock: impl Clock) -> Self {
        Self { clock: Arc::new(clock), ..self }
    }

    /// The size of the published file: 64 KiB by default, whole pages, at most 2 MiB. A number
    /// takes about 64 bytes. A registry on the heap grows past this size.
    pub fn capacity(self, bytes: usize) -> Self {
        Self { capacity: bytes.clamp(MIN_CAPACITY, MAX_CAPACITY), ..self }
    }

    /// Keeps the counters in `/tmp/hsperfdata_<user>/<pid>`, where the JDK's tools find them.
    /// The file goes when the last clone of the registry does, or on [`Registry::unpublish`].
    #[cfg(feature = "publish")]
    pub fn publish(self) -> Self {
        self.publish_in(crate::os::places::temp_dir())
    }

    /// Like [`publish`](Self::publish), with another directory in place of `/tmp`.
    #[cfg(feature = "publish")]
    pub fn publish_in(self, temp_dir: impl Into<PathBuf>) -> Self {
        Self { publish_in: Some(temp_dir.into()), ..self }
    }

    /// Installs an `atexit` hook, so that the file also goes if the process ends without dropping
    /// the registry, as with [`std::process::exit`].
    #[cfg(feature = "publish")]
    pub fn remove_at_exit(self) -> Self {
        Self { remove_at_exit: true, ..self }
    }

    /// Starts a thread that calls [`Registry::tick`] at this interval, until the registry is
    /// dropped. HotSpot's interval is 50 ms.
    pub fn tick_every(self, interval: Duration) -> Self {
        Self { tick_interval: Some(interval.max(Duration::from_millis(1))), ..self }
    }

    /// The main class and its arguments, which `jps` shows.
    pub fn command(self, command: impl Into<String>) -> Self {
        self.identify("sun.rt.javaCommand", command.into())
    }

    /// The VM's own arguments, which `jps -v` shows.
    pub fn vm_args(self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.identify("java.rt.vmArgs", joined(args))
    }

    fn identify(mut self, name: &'static str, text: String) -> Self {
        self.identity.retain(|(known, _)| *known != name);
        self.identity.push((name, text));
        self
    }

    /// Builds the registry. If it cannot be published it lives on the heap, and
    /// [`Registry::errors`] says why.
    pub fn build(self) -> Registry {
        if !self.enabled {
            return Registry::disabled();
        }
        let created = self.publish_in.as_ref().map(|dir| PublishedFile::create(dir, self.capacity));
        let (file, words, error) = match created.transpose() {
            Ok(Some((file, words))) => (Some(file), words, None),
            other => (None, Words::zeroed(self.capacity), other.err()),
        };
        if let Some(file) = file.as_ref().filter(|_| self.remove_at_exit) {
            file.remove_at_exit();
        }
        let registry = Registry::assemble(words, file, Arc::clone(&self.clock), error);
        self.add_standard_entries(&registry);
        registry.start(self.tick_interval);
        registry
    }

    fn add_standard_entries(&self, registry: &Registry) {
        // A leading zero says "cannot be attached to". If the string were empty, jcmd would send
        // SIGQUIT, which ends a process that does not expect it.
        registry.text_constant("sun.rt.jvmCapabilities", &"0".repeat(64));
        registry.constant(FREQUENCY_NAME, Unit::Hertz, registry.frequency().hertz());
        let since_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        registry.constant("sun.rt.createVmBeginTime", Unit::None, since_epoch.as_millis() as i64);
        for (name, text) in &self.identity {
            registry.text_constant(name, text);
        }
    }
}

impl fmt::Debug for RegistryBuilder {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("RegistryBuilder")
            .field("enabled", &self.enabled)
            .field("capacity", &self.capacity)
            .field("publish_in", &self.publish_in)
            .finish_non_exhaustive()
    }
}

fn joined(words: impl IntoIterator<Item = impl Into<String>>) -> String {
    words.into_iter().map(Into::into).collect::<Vec<String>>().join(" ")
}
