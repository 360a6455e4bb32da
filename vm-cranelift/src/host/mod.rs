//! Installs and runs compiled code in this process.
//!
//! A [`CodeCache`] holds the code, and a stub for each [`Helper`]. The stubs lead to one function
//! of the VM, its [`Service`]. The VM enters compiled code through a [`Gate`].
//!
//! ```text
//! Rust    Gate::call                                       Service
//! cache      └─ entry stub ─ method ─ method ─ helper's stub ─┘
//!                  ^exit       ^Frame   ^Frame, at Upcall::caller
//! ```
//!
//! A service that throws picks a [`Landing`]: a handler in one of the frames, or the exit. It
//! then returns as usual, and the stub goes on there. So no Rust frame is ever skipped.
#![allow(unsafe_code)]

mod frames;
mod gate;
mod memory;
mod native;
mod stubs;
mod upcall;

use std::fmt;

pub use self::frames::{Frame, Landing, Position};
pub use self::gate::{Gate, Thrown};
use self::memory::CodeMemory;
use self::stubs::Stubs;
pub use self::upcall::{Service, Upcall};
use crate::{CallSites, CompiledMethod, Error, ErrorKind, Helper, Layout, Result, Symbol, Target};

/// Executable memory, with a `T` of the VM's for each method in it.
///
/// No page is ever both writable and executable, and installing disturbs no running code. Code
/// stays until the cache is dropped.
pub struct CodeCache<T> {
    memory: CodeMemory,
    stubs: Stubs,
    /// By address.
    methods: Vec<Installed<T>>,
}

struct Installed<T> {
    address: u64,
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
    pub fn install(&mut self, mut method: CompiledMethod, data: T) -> Result<u64> {
        if Some(method.target) != Target::HOST {
            return Err(Error::new(ErrorKind::Unsupported, "the code is for another processor"));
        }
        let address = self.memory.next_address();
        for relocation in &method.relocations {
            let destination = match relocation.symbol {
                Symbol::Helper(helper) => self.stub(helper),
                Symbol::Method(address) => address,
                Symbol::Remainder => self.stubs.remainder,
            };
            relocation.apply(&mut method.bytes, address, destination).ok_or_else(|| {
                Error::new(
                    ErrorKind::Memory,
                    format_args!("{destination:#x} is out of a call's reach"),
                )
            })?;
        }
        self.memory.append(&method.bytes)?;
        self.methods.push(Installed { address, call_sites: method.call_sites, data });
        Ok(address)
    }

    /// The address of a helper's stub. That of [`Helper::Invoke`] takes any arguments, so it may
    /// stand in for any method in a cell or a vtable.
    pub fn stub(&self, helper: Helper) -> u64 {
        self.stubs.helpers[helper as usize]
    }

    /// The way into the code. It does not borrow the cache, since running code compiles more.
    pub fn gate(&self) -> Gate {
        Gate { entries: self.stubs.entries.map(|entry| entry.address) }
    }

    /// The bytes that are in use.
    pub fn used(&self) -> usize {
        self.memory.used()
    }
}

impl<T> fmt::Debug for CodeCache<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut cache = out.debug_struct("CodeCache");
        cache
            .field("methods", &self.methods.len())
            .field("used", &self.used())
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cache_holds_at_most_128_mib_whatever_is_asked_for() {
        extern "C" fn unused(_: &mut Upcall) -> u64 {
            0
        }
        let mut cache = CodeCache::new(usize::MAX, Layout::new(), unused).unwrap();
        let mebibyte = CompiledMethod {
            target: Target::HOST.unwrap(),
            bytes: vec![0; 1 << 20],
            relocations: Vec::new(),
            call_sites: CallSites::default(),
            listing: None,
        };
        let installed = (0..200).take_while(|_| cache.install(mebibyte.clone(), ()).is_ok());
        // The stubs take a part of the first.
        assert_eq!(installed.count(), 127);
    }
}
