//! Seeded variants of real classes, such as a faulty compiler might write.

mod attributes;
mod code;
pub mod codec;
mod constants;
mod family;
mod frames;
mod program;
pub mod raw;
mod structure;

use fastrand::Rng;

use self::raw::Class;

/// Whether a class of this version falls back to inference depends on which of its methods fails
/// first, and HotSpot takes them in the order of addresses. With one method it has one verdict.
const FALLBACK: u16 = 50;

/// Makes one change and describes it. `None` if the class has no place for it.
type Change = fn(&mut Mutator) -> Option<String>;

/// The kinds of change, each with its name and its weight.
const KINDS: &[(&str, u32, Change)] = &[
    ("opcode", 10, code::opcode),
    ("local", 4, code::local),
    ("branch", 4, code::branch),
    ("switch", 2, code::switch),
    ("operand", 6, code::operand),
    ("splice", 6, code::splice),
    ("reorder", 2, code::reorder),
    ("code end", 1, code::end),
    ("constructor call", 4, code::constructor_call),
    ("limits", 2, code::limits),
    ("handler", 4, code::handler),
    ("new handler", 3, code::new_handler),
    ("stack map", 8, frames::stack_map),
    ("flags", 6, structure::flags),
    ("version", 3, structure::version),
    ("header index", 2, structure::header_index),
    ("repeated member", 1, structure::repeated_member),
    ("initializer", 2, structure::initializer),
    ("file", 2, structure::file),
    ("pool index", 3, constants::index),
    ("pool tag", 2, constants::tag),
    ("new constant", 3, constants::new_constant),
    ("descriptor", 5, constants::descriptor),
    ("name", 5, constants::name),
    ("UTF-8", 2, constants::utf8),
    ("attribute length", 2, attributes::length),
    ("attribute body", 4, attributes::body),
    ("attribute list", 3, attributes::list),
    ("new attribute", 6, attributes::new_attribute),
    ("nest", 1, attributes::nest),
    ("record", 2, attributes::record),
    ("supertype", 2, family::jdk_supertype),
    ("family", 5, family::new_supertypes),
    ("typed program", 8, program::types),
    ("uninitialized values", 8, program::uninitialized),
    ("protected access", 4, program::protected),
    ("subroutines", 8, program::subroutines),
];

pub struct Mutant {
    /// Internal names and class files: the mutant, then the classes that were made for it.
    pub classes: Vec<(String, Vec<u8>)>,
    pub changes: String,
}

/// The mutant with this number. Each class of it has a name that ends in `_m` and the number.
pub fn mutant(seed: u64, number: usize, sources: &[Class]) -> Mutant {
    let mut rng = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ number as u64).fork();
    let mut first = pick_kind(&mut rng);
    for attempt in 1.. {
        if attempt % 200 == 0 {
            first = pick_kind(&mut rng);
        }
        let mut mutator = Mutator::new(&sources[rng.usize(..sources.len())], number, rng.fork());
        let Some(change) = mutator.apply(first) else { continue };
        let mut changes = vec![change];
        while rng.u8(..5) == 0 {
            changes.extend(mutator.apply(pick_kind(&mut rng)));
        }
        return mutator.finish(&changes);
    }
    unreachable!("some kinds of change fit every class")
}

/// The number of the mutant that a class belongs to.
pub fn number_of(class: &str) -> Option<usize> {
    class.rsplit_once("_m")?.1.parse().ok()
}

fn pick_kind(rng: &mut Rng) -> usize {
    let mut ticket = rng.u32(..KINDS.iter().map(|kind| kind.1).sum::<u32>());
    let drawn = KINDS.iter().position(|kind| {
        let drawn = ticket < kind.1;
        ticket = ticket.saturating_sub(kind.1);
        drawn
    });
    drawn.expect("the ticket is below the sum of the weights")
}

struct Mutator {
    rng: Rng,
    number: usize,
    name: String,
    class: Class,
    /// Supertypes that were made for this mutant.
    relatives: Vec<Class>,
    /// A change to the finished file.
    damage: Option<structure::Damage>,
}

impl Mutator {
    fn new(source: &Class, number: usize, rng: Rng) -> Self {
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

    fn apply(&mut self, kind: usize) -> Option<String> {
        let (name, _, change) = KINDS[kind];
        Some(format!("{name}: {}", change(self)?))
    }

    fn finish(mut self, changes: &[String]) -> Mutant {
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

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        self.pick(choices).expect("there is a choice")
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        self.rng.choice(choices).cloned()
    }

    fn below(&mut self, end: usize) -> Option<usize> {
        (end > 0).then(|| self.rng.usize(..end))
    }

    fn near(&mut self, value: u16) -> u16 {
        value.wrapping_add_signed(self.one_of(&[-3, -2, -1, -1, 1, 1, 2, 3]))
    }

    fn constant_with(&mut self, tags: &[u8]) -> Option<u16> {
        self.pick(&self.class.indices(tags))
    }

    /// Mostly another constant of the same kind, else any index, valid or not.
    fn other_index(&mut self, old: u16) -> u16 {
        let count = self.class.pool.len() as u16;
        match self.constant_with(&[self.class.tag(old)]) {
            Some(similar) if self.chance(65) => similar,
            _ if self.chance(25) => self.one_of(&[0, count, u16::MAX]),
            _ => self.rng.u16(..count),
        }
    }
}
