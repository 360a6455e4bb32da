//! OpenJ9's old XML: a pause is one element, and all that happened in it is nested inside.

use std::collections::HashMap;
use std::fmt::Display;
use std::time::Duration;

use super::formatter::{Formatter, OVERFLOW_WARNING};
use super::heartbeat::{Heartbeat, Pending, reason};
use super::xml::{Tag, Xml};
use crate::clock::Calendar;
use crate::event::{
    Area, Beat, CollectionKind, Heap, Kickoff, NoticeKind, Phase, Space, Tracing, Trigger, percent,
};
use crate::record::{Block, Collection, Detail, PauseBlock, Span, Step, TimedPhase, Untimed, What};
use crate::text::Millis;

pub(super) const HEADER: &str = concat!(
    "<?xml version=\"1.0\" ?>\n\n<verbosegc version=\"jvmkit-",
    env!("CARGO_PKG_VERSION"),
    "\">\n\n",
);
const DATE: &str = "%b %d %H:%M:%S %Y";

pub(super) struct Old {
    xml: Xml,
    calendar: Calendar,
    pending: Pending,
    collections: u64,
    /// For each kind of pause or collection: how many there were, and when the last ended.
    series: HashMap<&'static str, (u64, Duration)>,
}

impl Formatter for Old {
    fn format(&mut self, block: &Block) -> String {
        self.pending.add(block).iter().flatten().for_each(|beat| self.heartbeat(beat));
        match block {
            Block::Initialized(_, settings) => {
                self.xml.tag("initialized").open();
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

impl Old {
    pub fn new(calendar: Calendar) -> Self {
        Self {
            xml: Xml::default(),
            calendar,
            pending: Pending::default(),
            collections: 0,
            series: HashMap::new(),
        }
    }

    /// A step outside any pause's element.
    fn step(&mut self, step: &Step) {
        match step {
            Step::Detail(detail) => self.detail(detail, false),
            Step::Collection(collection) => {
                self.concurrent("completed collection", collection.span.end()).open();
                self.collection(collection);
                self.xml.close();
            }
        }
    }

    /// The next id of a series, and the time since its last member ended.
    fn count(&mut self, series: &'static str, span: Span) -> (u64, Millis) {
        let (count, last_end) = self.series.entry(series).or_default();
        let interval = span.start.saturating_sub(*last_end);
        *count += 1;
        *last_end = span.end();
        (*count, Millis(interval))
    }

    fn concurrent(&mut self, event: &str, at: Duration) -> Tag<'_> {
        let date = self.calendar.date(at);
        self.xml.tag("con").attr("event", event).attr("timestamp", date.format(DATE))
    }

    fn untimed(&mut self, span: Span, figure: &str) {
        match span.untimed {
            Some(Untimed::ClockWentBack) => {
                self.xml.warning(format_args!("clock error detected in {figure}"), None);
            }
            Some(untimed) => self.xml.warning(untimed.message(), None),
            None => {}
        }
    }

    fn pause(&mut self, pause: &PauseBlock) {
        let PauseBlock { span, start, thread, .. } = pause;
        let (name, series, attribute) = match &start.cause.0 {
            Trigger::Allocation { space, .. } => {
                let space = space_name(start.failed_space(*space));
                ("af", space, Some(("type", space)))
            }
            Trigger::Explicit => ("sys", "sys", None),
            Trigger::Other(reason) => ("sys", "sys", Some(("reason", reason.as_ref()))),
            Trigger::Concurrent(_) => ("con", "con", Some(("event", "collection"))),
            Trigger::Increment { .. } | Trigger::Quantum(_) => ("increment", "increment", None),
        };
        let (id, interval) = self.count(series, *span);
        let mut tag = self.xml.tag(name);
        if let Some((name, value)) = attribute {
            tag = tag.attr(name, value);
        }
        let date = self.calendar.date(span.start);
        tag.attr("id", id).attr("timestamp", date.format(DATE)).attr("intervalms", interval).open();

        if let Trigger::Allocation { bytes, .. } = start.cause.0 {
            self.xml.tag("minimum").attr("requested_bytes", bytes).empty();
        }
        self.xml
            .tag("time")
            .attr("exclusiveaccessms", Millis(start.time_to_stop))
            .attr("meanexclusiveaccessms", Millis(start.time_to_stop))
            .attr("threads", start.threads)
            .attr("lastthreadtid", format_args!("0x{:016X}", thread.id))
            .attr("lastthreadname", thread.name())
            .empty();
        self.heap(start.heap, None);
        if let Trigger::Concurrent(tracing) = &start.cause.0 {
            self.tracing(tracing);
        }
        for step in &pause.steps {
            match step {
                Step::Collection(collection) => self.collection(collection),
                Step::Detail(detail) => self.detail(detail, false),
            }
        }
        self.heap(pause.heap_after, None);
        if pause.out_of_memory {
            self.xml.warning("allocation unsatisfied", None);
        }
        self.total(*span, start.time_to_stop);
        self.xml.close();
    }

    fn total(&mut self, span: Span, extra: Duration) {
        self.untimed(span, "time totalms");
        self.xml.tag("time").attr("totalms", Millis(span.duration.saturating_add(extra))).empty();
    }

    fn heap(&mut self, heap: Heap, tenure_age: Option<u8>) {
        if let Some(nursery) = heap.nursery {
            sizes(self.xml.tag("nursery"), nursery).optional("tenureage", tenure_age).empty();
        }
        let tenured = sizes(self.xml.tag("tenured"), heap.tenure);
        let Some(parts) = heap.tenure_parts() else { return tenured.empty() };
        tenured.open();
        parts.into_iter().for_each(|(name, area)| sizes(self.xml.tag(name), area).empty());
        self.xml.close();
    }

    fn collection(&mut self, collection: &Collection) {
        let Collection { span, end, details, .. } = collection;
        if end.continues {
            // Each `gc` element counts as a collection, so an increment has none.
            return details.iter().for_each(|detail| self.detail(detail, false));
        }
        let is_global = end.kind == CollectionKind::Global;
        let kind = if is_global { "global" } else { "scavenger" };
        let (id, interval) = self.count(kind, *span);
        self.collections += 1;
        let tag = self.xml.tag("gc").attr("type", kind).attr("id", id);
        tag.attr("totalid", self.collections).attr("intervalms", interval).open();

        details.iter().for_each(|detail| self.detail(detail, is_global));
        let moved = [("failed", end.failed), ("flipped", end.copied), ("tenured", end.tenured)];
        for (name, objects) in moved {
            let Some(objects) = objects else { continue };
            let tag = self.xml.tag(name).optional("type", (name == "failed").then_some("flipped"));
            tag.attr("objectcount", objects.count).attr("bytes", objects.bytes).empty();
        }
        if let Some(cleared) = end.cleared {
            let tag = self.xml.tag("refs_cleared");
            cleared.by_strength().into_iter().fold(tag, |tag, (name, n)| tag.attr(name, n)).empty();
        }
        if let Some(count) = end.finalizable {
            self.xml.tag("finalization").attr("objectsqueued", count).empty();
        }
        if is_global {
            self.phase_times(collection);
            self.heap(end.heap, None);
        } else {
            self.xml.tag("scavenger").attr("tiltratio", end.tilt_ratio).empty();
            self.heap(end.heap, Some(end.tenure_age));
            self.total(*span, Duration::ZERO);
        }
        self.xml.close();
    }

    fn phase_times(&mut self, collection: &Collection) {
        self.untimed(collection.span, "timesms");
        let mut tag = self.xml.tag("timesms");
        for phase in [Phase::Mark, Phase::Sweep, Phase::Compact] {
            let times = collection.phases(phase).map(|timed| timed.span.duration);
            tag = tag
                .attr(phase.name(), Millis(times.fold(Duration::ZERO, Duration::saturating_add)));
        }
        tag.attr("total", Millis(collection.span.duration)).empty();
    }

    /// With `has_times`, a `timesms` element follows, which covers marking and sweeping.
    fn detail(&mut self, Detail { at, what }: &Detail, has_times: bool) {
        match what {
            What::Phase(phase) => self.phase(phase, has_times),
            What::Beat(beat) => self.beat(*at, beat),
            What::Kickoff(kickoff) => self.kickoff(*at, kickoff),
            What::Resize(resize) => self
                .xml
                .tag(if resize.expands { "expansion" } else { "contraction" })
                .attr("type", space_name(resize.space))
                .attr("amount", resize.amount)
                .attr("newsize", resize.new_size)
                .attr("timetaken", Millis(resize.took))
                .attr("reason", &resize.reason)
                .empty(),
            What::Notice(notice) => self.notice(*at, &notice.0),
            What::Note(note) => self.xml.tag("event").attr("details", note).empty(),
        }
    }

    fn phase(&mut self, phase: &TimedPhase, has_times: bool) {
        let TimedPhase { span, end, .. } = phase;
        let time = Millis(span.duration);
        let event = match end.phase {
            Phase::RememberedSetScan => Some("remembered set scan"),
            Phase::FinalCardCleaning => Some("final card cleaning"),
            Phase::CompleteTracing => Some("complete marking"),
            Phase::ConcurrentSweep => Some("completed sweep"),
            Phase::CompleteSweep => Some("completed full sweep"),
            Phase::Mark | Phase::Sweep | Phase::Compact | Phase::ClassUnloading => None,
        };
        match (event, end.phase) {
            (Some(event), Phase::ConcurrentSweep | Phase::CompleteSweep) => {
                let reason = Some(&end.reason).filter(|reason| !reason.is_empty());
                self.concurrent(event, span.end()).optional("reason", reason).open();
            }
            (Some(event), _) => self.xml.tag("con").attr("event", event).open(),
            (None, _) => {}
        }
        let is_cleaning = end.phase == Phase::FinalCardCleaning;
        self.untimed(*span, if is_cleaning { "stats durationms" } else { end.phase.name() });

        let xml = &mut self.xml;
        let tag = match end.phase {
            Phase::Mark | Phase::Sweep if has_times => None,
            Phase::Mark | Phase::Sweep => Some(xml.tag("timesms").attr(end.phase.name(), time)),
            Phase::Compact => {
                let tag = xml.tag("compaction").attr("movecount", end.objects);
                Some(tag.attr("movebytes", end.bytes).attr("reason", &end.reason))
            }
            Phase::ClassUnloading => {
                let tag = xml.tag("classunloading").attr("classloaders", end.class_loaders);
                let tag = tag.attr("classes", end.classes).attr("timevmquiescems", "0.000");
                Some(tag.attr("timetakenms", time))
            }
            Phase::RememberedSetScan => {
                let tag = xml.tag("stats").attr("objectsfound", end.objects);
                Some(tag.attr("traced", end.bytes).attr("timetakenms", time))
            }
            Phase::FinalCardCleaning => {
                let tag = xml.tag("stats").attr("cardscleaned", end.cards);
                Some(tag.attr("traced", end.bytes).attr("durationms", time))
            }
            Phase::CompleteTracing => {
                Some(xml.tag("stats").attr("traced", end.bytes).attr("timetakenms", time))
            }
            Phase::ConcurrentSweep => {
                Some(xml.tag("stats").attr("bytes", end.bytes).attr("time", time))
            }
            Phase::CompleteSweep => {
                Some(xml.tag("stats").attr("sweepbytes", end.bytes).attr("sweeptime", time))
            }
        };
        if let Some(tag) = tag {
            tag.empty();
        }
        if phase.overflowed {
            self.xml.warning(OVERFLOW_WARNING, Some(end.work_stack_overflows));
        }
        if event.is_some() {
            self.xml.close();
        }
    }

    fn kickoff(&mut self, at: Duration, kickoff: &Kickoff) {
        self.concurrent("kickoff", at).open();
        self.xml.tag("kickoff").attr("reason", &kickoff.reason).empty();
        self.xml
            .tag("stats")
            .attr("tenurefreebytes", kickoff.heap.tenure.free())
            .optional("nurseryfreebytes", kickoff.heap.nursery.map(Area::free))
            .attr("tracetarget", kickoff.target_bytes)
            .attr("kickoff", kickoff.threshold_bytes)
            .empty();
        self.xml.close();
    }

    fn tracing(&mut self, tracing: &Tracing) {
        self.xml.tag("stats").attr("tracetarget", tracing.target_bytes).open();
        self.xml
            .tag("traced")
            .attr("total", tracing.traced())
            .attr("mutators", tracing.by_mutators)
            .attr("helpers", tracing.by_helpers)
            .attr("percent", percent(tracing.traced(), tracing.target_bytes))
            .empty();
        let cards = self.xml.tag("cards").attr("cleaned", tracing.cards);
        cards.attr("kickoff", tracing.card_threshold_bytes).attr("reason", &tracing.reason).empty();
        self.xml.close();
    }

    fn notice(&mut self, at: Duration, notice: &NoticeKind) {
        match notice {
            NoticeKind::Aborted(reason) => {
                self.concurrent("aborted", at).attr("reason", reason).empty();
            }
            NoticeKind::Halted { state, tracing } => {
                self.concurrent("halted", at)
                    .attr("mode", &tracing.reason)
                    .attr("state", state)
                    .open();
                self.tracing(tracing);
                self.xml.close();
            }
            NoticeKind::Percolate(reason) => {
                self.xml.tag("percolating_collect").attr("reason", reason).empty();
            }
            NoticeKind::Warning { details, count } => self.xml.warning(details, *count),
            NoticeKind::CopyForwardAborted => {}
        }
    }
}

/// Metronome's records.
impl Old {
    fn real_time(&mut self, sort: &'static str, span: Span) -> Tag<'_> {
        let (id, interval) = self.count(sort, span);
        let date = self.calendar.date(span.end());
        let tag = self.xml.tag("gc").attr("type", sort).attr("id", id);
        tag.attr("timestamp", date.format(DATE)).attr("intervalms", interval)
    }

    fn heartbeat(&mut self, beat: &Heartbeat) {
        const TIMES: [&str; 3] = ["minms", "meanms", "maxms"];
        self.real_time("heartbeat", Span::between(Some(beat.end), beat.end)).open();
        self.xml.tag("summary").attr("quantumcount", beat.count).open();
        self.xml.tag("quantum").spread(TIMES, beat.lengths().map(Millis)).empty();
        self.xml.tag("exclusiveaccess").spread(TIMES, beat.times_to_stop().map(Millis)).empty();
        self.xml.tag("heap").spread(["minfree", "meanfree", "maxfree"], beat.free()).empty();
        self.xml.close();
        self.xml.close();
    }

    fn synchronous(&mut self, pause: &PauseBlock) {
        self.real_time("synchgc", pause.span).open();
        let (reason, bytes) = reason(pause);
        self.xml.tag("details").attr("reason", reason).optional("requested_bytes", bytes).empty();
        self.untimed(pause.span, "duration timems");
        self.xml.tag("duration").attr("timems", Millis(pause.span.duration)).empty();
        self.xml.tag("heap").attr("freebytesbefore", pause.start.heap.whole().free()).empty();
        self.xml.tag("heap").attr("freebytesafter", pause.heap_after.whole().free()).empty();
        self.xml.close();
    }

    fn beat(&mut self, at: Duration, beat: &Beat) {
        let (now, date) = (Span::between(Some(at), at), self.calendar.date(at).format(DATE));
        let event = |xml: &mut Xml, details, name, value: &dyn Display| {
            xml.tag("event")
                .attr("details", details)
                .attr("timestamp", &date)
                .attr(name, value)
                .empty();
        };
        match beat {
            Beat::TriggerStart => self.real_time("trigger start", now).empty(),
            Beat::TriggerEnd => self.real_time("trigger end", now).empty(),
            Beat::CycleStart(heap) => self
                .real_time("cycle start", now)
                .attr("heapfreebytes", heap.whole().free())
                .empty(),
            Beat::CycleEnd(heap) => {
                self.real_time("cycle end", now).attr("heapfreebytes", heap.whole().free()).empty()
            }
            Beat::OutOfMemory(space) => event(&mut self.xml, "out of memory", "memoryspace", space),
            Beat::NonMonotonicTime(timer) => {
                event(&mut self.xml, "non-monotonic time acknowledged", "timerDesc", timer)
            }
            Beat::TrackerOverflow { cursor } => {
                event(&mut self.xml, "utilization tracker overflow", "timeSliceCursor", cursor)
            }
        }
    }
}

fn space_name(space: Space) -> &'static str {
    match space {
        Space::Nursery => "nursery",
        Space::Tenure => "tenured",
    }
}

fn sizes(tag: Tag<'_>, area: Area) -> Tag<'_> {
    let tag = tag.attr("freebytes", area.free()).attr("totalbytes", area.total);
    tag.attr("percent", area.percent_free())
}
