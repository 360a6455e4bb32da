//! What compiling gives: machine code, and the tables that go with it.

use std::fmt;
use std::ops::Range;

use vm_classfile::CodeOffset;

use crate::{Helper, Target};

/// A method as machine code, which is entered at its first byte.
///
/// Arguments and the result travel as in C. The code takes and gives `boolean` to `int` as 32
/// bits, but of what its callees give it reads only the bits of the type. Each frame starts with
/// a frame record: the caller's frame pointer, and after it the return address.
#[derive(Clone, Debug)]
pub struct CompiledMethod {
    pub(crate) target: Target,
    pub(crate) bytes: Vec<u8>,
    pub(crate) relocations: Vec<Relocation>,
    pub(crate) call_sites: CallSites,
    pub(crate) listing: Option<String>,
}

impl CompiledMethod {
    /// What the address of the first byte must be a multiple of.
    pub const ALIGNMENT: usize = 32;

    /// The processor that it is for.
    pub fn target(&self) -> Target {
        self.target
    }

    /// The machine code, before relocation.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The calls that must be pointed at their targets.
    pub fn relocations(&self) -> &[Relocation] {
        &self.relocations
    }

    /// What each return address in the code means.
    pub fn call_sites(&self) -> &CallSites {
        &self.call_sites
    }

    /// The part that a VM keeps once it has installed the code.
    pub fn into_call_sites(self) -> CallSites {
        self.call_sites
    }

    /// The listing, if the [request](crate::Request::listing) asked for one.
    pub fn listing(&self) -> Option<&str> {
        self.listing.as_deref()
    }
}

/// What a direct call leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Symbol {
    /// A helper.
    Helper(Helper),
    /// The method for which the VM gave [`Callee::direct`](crate::Callee::direct) this word.
    Method(u64),
    /// C's `fmod`.
    Remainder,
}

impl From<Helper> for Symbol {
    fn from(helper: Helper) -> Self {
        Self::Helper(helper)
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Helper(helper) => write!(out, "{helper:?}"),
            Self::Method(word) => write!(out, "method_{word:x}"),
            Self::Remainder => out.write_str("fmod"),
        }
    }
}

/// A call or jump whose distance is not filled in yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub(crate) offset: u32,
    pub(crate) symbol: Symbol,
    pub(crate) target: Target,
}

impl Relocation {
    /// Where its four bytes lie in the code.
    pub fn offset(&self) -> usize {
        self.offset as usize
    }

    /// What it leads to.
    pub fn symbol(&self) -> Symbol {
        self.symbol
    }

    /// Points it at `destination`, in a copy of the `code` that will run at `address`.
    ///
    /// Gives `None` if that is out of reach: beyond 2 GiB on x86-64, or 128 MiB on Arm.
    #[must_use]
    pub fn apply(&self, code: &mut [u8], address: u64, destination: u64) -> Option<()> {
        let distance = destination.wrapping_sub(address.wrapping_add(self.offset.into())) as i64;
        let bytes = code.get_mut(self.offset()..)?.first_chunk_mut()?;
        *bytes = self.target.machine().aim(*bytes, distance)?;
        Some(())
    }
}

/// The calls of one method, by their return addresses.
#[derive(Clone, Debug, Default)]
pub struct CallSites {
    /// Sorted by return offset.
    pub(crate) sites: Vec<Site>,
    /// Offsets from the frame pointer.
    pub(crate) roots: Vec<i32>,
    /// The bytecode offset of a handler, and its offset in the machine code.
    pub(crate) handlers: Vec<(CodeOffset, u32)>,
    pub(crate) monitor: i32,
    pub(crate) frame_size: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub(crate) return_offset: u32,
    pub(crate) offset: CodeOffset,
    pub(crate) roots: Range<u32>,
    pub(crate) handlers: Range<u32>,
    pub(crate) is_locked: bool,
}

impl CallSites {
    /// The call that returns to this offset in the machine code.
    pub fn at(&self, return_offset: usize) -> Option<CallSite<'_>> {
        let found = self.sites.binary_search_by_key(&return_offset, |it| it.return_offset as usize);
        Some(CallSite { table: self, site: &self.sites[found.ok()?] })
    }

    /// All calls, in the order of the machine code.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = CallSite<'_>> {
        self.sites.iter().map(|site| CallSite { table: self, site })
    }

    /// The bytes from the stack pointer up to the frame pointer.
    pub fn frame_size(&self) -> usize {
        self.frame_size as usize
    }
}

/// A compiled frame while it waits for one of its calls.
#[derive(Clone, Copy)]
pub struct CallSite<'a> {
    table: &'a CallSites,
    site: &'a Site,
}

impl<'a> CallSite<'a> {
    /// Where the call returns to in the machine code.
    pub fn return_offset(self) -> usize {
        self.site.return_offset as usize
    }

    /// The bytecode instruction that makes the call.
    pub fn offset(self) -> CodeOffset {
        self.site.offset
    }

    /// The stack map: where the frame has references, as offsets from the frame pointer. Each is
    /// listed once, and may be null. No reference lives in a register across a collection.
    pub fn roots(self) -> &'a [i32] {
        &self.table.roots[self.site.roots.start as usize..self.site.roots.end as usize]
    }

    /// The root that holds the object whose monitor this synchronized method has entered. A VM
    /// leaves that monitor when an exception ends the frame.
    pub fn monitor(self) -> Option<i32> {
        self.site.is_locked.then_some(self.table.monitor)
    }

    /// Whether any handler of the method applies. If not, an exception ends the frame.
    pub fn has_handlers(self) -> bool {
        !self.site.handlers.is_empty()
    }

    /// Where the machine code has the handler that starts at the bytecode offset `target`; `None`
    /// if that does not cover this call.
    ///
    /// To go on there, set the frame pointer and the [stack pointer](CallSites::frame_size), and
    /// put the exception in `rax` or `x0`. Only the thread's register must be as it was.
    pub fn handler(self, target: CodeOffset) -> Option<usize> {
        let Range { start, end } = self.site.handlers;
        let handlers = &self.table.handlers[start as usize..end as usize];
        handlers.iter().find(|handler| handler.0 == target).map(|handler| handler.1 as usize)
    }
}

impl fmt::Debug for CallSite<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut site = out.debug_struct("CallSite");
        site.field("return_offset", &self.return_offset()).field("offset", &self.offset());
        site.field("roots", &self.roots()).finish_non_exhaustive()
    }
}
