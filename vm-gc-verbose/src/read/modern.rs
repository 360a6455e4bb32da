//! Finds the pauses in OpenJ9's modern XML.

use super::WarningKind;
use super::findings::Findings;
use super::number::{iso_date, millis};
use super::tag::Tag;
use crate::Pause;
use crate::event::Heap;
use crate::pause::{cause, kind};

/// More collections than this in one pause are reported on their own.
pub(super) const MAX_COLLECTIONS: u64 = 10_000;

#[derive(Default)]
pub(super) struct Modern {
    pause: Option<Pause>,
    /// What the next `mem-info` describes.
    sample: Option<Sample>,
}

enum Sample {
    Before,
    After,
}

impl Modern {
    pub fn tag(&mut self, tag: &Tag<'_>, findings: &mut Findings) {
        match (tag.name, &mut self.pause) {
            (b"exclusive-start", _) => {
                self.abandon(findings);
                let date = tag.get("timestamp").and_then(iso_date);
                findings.is_log |= date.is_some();
                self.pause = Some(Pause { date, ..Pause::default() });
            }
            (b"exclusive-end", _) => self.end(tag, findings),
            (b"cycle-end", _) if !tag.is_whole() => findings.warn(WarningKind::BrokenRecord),
            (b"cycle-end", Some(pause)) if pause.collections < MAX_COLLECTIONS => {
                pause.collections += 1;
            }
            (b"cycle-end", _) => findings.collections(1),
            (b"response-info", Some(pause)) => {
                pause.thread = tag.text("lastname").unwrap_or_default();
            }
            (b"gc-start", Some(pause)) => {
                pause.kind = kind_of(tag.get("type"), &pause.cause).to_owned();
                self.sample = pause.heap_before.is_none().then_some(Sample::Before);
            }
            (b"gc-end", Some(_)) => self.sample = Some(Sample::After),
            (b"mem-info", Some(pause)) => {
                let heap =
                    tag.occupancy("free", "total").map(|(used, total)| Heap::new(used, total));
                match self.sample.take() {
                    Some(Sample::Before) => pause.heap_before = heap,
                    Some(Sample::After) => pause.heap_after = heap,
                    None => {}
                }
            }
            (b"syncgc-info" | b"quanta", None) => findings.warn(WarningKind::UncountedPause),
            (_, Some(pause)) if pause.cause.is_empty() => pause.cause = cause_of(tag),
            _ => {}
        }
    }

    fn end(&mut self, tag: &Tag<'_>, findings: &mut Findings) {
        let Some(duration) = tag.get("durationms").and_then(millis).filter(|_| tag.is_whole())
        else {
            self.pause.get_or_insert_default();
            return self.abandon(findings);
        };
        let mut pause = self.pause.take().unwrap_or_default();
        pause.duration = duration;
        pause.date = pause.date.or_else(|| tag.get("timestamp").and_then(iso_date));
        if pause.kind.is_empty() {
            pause.kind = kind::CLEANUP.to_owned();
        } else if pause.collections == 0 && pause.kind == kind::FULL {
            pause.kind = kind::REMARK.to_owned();
        }
        findings.pause(pause);
    }

    /// Gives up on a pause that has no end. The collections that it finished still count.
    pub fn abandon(&mut self, findings: &mut Findings) {
        if let Some(pause) = self.pause.take() {
            findings.warn(WarningKind::BrokenRecord);
            findings.collections(pause.collections);
        }
    }
}

/// The kind of a pause, from the type of its last collection in either XML format.
pub(super) fn kind_of(collection: Option<&[u8]>, cause: &str) -> &'static str {
    match collection {
        Some(b"scavenge" | b"scavenger" | b"partial gc") => kind::YOUNG,
        Some(b"global mark phase") => kind::REMARK,
        _ if cause == cause::CONCURRENT => kind::REMARK,
        _ => kind::FULL,
    }
}

pub(super) fn system_cause(tag: &Tag<'_>) -> String {
    let reason = tag.text("reason").filter(|reason| reason != "explicit");
    reason.unwrap_or_else(|| cause::EXPLICIT.to_owned())
}

/// Empty unless the tag is a trigger.
fn cause_of(tag: &Tag<'_>) -> String {
    match tag.name {
        b"af-start" => cause::ALLOCATION.to_owned(),
        b"sys-start" => system_cause(tag),
        b"concurrent-global-final" | b"concurrent-collection-start" => cause::CONCURRENT.to_owned(),
        b"allocation-taxation" => cause::INCREMENT.to_owned(),
        _ => String::new(),
    }
}
