//! Text from users, made safe for a terminal.

use std::fmt::{self, Display, Write};

/// Shows a value with its control characters spelled out, so that a class name or a path can
/// neither drive the terminal nor forge a line.
pub(crate) struct Escaped<T>(pub T);

impl<T: Display> Display for Escaped<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        for c in self.0.to_string().chars() {
            if c.is_control() || reorders_or_breaks_lines(c) {
                write!(text, "\\u{:04x}", u32::from(c))?;
            } else {
                text.push(c);
            }
        }
        out.pad(&text)
    }
}

fn reorders_or_breaks_lines(c: char) -> bool {
    matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::Escaped;

    #[test]
    fn controls_are_spelled_out_and_letters_stay() {
        assert_eq!(Escaped("é\x1b[2J\n\u{202e}").to_string(), r"é\u001b[2J\u000a\u202e");
    }
}
