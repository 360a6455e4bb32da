//! What a compiler is set up with, and what it is asked for.

use vm_classfile::{CodeOffset, Method};

/// A processor, under Linux's calling convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// x86-64, with nothing newer than SSE2 unless it is [this very processor](Options::native).
    X86_64,
    /// 64-bit Arm.
    Aarch64,
}

impl Target {
    /// The processor that this program runs on, if it is one of these.
    pub const HOST: Option<Self> =
        match (cfg!(target_arch = "x86_64"), cfg!(target_arch = "aarch64")) {
            (true, _) => Some(Self::X86_64),
            (_, true) => Some(Self::Aarch64),
            _ => None,
        };
}

/// How hard Cranelift works.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Optimization {
    /// Compile quickly: no optimiser, and a register allocator of a single pass.
    #[default]
    None,
    /// Make faster code: Cranelift's optimiser and its backtracking register allocator.
    Speed,
}

/// The settings of a [`Compiler`](crate::Compiler).
///
/// The default is this machine (or else x86-64), [`Optimization::None`] and no check of the IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Options {
    pub(crate) target: Target,
    pub(crate) optimization: Optimization,
    pub(crate) verify_ir: bool,
    pub(crate) is_native: bool,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        let target = Target::HOST.unwrap_or(Target::X86_64);
        Self { target, optimization: Optimization::None, verify_ir: false, is_native: false }
    }

    /// Sets the processor to compile for.
    pub fn target(mut self, target: Target) -> Self {
        self.target = target;
        self
    }

    /// Lets the code use what this very processor adds to its target, such as AVX.
    pub fn native(mut self, is_native: bool) -> Self {
        self.is_native = is_native;
        self
    }

    /// Sets how hard Cranelift works.
    pub fn optimization(mut self, optimization: Optimization) -> Self {
        self.optimization = optimization;
        self
    }

    /// Has Cranelift check the IR before and after each of its passes.
    pub fn verify_ir(mut self, verify: bool) -> Self {
        self.verify_ir = verify;
        self
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

/// A form in which compiled code is shown to people.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Listing {
    /// Cranelift's IR, as it is translated from the bytecode.
    Clif,
    /// Machine instructions.
    Assembly,
}

/// A method to compile, and how.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Request<'a> {
    pub(crate) method: Method<'a>,
    pub(crate) listing: Option<Listing>,
    pub(crate) loop_entry: Option<CodeOffset>,
    pub(crate) has_exits: bool,
}

impl<'a> Request<'a> {
    /// Asks for the whole method. It need not be verified, but only verified code is safe to run.
    pub fn new(method: Method<'a>) -> Self {
        Self { method, listing: None, loop_entry: None, has_exits: false }
    }

    /// Asks for code that takes over from an interpreter at the start of a block, such as a loop's.
    ///
    /// It has two parameters. The first is the address of a 64-bit word for each local, and after
    /// those for each place on the stack; a `long` or `double` lies in the first of its two. They are
    /// read before any safepoint. The second is the object that a synchronized method has locked,
    /// which the code will unlock. A method with subroutines is refused.
    pub fn entered_at(mut self, block: impl Into<Option<CodeOffset>>) -> Self {
        self.loop_entry = block.into();
        self
    }

    /// Lets the code leave for the VM's interpreter, through [`Helper::Resume`](crate::Helper::Resume),
    /// wherever the [`Runtime`](crate::Runtime) says that it has never been, until the exits hold
    /// 8,000 values in all. A method with subroutines never does.
    pub fn exits(mut self, has_exits: bool) -> Self {
        self.has_exits = has_exits;
        self
    }

    /// Also asks for a [listing](crate::CompiledMethod::listing).
    pub fn listing(mut self, listing: impl Into<Option<Listing>>) -> Self {
        self.listing = listing.into();
        self
    }
}

impl<'a> From<Method<'a>> for Request<'a> {
    fn from(method: Method<'a>) -> Self {
        Self::new(method)
    }
}
