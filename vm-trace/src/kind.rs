//! The thirteen kinds of tracepoint.

/// What a tracepoint marks. The discriminant is the type number in a catalogue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// `TraceEvent`.
    Event,
    /// `TraceException`.
    Exception,
    /// `TraceEntry`.
    Entry,
    /// `TraceEntry-Exception`.
    EntryException,
    /// `TraceExit`.
    Exit,
    /// `TraceExit-Exception`.
    ExitException,
    /// `TraceMem`.
    Mem,
    /// `TraceMemException`.
    MemException,
    /// `TraceDebug`.
    Debug,
    /// `TraceDebug-Exception`.
    DebugException,
    /// `TracePerf`.
    Perf,
    /// `TracePerf-Exception`.
    PerfException,
    /// `TraceAssert`.
    Assert,
}

/// Each kind, by type number, with its keyword and its prefix in a catalogue.
const KINDS: [(Kind, &str, &str); 13] = [
    (Kind::Event, "TraceEvent", "  "),
    (Kind::Exception, "TraceException", "* "),
    (Kind::Entry, "TraceEntry", " >"),
    (Kind::EntryException, "TraceEntry-Exception", "*>"),
    (Kind::Exit, "TraceExit", " <"),
    (Kind::ExitException, "TraceExit-Exception", "*<"),
    (Kind::Mem, "TraceMem", "  "),
    (Kind::MemException, "TraceMemException", "* "),
    (Kind::Debug, "TraceDebug", "  "),
    (Kind::DebugException, "TraceDebug-Exception", "* "),
    (Kind::Perf, "TracePerf", "  "),
    (Kind::PerfException, "TracePerf-Exception", "* "),
    (Kind::Assert, "TraceAssert", "* "),
];

impl Kind {
    pub(crate) fn from_number(number: usize) -> Option<Self> {
        KINDS.get(number).map(|row| row.0)
    }

    pub(crate) fn from_keyword(keyword: &str) -> Option<Self> {
        KINDS.iter().find(|row| row.1 == keyword).map(|row| row.0)
    }

    pub(crate) fn prefix(self) -> &'static str {
        KINDS[self as usize].2
    }

    /// The word that begins such a tracepoint in a .tdf file.
    pub fn keyword(self) -> &'static str {
        KINDS[self as usize].1
    }

    /// The group that selects all tracepoints of this kind, such as `Entry`.
    pub fn group(self) -> &'static str {
        match self {
            Self::Assert => "Assertion",
            _ => &self.keyword()["Trace".len()..],
        }
    }

    /// Whether it opens a span.
    pub fn is_entry(self) -> bool {
        matches!(self, Self::Entry | Self::EntryException)
    }

    /// Whether it closes a span.
    pub fn is_exit(self) -> bool {
        matches!(self, Self::Exit | Self::ExitException)
    }

    /// Whether it marks something gone wrong.
    pub fn is_exception(self) -> bool {
        self.prefix().starts_with('*')
    }
}
