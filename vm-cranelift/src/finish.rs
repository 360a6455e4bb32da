//! From Cranelift's output to a [`CompiledMethod`].

use std::ops::Range;

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::ExternalName;
use cranelift_codegen::{CompiledCode, FinalizedMachExceptionHandler, FinalizedRelocTarget};
use vm_classfile::CodeOffset;
use vm_classfile::frames::{BlockId, ControlFlow};

use crate::code::Site;
use crate::machine::STACK_CHECK_SIZE;
use crate::translate::{Check, Home, Tables};
use crate::{
    CallSites, CompiledMethod, Error, FrameOffset, Helper, MachineOffset, Relocation, Result,
    Symbol, Target,
};

/// Where Cranelift's code starts.
const START: u32 = STACK_CHECK_SIZE as u32;
/// The return address and the saved frame pointer.
const FRAME_RECORD_SIZE: u32 = 16;

pub(crate) fn finish(
    generated: &CompiledCode,
    flow: &ControlFlow<'_>,
    tables: &Tables,
    target: Target,
) -> Result<CompiledMethod> {
    let buffer = &generated.buffer;
    let frame = buffer.frame_layout().ok_or_else(|| Error::internal("the code has no frame"))?;
    let homes = frame.stackslots[tables.frame].offset as i32 - frame.frame_to_fp_offset as i32;
    let stack_check = target.machine().stack_check(frame.frame_to_fp_offset + FRAME_RECORD_SIZE);

    let mut method = CompiledMethod {
        target,
        bytes: [&stack_check.bytes, buffer.data()].concat(),
        relocations: Vec::with_capacity(1 + buffer.relocs().len() + buffer.traps().len()),
        call_sites: CallSites {
            sites: Vec::with_capacity(tables.sites.len()),
            roots: tables.roots.iter().map(|&home| FrameOffset(homes + home.offset())).collect(),
            handlers: handlers(generated, flow),
            monitor: FrameOffset(homes + Home::MONITOR.offset()),
            frame_size: frame.frame_to_fp_offset,
            inlinings: tables.inlinings.clone(),
            exits: tables.exits.with_homes_at(FrameOffset(homes)),
        },
        listing: None,
    };
    method.relocate(stack_check.jump, Helper::ThrowStackOverflow.into());
    for relocation in buffer.relocs() {
        let FinalizedRelocTarget::ExternalName(ExternalName::User(name)) = relocation.target else {
            return Err(Error::internal("Cranelift calls a library function"));
        };
        method.relocate(START + relocation.offset, tables.symbols[name.index()]);
    }
    for call in buffer.call_sites() {
        if let Some(site) = site_at(generated, call.ret_addr - 1) {
            method.add_site(START + call.ret_addr, &tables.sites[site]);
        }
    }
    replace_traps(generated, tables, &mut method)?;
    method.call_sites.sites.sort_by_key(|site| site.return_offset);
    Ok(method)
}

impl CompiledMethod {
    fn relocate(&mut self, offset: u32, symbol: Symbol) {
        self.relocations.push(Relocation {
            offset: MachineOffset(offset),
            symbol,
            target: self.target,
        });
    }

    fn add_site(&mut self, return_offset: u32, site: &Site) {
        self.call_sites
            .sites
            .push(Site { return_offset: MachineOffset(return_offset), ..site.clone() });
    }
}

/// The site that a byte of Cranelift's code belongs to.
fn site_at(generated: &CompiledCode, offset: u32) -> Option<usize> {
    let spans = generated.buffer.get_srclocs_sorted();
    let span = spans.get(spans.partition_point(|span| span.end <= offset))?;
    (span.start <= offset && !span.loc.is_default()).then(|| span.loc.bits() as usize)
}

/// Makes each failing check call its helper.
fn replace_traps(
    generated: &CompiledCode,
    tables: &Tables,
    method: &mut CompiledMethod,
) -> Result<()> {
    let traps = generated.buffer.traps().iter();
    let mut traps =
        traps.filter_map(|it| Some((it.offset, Check::helper_for(it.code)?))).peekable();
    if traps.peek().is_none() {
        return Ok(());
    }
    // A check's first span has its test, and its second one the trap.
    let mut tests: Vec<Range<usize>> = vec![0..0; tables.sites.len()];
    for span in generated.buffer.get_srclocs_sorted().iter().rev() {
        if let Some(test) = tests.get_mut(span.loc.bits() as usize) {
            *test = (START + span.start) as usize..(START + span.end) as usize;
        }
    }
    let lost = || Error::internal("a check was not compiled as a branch to its trap");
    for (trap, helper) in traps {
        let site = site_at(generated, trap).ok_or_else(lost)?;
        let (test, trap) = (tests[site].clone(), (START + trap) as usize);
        let call = method.target.machine().call_instead_of_trap(&mut method.bytes, test, trap);
        let call = call.ok_or_else(lost)? as u32;
        method.relocate(call, helper.into());
        method.add_site(call + 4, &tables.sites[site]);
    }
    Ok(())
}

/// Each of [`ControlFlow::handlers`], as offsets in the bytecode and in the machine code. One that
/// has no code covers no call.
fn handlers(generated: &CompiledCode, flow: &ControlFlow<'_>) -> Vec<(CodeOffset, MachineOffset)> {
    if flow.handlers().is_empty() {
        return Vec::new();
    }
    let mut landings = vec![MachineOffset(0); flow.blocks().len()];
    for handler in generated.buffer.call_sites().flat_map(|call| call.exception_handlers) {
        if let FinalizedMachExceptionHandler::Tag(block, offset) = handler {
            landings[block.index()] = MachineOffset(START + offset);
        }
    }
    let offsets = |&block: &BlockId| (flow.frame(block).offset(), landings[block.index()]);
    flow.handlers().iter().map(offsets).collect()
}
