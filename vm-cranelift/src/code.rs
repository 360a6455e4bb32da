//! What compiling gives: machine code, and the tables that go with it.

use std::fmt;
use std::ops::Range;

use vm_classfile::CodeOffset;

use crate::exit::Exits;
use crate::{Address, ExitFrame, FrameOffset, Helper, MachineOffset, MethodWord, Target, machine};

/// A method as machine code, which is entered at its first byte.
///
/// Arguments and the result travel as in C. The code takes and gives `boolean` to `int` as 32
/// bits, but of what its callees give it reads only the bits of the type. Each frame starts with
/// a frame record: the caller's frame pointer, and after it the return address.
///
/// A VM with code memory of its own installs it like this:
///
/// ```
/// # use vm_classfile::{AccessFlags, ClassFile, build::ClassBuilder, instruction::Opcode::*};
/// # use vm_cranelift::{Compiler, Layout, Runtime};
/// use vm_cranelift::{Address, Helper, Symbol};
/// # struct MyVm;
/// # impl Runtime for MyVm {
/// #     fn layout(&self) -> Layout { Layout::new() }
/// # }
/// # let bytes = ClassBuilder::new("A")
/// #     .method(AccessFlags::STATIC, "f", "([I)I", |it| _ = it.ops([Aload0, Arraylength, Ireturn]))
/// #     .build()?;
/// # let class = ClassFile::parse(&bytes)?;
/// # let compiled = Compiler::default().compile(class.method(0).unwrap(), &mut MyVm)?;
///
/// let entry_of = |helper: Helper| Address(0x1000).plus(64 * helper as i64);
/// let (mut copy, address) = (compiled.bytes().to_vec(), Address(0x8000));
/// for relocation in compiled.relocations() {
///     let Symbol::Helper(helper) = relocation.symbol() else { panic!("it calls only helpers") };
///     relocation.apply(&mut copy, address, entry_of(helper)).expect("it is near");
/// }
/// // These say what each return address in the code means.
/// let call_sites = compiled.into_call_sites();
/// # assert_eq!(call_sites.iter().len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
    pub const ALIGNMENT: usize = machine::ALIGNMENT;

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
    Method(MethodWord),
    /// C's `fmod`.
    Remainder,
    /// A helper, from a fast path that has failed. It keeps every register, so that the fast path
    /// need save none, and leaves its result at [`Thread::RESULT`](crate::Thread::RESULT). Only VMs
    /// that describe fast paths meet it.
    Aside(Helper),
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
            Self::Aside(helper) => write!(out, "{helper:?} aside"),
            Self::Method(MethodWord(word)) => write!(out, "method_{word:x}"),
            Self::Remainder => out.write_str("fmod"),
        }
    }
}

/// A call or jump whose distance is not filled in yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub(crate) offset: MachineOffset,
    pub(crate) symbol: Symbol,
    pub(crate) target: Target,
}

impl Relocation {
    /// What it leads to.
    pub fn symbol(&self) -> Symbol {
        self.symbol
    }

    /// Points it at `destination`, in a copy of the `code` that will run at `address`.
    ///
    /// Gives `None` if that is out of reach: beyond 2 GiB on x86-64, or 128 MiB on Arm.
    #[must_use]
    pub fn apply(&self, code: &mut [u8], address: Address, destination: Address) -> Option<()> {
        let distance = destination.0.wrapping_sub(address.plus(self.offset.0.into()).0) as i64;
        let bytes = code.get_mut(self.offset.0 as usize..)?.first_chunk_mut()?;
        *bytes = self.target.machine().aim(*bytes, distance)?;
        Some(())
    }
}

/// The calls of one method, by their return addresses.
#[derive(Clone, Debug)]
pub struct CallSites {
    /// Sorted by return offset.
    pub(crate) sites: Vec<Site>,
    pub(crate) roots: Vec<FrameOffset>,
    /// The bytecode offset of a handler, and its offset in the machine code.
    pub(crate) handlers: Vec<(CodeOffset, MachineOffset)>,
    pub(crate) monitor: FrameOffset,
    pub(crate) frame_size: u32,
    pub(crate) inlinings: Vec<Inlining>,
    pub(crate) exits: Exits,
}

#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub(crate) return_offset: MachineOffset,
    pub(crate) offset: CodeOffset,
    pub(crate) roots: Range<u32>,
    pub(crate) handlers: Range<u32>,
    pub(crate) is_locked: bool,
    pub(crate) is_exit: bool,
    /// The newest of its inlined frames.
    pub(crate) inlining: Option<InliningId>,
}

/// A position in [`CallSites::inlinings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct InliningId(pub(crate) u32);

/// An inlined method, at one of its instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Inlining {
    pub(crate) method: MethodWord,
    pub(crate) offset: CodeOffset,
    /// Unless that is the compiled method itself.
    pub(crate) caller: Option<InliningId>,
}

/// The methods that are [inlined](CallSite::inlined) at a call, each with its bytecode offset, newest first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inlined<'a> {
    all: &'a [Inlining],
    next: Option<InliningId>,
}

impl Iterator for Inlined<'_> {
    type Item = (MethodWord, CodeOffset);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let Inlining { method, offset, caller } = self.all[self.next?.0 as usize];
        self.next = caller;
        Some((method, offset))
    }
}

impl CallSites {
    /// The call that returns to this offset in the machine code.
    pub fn at(&self, return_offset: MachineOffset) -> Option<CallSite<'_>> {
        let found = self.sites.binary_search_by_key(&return_offset, |it| it.return_offset);
        Some(CallSite { table: self, site: &self.sites[found.ok()?] })
    }

    /// All calls, in the order of the machine code.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = CallSite<'_>> {
        self.sites.iter().map(|site| CallSite { table: self, site })
    }

    /// The frames of the exit whose number [`Helper::Resume`] was given, oldest first.
    pub fn exit(&self, number: u32) -> Option<impl Iterator<Item = ExitFrame<'_>>> {
        self.exits.frames(number)
    }

    /// The bytes from the stack pointer up to the frame pointer.
    pub fn frame_size(&self) -> usize {
        self.frame_size as usize
    }
}

/// A compiled frame while it waits for one of its calls.
#[derive(Clone, Copy)]
pub struct CallSite<'a> {
    pub(crate) table: &'a CallSites,
    site: &'a Site,
}

impl<'a> CallSite<'a> {
    /// Where the call returns to in the machine code.
    pub fn return_offset(self) -> MachineOffset {
        self.site.return_offset
    }

    /// The instruction of the compiled method that makes the call, or calls what is inlined here.
    pub fn offset(self) -> CodeOffset {
        self.site.offset
    }

    /// The frames that a stack trace has above the compiled method's. The first makes the call.
    /// None has a handler or a monitor, and their references are among the [`roots`](Self::roots).
    pub fn inlined(self) -> Inlined<'a> {
        Inlined { all: &self.table.inlinings, next: self.site.inlining }
    }

    /// Whether it calls [`Helper::Resume`], so that the interpreter's frames have taken this one's place.
    pub fn is_exit(self) -> bool {
        self.site.is_exit
    }

    /// The stack map: where the frame has references. Each is listed once, and may be null.
    /// No reference lives in a register across a collection.
    pub fn roots(self) -> &'a [FrameOffset] {
        &self.table.roots[self.site.roots.start as usize..self.site.roots.end as usize]
    }

    /// The root that holds the object whose monitor this synchronized method has entered. A VM
    /// leaves that monitor when an exception ends the frame.
    pub fn monitor(self) -> Option<FrameOffset> {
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
    pub fn handler(self, target: CodeOffset) -> Option<MachineOffset> {
        let Range { start, end } = self.site.handlers;
        let handlers = &self.table.handlers[start as usize..end as usize];
        handlers.iter().find(|handler| handler.0 == target).map(|handler| handler.1)
    }
}

impl fmt::Debug for CallSite<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut site = out.debug_struct("CallSite");
        site.field("return_offset", &self.return_offset()).field("offset", &self.offset());
        site.field("roots", &self.roots()).finish_non_exhaustive()
    }
}
