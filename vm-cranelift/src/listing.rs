//! Compiled code, for people.

use std::fmt::Write;

use crate::{CompiledMethod, Symbol};

/// Cranelift's text, followed by what its numbers mean and what was added to its code.
pub(crate) fn describe(text: &str, symbols: &[Symbol], method: &CompiledMethod) -> String {
    let mut out = format!("{}\n", text.trim_end());
    // Writing to a string cannot fail.
    for (number, symbol) in symbols.iter().enumerate() {
        let _ = writeln!(out, "; userextname{number} is {symbol}");
    }
    for site in method.call_sites().iter() {
        let (address, offset, roots) = (site.return_offset().0, site.offset(), site.roots());
        let roots: Vec<_> = roots.iter().map(|root| root.0).collect();
        let _ = write!(out, "; return to {address:#x}: bytecode {offset}, roots {roots:?}");
        for (method, offset) in site.inlined() {
            let _ = write!(out, ", in {} at {offset}", Symbol::Method(method));
        }
        out.push('\n');
    }
    let (size, frame) = (method.bytes().len(), method.call_sites().frame_size());
    let _ = writeln!(out, "; {size} bytes with the stack check, and a frame of {frame}");
    out
}
