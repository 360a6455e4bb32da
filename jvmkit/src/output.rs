//! Files that a command writes, which must not be among those that it reads.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use same_file::Handle;

/// Fails if the file is one of the inputs, under any name. `-` is standard input.
pub(crate) fn spare(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    // Only a regular file can be destroyed, and opening a pipe may wait.
    let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok())?;
    let Some(existing) = open(output) else { return Ok(()) };
    let is_input = inputs.into_iter().any(|input| {
        let input = if input.as_ref() == "-" { Handle::stdin().ok() } else { open(input.as_ref()) };
        input.is_some_and(|input| input == existing)
    });
    ensure!(!is_input, "{}: the output would overwrite an input", output.display());
    Ok(())
}

/// Creates or empties the file, unless it is one of the inputs.
pub(crate) fn create(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<File> {
    spare(output, inputs)?;
    File::create(output).with_context(|| output.display().to_string())
}
