//! The text that the Java programs print.

use anyhow::{Result, ensure};

pub fn same_text(ours: &str, theirs: &str) -> Result<()> {
    ensure!(ours == theirs, "we print\n{ours}\nand Java prints\n{theirs}");
    Ok(())
}

/// Java's `null`, as it appears in a line of fields.
pub fn nullable(field: &str) -> Option<&str> {
    (field != "null").then_some(field)
}
