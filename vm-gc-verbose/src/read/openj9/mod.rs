//! The readers of OpenJ9's XML.

// Lowest first: one tag and its dates, the readers that take tags, and what cuts lines into tags.
mod tag;
mod zone;
mod modern;
mod metronome;
mod old;
mod xml;

pub(super) use xml::Xml;
