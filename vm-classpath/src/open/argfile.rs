//! The `@argfile` syntax of the `java` launcher.

use std::iter::{Copied, Peekable};
use std::{mem, slice};

type Input<'a> = Peekable<Copied<slice::Iter<'a, u8>>>;

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Splits a file into arguments.
pub(super) fn arguments(text: &[u8]) -> Vec<Vec<u8>> {
    let mut input = text.iter().copied().peekable();
    let mut arguments = Vec::new();
    let mut argument = Vec::new();
    let mut started = false;
    // The launcher forgets unquoted text that runs straight into a comment.
    let mut settled_len = 0;
    while let Some(byte) = input.next() {
        match byte {
            b'#' => {
                while input.next_if(|byte| !is_line_end(byte)).is_some() {}
                argument.truncate(settled_len);
                started = false;
            }
            b'"' | b'\'' => {
                read_quoted(&mut input, byte, &mut argument);
                (started, settled_len) = (true, argument.len());
            }
            _ if !byte.is_ascii_whitespace() => {
                argument.push(byte);
                started = true;
            }
            _ if started => {
                arguments.push(mem::take(&mut argument));
                (started, settled_len) = (false, 0);
            }
            _ => {}
        }
    }
    if started && !argument.is_empty() {
        arguments.push(argument);
    }
    arguments
}

/// Reads up to the closing quote, or else to the end of the line.
fn read_quoted(input: &mut Input<'_>, quote: u8, argument: &mut Vec<u8>) {
    while let Some(byte) = input.next_if(|byte| !is_line_end(byte)).filter(|&byte| byte != quote) {
        if byte != b'\\' {
            argument.push(byte);
            continue;
        }
        match input.next() {
            Some(b'\n' | b'\r') => while input.next_if(u8::is_ascii_whitespace).is_some() {},
            Some(b'n') => argument.push(b'\n'),
            Some(b'r') => argument.push(b'\r'),
            Some(b't') => argument.push(b'\t'),
            Some(b'f') => argument.push(b'\x0c'),
            other => argument.extend(other),
        }
    }
}
