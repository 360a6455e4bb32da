//! The installed methods.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fmt, iter};

use super::frames::{Frame, Landing, Position};
use super::gate::Gate;
use super::index::Index;
use super::memory::{CodeMemory, GRANULE};
use super::stubs::Stubs;
use super::upcall::Service;
use crate::{
    Address, CallSites, CompiledMethod, Error, ErrorKind, Helper, Layout, MachineOffset, Result,
    Symbol, Target,
};

/// Executable memory, with a `T` of the VM's for each method in it.
///
/// Threads share it by reference. Those that install or free take a short lock, under which no code
/// of the VM runs. Walking a stack and throwing take none, and allocate nothing.
///
/// No mapping is ever both writable and executable, and installing disturbs no running code. The
/// [module](super) has an example.
pub struct CodeCache<T> {
    memory: Mutex<CodeMemory>,
    start: Address,
    stubs: Stubs,
    methods: Index<Installed<T>>,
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
        let capacity = capacity.min(Self::MAX_CAPACITY);
        let mut memory = CodeMemory::new(capacity)?;
        let stubs = Stubs::new(&mut memory, layout, service)?;
        memory.flush(0)?;
        let (start, methods) = (memory.address(0), Index::new(capacity / GRANULE));
        Ok(Self { memory: Mutex::new(memory), start, stubs, methods })
    }

    /// Relocates a method, copies it in and gives its address. The word of each
    /// [direct callee](crate::Callee::direct) must be an address in this cache.
    ///
    /// Any thread may run the code as soon as it finds that address, as in a cell or a vtable.
    pub fn install(&self, mut method: CompiledMethod, data: T) -> Result<Address> {
        if Some(method.target) != Target::HOST {
            return Err(Error::new(ErrorKind::Unsupported, "the code is for another processor"));
        }
        let mut memory = self.memory();
        let granules = memory.reserve(method.bytes.len())?;
        let (first, address) = (granules.start, memory.address(granules.start));
        let relocated = self.relocate(&mut method, address);
        if let Err(error) = relocated.and_then(|()| memory.write(&granules, &method.bytes)) {
            memory.release(granules);
            return Err(error);
        }
        self.methods.insert(granules, Installed { address, call_sites: method.call_sites, data });
        // Code loads an address without ordering, so the flush must cover the entry too.
        let flushed = memory.flush(first);
        drop(memory);
        // SAFETY: nobody has been given the address.
        flushed.map(|()| address).inspect_err(|_| drop(unsafe { self.free(address) }))
    }

    /// Frees the method that [`install`](Self::install) put at this address, and gives what it was
    /// installed with; `None` if no method starts there. Other threads may run meanwhile.
    ///
    /// # Safety
    /// No thread is in the method or can get there. To know that:
    ///
    /// 1. Take its address out of each cell and vtable, and of all that the service gives or a
    ///    gate is given. Code that calls it [directly](crate::Callee::direct) goes with it,
    ///    also if it is still being compiled or is not installed yet.
    /// 2. Then stop each thread at a safepoint, all at once or one by one, and find no frame with
    ///    this [`code`](Frame::code). Compiled code keeps no address across a safepoint.
    pub unsafe fn free(&self, code: Address) -> Option<T> {
        let (mut memory, granule) = (self.memory(), self.granule(code)?);
        // SAFETY: methods are removed only under the lock.
        unsafe { self.methods.get(granule) }.filter(|method| method.address == code)?;
        // SAFETY: only a walk through the method's frames uses its entry, and it has none.
        let (granules, method) = unsafe { self.methods.remove(granule) }?;
        memory.release(granules);
        Some(method.data)
    }

    fn memory(&self) -> MutexGuard<'_, CodeMemory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn granule(&self, address: Address) -> Option<usize> {
        Some(address.0.checked_sub(self.start.0)? as usize / GRANULE)
    }

    fn relocate(&self, method: &mut CompiledMethod, address: Address) -> Result<()> {
        for relocation in &method.relocations {
            let destination = match relocation.symbol {
                Symbol::Helper(helper) => self.stub(helper),
                Symbol::Aside(helper) => self.stubs.aside(helper),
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
        Ok(())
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
    /// walk that started at one. That upcall, which may be another thread's, must not return
    /// while the frame is used.
    pub unsafe fn frame(&self, position: Position) -> Option<Frame<'_, T>> {
        // A call may be the last instruction of its method.
        let granule = self.granule(position.return_address.plus(-1))?;
        // SAFETY: a method that has a frame is not freed.
        let method = unsafe { self.methods.get(granule) }?;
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
        out.debug_struct("CodeCache").field("start", &self.start).finish_non_exhaustive()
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
        let cache = CodeCache::new(usize::MAX, Layout::new(), unused).unwrap();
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
                inlinings: Vec::new(),
                exits: Default::default(),
            },
            listing: None,
        };
        let installed = (0..200).take_while(|_| cache.install(mebibyte.clone(), ()).is_ok());
        // The stubs take a part of the first.
        assert_eq!(installed.count(), 127);
    }
}
