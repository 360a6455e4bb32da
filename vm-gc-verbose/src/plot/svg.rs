//! Draws a plot.

use std::fmt::{Formatter, Result};

use super::axis::{Axis, Unit};
use super::marks::{Bar, Class, Place, Series};
use super::scene::Scene;
use crate::format::xml;
use crate::text::Millis;

const LEFT: f64 = 70.0;
const RIGHT: f64 = 1070.0;
/// Above each panel, for its heading.
const GAP: f64 = 48.0;
const HEAP_HEIGHT: f64 = 240.0;
const CYCLES_HEIGHT: f64 = 20.0;
const BARS_HEIGHT: f64 = 140.0;

const SECONDS: [Unit; 4] = [("s", 1.0), ("min", 60.0), ("h", 3600.0), ("days", 86_400.0)];
const LENGTHS: [Unit; 2] = [("ms", 0.001), ("s", 1.0)];
const BYTES: [Unit; 3] = [("KiB", 1024.0), ("MiB", 1_048_576.0), ("GiB", 1_073_741_824.0)];

// These stay apart for readers who confuse red and green.
const PALE_BLUE: &str = "#9ecae9";
const BLUE: &str = "#0072b2";
const RED: &str = "#d55e00";
const GREEN: &str = "#009e73";
const GREY: &str = "#666666";

/// What a panel calls each class that it has.
type Keys<'a> = &'a [(Class, &'a str)];

struct Canvas<'a, 'b> {
    out: &'a mut Formatter<'b>,
    scene: &'a Scene,
    time: Axis,
    /// The edges of the current panel.
    top: f64,
    bottom: f64,
}

pub(super) fn draw(title: &str, scene: &Scene, out: &mut Formatter<'_>) -> Result {
    let pause_keys = [(Class::Young, "young"), (Class::Other, "other"), (Class::Full, "full")];
    let panels: [(&str, &Series<Bar>, Keys<'_>); 3] = [
        ("Pause", &scene.pauses, &pause_keys),
        ("Stall", &scene.stalls, &[(Class::Other, "relocation"), (Class::Full, "allocation")]),
        ("Stopped at a safepoint", &scene.safepoints, &[(Class::Other, "")]),
    ];
    let panels: Vec<_> = panels.into_iter().filter(|(_, bars, _)| !bars.is_empty()).collect();
    let has_heap = !scene.heap.is_empty() || panels.is_empty();
    let heights = [(has_heap, HEAP_HEIGHT), (!scene.cycles.is_empty(), CYCLES_HEIGHT)];
    let heights = heights.into_iter().filter_map(|(is_drawn, height)| is_drawn.then_some(height));
    let heights = heights.chain(panels.iter().map(|_| BARS_HEIGHT));
    let height = 110.0 + heights.map(|height| height + GAP).sum::<f64>();

    let title = escaped(title);
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="1100" height="{height}" viewBox="0 0 1100 {height}" font-family="sans-serif" font-size="12" fill="#333333">
<title>{title}</title>
<rect width="1100" height="{height}" fill="white"/>
<text x="{LEFT}" y="32" font-size="18">{title}</text>
<text x="{LEFT}" y="54">{}</text>"##,
        subtitle(scene)
    )?;
    let range = match &scene.lanes[..] {
        [] => (0.0, 0.0),
        lanes @ [.., last] => (
            lanes[0].first.as_secs_f64(),
            scene.seconds(Place { lane: lanes.len() - 1, time: last.last }),
        ),
    };
    let time = Axis::new(range, &SECONDS, 14.0, (LEFT, RIGHT));
    let mut canvas = Canvas { out, scene, time, top: 0.0, bottom: 56.0 };
    if has_heap {
        canvas.heap()?;
    }
    if !scene.cycles.is_empty() {
        canvas.cycles()?;
    }
    panels.into_iter().try_for_each(|(name, bars, keys)| canvas.bars(name, bars, keys))?;
    canvas.time_axis()?;
    writeln!(out, "</svg>")
}

fn subtitle(Scene { summary, .. }: &Scene) -> String {
    let Some(all) = summary.pauses() else {
        let option = summary.missing_option().unwrap_or_default();
        return format!("The log does not record pauses; {option} would");
    };
    let (count, total, max) =
        (all.count(), Millis::nearest(all.total()), Millis::nearest(all.max()));
    let throughput = summary.throughput().map(|percent| format!("; throughput {percent:.2} %"));
    format!("Pauses: {count}, total {total} ms, longest {max} ms{}", throughput.unwrap_or_default())
}

impl Canvas<'_, '_> {
    fn x(&self, place: Place) -> f64 {
        self.time.pixel(self.scene.seconds(place))
    }

    fn heap(&mut self) -> Result {
        let Scene { heap, floors, .. } = self.scene;
        let highest = heap.iter().map(|(_, fall)| fall.from.max(fall.size.unwrap_or(0))).max();
        let scale = self.panel("Heap", HEAP_HEIGHT, Some((highest.unwrap_or(0) as f64, &BYTES)))?;
        self.legend(&[("used", PALE_BLUE), ("after GC", BLUE), ("size", GREY)])?;
        let used = heap.iter().flat_map(|(at, fall)| [(*at, fall.from), (*at, fall.to)]);
        self.curve(used.collect(), PALE_BLUE, &scale)?;
        self.curve(
            heap.iter().filter_map(|(at, it)| Some((*at, it.size?))).collect(),
            GREY,
            &scale,
        )?;
        self.curve(floors.iter().map(|(at, floor)| (*at, floor.0)).collect(), BLUE, &scale)
    }

    fn curve(&mut self, points: Vec<(Place, u64)>, colour: &str, scale: &Axis) -> Result {
        for lane in points.chunk_by(|a, b| a.0.lane == b.0.lane) {
            let pixels: Vec<_> =
                lane.iter().map(|&(at, it)| (self.x(at), scale.pixel(it as f64))).collect();
            write!(
                self.out,
                r#"<polyline fill="none" stroke="{colour}" stroke-width="1.4" stroke-linejoin="round" points=""#
            )?;
            pixels.iter().try_for_each(|(x, y)| write!(self.out, "{x:.1},{y:.1} "))?;
            writeln!(self.out, r#""/>"#)?;
            // A line through few points is hard to see, and through one is not drawn at all.
            for (x, y) in pixels.iter().filter(|_| points.len() <= 40) {
                writeln!(self.out, r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.5" fill="{colour}"/>"#)?;
            }
        }
        Ok(())
    }

    /// Young cycles have the upper half, since others may run beside them.
    fn cycles(&mut self) -> Result {
        self.panel("Concurrent cycles", CYCLES_HEIGHT, None)?;
        self.keys(&self.scene.cycles, &[(Class::Young, "young"), (Class::Other, "whole heap")])?;
        for (start, bar) in self.scene.cycles.iter() {
            let x = self.x(*start);
            let end = self.x(Place { time: start.time.saturating_add(bar.length), ..*start });
            let y = self.top + if bar.class == Class::Young { 0.0 } else { CYCLES_HEIGHT / 2.0 };
            self.rectangle([x, y, (end - x - 0.5).max(1.5), CYCLES_HEIGHT / 2.0], bar)?;
        }
        Ok(())
    }

    fn bars(&mut self, name: &str, bars: &Series<Bar>, keys: Keys<'_>) -> Result {
        let longest = bars.iter().map(|(_, bar)| bar.length).max().unwrap_or_default();
        let scale = self.panel(name, BARS_HEIGHT, Some((longest.as_secs_f64(), &LENGTHS)))?;
        self.keys(bars, keys)?;
        for (class, _) in keys {
            for (start, bar) in bars.iter().filter(|(_, bar)| bar.class == *class) {
                let height = (self.bottom - scale.pixel(bar.length.as_secs_f64())).max(1.5);
                self.rectangle([self.x(*start) - 1.0, self.bottom - height, 2.0, height], bar)?;
            }
        }
        Ok(())
    }

    fn rectangle(&mut self, [x, y, width, height]: [f64; 4], bar: &Bar) -> Result {
        let fill = colour(bar.class);
        write!(
            self.out,
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{fill}"><title>"#
        )?;
        if !bar.length.is_zero() {
            write!(self.out, "{} ms: ", Millis::nearest(bar.length))?;
        }
        writeln!(self.out, "{}</title></rect>", escaped(&bar.label))
    }

    /// Begins the next panel with its heading and grid. Returns its scale, from zero up.
    fn panel(
        &mut self,
        name: &str,
        height: f64,
        values: Option<(f64, &[Unit])>,
    ) -> std::result::Result<Axis, std::fmt::Error> {
        let (top, bottom) = (self.bottom + GAP, self.bottom + GAP + height);
        (self.top, self.bottom) = (top, bottom);
        let (highest, units) = values.unwrap_or((0.0, &BYTES));
        let scale = Axis::new((0.0, highest), units, height / 32.0, (bottom, top));
        let (y, unit) =
            (top - 12.0, values.map(|_| format!(" ({})", scale.unit)).unwrap_or_default());
        writeln!(self.out, r#"<text x="{LEFT}" y="{y}" font-weight="bold">{name}{unit}</text>"#)?;
        for (x, _) in self.time.ticks() {
            writeln!(self.out, r##"<path d="M{x:.1} {top}V{bottom}" stroke="#eeeeee"/>"##)?;
        }
        for (y, label) in scale.ticks().filter(|_| values.is_some()) {
            writeln!(self.out, r##"<path d="M{LEFT} {y:.1}H{RIGHT}" stroke="#dddddd"/>"##)?;
            let (x, y) = (LEFT - 8.0, y + 4.0);
            writeln!(self.out, r#"<text x="{x}" y="{y:.1}" text-anchor="end">{label}</text>"#)?;
        }
        Ok(scale)
    }

    /// A legend of the classes that occur.
    fn keys(&mut self, bars: &Series<Bar>, keys: Keys<'_>) -> Result {
        let occurs = |class| bars.iter().any(|(_, bar)| bar.class == class);
        let keys = keys.iter().filter(|(class, name)| !name.is_empty() && occurs(*class));
        self.legend(&keys.map(|&(class, name)| (name, colour(class))).collect::<Vec<_>>())
    }

    fn legend(&mut self, keys: &[(&str, &str)]) -> Result {
        for (place, (name, colour)) in keys.iter().rev().enumerate() {
            let (x, y) = (RIGHT - 80.0 - 100.0 * place as f64, self.top - 22.0);
            writeln!(
                self.out,
                r#"<rect x="{x}" y="{y}" width="10" height="10" fill="{colour}"/>"#
            )?;
            writeln!(self.out, r#"<text x="{}" y="{}">{name}</text>"#, x + 15.0, y + 9.5)?;
        }
        Ok(())
    }

    fn time_axis(&mut self) -> Result {
        let y = self.bottom + 18.0;
        for (x, label) in self.time.ticks() {
            writeln!(self.out, r#"<text x="{x:.1}" y="{y}" text-anchor="middle">{label}</text>"#)?;
        }
        let (lanes, y, unit) = (&self.scene.lanes, y + 24.0, self.time.unit);
        let note = if lanes.len() > 1 { ", one JVM after another" } else { "" };
        writeln!(
            self.out,
            r#"<text x="570" y="{y}" text-anchor="middle">Time ({unit}){note}</text>"#
        )?;
        for (index, lane) in lanes.iter().enumerate().filter(|_| lanes.len() > 1) {
            let (x, name) = (
                self.x(Place { lane: index, time: lane.first }),
                escaped(lane.jvm.as_deref().unwrap_or_default()),
            );
            writeln!(
                self.out,
                r#"<path d="M{x:.1} 104V{}" stroke="{GREY}" stroke-dasharray="3 3"/>"#,
                self.bottom
            )?;
            writeln!(self.out, r#"<text x="{:.1}" y="118">{name}</text>"#, x + 4.0)?;
        }
        Ok(())
    }
}

fn colour(class: Class) -> &'static str {
    match class {
        Class::Young => BLUE,
        Class::Other => GREEN,
        Class::Full => RED,
    }
}

fn escaped(text: &str) -> String {
    let mut out = String::new();
    xml::escape(&mut out, text);
    out
}
