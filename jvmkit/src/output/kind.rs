//! What a file plainly holds, so that an output does not take the place of something else.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use vm_classpath::sweep::Baseline;

/// How much of a file is searched for the marks of its kind.
const HEAD: u64 = 64 << 10;

/// The kinds of file that jvmkit reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(dead_code, reason = "a build with fewer features writes fewer kinds")]
pub(crate) enum FileKind {
    Class,
    Jar,
    Image,
    SharedArchive,
    Baseline,
    Counters,
    Trace,
    Tracepoints,
    Catalog,
    /// As a VM wrote it. It cannot be made again.
    GcLog,
    /// As `gc convert` wrote it.
    ConvertedGcLog,
    /// A plot or a formatted trace. Nothing reads it, so no file is found to be one.
    Report,
}

impl FileKind {
    /// The kind of a regular file. Its contents decide; its name speaks only for a damaged one.
    pub(super) fn of(path: &Path) -> Option<Self> {
        let mut head = Vec::new();
        // An unreadable file still has its name.
        let _ = File::open(path).and_then(|file| file.take(HEAD).read_to_end(&mut head));
        Self::by_magic(&head)
            .or_else(|| Self::of_definitions(path))
            .or_else(|| Self::of_gc_log(path, &String::from_utf8_lossy(&head)))
            .or_else(|| {
                Self::by_name(path).filter(|_| path.metadata().is_ok_and(|it| it.len() > 0))
            })
    }

    fn by_magic(head: &[u8]) -> Option<Self> {
        Some(match head {
            [0xca, 0xfe, 0xba, 0xbe, ..] => Self::Class,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] | [b'J', b'M', 1, 0, ..] => Self::Jar,
            [0xca, 0xfe, 0xda, 0xda, ..] | [0xda, 0xda, 0xfe, 0xca, ..] => Self::Image,
            [0xca, 0xfe, 0xc0, 0xc0, ..] => Self::Counters,
            // In ASCII or EBCDIC.
            [b'U', b'T', b'T', b'H', ..] | [0xe4, 0xe3, 0xe3, 0xc8, ..] => Self::Trace,
            _ if head.starts_with(Baseline::HEADER.as_bytes()) => Self::Baseline,
            _ if head.starts_with(b"JVMKITCP") => Self::SharedArchive,
            _ => return None,
        })
    }

    fn by_name(path: &Path) -> Option<Self> {
        Some(match &*path.extension()?.to_str()?.to_ascii_lowercase() {
            "class" => Self::Class,
            "jar" | "war" | "ear" | "jmod" => Self::Jar,
            "tdf" => Self::Tracepoints,
            _ => return None,
        })
    }

    #[cfg(feature = "trace")]
    fn of_definitions(path: &Path) -> Option<Self> {
        if vm_trace::tdf::Tdf::read(path).is_ok() {
            return Some(Self::Tracepoints);
        }
        vm_trace::catalog::Catalog::read(path).ok()?.components().next().map(|_| Self::Catalog)
    }

    #[cfg(not(feature = "trace"))]
    fn of_definitions(_: &Path) -> Option<Self> {
        None
    }

    fn of_gc_log(path: &Path, head: &str) -> Option<Self> {
        const OUR_HEADERS: [&str; 2] = ["[gc,init] Version: jvmkit-", r#""format":"jvmkit-gc""#];
        // A VM that logs through vm-gc-verbose has the same headers, but says more.
        const OF_OUR_VMS: [&str; 4] =
            ["[gc] Using ", "[gc,detail]", r#""event":"initialized""#, r#""details":"#];
        // HotSpot up to JDK 8, and a part of a rotated log that has no pause yet.
        const OF_HOTSPOT: [&str; 6] =
            ["CommandLine flags: -XX", "[GC (", "[GC pause", "[Full GC", "][gc,", "][safepoint"];

        let has_any = |text: &str, marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
        if has_any(head.lines().next()?, &OUR_HEADERS) && !has_any(head, &OF_OUR_VMS) {
            return Some(Self::ConvertedGcLog);
        }
        // A plot names the causes of pauses, and may do so in HotSpot's words.
        let is_plot = head.starts_with("<svg ");
        (!is_plot && (has_any(head, &OF_HOTSPOT) || reads_as_gc_log(path))).then_some(Self::GcLog)
    }
}

#[cfg(feature = "gc")]
fn reads_as_gc_log(path: &Path) -> bool {
    vm_gc_verbose::read::Reader::open([path]).is_ok_and(|mut log| log.next().transpose().is_ok())
}

#[cfg(not(feature = "gc"))]
fn reads_as_gc_log(_: &Path) -> bool {
    false
}

impl Display for FileKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Class => "a class file",
            Self::Jar => "a jar",
            Self::Image => "a jimage",
            Self::SharedArchive => "a shared archive",
            Self::Baseline => "a baseline",
            Self::Counters => "saved counters",
            Self::Trace => "a trace",
            Self::Tracepoints => "a .tdf file",
            Self::Catalog => "a catalogue",
            Self::GcLog => "a VM's GC log",
            Self::ConvertedGcLog => "a GC log",
            Self::Report => "a report",
        })
    }
}
