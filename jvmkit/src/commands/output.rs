//! The file that `--output` names.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Creates or empties the file, unless it is one of the command's inputs.
pub(super) fn create(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<File> {
    if let Ok(real) = output.canonicalize() {
        let mut inputs = inputs.into_iter().filter_map(|input| input.as_ref().canonicalize().ok());
        let is_input = inputs.any(|input| input == real);
        ensure!(!is_input, "{}: the output would overwrite an input", output.display());
    }
    File::create(output).with_context(|| output.display().to_string())
}
