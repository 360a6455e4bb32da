//! `cargo xtask layers`: within a crate, imports point one way.
//!
//! A module imports only from those declared before it, at every level of the tree, and no files
//! form a circle, a `mod.rs` and its children included. A name counts as its defining module's,
//! whichever re-export it is taken through. Tests and doc links do not count.
//!
//! It reads paths, not types: it does not see a call of a method that another file adds to a type.

// Lowest first: one module's text, the tree of modules, the imports between them, and the rules.
mod scan;
mod tree;
mod imports;
mod rules;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::support::{Report, root};
use tree::Tree;

pub fn run(crates: &[PathBuf]) -> Result<ExitCode> {
    let mut report = Report::default();
    for name in if crates.is_empty() { at_top_level()? } else { crates.to_vec() } {
        report.check(&name.display().to_string(), check(&root().join(&name), root()));
    }
    Ok(report.finish())
}

fn at_top_level() -> Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    for entry in root().read_dir()? {
        let entry = entry?;
        if entry.path().join("Cargo.toml").exists() && entry.file_name() != "fuzz" {
            names.push(entry.file_name().into());
        }
    }
    names.sort();
    Ok(names)
}

fn check(directory: &Path, base: &Path) -> Result<String> {
    let tree = Tree::read(directory)?;
    let imports = imports::imports(&tree);
    let breaches = rules::breaches(&tree, &imports, base);
    ensure!(
        breaches.is_empty(),
        "{} against its layers\n  {}",
        breaches.len(),
        breaches.join("\n  ")
    );
    Ok(format!("{} imports among {} modules", imports.len(), tree.modules.len()))
}
