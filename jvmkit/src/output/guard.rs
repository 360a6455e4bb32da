//! Which existing files an output must leave alone.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use same_file::Handle;
use vm_classfile::ClassFile;

use super::kind::FileKind;

/// Fails if the path leads to one of the inputs, under any name. `-` is standard input.
pub(super) fn spare_inputs(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    // Only a regular file can be destroyed, and opening a pipe may wait.
    let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok())?;
    let Some(existing) = open(path) else { return Ok(()) };
    // Of a directory, what is read is each class that lies where its name says.
    let member = inputs.iter().any(|input| input.is_dir()).then(|| class_file_name(path)).flatten();
    let read_from = |input: &PathBuf| match &member {
        _ if input == "-" => Handle::stdin().ok(),
        Some(member) if input.is_dir() => open(&input.join(member)),
        _ => open(input),
    };
    let is_input = inputs.iter().filter_map(read_from).any(|input| input == existing);
    ensure!(!is_input, "the output would overwrite an input");
    Ok(())
}

fn class_file_name(path: &Path) -> Option<String> {
    let fits = path.metadata().ok()?.len() <= ClassFile::MAX_SIZE as u64;
    let bytes = fits.then(|| fs::read(path).ok())??;
    Some(format!("{}.class", ClassFile::parse(&bytes).ok()?.name()))
}

/// Fails if a regular file holds something that an output of this kind would not give back.
pub(super) fn spare_other_kinds(path: &Path, kind: FileKind, inputs: &[PathBuf]) -> Result<()> {
    const HINT: &str = "name another file, or delete this one first";
    match FileKind::of(path) {
        Some(found) if found != kind => bail!("the output would overwrite {found}; {HINT}"),
        Some(FileKind::Counters) => {
            let is_locked = matches!(File::open(path)?.try_lock(), Err(TryLockError::WouldBlock));
            ensure!(!is_locked, "a running VM keeps its counters here");
        }
        Some(_) => {}
        // The file that a VM has just moved on to says nothing yet, but its name does.
        None => ensure!(
            !inputs.iter().any(|input| is_rotated_with(path, input)),
            "the output would overwrite a part of a rotated log; {HINT}"
        ),
    }
    Ok(())
}

/// Whether the names differ only in their numbers, and `input` is a GC log.
fn is_rotated_with(path: &Path, input: &Path) -> bool {
    let without_numbers = |path: &Path| {
        let name = path.file_name()?.to_string_lossy();
        let name = name.trim_end_matches(".gz").trim_end_matches(".current");
        Some(name.replace(|c: char| c.is_ascii_digit() || c == '.', ""))
    };
    let directory = |path: &Path| Some(path.canonicalize().ok()?.parent()?.to_owned());
    without_numbers(path) == without_numbers(input)
        && directory(path) == directory(input)
        && input.is_file()
        && FileKind::of(input) == Some(FileKind::GcLog)
}
