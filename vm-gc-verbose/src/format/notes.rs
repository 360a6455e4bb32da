//! Everything but a pause's own figures as flat notes, for the two formats made of lines.

use super::formatter::OVERFLOW_WARNING;
use crate::event::{Beat, Initialized, Note, NoticeKind, Tracing, Trigger};
use crate::record::{Collection, Detail, PauseBlock, Span, Step, TimedPhase, What};

pub(crate) fn initialized(settings: &Initialized) -> Note {
    let mut note = Note::new("initialized").text("policy", &settings.policy);
    for (name, value) in settings.attributes.iter().chain(&settings.system) {
        note = note.text(name.clone(), value);
    }
    note.text("vm_args", settings.vm_args.join(" "))
}

pub(super) fn of_pause(pause: &PauseBlock) -> Vec<Note> {
    let mut notes = Vec::new();
    let start = &pause.start;
    if start.threads > 0 || !start.time_to_stop.is_zero() {
        let note = Note::new("stop").duration("duration_ms", start.time_to_stop);
        notes.push(note.number("threads", start.threads.into()));
    }
    match &start.cause.0 {
        Trigger::Allocation { bytes, space } => {
            let note = Note::new("allocation").number("bytes", *bytes);
            notes.push(note.text("space", start.failed_space(*space).name()));
        }
        Trigger::Concurrent(tracing) => notes.push(traced(Note::new("concurrent-mark"), tracing)),
        Trigger::Increment { threshold } => {
            notes.push(Note::new("increment").number("threshold_bytes", *threshold));
        }
        Trigger::Quantum(phase) => notes.push(Note::new("quantum").text("phase", phase.name())),
        Trigger::Explicit | Trigger::Other(_) => {}
    }
    notes.extend(pause.steps.iter().flat_map(of_step));
    notes.extend(pause.out_of_memory.then(|| warning("allocation unsatisfied", None)));
    notes.extend(untimed(pause.span));
    notes
}

pub(super) fn of_step(step: &Step) -> Vec<Note> {
    let mut notes = Vec::new();
    match step {
        Step::Detail(detail) => add_detail(&mut notes, detail),
        Step::Collection(collection) => {
            collection.details.iter().for_each(|detail| add_detail(&mut notes, detail));
            notes.extend(untimed(collection.span));
            notes.push(collected(collection));
        }
    }
    notes
}

fn collected(Collection { span, heap_before, end, .. }: &Collection) -> Note {
    let mut note = Note::new(if end.continues { "collection-increment" } else { "collection" })
        .text("type", end.kind.name())
        .duration("duration_ms", span.duration)
        .number("used_before", heap_before.used())
        .number("used_after", end.heap.used());
    for (name, moved) in [("copied", end.copied), ("tenured", end.tenured), ("failed", end.failed)]
    {
        if let Some(moved) = moved {
            note = note.number(format!("{name}_objects"), moved.count);
            note = note.number(format!("{name}_bytes"), moved.bytes);
        }
    }
    for (strength, count) in end.cleared.into_iter().flat_map(|cleared| cleared.by_strength()) {
        note = note.number(format!("{strength}_cleared"), count.into());
    }
    unless_zero(note, [("finalizable", end.finalizable.unwrap_or(0).into())])
}

fn add_detail(notes: &mut Vec<Note>, detail: &Detail) {
    let note = match &detail.what {
        What::Phase(phase) => return add_phase(notes, phase),
        What::Kickoff(kickoff) => Note::new("kickoff")
            .text("reason", &kickoff.reason)
            .number("used", kickoff.heap.used())
            .number("target_bytes", kickoff.target_bytes)
            .number("threshold_bytes", kickoff.threshold_bytes),
        What::Beat(beat) => match beat {
            Beat::TriggerStart => Note::new("trigger-start"),
            Beat::TriggerEnd => Note::new("trigger-end"),
            Beat::CycleStart(heap) => Note::new("cycle-start").number("used", heap.used()),
            Beat::CycleEnd(heap) => Note::new("cycle-end").number("used", heap.used()),
            Beat::OutOfMemory(space) => Note::new("out-of-memory").text("space", space),
            Beat::NonMonotonicTime(timer) => Note::new("non-monotonic-time").text("timer", timer),
            Beat::TrackerOverflow { cursor } => {
                Note::new("utilization-tracker-overflow").number("cursor", *cursor)
            }
        },
        What::Resize(resize) => Note::new(resize.direction())
            .text("space", resize.space.name())
            .number("amount", resize.amount)
            .number("new_size", resize.new_size)
            .duration("duration_ms", resize.took)
            .text("reason", &resize.reason),
        What::Notice(notice) => match &notice.0 {
            NoticeKind::Aborted(reason) => Note::new("concurrent-aborted").text("reason", reason),
            NoticeKind::Halted { state, tracing } => {
                traced(Note::new("concurrent-halted").text("state", state), tracing)
            }
            NoticeKind::Percolate(reason) => Note::new("percolate").text("reason", reason),
            NoticeKind::Warning { details, count } => warning(details, *count),
            NoticeKind::CopyForwardAborted => return,
        },
        What::Note(note) => note.clone(),
    };
    notes.push(note);
}

fn add_phase(notes: &mut Vec<Note>, TimedPhase { span, end, overflowed }: &TimedPhase) {
    let figures = [
        ("objects", end.objects),
        ("bytes", end.bytes),
        ("cards", end.cards),
        ("class_loaders", end.class_loaders),
        ("classes", end.classes),
    ];
    let note = Note::new(end.phase.name()).duration("duration_ms", span.duration);
    let note = unless_zero(note, figures);
    notes.extend(untimed(*span));
    notes.push(if end.reason.is_empty() { note } else { note.text("reason", &end.reason) });
    notes.extend(overflowed.then(|| warning(OVERFLOW_WARNING, Some(end.work_stack_overflows))));
}

fn traced(note: Note, tracing: &Tracing) -> Note {
    note.text("reason", &tracing.reason)
        .number("target_bytes", tracing.target_bytes)
        .number("by_mutators", tracing.by_mutators)
        .number("by_helpers", tracing.by_helpers)
        .number("cards", tracing.cards)
}

fn unless_zero(note: Note, figures: impl IntoIterator<Item = (&'static str, u64)>) -> Note {
    let figures = figures.into_iter().filter(|(_, value)| *value > 0);
    figures.fold(note, |note, (name, value)| note.number(name, value))
}

fn warning(details: &str, count: Option<u64>) -> Note {
    unless_zero(Note::new("warning").text("details", details), [("count", count.unwrap_or(0))])
}

fn untimed(span: Span) -> Option<Note> {
    span.untimed.map(|untimed| warning(untimed.message(), None))
}
