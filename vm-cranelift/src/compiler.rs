//! Drives one method through the stages.

use std::fmt;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CompiledCode, Context};
use vm_classfile::frames::ControlFlow;

use crate::machine::{Processor, extensions};
use crate::{
    CompiledMethod, Error, Listing, Optimization, Options, Request, Result, Runtime, finish,
    listing, translate,
};

/// The allocator of a single pass takes time with the square of the cold blocks, such as those of
/// bounds checks. Beyond about this many, the backtracking one is faster.
const MAX_COLD_BLOCKS_IN_ONE_PASS: usize = 256;

/// Compiles methods one after another, and reuses its memory. Each thread needs its own.
pub struct Compiler {
    options: Options,
    processor: Processor,
    isa: OwnedTargetIsa,
    /// The same, but always with the backtracking register allocator.
    backtracking_isa: OwnedTargetIsa,
    pub(crate) context: Context,
}

impl Compiler {
    /// A compiler with these settings.
    pub fn new(options: Options) -> Self {
        let allocator = match options.optimization {
            Optimization::None => "single_pass",
            Optimization::Speed => "backtracking",
        };
        Self {
            options,
            processor: Processor::of(options),
            isa: configure(options, allocator),
            backtracking_isa: configure(options, "backtracking"),
            context: Context::new(),
        }
    }

    /// Compiles a [`Method`](vm_classfile::Method), or a [`Request`].
    ///
    /// ```
    /// # use vm_classfile::{AccessFlags, ClassFile, build::ClassBuilder, instruction::Opcode::*};
    /// use vm_cranelift::{Compiler, Layout, Listing, Optimization, Options, Request, Runtime, Target};
    ///
    /// struct NothingLoaded;
    ///
    /// impl Runtime for NothingLoaded {
    ///     fn layout(&self) -> Layout {
    ///         Layout::new()
    ///     }
    /// }
    ///
    /// let bytes = ClassBuilder::new("A")
    ///     .method(AccessFlags::STATIC, "square", "(I)I", |code| {
    ///         code.ops([Iload0, Dup, Imul, Ireturn]);
    ///     })
    ///     .build()?;
    /// let class = ClassFile::parse(&bytes)?;
    ///
    /// let options = Options::new().target(Target::X86_64).optimization(Optimization::Speed);
    /// let request = Request::new(class.method(0).unwrap()).listing(Listing::Assembly);
    /// let compiled = Compiler::new(options).compile(request, &mut NothingLoaded)?;
    /// assert!(compiled.listing().unwrap().contains("imul"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn compile<'a>(
        &mut self,
        request: impl Into<Request<'a>>,
        runtime: &mut dyn Runtime,
    ) -> Result<CompiledMethod> {
        let (request, target) = (request.into(), self.options.target);
        let (flow, listing) = (ControlFlow::of(request.method)?, request.listing);

        self.context.clear();
        let tables =
            translate::translate(request, &flow, runtime, self.processor, &mut self.context.func)?;
        let clif = (listing == Some(Listing::Clif)).then(|| self.context.func.to_string());
        self.context.set_disasm(listing == Some(Listing::Assembly));
        let generated = self.generate()?;

        let mut compiled = finish::finish(generated, &flow, &tables, target)?;
        if let Some(text) = clif.as_ref().or(generated.vcode.as_ref()) {
            compiled.listing = Some(listing::describe(text, &tables.symbols, &compiled));
        }
        Ok(compiled)
    }

    /// Has Cranelift compile the function in the context.
    pub(crate) fn generate(&mut self) -> Result<&CompiledCode> {
        let func = &self.context.func;
        let mut cold_blocks = func.layout.blocks().filter(|&block| func.layout.is_cold(block));
        let isa = match cold_blocks.nth(MAX_COLD_BLOCKS_IN_ONE_PASS) {
            Some(_) => &self.backtracking_isa,
            None => &self.isa,
        };
        let generated = self.context.compile(&**isa, &mut ControlPlane::default());
        generated.map_err(|error| Error::from_cranelift(error.inner))
    }
}

fn configure(
    options @ Options { target, optimization, verify_ir, .. }: Options,
    allocator: &str,
) -> OwnedTargetIsa {
    let level = match optimization {
        Optimization::None => "none",
        Optimization::Speed => "speed",
    };
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", level),
        ("regalloc_algorithm", allocator),
        ("enable_verifier", if verify_ir { "true" } else { "false" }),
        ("enable_pinned_reg", "true"),
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
        // It could hoist a value to before the handlers' edges, across which none may live.
        ("enable_licm", "false"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let mut isa =
        isa::lookup_by_name(target.machine().triple()).expect("both targets are built in");
    for extension in extensions(options) {
        isa.enable(extension).expect("Cranelift knows this extension");
    }
    isa.finish(settings::Flags::new(flags)).expect("the settings agree")
}

impl Default for Compiler {
    fn default() -> Self {
        Self::new(Options::new())
    }
}

impl fmt::Debug for Compiler {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Compiler").field("options", &self.options).finish_non_exhaustive()
    }
}
