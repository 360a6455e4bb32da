//! Reads the options.

use std::{env, fmt};

use anyhow::{Context, Result, bail, ensure};
use vm_classpath::read_argfile;
use vm_cranelift::Optimization;
use vm_gc_verbose::LogFile;

use super::machine::{physical_memory, processors};
use super::values::{Collector, Execution, Options};
use crate::console::warning;

const HEAP_SIZES: std::ops::RangeInclusive<usize> = 1 << 20..=1 << 40;
pub const DEFAULT_STACK: usize = 1 << 20;
const STACK_SIZES: std::ops::RangeInclusive<usize> = 64 << 10..=1 << 30;

/// The options that become a numbered property each time that they are given.
const LISTS: [(&str, &str); 6] = [
    ("--add-exports", "jdk.module.addexports"),
    ("--add-modules", "jdk.module.addmods"),
    ("--add-opens", "jdk.module.addopens"),
    ("--add-reads", "jdk.module.addreads"),
    ("--enable-native-access", "jdk.module.enable.native.access"),
    ("--patch-module", "jdk.module.patch"),
];

/// The options that are another spelling of a property.
const PROPERTIES: [(&str, &str); 5] = [
    ("--illegal-native-access", "jdk.module.illegal.native.access"),
    ("--limit-modules", "jdk.module.limitmods"),
    ("--module-path", "jdk.module.path"),
    ("--sun-misc-unsafe-memory-access", "sun.misc.unsafe.memory.access"),
    ("--upgrade-module-path", "jdk.module.upgrade.path"),
];

/// The properties that describe the VM, and that `-D` does not change.
const FIXED: [&str; 7] = [
    "java.vm.name",
    "java.vm.specification.name",
    "java.vm.specification.vendor",
    "java.vm.specification.version",
    "java.vm.vendor",
    "java.vm.version",
    "jdk.debug",
];

/// The starts of HotSpot's options that do more than tune it, and that a program can run without.
const UNHEEDED: [&str; 3] = ["-XX:Flags=", "-Xlog", "-verbose:"];

/// The starts of the other options of HotSpot's that are ignored.
const TUNING: [&str; 13] = [
    "-XX:",
    "-Xcheck:jni",
    "-Xconcurrentio",
    "-Xdebug",
    "-Xfuture",
    "-Xmaxf",
    "-Xminf",
    "-Xmn",
    "-Xnoagent",
    "-Xnoclassgc",
    "-Xshare:",
    "-Xverify:remote",
    "--illegal-access=",
];

/// The starts of the options that ask for what minivm does not have.
const LACKING: [(&str, &str); 6] = [
    ("-agentlib:", "JVMTI"),
    ("-agentpath:", "JVMTI"),
    ("-javaagent:", "JVMTI"),
    ("-Xrun", "JVMTI"),
    ("-XX:StartFlightRecording", "JFR"),
    ("-XX:+WhiteBoxAPI", "WhiteBox"),
];

/// An option needs something that minivm does not have.
#[derive(Debug)]
pub struct Lacking(&'static str);

impl fmt::Display for Lacking {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "minivm has no {}", self.0)
    }
}

impl std::error::Error for Lacking {}

/// What decides the size of the heap, unless `-Xmx` does.
struct Share {
    memory: Option<usize>,
    percentage: Option<f64>,
}

impl Options {
    /// Reads options in order. One that is unknown is an error, unless it starts with `-X` or `_`
    /// and `is_lenient`.
    pub fn parse(words: impl IntoIterator<Item = String>, is_lenient: bool) -> Result<Self> {
        let mut options = Self {
            stack_size: DEFAULT_STACK,
            calls_to_compile: 1500,
            code_cache_size: 96 << 20,
            max_trace_depth: vm_stackwalk::MAX_TRACE_DEPTH,
            ..Self::default()
        };
        let mut share = Share { memory: None, percentage: None };
        for word in with_option_files(words)? {
            if let Some((_, what)) = LACKING.iter().find(|(start, _)| word.starts_with(start)) {
                return Err(Lacking(what)).context(word);
            }
            let is_known = options.set_flag(&word)
                || options.set_assertions(&word)
                || options.set_value(&word, &mut share).with_context(|| word.clone())?
                || TUNING.iter().any(|start| word.starts_with(start))
                || is_lenient && (word.starts_with("-X") || word.starts_with('_'));
            ensure!(is_known, "there is no option {word}");
            if !word.starts_with("-Djava.class.path") && !word.starts_with("-Dsun.java.") {
                options.words.push(word);
            }
        }
        options.fill_in_defaults(&share)?;
        Ok(options)
    }

    fn fill_in_defaults(&mut self, share: &Share) -> Result<()> {
        /// Up to this size, the heap may take half of the memory.
        const SMALL_HEAP: usize = 126 << 20;
        if self.max_heap == 0 {
            let memory = share.memory.unwrap_or_else(|| physical_memory(!self.ignore_container));
            let part = (memory as f64 * share.percentage.unwrap_or(25.0) / 100.0) as usize;
            self.max_heap = part.max(SMALL_HEAP.min(memory / 2)).max(self.initial_heap);
        }
        ensure!(self.initial_heap <= self.max_heap, "-Xms is larger than -Xmx");
        match self.execution {
            Execution::Compiled(_) => self.waits_for_compiler = true,
            // Compiled code passes no tracepoint when it starts or ends.
            Execution::Tiered if !self.trace.is_empty() => self.execution = Execution::Interpreted,
            _ => {}
        }
        if self.processors == 0 {
            self.processors = processors(!self.ignore_container);
        }
        Ok(())
    }

    fn set_flag(&mut self, word: &str) -> bool {
        match word {
            "-Xint" => self.execution = Execution::Interpreted,
            "-Xmixed" => self.execution = Execution::Tiered,
            "-Xbatch" => self.waits_for_compiler = true,
            "-Xcomp" | "-Xcomp:speed" => self.execution = Execution::Compiled(Optimization::Speed),
            "-Xcomp:none" => self.execution = Execution::Compiled(Optimization::None),
            "-Xrs" => self.reduce_signals = true,
            "-Xverbosegclog" => self.gc_log = Some(LogFile::default()),
            "-Xverify" | "-Xverify:all" => (self.verify_boot, self.trust_all) = (true, false),
            "-Xverify:none" => (self.verify_boot, self.trust_all) = (false, true),
            "-verbose" | "-verbose:class" => self.verbose_classes = true,
            "-verbose:gc" | "-Xlog:gc" => self.verbose_gc = true,
            "--enable-preview" => self.preview = true,
            "--finalization=enabled" => self.no_finalization = false,
            "--finalization=disabled" => self.no_finalization = true,
            _ => return self.set_switch(word),
        }
        true
    }

    fn set_switch(&mut self, word: &str) -> bool {
        let on = word.strip_prefix("-XX:+").map(|name| (name, true));
        let Some((name, is_on)) = on.or(word.strip_prefix("-XX:-").map(|name| (name, false)))
        else {
            return false;
        };
        match name {
            "BackgroundCompilation" => self.waits_for_compiler = !is_on,
            "CollectAlways" => self.collect_always = is_on,
            "DisableExplicitGC" => self.ignore_explicit_gc = is_on,
            "ExitOnOutOfMemoryError" => self.exit_on_out_of_memory = is_on,
            "PerfMap" => self.writes_perf_map = is_on,
            "PrintCompilation" => self.print_compilation = is_on,
            "ReduceSignalUsage" => self.reduce_signals = is_on,
            "ShowCodeDetailsInExceptionMessages" => self.terse_null_pointers = !is_on,
            "ShowHiddenFrames" => self.show_hidden_frames = is_on,
            "UseContainerSupport" => self.ignore_container = !is_on,
            "UsePerfData" => self.hide_counters = !is_on,
            _ => return false,
        }
        true
    }

    fn set_assertions(&mut self, word: &str) -> bool {
        let (flag, name) = word.split_once(':').map_or((word, None), |(a, b)| (a, Some(b)));
        let (is_enabled, assertions) = (flag.starts_with("-e"), &mut self.assertions);
        match (flag, name) {
            ("-esa" | "-dsa" | "-enablesystemassertions" | "-disablesystemassertions", None) => {
                assertions.for_system = is_enabled;
            }
            ("-ea" | "-da" | "-enableassertions" | "-disableassertions", _) => {
                match name.map(|name| (name, name.strip_suffix("..."))) {
                    None => assertions.for_users = is_enabled,
                    Some((_, Some(name))) => assertions.packages.push((name.into(), is_enabled)),
                    Some((name, None)) => assertions.classes.push((name.into(), is_enabled)),
                }
            }
            _ => return false,
        }
        true
    }

    /// Takes an option whose value is part of the same word.
    fn set_value(&mut self, word: &str, share: &mut Share) -> Result<bool> {
        let after = |starts: &[&str]| starts.iter().find_map(|start| word.strip_prefix(start));
        let heap = |text| size_in(text, HEAP_SIZES).context("it is not a size from 1m to 1t");
        if let Some(property) = after(&["-D"]) {
            let (name, value) = property.split_once('=').unwrap_or((property, ""));
            self.set_property(name, value)?;
        } else if let Some(size) = after(&["-Xmx", "-XX:MaxHeapSize="]) {
            self.max_heap = heap(size)?;
        } else if let Some(size) = after(&["-Xms", "-XX:InitialHeapSize="]) {
            self.initial_heap = if size == "0" { 0 } else { heap(size)? };
        } else if let Some(size) = after(&["-Xss"]) {
            let size = if size == "0" { Some(DEFAULT_STACK) } else { size_in(size, STACK_SIZES) };
            self.stack_size = size.context("it is not a size from 64k to 1g")?;
        } else if let Some(size) = after(&["-XX:ThreadStackSize="]) {
            let size = size_in(size, 0..=1 << 20).context("it is not a number of kibibytes")?;
            self.stack_size = if size == 0 { self.stack_size } else { size.max(64) << 10 };
        } else if let Some(size) = after(&["-XX:MaxRAM="]) {
            share.memory = Some(heap(size)?);
        } else if let Some(percentage) = after(&["-XX:MaxRAMPercentage="]) {
            share.percentage = Some(percentage.parse()?);
        } else if let Some(size) = after(&["-XX:MaxDirectMemorySize="]) {
            let size = size_in(size, 0..=usize::MAX).context("it is not a size")?;
            self.properties.push(("sun.nio.MaxDirectMemorySize".into(), size.to_string()));
        } else if let Some(count) = after(&["-XX:ActiveProcessorCount="]) {
            self.processors = count.parse::<i32>()?.max(0) as usize;
        } else if let Some(calls) = after(&["-XX:CompileThreshold="]) {
            self.calls_to_compile = calls.parse::<u32>()?.max(1);
        } else if let Some(size) = after(&["-XX:ReservedCodeCacheSize="]) {
            let size = size_in(size, 64 << 10..=2 << 30);
            self.code_cache_size = size.context("it is not a size from 64k to 2g")?;
        } else if let Some(depth) = after(&["-XX:MaxJavaStackTraceDepth="]) {
            self.max_trace_depth = Some(depth.parse()?).filter(|&it| it != 0).unwrap_or(usize::MAX);
        } else if let Some(plan) = after(&["-XX:Collector="]) {
            self.collector = collector(plan)?;
        } else if let Some(file) = after(&["-Xverbosegclog:"]) {
            self.gc_log = Some(file.parse()?);
        } else if let Some(options) = after(&["-Xtrace:"]) {
            self.trace.push(options.into());
        } else if let Some(path) = after(&["-Xbootclasspath/a:"]) {
            self.boot_path.extend(env::split_paths(path));
        } else if after(&UNHEEDED).is_some() {
            let turns_off = word.contains("disable") || word.contains("=off");
            if !turns_off {
                warning!("minivm: {word} is ignored, as it is for HotSpot alone");
            }
        } else {
            return self.set_module_option(word);
        }
        Ok(true)
    }

    fn set_property(&mut self, name: &str, value: &str) -> Result<()> {
        let is_gone = matches!(name, "java.endorsed.dirs" | "java.ext.dirs");
        ensure!(!is_gone || value.trim_matches('"').is_empty(), "it ended with Java 8; use -cp");
        let is_or_is_in = |(_, other): &(&str, &str)| {
            name.strip_prefix(other).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        if name.starts_with("jdk.module.") && LISTS.iter().chain(&PROPERTIES).any(is_or_is_in) {
            warning!("minivm: -D{name} is ignored; only the options for modules set it");
        } else if !FIXED.contains(&name) {
            self.properties.push((name.into(), value.into()));
        }
        if name.starts_with("com.sun.management") && !self.starts_management_agent {
            self.starts_management_agent = true;
            self.set_module_option("--add-modules=jdk.management.agent")?;
        }
        Ok(())
    }

    /// The JDK's own code reads these, as properties.
    fn set_module_option(&mut self, word: &str) -> Result<bool> {
        let Some((option, value)) = word.split_once('=') else { return Ok(false) };
        let find = |table: &[(&str, &'static str)]| {
            table.iter().find(|(name, _)| *name == option).map(|&(_, property)| property)
        };
        if option == "--patch-module" {
            let (module, path) = value.split_once('=').context("it is not MODULE=PATH")?;
            // The JDK checks the others, with classes from this one.
            let is_repeated = module == "java.base" && self.patches.iter().any(|it| it.0 == module);
            ensure!(!is_repeated, "Cannot specify java.base more than once to --patch-module");
            self.patches.push((module.into(), path.into()));
        }
        let name = match (find(&LISTS), find(&PROPERTIES)) {
            (Some(list), _) => {
                let number = self.properties.iter().filter(|it| it.0.starts_with(list)).count();
                format!("{list}.{number}")
            }
            (_, Some(property)) => property.into(),
            _ => return Ok(false),
        };
        self.properties.push((name, value.into()));
        Ok(true)
    }
}

/// Puts the words of each `-XX:VMOptionsFile` in its place.
fn with_option_files(words: impl IntoIterator<Item = String>) -> Result<Vec<String>> {
    let mut all = Vec::new();
    for word in words {
        match word.strip_prefix("-XX:VMOptionsFile=") {
            Some(file) => {
                all.extend(read_argfile(file)?.iter().map(|it| it.to_string_lossy().into()))
            }
            None => all.push(word),
        }
    }
    Ok(all)
}

fn collector(name: &str) -> Result<Collector> {
    Ok(match name {
        "GenImmix" => Collector::GenImmix,
        "StickyImmix" => Collector::StickyImmix,
        "Immix" => Collector::Immix,
        "SemiSpace" => Collector::SemiSpace,
        _ => bail!("it is none of GenImmix, StickyImmix, Immix and SemiSpace"),
    })
}

fn size_in(text: &str, range: std::ops::RangeInclusive<usize>) -> Option<usize> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit: usize = match &text[digits.len()..] {
        "" => 1,
        "k" | "K" => 1 << 10,
        "m" | "M" => 1 << 20,
        "g" | "G" => 1 << 30,
        "t" | "T" => 1 << 40,
        _ => return None,
    };
    digits.parse::<usize>().ok()?.checked_mul(unit).filter(|size| range.contains(size))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Options {
        Options::parse(line.split(' ').map(String::from), false).unwrap()
    }

    /// As `java -XX:MaxRAM=... -XX:+PrintFlagsFinal` has them.
    #[test]
    fn the_default_heap_is_hotspots() {
        let heaps = ["100m", "300m", "1g"].map(|it| parse(&format!("-XX:MaxRAM={it}")).max_heap);
        assert_eq!(heaps, [50 << 20, 126 << 20, 256 << 20]);
    }

    #[test]
    fn a_class_beats_its_nearest_package_which_beats_the_default() {
        let assertions = parse("-ea -da:a... -ea:a.b... -da:a.b.C -da:...").assertions;
        let classes = ["x.Y", "a.Y", "a.b.Y", "a.b.c.Y", "a.b.C", "ab.Y", "Y"];
        let enabled = classes.map(|class| assertions.are_enabled(class, false));
        assert_eq!(enabled, [true, false, true, true, false, true, false]);
        assert!(!assertions.are_enabled("java.util.List", true));
    }

    #[test]
    fn a_property_replaces_no_option_and_no_fact() {
        let options = parse("-Djdk.module.addmods.0=a -Djava.vm.name=b -Djdk.module.main=c");
        assert_eq!(options.properties, [("jdk.module.main".into(), "c".into())]);
    }

    #[test]
    fn module_options_become_numbered_properties() {
        let options = parse("--add-opens=a/b=c --add-reads=a=b --add-opens=d/e=f");
        assert_eq!(options.property("jdk.module.addopens.1"), Some("d/e=f"));
        assert_eq!(options.property("jdk.module.addreads.0"), Some("a=b"));
    }
}
