//! Changes to instructions, limits and exception tables.

use vm_classfile::instruction::Opcode::{self, *};
use vm_classfile::instruction::{Encoding, Instructions};

use super::mutator::Mutator;
use super::raw::{self, Code, set_word, word_at};

/// An instruction of the class.
#[derive(Clone, Copy)]
struct Site {
    method: usize,
    at: usize,
    end: usize,
    opcode: Opcode,
}

impl Site {
    fn describe(self, change: impl std::fmt::Display) -> Option<String> {
        Some(format!("method {} at {} ({}), {change}", self.method, self.at, self.opcode))
    }
}

impl Mutator {
    pub(super) fn method_with_code(&mut self) -> Option<usize> {
        let methods = &self.class.methods;
        let bodies: Vec<_> = (0..methods.len()).filter(|&at| methods[at].code.is_some()).collect();
        self.pick(&bodies)
    }

    pub(super) fn code(&mut self, method: usize) -> &mut Code {
        self.class.methods[method].code.as_mut().expect("the method was chosen for its code")
    }

    fn sites(&mut self, method: usize) -> Vec<Site> {
        let instructions = Instructions::new(&self.code(method).bytecode).map_while(Result::ok);
        instructions
            .map(|it| Site {
                method,
                at: it.offset.index(),
                end: it.end.index(),
                opcode: if it.wide { Wide } else { it.opcode },
            })
            .collect()
    }

    fn site(&mut self, wanted: impl Fn(Opcode) -> bool) -> Option<Site> {
        let method = self.method_with_code()?;
        let mut sites = self.sites(method);
        sites.retain(|site| wanted(site.opcode));
        self.pick(&sites)
    }

    fn bytes(&mut self, site: Site) -> &mut [u8] {
        &mut self.code(site.method).bytecode[site.at..site.end]
    }

    /// Mostly the start of an instruction or the end of the code, else a near miss.
    pub(super) fn other_offset(&mut self, method: usize, old: u16) -> u16 {
        let mut starts: Vec<_> = self.sites(method).iter().map(|site| site.at).collect();
        starts.push(self.code(method).bytecode.len());
        if self.chance(25) { self.near(old) } else { self.one_of(&starts) as u16 }
    }
}

pub fn opcode(m: &mut Mutator) -> Option<String> {
    let site = m.site(|opcode| opcode.encoding().length().is_some())?;
    // Neighbours in the numbering are close relatives.
    let reach = m.one_of(&[6, 255]);
    let fitting = (0..=u8::MAX).filter_map(Opcode::from_byte).filter(|&new| {
        let distance = (new as u8).abs_diff(site.opcode as u8);
        new.encoding().length() == Some(site.end - site.at) && (1..=reach).contains(&distance)
    });
    let new = m.pick(&fitting.collect::<Vec<_>>())?;
    m.bytes(site)[0] = new as u8;
    site.describe(new)
}

pub fn local(m: &mut Mutator) -> Option<String> {
    use Encoding::{ImpliedLocal, Increment, Local};
    let site = m.site(|it| matches!(it.encoding(), ImpliedLocal(_) | Local | Increment))?;
    let max_locals = m.code(site.method).max_locals;
    let slot = m.rng.u16(..=max_locals) as u8;
    match site.opcode.encoding() {
        ImpliedLocal(old) => m.bytes(site)[0] = site.opcode as u8 - old + slot % 4,
        _ => m.bytes(site)[1] = slot,
    }
    site.describe(format!("local {slot}"))
}

pub fn branch(m: &mut Mutator) -> Option<String> {
    let site = m.site(|opcode| opcode.encoding() == Encoding::Branch)?;
    let old = word_at(m.bytes(site), 1)?.wrapping_add(site.at as u16);
    let target = m.other_offset(site.method, old);
    set_word(m.bytes(site), 1, target.wrapping_sub(site.at as u16))?;
    site.describe(format!("to {target}"))
}

pub fn switch(m: &mut Mutator) -> Option<String> {
    let site = m.site(|opcode| matches!(opcode, Tableswitch | Lookupswitch))?;
    let padding = 3 - site.at % 4;
    if padding > 0 && m.chance(20) {
        m.bytes(site)[padding] = 1;
        return site.describe("padding");
    }
    let cell = m.below(((site.end - site.at) / 4).min(7))?;
    let at = 1 + padding + 4 * cell;
    let old = i32::from_be_bytes(*m.bytes(site).get(at..)?.first_chunk()?);
    let distance = i32::from(m.other_offset(site.method, 0)) - site.at as i32;
    let (less, more) = (old.wrapping_sub(1), old.wrapping_add(1));
    let new = m.one_of(&[distance, distance, less, more, -1, i32::MIN, i32::MAX]);
    m.bytes(site)[at..at + 4].copy_from_slice(&new.to_be_bytes());
    site.describe(format!("cell {cell} from {old} to {new}"))
}

pub fn operand(m: &mut Mutator) -> Option<String> {
    use Encoding::{ArrayType, InvokeDynamic, InvokeInterface, MultiArray, NarrowPool, Pool};
    let rare = m.chance(30);
    let site = m.site(|opcode| match opcode.encoding() {
        Pool => !rare,
        NarrowPool | ArrayType | InvokeInterface | InvokeDynamic | MultiArray => true,
        _ => false,
    })?;
    let length = site.end - site.at;
    if site.opcode == Newarray || length > 3 && m.chance(40) {
        let at = m.rng.usize(3.min(length - 1)..length);
        let old = m.bytes(site)[at];
        let new = m.near(old.into()) as u8;
        m.bytes(site)[at] = new;
        return site.describe(format!("byte {at} to {new}"));
    }
    let old = if site.opcode == Ldc { m.bytes(site)[1].into() } else { word_at(m.bytes(site), 1)? };
    let new = m.other_index(old);
    match site.opcode {
        Ldc => m.bytes(site)[1] = new as u8,
        _ => set_word(m.bytes(site), 1, new)?,
    }
    site.describe(format!("#{old} to #{new}"))
}

/// Overwrites whole instructions with one of any kind, and fills up with `nop`.
pub fn splice(m: &mut Mutator) -> Option<String> {
    let site = m.site(|_| true)?;
    let any = m.rng.u8(..=JsrW as u8 + 2);
    let byte = m.one_of(&[any, any, any, any, any, Nop as u8, Wide as u8, GotoW as u8]);
    let mut new = vec![byte];
    let distance = i32::from(m.other_offset(site.method, 0)) - site.at as i32;
    let index = m.other_index(0).to_be_bytes();
    let small = m.rng.u8(..5);
    match Opcode::from_byte(byte).map_or(Encoding::None, Opcode::encoding) {
        Encoding::Branch => new.extend((distance as i16).to_be_bytes()),
        Encoding::WideBranch => new.extend(distance.to_be_bytes()),
        Encoding::Pool | Encoding::Short => new.extend(index),
        Encoding::MultiArray => new.extend([index[0], index[1], small]),
        Encoding::Wide => {
            let widened = m.one_of(&[Iload, Aload, Lload, Astore, Dstore, Iinc, Ret, Nop, Goto]);
            new.extend([widened as u8, m.one_of(&[0, 0, 0, 255]), small]);
            new.resize(if widened == Iinc { 6 } else { 4 }, 0);
        }
        other => new.resize(other.length().unwrap_or(1), small),
    }
    let mut ends = m.sites(site.method).into_iter().map(|it| it.end);
    let end = ends.find(|&end| end >= site.at + new.len())?;
    new.resize(end - site.at, Nop as u8);
    m.bytes(Site { end, ..site }).copy_from_slice(&new);
    site.describe(format!("to {new:02x?}"))
}

pub fn reorder(m: &mut Mutator) -> Option<String> {
    let site = m.site(|_| true)?;
    let next = m.sites(site.method).into_iter().find(|it| it.at == site.end)?;
    m.bytes(Site { end: next.end, ..site }).rotate_left(site.end - site.at);
    site.describe("swapped with the next")
}

/// Cuts the code short, or adds bytes that nothing reaches.
pub fn end(m: &mut Mutator) -> Option<String> {
    let method = m.method_with_code()?;
    let length = m.code(method).bytecode.len() as u16;
    let (length, filler) = (m.near(length), m.rng.u8(..));
    let filler = m.one_of(&[filler, filler, Nop as u8, Athrow as u8]);
    m.code(method).bytecode.resize(length.into(), filler);
    Some(format!("method {method} has {length} bytes, filled with {filler:#x}"))
}

pub fn constructor_call(m: &mut Mutator) -> Option<String> {
    let site = m.site(|opcode| matches!(opcode, Invokespecial | New))?;
    let old = word_at(m.bytes(site), 1)?;
    let some_class = m.constant_with(&[raw::CLASS])?;
    let class = m.one_of(&[m.class.this, m.class.superclass, some_class]);
    let new = match m.rng.u8(..4) {
        0 if site.opcode == New => [AconstNull as u8, Nop as u8, Nop as u8],
        0 => [m.one_of(&[Pop, Pop2, Nop]) as u8, Nop as u8, Nop as u8],
        _ if site.opcode == New => with_index(New, class),
        1 => with_index(m.one_of(&[Invokevirtual, Invokestatic]), old),
        _ => {
            let tag = m.one_of(&[raw::METHOD, raw::METHOD, raw::METHOD, raw::INTERFACE_METHOD]);
            let body = raw::words(&[class, m.class.link(old, 1)]);
            with_index(Invokespecial, m.class.constant(tag, &body))
        }
    };
    m.bytes(site).copy_from_slice(&new);
    site.describe(format!("to {new:02x?}"))
}

pub fn with_index(opcode: Opcode, index: u16) -> [u8; 3] {
    let [high, low] = index.to_be_bytes();
    [opcode as u8, high, low]
}

pub fn limits(m: &mut Mutator) -> Option<String> {
    let method = m.method_with_code()?;
    let (on_stack, step) = (m.rng.bool(), m.one_of(&[-2, -1, -1, -1, 1, i16::MIN]));
    let code = m.code(method);
    let limit = if on_stack { &mut code.max_stack } else { &mut code.max_locals };
    *limit = limit.saturating_add_signed(step);
    Some(format!("method {method} has stack {}, locals {}", code.max_stack, code.max_locals))
}

pub fn handler(m: &mut Mutator) -> Option<String> {
    let method = m.method_with_code()?;
    let rows = m.code(method).handlers.len();
    let (row, column) = (m.below(rows)?, m.rng.usize(..4));
    let old = m.code(method).handlers[row][column];
    let new = if column == 3 { m.other_index(old) } else { m.other_offset(method, old) };
    m.code(method).handlers[row][column] = new;
    Some(format!("method {method} has {:?}", m.code(method).handlers[row]))
}

/// Covers a range with a handler that exists, or with any instruction.
pub fn new_handler(m: &mut Mutator) -> Option<String> {
    let method = m.method_with_code()?;
    let [a, b, anywhere] = [(); 3].map(|()| m.other_offset(method, 0));
    let known = m.code(method).handlers.clone();
    let [_, _, target, caught] = m.pick(&known).unwrap_or([0, 0, anywhere, 0]);
    let row = [a.min(b), a.max(b), target, caught];
    m.code(method).handlers.push(row);
    Some(format!("method {method} has {row:?}"))
}
