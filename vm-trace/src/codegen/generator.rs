//! What a build script calls.

use std::env;
use std::path::{Path, PathBuf};

use super::module;
use crate::catalog::Catalog;
use crate::tdf::Tdf;
use crate::{Error, ErrorKind, Warning, text};

/// Turns .tdf files into one Rust module.
///
/// A build script ends with [`build`](Self::build). Other tools take the text:
///
/// ```
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/demo/vm.tdf");
/// let generated = vm_trace::codegen::Generator::new().file(path).generate()?;
/// assert!(generated.code().contains("Trc_VM_load_Entry"));
/// assert!(generated.catalog().get("vm", 0).is_some());
/// # Ok::<(), vm_trace::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Generator {
    files: Vec<PathBuf>,
    module: String,
    max_overhead: u32,
}

/// What a [`Generator`] made.
#[derive(Clone, Debug)]
pub struct Generated {
    code: String,
    catalog: Catalog,
    warnings: Vec<Warning>,
}

impl Default for Generator {
    fn default() -> Self {
        Self { files: Vec::new(), module: "crate::trace".to_owned(), max_overhead: 1 }
    }
}

impl Generator {
    /// A generator with no files yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a .tdf file. A component that another of the files lists under `Submodules=` is
    /// registered with that one, and recorded as `name(parent)`.
    pub fn file(mut self, path: impl Into<PathBuf>) -> Self {
        self.files.push(path.into());
        self
    }

    /// The path of the module that will include the code, which the macros need to find their
    /// way back. The default is `crate::trace`.
    pub fn module(mut self, path: &str) -> Self {
        self.module = path.to_owned();
        self
    }

    /// Tracepoints of a higher `Overhead=` are type-checked but leave no code. The default is 1.
    pub fn max_overhead(mut self, overhead: u32) -> Self {
        self.max_overhead = overhead;
        self
    }

    /// Does a build script's part: writes the code and the catalogue to `OUT_DIR`, and tells Cargo
    /// of the inputs and the warnings. The files are named after the last part of the
    /// [module](Self::module): by default, `trace.rs` and `trace.dat`.
    pub fn build(self) -> Result<(), Error> {
        let Some(directory) = env::var_os("OUT_DIR") else {
            return Err(Error::new(
                ErrorKind::InvalidOption,
                "OUT_DIR is not set: not in a build script",
            ));
        };
        for file in &self.files {
            println!("cargo::rerun-if-changed={}", file.display());
        }
        let generated = self.generate()?;
        for warning in &generated.warnings {
            println!("cargo::warning={warning}");
        }
        let stem = self.module.rsplit("::").next().unwrap_or_default();
        let path = Path::new(&directory).join(stem);
        generated.catalog.save(path.with_extension("dat"))?;
        text::save(&path.with_extension("rs"), &generated.code)
    }

    /// Makes the code and the catalogue, without writing or printing anything.
    pub fn generate(&self) -> Result<Generated, Error> {
        let files = self.files.iter().map(Tdf::read).collect::<Result<Vec<_>, _>>()?;
        let mut catalog = Catalog::new();
        files.iter().for_each(|tdf| catalog.add(tdf));
        catalog.add_engine_records();
        let mut warnings = catalog.warnings().to_vec();
        let code =
            module::generate(&self.module, self.max_overhead, &files, &catalog, &mut warnings)?;
        Ok(Generated { code, catalog, warnings })
    }
}

impl Generated {
    /// The contents of the module.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// The catalogue of the files, with the engine's own records.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// What was skipped in the files.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
