//! A summary for people: the figures, what is worth a look, and then tables.

use std::cmp::Reverse;
use std::io::{Result, Write};

use vm_gc_verbose::read::{Rate, Summary, Tallies, Tally};

use super::figures::{PERCENTILES, millis};
use crate::escape::Escaped;

const MIB: f64 = (1 << 20) as f64;
const MAX_RUNS: usize = 20;

pub(super) fn print(summary: &Summary, out: &mut impl Write) -> Result<()> {
    writeln!(out, "collections  {}", summary.collections())?;
    pauses(summary, out)?;
    beside_pauses(summary, out)?;
    heap(summary, out)?;
    for (index, symptom) in summary.symptoms().iter().enumerate() {
        writeln!(out, "{}  {symptom}", if index == 0 { "\ndiagnosis\n" } else { "" })?;
    }
    runs(summary, out)?;
    table(["kind", "pauses"], summary.kinds(), None, out)?;
    table(["cause", "pauses"], summary.causes(), None, out)?;
    if summary.are_cycles_timed() {
        table(["concurrent cycle", "cycles"], summary.cycles(), None, out)?;
    }
    summary.stalls().map_or(Ok(()), |stalls| table(["stall", "stalls"], stalls, None, out))?;
    table(["safepoint", "count"], summary.safepoints(), Some(summary.times_to_stop()), out)
}

fn pauses(summary: &Summary, out: &mut impl Write) -> Result<()> {
    let Some(all) = summary.pauses() else {
        let option = summary.missing_option().unwrap_or_default();
        return writeln!(out, "pauses       not in this log; {option} records them");
    };
    match summary.unread_pauses() {
        0 => writeln!(out, "pauses       {}", all.count())?,
        unread => writeln!(out, "pauses       {}, and {unread} not understood", all.count())?,
    }
    if all.count() == 0 {
        return Ok(());
    }
    writeln!(out, "total pause  {:.3} ms", millis(all.total()))?;
    writeln!(out, "max pause    {:.3} ms", millis(all.max()))?;
    for percent in PERCENTILES {
        let length = summary.percentile(percent).unwrap_or_default();
        writeln!(out, "p{percent:<11} {:.3} ms", millis(length))?;
    }
    if let (Some(throughput), Some(elapsed)) = (summary.throughput(), summary.elapsed()) {
        writeln!(out, "throughput   {throughput:.2} % of {:.3} s", elapsed.as_secs_f64())?;
    }
    Ok(())
}

fn beside_pauses(summary: &Summary, out: &mut impl Write) -> Result<()> {
    let timed = |all: Tally| {
        let (total, max) = (millis(all.total()), millis(all.max()));
        let times =
            (all.count() > 0).then(|| format!(", {total:.3} ms in all, at most {max:.3} ms"));
        format!("{}{}", all.count(), times.unwrap_or_default())
    };
    if let Some(stalls) = summary.stalls() {
        writeln!(out, "stalls       {}", timed(stalls.all()))?;
    }
    match summary.cycles().all() {
        all if all.count() == 0 => {}
        all if summary.are_cycles_timed() => writeln!(out, "cycles       {}", timed(all))?,
        all => writeln!(out, "cycles       {}", all.count())?,
    }
    let (stopped, to_stop) = (summary.safepoints().all(), summary.times_to_stop().all());
    for (name, all) in [("safepoints", stopped), ("time to stop", to_stop)] {
        if all.count() > 0 {
            writeln!(out, "{name:<12} {}", timed(all))?;
        }
    }
    Ok(())
}

fn heap(summary: &Summary, out: &mut impl Write) -> Result<()> {
    let mib = |bytes: u64| bytes as f64 / MIB;
    if let Some(bytes) = summary.peak_heap() {
        writeln!(out, "peak heap    {:.1} MiB", mib(bytes))?;
    }
    if let Some(after) = summary.after_collections() {
        let [first, last, max] = [after.first, after.last, after.max].map(mib);
        write!(out, "after GC     {first:.1} MiB at first, {last:.1} at last, {max:.1} at most")?;
        match after.trend.map(|trend| trend / MIB) {
            Some(trend) if trend.abs() >= 1.0 => writeln!(out, "; trend {trend:+.1} MiB/s")?,
            Some(trend) => writeln!(out, "; trend {:+.1} MiB/h", trend * 3600.0)?,
            None => writeln!(out)?,
        }
    }
    let mut rate = |name: &str, rate: Rate| {
        let bound = if rate.is_lower_bound() { "at least " } else { "" };
        let speed =
            rate.per_second().map(|it| format!("{:.2} MiB/s, ", it / MIB)).unwrap_or_default();
        writeln!(out, "{name:<12} {bound}{speed}{:.1} MiB in all", mib(rate.bytes()))
    };
    summary.allocation().map_or(Ok(()), |it| rate("allocation", it))?;
    summary.promotion().map_or(Ok(()), |it| rate("promotion", it))
}

fn runs(summary: &Summary, out: &mut impl Write) -> Result<()> {
    let count = summary.runs().count();
    if count < 2 || summary.pauses().is_none() {
        return Ok(());
    }
    writeln!(
        out,
        "\n{:<36} {:>8} {:>14} {:>12} {:>12}",
        "run", "pauses", "total ms", "max ms", "throughput"
    )?;
    for (number, run) in (1..).zip(summary.runs()).take(MAX_RUNS) {
        let name = format!("{number} {}", run.run().jvm().unwrap_or_default());
        let share = run.throughput().map_or("unknown".into(), |percent| format!("{percent:.2} %"));
        writeln!(out, "{} {share:>12}", row(&name, run.pauses()))?;
    }
    if count > MAX_RUNS {
        writeln!(out, "and {} more", count - MAX_RUNS)?;
    }
    Ok(())
}

fn table(
    [name, unit]: [&str; 2],
    tallies: &Tallies,
    to_stop: Option<&Tallies>,
    out: &mut impl Write,
) -> Result<()> {
    let mut rows: Vec<_> = tallies.iter().collect();
    if rows.is_empty() {
        return Ok(());
    }
    rows.sort_by_key(|(_, tally)| Reverse(tally.total()));
    let to_stop = to_stop.filter(|it| it.all().count() > 0);
    let more = to_stop.map_or("", |_| "   to stop ms  max to stop");
    writeln!(out, "\n{name:<36} {unit:>8} {:>14} {:>12}{more}", "total ms", "max ms")?;
    for (name, tally) in rows {
        let more = to_stop.and_then(|it| it.get(name));
        let more =
            more.map(|it| format!(" {:>12.3} {:>12.3}", millis(it.total()), millis(it.max())));
        writeln!(out, "{}{}", row(name, tally), more.unwrap_or_default())?;
    }
    Ok(())
}

fn row(name: &str, tally: Tally) -> String {
    let (name, total, max) =
        (Escaped(name).to_string(), millis(tally.total()), millis(tally.max()));
    format!("{name:<36} {:>8} {total:>14.3} {max:>12.3}", tally.count())
}
