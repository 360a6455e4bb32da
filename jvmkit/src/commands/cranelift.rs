//! The options of `jvmkit ctw --backend cranelift`.

use vm_cranelift::sweep::Cranelift;
use vm_cranelift::{Listing, Optimization, Options, Target};

// A doc comment here would become the help of the command.
#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Cranelift")]
pub(super) struct CraneliftOptions {
    /// How hard Cranelift works. Default: none.
    #[arg(long, value_enum)]
    opt: Option<Level>,
    /// The processor to compile for. Default: this machine's.
    #[arg(long, value_enum)]
    target: Option<Processor>,
    /// Print each method; best with --method.
    #[arg(long, value_enum)]
    emit: Option<Form>,
    /// Have Cranelift check the IR of each method.
    #[arg(long)]
    verify_ir: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Level {
    /// Compile quickly.
    None,
    /// Make faster code.
    Speed,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Processor {
    #[value(name = "x86-64", aliases = ["x86_64", "x64", "amd64"])]
    X86_64,
    #[value(alias = "arm64")]
    Aarch64,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Form {
    /// Cranelift's IR.
    Clif,
    /// Machine instructions.
    Asm,
}

impl CraneliftOptions {
    pub(super) fn are_given(&self) -> bool {
        *self != Self::default()
    }

    pub(super) fn backend(&self) -> Cranelift {
        let options = Options::new().verify_ir(self.verify_ir).optimization(match self.opt {
            Some(Level::Speed) => Optimization::Speed,
            Some(Level::None) | None => Optimization::None,
        });
        let options = match self.target {
            Some(Processor::X86_64) => options.target(Target::X86_64),
            Some(Processor::Aarch64) => options.target(Target::Aarch64),
            None => options,
        };
        Cranelift::new(options).listing(self.emit.map(|form| match form {
            Form::Clif => Listing::Clif,
            Form::Asm => Listing::Assembly,
        }))
    }
}
