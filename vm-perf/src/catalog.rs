//! Which names exist, and where each one's value lies.

use std::collections::HashMap;
use std::mem::discriminant;
use std::sync::Arc;

use crate::format::{self, Prologue};
use crate::handles::TextCell;
use crate::region::{Region, Words};
use crate::sync::Mutex;
use crate::{Entry, Error, ErrorKind, Value, Variability};

const MAX_NAME_LEN: usize = 255;

/// The place of one value.
#[derive(Clone)]
pub(crate) enum Place {
    Number(Words),
    Text(Arc<TextCell>),
}

/// The writer's side of a region. One thread at a time changes it.
pub(crate) struct Catalog {
    pub prologue: Prologue,
    /// Entries that did not fit into the region, each on the heap by itself.
    pub spilled: Vec<Words>,
    /// The first error of each kind.
    pub errors: Vec<Error>,
    /// Each entry as it was first declared.
    known: HashMap<String, (Entry, Place)>,
    published: bool,
}

impl Catalog {
    pub fn new(published: bool) -> Self {
        let (spilled, errors, known) = Default::default();
        Self { prologue: Prologue::EMPTY, spilled, errors, known, published }
    }

    pub fn report(&mut self, error: Error) {
        if self.errors.iter().all(|known| known.kind() != error.kind()) {
            self.errors.push(error);
        }
    }

    /// Finds or makes the entry. One that cannot have its name gets a place that nobody lists.
    pub fn declare(&mut self, region: &Region, entry: Entry, text_capacity: usize) -> Place {
        let encoded = format::encode_entry(&entry, text_capacity);
        let on_the_heap = || {
            let words = Words::zeroed(encoded.bytes.len());
            words.write(&encoded.bytes);
            words
        };
        let place_in = |words: Words| {
            let data = words.part(encoded.data_offset, encoded.bytes.len());
            let data = data.expect("an entry holds its value");
            match entry.value {
                Value::Number(_) => Place::Number(data),
                Value::Text(_) => Place::Text(Arc::new(TextCell {
                    words: Mutex::new(data),
                    capacity: text_capacity,
                })),
            }
        };

        match self.find(&entry) {
            Ok(Some(place)) => return place,
            Ok(None) => {}
            Err(error) => {
                self.report(error);
                return place_in(on_the_heap());
            }
        }
        let words = region.append(&mut self.prologue, &encoded);
        let place = place_in(words.unwrap_or_else(|| self.spill(&entry.name, on_the_heap())));
        self.known.insert(entry.name.clone(), (entry, place.clone()));
        place
    }

    fn find(&self, wanted: &Entry) -> Result<Option<Place>, Error> {
        let name = &wanted.name;
        if name.is_empty() || name.len() > MAX_NAME_LEN || name.contains('\0') {
            let message = format!("counter name {name:?} needs 1 to {MAX_NAME_LEN} bytes, no NUL");
            return Err(Error::new(ErrorKind::InvalidName, message));
        }
        let Some((known, place)) = self.known.get(name) else { return Ok(None) };
        let same_kind = (known.unit, known.variability) == (wanted.unit, wanted.variability)
            && discriminant(&known.value) == discriminant(&wanted.value);
        if same_kind && (known.variability != Variability::Constant || known.value == wanted.value)
        {
            return Ok(Some(place.clone()));
        }
        let message = format!("{name} already exists with another kind, unit or constant value");
        Err(Error::new(ErrorKind::NameTaken, message))
    }

    fn spill(&mut self, name: &str, words: Words) -> Words {
        if self.published {
            let message = format!("the hsperfdata file is full, so tools will not see {name}");
            self.report(Error::new(ErrorKind::RegionFull, message));
        }
        self.spilled.push(words.clone());
        words
    }
}
