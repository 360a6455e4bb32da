//! OpenJ9's modern XML, as its `schema.xsd` describes it: starts and ends are siblings.

use std::collections::HashMap;
use std::time::Duration;

use super::formatter::{Formatter, OVERFLOW_WARNING};
use super::heartbeat::{Heartbeat, Pending, reason};
use super::xml::{Tag, Xml};
use crate::clock::Calendar;
use crate::event::{
    Area, Beat, CollectionEnd, CollectionKind, Heap, Kickoff, NoticeKind, Objects, Phase, Trigger,
    percent,
};
use crate::record::{Block, Collection, Detail, PauseBlock, Span, Step, TimedPhase, What};
use crate::text::Millis;

pub(super) const HEADER: &str = concat!(
    "<?xml version=\"1.0\" ?>\n\n",
    "<verbosegc xmlns=\"http://www.ibm.com/j9/verbosegc\" version=\"jvmkit-",
    env!("CARGO_PKG_VERSION"),
    "\">\n<!-- For readers that choose by version: this is the layout of version=\"R28_Java8\" -->\n\n",
);

const ISO_DATE: &str = "%Y-%m-%dT%H:%M:%S%.3f";

pub(super) struct Modern {
    xml: Xml,
    calendar: Calendar,
    pending: Pending,
    last_id: u64,
    /// When each element or cycle that has an interval last began.
    last_start: HashMap<&'static str, Duration>,
    /// The id of the `cycle-start` of each kind of collection that is under way.
    cycles: HashMap<&'static str, u64>,
}

impl Formatter for Modern {
    fn format(&mut self, block: &Block) -> String {
        self.pending.add(block).iter().flatten().for_each(|beat| self.heartbeat(beat));
        match block {
            Block::Initialized(at, settings) => {
                self.stamped("initialized", *at).open();
                self.xml.settings(settings);
                self.xml.close();
            }
            Block::Pause(pause) if pause.quantum().is_some() || pause.start.synchronous => {
                if pause.start.synchronous {
                    self.synchronous(pause);
                }
                pause.steps.iter().for_each(|step| self.step(step));
            }
            Block::Pause(pause) => self.pause(pause),
            Block::Step(step) => self.step(step),
        }
        self.xml.take()
    }

    fn finish(&mut self) -> String {
        self.pending.0.take().iter().for_each(|beat| self.heartbeat(beat));
        self.xml.take()
    }
}

impl Modern {
    pub fn new(calendar: Calendar) -> Self {
        let (last_start, cycles) = Default::default();
        Self {
            xml: Xml::default(),
            calendar,
            pending: Pending::default(),
            last_id: 0,
            last_start,
            cycles,
        }
    }

    fn numbered(&mut self, name: &'static str) -> Tag<'_> {
        self.last_id += 1;
        self.xml.tag(name).attr("id", self.last_id)
    }

    fn stamped(&mut self, name: &'static str, at: Duration) -> Tag<'_> {
        let date = self.calendar.date(at);
        self.numbered(name).attr("timestamp", date.format(ISO_DATE))
    }

    /// An element that says how long ago the last of its `series` began.
    fn recurring(&mut self, name: &'static str, series: &'static str, at: Duration) -> Tag<'_> {
        let last = self.last_start.insert(series, at).unwrap_or_default();
        self.stamped(name, at).attr("intervalms", Millis(at.saturating_sub(last)))
    }

    fn global_cycle(&self) -> u64 {
        self.cycles.get(CollectionKind::Global.name()).copied().unwrap_or(0)
    }

    fn untimed(&mut self, span: Span) {
        if let Some(untimed) = span.untimed {
            self.xml.warning(untimed.message(), None);
        }
    }

    fn pause(&mut self, pause: &PauseBlock) {
        self.recurring("exclusive-start", "exclusive", pause.span.start).open();
        self.xml
            .tag("response-info")
            .attr("timems", Millis(pause.start.time_to_stop))
            .attr("idlems", Millis(Duration::ZERO))
            .attr("threads", pause.start.threads)
            .attr("lastid", thread_id(pause))
            .attr("lastname", pause.thread.name())
            .empty();
        self.xml.close();
        self.trigger_start(pause);
        pause.steps.iter().for_each(|step| self.step(step));
        self.trigger_end(pause);
        self.untimed(pause.span);
        let duration = Millis(pause.span.duration);
        self.stamped("exclusive-end", pause.span.end()).attr("durationms", duration).empty();
    }

    fn trigger_start(&mut self, pause: &PauseBlock) {
        let at = pause.span.start;
        match &pause.start.cause.0 {
            Trigger::Allocation { bytes, space } => self
                .recurring("af-start", "af", at)
                .attr("threadId", thread_id(pause))
                .attr("totalBytesRequested", bytes)
                .attr("type", pause.start.failed_space(*space).name())
                .empty(),
            Trigger::Explicit => {
                self.recurring("sys-start", "sys", at).attr("reason", "explicit").empty();
            }
            Trigger::Other(reason) => {
                self.recurring("sys-start", "sys", at).attr("reason", reason).empty();
            }
            Trigger::Quantum(_) => {}
            Trigger::Increment { threshold } => self
                .recurring("allocation-taxation", "taxation", at)
                .attr("taxation-threshold", threshold)
                .empty(),
            Trigger::Concurrent(tracing) => {
                let cycle = self.global_cycle();
                self.recurring("concurrent-global-final", "con", at)
                    .attr("contextid", cycle)
                    .open();
                self.xml
                    .tag("concurrent-trace-info")
                    .attr("reason", &tracing.reason)
                    .attr("tracedByMutators", tracing.by_mutators)
                    .attr("tracedByHelpers", tracing.by_helpers)
                    .attr("cardsCleaned", tracing.cards)
                    .attr("workStackOverflowCount", tracing.work_stack_overflows)
                    .empty();
                self.xml.close();
            }
        }
    }

    fn trigger_end(&mut self, pause: &PauseBlock) {
        let at = pause.span.end();
        match &pause.start.cause.0 {
            Trigger::Allocation { bytes, .. } => {
                let success = !pause.out_of_memory;
                let outcome =
                    if success { "allocation-satisfied" } else { "allocation-unsatisfied" };
                let thread = thread_id(pause);
                self.numbered(outcome)
                    .attr("threadId", &thread)
                    .attr("bytesRequested", bytes)
                    .empty();
                self.stamped("af-end", at)
                    .attr("threadId", thread)
                    .attr("success", success)
                    .empty();
            }
            Trigger::Explicit | Trigger::Other(_) => self.stamped("sys-end", at).empty(),
            Trigger::Increment { .. } | Trigger::Concurrent(_) | Trigger::Quantum(_) => {}
        }
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Collection(collection) => self.collection(collection),
            Step::Detail(detail) => self.detail(detail, self.global_cycle(), &mut None),
        }
    }

    fn collection(&mut self, collection: &Collection) {
        let Collection { span, end, .. } = collection;
        let kind = end.kind.name();
        let cycle = self.cycles.remove(kind).unwrap_or_else(|| {
            let tag = self.recurring("cycle-start", kind, span.start);
            tag.attr("type", kind).attr("contextid", 0).empty();
            self.last_id
        });
        self.stamped("gc-start", span.start).attr("type", kind).attr("contextid", cycle).open();
        self.heap(collection.heap_before);
        self.xml.close();

        // The schema keeps what was cleared inside the scavenge or the mark operation.
        let mut unreported =
            Some(end).filter(|end| end.cleared.is_some() || end.finalizable.is_some());
        if end.kind == CollectionKind::Nursery {
            self.scavenge(collection, cycle);
            unreported = None;
        }
        collection.details.iter().for_each(|detail| self.detail(detail, cycle, &mut unreported));
        if unreported.is_some() {
            self.operation("mark", span.end(), cycle).open();
            self.marked(Objects::default(), unreported);
            self.xml.close();
        }

        self.untimed(*span);
        self.stamped("gc-end", span.end())
            .attr("type", kind)
            .attr("contextid", cycle)
            .attr("durationms", Millis(span.duration))
            .attr("usertimems", Millis(end.user_time))
            .attr("systemtimems", Millis(end.system_time))
            .attr("stalltimems", Millis(Duration::ZERO))
            .attr("activeThreads", end.threads)
            .open();
        self.heap(end.heap);
        self.xml.close();
        if end.continues {
            self.cycles.insert(kind, cycle);
        } else {
            self.stamped("cycle-end", span.end())
                .attr("type", kind)
                .attr("contextid", cycle)
                .empty();
        }
    }

    fn heap(&mut self, heap: Heap) {
        sizes(self.numbered("mem-info"), heap.whole()).open();
        if let Some(nursery) = heap.nursery {
            sizes(self.xml.tag("mem").attr("type", "nursery"), nursery).empty();
        }
        let tenure = sizes(self.xml.tag("mem").attr("type", "tenure"), heap.tenure);
        if let Some(parts) = heap.tenure_parts() {
            tenure.open();
            for (name, area) in parts {
                sizes(self.xml.tag("mem").attr("type", name), area).empty();
            }
            self.xml.close();
        } else {
            tenure.empty();
        }
        self.xml.close();
    }

    fn operation(&mut self, kind: &str, at: Duration, cycle: u64) -> Tag<'_> {
        self.stamped("gc-op", at).attr("type", kind).attr("contextid", cycle)
    }

    fn scavenge(&mut self, Collection { span, end, .. }: &Collection, cycle: u64) {
        self.operation("scavenge", span.end(), cycle).attr("timems", Millis(span.duration)).open();
        self.xml
            .tag("scavenger-info")
            .attr("tenureage", end.tenure_age)
            .attr("tenuremask", format_args!("{:04x}", 1u16.unbounded_shl(end.tenure_age.into())))
            .attr("tiltratio", end.tilt_ratio)
            .empty();
        for (space, copied) in [("nursery", end.copied), ("tenure", end.tenured)] {
            if let Some(copied) = copied {
                let tag = self.xml.tag("memory-copied").attr("type", space);
                objects(tag, copied).attr("bytesdiscarded", 0).empty();
            }
        }
        if let Some(failed) = end.failed {
            objects(self.xml.tag("copy-failed").attr("type", "nursery"), failed).empty();
        }
        self.cleared(end);
        self.xml.close();
    }

    fn marked(&mut self, traced: Objects, collection: Option<&CollectionEnd>) {
        let tag = self.xml.tag("trace-info").attr("objectcount", traced.count);
        tag.attr("scancount", traced.count).attr("scanbytes", traced.bytes).empty();
        if let Some(end) = collection {
            self.cleared(end);
        }
    }

    fn cleared(&mut self, end: &CollectionEnd) {
        if let Some(count) = end.finalizable {
            self.xml.tag("finalization").attr("enqueued", count).empty();
        }
        for (strength, count) in end.cleared.into_iter().flat_map(|cleared| cleared.by_strength()) {
            self.xml.tag("references").attr("type", strength).attr("cleared", count).empty();
        }
    }

    fn detail(&mut self, detail: &Detail, cycle: u64, unreported: &mut Option<&CollectionEnd>) {
        let at = detail.at;
        match &detail.what {
            What::Phase(phase) => self.phase(phase, cycle, unreported),
            What::Beat(beat) => self.beat(at, beat),
            What::Kickoff(kickoff) => self.kickoff(at, kickoff),
            What::Resize(resize) => self
                .stamped("heap-resize", at)
                .attr("type", resize.direction())
                .attr("space", resize.space.name())
                .attr("amount", resize.amount)
                .attr("count", resize.count)
                .attr("timems", Millis(resize.took))
                .attr("reason", &resize.reason)
                .empty(),
            What::Notice(notice) => self.notice(at, &notice.0),
            What::Note(note) => {
                // The only element of the schema that takes free text.
                self.stamped("event", at).open();
                self.xml.warning(note, None);
                self.xml.close();
            }
        }
    }

    fn phase(&mut self, phase: &TimedPhase, cycle: u64, unreported: &mut Option<&CollectionEnd>) {
        let TimedPhase { span, end, overflowed } = phase;
        self.untimed(*span);
        let tag = self.operation(end.phase.name(), span.end(), cycle);
        let tag = tag.attr("timems", Millis(span.duration));
        let is_sweep =
            matches!(end.phase, Phase::Sweep | Phase::ConcurrentSweep | Phase::CompleteSweep);
        if is_sweep && !overflowed {
            return tag.empty();
        }
        tag.open();
        let traced = |tag: Tag<'_>| {
            let tag = tag.attr("bytesTraced", end.bytes);
            tag.attr("workStackOverflowCount", end.work_stack_overflows).empty();
        };
        let xml = &mut self.xml;
        match end.phase {
            Phase::Mark => self.marked(Objects::new(end.objects, end.bytes), unreported.take()),
            Phase::Compact => xml
                .tag("compact-info")
                .attr("movecount", end.objects)
                .attr("movebytes", end.bytes)
                .attr("reason", &end.reason)
                .empty(),
            Phase::ClassUnloading => xml
                .tag("classunload-info")
                .attr("classloadersunloaded", end.class_loaders)
                .attr("classesunloaded", end.classes)
                .attr("anonymousclassesunloaded", 0)
                .empty(),
            Phase::RememberedSetScan => traced(xml.tag("scan").attr("objectsFound", end.objects)),
            Phase::FinalCardCleaning => {
                traced(xml.tag("card-cleaning").attr("cardsCleaned", end.cards));
            }
            Phase::CompleteTracing => traced(xml.tag("trace")),
            Phase::Sweep | Phase::ConcurrentSweep | Phase::CompleteSweep => {}
        }
        if *overflowed {
            self.xml.warning(OVERFLOW_WARNING, Some(end.work_stack_overflows));
        }
        self.xml.close();
    }

    fn kickoff(&mut self, at: Duration, kickoff: &Kickoff) {
        let Heap { tenure, nursery, .. } = kickoff.heap;
        self.stamped("concurrent-kickoff", at).open();
        self.xml
            .tag("kickoff")
            .attr("reason", &kickoff.reason)
            .attr("targetBytes", kickoff.target_bytes)
            .attr("thresholdFreeBytes", kickoff.threshold_bytes)
            .attr("remainingFree", nursery.unwrap_or(tenure).free())
            .attr("tenureFreeBytes", tenure.free())
            .optional("nurseryFreeBytes", nursery.map(Area::free))
            .empty();
        self.xml.close();
    }

    fn notice(&mut self, at: Duration, notice: &NoticeKind) {
        match notice {
            NoticeKind::Aborted(reason) => {
                self.stamped("concurrent-aborted", at).open();
                self.xml.tag("reason").attr("value", reason).empty();
                self.xml.close();
            }
            NoticeKind::Halted { state, tracing } => {
                self.stamped("concurrent-halted", at).open();
                self.xml.tag("halted").attr("state", state).attr("status", &tracing.reason).empty();
                self.xml
                    .tag("traced")
                    .attr("bytesTarget", tracing.target_bytes)
                    .attr("bytesTotal", tracing.traced())
                    .attr("bytesByMutator", tracing.by_mutators)
                    .attr("bytesByHelper", tracing.by_helpers)
                    .attr("percent", percent(tracing.traced(), tracing.target_bytes))
                    .empty();
                let cards = self.xml.tag("cards").attr("cleaned", tracing.cards);
                cards.attr("thresholdBytes", tracing.card_threshold_bytes).empty();
                self.xml.close();
            }
            NoticeKind::Percolate(reason) => self
                .stamped("percolate-collect", at)
                .attr("from", "nursery")
                .attr("to", "global")
                .attr("reason", reason)
                .empty(),
            NoticeKind::Warning { details, count } => self.xml.warning(details, *count),
            NoticeKind::CopyForwardAborted => {}
        }
    }
}

/// Metronome's records. The schema asks for priorities and addresses, which we do not know.
impl Modern {
    fn heartbeat(&mut self, beat: &Heartbeat) {
        const TIMES: [&str; 3] = ["minTimeMs", "meanTimeMs", "maxTimeMs"];
        self.operation("heartbeat", beat.end, self.global_cycle()).open();
        let tag = self.xml.tag("quanta").attr("quantumCount", beat.count);
        let tag =
            tag.attr("quantumType", beat.phase.name()).spread(TIMES, beat.lengths().map(Millis));
        tag.attr("maxTimestampMs", Millis(beat.longest_after)).empty();
        self.xml
            .tag("exclusiveaccess-info")
            .spread(TIMES, beat.times_to_stop().map(Millis))
            .empty();
        let tag = self.xml.tag("free-mem").attr("type", "heap");
        tag.spread(["minBytes", "meanBytes", "maxBytes"], beat.free()).empty();
        self.xml.tag("thread-priority").attr("maxPriority", 0).attr("minPriority", 0).empty();
        self.xml.close();
    }

    fn synchronous(&mut self, pause: &PauseBlock) {
        self.untimed(pause.span);
        let tag = self.operation("syncgc", pause.span.end(), self.global_cycle());
        tag.attr("timems", Millis(pause.span.duration)).open();
        let (reason, bytes) = reason(pause);
        let tag = self
            .xml
            .tag("syncgc-info")
            .attr("reason", reason)
            .optional("totalBytesRequested", bytes);
        tag.attr("exclusiveaccessTimeMs", Millis(pause.start.time_to_stop))
            .attr("threadPriority", 0)
            .empty();
        let [before, after] = [pause.start.heap, pause.heap_after].map(|heap| heap.whole().free());
        let tag = self.xml.tag("free-mem-delta").attr("type", "heap");
        tag.attr("bytesBefore", before).attr("bytesAfter", after).empty();
        self.xml.close();
    }

    fn beat(&mut self, at: Duration, beat: &Beat) {
        const NO_ADDRESS: &str = "0000000000000000";
        let global = CollectionKind::Global.name();
        match beat {
            Beat::TriggerStart => self.stamped("trigger-start", at),
            Beat::TriggerEnd => self.stamped("trigger-end", at),
            Beat::CycleStart(_) => {
                self.cycles.insert(global, self.last_id + 1);
                self.recurring("cycle-start", global, at).attr("type", global).attr("contextid", 0)
            }
            Beat::CycleEnd(_) => {
                let cycle = self.cycles.remove(global).unwrap_or(0);
                self.stamped("cycle-end", at).attr("type", global).attr("contextid", cycle)
            }
            Beat::OutOfMemory(space) => self
                .stamped("out-of-memory", at)
                .attr("memorySpaceName", space)
                .attr("memorySpaceAddress", NO_ADDRESS),
            Beat::NonMonotonicTime(timer) => {
                self.stamped("non-monotonic-time", at).attr("timerDescription", timer)
            }
            Beat::TrackerOverflow { cursor } => self
                .stamped("utilization-tracker-overflow", at)
                .attr("utilizationTrackerAddress", NO_ADDRESS)
                .attr("timeSliceDurationArrayAddress", NO_ADDRESS)
                .attr("timeSliceCursor", cursor),
        }
        .empty();
    }
}

fn thread_id(pause: &PauseBlock) -> String {
    format!("{:016X}", pause.thread.id)
}

fn sizes(tag: Tag<'_>, area: Area) -> Tag<'_> {
    tag.attr("free", area.free()).attr("total", area.total).attr("percent", area.percent_free())
}

fn objects(tag: Tag<'_>, objects: Objects) -> Tag<'_> {
    tag.attr("objects", objects.count).attr("bytes", objects.bytes)
}
