//! A linear scale with round ticks.

/// A unit's name, and its size in the values that are plotted.
pub(super) type Unit = (&'static str, f64);

pub(super) struct Axis {
    pub unit: &'static str,
    unit_size: f64,
    /// Between ticks, in the unit.
    step: f64,
    /// The lowest and highest tick, in steps.
    first: i64,
    last: i64,
    pixels: (f64, f64),
}

impl Axis {
    /// Covers `low..=high` in the largest of the ascending `units` that it needs a few of.
    pub fn new((low, high): (f64, f64), units: &[Unit], ticks: f64, pixels: (f64, f64)) -> Self {
        let fits = units.iter().rfind(|(_, size)| high >= 3.0 * size);
        let &(unit, unit_size) = fits.unwrap_or(&units[0]);
        let (low, high) = (low / unit_size, high / unit_size);
        let range = if high > low { high - low } else { 1.0 };
        let rough = range.max(high * 1e-6) / ticks;
        let power = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|n| n * power >= rough).unwrap_or(10.0) * power;
        let first = (low / step).floor() as i64;
        let last = ((high / step).ceil() as i64).max(first + 1);
        Self { unit, unit_size, step, first, last, pixels }
    }

    pub fn pixel(&self, value: f64) -> f64 {
        let steps = value / self.unit_size / self.step - self.first as f64;
        let (from, to) = self.pixels;
        from + (to - from) * steps / (self.last - self.first) as f64
    }

    /// Each tick's pixel and label.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10().floor()).max(0.0) as usize;
        (self.first..=self.last).map(move |tick| {
            let value = tick as f64 * self.step;
            (self.pixel(value * self.unit_size), format!("{value:.decimals$}"))
        })
    }
}
