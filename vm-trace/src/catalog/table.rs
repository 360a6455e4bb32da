//! A whole catalogue, and its .dat file.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::Path;

use super::entry::{Entry, parse_entry};
use crate::error::Position;
use crate::layout::{ENGINE_COMPONENT, RECORDS_LOST, THREAD_END, THREAD_SWITCH};
use crate::tdf::Tdf;
use crate::{Error, ErrorKind, Kind, Warning, text};

const VERSION: &str = "5.1";

/// The tracepoints of any number of components. It prints as a .dat file.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    /// In the order in which they were added.
    pub(super) names: Vec<String>,
    pub(super) components: HashMap<String, BTreeMap<u16, Entry>>,
    warnings: Vec<Warning>,
}

impl Catalog {
    /// An empty catalogue.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a .dat file or a .tdf file, told apart by their contents.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::parse(&text::read(path.as_ref(), ErrorKind::Catalog)?, path)
    }

    /// Parses the text of a .dat file or a .tdf file. The path serves only to place errors.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, Error> {
        let (text, path) = (&*text::decoded(text), path.as_ref());
        let mut catalog = Self::new();
        let mut lines = text::lines(text).filter(|(_, line)| !line.trim().is_empty()).peekable();
        if lines.next_if(|(_, version)| version.trim().parse::<f32>().is_ok()).is_none() {
            catalog.add(&Tdf::parse(text, path)?);
            return Ok(catalog);
        }
        while let Some((line, entry)) = lines.next() {
            let position = Position { line, column: 1 };
            match parse_entry(entry.trim()) {
                Some((component, id, entry)) => _ = catalog.entries(component).insert(id, entry),
                None if lines.peek().is_none() && !text.ends_with(['\r', '\n']) => {
                    let warning = Warning::new(path, Some(position), "the last line is cut off");
                    catalog.warnings.push(warning);
                }
                None => {
                    let form = "expected `component.id type overhead level N name \"template\"`";
                    return Err(Error::new(ErrorKind::Catalog, form).in_file(path).at(position));
                }
            }
        }
        Ok(catalog)
    }

    /// Writes it as a .dat file. If that fails, an earlier file stays as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        text::save(path.as_ref(), &self.to_string())
    }

    /// Adds a component at the end. An earlier one of the same name is dropped.
    pub fn add(&mut self, tdf: &Tdf) {
        let entries = tdf.tracepoints().iter().map(|tracepoint| {
            let entry = Entry::new(tracepoint.kind(), tracepoint.name(), tracepoint.template());
            (
                tracepoint.id(),
                Entry { overhead: tracepoint.overhead(), level: tracepoint.level(), ..entry },
            )
        });
        self.replace(tdf.component(), entries.collect());
        self.warnings.extend_from_slice(tdf.warnings());
    }

    /// Adds each component of another catalogue, as [`add`](Self::add) does.
    pub fn merge(&mut self, mut other: Self) {
        for name in &other.names {
            self.replace(name, other.components.remove(name).unwrap_or_default());
        }
        self.warnings.append(&mut other.warnings);
    }

    /// Adds the component `dg`, unless it is there: the records that the engine itself writes.
    /// OpenJ9's formatter needs them to show lost records and the ends of threads.
    pub fn add_engine_records(&mut self) {
        if self.components.contains_key(ENGINE_COMPONENT) {
            return;
        }
        // OpenJ9 wants a component's ids without gaps.
        let entries = (0..=THREAD_END).map(|id| {
            let (name, template) = match id {
                RECORDS_LOST => ("RecordsLost", "***** %u records lost *****"),
                THREAD_SWITCH => {
                    ("ThreadSwitch", "***** The next records are from thread %p *****")
                }
                THREAD_END => ("ThreadEnd", "***** Thread ended *****"),
                _ => ("Reserved", "reserved"),
            };
            (id, Entry::new(Kind::Debug, name, template))
        });
        self.replace(ENGINE_COMPONENT, entries.collect());
    }

    /// The names of the components, in order.
    pub fn components(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// Looks a tracepoint up.
    pub fn get(&self, component: &str, id: u16) -> Option<&Entry> {
        self.components.get(component)?.get(&id)
    }

    /// What was skipped in the files that the catalogue came from.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn entries(&mut self, component: &str) -> &mut BTreeMap<u16, Entry> {
        self.components.entry(component.to_owned()).or_insert_with(|| {
            self.names.push(component.to_owned());
            BTreeMap::new()
        })
    }

    fn replace(&mut self, component: &str, entries: BTreeMap<u16, Entry>) {
        if self.components.remove(component).is_some() {
            self.names.retain(|name| name != component);
        }
        *self.entries(component) = entries;
    }
}

impl fmt::Display for Catalog {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The mix of line endings is that of OpenJ9's files.
        writeln!(out, "{VERSION}")?;
        for component in &self.names {
            for (id, Entry { kind, overhead, level, name, text }) in &self.components[component] {
                let kind = *kind as u8;
                write!(out, "{component}.{id} {kind} {overhead} {level} N {name} \"{text}\"\r\n")?;
            }
        }
        Ok(())
    }
}
