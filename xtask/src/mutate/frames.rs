//! Changes inside a `StackMapTable`.

use super::mutator::Mutator;
use super::raw::{set_word, word_at};

const OBJECT: u8 = 7;
const UNINITIALIZED: u8 = 8;

#[derive(Clone, Copy, Debug)]
enum Part {
    Count,
    FrameType,
    Delta,
    TypeTag,
    Class,
    NewOffset,
}

pub fn stack_map(m: &mut Mutator) -> Option<String> {
    let method = m.method_with_code()?;
    let name = m.class.utf8("StackMapTable");
    let position = m.code(method).attributes.iter().position(|it| it.name == name)?;
    let mut table = m.code(method).attributes[position].body.clone();
    let (part, at) = m.pick(&parts(&table)?)?;
    match part {
        Part::FrameType => {
            let (near, any) = (m.near(table[at].into()) as u8, m.rng.u8(..));
            table[at] = m.one_of(&[near, near, near, any]);
        }
        Part::TypeTag => {
            let tag = m.rng.u8(..10);
            let operand = match tag {
                OBJECT => Some(m.other_index(m.class.this)),
                UNINITIALIZED => Some(m.other_offset(method, 0)),
                _ => None,
            };
            let old = at..table.len().min(at + if table[at] >= OBJECT { 3 } else { 1 });
            let operand = operand.into_iter().flat_map(u16::to_be_bytes);
            table.splice(old, [tag].into_iter().chain(operand));
        }
        Part::Count | Part::Delta | Part::Class | Part::NewOffset => {
            let old = word_at(&table, at)?;
            let new = match part {
                Part::Class => m.other_index(old),
                Part::NewOffset => m.other_offset(method, old),
                _ => m.near(old),
            };
            set_word(&mut table, at, new)?;
        }
    }
    m.code(method).attributes[position].body = table;
    Some(format!("method {method}, {part:?} at byte {at}"))
}

/// Where each number of the table lies.
fn parts(table: &[u8]) -> Option<Vec<(Part, usize)>> {
    let mut walk = Walk { table, at: 0, parts: Vec::new() };
    for _ in 0..walk.word(Part::Count)? {
        let frame_type = walk.byte(Part::FrameType)?;
        if frame_type >= 247 {
            walk.word(Part::Delta)?;
        }
        match frame_type {
            64..=127 | 247 => walk.types(1)?,
            252..=254 => walk.types((frame_type - 251).into())?,
            255 => {
                for _locals_then_stack in 0..2 {
                    let count = walk.word(Part::Count)?;
                    walk.types(count)?;
                }
            }
            _ => {}
        }
    }
    Some(walk.parts)
}

struct Walk<'a> {
    table: &'a [u8],
    at: usize,
    parts: Vec<(Part, usize)>,
}

impl Walk<'_> {
    fn byte(&mut self, part: Part) -> Option<u8> {
        self.parts.push((part, self.at));
        self.at += 1;
        self.table.get(self.at - 1).copied()
    }

    fn word(&mut self, part: Part) -> Option<u16> {
        self.parts.push((part, self.at));
        self.at += 2;
        word_at(self.table, self.at - 2)
    }

    fn types(&mut self, count: u16) -> Option<()> {
        for _ in 0..count {
            match self.byte(Part::TypeTag)? {
                OBJECT => self.word(Part::Class)?,
                UNINITIALIZED => self.word(Part::NewOffset)?,
                _ => 0,
            };
        }
        Some(())
    }
}
