//! Seeded variants of real classes, such as a faulty compiler might write.

// Lowest first: a class without rules, the means to change it, and the kinds of change.
mod raw;
mod codec;
mod library;
mod mutator;
mod code;
mod frames;
mod structure;
mod constants;
mod attributes;
mod family;
mod program;

use fastrand::Rng;

pub use self::library::{Library, write_jar};
use self::mutator::{Mutant, Mutator};
use self::raw::Class;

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

/// The mutant with this number. Each class of it has a name that ends in `_m` and the number.
pub fn mutant(seed: u64, number: usize, sources: &[Class]) -> Mutant {
    let mut rng = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ number as u64).fork();
    let mut first = pick_kind(&mut rng);
    for attempt in 1.. {
        if attempt % 200 == 0 {
            first = pick_kind(&mut rng);
        }
        let mut mutator = Mutator::new(&sources[rng.usize(..sources.len())], number, rng.fork());
        let Some(change) = apply(first, &mut mutator) else { continue };
        let mut changes = vec![change];
        while rng.u8(..5) == 0 {
            changes.extend(apply(pick_kind(&mut rng), &mut mutator));
        }
        return mutator.finish(&changes);
    }
    unreachable!("some kinds of change fit every class")
}

/// The number of the mutant that a class belongs to.
pub fn number_of(class: &str) -> Option<usize> {
    class.rsplit_once("_m")?.1.parse().ok()
}

fn apply(kind: usize, mutator: &mut Mutator) -> Option<String> {
    let (name, _, change) = KINDS[kind];
    Some(format!("{name}: {}", change(mutator)?))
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
