//! The installed methods.

use std::{fmt, iter};

use super::frames::{Frame, Landing, Position};
use super::gate::Gate;
use super::memory::CodeMemory;
use super::stubs::Stubs;
use super::upcall::Service;
use crate::{
    Address, CallSites, CompiledMethod, Error, ErrorKind, Helper, Layout, MachineOffset, Result,
    Symbol, Target,
};

/// Executable memory, with a `T` of the VM's for each method in it.
///
/// No mapping is ever both writable and executable, and installing disturbs no running code. Code
/// stays until the cache is dropped. The [module](super) has an example.
pub struct CodeCache<T> {
    memory: CodeMemory,
    stubs: Stubs,
    /// By address.
    methods: Vec<Installed<T>>,
}

struct Installed<T> {
    address: Address,
    call_sites: CallSites,
    data: T,
}

impl<T> CodeCache<T> {
    /// The most bytes that a cache holds, so that each call reaches each method on any target.
    pub const MAX_CAPACITY: usize = 128 << 20;

    /// A cache for up to `capacity` bytes of code that is compiled for this layout. Memory is
    /// taken only as it fills.
    pub fn new(capacity: usize, layout: Layout, service: Service) -> Result<Self> {
        let mut memory = CodeMemory::new(capacity.min(Self::MAX_CAPACITY))?;
        let stubs = Stubs::new(&mut memory, layout, service)?;
        Ok(Self { memory, stubs, methods: Vec::new() })
    }

    /// Relocates a method, copies it in and gives its address. The word of each
    /// [direct callee](crate::Callee::direct) must be an address in this cache.
    pub fn install(&mut self, mut method: CompiledMethod, data: T) -> Result<Address> {
        if Some(method.target) != Target::HOST {
            return Err(Error::new(ErrorKind::Unsupported, "the code is for another processor"));
        }
        let address = self.memory.next_address();
        for relocation in &method.relocations {
            let destination = match relocation.symbol {
                Symbol::Helper(helper) => self.stub(helper),
                Symbol::Method(word) => Address(word.0),
                Symbol::Remainder => self.stubs.remainder,
            };
            relocation.apply(&mut method.bytes, address, destination).ok_or_else(|| {
                Error::new(
                    ErrorKind::Memory,
                    format_args!("{destination:?} is out of a call's reach"),
                )
            })?;
        }
        self.memory.append(&method.bytes)?;
        self.methods.push(Installed { address, call_sites: method.call_sites, data });
        Ok(address)
    }

    /// The address of a helper's stub. That of [`Helper::Invoke`] takes any arguments, so it may
    /// stand in for any method in a cell or a vtable.
    pub fn stub(&self, helper: Helper) -> Address {
        self.stubs.helpers[helper as usize]
    }

    /// The way into the code. It does not borrow the cache, since running code compiles more.
    pub fn gate(&self) -> Gate {
        Gate { entries: self.stubs.entries.map(|entry| entry.address) }
    }

    /// The compiled frame at a position; `None` at that of a gate.
    ///
    /// # Safety
    /// The position comes from an [`Upcall`](super::Upcall) to this cache's service, or from a
    /// walk that started at one. That upcall must not return while the frame is used.
    pub unsafe fn frame(&self, position: Position) -> Option<Frame<'_, T>> {
        let after = self.methods.partition_point(|it| it.address < position.return_address);
        let method = &self.methods[after.checked_sub(1)?];
        let offset = u32::try_from(position.return_address.0 - method.address.0).ok()?;
        Some(Frame {
            data: &method.data,
            site: method.call_sites.at(MachineOffset(offset))?,
            code: method.address,
            size: method.call_sites.frame_size(),
            pointer: position.frame_pointer,
        })
    }

    /// The compiled frames from a position to the nearest gate, newest first.
    ///
    /// # Safety
    /// As for [`frame`](Self::frame).
    pub unsafe fn frames(&self, position: Position) -> impl Iterator<Item = Frame<'_, T>> {
        // SAFETY: the caller vouches for the first position, and each other one follows from it.
        let frame = |position| unsafe { self.frame(position) };
        iter::successors(frame(position), move |callee| frame(callee.caller()))
    }

    /// Where the gate at this position takes an exception; `None` if no gate is there.
    pub fn exit(&self, position: Position) -> Option<Landing> {
        let mut entries = self.stubs.entries.iter();
        let entry = entries.find(|it| (it.address..it.end).contains(&position.return_address))?;
        Some(Landing::new(entry.handler, position.frame_pointer, entry.frame_size))
    }
}

impl<T> fmt::Debug for CodeCache<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut cache = out.debug_struct("CodeCache");
        cache
            .field("methods", &self.methods.len())
            .field("used", &self.memory.used())
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FrameOffset;
    use crate::host::{Bits, Upcall};

    #[test]
    fn a_cache_holds_at_most_128_mib_whatever_is_asked_for() {
        extern "C" fn unused(_: &mut Upcall) -> Bits {
            Bits::VOID
        }
        let mut cache = CodeCache::new(usize::MAX, Layout::new(), unused).unwrap();
        let mebibyte = CompiledMethod {
            target: Target::HOST.unwrap(),
            bytes: vec![0; 1 << 20],
            relocations: Vec::new(),
            call_sites: CallSites {
                sites: Vec::new(),
                roots: Vec::new(),
                handlers: Vec::new(),
                monitor: FrameOffset(0),
                frame_size: 0,
            },
            listing: None,
        };
        let installed = (0..200).take_while(|_| cache.install(mebibyte.clone(), ()).is_ok());
        // The stubs take a part of the first.
        assert_eq!(installed.count(), 127);
    }
}
