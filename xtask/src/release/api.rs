//! `cargo xtask api`: compares each crate's public API with its record in `public-api.txt`.

use std::collections::BTreeSet;
use std::fs;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::published_crates;
use crate::support::{Report, cargo, root, stdout_of, target_dir};

pub fn run(record: bool) -> Result<ExitCode> {
    let crates = published_crates()?;
    let mut rustdoc = cargo();
    // Rustdoc's JSON is unstable, so its format is tied to the version of `public-api`.
    rustdoc.env(
        "RUSTC_BOOTSTRAP",
        crates.iter().map(|it| it.name.replace('-', "_")).collect::<Vec<_>>().join(","),
    );
    rustdoc.env("RUSTDOCFLAGS", "-Z unstable-options --output-format json");
    rustdoc.args(["doc", "--lib", "--no-deps", "--all-features"]);
    stdout_of(rustdoc.args(crates.iter().flat_map(|published| ["-p", &published.name])))?;

    let mut report = Report::default();
    for published in &crates {
        report.check(&published.name, compare(&published.name, record));
    }
    Ok(report.finish())
}

fn compare(name: &str, record: bool) -> Result<String> {
    let json = target_dir().join("doc").join(name.replace('-', "_")).with_extension("json");
    // Auto traits stay in: a type that stops being `Send` breaks its users.
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let items = api.items().map(|item| item.to_string()).filter(|item| !is_incidental(item));
    let items: Vec<_> = items.collect();
    let file = root().join(name).join("public-api.txt");
    if record {
        fs::write(&file, items.join("\n") + "\n")?;
    }
    let recorded = fs::read_to_string(&file).unwrap_or_default();
    let (old, new): (BTreeSet<_>, BTreeSet<_>) =
        (recorded.lines().collect(), items.iter().map(String::as_str).collect());
    let removed = old.difference(&new).map(|item| format!("\n  - {item}"));
    let changes: String =
        removed.chain(new.difference(&old).map(|item| format!("\n  + {item}"))).collect();
    ensure!(
        changes.is_empty(),
        "a removed line is a break; record additions with `cargo xtask api --record`{changes}"
    );
    Ok(format!("{} items", items.len()))
}

/// Lines that repeat what an `impl` line says, or are about traits that users do not rely on.
fn is_incidental(item: &str) -> bool {
    const TRAITS: [&str; 5] =
        ["::Freeze for", "Unpin for", "UnwindSafe for", "::StructuralPartialEq for", "impl !"];
    const DERIVED: [&str; 7] =
        ["::fmt(", "::clone(", "::eq(", "::cmp(", "::partial_cmp(", "::hash<", "::default("];
    let is_any = |parts: &[&str]| parts.iter().any(|part| item.contains(part));
    if item.starts_with("impl") { is_any(&TRAITS) } else { is_any(&DERIVED) }
}
