//! Text from users, kept from driving a terminal or forging a line.
//!
//! This file is `common/escape.rs`, linked into each crate that shows such text.

#![allow(dead_code, reason = "each crate uses a part")]

use core::fmt::{self, Display, Write};

/// Whether a character is a control, or breaks or reorders a line.
pub(crate) fn is_unsafe_to_show(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Shows a character as `\u001b`.
pub(crate) struct SpelledOut(pub char);

impl Display for SpelledOut {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "\\u{:04x}", u32::from(self.0))
    }
}

/// Shows a value with its unsafe characters spelled out. To pad it, make a `String` of it first.
pub(crate) struct Escaped<T>(pub T);

impl<T: Display> Display for Escaped<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        debug_assert!(out.width().is_none());
        write!(Escaping(out), "{}", self.0)
    }
}

/// A writer that spells out unsafe characters.
pub(crate) struct Escaping<W>(pub W);

impl<W: Write> Write for Escaping<W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.split_inclusive(is_unsafe_to_show).try_for_each(|run| {
            let mut rest = run.chars();
            match rest.next_back().filter(|&last| is_unsafe_to_show(last)) {
                Some(last) => write!(self.0, "{}{}", rest.as_str(), SpelledOut(last)),
                None => self.0.write_str(run),
            }
        })
    }
}
