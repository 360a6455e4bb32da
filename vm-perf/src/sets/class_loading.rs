//! HotSpot's class-loading counters.

use std::time::Duration;

use crate::clock::Frequency;
use crate::{Counter, Registry, Timer, Unit};

/// HotSpot's class-loading timers and counters, with all that `jstat -class` shows.
///
/// The methods are the getters of `HotspotClassLoadingMBean`. They give `None` if counters are
/// off, as they are in the default value.
///
/// ```
/// let registry = vm_perf::Registry::new();
/// let (classes, timers) = (vm_perf::ClassLoading::new(&registry), registry.thread_timers());
/// drop(timers.enter(&classes.link));
/// classes.loaded_classes.increment();
/// assert_eq!(classes.linked_count(), Some(1));
/// assert_eq!(registry.snapshot().number("java.cls.loadedClasses"), Some(1));
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ClassLoading {
    /// Loading through a loader other than the boot loader: `sun.cls.appClassLoadTime` and
    /// `sun.cls.appClassLoadCount`.
    pub load: Timer,
    /// Parsing a class file: `sun.cls.parseClassTime`.
    pub parse: Timer,
    /// Linking: `sun.cls.classLinkedTime` and `sun.cls.linkedClasses`.
    pub link: Timer,
    /// Verifying: `sun.cls.classVerifyTime` and `sun.cls.verifiedClasses`.
    pub verify: Timer,
    /// Running `<clinit>`: `sun.cls.classInitTime` and `sun.cls.initializedClasses`.
    pub initialize: Timer,
    /// `defineClass`: `sun.cls.defineAppClassTime` and `sun.cls.defineAppClasses`.
    pub define: Timer,
    /// Searching the boot class path: `sun.cls.lookupSysClassTime`.
    pub boot_lookup: Timer,
    /// Loading through the boot loader: `sun.cls.sysClassLoadTime`.
    pub boot_load: Timer,
    /// Loading from a shared archive: `sun.cls.sharedClassLoadTime`.
    pub shared_load: Timer,

    /// Classes loaded from class files: `java.cls.loadedClasses`.
    pub loaded_classes: Counter,
    /// Their size in the VM: `sun.cls.loadedBytes`.
    pub loaded_bytes: Counter,
    /// Classes from class files that were unloaded: `java.cls.unloadedClasses`.
    pub unloaded_classes: Counter,
    /// Their size in the VM: `sun.cls.unloadedBytes`.
    pub unloaded_bytes: Counter,
    /// Classes loaded from a shared archive: `java.cls.sharedLoadedClasses`.
    pub shared_loaded_classes: Counter,
    /// Their size in the VM: `sun.cls.sharedLoadedBytes`.
    pub shared_loaded_bytes: Counter,
    /// Shared classes that were unloaded: `java.cls.sharedUnloadedClasses`.
    pub shared_unloaded_classes: Counter,
    /// Their size in the VM: `sun.cls.sharedUnloadedBytes`.
    pub shared_unloaded_bytes: Counter,
    /// The size of all methods loaded: `sun.cls.methodBytes`.
    pub method_bytes: Counter,
    /// Class-file bytes read by other loaders than the boot loader: `sun.cls.appClassBytes`.
    pub app_class_bytes: Counter,
    /// Class-file bytes read by the boot loader: `sun.cls.sysClassBytes`.
    pub boot_class_bytes: Counter,
    /// Waits for the boot loader's lock: `sun.cls.systemLoaderLockContentionRate`.
    pub boot_lock_contentions: Counter,
    /// Waits for another loader's lock: `sun.cls.nonSystemLoaderLockContentionRate`.
    pub app_lock_contentions: Counter,
    /// `findLoadedClass` without the loader's lock: `sun.cls.jvmFindLoadedClassNoLockCalls`.
    pub unlocked_find_loaded_calls: Counter,
    /// `defineClass` without the loader's lock: `sun.cls.jvmDefineClassNoLockCalls`.
    pub unlocked_define_calls: Counter,
    /// JNI's `DefineClass` without the loader's lock: `sun.cls.jniDefineClassNoLockCalls`.
    pub unlocked_jni_define_calls: Counter,
    /// Calls of `Unsafe.defineClass`: `sun.cls.unsafeDefineClassCalls`.
    pub unsafe_define_calls: Counter,
    /// 1 if the VM calls loaders without their lock: `sun.cls.isUnsyncloadClassSet`.
    pub unsynchronized_loading: Counter,
    /// Linkage errors that this caused: `sun.cls.loadInstanceClassFailRate`.
    pub unsynchronized_load_failures: Counter,

    /// The self times of all the timers above, in ticks: `sun.cls.time`.
    pub time: Counter,
    frequency: Frequency,
}

impl ClassLoading {
    /// Finds or makes the counters in `registry`.
    pub fn new(registry: &Registry) -> Self {
        let time = registry.counter("sun.cls.time", Unit::Ticks);
        let events = |name| registry.counter(name, Unit::Events);
        let bytes = |name| registry.counter(name, Unit::Bytes);
        let timer = |label, name| registry.timer(name).label(label).part_of(&time);
        let counted = |label, name, events| {
            let (name, events) = (format!("sun.cls.{name}"), format!("sun.cls.{events}"));
            let timer = registry.timer(&name).label(label).part_of(&time);
            timer.self_time(&format!("{name}.self")).events(&events).build()
        };
        Self {
            load: counted("load", "appClassLoadTime", "appClassLoadCount"),
            parse: timer("parse", "sun.cls.parseClassTime")
                .self_time("sun.cls.parseClassTime.self")
                .build(),
            link: counted("link", "classLinkedTime", "linkedClasses"),
            verify: counted("verify", "classVerifyTime", "verifiedClasses"),
            initialize: counted("initialize", "classInitTime", "initializedClasses"),
            define: counted("define", "defineAppClassTime", "defineAppClasses"),
            boot_lookup: timer("boot lookup", "sun.cls.lookupSysClassTime").build(),
            boot_load: timer("boot load", "sun.cls.sysClassLoadTime").build(),
            shared_load: timer("shared load", "sun.cls.sharedClassLoadTime").build(),
            loaded_classes: events("java.cls.loadedClasses"),
            loaded_bytes: bytes("sun.cls.loadedBytes"),
            unloaded_classes: events("java.cls.unloadedClasses"),
            unloaded_bytes: bytes("sun.cls.unloadedBytes"),
            shared_loaded_classes: events("java.cls.sharedLoadedClasses"),
            shared_loaded_bytes: bytes("sun.cls.sharedLoadedBytes"),
            shared_unloaded_classes: events("java.cls.sharedUnloadedClasses"),
            shared_unloaded_bytes: bytes("sun.cls.sharedUnloadedBytes"),
            method_bytes: bytes("sun.cls.methodBytes"),
            app_class_bytes: bytes("sun.cls.appClassBytes"),
            boot_class_bytes: bytes("sun.cls.sysClassBytes"),
            boot_lock_contentions: events("sun.cls.systemLoaderLockContentionRate"),
            app_lock_contentions: events("sun.cls.nonSystemLoaderLockContentionRate"),
            unlocked_find_loaded_calls: events("sun.cls.jvmFindLoadedClassNoLockCalls"),
            unlocked_define_calls: events("sun.cls.jvmDefineClassNoLockCalls"),
            unlocked_jni_define_calls: events("sun.cls.jniDefineClassNoLockCalls"),
            unsafe_define_calls: events("sun.cls.unsafeDefineClassCalls"),
            unsynchronized_loading: events("sun.cls.isUnsyncloadClassSet"),
            unsynchronized_load_failures: events("sun.cls.loadInstanceClassFailRate"),
            time,
            frequency: registry.frequency(),
        }
    }

    /// The self times of all the timers, added up.
    pub fn total_time(&self) -> Option<Duration> {
        self.time.is_enabled().then(|| self.frequency.duration(self.time.get()))
    }

    /// The size of all methods loaded, in bytes.
    pub fn total_method_size(&self) -> Option<u64> {
        self.time.is_enabled().then(|| self.method_bytes.get())
    }

    /// How many classes were initialised.
    pub fn initialized_count(&self) -> Option<u64> {
        self.time.is_enabled().then(|| self.initialize.count())
    }

    /// The inclusive time of initialising.
    pub fn initialize_time(&self) -> Option<Duration> {
        self.time.is_enabled().then(|| self.initialize.inclusive_time())
    }

    /// How many classes were linked.
    pub fn linked_count(&self) -> Option<u64> {
        self.time.is_enabled().then(|| self.link.count())
    }

    /// The inclusive time of linking.
    pub fn link_time(&self) -> Option<Duration> {
        self.time.is_enabled().then(|| self.link.inclusive_time())
    }

    /// The inclusive time of verifying.
    pub fn verify_time(&self) -> Option<Duration> {
        self.time.is_enabled().then(|| self.verify.inclusive_time())
    }
}
