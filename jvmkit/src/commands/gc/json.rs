//! A summary as one JSON object. What the log cannot tell is `null`.

use serde_json::{Map, Value, json};
use vm_gc_verbose::read::{Rate, RunSummary, Summary, Tallies, Tally};

use super::figures::{PERCENTILES, millis};

pub(super) fn object(summary: &Summary) -> Value {
    let all = summary.pauses();
    let percentiles =
        PERCENTILES.map(|p| (format!("p{p}"), json!(summary.percentile(p).map(millis))));
    let after_collections = summary.after_collections().map(|after| {
        json!({
            "first_bytes": after.first,
            "last_bytes": after.last,
            "max_bytes": after.max,
            "trend_bytes_per_s": after.trend.map(f64::round),
        })
    });
    let diagnosis = summary.symptoms().into_iter();
    json!({
        "collections": summary.collections(),
        "pauses": all.map(|all| all.count()),
        "total_pause_ms": all.map(|all| millis(all.total())),
        "max_pause_ms": all.map(|all| millis(all.max())),
        "percentiles_ms": Map::from_iter(percentiles),
        "elapsed_ms": summary.elapsed().map(millis),
        "throughput_percent": summary.throughput(),
        "missing_option": summary.missing_option(),
        "unread_pauses": summary.unread_pauses(),
        "peak_heap_bytes": summary.peak_heap(),
        "heap_after_collections": after_collections,
        "allocation": summary.allocation().map(rate),
        "promotion": summary.promotion().map(rate),
        "kinds": by_name(summary.kinds(), pauses),
        "causes": by_name(summary.causes(), pauses),
        "cycles": with_kinds(summary.cycles(), summary.are_cycles_timed()),
        "stalls": summary.stalls().map(|stalls| with_kinds(stalls, true)),
        "safepoints": safepoints(summary),
        "runs": Vec::from_iter(summary.runs().map(|it| run(it, all.is_some()))),
        "diagnosis": Vec::from_iter(diagnosis.map(|it| json!({"kind": it.kind(), "evidence": it.evidence()}))),
    })
}

fn by_name(tallies: &Tallies, figures: impl Fn(Tally) -> Value) -> Value {
    tallies.iter().map(|(name, tally)| (name, figures(tally))).collect()
}

fn pauses(tally: Tally) -> Value {
    json!({
        "pauses": tally.count(),
        "total_pause_ms": millis(tally.total()),
        "max_pause_ms": millis(tally.max()),
    })
}

fn counted(tally: Tally, is_timed: bool) -> Value {
    let [total, max] = [tally.total(), tally.max()].map(|time| is_timed.then(|| millis(time)));
    json!({"count": tally.count(), "total_ms": total, "max_ms": max})
}

fn with_kinds(tallies: &Tallies, is_timed: bool) -> Value {
    let mut all = counted(tallies.all(), is_timed);
    all["kinds"] = by_name(tallies, |tally| counted(tally, is_timed));
    all
}

fn rate(rate: Rate) -> Value {
    json!({
        "bytes": rate.bytes(),
        "bytes_per_s": rate.per_second().map(f64::round),
        "is_lower_bound": rate.is_lower_bound(),
    })
}

fn safepoints(summary: &Summary) -> Option<Value> {
    let figures = |stopped, to_stop: Option<Tally>| {
        let mut figures = counted(stopped, true);
        figures["total_to_stop_ms"] = json!(to_stop.map(|it| millis(it.total())));
        figures["max_to_stop_ms"] = json!(to_stop.map(|it| millis(it.max())));
        figures
    };
    let (stopped, to_stop) = (summary.safepoints(), summary.times_to_stop());
    let [all, all_to_stop] =
        [stopped, to_stop].map(|it| Some(it.all()).filter(|all| all.count() > 0));
    let mut all = figures(all?, all_to_stop);
    all["operations"] =
        stopped.iter().map(|(name, it)| (name, figures(it, to_stop.get(name)))).collect();
    Some(all)
}

fn run(run: &RunSummary, has_pauses: bool) -> Value {
    let all = has_pauses.then(|| run.pauses());
    json!({
        "jvm": run.run().jvm(),
        "pauses": all.map(|all| all.count()),
        "total_pause_ms": all.map(|all| millis(all.total())),
        "max_pause_ms": all.map(|all| millis(all.max())),
        "elapsed_ms": run.elapsed().map(millis),
        "throughput_percent": run.throughput(),
    })
}
