//! A picture of a log: the heap above, and pauses, stalls and safepoints below, over one time axis.

// Lowest first: scales, what is drawn, and how.
mod axis;
mod marks;
mod scene;
mod svg;

use std::fmt;

use scene::Scene;

use crate::read::Entry;

/// An SVG plot of heap and pauses over time. [`add`](Self::add) entries to it, then print it.
///
/// ```
/// use vm_gc_verbose::Plot;
/// use vm_gc_verbose::read::Reader;
///
/// let log = "[0.2s][info][gc] GC(0) Pause Young (Allocation Failure) 12M->2M(46M) 22.022ms";
/// let mut plot = Plot::new("gc.log");
/// for entry in Reader::new(log.as_bytes())? {
///     plot.add(&entry?);
/// }
/// assert!(plot.to_string().starts_with("<svg"));
/// # Ok::<(), vm_gc_verbose::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Plot {
    title: String,
    scene: Scene,
}

impl Plot {
    /// An empty plot with this title.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), scene: Scene::default() }
    }

    /// Adds an entry. JVMs that share a log are drawn side by side.
    pub fn add(&mut self, entry: &Entry) {
        self.scene.add(entry);
    }
}

/// The whole SVG document.
impl fmt::Display for Plot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        svg::draw(&self.title, &self.scene, out)
    }
}
