//! Draws a plot.

use std::fmt::{Formatter, Result};

use super::axis::{Axis, Unit};
use super::column::{Class, Column, HeapRange};
use crate::format::xml;
use crate::read::Summary;
use crate::text::Millis;

const LEFT: f64 = 70.0;
const RIGHT: f64 = 1070.0;
/// The bottom and the top of each panel.
const HEAP_PANEL: (f64, f64) = (340.0, 100.0);
const PAUSE_PANEL: (f64, f64) = (580.0, 395.0);

const SECONDS: [Unit; 4] = [("s", 1.0), ("min", 60.0), ("h", 3600.0), ("days", 86_400.0)];
const LENGTHS: [Unit; 2] = [("ms", 0.001), ("s", 1.0)];
const BYTES: [Unit; 3] = [("KiB", 1024.0), ("MiB", 1_048_576.0), ("GiB", 1_073_741_824.0)];

// These stay apart for readers who confuse red and green.
const PALE_BLUE: &str = "#9ecae9";
const BLUE: &str = "#0072b2";
const RED: &str = "#d55e00";
const GREEN: &str = "#009e73";
const GREY: &str = "#666666";
const CLASSES: [(Class, &str, &str); 3] =
    [(Class::Young, "young", BLUE), (Class::Other, "other", GREEN), (Class::Full, "full", RED)];

pub(super) struct Scene<'a> {
    pub title: &'a str,
    pub summary: &'a Summary,
    pub columns: &'a [Column],
    pub last_end: std::time::Duration,
}

pub(super) fn draw(plot: &Scene<'_>, out: &mut Formatter<'_>) -> Result {
    let title = escaped(plot.title);
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="1100" height="640" viewBox="0 0 1100 640" font-family="sans-serif" font-size="12" fill="#333333">
<title>{title}</title>
<rect width="1100" height="640" fill="white"/>
<text x="{LEFT}" y="32" font-size="18">{title}</text>"##
    )?;
    let all = plot.summary.all();
    let (count, total, max) = (all.count(), Millis(all.total()), Millis(all.max()));
    write!(out, r#"<text x="{LEFT}" y="54">Pauses: {count}, total {total} ms, longest {max} ms"#)?;
    if let Some(throughput) = plot.summary.throughput() {
        write!(out, "; throughput {throughput:.2} %")?;
    }
    writeln!(out, "</text>")?;

    let first = plot.columns.first().map_or(0.0, |column| column.start.as_secs_f64());
    let time = Axis::new((first, plot.last_end.as_secs_f64()), &SECONDS, 14.0, (LEFT, RIGHT));
    for (x, label) in time.ticks() {
        writeln!(out, r#"<text x="{x:.1}" y="598" text-anchor="middle">{label}</text>"#)?;
    }
    writeln!(out, r#"<text x="570" y="622" text-anchor="middle">Time ({})</text>"#, time.unit)?;
    heap(plot, &time, out)?;
    pauses(plot, &time, out)?;
    writeln!(out, "</svg>")
}

fn heap(plot: &Scene<'_>, time: &Axis, out: &mut Formatter<'_>) -> Result {
    let samples =
        plot.columns.iter().filter_map(|c| Some((time.pixel(c.start.as_secs_f64()), c.heap?)));
    let samples: Vec<(f64, HeapRange)> = samples.collect();
    let highest = samples.iter().map(|(_, heap)| heap.size.max(heap.before)).max().unwrap_or(0);
    let bytes = Axis::new((0.0, highest as f64), &BYTES, 6.0, HEAP_PANEL);
    panel("Heap", &bytes, time, HEAP_PANEL, out)?;
    legend(&[("used", PALE_BLUE), ("after GC", BLUE), ("size", GREY)], HEAP_PANEL, out)?;

    let point = |x: f64, value: u64| format!("{x:.1},{:.1} ", bytes.pixel(value as f64));
    let (mut used, mut after, mut size) = (String::new(), String::new(), String::new());
    for &(x, heap) in &samples {
        used += &(point(x, heap.before) + &point(x, heap.after));
        after += &point(x, heap.after);
        size += &point(x, heap.size);
    }
    for (points, colour, width) in [(used, PALE_BLUE, 1.0), (size, GREY, 1.5), (after, BLUE, 1.5)] {
        let style = format!(r#"fill="none" stroke="{colour}" stroke-width="{width}""#);
        writeln!(out, r#"<polyline {style} stroke-linejoin="round" points="{points}"/>"#)?;
    }
    // A line through few points is hard to see, and through one is not drawn at all.
    for &(x, heap) in samples.iter().filter(|_| samples.len() <= 60) {
        for (value, colour) in [(heap.size, GREY), (heap.before, PALE_BLUE), (heap.after, BLUE)] {
            let y = bytes.pixel(value as f64);
            writeln!(out, r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.5" fill="{colour}"/>"#)?;
        }
    }
    Ok(())
}

fn pauses(plot: &Scene<'_>, time: &Axis, out: &mut Formatter<'_>) -> Result {
    let longest = plot.summary.all().max().as_secs_f64();
    let lengths = Axis::new((0.0, longest), &LENGTHS, 5.0, PAUSE_PANEL);
    panel("Pause", &lengths, time, PAUSE_PANEL, out)?;
    legend(&CLASSES.map(|(_, name, colour)| (name, colour)), PAUSE_PANEL, out)?;
    for (class, _, colour) in CLASSES {
        writeln!(out, r#"<g fill="{colour}">"#)?;
        for column in plot.columns.iter().filter(|column| column.class == class) {
            let x = time.pixel(column.start.as_secs_f64()) - 1.0;
            let height = (PAUSE_PANEL.0 - lengths.pixel(column.longest.as_secs_f64())).max(1.5);
            let y = PAUSE_PANEL.0 - height;
            write!(out, r#"<rect x="{x:.1}" y="{y:.1}" width="2" height="{height:.1}">"#)?;
            let (length, label) = (Millis(column.longest), escaped(&column.label));
            writeln!(out, "<title>{length} ms: {label}</title></rect>")?;
        }
        writeln!(out, "</g>")?;
    }
    Ok(())
}

/// A panel's heading, grid and scale.
fn panel(
    name: &str,
    values: &Axis,
    time: &Axis,
    edges: (f64, f64),
    out: &mut Formatter<'_>,
) -> Result {
    let (bottom, top) = edges;
    let (y, unit) = (top - 12.0, values.unit);
    writeln!(out, r#"<text x="{LEFT}" y="{y}" font-weight="bold">{name} ({unit})</text>"#)?;
    for (x, _) in time.ticks() {
        writeln!(out, r##"<path d="M{x:.1} {top}V{bottom}" stroke="#eeeeee"/>"##)?;
    }
    for (y, label) in values.ticks() {
        writeln!(out, r##"<path d="M{LEFT} {y:.1}H{RIGHT}" stroke="#dddddd"/>"##)?;
        let (x, y) = (LEFT - 8.0, y + 4.0);
        writeln!(out, r#"<text x="{x}" y="{y:.1}" text-anchor="end">{label}</text>"#)?;
    }
    Ok(())
}

fn legend(keys: &[(&str, &str)], (_, top): (f64, f64), out: &mut Formatter<'_>) -> Result {
    for (place, (name, colour)) in keys.iter().rev().enumerate() {
        let (x, y) = (RIGHT - 50.0 - 90.0 * place as f64, top - 22.0);
        writeln!(out, r#"<rect x="{x}" y="{y}" width="10" height="10" fill="{colour}"/>"#)?;
        writeln!(out, r#"<text x="{}" y="{}">{name}</text>"#, x + 15.0, y + 9.5)?;
    }
    Ok(())
}

fn escaped(text: &str) -> String {
    let mut out = String::new();
    xml::escape(&mut out, text);
    out
}
