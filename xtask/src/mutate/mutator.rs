//! A class that is being changed, and the dice that decide how.

use fastrand::Rng;

use super::codec;
use super::raw::{self, Class};

/// Whether a class of this version falls back to inference depends on which of its methods fails
/// first, and HotSpot takes them in the order of addresses. With one method it has one verdict.
const FALLBACK: u16 = 50;

pub struct Mutant {
    /// Internal names and class files: the mutant, then the classes that were made for it.
    pub classes: Vec<(String, Vec<u8>)>,
    pub changes: String,
}

/// A place is taken modulo the length of the file.
#[derive(Clone, Copy, Debug)]
pub enum Damage {
    Cut(usize),
    Overwrite(usize, u8),
    Remove(usize),
    Append(u8),
}

impl Damage {
    pub fn apply(self, file: &mut Vec<u8>) {
        let length = file.len();
        match self {
            Self::Cut(place) => file.truncate(place % length),
            Self::Overwrite(place, byte) => file[place % length] = byte,
            Self::Remove(place) => drop(file.remove(place % length)),
            Self::Append(byte) => file.push(byte),
        }
    }
}

pub struct Mutator {
    pub rng: Rng,
    pub number: usize,
    pub name: String,
    pub class: Class,
    /// Supertypes that were made for this mutant.
    pub relatives: Vec<Class>,
    /// A change to the finished file.
    pub damage: Option<Damage>,
}

impl Mutator {
    pub fn new(source: &Class, number: usize, rng: Rng) -> Self {
        let old_name = source.class_name(source.this);
        let name = format!("{old_name}_m{number}");
        let mut class = source.clone();
        class.replace_text(&format!("L{old_name};"), &format!("L{name};"));
        for constant in class.pool.iter_mut().filter(|it| it.body == old_name.as_bytes()) {
            constant.body = name.clone().into_bytes();
        }
        let mut mutator = Self { rng, number, name, class, relatives: Vec::new(), damage: None };
        mutator.lower_version();
        mutator.drop_most_methods();
        mutator
    }

    /// Methods that no change touches would only cost time.
    fn drop_most_methods(&mut self) {
        let keep = if self.class.major == FALLBACK { 1 } else { self.one_of(&[1, 2, 2, 3, 8]) };
        let methods = &mut self.class.methods;
        self.rng.shuffle(methods);
        if self.rng.bool() {
            methods.sort_by_key(|it| it.code.as_ref().is_none_or(|code| code.bytecode.len() < 24));
        }
        methods.truncate(keep);
    }

    /// Hands some classes to the inferring verifier, and to the rules for old versions.
    fn lower_version(&mut self) {
        let is_modern = self.class.pool.iter().any(|it| it.tag >= raw::METHOD_HANDLE);
        if !is_modern && self.chance(40) {
            let major = self.one_of(&[45, 46, 48, 49, 49, 49, 50, 50]);
            self.class.major = self.class.major.min(major);
            self.class.minor = if self.class.major == 45 { 3 } else { 0 };
        }
    }

    pub fn finish(mut self, changes: &[String]) -> Mutant {
        if self.class.major == FALLBACK {
            self.class.methods.drain(..self.class.methods.len().saturating_sub(1));
        }
        let mut bytes = codec::write(&self.class);
        if let Some(damage) = self.damage {
            damage.apply(&mut bytes);
        }
        let relatives = self.relatives.iter().map(|it| (it.class_name(it.this), codec::write(it)));
        Mutant {
            classes: [(self.name, bytes)].into_iter().chain(relatives).collect(),
            changes: format!("version {}; {}", self.class.major, changes.join("; ")),
        }
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    pub fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        self.pick(choices).expect("there is a choice")
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        self.rng.choice(choices).cloned()
    }

    pub fn below(&mut self, end: usize) -> Option<usize> {
        (end > 0).then(|| self.rng.usize(..end))
    }

    pub fn near(&mut self, value: u16) -> u16 {
        value.wrapping_add_signed(self.one_of(&[-3, -2, -1, -1, 1, 1, 2, 3]))
    }

    pub fn constant_with(&mut self, tags: &[u8]) -> Option<u16> {
        self.pick(&self.class.indices(tags))
    }

    /// Mostly another constant of the same kind, else any index, valid or not.
    pub fn other_index(&mut self, old: u16) -> u16 {
        let count = self.class.pool.len() as u16;
        match self.constant_with(&[self.class.tag(old)]) {
            Some(similar) if self.chance(65) => similar,
            _ if self.chance(25) => self.one_of(&[0, count, u16::MAX]),
            _ => self.rng.u16(..count),
        }
    }
}
