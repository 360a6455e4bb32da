//! What the options say.

use std::path::PathBuf;

use vm_cranelift::Optimization;
use vm_gc_verbose::LogFile;

/// How methods run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Execution {
    Interpreted,
    /// Hot methods and loops are compiled, while the interpreter goes on.
    #[default]
    Tiered,
    /// Each method is compiled at its first call.
    Compiled(Optimization),
}

/// A plan of MMTk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Collector {
    #[default]
    GenImmix,
    StickyImmix,
    Immix,
    SemiSpace,
}

/// `-ea` and its kin.
#[derive(Debug, Default)]
pub struct Assertions {
    pub for_users: bool,
    pub for_system: bool,
    /// Dotted names, in the order in which they were given.
    pub classes: Vec<(String, bool)>,
    pub packages: Vec<(String, bool)>,
}

#[derive(Debug, Default)]
pub struct Options {
    /// The options as they were given, without the launcher's own.
    pub words: Vec<String>,
    pub properties: Vec<(String, String)>,
    pub assertions: Assertions,

    pub boot_path: Vec<PathBuf>,
    /// Each patched module, with a path.
    pub patches: Vec<(String, String)>,
    pub preview: bool,
    pub verify_boot: bool,
    pub trust_all: bool,

    pub collector: Collector,
    pub initial_heap: usize,
    pub max_heap: usize,
    pub collect_always: bool,
    pub ignore_explicit_gc: bool,
    pub exit_on_out_of_memory: bool,
    pub no_finalization: bool,

    pub execution: Execution,
    pub calls_to_compile: u32,
    pub code_cache_size: usize,
    pub waits_for_compiler: bool,
    pub print_compilation: bool,
    pub writes_perf_map: bool,
    pub stack_size: usize,
    pub processors: usize,
    pub max_trace_depth: usize,
    pub show_hidden_frames: bool,
    pub terse_null_pointers: bool,
    pub reduce_signals: bool,
    pub ignore_container: bool,

    pub starts_management_agent: bool,
    pub hide_counters: bool,
    pub verbose_classes: bool,
    pub verbose_gc: bool,
    pub gc_log: Option<LogFile>,
    pub trace: Vec<String>,
}

impl Options {
    /// A turn of a loop is less work than a call.
    pub fn turns_to_compile(&self) -> u32 {
        self.calls_to_compile.saturating_sub(1).saturating_mul(4).saturating_add(1)
    }

    /// The last value that was given for a property.
    pub fn property(&self, name: &str) -> Option<&str> {
        self.properties.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

impl Assertions {
    /// For a class with this dotted name: the last word on it counts, or else on its nearest package.
    pub fn are_enabled(&self, class: &str, is_system: bool) -> bool {
        let last = |list: &[(String, bool)], name: &str| {
            list.iter().rfind(|(listed, _)| listed == name).map(|&(_, is_enabled)| is_enabled)
        };
        let unnamed = (!class.contains('.')).then_some("");
        let mut packages = class.rmatch_indices('.').map(|(end, _)| &class[..end]).chain(unnamed);
        last(&self.classes, class)
            .or_else(|| packages.find_map(|package| last(&self.packages, package)))
            .unwrap_or(if is_system { self.for_system } else { self.for_users })
    }
}
